"""Lines in the periodogram."""

import numpy as np
from scipy import fft

from lfnet.arrays import Floats, Ints
from lfnet.regression.whitening import innovations
from lfnet.series.series import Series
from lfnet.series.ticks import usual_step

_MOST_FREQUENCIES, _ROWS_A_FREQUENCY = 100, 8
# An unknown period must fit this often. A long one that fits only a few times may be a repeated
# experiment, so it is left to the trend.
_FEWEST_TURNS, _SLOW_TURNS, _SLOW_SAMPLES = 3.5, 8, 64
_BESIDE, _BINS_A_MEDIAN = np.arange(4, 13), 32
# The chance of a false cycle in a table. The floor is itself estimated, hence the margin.
_FALSE_ALARM, _MARGIN = 0.02, 1.4


class Spectrum:
    """Each column's prewhitened, tapered periodogram, as a multiple of its running median.

    Away from a line, that is exponential with mean 1. Frequencies are in turns a tick.
    room: the most frequencies that the rows can bear.
    """

    def __init__(self, series: Series, table: Floats) -> None:
        self.step = usual_step(series.ticks)
        places = np.round((series.ticks - series.ticks.min()) / self.step)
        # Of recordings far apart, the grid holds only the first.
        held = places < 8 * len(places)
        size = int(places[held].max()) + 1
        grid = np.zeros((len(table), size), np.float32)
        grid[:, places[held].astype(np.intp)] = innovations(table, series.positions, 1)[:, held]
        grid *= np.hanning(size + 2)[1:-1].astype(np.float32)
        length = fft.next_fast_len(2 * size, real=True)
        power = np.square(np.abs(fft.rfft(grid, length))) + np.float32(1e-9 * size)
        self.span, self._bin = size * self.step, 1 / (length * self.step)
        self._ratios, self._pooled = power / _running_median(power) * np.log(2), power.sum(axis=0)
        self.room = min(_MOST_FREQUENCIES, len(places) // _ROWS_A_FREQUENCY + 3)
        run = min(self.span, np.median(np.bincount(series.runs)[series.runs]) * self.step)
        slowest = max(_FEWEST_TURNS / run, min(_SLOW_TURNS / run, 1 / (_SLOW_SAMPLES * self.step)))
        self._first = int(slowest / self._bin)

    def lines(self) -> list[float]:
        """The frequencies of the peaks that chance would not give."""
        best = self._ratios.max(axis=0)
        bar, found = self.bar(len(best) / 2), self._peaks(best)
        found = found[best[found] > bar][: self.room]
        # A line is narrow, where a resonance or a train of events makes a hump.
        columns = self._ratios[:, found].argmax(axis=0)
        beside = (found + np.r_[-_BESIDE, _BESIDE][:, None]).clip(2, len(best) - 1)
        narrow = best[found] > bar * np.median(self._ratios[columns, beside], axis=0)
        peaks = zip(columns[narrow], found[narrow], strict=True)
        return sorted(self._refined(self._ratios[column], at) for column, at in peaks)

    def strongest(self, turns: float) -> list[float]:
        """The frequency of the highest peak of all columns together, if short and under `turns`."""
        found = [self._refined(self._pooled, at) for at in self._peaks(self._pooled)[:1]]
        return [f for f in found if 1 / (_SLOW_SAMPLES * self.step) < f < turns / self.span]

    def at(self, frequencies: Floats) -> Floats:
        """(columns, frequencies)."""
        bins = np.round(frequencies / self._bin).astype(np.intp)
        return self._ratios.take(bins, axis=1, mode="clip")

    def bar(self, frequencies: float) -> float:
        """What chance seldom reaches in any column, at any of so many frequencies."""
        return _MARGIN * float(np.log(frequencies * len(self._ratios) / _FALSE_ALARM))

    def _peaks(self, power: Floats) -> Ints:
        """The highest first."""
        peaks = (power > np.roll(power, 1)) & (power >= np.append(power[1:], 0))
        found = self._first + np.flatnonzero(peaks[self._first :])
        return found[np.argsort(-power[found])]

    def _refined(self, power: Floats, peak: int) -> float:
        """Under this taper a line's log power is nearly a parabola."""
        if peak + 1 == len(power):
            return float(peak * self._bin)
        before, top, after = np.log(power[peak - 1 : peak + 2], dtype=float)
        offset = (after - before) / (2 * (2 * top - before - after) + 1e-9)
        return float((peak + offset) * self._bin)


def _running_median(power: Floats) -> Floats:
    """The medians of blocks of frequencies, joined by straight lines on a log scale."""
    bins = power.shape[1]
    width = min(2 * _BINS_A_MEDIAN, bins)
    starts = np.linspace(0, bins - width, 1 + -(-(bins - width) // width)).astype(np.intp)
    blocks = power[:, starts[:, None] + np.arange(0, width, 2)]
    medians = np.log(np.sort(blocks, axis=2)[..., blocks.shape[2] // 2])
    place = np.interp(np.arange(bins), starts + width / 2, np.arange(len(starts)))
    left, share = place.astype(np.intp), (place % 1).astype(np.float32)
    return np.exp(
        medians[:, left] * (1 - share) + medians[:, np.minimum(left + 1, len(starts) - 1)] * share
    )
