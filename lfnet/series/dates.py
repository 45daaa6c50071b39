"""Dates and clock times as people write them."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lfnet.errors import InputError

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_CLOCK = re.compile(r"(\d+ days?,? )?\d{1,4}:\d\d(:\d\d)?([.,]\d+)?( ?[ap]m)?", re.IGNORECASE)
_DATE = re.compile(
    rf"""(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}} | \d{{4}}年\d\d?月(\d\d?日)?) ([ T_,].*)?
    | \d{{4}}[-/]\d\d? | \d\d?[-/]\d{{4}} | \d{{8}}[T ]\d[\d:.Z+-]*
    | \d{{4}}[- ]?(Q[1-4]|[MW]\d\d) | Q[1-4][- ]\d{{4}}
    | ([a-z]{{3,9}},?\ )?(\d{{1,4}}(st|nd|rd|th|\.)?[-/ ]?)?({_MONTH})[a-z]{{0,6}}\.?[-/ ,]+\d.*
    | \d\d?({_MONTH})\d{{2,4}}""",
    re.VERBOSE | re.IGNORECASE,
)
# Spellings that pandas does not know, and the same dates in one that it does.
_RESPELLINGS = {
    r"^(\d{4})年(\d\d?)月(\d\d?)日": r"\1-\2-\3",
    r"^(\d{4})[M年](\d\d?)月?$": r"\1-\2",
    r"^Q([1-4])[- ](\d{4})$": r"\2Q\1",
    r"^(\d{4})[- ]Q([1-4])$": r"\1Q\2",
    r"^([A-Za-z]{3})-(\d\d)$": r"1-\1-\2",
    r"(:\d\d),(\d+)$": r"\1.\2",
}
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b,?"
_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$")
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")


def is_moment(cell: str) -> bool:
    """Whether a stripped cell looks like a date or a clock time."""
    return len(cell) < 60 and bool(_DATE.fullmatch(cell) or _CLOCK.fullmatch(cell))


def parse_moments(text: pd.Series, dayfirst: bool | None = None) -> pd.Series:
    """Timestamps, or durations for bare clock times. A cell that is neither gives NaT."""
    text = text.astype("string[pyarrow]").str.strip(' \t"')
    first = next((cell for cell in text if isinstance(cell, str) and is_moment(cell)), "")
    if _CLOCK.fullmatch(first):
        return _durations(text, first)
    for pattern, spelling in _RESPELLINGS.items():
        if re.search(pattern, first):
            text = text.str.replace(pattern, spelling, regex=True)
    if re.fullmatch(r"\d{4}-?W\d\d", first):
        return pd.to_datetime(text.str.replace("-", "") + "1", format="%GW%V%u", errors="coerce")
    if re.match(_YEAR_LAST, first):
        return _year_last(text, first, dayfirst)
    return _timestamps(text, first)


def dates_from_numbers(values: pd.Series) -> pd.Series:
    """Read a date column of 20240131, 202401 or spreadsheet serial numbers. Others stay numbers."""
    for layout, low, high in (("%Y%m%d", 15e6, 22e6), ("%Y%m", 15e4, 22e4)):
        if values.between(low, high).all() and (values % 1 == 0).all():
            with suppress(ValueError):
                return pd.to_datetime(values.astype(int).astype(str), format=layout)
    if values.between(10_000, 80_000).all():
        return (_SPREADSHEET_EPOCH + pd.to_timedelta(values, unit="D")).dt.round("s")
    return values


def _timestamps(text: pd.Series, first: str) -> pd.Series:
    """Try the quick parsers first, and leave to the slow one only what they miss."""
    zoned = _OFFSET.search(first) is not None
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        if (left := dates.isna() & text.str.contains(r"\d", na=False)).any():
            for layout in (guess_datetime_format(text[left].iloc[0]) or "mixed", "mixed"):
                more = pd.to_datetime(text[left], format=layout, errors="coerce", utc=True)
                dates = (
                    dates.combine_first(more) if dates.notna().any() else more.reindex_like(text)
                )
                left &= dates.isna()
        zone = getattr(pd.to_datetime(first, errors="coerce"), "tz", None) if zoned else None
    return dates.where(dates.dt.year.between(1678, 2261)).dt.tz_convert(zone)


def _year_last(text: pd.Series, first: str, dayfirst: bool | None) -> pd.Series:
    """Settle 01/02/24 by the reading that gives valid dates, and then the most even steps."""
    orders = {True: [r"\3-\2-\1"], False: [r"\3-\1-\2"], None: [r"\3-\2-\1", r"\3-\1-\2"]}[dayfirst]
    if dayfirst is None and re.match(r"\d\d?\.", first):
        orders = orders[:1]
    if dayfirst is None and re.match(r"\d\d[-/.]\d\d[-/.]\d\d\b", first):
        orders.append(r"\1-\2-\3")
    readings = [_reordered(text, first, order) for order in orders]
    ranks = [_implausibility(dates) for dates in readings]
    best, *rivals = (
        dates for dates, rank in zip(readings, ranks, strict=True) if rank == min(ranks)
    )
    if rivals and best.dt.normalize().nunique() > 1 and not best.equals(rivals[0]):
        example = text[(best != rivals[0]).to_numpy()].iloc[0]
        raise InputError(
            f"the date {example!r} may have its day or its month first; "
            "give --dayfirst or --no-dayfirst"
        )
    return best


def _reordered(text: pd.Series, first: str, order: str) -> pd.Series:
    text = text.str.replace(_YEAR_LAST, order, regex=True)
    text = text.str.replace(r"^([0-5]\d)-", r"20\1-", regex=True)
    text = text.str.replace(r"^([6-9]\d)-", r"19\1-", regex=True)
    possible = text.str.contains(r"^\d{4}-(?:0?[1-9]|1[0-2])-\d\d?\b", na=False)
    return _timestamps(text.where(possible), first)


def _implausibility(dates: pd.Series) -> tuple[int, int]:
    """How many cells are not dates, and how many steps are far longer than the usual one."""
    steps = dates.dt.normalize().drop_duplicates().sort_values().diff().dt.days.dropna()
    return int(dates.isna().sum()), int((steps > 6 * steps.median()).sum()) if len(steps) else 0


def _durations(text: pd.Series, first: str) -> pd.Series:
    """Clock times, which go on counting past midnight."""
    if first[-1] in "mM":
        stamps = _timestamps("2000-01-01 " + text, "")
        clock = stamps - stamps.dt.normalize()
    else:
        text = text.str.replace(r"(\d),(\d)", r"\1.\2", regex=True)
        text = text.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        text = text.str.replace(r"^(\d+:\d\d\.\d+)$", r"0:\1", regex=True)
        clock = pd.to_timedelta(text.where(text.str.contains(":", na=False)), errors="coerce")
    steps = clock.diff()
    wraps = steps < pd.Timedelta(hours=-20)
    if (wraps == (steps < pd.Timedelta(0))).all() and clock.max() < pd.Timedelta(days=1):
        return clock + pd.to_timedelta(np.cumsum(wraps), unit="D")
    return clock
