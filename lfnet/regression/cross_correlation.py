"""The peak of the cross-correlation of every pair of two tables, as a score test.

A sum of products is divided by the larger of its classical and its
sandwich standard error. So a few coincident spikes count for no more than their number.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from lfnet.arrays import Floats, Ints
from lfnet.regression.bic import lag_price

# Scanning every delay costs a transform for each pair, and this many cells of them are allowed.
# Larger tables scan the delays that fit in this many products.
_TRANSFORMED_CELLS, _PRODUCTS = 3e8, 1e11
# Matrix products beat transforms up to so many delays, or so many for each source.
_FEW_LAGS, _LAGS_A_SOURCE = 12, 4
_CHUNK_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Peaks:
    """(target columns, source columns): the best statistic, the price of its place, and its lag."""

    statistics: Floats
    prices: Floats
    lags: NDArray[np.integer]

    @property
    def evidence(self) -> Floats:
        return self.statistics - self.prices

    def best_of(self, lines: slice) -> "Peaks":
        """(source columns,): for the best of some target columns."""
        if lines.stop == lines.start + 1:
            return Peaks(*(table[lines.start] for table in vars(self).values()))
        statistics, prices, lags = (table[lines] for table in vars(self).values())
        best = (statistics - prices).argmax(axis=0), np.arange(lags.shape[1])
        return Peaks(statistics[best], prices[best], lags[best])

    def or_better(self, other: "Peaks") -> "Peaks":
        better = other.evidence > self.evidence
        pairs = zip(vars(other).values(), vars(self).values(), strict=True)
        return Peaks(*(np.where(better, *pair) for pair in pairs))


class Scan:
    """Correlates rows of residuals with a fixed (sources, rows) table at delays 1 to `reach`."""

    def __init__(self, table: Floats, positions: Ints, reach: int, share: float = 1.0) -> None:
        cells = len(table) ** 2 * table.shape[1] / share
        if cells > _TRANSFORMED_CELLS:
            reach = min(reach, int(np.clip(_PRODUCTS / cells, 2, _FEW_LAGS)))
        self.reach, self._direct = reach, reach <= max(_FEW_LAGS, _LAGS_A_SOURCE * len(table))
        # Zeros between the segments keep a lag from crossing a join.
        self._places = np.arange(len(positions)) + reach * np.cumsum(positions == 0)
        self._length = fft.next_fast_len(int(self._places[-1]) + 1, real=True)
        sides = self._spread(table)
        self._sides = sides.swapaxes(1, 2).copy() if self._direct else fft.rfft(sides).conj()
        self._variances = np.square(table).mean(axis=1).astype(np.float32)
        self._prices = lag_price(np.arange(1, reach + 1)).astype(np.float32)

    def best(self, errors: Floats) -> Peaks:
        cells = len(self._variances) * (self.reach if self._direct else self._length)
        lags = np.empty((len(errors), len(self._variances)), np.int32)
        statistics = np.empty(lags.shape, np.float32)
        for first in range(0, len(errors), step := 1 + _CHUNK_CELLS // cells):
            part = np.s_[first : first + step]
            spread = self._spread(errors[part])
            sums, squares = self._correlated(spread)
            classical = np.outer(spread[1].sum(axis=1), self._variances) + np.float32(1e-6)
            found = np.square(sums) / np.maximum(squares, classical[..., None])
            lags[part] = (found - self._prices).argmax(axis=2)
            statistics[part] = np.take_along_axis(found, lags[part, :, None], 2)[..., 0]
        return Peaks(statistics, self._prices[lags], lags + 1)

    def _spread(self, table: Floats) -> Floats:
        """(2, columns, length): the values and their squares, padded."""
        spread: Floats = np.zeros((2, len(table), self._length), np.float32)
        spread[0][:, self._places] = table
        np.square(spread[0], out=spread[1])
        return spread

    def _correlated(self, errors: Floats) -> Floats:
        """(2, errors, sources, lags)."""
        if not self._direct:
            spectra = fft.rfft(errors)[:, :, None] * self._sides[:, None]
            return fft.irfft(spectra, self._length, overwrite_x=True)[..., 1 : self.reach + 1]
        windows = sliding_window_view(self._sides, self._length - self.reach, axis=1)
        delayed = windows[:, self.reach - 1 :: -1].swapaxes(2, 3)
        return np.moveaxis(errors[:, None, :, self.reach :] @ delayed, 1, 3)
