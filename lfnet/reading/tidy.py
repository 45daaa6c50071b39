"""From a table with named columns to the tidy form: a time index, a `run` column, signals.

The tidy table's `attrs["notes"]` says, in sentences, what was left out or repaired.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.reading.cells.columns import Columns
from lfnet.reading.cells.time_axis import take_counters, take_times
from lfnet.reading.cells.zones import with_repeated_hour
from lfnet.reading.long_tables import naming_column, widened
from lfnet.reading.names import match, quoted
from lfnet.reading.options import ReadOptions
from lfnet.reading.totals import without_totals
from lfnet.series.clock import label

RUN = "run"
LARGEST = 1e140  # sums of squares of anything larger overflow
_SENTINELS = (999.0, 999.9, 999.99, 999.25, 9999.0, 9999.9, 99999.0, 99.99)  # of either sign


def tidy_frame(
    frame: pd.DataFrame, options: ReadOptions | None = None, *, from_file: bool = False
) -> pd.DataFrame:
    """Tidy a DataFrame, whose times are in its index or in a column."""
    notes, settled = frame.attrs.get("notes"), frame.attrs.get("signals", "")
    frame = frame.copy(deep=False)
    frame.attrs = {}
    frame.columns = ["_".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame]
    index, times = frame.index, None
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if index.name != RUN and index.dtype.kind in ("Mmfiu" if index.name else "Mmf"):
        if index.hasnans or (index.dtype.kind == "f" and np.isinf(index).any()):
            raise InputError("a row has no time in the index; correct it or remove the row")
        times = index
    elif index.dtype.kind not in "iu" or index.name == RUN:
        levels = [str(name or f"level_{level}") for level, name in enumerate(index.names)]
        frame = frame.reset_index(names=levels, allow_duplicates=True)
    columns = Columns(frame, options or ReadOptions(), from_file=from_file)
    columns.notes += notes if isinstance(notes, tuple) else []
    return tidy(columns, times=times, settled=set(str(settled).split("\n")) - {""})


def tidy(
    columns: Columns,
    *,
    times: pd.Index | None = None,
    time: str | None = None,
    blocks: Ints | None = None,
    settled: Collection[str] = (),
) -> pd.DataFrame:
    """Give each column its role.

    times, time: the times, or their column, where the table's layout shows them.
    blocks: numbers the stretches between a file's blank lines.
    settled: columns that an earlier reading found to be signals.
    """
    options, notes = columns.options, columns.notes
    if not len(columns.frame):
        raise InputError("the table has no rows of data")
    run = options.run or next((name for name in columns.unused if name.lower() == RUN), None)
    runs = columns.labels(run, "run").to_numpy() if run else None
    signals = columns.labels(options.long, "signal").astype(str) if options.long else None
    names = columns.unused
    columns.unused = [name for name in names if name not in settled or name == options.time]
    if times is None or options.time:
        times = take_times(columns, options.time or time)
    counters = take_counters(columns, times)
    left = {*columns.unused, *settled} - {options.time}
    columns.unused = [name for name in names if name in left]
    if times is None:
        times = _row_numbers(columns, counters, runs)
    if counters:
        notes.append(f"Left out, as counters of rows or time: {_listed(counters)}.")
    if runs is None and blocks is not None:
        runs = _restarts(times, blocks)
    table = _signals(columns, times)
    if signals is not None:
        table, runs = widened(table, signals.to_numpy(), runs, options)
    elif options.resample is None:
        if runs is None and isinstance(times, pd.DatetimeIndex) and times.tz is None:
            table.index = times = with_repeated_hour(times, notes)
        _require_distinct_times(columns, times, runs)
    untimed = times.name is None and times.dtype.kind == "i" and runs is None
    if untimed and blocks is not None and not options.last_line:
        table = without_totals(table, columns, blocks)
    return with_notes(_in_order(table, runs, notes), notes)


def with_notes(table: pd.DataFrame, notes: Sequence[str]) -> pd.DataFrame:
    """The same tidy table, carrying these notes, and the names of its signals as one string."""
    table.attrs["notes"] = tuple(dict.fromkeys(notes))
    table.attrs["signals"] = "\n".join(name for name in table.columns.tolist() if name != RUN)
    return table


def _listed(names: Iterable[str]) -> str:
    return quoted((name or "column 1" for name in names), None)


def _row_numbers(
    columns: Columns, counters: dict[str, Floats], runs: np.ndarray | None
) -> pd.Index:
    """Row labels that rise show where rows were dropped. In any other order they say nothing."""
    candidates = [pd.Index(values, name=name or None) for name, values in counters.items()]
    if columns.frame.index.name is None and columns.frame.index.dtype.kind in "iu":
        candidates.append(columns.frame.index)
    joins = False if runs is None else runs[1:] != runs[:-1]
    for labels in candidates if columns.options.time is None else []:
        if ((np.diff(labels.astype(float)) > 0) | joins).all() and (labels % 1 == 0).all():
            counters.pop(labels.name, None)
            return labels.astype(np.int64)
    return pd.RangeIndex(len(columns.frame))


def _restarts(times: pd.Index, blocks: Ints) -> Ints | None:
    """Run numbers, if time goes back at some joins between blocks and nowhere else."""
    back = np.asarray(times[1:] < times[:-1])
    if not back.any() or (back & (np.diff(blocks) == 0)).any():
        return None
    return np.cumsum(np.r_[True, back]) if back.mean() <= 0.5 else None


def _signals(columns: Columns, times: pd.Index) -> pd.DataFrame:
    options, notes = columns.options, columns.notes
    chosen = bool(options.columns) and not options.long
    names = columns.unused
    if chosen:
        picked = match(options.columns or (), list(columns.frame), strict=options.require_columns)
        unused = set(names)
        names = [name for name in picked if name in unused]
    found: list[str] = []
    block = np.empty((len(names), len(times)))
    for name in names:
        values = columns.numbers(name, required=chosen and name in (options.columns or ()))
        if values is not None:
            block[len(found)] = _checked(columns, name, values, notes)
            found.append(name)
    columns.require_one(found)
    if others := set(names).difference(found):
        notes.append(f"Left out, as text or empty: {_listed(n for n in names if n in others)}.")
    if not found:
        raise InputError("no column of numbers was found beside the time; check the separator")
    if RUN in found:
        raise InputError(f"a signal may not be called {RUN!r}; rename it or leave it out")
    return pd.DataFrame(block[: len(found)].T, times, found, copy=False)


def _checked(columns: Columns, name: str, values: Floats, notes: list[str]) -> Floats:
    """Empty the cells whose number stands for "no reading", and refuse infinities."""
    codes = [code for code in pd.to_numeric(columns.options.missing, "coerce") if np.isfinite(code)]
    for code in (np.fmin.reduce(values), np.fmax.reduce(values)) if columns.from_file else ():
        if abs(code) in _SENTINELS and _stands_apart(code, values):
            codes.append(code)
            notes.append(f"Cells of {code:g}, far from all others, are taken as empty.")
    if codes:
        values = np.where(np.isin(values, codes), np.nan, values)
    if (huge := np.abs(values) > LARGEST).any():
        raise columns.fault(name, huge, "{} is infinite or too large; correct it or leave it empty")
    return values


def _stands_apart(code: float, values: Floats) -> bool:
    rest = values[np.abs(values - code) > 0]
    if len(rest) <= 10:
        return False
    if code < 0 <= rest.min():
        return True
    spread = np.ptp(rest)  # none in a switch, whose other state is a value too
    return bool(0 < 2 * spread < np.abs(rest - code).min())


def _require_distinct_times(columns: Columns, times: pd.Index, runs: np.ndarray | None) -> None:
    keys = [times] if runs is None else [times, runs]
    repeats = times.duplicated() if runs is None else pd.MultiIndex.from_arrays(keys).duplicated()
    if not repeats.any():
        return
    row = int(repeats.argmax())
    remedy = (
        "remove the repeats, average them with --resample, give each recording a run column, "
        "name the right time column with --time, or give --time none to count rows"
    )
    if repeats.mean() > 0.25 and (name := naming_column(columns.frame, keys)) is not None:
        remedy = (
            f"this looks like a long table: give --long {name!r} if that column names signals, "
            f"--run {name!r} if it names recordings, or --time none to count rows"
        )
    rows = columns.frame.index
    place = f"{rows.name} {rows[row]}" if rows.name else f"row {row + 1}"
    raise InputError(f"{place}: the timestamp {label(times[row])} is repeated; {remedy}")


def _in_order(table: pd.DataFrame, runs: np.ndarray | None, notes: list[str]) -> pd.DataFrame:
    """Runs in order of first appearance, and time rising within each."""
    codes = np.zeros(len(table), dtype=np.intp) if runs is None else pd.factorize(runs)[0]
    if runs is not None:
        table.insert(0, RUN, runs)
    if not codes.any() and table.index.is_monotonic_increasing:
        return table
    order = np.lexsort((pd.factorize(table.index, sort=True)[0], codes))
    if (order != np.argsort(codes, kind="stable")).any():
        notes.append("Rows were out of time order, and have been sorted.")
    return table.iloc[order]
