"""Times whose offset from UTC changes, as it does in summer."""

import re
import zoneinfo
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.names import quoted
from lfnet.reading.options import ReadOptions

# Tried first, which is quicker and settles a name such as CST that several countries use.
_POPULOUS = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "Australia/Sydney", "America/New_York"),
    *("America/Chicago", "America/Denver", "America/Los_Angeles"),
)
_OFFSET = re.compile(r"(?:Z|UTC|GMT)?(?:([-+])(\d\d?):?(\d\d)?)?")


def with_zones(
    local: pd.DatetimeIndex, zones: pd.Series, options: ReadOptions, notes: list[str]
) -> pd.DatetimeIndex:
    """Place local times by their offsets or abbreviations. A sole abbreviation changes nothing."""
    codes, names = pd.factorize(zones.fillna("no zone"))
    offsets = {name: _offset(name) for name in names}
    if None in offsets.values():
        if len(names) == 1:
            return local
        offsets = _abbreviated(list(names), local[0].year)
    shifts = pd.to_timedelta([offsets[name] for name in names]).as_unit("us")[codes]
    return on_one_clock(local, (local - shifts).tz_localize(UTC), options, notes)


def on_one_clock(
    local: pd.DatetimeIndex, instants: pd.DatetimeIndex, options: ReadOptions, notes: list[str]
) -> pd.DatetimeIndex:
    """The instants in a time zone that shows them as `local`, so that days and months are right."""
    shifts = local - instants.tz_convert(None)
    changes = np.flatnonzero(shifts[1:] != shifts[:-1])
    fixed = instants.tz_convert(timezone(shifts[0].to_pytimedelta()) if shifts[0] else UTC)
    if not len(changes):
        return fixed
    rows = np.r_[changes[:20], changes[:20] + 1]
    probes = list(zip(instants[rows].to_pydatetime(), shifts[rows], strict=True))
    for zone in _zones():
        likely = all(instant.astimezone(zone).utcoffset() == shift for instant, shift in probes)
        if likely and (instants.tz_convert(zone).tz_localize(None) == local).all():
            return instants.tz_convert(zone)
    daily = local.unique().sort_values().diff().min() > timedelta(hours=20)
    by_calendar = daily or options.start is not None or options.end is not None
    if options.resample is not None or (by_calendar and local.nunique() == instants.nunique()):
        notes.append("The offsets from UTC are those of no time zone, so local times are used.")
        return local
    notes.append(f"The offsets from UTC are those of no time zone, so times are in {fixed.tz}.")
    return fixed


def with_repeated_hour(local: pd.DatetimeIndex, notes: list[str]) -> pd.DatetimeIndex:
    """Local times in a zone whose end of summer time explains all their repeats, if any does."""
    repeats = local[local.duplicated()]
    for name in _POPULOUS if len(repeats) and (repeats.day_of_week == 6).all() else ():
        with suppress(Exception):  # its class depends on the version of pandas
            if (placed := local.tz_localize(name, ambiguous="infer")).is_unique:
                notes.append(
                    f"The clock goes back at {repeats[0]}, as at the end of summer time, "
                    f"so times follow the rules of {name}."
                )
                return placed
    return local


def _offset(name: str) -> timedelta | None:
    if not (found := _OFFSET.fullmatch(name)) or int(found[2] or 0) > 23 or int(found[3] or 0) > 59:
        return None
    size = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    return -size if found[1] == "-" else size


def _abbreviated(names: list[str], year: int) -> dict[str, timedelta | None]:
    """The offsets of the first zone that calls its winter and summer time by these names."""
    for zone in _zones():
        seasons = [datetime(year, month, 15, tzinfo=zone) for month in (1, 7)]
        offsets = {str(season.tzname()): season.utcoffset() for season in seasons}
        if offsets.keys() >= set(names):
            return offsets
    raise InputError(
        f"the times are marked {quoted(names)}, which is not the winter and summer time of a known "
        "zone; write offsets such as +01:00, or give --time none to count rows"
    )


def _zones() -> Iterator[zoneinfo.ZoneInfo]:
    for names in (lambda: _POPULOUS, lambda: sorted(zoneinfo.available_timezones())):
        for name in names():
            with suppress(zoneinfo.ZoneInfoNotFoundError):
                yield zoneinfo.ZoneInfo(name)
