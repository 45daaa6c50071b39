"""A time range, resampling, differences and logarithms, applied in that order."""

import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from lfnet.errors import InputError
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_frame, as_table, from_tidy
from lfnet.reading.tidy import RUN, with_notes
from lfnet.series.clock import label
from lfnet.series.sampling import Sampling

_PERIODS = {"second": "s", "sec": "s", "minute": "min", "hour": "h", "H": "h", "d": "D", "day": "D"}
_PERIODS |= {"w": "W", "week": "W", "M": "ME", "month": "ME", "Q": "QE", "Y": "YE", "year": "YE"}
_PERIODS |= {"min": "min", "hr": "h", "quarter": "QE"}
_MOST_PERIODS = 10**7


def transform_table(data: Any, options: ReadOptions) -> pd.DataFrame:
    """Apply `options` to data that are already in memory."""
    return transformed(as_table(data, options), options)


def transformed(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Transform a tidy table. No mean or difference mixes runs, and no difference spans a gap."""
    notes = list(table.attrs["notes"])
    if options.start is not None or options.end is not None:
        table = _between(table, options.start, options.end)
    if options.resample is not None:
        table = _resampled(table, str(options.resample))
        notes.append(f"Samples are means over periods of {options.resample}.")
    if options.transform in ("log", "log_returns"):
        table = _logarithms(table)
    if options.transform in ("difference", "log_returns"):
        series = from_tidy(with_notes(table, ()))
        table = as_frame(Sampling(differenced=series.names).apply(series))
        if table.empty:
            raise InputError("differences need two consecutive samples; give more rows")
    if options.transform:
        kind = {"difference": "differences", "log": "logarithms", "log_returns": "log returns"}
        notes.append(f"Signals are the {kind[options.transform]} of the columns.")
    return with_notes(table, notes)


def _between(table: pd.DataFrame, start: object, end: object) -> pd.DataFrame:
    times, kept = table.index, np.ones(len(table), dtype=bool)
    if start is not None:
        kept &= times >= _bound(times, start, "start")
    if end is not None:
        kept &= times <= _bound(times, end, "end")
    if not kept.any():
        raise InputError(
            "no row lies between --start and --end; "
            f"the times go from {label(times.min())} to {label(times.max())}"
        )
    return table[kept]


def _bound(times: pd.Index, given: Any, side: str) -> Any:
    """A limit in the times' own terms. The end 2007 or 2007-06 takes in that whole period."""
    try:
        if isinstance(times, pd.TimedeltaIndex):
            return pd.Timedelta(re.sub(r"^(\d+:\d\d)$", r"\1:00", str(given)))
        if not isinstance(times, pd.DatetimeIndex):
            return float(given)
        if re.match(r"\d{4}", str(given)):
            if ":" not in str(given):
                period = pd.Period(str(given))
                moment = period.end_time.floor("us") if side == "end" else period.start_time
            elif (moment := pd.Timestamp(str(given))).tz is not None:
                return moment.tz_convert(times.tz)
            return moment.tz_localize(times.tz, ambiguous=True, nonexistent="shift_forward")
    except (ValueError, TypeError, OverflowError):
        pass
    raise InputError(f"--{side} {given!r} is not a time; write it like {label(times[0])}")


def _resampled(table: pd.DataFrame, period: str) -> pd.DataFrame:
    """Means over the periods that hold a row. The others become gaps."""
    times = table.index
    if re.fullmatch(r"[\d. ]*m", period):
        raise InputError(
            f"cannot resample by {period!r}; write {period[:-1]}min for minutes, "
            f"or {period[:-1]}M for months"
        )
    try:
        periods = _periods(times, period)
    except (ValueError, OverflowError, ZeroDivisionError, Warning):
        example = "such as 10min, 1h, D, W or M" if times.dtype.kind in "Mm" else "as a number"
        raise InputError(
            f"cannot resample by {period!r}; give a period {example}, no shorter than the time step"
        ) from None
    if RUN not in table:
        return table.groupby(periods).mean()
    codes, names = pd.factorize(table[RUN])
    means = table.drop(columns=RUN).groupby([codes, periods]).mean()
    means.insert(0, RUN, names[means.index.get_level_values(0)])
    return means.droplevel(0)


def _periods(times: pd.Index, period: str) -> pd.Index:
    """The label of each row's period."""
    if times.dtype.kind not in "Mm":
        if not 1e-15 * float(times.max() - times.min()) < (length := float(period)) < 1e18:
            raise ValueError(period)
        starts = np.floor((times - times.min()).to_numpy() / length + 1e-9) * length + times.min()
        return pd.Index(starts.astype(times.dtype) if length % 1 == 0 else starts, name=times.name)
    count, unit = re.findall(r"^([\d.]*) *(.*)$", period, re.DOTALL)[0]
    with warnings.catch_warnings(action="error"):  # a spelling that only older pandas accepts
        offset = to_offset(count + _PERIODS.get(unit, _PERIODS.get(unit.removesuffix("s"), unit)))
    step = (times[0] + offset + offset) - (times[0] + offset) if times.dtype.kind == "M" else offset
    if offset.n <= 0 or (times.max() - times.min()) / pd.Timedelta(step) > _MOST_PERIODS:
        raise ValueError(period)
    order = times.argsort()
    sizes = pd.Series(0, index=times[order]).resample(offset).size()
    return sizes.index.repeat(sizes)[order.argsort()].rename(times.name)


def _logarithms(table: pd.DataFrame) -> pd.DataFrame:
    series = from_tidy(with_notes(table, ()))
    if len(places := np.argwhere(series.values <= 0)):
        row, column = places[0]
        raise InputError(
            f"column {series.names[column]!r} is {series.values[row, column]:g} at "
            f"{label(series.times[row])}, and a logarithm needs positive values; "
            "use --transform difference, or leave the column out"
        )
    return as_frame(replace(series, values=np.log(series.values)))
