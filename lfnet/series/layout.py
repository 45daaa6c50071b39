"""Find the table in a grid of text: past the titles, under its header, above the footer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lfnet.arrays import Ints, Mask
from lfnet.errors import InputError
from lfnet.series.columns import counts, names_time
from lfnet.series.dates import is_moment
from lfnet.series.grid import COMMENT, Grid, is_value
from lfnet.series.names import require_distinct
from lfnet.series.numerals import MARKERS
from lfnet.series.options import ReadOptions

_HEAD_ROWS, _HEAD_COLUMNS, _FOOTER_ROWS = 400, 30, 60
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|mean|average|median|min|max|std):?", re.I)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[°%$€].*|\w{1,4}/\w{1,3}\S?|units?:?|[ymdhs]{2,4}([-/.: ][ymdhs]{2,4})+"
    r"|[kmcµ]?(m|s|g|l|pa|w|wh|hz)|sec|min|deg\w?|rad|bar|psi|rpm|ppm|db|mv|ma|kv",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Layout:
    """The data rows as text under their names.

    blocks: (rows,) rises after each blank line or repeated header.
    """

    frame: pd.DataFrame
    blocks: Ints
    notes: list[str]


@dataclass(frozen=True)
class _Pattern:
    """What a row of data looks like: which columns hold values, and how many cells it fills."""

    valued: list[int]
    filled: float
    markers: frozenset[str]

    def fits(self, row: Sequence[str]) -> bool:
        cells = [row[column] for column in self.valued]
        kinds = [is_value(cell) if cell.lower() not in self.markers else None for cell in cells]
        if row[0].startswith(COMMENT + " ") or any(map(_SUMMARY.fullmatch, row[:2])):
            return False
        if kinds[0] is None and True not in kinds:
            return False not in kinds and any(cells)
        return kinds[0] is not False and kinds.count(True) >= min(kinds.count(False), 2) + (
            kinds[0] is None and False in kinds
        )

    def is_full(self, row: Sequence[str]) -> bool:
        return sum(map(bool, row)) > self.filled / 2


def find_table(grid: Grid, options: ReadOptions) -> Layout:
    """Separate the data from the rest, and name the columns."""
    if options.transpose:
        head = grid.rows(0, len(grid.numbers), _HEAD_COLUMNS)
        filled = np.array([sum(map(bool, row)) for row in head], dtype=int)
        if filled.any():
            grid = grid.take(np.flatnonzero(filled > min(filled.max() / 2, 4))).transposed()
    head = grid.rows(0, _HEAD_ROWS, _HEAD_COLUMNS)
    pattern = _pattern(head, options)
    start = _first_data_row(head, pattern)
    header = _header_rows(head[:start], pattern)
    names = _names(grid, header, start)
    if options.transpose is None and not options.long:
        _refuse_sideways(grid, head[start:], pattern, head[header[-1]] if header else head[start])
    stop = _footer_start(grid, start, pattern)
    notes = []
    titles = [row for row in range(start) if row not in header and head[row][:1] != [COMMENT]]
    if skipped := [row for row in titles if any(head[row])]:
        notes.append(f"Skipped, as titles or units: {_places(grid, skipped)}.")
    tail = grid.rows(stop, len(grid.numbers), _HEAD_COLUMNS)
    if footer := [stop + n for n, row in enumerate(tail) if any(row) and row[0] != COMMENT]:
        notes.append(f"Skipped, as a footer: {_places(grid, footer)}.")
    body = grid.take(np.arange(start, stop))
    dividers = _dividers(body, names, head[header[-1]] if header else [], pattern)
    body = body.take(np.flatnonzero(~dividers))
    return Layout(_frame(body, names, notes), np.cumsum(dividers)[~dividers], notes)


def _pattern(head: list[list[str]], options: ReadOptions) -> _Pattern:
    """Learn the look of the data from the last rows of the head that hold a value."""
    markers = MARKERS | {marker.lower() for marker in options.missing}
    rows = [row for row in head if not row[0].startswith(COMMENT) and any(map(is_value, row))]
    rows = rows[len(rows) // 3 :][-60:]
    valued = []
    for column, cells in enumerate(zip(*rows, strict=True)):
        given = [cell for cell in cells if cell.lower() not in markers]
        if given and 2 * sum(map(is_value, given)) >= len(given):
            valued.append(column)
    if not valued:
        raise InputError("found no rows of numbers; check that it holds a table, and its separator")
    return _Pattern(valued, float(np.median([sum(map(bool, row)) for row in rows])), markers)


def _first_data_row(head: list[list[str]], pattern: _Pattern) -> int:
    """The first full row of data, with the sparse ones that come just before it."""
    rows = (n for n, row in enumerate(head) if pattern.fits(row) and pattern.is_full(row))
    if (start := next(rows, None)) is None:
        raise InputError("found no rows of numbers; check that it holds a table, and its separator")
    if _is_numeric_header(head[start], head[start + 1 : start + 20], head[:start], pattern):
        start += 1
        return next((n for n in range(start, len(head)) if pattern.fits(head[n])), start)
    while start and pattern.fits(head[start - 1]):
        start -= 1
    return start


def _is_numeric_header(
    row: list[str], later: list[list[str]], earlier: list[list[str]], pattern: _Pattern
) -> bool:
    """Names such as 0, 1, 2, or station numbers over columns of decimals."""
    cells = [cell for cell in row if cell]
    whole = all(cell.isdigit() for cell in cells) and len(set(cells)) == len(cells) > 1
    if not whole or not later or _header_rows(earlier, pattern):
        return False
    below = [other[column] for other in later for column in pattern.valued if row[column]]
    if sum(cell.lstrip("-").isdigit() for cell in below) < len(below) / 5:
        return not _counts_from(row[0], later)
    return not row[0] and cells == [str(place) for place in range(len(cells))]


def _counts_from(first: str, later: list[list[str]]) -> bool:
    """Whether the first cells of the `later` rows carry on evenly from `first`."""
    values = pd.to_numeric([first, *(row[0] for row in later)], errors="coerce").astype(float)
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        return len(steps) > 1 and bool(np.allclose(steps, steps[0]) and steps[0])


def _header_rows(above: list[list[str]], pattern: _Pattern) -> list[int]:
    """The row of names, or two rows where only both together tell the columns apart."""

    def names_columns(row: list[str]) -> bool:
        named = sum(bool(row[column]) for column in pattern.valued)
        sentence = row[0].startswith(COMMENT) and sum(map(bool, row)) > pattern.filled + 1
        return pattern.is_full(row) or (named >= max(len(pattern.valued) - 1, 1) and not sentence)

    def merit(number: int) -> tuple[bool, ...]:
        cells = [cell for cell in above[number] if cell]
        units = sum(bool(_UNIT.fullmatch(cell)) or cell in MARKERS for cell in cells)
        return (
            not cells[0].endswith(":"),
            2 * units <= len(cells),
            len(cells) >= pattern.filled - 1,
            len(set(cells)) == len(cells),
            any(map(names_time, cells)),
            not any(map(is_value, cells)),
            number in nearest,
            len(cells) >= pattern.filled,
        )

    full = [n for n, row in enumerate(above) if names_columns(row) and row[:2] != [COMMENT, ""]]
    if not full:
        return []
    nearest = [n for place, n in enumerate(full) if full[-1] - n == len(full) - 1 - place]
    best = max(full, key=merit)
    if not merit(best)[3]:
        for pair in ([best - 1, best], [best, best + 1]):
            if pair[0] >= 0 and pair[1] < len(above) and _tell_apart(above, pair):
                return pair
    return [best]


def _tell_apart(above: list[list[str]], pair: list[int]) -> bool:
    """Whether two rows give every column a name of its own."""
    upper, lower = (above[row] for row in pair)
    names = [name for name in _joined(upper, lower) if name]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in lower)
    return sum(map(bool, upper)) > 1 and 2 * units < len(names) == len(set(names))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell of the upper row stands over the empty ones to its right."""
    spread = accumulate(upper, lambda left, cell: cell or left)
    return [
        f"{group}_{name}" if group and name else name or own
        for group, own, name in zip(spread, upper, lower, strict=True)
    ]


