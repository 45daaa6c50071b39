"""The standardised signals that both searches work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.persistence import PERSISTENT, autocorrelation, wanders
from lfnet.regression.whitening import spreads_of
from lfnet.series.series import Series

Agents = Sequence[int] | Ints


@dataclass(frozen=True, eq=False)
class Signals:
    """A series without empty cells, in units of its own spread.

    values: (rows, columns + 1). The last column is zero, and pads the narrower agents.
    slots: (agents, width) the columns of each agent.
    widths: (agents,) how many of those are real.
    means, spreads: (columns + 1,) what was taken off each column, and what it was divided by.
    positions: (rows,) as in `Series`.
    centred: whether regressions have an intercept.
    smooth: whether the data were smooth as recorded, so that no extreme value is a lone spike.
    """

    values: Floats
    slots: Ints
    widths: Ints
    means: Floats
    spreads: Floats
    positions: Ints
    centred: bool
    smooth: bool

    @classmethod
    def of(cls, series: Series, *, centred: bool = True, smooth: bool = False) -> Self:
        values = np.pad(series.values, ((0, 0), (0, 1)))
        means = values.mean(axis=0) * centred
        values -= means
        spreads = spreads_of(values.T, centred=False)
        spreads[spreads <= 1e-13 * np.abs(means)] = 1.0
        values /= spreads
        widths = np.array([len(columns) for columns in series.agents.values()])
        slots = np.full((len(widths), widths.max()), len(series.names))
        for slot, columns in zip(slots, series.agents.values(), strict=True):
            slot[: len(columns)] = columns
        return cls(values, slots, widths, means, spreads, series.positions, centred, smooth)

    @property
    def width(self) -> int:
        return self.slots.shape[1]

    @cached_property
    def by_column(self) -> Floats:
        """(columns, rows): a copy without the padding, in which each column is quick to read."""
        return np.ascontiguousarray(self.values[:, :-1].T)

    @cached_property
    def sluggish(self) -> Mask:
        """(agents,): whether each was smooth as recorded, or varies more than its changes do."""
        memories = autocorrelation(self.values, self.positions)[self.slots].sum(axis=1)
        return self.smooth | (memories > PERSISTENT * self.widths)

    @cached_property
    def surcharges(self) -> Floats:
        """(agents,): a price for behaving like a random walk, which does not return to a level.

        Two such signals seem related by chance far more often than the chi-square law allows, as do
        one and a step. It is doubled where the changes wander too, and waived for short runs.
        """
        degrees = wanders(self.values, self.positions).astype(float)
        if degrees.any():
            changes = self.changes()
            degrees *= 1 + wanders(changes.values, changes.positions)
        length = 2 * self.positions.mean() + 1
        return degrees[self.slots].max(axis=1) * np.clip(3 * np.log(length / 20), 0, 8)

    def rows(self, depth: int) -> Ints:
        """The rows that have `depth` rows of their own segment before them."""
        return np.flatnonzero(self.positions >= depth)

    def changes(self) -> Self:
        """First differences, in the same units."""
        rows = self.rows(1)
        values = self.values[rows] - self.values[rows - 1]
        return replace(self, values=values, positions=self.positions[rows] - 1)

    def thinned(self, rows: int, stretch: int = 1000) -> Self:
        """About this many rows at most, as stretches spread evenly over the recording."""
        if (every := len(self.values) // rows) < 2:
            return self
        places = np.arange(len(self.values)) % (every * stretch)
        kept = places < stretch
        positions = np.minimum(self.positions, places)[kept]
        return replace(self, values=self.values[kept], positions=positions)

    def only(self, agents: Agents) -> Self:
        """The given agents, numbered from 0."""
        columns, slots = np.unique(self.slots[agents], return_inverse=True)
        return replace(
            self,
            values=self.values[:, columns],
            slots=slots.reshape(len(agents), -1),
            widths=self.widths[agents],
            means=self.means[columns],
            spreads=self.spreads[columns],
        )
