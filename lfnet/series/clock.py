"""The step between samples, and where time skips."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError

_DAY = 86_400.0
_HOLIDAYS = 2  # weekdays in a row on which a market may be shut without it being a gap
_JITTER = 0.35  # how far from a whole number of steps an even clock may stray
_UNEVEN_SKIP = 5.0  # steps without a sample that make a gap, when the clock is uneven
_UNITS = {"year": 365.25 * _DAY, "month": 30.44 * _DAY, "week": 7 * _DAY, "day": _DAY}
_UNITS |= {"hour": 3600.0, "minute": 60.0, "second": 1.0}


@dataclass(frozen=True, eq=False)
class Spacing:
    """How rows lie in time.

    step: the usual interval, in words.
    skips: (rows,) whether a stretch of time is missing just before each row.
    even: whether the intervals are whole numbers of steps.
    business: whether the data are daily, with some days of the week never present.
    """

    step: str
    skips: Mask
    even: bool = True
    business: bool = False


def spacing(times: pd.Index, runs: Ints) -> Spacing:
    """Measure `times`, which rise within each run."""
    skips = np.zeros(len(times), dtype=bool)
    inner = np.flatnonzero(np.diff(runs) == 0)
    if not len(inner):
        return Spacing("1", skips)
    ticks = _ticks(times)
    intervals = np.diff(ticks)[inner]
    _require_one_rate(intervals, runs[inner])
    step = float(np.quantile(intervals, 0.5, method="lower"))
    daily = isinstance(times, pd.DatetimeIndex) and abs(step / _DAY - 1) < 0.1
    if daily and (business_days := _business_days(times, ticks)) is not None:
        skips[inner + 1] = np.diff(business_days)[inner] > 1 + _HOLIDAYS
        return Spacing("1 business day", skips, business=True)
    multiples = intervals / step
    even = np.mean(np.abs(multiples - np.maximum(multiples.round(), 1)) <= _JITTER) >= 0.9
    skips[inner + 1] = multiples > (1.5 if even else _UNEVEN_SKIP)
    words = f"{step:.6g}" if pd.api.types.is_numeric_dtype(times) else _duration(step)
    return Spacing(words, skips, even=bool(even))


def label(time: object) -> str:
    """One time, as short as a person would write it."""
    if isinstance(time, float):
        return f"{time:.12g}"
    if isinstance(time, pd.Timedelta):
        return str(time).removeprefix("0 days ")
    return str(time).removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else str(time)


def _require_one_rate(intervals: Floats, runs: Ints) -> None:
    """A lag must be the same length of time in every run."""
    if runs[0] == runs[-1] or intervals.max() < 1.8 * intervals.min():
        return
    by_run = pd.Series(intervals).groupby(runs)
    long_enough = by_run.size() >= 10
    shortest, usual = by_run.quantile(0.1)[long_enough], by_run.median()[long_enough]
    if shortest.max() > 1.8 * usual.min():
        raise InputError(
            f"the time step of run {shortest.idxmax() + 1} is {shortest.max() / usual.min():.3g} "
            f"times that of run {usual.idxmin() + 1}; bring them to one step with --resample"
        )


def _ticks(times: pd.Index) -> Floats:
    """Seconds since the first row, or the numbers themselves."""
    if pd.api.types.is_numeric_dtype(times):
        return times.to_numpy(dtype=float)
    return ((times - times[0]) / pd.Timedelta(seconds=1)).to_numpy()


def _business_days(times: pd.DatetimeIndex, ticks: Floats) -> Ints | None:
    """Each row's count of working days, if the data keep a week of five or six days."""
    first = np.datetime64(times[0].date())
    offsets = (ticks / _DAY).round().astype(int)
    counts = np.bincount((offsets + times[0].weekday()) % 7, minlength=7)
    working = counts > 0.05 * counts.max()
    weekend_off = not working[5:].any()
    if not weekend_off and (working.sum() not in (5, 6) or counts.max() < 4):
        return None
    if np.ptp(offsets) < 7 and (np.diff(offsets) <= 1).all():
        return None
    return np.busday_count(first, first + offsets, weekmask=working.tolist())


def _duration(seconds: float) -> str:
    for unit, length in _UNITS.items():
        count = round(seconds / length)
        tolerance = 2 * _DAY if length > 28 * _DAY else 0.01 * length
        if count and abs(seconds - count * length) < tolerance:
            return f"{count} {unit}{'s' * (count > 1)}"
    return f"{seconds:.6g} seconds"
