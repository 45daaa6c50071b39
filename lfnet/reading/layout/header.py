"""Find the row that names the columns, among titles, units and other labels."""

import re
from functools import reduce
from itertools import accumulate

from lfnet.reading.cells.counters import names_time
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.cells.numerals import MARKERS
from lfnet.reading.layout.grid import COMMENT, Row, TextGrid, is_value
from lfnet.reading.layout.rows import RowPattern, evenly_spaced

_UNIT = re.compile(
    r"[(\[].*[)\]]|[°%$€].*|\w{1,4}/\w{1,3}\S?|units?:?|[ymdhs]{2,4}([-/.: ][ymdhs]{2,4})+"
    r"|[kmcµ]?(m|s|g|l|pa|w|wh|hz)|sec|min|deg\w?|rad|bar|psi|rpm|ppm|db|mv|ma|kv",
    re.IGNORECASE,
)


def header_rows(above: list[Row], pattern: RowPattern, *, spaced: bool) -> list[int]:
    """The row of names, or several rows where only all together tell the columns apart.

    `spaced` says that cells were split at spaces, so that a sentence has many.
    """
    above = [_rejoined(row) for row in above] if spaced else above
    candidates = _candidates(above, pattern, spaced)
    if not candidates:
        return []
    last = len(candidates) - 1
    nearest = [n for place, n in enumerate(candidates) if candidates[-1] - n == last - place]
    best = max(candidates, key=lambda n: _merit(above[n], pattern, n in nearest))
    for upper in range(max(best - 1, 0), min(best + 1, len(above) - 1)):
        gaps = [{c for c in pattern.valued if not row[c]} for row in above[upper : upper + 2]]
        complete = gaps[0] and len(gaps[1]) > 1 and not gaps[0] & gaps[1]
        if (complete or not _distinct(above[best])) and _tell_apart(*above[upper : upper + 2]):
            return [upper, upper + 1]
    if not _distinct(above[best]):
        for size in range(2, len(nearest) + 1):
            if _tell_apart(*(above[number] for number in nearest[-size:])):
                return nearest[-size:]
    return [best]


def is_heading(row: Row, pattern: RowPattern) -> bool:
    """Whether a row has a word of its own over most columns of values, and no value."""
    names = [row[column] for column in pattern.valued if column < pattern.reach]
    given = 3 * sum(map(bool, names)) >= 2 * len(names) or all(names[1:])
    given &= sum(map(bool, row)) >= min(2, pattern.width)
    return given and not any(map(is_value, names)) and _distinct(names) and not _gives_units(row)


def is_numeric_header(row: Row, later: list[Row], pattern: RowPattern) -> bool:
    """Names such as 0, 1, 2, or station numbers over columns of decimals."""
    cells = [cell for cell in row if cell]
    if not row[0] and later and _distinct(row) and all(is_moment(other[0]) for other in later):
        return True
    if not (later and len(cells) > 1 and _distinct(row) and all(map(str.isdigit, cells))):
        return False
    if (not row[0] or len(cells) > 2) and cells == [str(place) for place in range(len(cells))]:
        return not row[0] or not _goes_on(row, later)
    below = [other[column] for other in later for column in pattern.valued[1:] if row[column]]
    decimals = sum(cell.lstrip("-").isdigit() for cell in below) < len(below) / 5
    return decimals and not _goes_on(row, later)


def column_names(grid: TextGrid, header: list[int], start: int, width: int) -> list[str]:
    """One name for each column of the grid, empty where the header gives none."""
    if not header:
        return [str(place) if place < width else "" for place in range(len(grid.columns))]
    rows, given = grid.rows(header), grid.widths[header[-1]]
    if grid.separator == " " and given > width:
        rows = list(map(_rejoined, rows))
        given = _reach(rows[-1])
    names = [" ".join(name.split()) for name in reduce(_joined, rows)]
    if names[0] == COMMENT and given == width + 1:
        return [*names[1:], ""]
    if given == width - 1 and grid.pick([width - 1]).rows([start])[0][0]:
        return ["", *names[:-1]]  # R leaves its row names without a heading
    return [names[0].removeprefix(COMMENT).strip() or names[0], *names[1:]]


def spread(row: Row) -> Row:
    """A merged cell stands over the empty ones to its right."""
    return list(accumulate(row, lambda left, cell: cell or left, initial=""))[1:]


def _goes_on(row: Row, later: list[Row]) -> bool:
    """Whether the first column counts on evenly from this row."""
    return evenly_spaced([row[0], *(other[0] for other in later[:4])])


def _candidates(above: list[Row], pattern: RowPattern, spaced: bool) -> list[int]:
    """The rows that are as wide as the data.

    Particulars hold values, and sentences have many words, so either may be that wide by chance.
    Such a row counts only if all that lies between it and the data could be its units.
    """
    found, near = [], True
    for number, row in reversed(list(enumerate(above))):
        filled, reach, values = sum(map(bool, row)), _reach(row), any(map(is_value, row))
        named = sum(bool(row[column]) for column in pattern.valued)
        full = pattern.is_full(filled) or named >= max(len(pattern.valued) - 1, 1)
        widest = pattern.width + (not spaced) if spaced or values else len(row)
        fits = full and pattern.reach - (not values) <= reach <= widest
        comment = row[0].startswith(COMMENT)
        if comment and not spaced and filled > pattern.width + 1:
            fits = False
        if fits and (near or not (spaced or values)) and (not values or _distinct(row)):
            found.append(number)
        if not fits and filled > 1 and not comment:
            near = near and not (spaced or values)
        elif not spaced and is_heading(row, pattern):
            near = False
    return found[::-1]


def _reach(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return max((place for place, cell in enumerate(row, 1) if cell), default=0)


def _rejoined(row: Row) -> Row:
    """Of a row split at spaces: `Time` with its `(s)`, and without a leading mark such as `#`."""
    words = row[1:] if re.fullmatch(r"[#%;!]+|//|~\w", row[0]) and any(row[1:]) else row
    if not all(word[:1] in "([" for word in words):
        words = re.split(r"\t(?![(\[])", "\t".join(words))
    return [word.replace("\t", " ") for word in words] + [""] * (len(row) - len(words))


def _merit(row: Row, pattern: RowPattern, near_data: bool) -> tuple[bool, ...]:
    """The signs of a header, most telling first. Among equals the upper row wins."""
    cells = [cell for cell in row if cell]
    return (
        not (cells[0].endswith(":") or "=" in cells or ":" in cells),
        not _gives_units(row),
        len(cells) >= pattern.filled - 1,
        _distinct(row),
        names_time(row[0]) or names_time(row[pattern.key]),
        not any(map(is_value, cells)),
        near_data,
        len(cells) >= max(pattern.filled, min(pattern.width, 2)),
    )


def _distinct(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return len(set(cells)) == len(cells)


def _gives_units(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) or cell in MARKERS for cell in cells) > len(cells)


def _tell_apart(*rows: Row) -> bool:
    """Whether the rows together give every column a name of its own."""
    all_name = min(sum(map(bool, row)) for row in rows) > 1 and not _gives_units(rows[-1])
    return all_name and _distinct(reduce(_joined, rows))


def _joined(upper: Row, lower: Row) -> Row:
    return [
        f"{group}_{name}" if group and name else name or own
        for group, own, name in zip(spread(upper), upper, lower, strict=True)
    ]
