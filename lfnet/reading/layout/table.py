"""Find the table in a grid of text: past the titles, under its header, above the footer."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lfnet.arrays import Ints, Mask
from lfnet.errors import InputError
from lfnet.reading.cells.columns import names_time
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.layout.grid import COMMENT, TextGrid, is_value
from lfnet.reading.layout.header import column_names, header_rows, is_numeric_header
from lfnet.reading.layout.rows import NO_DATA, Row, RowPattern, evenly_spaced
from lfnet.reading.names import require_distinct
from lfnet.reading.options import ReadOptions

_HEAD_ROWS, _HEAD_COLUMNS, _FOOTER_ROWS = 400, 30, 60


def find_table(grid: TextGrid, options: ReadOptions, notes: list[str]) -> tuple[pd.DataFrame, Ints]:
    """The data rows as text under their names, and a number that rises after each blank line."""
    grid = _turned(grid) if options.transpose else grid
    head = grid.rows(0, _HEAD_ROWS, _HEAD_COLUMNS)
    pattern = RowPattern.learn(head, options.missing)
    start = _first_data_row(head, pattern)
    stop = _footer_start(grid, start, pattern)
    header = header_rows(head[:start], pattern)
    top = head[header[-1]] if header else []
    if options.transpose is None and not options.long:
        _refuse_sideways(grid, head[start:stop], pattern, top or head[start])
    titles = {n: row for n, row in enumerate(head[:start]) if n not in header}
    footer = dict(enumerate(grid.rows(stop, len(grid.numbers), _HEAD_COLUMNS), stop))
    for kind, rows in (("titles or units", titles), ("a footer", footer)):
        if skipped := [n for n, row in rows.items() if "".join(row) not in ("", COMMENT)]:
            notes.append(f"Skipped, as {kind}: {_places(grid, skipped)}.")
    names, body = column_names(grid, header, start), grid.take(np.arange(start, stop))
    dividers = _dividers(body, top, pattern)
    body = body.take(np.flatnonzero(~dividers))
    return _frame(body, names, notes), np.cumsum(dividers, dtype=np.intp)[~dividers]


def _turned(grid: TextGrid) -> TextGrid:
    """Rows as columns, without the titles and blank lines."""
    filled = np.array(
        [sum(map(bool, row)) for row in grid.rows(0, len(grid.numbers), _HEAD_COLUMNS)]
    )
    if not filled.any():
        raise InputError(NO_DATA)
    return grid.take(np.flatnonzero(filled > min(filled.max() / 2, 4))).transposed()


def _first_data_row(head: list[Row], pattern: RowPattern) -> int:
    """The first full row of data, with the sparse or mistyped ones that come just before it."""
    full = (n for n, row in enumerate(head) if pattern.fits(row) and pattern.is_full(row))
    if (start := next(full, None)) is None:
        raise InputError(NO_DATA)
    headed = header_rows(head[:start], pattern)
    if not headed and is_numeric_header(head[start], head[start + 1 : start + 20], pattern):
        return start + 1
    while start and (
        pattern.fits(head[start - 1])
        or (pattern.mistyped(head[start - 1]) and header_rows(head[: start - 1], pattern))
    ):
        start -= 1
    return start


def _refuse_sideways(grid: TextGrid, rows: list[Row], pattern: RowPattern, top: Row) -> None:
    """Signals lie along the rows if times run across the top, or if few rows each have a name."""
    if any(is_moment(row[column]) for row in rows[1:3] for column in pattern.valued[:3]):
        return
    labels = [row[0] for row in rows if row[0] != COMMENT]
    named_rows = pattern.valued[0] > 0 and all(labels) and len(set(labels)) == len(labels)
    across = [cell for cell in top[1:] if cell]
    if len(across) > 3 and all(map(is_moment, across)):
        raise sideways()
    if named_rows and (len(grid.columns) > len(grid.numbers) or evenly_spaced(across)):
        raise sideways()
    if not pattern.timed:
        refuse_wide(len(rows), len(grid.columns))


def refuse_wide(rows: int, columns: int) -> None:
    """Refuse a table without times whose shape says that its rows are the signals."""
    if columns > 5 * rows and columns >= 30 and rows < 100:
        raise sideways()


def sideways() -> InputError:
    """The error for a table whose signals seem to lie along the rows."""
    return InputError(
        "the signals seem to lie along the rows; give --transpose, or --no-transpose if time "
        "does run down the rows"
    )


def _footer_start(grid: TextGrid, start: int, pattern: RowPattern) -> int:
    """Where the totals, sources and empty rows under the data begin."""
    stop = len(grid.numbers)
    while stop > start:
        first = max(start, stop - _FOOTER_ROWS)
        for row in reversed(grid.rows(first, stop, _HEAD_COLUMNS)):
            if pattern.fits(row) or pattern.mistyped(row):
                return stop
            stop -= 1
    return stop


def _dividers(body: TextGrid, header: Row, pattern: RowPattern) -> Mask:
    """Blank lines, comments and repeats of the header.

    A row of empty cells is one too where a time column shows what is missing. Otherwise it is a
    sample without values, and dropping it would shift what follows.
    """
    first = pc.utf8_trim_whitespace(body.columns[0])
    comment = pc.or_(pc.equal(first, COMMENT), pc.starts_with(first, COMMENT + " "))
    dividers = _mask(comment)
    for column in pattern.valued[:1] if header else []:
        if header[column] and not is_value(header[column]):
            dividers |= _mask(pc.equal(body.columns[column], header[column]))
    if pattern.timed or any(map(names_time, header)):
        empty = np.flatnonzero(~_mask(pc.not_equal(first, "")))
        for column in body.columns[1:]:
            if len(empty):
                empty = empty[~_filled(column.take(empty))]
        dividers[empty] = True
    return dividers


def _frame(body: TextGrid, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Name the columns that hold something, and refuse rows that are longer than the rest."""
    columns: list[tuple[str, pa.Array]] = []
    short = np.zeros(len(body.numbers), dtype=bool)
    for place, (name, column) in enumerate(zip(names, body.columns, strict=True)):
        if not name and not _filled(column).any():
            continue
        if not name and column.null_count:
            raise InputError(
                f"{_places(body, [int(_filled(column).argmax())])} has more cells than the header; "
                "put quotes around a cell that holds the separator"
            )
        if column.null_count:
            short |= ~_mask(column.is_valid())
        columns.append((name or (f"column {place + 1}" if columns else ""), column))
    if short.any():
        places = _places(body, np.flatnonzero(short).tolist())
        notes.append(f"The last cells are missing, and are taken as empty: {places}.")
    require_distinct([name for name, _ in columns])
    cells = {name: pd.arrays.ArrowExtensionArray(column) for name, column in columns}
    return pd.DataFrame(cells, index=pd.Index(body.numbers, name=body.unit), copy=False)


def _mask(flags: pa.Array) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def _filled(column: pa.Array) -> Mask:
    return _mask(pc.not_equal(pc.utf8_trim_whitespace(column), ""))


def _places(grid: TextGrid, rows: list[int]) -> str:
    numbers = grid.numbers[rows]
    if len(numbers) == 1:
        return f"{grid.unit} {numbers[0]}"
    if len(numbers) > 3:
        return f"{len(numbers)} {grid.unit}s, from {numbers[0]} to {numbers[-1]}"
    return f"{grid.unit}s {', '.join(map(str, numbers))}"
