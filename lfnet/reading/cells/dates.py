"""Dates and clock times as people write them."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from lfnet.errors import InputError

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_CLOCK = re.compile(
    r"(\d+ days?,? )?\d{1,4}:\d\d(:\d\d(:\d{3})?)?([.,]\d+)?( ?[ap]m)?", re.IGNORECASE
)
_TIME_OF_DAY = r"(\ +|[T_]|,\ )\d\d?([:.]\d\d){0,2}([.,]\d+)?[ a-z\d:+-]{0,12}"
_DATE = re.compile(
    rf"""(\d{{1,4}}([-/._])\d\d?\2\d{{1,4}} | \d{{4}}年\d\d?月(\d\d?日)?) ({_TIME_OF_DAY})?
    | \d{{4}}[-/]\d\d? | \d\d?[-/]\d{{4}} | \d{{8}}[T _:]\d[\d:.Z+-]*
    | \d{{4}}[-: ]?(Q[1-4]|M\d\d?|W\d\d) | Q[1-4][- ]\d{{4}}
    | ([a-z]{{3,9}},?\ )? (\d{{1,4}}(st|nd|rd|th|\.)?[-/ ]?)?
      ({_MONTH})[a-z]{{0,6}}\.? [-/ ,]+ \d(\w|[-/:.+ ]|,\ )*
    | \d\d?({_MONTH})\d{{2,4}} | \d{{4}}[- ]({_MONTH})[a-z]{{0,6}}""",
    re.VERBOSE | re.IGNORECASE,
)
# Spellings that pandas does not know, and the same dates in one that it does.
_RESPELLINGS = {
    r"^(\d{4})年(\d\d?)月(\d\d?)日": r"\1-\2-\3",
    r"^(\d{4})[-: ]?[Mm年](\d\d?)月?$": r"\1-\2",
    r"^Q([1-4])[- ](\d{4})$": r"\2Q\1",
    r"^([A-Za-z]{3})-(\d\d)$": r"1-\1-\2",
    r"^(\d{4})_(\d\d?)_(\d\d?)": r"\1-\2-\3",
    r"^(\d{8})[_:]": r"\1T",
    r"(:\d\d),(\d+)$": r"\1.\2",
    r"(\d:\d\d:\d\d):(\d{3})$": r"\1.\2",
}
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b,?"
# What follows a time of day: Z, +01:00, GMT-5 or EDT, and sometimes the year after that.
_ZONED = (
    r"^(?P<clock>.*(?::\d\d|[T ]\d{4}(?:\d\d)?)(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?"
    r"(?P<zone>Z|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|[A-Z]{3,4})(?: [A-Z]{3,4})?(?P<year> \d{4})?$"
)


def is_moment(cell: str) -> bool:
    """Whether a stripped cell looks like a date or a clock time."""
    return len(cell) < 60 and bool(_DATE.fullmatch(cell) or _CLOCK.fullmatch(cell))


def split_zones(text: pd.Series) -> tuple[pd.Series, pd.Series | None]:
    """The dates on the local clock, and their UTC offsets or zone names if they have any."""
    text = text.astype("string[pyarrow]").str.strip(' \t"')
    if not any(re.match(_ZONED, cell) and not _CLOCK.fullmatch(cell) for cell in text[:9].dropna()):
        return text, None
    parts = pc.extract_regex(pa.array(text, pa.string()), _ZONED)
    clock, zone, year = (pd.Series(pd.array(part, text.dtype)) for part in parts.flatten())
    return (clock + year).fillna(text), zone


def parse_moments(text: pd.Series, dayfirst: bool | None = None) -> pd.Series:
    """Timestamps, or durations for bare clock times. A cell that is neither gives NaT."""
    text = text.astype("string[pyarrow]").str.strip(' \t"')
    text = text.where(text.str.contains(r"\d", na=False))
    first = next((cell for cell in text if isinstance(cell, str) and is_moment(cell)), "")
    for pattern, spelling in _RESPELLINGS.items():
        if re.search(pattern, first):
            text = text.str.replace(pattern, spelling, regex=True)
    if _CLOCK.fullmatch(first):
        return _durations(text, first)
    if (day_ends := text.str.contains(" 24:00", regex=False, na=False)).any():
        dates = parse_moments(text.str.replace(" 24:00", " 00:00"), dayfirst)
        return dates + pd.to_timedelta(day_ends.astype(int), unit="D")
    if re.fullmatch(r"\d{4}-?W\d\d", first):
        return pd.to_datetime(text.str.replace("-", "") + "1", format="%GW%V%u", errors="coerce")
    if "Q" in first:
        for quarter in range(4):
            text = text.str.replace(rf"[-: ]?Q{quarter + 1}$", f"-{3 * quarter + 1:02}", regex=True)
    if re.fullmatch(r"\d{4}[-/]\d\d", first) and _are_fiscal_years(text):
        text = text.str[:4] + "-01"
    # A spreadsheet may have turned only some of the dates that were typed into its own.
    typed = text[text.str.contains(r"^\d\d?[-/.]\d\d?[-/.]\d\d", na=False)]
    dates = _year_last(text, typed.iloc[0], dayfirst) if len(typed) else _timestamps(text)
    return dates if re.search(r"\d{4}", first) else _in_one_century(dates)


def past_midnight(clock: pd.Series) -> pd.Series:
    """Clock times without a date go on counting past midnight."""
    steps = clock.diff()
    wraps = steps < pd.Timedelta(hours=-20)
    if (wraps == (steps < pd.Timedelta(0))).all() and clock.max() <= pd.Timedelta(days=1):
        return clock + pd.to_timedelta(np.cumsum(wraps), unit="D")
    return clock


def _are_fiscal_years(text: pd.Series) -> bool:
    """Whether each cell names a year and the next, as 2011-12 does."""
    year, following = (pd.to_numeric(part, "coerce") for part in (text.str[:4], text.str[5:]))
    return text.nunique() > 1 and bool(((year + 1) % 100 == following).all())


def _in_one_century(dates: pd.Series) -> pd.Series:
    """Place two-digit years so that they span the least time, and begin before 2040."""
    years = np.unique(dates.dropna().dt.year)
    if not len(years):
        return dates
    gaps = np.diff(years, prepend=years[-1] - 100)
    if (first := years[gaps.argmax()]) == years[0] < 2040:
        return dates
    return dates.where(dates.dt.year < first, dates - pd.DateOffset(years=100))


def _timestamps(text: pd.Series) -> pd.Series:
    """Try the quick parsers first, and leave to the slow one only what they miss."""

    def parsed(cells: pd.Series, layout: str) -> pd.Series:
        dates = pd.to_datetime(cells, format=layout, errors="coerce", utc=True)
        return plausible(dates.dt.tz_localize(None).dt.as_unit("us"))

    def plausible(dates: pd.Series) -> pd.Series:
        return dates.where(dates.between(np.datetime64("1000"), np.datetime64("3000")))

    with suppress(pa.ArrowInvalid):
        stamps = pa.array(text, pa.string()).cast(pa.timestamp("us"))
        return plausible(pd.Series(stamps.to_numpy(zero_copy_only=False), text.index))
    with warnings.catch_warnings(action="ignore"):
        dates = parsed(text, "ISO8601")
        if (left := dates.isna() & text.notna()).any():
            for layout in (guess_datetime_format(text[left].iloc[0]) or "mixed", "mixed"):
                dates = dates.where(~left, parsed(text[left], layout))
                left &= dates.isna()
    return dates


def _year_last(text: pd.Series, first: str, dayfirst: bool | None) -> pd.Series:
    """Settle 01/02/24 by the reading that gives valid dates, and then the most even steps."""
    orders = {True: [r"\3-\2-\1"], False: [r"\3-\1-\2"], None: [r"\3-\2-\1", r"\3-\1-\2"]}[dayfirst]
    if dayfirst is None and re.match(r"\d\d?\.", first):
        orders = orders[:1]
    if dayfirst is None and re.match(r"\d\d[-/.]\d\d[-/.]\d\d\b", first):
        orders.append(r"\1-\2-\3")
    readings = [_reordered(text, order) for order in orders]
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


def _reordered(text: pd.Series, order: str) -> pd.Series:
    text = text.str.replace(_YEAR_LAST, order, regex=True)
    text = text.str.replace(r"^([0-5]\d)-", r"20\1-", regex=True)
    text = text.str.replace(r"^([6-9]\d)-", r"19\1-", regex=True)
    possible = text.str.contains(r"^\d{4}-(?:0?[1-9]|1[0-2])-\d\d?\b", na=False)
    return _timestamps(text.where(possible))


def _implausibility(dates: pd.Series) -> tuple[int, int, bool]:
    """The cells that are not dates, the steps far longer than usual, and whether years pass."""
    steps = dates.drop_duplicates().sort_values().diff()
    days = dates.dt.normalize().drop_duplicates().sort_values().diff()
    skips = sum(int((each > 6 * each.median()).sum()) for each in (steps, days) if each.count())
    return (
        int(dates.isna().sum()),
        skips,
        bool(days.count() and days.median() > pd.Timedelta(days=300)),
    )


def _durations(text: pd.Series, first: str) -> pd.Series:
    """Clock times, as the time since midnight."""
    if first[-1] in "mM":
        stamps = _timestamps("2000-01-01 " + text)
        return stamps - stamps.dt.normalize()
    text = text.str.replace(r"(\d),(\d)", r"\1.\2", regex=True)
    text = text.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
    text = text.str.replace(r"^(\d+:\d\d\.\d+)$", r"0:\1", regex=True)
    return pd.to_timedelta(text.where(text.str.contains(":", na=False)), errors="coerce")
