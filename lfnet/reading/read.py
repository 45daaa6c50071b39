"""Read files as people save them."""

from collections.abc import Iterable
from io import IOBase
from os import PathLike
from pathlib import Path

import pandas as pd

from lfnet.errors import InputError
from lfnet.options import keywords_of
from lfnet.reading.cells.columns import Columns
from lfnet.reading.formats.files import STANDARD_INPUT, expanded, file_stem, open_file
from lfnet.reading.formats.parts import OTHER_PARTS
from lfnet.reading.layout.grid import TextGrid
from lfnet.reading.layout.sideways import lies_sideways
from lfnet.reading.layout.table import find_table
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import from_tidy
from lfnet.reading.runs import stack_runs
from lfnet.reading.tidy import tidy, tidy_frame
from lfnet.reading.transforms import transformed
from lfnet.series.describe import describe

File = str | PathLike[str]


@keywords_of(ReadOptions)
def read_series(paths: File | Iterable[File], options: ReadOptions) -> pd.DataFrame:
    """Read a file, or several as separate recordings of the same signals. `-` is standard input.

    The table has a time index, a `run` column if there are several recordings, and one column of
    floats for each signal. `attrs["summary"]` says what was understood, and `attrs["notes"]` what
    was left out or repaired. A keyword that is not given is worked out from the file.
    """
    if isinstance(paths, pd.DataFrame | IOBase) or not isinstance(paths, Iterable | PathLike):
        raise InputError(f"expected a path or a list of paths, not this {type(paths).__name__}")
    files = expanded([paths] if isinstance(paths, str | PathLike) else paths)
    if not files:
        raise InputError("no file was given")
    tables = [_read_file(path, options, several=len(files) > 1) for path in files]
    table = transformed(stack_runs(tables, list(map(file_stem, files)), options), options)
    table.attrs["summary"] = describe(from_tidy(table))
    table.attrs["files"] = [str(path.absolute()) for path in files if path != STANDARD_INPUT]
    table.attrs["options"] = options.given()
    return table


def _read_file(path: Path, options: ReadOptions, *, several: bool) -> pd.DataFrame:
    notes: list[str] = []
    try:
        table = _tidy_file(path, options, notes)
    except InputError as error:
        name = "standard input" if path == STANDARD_INPUT else path
        parts = [note for note in notes if note.endswith(OTHER_PARTS) and len(note) < 300]
        raise InputError(". ".join([f"{name}: {error}", *parts])) from None
    except MemoryError:
        raise InputError(f"{path}: there is not enough memory to read it; save a part") from None
    if several:
        table.attrs["notes"] = tuple(f"{path.name}: {note}" for note in table.attrs["notes"])
    return table


def _tidy_file(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    content = open_file(path, options, notes)
    if isinstance(content, pd.DataFrame):
        content.attrs = {"notes": tuple(notes)}
        turn = options.transpose and path.suffix.lower() not in (".npy", ".npz", ".mat")
        if not (turn or (options.transpose is None and lies_sideways(content))):
            return tidy_frame(content, options, from_file=True)
        unlabelled = isinstance(content.index, pd.RangeIndex)
        content = TextGrid.of_frame(content.reset_index(drop=unlabelled, allow_duplicates=True))
    table = find_table(content, options, notes)
    decimal = "." if content.separator == "," else None
    columns = Columns(table.frame, options, decimal, from_file=True, notes=notes)
    return tidy(columns, time=table.time, blocks=table.blocks)
