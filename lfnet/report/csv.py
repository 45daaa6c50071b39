"""CSV files whose text stays text in a spreadsheet."""

import re
from pathlib import Path
from typing import TextIO

import pandas as pd

# A spreadsheet runs a cell that starts like a formula. A leading apostrophe prevents that.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+\.?\d*([eE][+-]?\d+)?")


def write_csv(table: pd.DataFrame, path: Path | TextIO, *, index: bool = False) -> None:
    """Write a table as UTF-8, with `index` as its first column if asked."""
    if index:
        table = table.reset_index(allow_duplicates=True)
    safe = table.rename(columns=_safe)
    for position, kind in enumerate(table.dtypes):
        if kind.kind == "O":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_safe))
    safe.to_csv(path, index=False, lineterminator="\n")


def guarded(cell: object) -> object:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def unguarded(cell: object) -> object:
    """The inverse of `guarded`, for reading such a file back."""
    marked = isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell)
    return str(cell)[1:] if marked else cell


def _safe(cell: object) -> object:
    """A carriage return would go unquoted, and start a row of its own."""
    return guarded(cell.replace("\r", "\n") if isinstance(cell, str) else cell)
