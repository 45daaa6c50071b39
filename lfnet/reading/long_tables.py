"""Tables with one reading a row, and a column that names its signal."""

import numpy as np
import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.limits import LIMITS
from lfnet.reading.names import match, require_distinct
from lfnet.reading.options import ReadOptions
from lfnet.series.clock import label


def widened(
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
    repeat = np.zeros(len(table), np.intp)
    if index.has_duplicates and options.resample is not None:
        repeat = pd.Series(0, index).groupby(level=[0, 1, 2]).cumcount().to_numpy()
    elif index.has_duplicates:
        row = int(index.duplicated().argmax())
        raise InputError(
            f"{signals[row]!r} has two readings at {label(table.index[row])}; "
            "remove one, average them with --resample, or name the column of recordings with --run"
        )
    index = pd.MultiIndex.from_arrays([run_codes, repeat, table.index, codes])
    if len(index.droplevel(3).unique()) * len(names) * table.shape[1] > LIMITS["cells"]:
        raise InputError(
            f"the {len(names):,} names in {options.long!r} make a table that passes the limit of "
            f"{LIMITS['cells']:,} cells; check --long"
        )
    wide = table.set_axis(index).unstack()
    single = table.shape[1] == 1
    wide.columns = [names[code] if single else f"{names[code]}_{name}" for name, code in wide]
    require_distinct(list(wide.columns))
    if patterns := [pattern for pattern in wanted if pattern not in readings]:
        wide = wide[match(patterns, list(wide.columns), strict=options.require_columns)]
    labels = None if runs is None else run_names[wide.index.get_level_values(0)]
    return wide.droplevel([0, 1]), labels


def naming_column(frame: pd.DataFrame, keys: list) -> str | None:
    """A column with few names, most of which come once at each of the repeated `keys`."""
    moments = len(pd.MultiIndex.from_arrays(keys).unique())
    cells = {name: frame[name].astype(str) for name in frame.columns[:30]}
    sizes = {name: column.nunique() for name, column in cells.items()}
    for name in sorted(sizes, key=sizes.__getitem__)[:10]:
        numeric = pd.to_numeric(cells[name].head(99), errors="coerce").notna().all()
        counter = numeric and sizes[name] * moments > 4 * len(frame)
        repeats = pd.MultiIndex.from_arrays([*keys, cells[name]]).duplicated().mean()
        if sizes[name] < len(frame) / 2 and repeats < 0.05 and not counter:
            return name
    return None
