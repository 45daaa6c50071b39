"""The Gram matrix of the lagged signals: in blocks between agents, or whole."""

from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.regression.signals import Agents, Signals
from lfnet.series.lagged import LaggedProducts

_CACHED_CELLS, _SLAB_CELLS = 2**22, 2**21


class Products:
    """Products of lagged columns. An agent's terms run over lags 0 to `depth`, then columns.

    column_means: (columns, lags), which are zero unless the products are `centred`.
    """

    def __init__(self, signals: Signals, depth: int, *, centred: bool = True) -> None:
        self.signals, self.depth, self.rows = signals, depth, signals.rows(depth)
        self.count, self.terms = len(self.rows), (depth + 1) * signals.width
        centre = centred and signals.centred
        self._columns = LaggedProducts(signals.values, self.rows, depth, centre=centre)
        self.column_means = self._columns.means

    @cached_property
    def own(self) -> Floats:
        """(agents, terms, terms): the mean products of each agent with itself."""
        agents = np.arange(len(self.signals.slots))
        if self._all is not None:
            return self._all[agents, agents]
        return np.array([self._block(one, one)[0, 0] for one in agents[:, None]])

    def between(self, left: Agents, right: Agents) -> Floats:
        """(left, right, terms, terms): mean products."""
        if self._all is None:
            return self._block(left, right)
        return self._all[np.asarray(left, dtype=np.intp)[:, None], right]

    def matrix(self, columns: Ints, lags: Ints) -> Floats:
        """The summed products of all lagged columns, in this order. It is built in slabs."""
        places, size = columns * (self.depth + 1) + lags, len(columns)
        everything = np.arange(columns.max() + 1)
        gram, homes = np.empty((size, size)), np.argsort(places).reshape(len(everything), -1)
        for slab in np.array_split(everything, 1 + size**2 // _SLAB_CELLS):
            block = self._columns.block(slab, everything)
            gram[homes[slab].ravel()] = block.reshape(-1, size)[:, places]
        return gram

    @cached_property
    def _all(self) -> Floats | None:
        agents = np.arange(len(self.signals.slots))
        small = (len(agents) * self.terms) ** 2 <= _CACHED_CELLS
        return self._block(agents, agents) if small else None

    def _block(self, left: Agents, right: Agents) -> Floats:
        slots, width, taps = self.signals.slots, self.signals.width, self.depth + 1
        block = self._columns.block(slots[left].ravel(), slots[right].ravel()) / self.count
        block = block.reshape(len(left), width, taps, len(right), width, taps)
        shape = (len(left), len(right), self.terms, self.terms)
        return block.transpose(0, 3, 2, 1, 5, 4).reshape(shape)
