"""Find the times of a table, in one column or spread over several, and the row counters."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.reading.cells import counters
from lfnet.reading.cells.columns import Columns
from lfnet.reading.cells.counters import adds_one, counts, is_ramp, names_time, orders_rows
from lfnet.reading.cells.dates import parse_moments, past_midnight, split_zones
from lfnet.reading.cells.numeric_dates import (
    joined_parts,
    names_year,
    packed_clock,
    packed_dates,
    part_columns,
    serial_dates,
    unix_dates,
)
from lfnet.reading.cells.zones import with_zones
from lfnet.reading.names import match, quoted
from lfnet.reading.options import WAY_OUT

_HOUR_NAME = re.compile(
    r"(h|hh|hr|he|hours?|stunde|heure|hora|uur|time|zeit|hhmm|hhmmss|hrmn|utc|gmt|[a-z]{1,2}[sd]t)"
    r"([ _(\[].*|end\w*|min\w*)?",
    re.IGNORECASE,
)
_PACKED_NAME = re.compile(r".*(yyyymm|date|datum).*", re.IGNORECASE)
_ZONE_NAME = re.compile(r"(tz|time[ _]?zone|zone|utc[ _]?offset)(_\w+)?", re.IGNORECASE)
_YEAR = re.compile(r"(?<![\d.])(19|20)\d\d(?!\d)")
_DAY = 86_400


def may_count(name: str) -> bool:
    """Whether a DataFrame's column of numbers could, by its name, be a time or a counter."""
    counter = counters.ROW_NAME.fullmatch(name) or counters.SHORT_NAME.fullmatch(name)
    return names_time(name) or bool(counter or part_columns([name]))


def take_times(columns: Columns, name: str | None) -> pd.Index | None:
    """The times in the column `name`, or in those that seem to hold them. `none` counts rows."""
    before = list(columns.unused)
    if name is not None and name.lower() == "none":
        with suppress(InputError):
            _find_times(columns)
        asked = match(columns.options.columns or (), before, strict=False)
        kept = {*columns.unused, *asked}
        if taken := [each for each in before if each not in kept]:
            columns.notes.append(f"Left out, as times that are not used: {quoted(taken, None)}.")
        columns.unused = [each for each in before if each in kept]
        return None
    times = _find_times(columns) if name is None else _completed(columns, name)
    if times is None and columns.from_file:
        _refuse_newest_first(columns)
    if len(before) > len(columns.unused) + 1:
        taken = pd.Index(before).difference(columns.unused, sort=False)
        columns.notes.append(f"The time is made of the columns {quoted(taken, None)}.")
    return times


def take_counters(columns: Columns, times: pd.Index | None) -> dict[str, Floats]:
    """Set aside the columns that only number the rows or repeat the time."""
    found = {}
    dated = isinstance(times, pd.DatetimeIndex)
    parts = {name: part for part, name in part_columns(columns.unused if dated else ()).items()}
    unasked = columns.from_file and not columns.options.columns
    for name in list(columns.unused):
        named = counters.ROW_NAME.fullmatch(name) or names_time(name) or names_year(name)
        worded = counters.TIME_WORD.search(name)
        record = counters.RECORD_NAME.fullmatch(name)
        leading = name in columns.unused[:3] or record
        if not (named or name in parts or (unasked and (leading or worded))):
            continue
        if (values := columns.numbers(name)) is None:
            continue
        if name in parts and np.array_equal(values, getattr(times, parts[name], ())):
            idle = True
        elif named:
            shuffled = len(np.unique(values)) == len(values) and counts(np.sort(values), 0)
            idle = shuffled or counts(values)
        else:
            idle = is_ramp(values) or (bool(worded) and counts(values))
            idle |= adds_one(values, 0.5 if record else 0.8)
        if idle:
            columns.unused.remove(name)
            found[name] = values
    return found


