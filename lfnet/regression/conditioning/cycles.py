"""Find seasonality: the calendar's periods, and other lines in the periodogram."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import fft

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.regression.conditioning.baseline import Baseline
from lfnet.regression.terms import Wave
from lfnet.regression.whitening import innovations
from lfnet.series.series import Series
from lfnet.series.ticks import DAYS_A_YEAR, usual_step

_DAYS = {"y": DAYS_A_YEAR, "w": 7.0, "d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400}
# The calendar's periods in days, and how many harmonics give each its shape.
_CALENDAR = {1.0: 24, 7.0: 84, DAYS_A_YEAR: 26}
_HARMONICS, _MOST_FREQUENCIES, _ROWS_A_FREQUENCY = 24, 100, 8
# A period must fit this often: if it is known, and if it is not.
_FEWEST_TURNS, _FEWEST_FREE_TURNS = 1.9, 3.5
# A long period that fits only a few times may be a repeated experiment. It is left to the trend.
_SLOW_TURNS, _SLOW_SAMPLES = 8, 40
# The first harmonics always enter. In a short recording they hide one another.
_ALWAYS = 3
_BESIDE, _SIDEBAND = np.arange(4, 13), 10
_BINS_A_MEDIAN, _FEWEST_ROWS = 32, 24
# The chance of a false cycle in a table. The floor is itself estimated, hence the margin.
_FALSE_ALARM, _MARGIN = 0.02, 1.4


@dataclass(frozen=True)
class Cycle:
    """A period as `--cycles` takes it, its harmonics' frequencies, and the columns that show it."""

    name: str
    frequencies: tuple[float, ...]
    columns: tuple[int, ...]


def waves(cycles: Sequence[Cycle]) -> list[Wave]:
    return [Wave(1 / f, phase) for each in cycles for f in each.frequencies for phase in (0, 0.25)]


def find_cycles(series: Series, asked: Sequence[str]) -> list[Cycle]:
    """Of a standardised series without empty cells. `asked` is `auto`, `none` or periods."""
    words = [word.strip() for text in asked for word in text.split(",")]
    periods = {
        _period(word, series): _HARMONICS * 4 for word in words if word not in ("auto", "none")
    }
    automatic = "auto" in words and len(series.values) >= _FEWEST_ROWS
    if not (periods or automatic):
        return []
    spectrum = _Spectrum(series, series.by_column)
    cycles: list[Cycle] = []
    dated = automatic and isinstance(series.times, pd.DatetimeIndex)
    for period, harmonics in sorted(((_CALENDAR if dated else {}) | periods).items()):
        if period in periods or spectrum.span >= _FEWEST_TURNS * period:
            cycles += spectrum.family(1 / period, harmonics, cycles, known=period in periods)
    if automatic:
        if cycles:
            spectrum = _Spectrum(series, Baseline(series, waves(cycles)).removed(series.by_column))
        for frequency in spectrum.lines():
            for found in spectrum.family(frequency, _HARMONICS, cycles, known=True):
                cycles = _joined(cycles, found, spectrum.span)
    return cycles


def _joined(cycles: list[Cycle], found: Cycle, span: float) -> list[Cycle]:
    """A line close to a cycle's harmonic is that cycle, changing with the season."""
    first = found.frequencies[0]
    for place, cycle in enumerate(cycles):
        if np.abs(np.array(cycle.frequencies) - first).min() < min(_SIDEBAND / span, first / 20):
            wider = replace(cycle, frequencies=(*cycle.frequencies, *found.frequencies))
            return [*cycles[:place], wider, *cycles[place + 1 :]]
    return [*cycles, found]


