"""From a table with named columns to the tidy form: a time index, a `run` column, signals.

The tidy table's `attrs["notes"]` says, in sentences, what was left out or repaired.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.reading.cells.columns import Columns
from lfnet.reading.names import match, quoted, require_distinct
from lfnet.reading.options import ReadOptions
from lfnet.series.clock import label

RUN = "run"
LARGEST = 1e140  # sums of squares of anything larger overflow
_SENTINELS = (999.0, 999.9, 999.99, 999.25, 9999.0, 9999.9, 99999.0, 99.99)  # of either sign
_MOST_PIVOTED_CELLS = 2**29


def tidy_frame(
    frame: pd.DataFrame, options: ReadOptions | None = None, *, from_file: bool = False
) -> pd.DataFrame:
    """Tidy a DataFrame, whose times are in its index or in a column."""
    notes = frame.attrs.get("notes", ())
    names = ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame]
    require_distinct(names)
    frame = frame.set_axis(names, axis=1)
    frame.attrs = {}
    index, times = frame.index, None
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if index.name != RUN and index.dtype.kind in ("Mmfiu" if index.name else "Mmf"):
        if index.hasnans or (index.dtype.kind == "f" and np.isinf(index).any()):
            raise InputError("a row has no time in the index; correct it or remove the row")
        times = index
    elif index.dtype.kind not in "iu" or index.name == RUN:
        levels = [str(name or f"level_{level}") for level, name in enumerate(index.names)]
        require_distinct([*levels, *names])
        frame = frame.reset_index(names=levels)
    columns = Columns(frame, options or ReadOptions(), from_file=from_file)
    return tidy(columns, list(notes) if isinstance(notes, tuple) else [], times=times)


def tidy(
    columns: Columns, notes: list[str], *, times: pd.Index | None = None, blocks: Ints | None = None
) -> pd.DataFrame:
    """Give each column its role. `blocks` numbers the stretches between a file's blank lines."""
    options = columns.options
    if not len(columns.frame):
        raise InputError("the table has no rows of data")
    run = options.run or next((name for name in columns.unused if name.lower() == RUN), None)
    runs = columns.labels(run, "run").to_numpy() if run else None
    signals = columns.labels(options.long, "signal").astype(str) if options.long else None
    if times is None or options.time:
        times = columns.take_times()
    counters = columns.take_counters(times)
    if times is None:
        times = _row_numbers(columns, counters, runs)
    if counters := {name: values for name, values in counters.items() if name}:
        notes.append(f"Left out, as counters of rows or time: {quoted(counters)}.")
    if runs is None and blocks is not None:
        runs = _restarts(times, blocks)
    table = _signals(columns, times, notes)
    if signals is not None:
        table, runs = _widened(table, signals.to_numpy(), runs, options)
    elif options.resample is None:
        _require_distinct_times(columns, times, runs)
    return with_notes(_in_order(table, runs, notes), notes)


def with_notes(table: pd.DataFrame, notes: Sequence[str]) -> pd.DataFrame:
    """The same table, carrying these notes."""
    table.attrs["notes"] = tuple(dict.fromkeys(notes))
    return table