def _find_times(columns: Columns) -> pd.Index | None:
    dated = [name for name in columns.unused if columns.holds_moments(name)]
    # A date that is the same on every row may only say when the file was exported.
    if not any(map(columns.holds_clock, dated)):
        dated = [name for name in dated if names_time(name) or len({*columns.sample(name)}) > 1]
    dated.sort(key=lambda name: not names_time(name))
    if days := [name for name in dated if not columns.holds_clock(name)]:
        _refuse_side_by_side(columns, days)
        return _completed(columns, days[0])
    parts = part_columns(columns.unused)
    if found := joined_parts({part: columns.frame[name] for part, name in parts.items()}):
        for part in found[1]:
            columns.take(parts[part])
        return _with_time_of_day(columns, pd.Index(found[0], name="date"), parts[found[1][-1]])
    for name in columns.unused if columns.from_file else []:
        named = _PACKED_NAME.fullmatch(name)
        values = columns.tried(name) if named or name in columns.unused[:3] else None
        dates = None if values is None else packed_dates(values)
        # Without a name to go by, a few numbers that happen to fit are not enough.
        if dates is not None and (named or dates.nunique() > 12):
            return _completed(columns, name)
    numeric = sorted(columns.unused, key=lambda name: not counters.TIME_NAME.fullmatch(name))
    clock = dated[0] if dated else next((n for n in numeric if _is_clock(columns, n)), None)
    return None if clock is None else _completed(columns, clock)


def _is_clock(columns: Columns, name: str) -> bool:
    """Whether a numeric column is the time, judged by its name, its place and its steps."""
    first = name == next((n for n in columns.unused if not counters.ROW_NAME.fullmatch(n)), None)
    certain = counters.TIME_NAME.fullmatch(name)
    named, short = counters.COUNTER_NAME.fullmatch(name), counters.SHORT_NAME.fullmatch(name)
    worded = columns.from_file and counters.TIME_WORD.search(name)
    if not (certain or named or short or worded or (first and columns.from_file)):
        return False
    values = columns.numbers(name) if names_time(name) else columns.tried(name)
    if values is None or np.isnan(values).mean() > 0.5:
        return False
    if certain:
        return True
    if not (named or short):
        even = len(values) > 4 and counts(values, 0.35 if worded else 1e-6)
        return is_ramp(values) or (even and bool(worded or np.diff(values).all()))
    with np.errstate(invalid="ignore"):
        return counts(values) or (first and orders_rows(values, loosely=bool(named)))


def _completed(columns: Columns, name: str) -> pd.Index:
    """A column's times, with the time of day and the zone where those have columns of their own."""
    times, zones = _parsed(columns, name)
    if times.dtype.kind == "m":
        return pd.Index(past_midnight(pd.Series(times)))
    if not isinstance(times, pd.DatetimeIndex):
        return times
    times = _with_time_of_day(columns, times, name)
    if zones is None and times.tz is None:
        for other in filter(_ZONE_NAME.fullmatch, columns.unused):
            cells = columns.frame[other].astype("string").str.strip()
            if cells.nunique() == 2 and cells.str.fullmatch(r"[A-Z]{2,3}T|[-+]\d\d:\d\d").all():
                columns.take(other)
                return with_zones(times, cells, columns.options, columns.notes)
    return times if zones is None else with_zones(times, zones, columns.options, columns.notes)


def _parsed(columns: Columns, name: str) -> tuple[pd.Index, pd.Series | None]:
    """The times in one column, on the local clock, and the zone that each is marked with."""
    column, zones = columns.take(name), None
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    elif column.dtype.kind not in "Mm" and columns.holds_moments(name):
        text, zones = split_zones(column.reset_index(drop=True))
        column = parse_moments(text, columns.options.dayfirst)
        if column.hasnans and any(map(columns.holds_clock, columns.unused)):
            column = column.where(text.fillna("") != "", column.ffill())  # written once a day
    elif column.dtype.kind not in "Mm":
        column = pd.Series(columns.numbers(name, required=True)).replace([np.inf, -np.inf], np.nan)
        if (dates := packed_dates(column.to_numpy())) is not None:
            column = dates
        elif columns.from_file and column.min() > 1e8:
            column = unix_dates(column)
        elif counters.DATE_NAME.fullmatch(name):
            column = serial_dates(column)
    if column.isna().any():
        remedy = "correct it, remove the row, or give --time none to count rows"
        remedy += f", or {WAY_OUT}" if columns.frame.index.name else ""
        raise columns.fault(name, column.isna(), "{} is not a time; " + remedy)
    if column.dtype.kind == "f" and (column % 1 == 0).all() and column.abs().max() < 2**62:
        column = column.astype(np.int64)
    times = pd.Index(column.to_numpy() if column.dtype.kind in "if" else column)
    return times.rename(None if counters.ROW_NAME.fullmatch(name) else name), zones


