"""Open each kind of file, as a grid of text or, where it has types, as a DataFrame."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lfnet.errors import InputError, unknown
from lfnet.reading.cells.columns import names_time
from lfnet.reading.layout.grid import TextGrid, split_text
from lfnet.reading.layout.table import refuse_wide, sideways
from lfnet.reading.names import quoted
from lfnet.reading.options import ReadOptions

Opener = Callable[[Path, ReadOptions, list[str]], TextGrid | pd.DataFrame]


def open_file(path: Path, options: ReadOptions, notes: list[str]) -> TextGrid | pd.DataFrame:
    """Open a file by its extension. Any that is not listed in `OPENERS` is delimited text."""
    try:
        if path.is_dir():
            raise InputError("this is a folder; name the files in it")
        if not path.stat().st_size and path.is_file():
            raise InputError("the file is empty")
        return OPENERS.get(path.suffix.lower(), _text)(path, options, notes)
    except FileNotFoundError:
        raise InputError("no such file") from None
    except OSError as error:
        raise InputError(f"cannot open it: {error.strerror}") from None


def _text(path: Path, options: ReadOptions, notes: list[str]) -> TextGrid:
    try:
        text = path.read_text(encoding=options.encoding or "utf-8-sig")
    except UnicodeError:
        raise InputError(
            f"this is not {options.encoding or 'UTF-8'} text; save it as UTF-8, or give "
            "--encoding (cp1252 and utf-16 are usual on Windows)"
        ) from None
    except LookupError:
        raise InputError(f"unknown encoding {options.encoding!r}") from None
    return split_text(text, options.separator)


def _workbook(path: Path, options: ReadOptions, notes: list[str]) -> TextGrid:
    from python_calamine import CalamineWorkbook

    with _opening("a workbook"), CalamineWorkbook.from_path(path) as book:
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    sizes = {
        name: sum(not isinstance(cell, str) for row in rows for cell in row)
        for name, rows in sheets.items()
    }
    rows = sheets[_chosen("sheet", sizes, options, notes)]
    return TextGrid.of_rows([[_cell_text(cell) for cell in row] for row in rows], unit="row")


def _cell_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _parquet(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    with _opening("Parquet"):
        frame = pd.read_parquet(path)
    if options.transpose and frame.size and frame.dtypes.iloc[0].kind == "O":
        frame = frame.set_index(frame.columns[0])
    return frame.T if options.transpose else frame


def _numpy(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    with _opening("a NumPy array without Python objects"), path.open("rb") as file:
        content = np.load(file, allow_pickle=False)
        variables = {"": content} if isinstance(content, np.ndarray) else dict(content)
    return _from_variables(variables, options, notes)


def _matlab(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    from scipy.io import loadmat

    with _opening("a MATLAB file of version 7 or older (save it with -v7)"):
        variables = loadmat(path, simplify_cells=True)
    return _from_variables(dict(_flattened(variables)), options, notes)


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray):
            yield prefix + name, value


def _from_variables(
    variables: dict[str, np.ndarray], options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    """The largest matrix, with the names and times that match it; or else the longest vectors."""
    numeric = {name: a for name, a in variables.items() if a.dtype.kind in "biufcVMm" and a.ndim}
    sizes = {name: array.size for name, array in numeric.items() if array.size}
    if not sizes:
        raise InputError("it holds no array of numbers")
    largest = numeric[max(sizes, key=lambda name: (sizes[name], numeric[name].ndim))]
    if options.sheet is None and largest.ndim == 1 and not largest.dtype.names:
        longest = [name for name in sizes if numeric[name].shape == largest.shape]
        structs = {name[: name.rfind(".") + 1] for name in longest}
        prefix = structs.pop() if len(structs) == 1 else ""
        return pd.DataFrame({name.removeprefix(prefix) or "0": numeric[name] for name in longest})
    signals = {name: size for name, size in sizes.items() if not _are_times(name, numeric[name])}
    array = numeric[_chosen("variable", signals or sizes, options, notes)]
    if array.ndim > 2 or (array.dtype.kind == "V" and (array.ndim > 1 or not array.dtype.names)):
        raise InputError(f"the array has shape {array.shape}; save one matrix for each recording")
    with _opening("a table"):
        frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
    vectors = {name.rpartition(".")[2]: a for name, a in variables.items() if a.ndim == 1}
    return _labelled(frame.T if options.transpose else frame, vectors, options)


def _are_times(name: str, array: np.ndarray) -> bool:
    return array.ndim == 1 and (array.dtype.kind in "Mm" or names_time(name))


def _labelled(
    frame: pd.DataFrame, vectors: dict[str, np.ndarray], options: ReadOptions
) -> pd.DataFrame:
    """Give a matrix the names and times that were saved beside it."""
    names = {
        len(v): [str(name).strip() for name in v] for v in vectors.values() if v.dtype.kind in "OU"
    }
    times = {
        len(v): name for name, v in vectors.items() if name == options.time or _are_times(name, v)
    }
    rows, columns = frame.shape
    if options.transpose is None and columns not in names and rows not in times:
        if rows in names or columns in times:
            raise sideways()
        refuse_wide(rows, columns)
    if columns in names:
        counts = Counter(names[columns])
        frame.columns = [
            name if counts[name] == 1 else f"{name} ({place})"
            for place, name in enumerate(names[columns], 1)
        ]
    if rows in times:
        frame.insert(0, times[rows], vectors[times[rows]], allow_duplicates=True)
    return frame


def _chosen(kind: str, sizes: Mapping[str, int], options: ReadOptions, notes: list[str]) -> str:
    """The sheet or variable that was asked for, or else the one with the most numbers."""
    if options.sheet is not None:
        if options.sheet not in sizes:
            raise unknown(kind, options.sheet, sizes)
        return options.sheet
    largest = max(sizes, key=sizes.__getitem__)
    if others := [
        name for name, size in sizes.items() if size > sizes[largest] / 4 and name != largest
    ]:
        notes.append(f"Read the {kind} {largest!r}, not {quoted(others)}; choose with --sheet.")
    return largest


@contextmanager
def _opening(what: str) -> Iterator[None]:
    """The libraries raise many kinds of error on a damaged file."""
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:100]
        raise InputError(f"cannot read it as {what}: {reason}") from None


OPENERS: dict[str, Opener] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _workbook),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".npy", ".npz"), _numpy),
    ".mat": _matlab,
}
