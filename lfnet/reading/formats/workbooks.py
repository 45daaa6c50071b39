"""Excel and OpenDocument workbooks."""

import datetime as dt
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa

from lfnet.errors import InputError
from lfnet.reading.formats.parts import chosen, note_others, opening
from lfnet.reading.layout.grid import COMMENT, TextGrid
from lfnet.reading.limits import require_within
from lfnet.reading.options import ReadOptions

Cells = dict[int, Sequence[Any]]  # the rows that hold something, by their number
Sheets = dict[str, tuple[bool, Callable[[], Iterable[Sequence[Any]]]]]  # whether shown; the rows

_CORNER = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_DAY_ZERO = dt.datetime(1899, 12, 31)
_LONGEST_GAP = 1000  # empty rows, beyond which they are one blank line
_NEAR = 256  # columns, beyond which the empty ones are not kept


def read_workbook(file: IO[bytes], options: ReadOptions, notes: list[str]) -> TextGrid:
    """The sheet that was asked for, or else the visible one with the most numbers."""
    with opening("a workbook"), warnings.catch_warnings(action="ignore"), _sheets(file) as sheets:
        names = [name for name, (visible, _) in sheets.items() if visible]
        if options.sheet is not None:
            names = [chosen("sheet", dict.fromkeys(sheets, 0), options.sheet)]
        filled = ((name, _filled_rows(sheets[name][1]())) for name in names)
        name, cells = max(filled, key=lambda sheet: _count_numbers(sheet[1]), default=("", {}))
    hidden = {name: f"{name} (hidden)" for name, (visible, _) in sheets.items() if not visible}
    others = [hidden.get(other, other) for other in sheets if other != name]
    if not cells:
        raise InputError(f"the sheet {name!r} is empty" + "; choose with --sheet" * bool(others))
    note_others("sheet", name, others, notes)
    return _grid(cells)


@contextmanager
def _sheets(file: IO[bytes]) -> Iterator[Sheets]:
    """Calamine is many times faster, but lays out every empty cell as far as a stray one."""
    if _has_stray_cells(file):
        import openpyxl

        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            sheets: Sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                shown = sheet.sheet_state == "visible"
                sheets[sheet.title] = shown, partial(sheet.iter_rows, values_only=True)
            yield sheets
        return
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    def rows(name: str) -> Iterable[Sequence[Any]]:
        sheet = workbook.get_sheet_by_name(name)
        margin = [""] * sheet.start[1] if sheet.start else None
        return [] if margin is None else (margin + row for row in sheet.iter_rows())

    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    yield {
        sheet.name: (sheet.visible == SheetVisibleEnum.Visible, partial(rows, sheet.name))
        for sheet in workbook.sheets_metadata
    }


def _has_stray_cells(file: IO[bytes]) -> bool:
    """Whether a sheet declares a range far larger than its cells could fill."""
    if not zipfile.is_zipfile(file):
        return False
    stray = False
    with zipfile.ZipFile(file) as archive:
        require_within(sum(part.file_size for part in archive.infolist()), "bytes")
        for part in archive.infolist():
            with archive.open(part) as content:
                if corner := _CORNER.search(content.read(4000)):
                    letters = corner[1][::-1]
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(letters))
                    area = width * int(corner[2])
                    stray |= area > max(part.file_size / 4, 10**6)
                    require_within(min(area, part.file_size // 20), "cells in a sheet")
    return stray


def _filled_rows(rows: Iterable[Sequence[Any]]) -> Cells:
    cells, size = {}, 0
    for number, row in enumerate(rows, 1):
        if row and row.count("") < len(row) and row.count(None) < len(row):
            require_within(size := size + len(row), "cells in a sheet")
            cells[number] = row
    return cells


def _count_numbers(cells: Cells) -> int:
    return sum(not isinstance(cell, str | None) for row in cells.values() for cell in row)


def _grid(cells: Cells) -> TextGrid:
    for before, after in zip([0, *cells], list(cells), strict=False):
        empty = range(before + 1, after)
        cells |= dict.fromkeys(empty, ()) if len(empty) < _LONGEST_GAP else {empty[0]: [COMMENT]}
    numbers = sorted(cells)
    rows = [cells[number] for number in numbers]
    far = {p for row in rows for p, cell in enumerate(row[_NEAR:], _NEAR) if cell not in ("", None)}
    places = [*range(min(max(map(len, rows)), _NEAR)), *sorted(far)]
    require_within(len(rows) * len(places), "cells")
    columns = (_texts([row[p] if p < len(row) else None for row in rows]) for p in places)
    return TextGrid([pa.chunked_array([c], pa.string()) for c in columns], np.array(numbers), "row")


def _texts(column: list[Any]) -> list[str]:
    """A clock that runs past 24:00 comes as dates in January 1900, and is made a duration again."""
    kinds = set(map(type, column))
    if dt.time in kinds and kinds & {dt.date, dt.datetime}:
        column = [_as_clock(cell) if isinstance(cell, dt.date) else cell for cell in column]
    return [
        "" if cell is None else str(cell).removesuffix(".0") if type(cell) is float else str(cell)
        for cell in column
    ]


def _as_clock(cell: dt.date) -> dt.date | dt.timedelta:
    moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
    # Spreadsheets count a 29 February 1900.
    return moment - _DAY_ZERO + dt.timedelta(moment.month > 2) if cell.year <= 1900 else cell
