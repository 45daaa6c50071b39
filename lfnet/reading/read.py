"""Read files as people save them."""

from collections.abc import Iterable
from io import IOBase
from os import PathLike
from pathlib import Path

import pandas as pd

from lfnet.errors import InputError
from lfnet.options import keywords_of
from lfnet.reading.cells.columns import Columns
from lfnet.reading.formats import open_file
from lfnet.reading.layout.table import find_table
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_series
from lfnet.reading.tidy import stack_runs, tidy, tidy_frame
from lfnet.reading.transforms import transformed
from lfnet.series.describe import describe

File = str | PathLike[str]


@keywords_of(ReadOptions)
def read_series(paths: File | Iterable[File], options: ReadOptions) -> pd.DataFrame:
    """Read a file, or several as separate recordings of the same signals.

    The table has a time index, a `run` column if there are several recordings, and one column of
    floats for each signal. `attrs["summary"]` says what was understood, and `attrs["notes"]` what
    was left out or repaired. A keyword that is not given is worked out from the file.
    """
    if isinstance(paths, pd.DataFrame | IOBase) or not isinstance(paths, Iterable | PathLike):
        raise InputError(f"expected a path or a list of paths, not this {type(paths).__name__}")
    files = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    if not files:
        raise InputError("no file was given")
    tables = [_read_file(path, options) for path in files]
    table = transformed(stack_runs(tables, [path.stem for path in files]), options)
    table.attrs["summary"] = describe(as_series(table, screen=False))
    table.attrs |= {"files": [str(path.absolute()) for path in files], "options": options.given()}
    return table


def _read_file(path: Path, options: ReadOptions) -> pd.DataFrame:
    notes: list[str] = []
    try:
        content = open_file(path, options, notes)
        if isinstance(content, pd.DataFrame):
            content.attrs = {"notes": tuple(notes)}
            return tidy_frame(content, options, from_file=True)
        frame, blocks = find_table(content, options, notes)
        decimal = "." if content.separator == "," else None
        return tidy(Columns(frame, options, decimal, from_file=True), notes, blocks=blocks)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