class _Spectrum:
    """Each column's prewhitened, tapered periodogram, as a multiple of its running median.

    Away from a line, that is exponential with mean 1. Frequencies are in turns a tick.
    """

    def __init__(self, series: Series, table: Floats) -> None:
        self._series, self._step = series, usual_step(series.ticks)
        places = np.round((series.ticks - series.ticks.min()) / self._step)
        # Of recordings far apart, the grid holds only the first.
        held = places < 8 * len(places)
        size = int(places[held].max()) + 1
        grid = np.zeros((len(table), size), np.float32)
        grid[:, places[held].astype(np.intp)] = innovations(table, series.positions, 1)[:, held]
        grid *= np.hanning(size + 2)[1:-1].astype(np.float32)
        length = fft.next_fast_len(2 * size, real=True)
        power = np.square(np.abs(fft.rfft(grid, length))) + np.float32(1e-9 * size)
        self.span, self._bin = size * self._step, 1 / (length * self._step)
        self._run = min(self.span, np.median(np.bincount(series.runs)[series.runs]) * self._step)
        self._ratios = power / _running_median(power) * np.log(2)
        self._room = min(_MOST_FREQUENCIES, len(places) // _ROWS_A_FREQUENCY + 3)

    def lines(self) -> list[float]:
        """The frequencies of the peaks that chance would not give, strongest first."""
        best, first = self._ratios.max(axis=0), int(_FEWEST_FREE_TURNS / self._run / self._bin)
        first = max(
            first, int(min(_SLOW_TURNS / self._run, 1 / (_SLOW_SAMPLES * self._step)) / self._bin)
        )
        peaks = (best > self._bar(len(best) / 2)) & (best >= np.append(best[1:], 0))
        peaks &= (best > np.roll(best, 1)) & (np.arange(len(best)) >= first)
        found = np.flatnonzero(peaks)
        found = found[np.argsort(-best[found])][: self._room]
        # A line is narrow, where a resonance or a train of events makes a hump.
        columns = self._ratios[:, found].argmax(axis=0)
        beside = (found + np.r_[-_BESIDE, _BESIDE][:, None]).clip(2, len(best) - 1)
        humps = np.median(self._ratios[columns, beside], axis=0)
        found = found[best[found] > self._bar(len(best) / 2) * humps]
        # Under this taper a line's log power is nearly a parabola.
        beside = np.minimum(found + np.array([[-1], [0], [1]]), len(best) - 1)
        before, top, after = np.log(self._ratios[self._ratios[:, found].argmax(axis=0), beside])
        offsets = (after - before) / (2 * (2 * top - before - after) + 1e-9)
        frequencies = (found + offsets.clip(-0.5, 0.5) * (found < len(best) - 1)) * self._bin
        return sorted(frequencies.tolist())

    def family(self, first: float, most: int, taken: list[Cycle], *, known: bool) -> list[Cycle]:
        """The harmonics of a frequency that stand out, if any does clearly or it is `known`."""
        old = np.array([0.0, *(f for cycle in taken for f in cycle.frequencies)])
        tried = first * np.arange(1, most + 1)
        tried = tried[tried * self._step < 0.505]
        tried = tried[np.abs(tried[:, None] - old).min(axis=1) > 0.5 / self.span]
        if not len(tried) or (known and tried[0] != first) or len(old) > self._room:
            return []
        bins: Ints = np.round(tried / self._bin).astype(np.intp).clip(max=self._ratios.shape[1] - 1)
        ratios = self._ratios[:, bins]
        columns = np.flatnonzero(ratios.max(axis=1) > self._bar(len(tried)))
        if not (known or len(columns)):
            return []
        strengths = ratios.max(axis=0).astype(float)
        strengths[tried < (_ALWAYS + 0.5) * first] += 1e9
        kept = np.argsort(-strengths)[: self._room + 1 - len(old)]
        kept = np.sort(kept[strengths[kept] > np.log(len(ratios)) + 3])
        return [Cycle(self._name(1 / first), (*tried[kept].tolist(),), (*columns.tolist(),))]

    def _bar(self, frequencies: float) -> float:
        return _MARGIN * float(np.log(frequencies * len(self._ratios) / _FALSE_ALARM))

    def _name(self, period: float) -> str:
        if not _is_dated(self._series):
            return f"{period / self._step:.4g}"
        unit = next(
            (u for u in ("y", "d", "h", "min") if period >= (2 * _DAYS[u] if u != "y" else 365)),
            "s",
        )
        return f"{period / _DAYS[unit]:.4g}{unit}"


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


def _is_dated(series: Series) -> bool:
    return isinstance(series.times, pd.DatetimeIndex | pd.TimedeltaIndex)


def _period(word: str, series: Series) -> float:
    """In ticks, from a number of samples or a duration."""
    match = re.fullmatch(rf"(\d+\.?\d*(?:e[+-]?\d+)?) ?({'|'.join(_DAYS)})?", word, re.IGNORECASE)
    if not match:
        raise InputError(
            f"{word!r} is no cycle; give auto, none, a number of samples, or durations such as "
            f"24h,7d in {', '.join(_DAYS)}"
        )
    if match[2] and not _is_dated(series):
        raise InputError(f"the cycle {word} needs dates or clock times; give a number of samples")
    step = usual_step(series.ticks)
    period = float(match[1]) * (_DAYS[match[2].lower()] if match[2] else step)
    if period < 1.99 * step:
        raise InputError(f"the cycle {word} is shorter than two samples; give a longer one")
    return period
