"""The peak of the cross-correlation of every pair of two tables, as a score test.

A sum of products is divided by the larger of its classical and its
sandwich standard error. So a few coincident spikes count for no more than their number.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from lfnet.arrays import Floats, Ints
from lfnet.regression.bic import lag_price

# Scanning every delay costs a transform for each pair, and this many cells of them are allowed.
# Larger tables scan the delays that fit in this many products.
_TRANSFORMED_CELLS, _PRODUCTS = 3e8, 1e11
_FEW_LAGS, _CHUNK_CELLS = 12, 2**21


@dataclass(frozen=True, eq=False)
class Peaks:
    """(target columns, source columns): the best statistic, the price of its place, and its lag."""

    statistics: Floats
    prices: Floats
    lags: Ints

    @property
    def evidence(self) -> Floats:
        return self.statistics - self.prices

    def best_of(self, lines: slice) -> "Peaks":
        """(source columns,): for the best of some target columns."""
        best = (
            (self.statistics[lines] - self.prices[lines]).argmax(axis=0),
            np.arange(self.lags.shape[1]),
        )
        return Peaks(self.statistics[lines][best], self.prices[lines][best], self.lags[lines][best])

    def or_better(self, other: "Peaks") -> "Peaks":
        better = other.evidence > self.evidence
        return Peaks(
            *(
                np.where(better, *pair)
                for pair in zip(vars(other).values(), vars(self).values(), strict=True)
            )
        )


class Scan:
    """Correlates rows of residuals with a fixed (sources, rows) table at delays 1 to `reach`."""

    def __init__(self, table: Floats, positions: Ints, reach: int, share: float = 1.0) -> None:
        cells = len(table) ** 2 * table.shape[1] / share
        if cells > _TRANSFORMED_CELLS:
            reach = min(reach, int(np.clip(_PRODUCTS / cells, 2, _FEW_LAGS)))
        self.reach, self._count = reach, table.shape[1]
        # Zeros between the segments keep a lag from crossing a join.
        self._places = np.arange(len(positions)) + reach * np.cumsum(positions == 0)
        self._length = fft.next_fast_len(int(self._places[-1]) + 1, real=True)
        self._sides = self._spread(table)
        if reach > _FEW_LAGS:
            self._sides = fft.rfft(self._sides).conj()
        self._variances = np.square(table).mean(axis=1).astype(np.float32)

    def best(self, errors: Floats) -> Peaks:
        step = 1 + _CHUNK_CELLS // (
            len(self._variances) * (self._length if self.reach > _FEW_LAGS else self.reach)
        )
        prices, lags, statistics = (
            lag_price(np.arange(1, self.reach + 1)).astype(np.float32),
            [],
            [],
        )
        for first in range(0, len(errors), step):
            part = errors[first : first + step]
            sums, squares = self._correlated(self._spread(part))
            classical = np.outer(np.square(part).sum(axis=1), self._variances).astype(np.float32)
            found = np.square(sums) / np.maximum(squares, classical[..., None] + np.float32(1e-6))
            lags.append((found - prices).argmax(axis=2))
            statistics.append(np.take_along_axis(found, lags[-1][..., None], 2)[..., 0])
        best = np.concatenate(lags)
        return Peaks(np.concatenate(statistics), prices[best], best + 1)

    def _spread(self, table: Floats) -> Floats:
        """(2, columns, length): the values and their squares, padded."""
        spread: Floats = np.zeros((2, len(table), self._length), np.float32)
        spread[0][:, self._places] = table
        np.square(spread[0], out=spread[1])
        return spread

    def _correlated(self, errors: Floats) -> Floats:
        """(2, errors, sources, lags)."""
        if self.reach > _FEW_LAGS:
            spectra = fft.rfft(errors)[:, :, None] * self._sides[:, None]
            return fft.irfft(spectra, self._length, overwrite_x=True)[..., 1 : self.reach + 1]
        lags = range(1, self.reach + 1)
        return np.stack(
            [errors[..., k:] @ self._sides[..., :-k].swapaxes(1, 2) for k in lags], axis=3
        )