def stack_runs(tables: Sequence[pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """Join tidy tables of the same signals as separate recordings."""
    if len(tables) == 1:
        return tables[0]
    if len(set(names)) < len(names):
        names = [f"{place} {name}" for place, name in enumerate(names, 1)]
    signals = [name for name in tables[0] if name != RUN]
    parts = []
    for table, name in zip(tables, names, strict=True):
        if odd := sorted(set(signals) ^ (set(table.columns) - {RUN})):
            raise InputError(
                f"the recordings {names[0]!r} and {name!r} do not both have {quoted(odd)}; "
                "choose the signals that all have with --columns"
            )
        if _clock_kind(table.index) != _clock_kind(tables[0].index):
            raise InputError(
                f"the recordings {names[0]!r} and {name!r} give their times in different ways; "
                "write both alike"
            )
        runs = f"{name} " + table[RUN].astype(str).to_numpy() if RUN in table else name
        part = table[signals].copy()
        part.insert(0, RUN, runs)
        if zone := getattr(tables[0].index, "tz", None):
            part = part.tz_convert(zone)
        parts.append(part)
    return with_notes(pd.concat(parts), [note for table in tables for note in table.attrs["notes"]])


def _clock_kind(times: pd.Index) -> tuple[str, bool]:
    return times.dtype.kind if times.dtype.kind in "Mm" else "", not getattr(times, "tz", None)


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


def _signals(columns: Columns, times: pd.Index, notes: list[str]) -> pd.DataFrame:
    options = columns.options
    chosen = bool(options.columns) and not options.long
    names = columns.unused
    if chosen:
        picked = match(options.columns or (), list(columns.frame), strict=options.require_columns)
        unused = set(names)
        names = [name for name in picked if name in unused]
    found = {}
    for name in names:
        values = columns.numbers(name, required=chosen and name in (options.columns or ()))
        if values is not None:
            found[name] = _checked(columns, name, values, notes)
    if others := [name for name in names if name not in found and name]:
        notes.append(f"Left out, as text or empty: {quoted(others)}.")
    if not found:
        raise InputError("no column of numbers was found beside the time; check the separator")
    if RUN in found:
        raise InputError(f"a signal may not be called {RUN!r}; rename it or leave it out")
    return pd.DataFrame(np.stack(list(found.values())).T, times, list(found), copy=False)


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
        "or name the right time column with --time"
    )
    if repeats.mean() > 0.25:
        spread = {name: columns.frame[name].astype(str) for name in columns.frame.columns[:30]}
        for name in sorted(spread, key=lambda name: spread[name].nunique())[:10]:
            few = spread[name].nunique() < len(times) / 2
            if few and pd.MultiIndex.from_arrays([*keys, spread[name]]).is_unique:
                remedy = (
                    f"this looks like a long table: give --long {name!r} if that column names "
                    f"signals, or --run {name!r} if it names recordings"
                )
                break
    rows = columns.frame.index
    place = f"{rows.name} {rows[row]}" if rows.name else f"row {row + 1}"
    raise InputError(f"{place}: the timestamp {label(times[row])} is repeated; {remedy}")


def _widened(
    table: pd.DataFrame, signals: np.ndarray, runs: np.ndarray | None, options: ReadOptions
) -> tuple[pd.DataFrame, np.ndarray | None]:
    """One column for each signal of a long table. `columns` may name readings or the result."""
    if isinstance(table.index, pd.RangeIndex):
        raise InputError("a long table needs a column of times; name it with --time")
    wanted = [part for pattern in options.columns or () for part in pattern.split(",")]
    if readings := [name for name in table if name in wanted]:
        table = table[readings]
    run_codes, run_names = pd.factorize(np.zeros(len(table)) if runs is None else runs)
    codes, names = pd.factorize(signals)
    index = pd.MultiIndex.from_arrays([run_codes, table.index, codes])
    if index.has_duplicates:
        row = int(index.duplicated().argmax())
        raise InputError(
            f"{signals[row]!r} has two readings at {label(table.index[row])}; "
            "remove one, or name the column of recordings with --run"
        )
    if len(index.droplevel(2).unique()) * len(names) * table.shape[1] > _MOST_PIVOTED_CELLS:
        raise InputError(f"{options.long!r} has {len(names)} names, too many; check --long")
    wide = table.set_axis(index).unstack()
    single = table.shape[1] == 1
    wide.columns = [names[code] if single else f"{names[code]}_{name}" for name, code in wide]
    require_distinct(list(wide.columns))
    if patterns := [pattern for pattern in wanted if pattern not in readings]:
        wide = wide[match(patterns, list(wide.columns), strict=options.require_columns)]
    labels = None if runs is None else run_names[wide.index.get_level_values(0)]
    return wide.droplevel(0), labels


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
