"""The regression (2) of one node on the lagged samples of all the others."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.core.model import Equation
from lfnet.network.assemble import DrivenEquation
from lfnet.network.problem import Problem
from lfnet.series.lagged import lagged, require_rows
from lfnet.series.series import Series

_FEWEST_ROWS = 4


class Network:
    """A series with every column standardised, and the links that may be sought in it.

    `required` and `allowed` are (source agents, target agents).
    """

    def __init__(self, sampled: Series, lags: range, required: Mask, allowed: Mask) -> None:
        require_rows(np.flatnonzero(sampled.positions >= lags[-1]), _FEWEST_ROWS, lags[-1])
        self.means, self.spreads = np.nanmean(sampled.values, 0), np.nanstd(sampled.values, 0)
        self.spreads[self.spreads == 0] = 1.0
        self.series = replace(sampled, values=(sampled.values - self.means) / self.spreads)
        self.lags, self.required, self.allowed = lags, required, allowed
        self.columns = [np.array(columns) for columns in sampled.agents.values()]
        self.nodes = [Node(self, agent) for agent in range(len(self.columns))]


@dataclass(frozen=True, eq=False)
class Structure:
    """What is left of a node once zeros are dropped, in standardised units.

    links: (links,) which of the node's candidates are its parents.
    coefficients: (terms of those links, target columns).
    jumps, levels: for each target column, the positions among the node's rows at which a new
        level starts, and all the levels.
    """

    links: Mask
    coefficients: Floats
    jumps: list[Ints]
    levels: list[Floats]


@dataclass(frozen=True, eq=False)
class Node:
    """One agent as a target. A link has a term for each lag of each column of its source."""

    network: Network
    agent: int

    @property
    def targets(self) -> Ints:
        """The agent's own columns."""
        return self.network.columns[self.agent]

    @property
    def candidates(self) -> Ints:
        """(links,) the agents that may be parents."""
        return np.flatnonzero(self.network.allowed[:, self.agent])

    @property
    def required(self) -> Mask:
        """(links,) the candidates that must be parents."""
        return self.network.required[self.candidates, self.agent]

    @cached_property
    def widths(self) -> Ints:
        """(links,) the number of terms of each link."""
        sizes = [len(self.network.columns[source]) for source in self.candidates]
        return np.array(sizes, dtype=np.intp) * len(self.network.lags)

    @cached_property
    def sources(self) -> Ints:
        """The candidates' columns."""
        columns = self.network.columns
        return np.concatenate([self.targets[:0], *(columns[agent] for agent in self.candidates)])

    def samples(self) -> tuple[Ints, Floats, Floats]:
        """The rows with no empty cell, their terms (rows, terms) and targets (rows, columns)."""
        series, lags = self.network.series, self.network.lags
        rows = np.flatnonzero(series.positions >= lags[-1])
        terms = lagged(series.values[:, self.sources], rows, lags).reshape(len(rows), -1)
        targets = series.values[:, self.targets][rows]
        complete = ~np.isnan(terms.sum(axis=1) + targets.sum(axis=1))
        if not complete.all():
            rows, terms, targets = rows[complete], terms[complete], targets[complete]
        require_rows(rows, 2 * len(np.unique(series.runs[rows])), lags[-1])
        require_rows(rows, _FEWEST_ROWS, lags[-1])
        return rows, terms, targets

    def run_starts(self, rows: Ints) -> Ints:
        """The positions in `rows` at which a later run begins."""
        return np.flatnonzero(np.diff(self.network.series.runs[rows])) + 1

    def problem(self, bounds: Floats) -> Problem:
        """(7) with one noise bound for each target column.

        The columns are stacked like separate runs, each with coefficients of its own. Those are
        ordered as a (terms, columns) array, so that one link's are consecutive.
        """
        rows, terms, targets = self.samples()
        count, runs = targets.shape[1], self.network.series.runs[rows]
        if count > 1:
            terms = np.vstack([np.kron(terms, unit) for unit in np.eye(count)])
            runs = np.add.outer(np.arange(count) * (runs.max() + 1), runs).ravel()
        return Problem.of(
            targets.T.ravel(), terms, self.widths * count, bounds.repeat(len(rows)), runs
        )

    def equations(self, rows: Ints, structure: Structure) -> list[DrivenEquation]:
        """One for each target column, in the data's own units and rows."""
        network, kept = self.network, structure.links.repeat(self.widths)
        sources = self.sources.repeat(len(network.lags))[kept]
        lags = np.tile(network.lags, len(self.sources))[kept]
        # A level that opens a run holds from the run's first row, not its first usable one.
        runs, starts, rows = network.series.runs, self.run_starts(rows), rows.copy()
        rows[starts] = np.searchsorted(runs, runs[rows[starts]])
        equations = []
        for column, target in enumerate(self.targets):
            spread = network.spreads[target]
            taps = structure.coefficients[:, column] * spread / network.spreads[sources]
            offset = network.means[target] - taps @ network.means[sources]
            filters = Equation(int(target), sources, lags, taps)
            levels = structure.levels[column] * spread + offset
            equations.append(DrivenEquation(filters, rows[structure.jumps[column]], levels))
        return equations
