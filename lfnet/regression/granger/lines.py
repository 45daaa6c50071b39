"""Screen every source for a linear link: its innovations at each delay, and its windows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats
from lfnet.regression.bic import naming_price
from lfnet.regression.cross_correlation import Peaks, Scan
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Window
from lfnet.regression.whitening import tamed

# Each is a first delay and a width.
WINDOWS = ((1, 1), (2, 2), (4, 4), (8, 8), (16, 16), (32, 32))
_WINDOW_PRICE = np.array(naming_price(4 * len(WINDOWS)), np.float32)


@dataclass(frozen=True, eq=False)
class LinearScreen:
    """Tries each source's innovations at single delays, and its means over windows of delays."""

    space: Workspace

    def peaks(self, errors: Floats) -> Peaks:
        peaks, squares = self._scan.best(errors), np.square(errors, dtype=np.float32)
        for window, table in self._windows.items():
            sandwich = squares @ np.square(table).T
            classical = np.outer(squares.sum(axis=1), np.square(table).mean(axis=1))
            found = np.square(errors.astype(np.float32) @ table.T) / np.maximum(
                sandwich, classical + 1e-6
            )
            peaks = peaks.or_better(Peaks(found, _WINDOW_PRICE, np.array(window.lag, np.int32)))
        return peaks

    @cached_property
    def _scan(self) -> Scan:
        space = self.space
        return Scan(tamed(space.innovations * ~space.empty), space.positions, space.reach)

    @cached_property
    def _windows(self) -> dict[Window, Floats]:
        space, tables = self.space, {}
        totals = np.pad(tamed(space.table * ~space.empty).cumsum(axis=1), ((0, 0), (1, 0)))
        for lag, width in WINDOWS:
            if (reach := Window(0, lag, width).reach) <= self._scan.reach:
                table: Floats = np.zeros(space.table.shape, np.float32)
                table[:, reach:] = totals[:, width:-lag] - totals[:, : -reach - 1]
                tables[Window(0, lag, width)] = table * (space.positions >= reach)
        return tables