def _with_time_of_day(columns: Columns, days: pd.DatetimeIndex, last: str) -> pd.DatetimeIndex:
    """Where whole days repeat, add the clock that tells their rows apart. `last` gave the days."""
    if not (days[:99] == days[:99].normalize()).all() or not (days == days.normalize()).all():
        return days
    clocks = [n for n in columns.unused if columns.holds_moments(n) and columns.holds_clock(n)]
    clocks.sort(key=lambda name: not names_time(name))
    if clocks and (days.has_duplicates or (names_time(clocks[0]) and not columns.options.time)):
        return (days + _parsed(columns, clocks[0])[0]).rename(days.name)
    if not days.has_duplicates:
        return days
    beside = columns.frame.columns[columns.frame.columns.get_loc(last) + 1 :][:1]
    named = list(filter(_HOUR_NAME.fullmatch, columns.unused))
    for name in [*named, *beside.intersection(columns.unused)]:
        if (seconds := _seconds_of_day(columns, name, days, named=name in named)) is not None:
            columns.take(name)
            times = days + pd.to_timedelta(seconds.round(), "s")
            parts = part_columns(["month", *columns.unused])
            for part, unit in (("minute", "min"), ("second", "s")):
                values = columns.tried(parts[part]) if part in parts else None
                if values is None or not ((values >= 0) & (values <= 60)).all():
                    break
                if times.has_duplicates or np.ptp(values) == 0:
                    times += pd.to_timedelta(values, unit)
                    columns.take(parts[part])
            return times.rename(days.name)
    return days


def _seconds_of_day(
    columns: Columns, name: str, days: pd.DatetimeIndex, *, named: bool
) -> Floats | None:
    """Read numbers as hours, as HHMM or HHMMSS, or as minutes, whichever gives even steps.

    A column that is not `named` as a clock must also run on evenly from one day to the next.
    """
    if (values := columns.tried(name)) is None or not ((values >= 0) & (values < 1e6)).all():
        return None
    start = ((days - days.min()) / pd.Timedelta(seconds=1)).to_numpy()
    best, fewest = None, len(days)
    for seconds in [3600 * values, packed_clock(values), 60 * values, values][: 4 if named else 2]:
        if seconds is None or seconds.max() > _DAY + 3600:
            continue
        steps = np.diff(np.unique(start + seconds))
        uneven = int(np.sum(np.abs(steps - np.median(steps)) > 1)) if len(steps) else len(days)
        seamless = uneven <= (days.nunique() - 1) / 2 and np.ptp(seconds) >= 3600
        if uneven < fewest and (named or (seamless and len(steps) > 24)):
            best, fewest = seconds, uneven
    return best


def _refuse_newest_first(columns: Columns) -> None:
    """Rows are counted from the top, which would turn time round where their years fall."""
    for name in columns.unused[:3]:
        if columns.holds_numbers(name) and not names_year(name):
            continue
        cells = columns.sample(name)
        years = [int(found[0]) for cell in cells if (found := _YEAR.search(cell))]
        if len(years) == len(cells) > 3 and years == sorted(years)[::-1] and years[0] > years[-1]:
            raise InputError(
                f"the rows seem to run from new to old, but {cells[0]!r} in column {name!r} "
                "cannot be read as a date; write dates like 2024-01-31, or put the oldest row first"
            )


def _refuse_side_by_side(columns: Columns, dated: list[str]) -> None:
    """Tables that were pasted next to each other, each with its own dates, do not line up."""
    names = columns.unused
    if len(places := sorted(map(names.index, dated))) < 2:
        return
    first, second = (names[place] for place in places[:2])
    sides = names[places[0] + 1 : places[1]], names[places[1] + 1 :]
    if all(any(map(columns.holds_numbers, side)) for side in sides):
        mine, theirs = (columns.frame[name].astype(str).str.strip() for name in (first, second))
        if (differ := (mine != theirs) & (theirs != "") & theirs.notna()).any():
            raise columns.fault(
                second,
                differ,
                "{} differs from the row's first date, as in tables side by side; join them "
                "on one column of dates, or name the one for all signals with --time",
            )
