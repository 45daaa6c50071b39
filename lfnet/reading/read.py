"""Read files as people save them."""

from collections.abc import Iterable
from dataclasses import fields
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from lfnet.errors import InputError, unknown
from lfnet.reading.cells.columns import Columns
from lfnet.reading.formats import open_file
from lfnet.reading.layout.table import find_table
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_series
from lfnet.reading.tidy import stack_runs, tidy, tidy_frame
from lfnet.reading.transforms import transformed
from lfnet.series.describe import describe

File = str | PathLike[str]


def read_series(paths: File | Iterable[File], **options: Any) -> pd.DataFrame:
    """Read a file, or several as separate recordings of the same signals.

    The options are the fields of `ReadOptions`. The table has a time index, a `run` column if
    there are several recordings, and one column of floats for each signal. `attrs["summary"]`
    says what was understood, and `attrs["notes"]` what was left out or repaired.
    """
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - set(known):
        raise unknown("reading option", name, known)
    settings = ReadOptions(**options)
    if isinstance(paths, pd.DataFrame | IOBase) or not isinstance(paths, Iterable | PathLike):
        raise InputError(f"expected a path or a list of paths, not this {type(paths).__name__}")
    files = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    if not files:
        raise InputError("no file was given")
    tables = [_read_file(path, settings) for path in files]
    table = transformed(stack_runs(tables, [path.stem for path in files]), settings)
    table.attrs["summary"] = describe(as_series(table, screen=False))
    table.attrs |= {"files": [str(path.absolute()) for path in files], "options": options}
    return table


def _read_file(path: Path, options: ReadOptions) -> pd.DataFrame:
    notes: list[str] = []
    try:
        content = open_file(path, options, notes)
        if isinstance(content, pd.DataFrame):
            content.attrs = {"notes": tuple(notes)}
            return tidy_frame(content, options, from_file=True)
        layout = find_table(content, options)
        decimal = "." if content.separator == "," else None
        columns = Columns(layout.frame, options, decimal, from_file=True)
        return tidy(columns, notes + layout.notes, blocks=layout.blocks)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
