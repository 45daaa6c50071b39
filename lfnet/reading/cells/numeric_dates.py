"""Dates written as numbers: 20240131 in one column, or a year and its parts in several."""

from calendar import month_abbr
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from lfnet.arrays import Floats

_PARTS = {
    "year": ("year", "yr", "yyyy", "yy", "jahr"),
    "quarter": ("quarter", "qtr"),
    "month": ("month", "mon", "mo", "mm", "monat"),
    "week": ("week",),
    "day_of_year": ("doy", "dayofyear", "day_of_year", "day of year", "jday", "yday", "julian day"),
    "day": ("day", "dy", "dd", "tag"),
    "hour": ("hour", "hr", "hh"),
    "minute": ("minute", "min", "mm"),
    "second": ("second", "sec", "ss"),
}
_MONTHS = {name.lower(): number for number, name in enumerate(month_abbr) if name}
_PACKED = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")


def packed_dates(values: Floats) -> pd.Series | None:
    """The dates, if every number is one such as 202401, 20240131 or 202401312359."""
    for digits, layout in _PACKED.items():
        scale = 10.0 ** (digits - 4)
        if 1500 * scale < values[0] < 2200 * scale:
            if not ((values % 1 == 0) & (values > 1500 * scale) & (values < 2200 * scale)).all():
                return None
            with suppress(ValueError):
                return pd.to_datetime(pd.Series(values.astype(np.int64)).astype(str), format=layout)
    return None


def unix_dates(values: pd.Series) -> pd.Series:
    """Seconds since 1970, or their thousandths and so on, as dates in UTC. Others stay numbers."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if values.between(5e8 * per_second, 2.5e9 * per_second).all():
            microseconds = (values * (1e6 / per_second)).round().astype(np.int64)
            return pd.to_datetime(microseconds, unit="us")
    return values


def packed_clock(values: Floats) -> Floats | None:
    """Seconds since midnight, if every number is a time such as 930 or 235959."""
    digits = values * (100 if values.max() <= 2400 else 1)
    hours, minutes, seconds = digits // 10_000, digits // 100 % 100, digits % 100
    valid = (values % 1 == 0) & (digits >= 0) & (digits <= 240_000)
    valid &= (minutes < 60) & (seconds < 60)
    return 3600 * hours + 60 * minutes + seconds if valid.all() else None


def serial_dates(values: pd.Series) -> pd.Series:
    """A spreadsheet's serial numbers as dates. Other numbers stay as they are."""
    if values.between(10_000, 80_000).all():
        return (_SPREADSHEET_EPOCH + pd.to_timedelta(values, unit="D")).dt.round("s")
    return values


def names_year(name: str) -> bool:
    """Whether a column of this name holds years."""
    return name.lower() in _PARTS["year"]


def part_columns(names: Iterable[str]) -> dict[str, str]:
    """The column that is named after each part of a date. A second `mm` is the minute."""
    found: dict[str, str] = {}
    for name in names:
        parts = (part for part, spellings in _PARTS.items() if name.lower() in spellings)
        if part := next((part for part in parts if part not in found), None):
            found[part] = name
    return found


def joined_parts(cells: Mapping[str, pd.Series]) -> tuple[pd.Series, list[str]] | None:
    """The dates that a year and parts as fine as a day spell, and which parts it took."""
    if cells.keys() >= {"year", "day"} and not cells.keys() & {"month", "week", "quarter"}:
        found = joined_parts({"year": cells["year"], "day_of_year": cells["day"]})
        return found and (found[0], ["year", "day"])
    ways = (["month", "day"], ["day_of_year"], ["week"], ["month"], ["quarter"])
    used = next((way for way in ways if cells.keys() >= {"year", *way}), None)
    if used is None:
        return None
    parts = {part: _part_numbers(cells[part]) for part in ["year", *used]}
    parts |= {part: parts[part].ffill() for part in list(parts)[:-1]}  # as in merged cells
    if any((numbers % 1 != 0).any() for numbers in parts.values()):
        return None
    try:
        dates = _days(parts)
    except (ValueError, OverflowError):
        return None
    return dates, list(parts)


def _days(parts: Mapping[str, pd.Series]) -> pd.Series:
    if not parts["year"].between(1000, 9999).all():
        raise ValueError("a year needs four digits")
    if "week" in parts:
        weeks = (100 * parts["year"] + parts["week"]).astype(int).astype(str)
        return pd.to_datetime(weeks + "1", format="%G%V%u")
    month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", 1)
    fields = pd.DataFrame({"year": parts["year"], "month": month, "day": parts.get("day", 1)})
    return pd.to_datetime(fields) + pd.to_timedelta(parts.get("day_of_year", 1) - 1, "D")


def _part_numbers(cells: pd.Series) -> pd.Series:
    """Numbers from 3, Q3 or March."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    words = [str(cell).strip(' "').lower() for cell in distinct]
    numbers = pd.to_numeric([_MONTHS.get(w[:3], w.removeprefix("q")) for w in words], "coerce")
    return pd.Series(numbers[codes], dtype=float)