def _names(grid: Grid, header: list[int], start: int) -> list[str]:
    """One name for each column of the grid, empty where the header gives none."""
    width = sum(column[start].is_valid for column in grid.columns)
    if not header:
        return [str(place) if place < width else "" for place in range(len(grid.columns))]
    rows = grid.rows(header[0], header[-1] + 1)
    names = [" ".join(name.split()) for name in (_joined(*rows) if rows[1:] else rows[0])]
    given = sum(column[header[-1]].is_valid for column in grid.columns)
    if names[0] == COMMENT and given == width + 1:
        return [*names[1:], ""]
    if given == width - 1 and grid.columns[width - 1][start].as_py().strip():
        return ["", *names[:-1]]  # R leaves its row names without a heading
    return [names[0].removeprefix(COMMENT).strip() or names[0], *names[1:]]


def _refuse_sideways(grid: Grid, rows: list[list[str]], pattern: _Pattern, top: list[str]) -> None:
    labels = [row[0] for row in rows if row[0] != COMMENT]
    named_rows = pattern.valued[0] > 0 and len(set(labels)) == len(labels)
    cells = [cell for cell in top[1:] if cell]
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    wide = len(grid.columns) > len(grid.numbers)
    dated = len(cells) > 3 and all(map(is_moment, cells))
    timed = any(is_moment(row[column]) for row in rows[1:3] for column in pattern.valued[:3])
    if not timed and (dated or (named_rows and (wide or (names_time(top[0]) and counts(numbers))))):
        raise sideways()
    if not timed and not names_time(top[0]):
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


def _footer_start(grid: Grid, start: int, pattern: _Pattern) -> int:
    """Where the totals, sources and empty rows under the data begin."""
    stop = len(grid.numbers)
    while stop > start:
        first = max(start, stop - _FOOTER_ROWS)
        for row in reversed(grid.rows(first, stop, _HEAD_COLUMNS)):
            mistyped = sum(is_value(row[column]) for column in pattern.valued[1:]) > 0
            mistyped &= any(map(str.isdigit, row[pattern.valued[0]])) and " " not in row[0][:8]
            if pattern.fits(row) or (mistyped and pattern.is_full(row)):
                return stop
            stop -= 1
    return stop


def _dividers(body: Grid, names: list[str], header: list[str], pattern: _Pattern) -> Mask:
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
    sample = body.rows(0, 1, _HEAD_COLUMNS)
    if any(map(names_time, names)) or any(is_moment(cell) for row in sample for cell in row):
        empty = np.flatnonzero(~_mask(pc.not_equal(first, "")))
        for column in body.columns[1:]:
            if len(empty):
                empty = empty[~_filled(column.take(empty))]
        dividers[empty] = True
    return dividers


def _frame(body: Grid, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Name the columns that hold something, and refuse rows that are longer than the rest."""
    columns, rows = [], len(body.numbers)
    short = np.zeros(rows, dtype=bool)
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


def _places(grid: Grid, rows: list[int]) -> str:
    numbers = grid.numbers[rows]
    if len(numbers) == 1:
        return f"{grid.unit} {numbers[0]}"
    if len(numbers) > 3:
        return f"{len(numbers)} {grid.unit}s, from {numbers[0]} to {numbers[-1]}"
    return f"{grid.unit}s {', '.join(map(str, numbers))}"
