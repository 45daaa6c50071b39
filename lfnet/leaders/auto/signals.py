"""The standardised signals that the search works on, and their lagged inner products."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.series.lagged import LaggedProducts
from lfnet.series.series import Series

Agents = Sequence[int] | Ints

_CACHED_CELLS = 2**22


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
        spreads = np.sqrt(np.einsum("rc,rc->c", values, values) / len(values))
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


class Products:
    """Mean products between agents. An agent's terms run over lags 0 to `depth`, then columns.

    own: (agents, terms, terms), each agent with itself.
    means: (agents, terms).
    """

    def __init__(self, signals: Signals, depth: int) -> None:
        self.signals, self.depth = signals, depth
        rows = signals.rows(depth)
        self.count, self.terms = len(rows), (depth + 1) * signals.width
        self._columns = LaggedProducts(signals.values, rows, depth, centre=signals.centred)
        agents = np.arange(len(signals.slots))
        self.means = self._columns.means[signals.slots].swapaxes(1, 2).reshape(len(agents), -1)
        self._all = None
        if (len(agents) * self.terms) ** 2 <= _CACHED_CELLS:
            self._all = self.between(agents, agents)
            self.own = self._all[agents, agents]
        else:
            self.own = np.array([self.between(one, one)[0, 0] for one in agents[:, None]])

    @property
    def sluggish(self) -> Mask:
        """(agents,): whether each was smooth as recorded, or varies more than its changes do."""
        width = self.signals.width
        present, past = self.own[:, :width, :width], self.own[:, :width, width : 2 * width]
        return self.signals.smooth | (np.einsum("aii->a", 2 * past - present) > 0)

    def between(self, left: Agents, right: Agents) -> Floats:
        """(left, right, terms, terms)."""
        if self._all is not None:
            return self._all[np.asarray(left, dtype=np.intp)[:, None], right]
        slots, width, taps = self.signals.slots, self.signals.width, self.depth + 1
        block = self._columns.block(slots[left].ravel(), slots[right].ravel()) / self.count
        block = block.reshape(len(left), width, taps, len(right), width, taps)
        shape = (len(left), len(right), self.terms, self.terms)
        return block.transpose(0, 3, 2, 1, 5, 4).reshape(shape)
