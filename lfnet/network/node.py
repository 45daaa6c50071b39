"""The regression (2) of one node on the lagged samples of all the others."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError
from lfnet.network.assemble import DrivenEquation
from lfnet.network.solvers.problem import NodeProblem
from lfnet.regression.model import Equation
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series

_FEWEST_ROWS = 4
# Of one node's terms, or of their products. A solve holds about eight such arrays.
_MAX_CELLS = 2**25


class LaggedNetwork:
    """A series of about unit size, and the links that may be sought in it.

    `required` and `allowed` are (source agents, target agents). Without `standardize` all columns
    are divided by the same number, which leaves every filter as it is.
    """

    def __init__(
        self, sampled: Series, lags: range, required: Mask, allowed: Mask, standardize: bool
    ) -> None:
        require_rows(np.flatnonzero(sampled.positions >= lags[-1]), _FEWEST_ROWS, lags[-1])
        _check_size(sampled, len(lags))
        peaks = np.nanmax(np.abs(sampled.values), 0).clip(np.finfo(float).tiny)
        self.means = np.nanmean(sampled.values, 0) * standardize
        self.spreads = np.nanstd(sampled.values / peaks, 0) * peaks  # squares may leave the range
        if not standardize:
            self.spreads[:] = self.spreads.mean()
        self.spreads[self.spreads == 0] = 1.0
        self.series = replace(sampled, values=(sampled.values - self.means) / self.spreads)
        self.lags, self.required, self.allowed = lags, required, allowed
        self.columns = [np.array(columns) for columns in sampled.agents.values()]
        self.nodes = [NodeModel(self, agent) for agent in range(len(self.columns))]


def _check_size(sampled: Series, lags: int) -> None:
    (rows, columns), stacked = sampled.values.shape, max(map(len, sampled.agents.values()))
    cells = max(rows, columns * lags) * columns * lags * stacked**2
    if cells > _MAX_CELLS:
        raise InputError(
            f"{columns} signals by {rows} samples with {lags} lags need about "
            f"{2 * cells / _MAX_CELLS:.1f} GB a core for the paper's methods, and the limit is "
            "2 GB; use fewer signals, a lower order, or the method auto"
        )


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
class NodeModel:
    """One agent as a target. A link has a term for each lag of each column of its source."""

    network: LaggedNetwork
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

    @cached_property
    def rows(self) -> Ints:
        """The rows in which no term or target is empty."""
        series, lags = self.network.series, self.network.lags
        rows, empty = np.flatnonzero(series.positions >= lags[-1]), np.isnan(series.values)
        terms, targets = (empty[:, columns].sum(axis=1) for columns in (self.sources, self.targets))
        rows = rows[terms[rows[:, None] - lags].sum(axis=1) + targets[rows] == 0]
        require_rows(rows, max(2 * len(np.unique(series.runs[rows])), _FEWEST_ROWS), lags[-1])
        return rows

    @cached_property
    def run_starts(self) -> Ints:
        """The positions in `rows` at which a later run begins."""
        return np.flatnonzero(np.diff(self.network.series.runs[self.rows])) + 1

    def samples(self, links: Mask | None = None) -> tuple[Floats, Floats]:
        """The terms (rows, terms) of these links, by default all, and targets (rows, columns)."""
        values, lags, sources = self.network.series.values, self.network.lags, self.sources
        if links is not None:
            sources = sources[links.repeat(self.widths // len(lags))]
        own = values.take(sources, axis=1)
        terms = np.stack(
            [own[self.rows - lag] for lag in lags], axis=-1
        )  # by rows, unlike `lagged`
        return terms.reshape(len(self.rows), -1), values[:, self.targets][self.rows]

    def problem(self, bounds: Floats) -> NodeProblem:
        """(7) with one noise bound for each target column.

        The columns are stacked like separate runs, each with coefficients of its own. Those are
        ordered as a (terms, columns) array, so that one link's are consecutive.
        """
        rows, (terms, targets) = self.rows, self.samples()
        count, runs = targets.shape[1], self.network.series.runs[rows]
        if count > 1:
            terms = np.vstack([np.kron(terms, unit) for unit in np.eye(count)])
            runs = np.add.outer(np.arange(count) * (runs.max() + 1), runs).ravel()
        return NodeProblem.of(
            targets.T.ravel(), terms, self.widths * count, bounds.repeat(len(rows)), runs
        )

    def equations(self, structure: Structure) -> list[DrivenEquation]:
        """One for each target column, in the data's own units and rows."""
        network, kept = self.network, structure.links.repeat(self.widths)
        sources = self.sources.repeat(len(network.lags))[kept]
        lags = np.tile(network.lags, len(self.sources))[kept]
        # A level that opens a run holds from the run's first row, not its first usable one.
        runs, starts, rows = network.series.runs, self.run_starts, self.rows.copy()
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
