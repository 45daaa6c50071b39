"""The length of a sample, which turns lags into times."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lfnet.series.clock import spacing
from lfnet.series.series import Series

_DAY = 86_400.0
_SECONDS = {"year": 365.25 * _DAY, "month": 30.4375 * _DAY, "week": 7 * _DAY, "day": _DAY}
_SECONDS |= {"business day": _DAY, "hour": 3600.0, "minute": 60.0, "second": 1.0}
# The units that the name of a column of numbers gives away, as in `time (s)` or `t_ms`.
_NAMED = {
    "millisecond": "ms|msecs?|millis(econds?)?",
    "second": "s|secs?|seconds?",
    "minute": "mins?|minutes?",
    "hour": "h|hrs?|hours?",
    **{unit: f"{unit}s?" for unit in ("day", "week", "month", "quarter", "year", "frame")},
}
_SHORT = {"millisecond": "ms", "second": "s", "minute": "min", "hour": "h"}
_LARGER = {"second": ("minute", 60), "minute": ("hour", 60), "hour": ("day", 24)}


@dataclass(frozen=True)
class Step:
    """`size` of `unit` from one sample to the next.

    dated: whether the times are dates or durations, and not plain numbers.
    """

    size: float = 1.0
    unit: str = "sample"
    dated: bool = False

    def __post_init__(self) -> None:
        if not self.size > 0 or (self.dated and self.size * _SECONDS[self.unit] > 1e11):
            raise ValueError(f"no clock has a step of {self.size} {self.unit}s")

    @classmethod
    def of(cls, series: Series) -> Self:
        times = series.times
        if times.name is None and times.equals(pd.RangeIndex(len(times))):
            return cls()
        return cls.parsed(spacing(times, series.runs).step, str(times.name))

    @classmethod
    def parsed(cls, words: str, column: str) -> Self:
        """From a step as `describe` words it, and the name of the column of times."""
        size, _, unit = words.partition(" ")
        if unit:
            return cls(float(size), unit.removesuffix("s"), dated=True)
        parts = re.findall(r"[a-z]+", column.lower())
        named = (unit for unit, way in _NAMED.items() if any(re.fullmatch(way, p) for p in parts))
        return cls(float(size), next(named, "sample" if float(size) == 1 else "time unit"))

    def delays(self, lags: Any) -> Any:
        """Lags in the time column's units: numbers, or durations for a column of dates."""
        sizes = np.asarray(lags, dtype=float) * self.size
        if self.dated:
            return pd.to_timedelta((sizes * _SECONDS[self.unit] * 1e6).round(), unit="us")
        return np.array([float(f"{size:.12g}") for size in sizes])

    def scale(self, longest: float) -> tuple[float, str]:
        """A unit that suits lags up to `longest`, and how many of it a sample lasts."""
        size, unit = self.size, self.unit
        while self.dated and unit in _LARGER and longest * size >= 2 * _LARGER[unit][1]:
            size, unit = size / _LARGER[unit][1], _LARGER[unit][0]
        return size, unit

    def words(self, *lags: float, short: bool = False) -> str:
        """`2.3 seconds`, or for two lags `1 to 4 days`."""
        size, unit = self.scale(max(map(abs, lags)))
        sizes = (lag * size for lag in lags)
        numbers = list(dict.fromkeys(f"{x:,.0f}" if abs(x) >= 100 else f"{x:z.3g}" for x in sizes))
        name = _SHORT[unit] if short and unit in _SHORT else unit + "s" * (numbers != ["1"])
        return f"{' to '.join(numbers)} {name}"

    def agrees(self, other: "Step") -> bool:
        """Whether filters fitted at one step hold at the other. Counted rows agree with any."""
        if Step() in (self, other) or self.dated != other.dated:
            return True
        mine, theirs = (
            each.size * _SECONDS[each.unit] if each.dated else each.size for each in (self, other)
        )
        return abs(mine / theirs - 1) < 0.1

    def after(self, times: pd.Index, count: int) -> pd.Index:
        """The `count` times that follow `times`."""
        numbers, last = np.arange(1, count + 1), times[-1]
        if not self.dated:
            later = last + self.delays(numbers)
            whole = times.dtype.kind in "iu" and self.size == int(self.size)
            return pd.Index(later.astype(int) if whole else later.round(12), name=times.name)
        if not isinstance(last, pd.Timestamp) or _SECONDS[self.unit] < _DAY:
            return (last + self.delays(numbers)).rename(times.name)
        if self.unit == "business day":
            seen = np.isin(range(7), times.day_of_week) if len(times) >= 12 else np.arange(7) < 5
            offset: Any = pd.offsets.CustomBusinessDay(weekmask=seen.astype(int).tolist())
        elif self.unit in ("month", "year") and times[-3:].is_month_end.all():
            offset = pd.offsets.MonthEnd(int(self.size) * (12 if self.unit == "year" else 1))
        else:
            offset = pd.DateOffset(**{f"{self.unit}s": int(self.size)})
        return pd.DatetimeIndex([last + offset * int(n) for n in numbers], name=times.name)
