"""From a finished search to equations in the data's own units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.network.assemble import DrivenEquation
from lfnet.network.auto.design import Design
from lfnet.network.auto.search import NodeTerms
from lfnet.network.auto.weak import SMALL_GAIN
from lfnet.regression.model import Equation

# A jump of this many standard deviations of the noise is an event, however briefly it lasts.
_LARGE_JUMP = 3.0


@dataclass(frozen=True, eq=False)
class Equations:
    """One entry for each column of the series.

    minor: which of the column's jumps are small.
    residuals: (columns, samples), standardised, and NaN on the rows that were not fitted.
    """

    equations: list[DrivenEquation]
    minor: list[Mask]
    residuals: Floats

    @classmethod
    def of(cls, design: Design, nodes: list[NodeTerms]) -> Self:
        residuals = np.full(design.regressors.values.shape, np.nan)
        parts = {}
        for node in nodes:
            columns = design.regressors.columns[design.present(node.target.agent)]
            for index, column in enumerate(columns.tolist()):
                equation, minor, residuals[column, node.target.rows] = _solve(design, node, index)
                parts[column] = equation, minor
        equations, minors = zip(*(parts[column] for column in sorted(parts)), strict=True)
        return cls(list(equations), list(minors), residuals)


def _solve(design: Design, node: NodeTerms, index: int) -> tuple[DrivenEquation, Mask, Floats]:
    """The equation, minor jumps and residuals of the target's column number `index`."""
    data, signals, rows = design.regressors, design.signals, node.target.rows
    size, chosen, taps = len(node.pivots), node.taps, len(node.taps)
    inverse = np.linalg.inv(np.triu(node.triangle[:, :size]))[np.argsort(node.pivots)]
    solution = inverse @ node.triangle[:, size + index]
    weights, levels = solution[:taps], np.cumsum(solution[taps:])

    column, sources = data.columns[data.starts[node.target.agent] + index], data.columns[chosen]
    residuals = data.values[column, rows] - weights @ design.at(data.values, chosen, rows)
    residuals -= np.repeat(levels, np.diff([0, *node.jumps, len(rows)]))

    sizes = solution[taps + 1 :] ** 2 / (node.left[index, index] / (len(rows) - size))
    statistics = sizes / (inverse[taps + 1 :] ** 2).sum(axis=1)
    floor = max(SMALL_GAIN * len(rows), 2 * np.log(len(rows)))
    minor = (statistics < floor) & (sizes < _LARGE_JUMP**2)

    coefficients, levels = signals.in_units(weights, sources, column, levels)
    filters = Equation(int(column), sources, data.lags[chosen], coefficients)
    return DrivenEquation(filters, _jump_rows(design, node), levels), minor, residuals


def _jump_rows(design: Design, node: NodeTerms) -> Ints:
    """A jump between the fitted rows of two runs is a new level from the later run's start."""
    runs, rows = design.series.runs, node.target.rows
    before, after = rows[node.jumps - 1], rows[node.jumps]
    return np.where(runs[before] == runs[after], after, np.searchsorted(runs, runs[after]))
