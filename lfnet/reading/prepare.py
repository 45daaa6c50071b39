"""From what a user passes to a `Series`, and back to a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.cells.time_axis import may_count
from lfnet.reading.groups import Groups, owners_of
from lfnet.reading.layout.sideways import lies_sideways
from lfnet.reading.options import ReadOptions
from lfnet.reading.redundant import screened
from lfnet.reading.runs import stack_runs
from lfnet.reading.tidy import LARGEST, RUN, tidy_frame
from lfnet.series.clock import label, spacing
from lfnet.series.series import Series


def as_series(
    data: Any, groups: Groups | None = None, *, screen: bool = True, keep: Collection[str] = ()
) -> Series:
    """Check a table, an array, or a list of them as separate recordings.

    `groups` joins columns into agents (see `owners_of`). `screen` drops constant and duplicate
    columns; among duplicates, a name in `keep` stays.
    """
    if isinstance(data, Series):
        return replace(data, owners=owners_of(data.names, groups)) if groups else data
    if (series := _from_plain(data)) is None:
        series = from_tidy(as_table(data))
        series = replace(series, values=np.ascontiguousarray(series.values))
    if groups:
        series = replace(series, owners=owners_of(series.names, groups))
    return screened(series, keep) if screen else series


def as_table(data: Any, options: ReadOptions | None = None) -> pd.DataFrame:
    """The tidy table of a user's data."""
    if isinstance(data, list | tuple) and len(data) and _is_table(data[0]):
        tables = [tidy_frame(_frame(part), options) for part in data]
        names = [str(place) for place in range(1, len(data) + 1)]
        return stack_runs(tables, names, options or ReadOptions())
    return tidy_frame(_frame(data), options)


def as_frame(
    series: Series, values: np.ndarray | None = None, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """The series, or other `values` on its rows, with a time index and a `run` column if needed."""
    values = series.values if values is None else values
    frame = pd.DataFrame(values, series.times, list(series.names if names is None else names))
    if series.run_names or series.runs.any():
        frame.insert(0, RUN, run_labels(series))
    return frame


def run_labels(series: Series) -> np.ndarray:
    """(rows,) each row's recording, by the user's label or else counted from 1."""
    return np.array(series.run_names)[series.runs] if series.run_names else series.runs + 1


def _from_plain(data: Any) -> Series | None:
    """The quick way in for one recording of numbers, whose index is nothing but rising times."""
    frame = data if type(data) is pd.DataFrame else None
    if frame is not None:
        times, names = frame.index, tuple(map(str, frame.columns.tolist()))
        notes = frame.attrs.get("notes", ())
        counted = type(times) is pd.RangeIndex and (times.start, times.step) == (0, 1)
        dated = (
            type(times) is pd.DatetimeIndex and times.is_monotonic_increasing and times.is_unique
        )
        plain = frame.columns.nlevels == 1 and times.name != RUN and isinstance(notes, tuple)
        if not (plain and (counted or dated) and _are_signal_names(names)):
            return None
        data = frame.to_numpy()
    if not (type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind in "fiu" and data.size):
        return None
    values = np.array(data, dtype=float, order="C", copy=None if frame is None else True)
    if not -LARGEST <= np.fmin.reduce(values, None) <= np.fmax.reduce(values, None) <= LARGEST:
        return None
    if frame is None:
        return Series.of(values)
    runs = np.zeros(len(values), dtype=np.intp)
    series = Series(values, names, times, runs, runs, names, notes)
    return _with_gaps(series) if dated else series


@lru_cache(64)
def _are_signal_names(names: tuple[str, ...]) -> bool:
    special = any(name.lower() == RUN or may_count(name) for name in names)
    return not special and len(set(names)) == len(names)


def _is_table(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and isinstance(item[0], list | tuple)
    return isinstance(item, Mapping) or getattr(item, "ndim", None) == 2


def _frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        if lies_sideways(data):
            raise InputError(
                "time seems to run along the columns; set the names as the index and transpose "
                "the table, or read its file with read_series"
            )
        return data
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        raise InputError(f"expected a table, not the path {str(data)!r}; read it with read_series")
    if isinstance(data, list | tuple) and len({np.size(row) for row in data}) > 1:
        raise InputError("the rows differ in length; give every row one number for each signal")
    try:
        return pd.DataFrame(data)
    except (ValueError, TypeError):
        shape = f" of shape {data.shape}" if hasattr(data, "shape") else ""
        raise InputError(
            "expected a table or a two-dimensional array with time down the rows, or a list of "
            f"them, not this {type(data).__name__}{shape}"
        ) from None


def from_tidy(table: pd.DataFrame) -> Series:
    """The series of a table that is already tidy."""
    notes = tuple(table.attrs["notes"])
    runs, run_names = np.zeros(len(table), dtype=np.intp), ()
    if RUN in table:
        runs, labels = pd.factorize(table[RUN])
        table, run_names = table.drop(columns=RUN), tuple(labels.tolist())
    names = tuple(table.columns.tolist())
    return _with_gaps(
        Series(table.to_numpy(), names, table.index, runs, runs, names, notes, run_names)
    )


def _with_gaps(series: Series) -> Series:
    """Drop holidays, and start a segment at each run and wherever time skips."""
    values, times, runs, notes = series.values, series.times, series.runs, list(series.notes)
    quoted = ~np.isnan(values).all(axis=1)
    if not quoted.all() and spacing(times[quoted], runs[quoted]).business:
        notes.append(f"Days without any value are taken as holidays: {(~quoted).sum()}.")
        values, times, runs = values[quoted], times[quoted], runs[quoted]
    steps = spacing(times, runs)
    if not steps.even:
        notes.append(
            "The time steps are uneven. Lags count rows; give --resample for an even step."
        )
    if len(skips := np.flatnonzero(steps.skips)):
        first = f"from {label(times[skips[0] - 1])} to {label(times[skips[0]])}"
        where = first if len(skips) == 1 else f"in {len(skips)} places, first {first}"
        notes.append(f"Time skips {where}. No lag crosses such a gap.")
    segments = np.cumsum(steps.skips | (np.diff(runs, prepend=runs[0]) != 0))
    timed = replace(series, values=values, times=times, runs=runs, segments=segments)
    return replace(timed, notes=tuple(dict.fromkeys(notes)))
