"""Tables whose signals lie along the rows, and whose time runs across the top."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from lfnet.arrays import Ints
from lfnet.errors import InputError
from lfnet.reading.cells.counters import counts, names_time
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.cells.numeric_dates import packed_dates
from lfnet.reading.layout.extent import Extent
from lfnet.reading.layout.grid import Kind, Row, TextGrid, is_value, valued
from lfnet.reading.layout.header import spread
from lfnet.reading.layout.rows import NO_DATA, SUMMARY, Role, evenly_spaced
from lfnet.reading.limits import require_room
from lfnet.reading.names import quoted
from lfnet.reading.options import ReadOptions

# 1990, Y1990, gdp_1990, 1990/91, 1990 [YR1990], 1990*
_YEAR = re.compile(
    r"(?:[XYF]|FY ?|YR|year ?|\w+_)?((?:1[5-9]|2[01])\d\d)(?:\.0|[-/]\d\d(?:\d\d)?| ?[(\[].*|\*+)?",
    re.IGNORECASE,
)
_PERIOD = re.compile(
    r"(day|week|wk|w|month|quarter|hour|period|time|t)[ _.]?\d*|"
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*",
    re.IGNORECASE,
)
_FEWEST_TIMES, _REACH = 3, 6


@dataclass(frozen=True)
class TimeHeader:
    """A row of times: its place in the grid, and the time of each column that has one."""

    row: int
    times: dict[int, str]


def sideways() -> InputError:
    """The error for a table whose signals seem to lie along the rows."""
    return InputError(
        "the signals seem to lie along the rows; give --transpose, or --no-transpose if time "
        "does run down the rows"
    )


def refuse_wide(rows: int, columns: int) -> None:
    """Refuse a table without times whose shape says that its rows are the signals."""
    if columns > 5 * rows and columns >= 30 and rows < 100:
        raise sideways()


def times_across(row: Sequence[str]) -> dict[int, str]:
    """The columns that a row heads with years or dates, if those are much of it."""
    if not any(_may_be_time(cell) for cell in [*row[:99], *row[99::37]]):
        return {}
    years = {place: year[1] for place, cell in enumerate(row) if (year := _YEAR.fullmatch(cell))}
    shapes = {place: re.sub(r"\d", "1", row[place]) for place in years}
    usual = max(Counter(shapes.values()).items(), key=lambda item: item[1], default=[""])[0]
    dates = {p: cell for p, c in enumerate(row) if is_moment(cell := c.removeprefix("X"))}
    packed = {p: cell for p, cell in enumerate(row) if cell.isdecimal() and len(cell) in (6, 8)}
    if len(packed) < 12 or packed_dates(np.array(list(packed.values()), float)) is None:
        packed = {}
    alike = {place: year for place, year in years.items() if shapes[place] == usual}
    ordered = [times for times in (years, alike, packed) if _one_way(list(times.values()))]
    times = max([*ordered, dates if len(set(dates.values())) == len(dates) else {}], key=len)
    if len(times) < _FEWEST_TIMES or 3 * len(times) < sum(map(bool, row[min(times) :])):
        return {}
    return times


def lies_sideways(frame: pd.DataFrame) -> bool:
    """Whether a typed table has names down its side, and years or dates across its top."""
    first = frame.iloc[:20, 0] if frame.shape[1] else []
    sides = (frame.index[:20], first)
    named = any(isinstance(c, str) and not is_value(c) for side in sides for c in side)
    timed = isinstance(frame.index, pd.DatetimeIndex) or any(names_time(str(n)) for n in frame)
    return named and not timed and bool(times_across(list(map(str, frame.columns))))


def find_time_header(grid: TextGrid, extent: Extent, options: ReadOptions) -> TimeHeader | None:
    """The row of years or dates over a table whose rows have names, and no times of their own."""
    if options.transpose is False or (options.long and not options.transpose):
        return None
    top = _time_header(grid, extent, options)
    if top and _is_time(grid, extent, top, options):
        return top
    if options.transpose:
        return top if top and top.row <= extent.body[0] else None
    pattern, body = extent.pattern, extent.body
    if not pattern.dated:
        labels = [label for (label,) in grid.pick([0]).rows(body[:400])]
        named = pattern.valued[0] > 0 and all(labels) and len(set(labels)) == len(labels)
        across = [cell for cell in grid.rows([*extent.header, body[0]][:1])[0][1:] if cell]
        periods = len(across) > 7 and all(map(_PERIOD.fullmatch, across[-8:-1]))
        if named and (len(grid.columns) > len(grid) or evenly_spaced(across) or periods):
            raise sideways()
    if not pattern.timed:
        refuse_wide(len(body), len(grid.columns))
    return None


def turned(
    grid: TextGrid, extent: Extent, top: TimeHeader | None, options: ReadOptions, notes: list[str]
) -> tuple[TextGrid, list[str], Ints]:
    """The table with its signals as columns, their names, and the rows that they came from."""
    if top:
        rows, columns = _rows_under(grid, extent, top, options), np.array(list(top.times))
    else:
        rows = np.r_[extent.header, extent.body].astype(np.intp)
        columns = np.arange(extent.pattern.valued[0], len(grid.columns))
    kinds = grid.take(rows).kinds(options.missing)
    if not top:
        columns = columns[: np.flatnonzero(kinds[:, columns].any(axis=0))[-1] + 1]
    aside = np.setdiff1d(np.flatnonzero(kinds.any(axis=0)), columns)
    labels = grid.pick(aside).rows(rows) if len(aside) else [[] for _ in rows]
    captions = [next(filter(None, cells), "") for cells in labels]
    kept = valued(kinds[:, columns]).any(axis=1) | (kinds[:, columns] >= Kind.CODE).all(axis=1)
    totals = np.array([bool(SUMMARY.fullmatch(caption)) for caption in captions], bool)
    totals[-1:] |= captions[-1:] == [""] and all(captions[:-1]) and len(aside) > 0
    kept &= ~np.logical_and.accumulate((totals | ~kept)[::-1])[::-1]
    if not kept.any():
        raise InputError(NO_DATA)
    if dropped := list(filter(None, compress(captions, ~kept))):
        notes.append(f"Left out, as totals or rows without numbers: {quoted(dropped, None)}.")
    rows, labels = rows[kept], list(compress(labels, kept))
    naming = _naming_columns(labels)
    names = ["_".join(filter(None, (cells[place] for place in naming))) for cells in labels]
    names = [" ".join(name.split()) for name in names]
    (titles,) = grid.rows([top.row]) if top else grid.rows(extent.header[-1:]) or [[]]
    if unused := [_title(titles, aside[p]) for p in range(len(aside)) if p not in naming]:
        notes.append(f"Left out, as labels of the rows: {quoted(unused, None)}.")
    require_room(len(columns), len(rows))
    cells = grid.pick(columns).take(rows).flat().fill_null("")
    signals = [cells.take(np.arange(row, len(cells), len(rows))) for row in range(len(rows))]
    if not naming:
        names = [str(place) for place in range(len(rows))]
    if top:
        years = all(len(time) == 4 and time.isdigit() for time in top.times.values())
        corner = options.time if options.time in titles else None
        names.insert(0, corner or ("year" if years else "time"))
        signals.insert(0, pa.array(top.times.values(), pa.string()))
        notes.append(f"Time runs along {grid.places([top.row])}, so each row is a signal.")
    chunked = [pa.chunked_array([signal]) for signal in signals]
    return replace(grid, columns=chunked, numbers=columns + 1, unit="field"), names, rows


def _time_header(grid: TextGrid, extent: Extent, options: ReadOptions) -> TimeHeader | None:
    """Look around the first row of values, since a row of years passes for one."""
    first = extent.body[0]
    rows = np.arange(extent.header[0] if extent.header else first - _REACH, first + _REACH)
    rows = rows[(rows >= 0) & (rows < len(grid))]
    rows = rows[extent.roles[rows] > Role.GAP]
    rows = rows if options.header_line is None else np.array(extent.header, np.intp)
    cells = grid.rows(rows)
    for place, (row, lower) in enumerate(zip(cells, [*cells[1:], []], strict=False)):
        if times := times_across(_with_years(row, lower)):
            return TimeHeader(int(rows[place + 1]), times)
        if times := times_across(row):
            return TimeHeader(int(rows[place]), times)
    return None


def _with_years(years: Row, parts: Row) -> Row:
    """Quarters or months, each with the year that stands over it or to its left."""
    if not parts or sum(bool(re.fullmatch(r"Q\d|[A-Za-z]{3,9}", part)) for part in parts) < 4:
        return []
    pairs = zip(spread(years), parts, strict=True)
    return [f"{year} {part}" if _YEAR.fullmatch(year) else "" for year, part in pairs]


def _is_time(grid: TextGrid, extent: Extent, top: TimeHeader, options: ReadOptions) -> bool:
    """Such a row may also number sensors or wavelengths, or be a row of data."""
    rows = top.row + 1 + np.flatnonzero(extent.roles[top.row + 1 :] > Role.COMMENT)[:400]
    kinds = grid.pick(top.times).take(rows).kinds(options.missing)
    if not len(rows := rows[(kinds == Kind.NUMBER).any(axis=1)]):
        return False
    aside = [place for place in range(len(grid.columns)) if place not in top.times][:30]
    (titles,), labels = grid.rows([top.row]), grid.pick(aside).rows(rows)
    sides = list(zip(*labels, strict=True))
    words = [cells for cells in sides if 2 * sum(map(is_value, cells)) < len(cells) and any(cells)]
    for place, cells in zip(aside, sides, strict=True):
        varied = 2 * len(set(cells)) > len(cells)
        if varied and cells in words and not _PERIOD.fullmatch(titles[place]):
            break
        dated = 2 * sum(map(is_moment, cells)) > len(cells)
        if (dated and place == 0) or (varied and (dated or names_time(titles[place]))):
            return False
    named = 2 * len(set(zip(*words, strict=True))) > len(rows)
    times = list(top.times.values())
    dates = any(map(is_moment, times))
    even = not dates and counts(np.array(times, float), 0)
    if top.row > (extent.header[-1] if extent.header else extent.body[0]):
        return named and (dates or even)
    if even and not (named or extent.pattern.timed or options.transpose):
        raise sideways()
    return named or dates


def _rows_under(grid: TextGrid, extent: Extent, top: TimeHeader, options: ReadOptions) -> Ints:
    """All rows as far as the next table, without repeats of the times."""
    numbers = grid.numbers
    asked = (numbers >= (options.first_line or 0)) & (numbers <= (options.last_line or np.inf))
    rows = np.flatnonzero(asked & (numbers > numbers[top.row]) & (extent.roles > Role.COMMENT))
    (own,), starts = grid.rows([top.row]), grid.pick(list(top.times)[:_FEWEST_TIMES]).rows(rows)
    repeats = []
    for row, start in zip(rows.tolist(), starts, strict=True):
        if times_across(start) and (times := times_across(cells := grid.rows([row])[0])):
            if cells == own:
                repeats.append(row)
            elif extent.roles[row - 1] <= Role.TEXT and len(times) > len(top.times) / 2:
                return np.setdiff1d(rows[rows < row], repeats)
    return np.setdiff1d(rows, repeats)


def _naming_columns(labels: list[Row]) -> list[int]:
    """The first column that tells the rows apart, or else as many as it takes. Words come first."""
    table = pd.DataFrame(labels)
    numeric = [place for place in table if 2 * sum(map(is_value, table[place])) > len(table)]
    chosen: list[int] = []
    for group in ([place for place in table if place not in numeric], numeric):
        for place in group:
            if table[place].is_unique and table[place].all() and not chosen:
                return [place]
        for place in group:
            before = len(table[chosen].drop_duplicates()) if chosen else 1
            if len(table[[*chosen, place]].drop_duplicates()) > before:
                chosen.append(place)
    return chosen or list(table)[:1]


def _may_be_time(cell: str) -> bool:
    packed = len(cell) in (6, 8) and cell.isdecimal()
    return packed or bool(_YEAR.fullmatch(cell)) or is_moment(cell.removeprefix("X"))


def _one_way(numbers: list[str]) -> bool:
    steps = np.diff(np.array(numbers, float))
    return bool((steps > 0).all() or (steps < 0).all())


def _title(titles: Row, column: int) -> str:
    return titles[column] if titles and titles[column] else f"column {column + 1}"
