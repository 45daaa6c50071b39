"""Which rows are the table: the longest run of rows of one width under one header."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lfnet.arrays import Ints, Mask
from lfnet.errors import InputError
from lfnet.reading.cells.counters import TIME_NAME, names_time
from lfnet.reading.layout.grid import Row, TextGrid, is_value
from lfnet.reading.layout.header import header_rows, is_heading, is_numeric_header
from lfnet.reading.layout.rows import NO_DATA, SUMMARY, Role, RowPattern, evenly_spaced
from lfnet.reading.options import ReadOptions

_HEADER_REACH = 400  # rows above the data in which a header is looked for
_FEW = 4  # rows of totals under a table, or of particulars over it


@dataclass(frozen=True, eq=False)
class Extent:
    """The rows of a grid that hold the names, and those that hold the samples."""

    header: list[int]
    body: Ints
    pattern: RowPattern
    roles: np.ndarray


def find_extent(grid: TextGrid, options: ReadOptions) -> Extent:
    """Lines that the user named are taken as they are, and the others are found."""
    numbers = grid.numbers
    header = np.flatnonzero(numbers == (options.header_line or -1)).tolist()
    if options.header_line and not header:
        raise InputError(f"no row starts on {grid.unit} {options.header_line}; check --header-line")
    top = options.first_line or (options.header_line or -1) + 1
    allowed = np.flatnonzero((numbers >= top) & (numbers <= (options.last_line or np.inf)))
    pattern = RowPattern.learn(grid.take(allowed), options.missing, from_top=top > 0)
    extent = _extent(grid, pattern, allowed, header, options)
    names = [row[pattern.key] for row in grid.rows(extent.header)]
    if not pattern.timed and any(map(TIME_NAME.fullmatch, names)):
        return _extent(grid, replace(pattern, timed=True), allowed, header, options)
    return extent


def _extent(
    grid: TextGrid, pattern: RowPattern, allowed: Ints, header: list[int], options: ReadOptions
) -> Extent:
    rows = _Rows(grid, pattern, pattern.roles(grid, options.missing), allowed[0], allowed[-1])
    if options.first_line and options.last_line:
        body = allowed[rows.roles[allowed] > Role.BLANK]
    else:
        body = rows.table(from_top=bool(options.first_line or options.header_line))
    start = allowed[rows.roles[allowed] > Role.COMMENT][0] if options.first_line else body[0]
    stop = allowed[-1] if options.last_line else body[-1]
    body = np.r_[np.arange(start, body[0]), body, np.arange(body[-1] + 1, stop + 1)]
    if options.header_line is None:
        header = rows.header_above(start)
        if not (header or options.first_line) and rows.names_by_number(body):
            header, body = [int(body[0])], body[1:]
    return Extent(header, rows.without_asides(body, header), pattern, rows.roles)


@dataclass(eq=False)
class _Rows:
    """The rows of a grid with their roles. The table lies between `first` and `last`."""

    grid: TextGrid
    pattern: RowPattern
    roles: np.ndarray
    first: int
    last: int

    def table(self, *, from_top: bool) -> Ints:
        """The rows of the largest table or the first, which may be in several sections."""
        tables = self._tables()
        sections = tables[0] if from_top else max(tables, key=lambda parts: sum(map(len, parts)))
        spans = [np.arange(self._start(part[0]), self._stop(part[-1]) + 1) for part in sections]
        return self._without_totals(np.unique(np.concatenate(spans)) if spans[1:] else spans[0])

    def header_above(self, start: int) -> list[int]:
        """The rows of names, which come after the data of any table above."""
        rows = np.arange(max(start - _HEADER_REACH, 0), start)
        data = np.flatnonzero(self.roles[rows] == Role.DATA)
        if len(data) > _FEW or (len(data) and self._headings.keys() & set(rows[data[-1] :])):
            rows = rows[data[-1] + 1 :]
        rows = rows[self.roles[rows] > Role.GAP]
        spaced = self.grid.separator == " "
        return rows[header_rows(self.grid.rows(rows), self.pattern, spaced=spaced)].tolist()

    def names_by_number(self, body: Ints) -> bool:
        """Whether the first row is really a header of numbers."""
        first, *later = self.grid.rows(body[self.roles[body] > Role.COMMENT][:20])
        return is_numeric_header(first, later, self.pattern)

    def without_asides(self, body: Ints, header: list[int]) -> Ints:
        """Drop blank lines, comments, repeated headers, captions and subtotals.

        Without times to show what is missing, a row of empty cells is a sample, and a word in place
        of a row stays so that it is refused. Dropping either would shift what follows.
        """
        above = self.grid.rows(range(header[0], min(body[0], header[0] + 9))) if header else []
        timed = self.pattern.timed or any(names_time(name) for row in above for name in row[:30])
        roles = self.roles[body]
        kept = (roles > Role.COMMENT) | ((roles == Role.GAP) & (not timed))
        odd = np.flatnonzero((roles == Role.TEXT) | (roles == Role.SLIP))
        for place, row in zip(odd, self.grid.rows(body[odd]), strict=True):
            apart = timed or (self.roles[body[place] - 1] <= Role.COMMENT)
            caption = apart and not self.pattern.is_full(sum(map(bool, row)))
            caption &= not (timed and is_value(row[self.pattern.key]))
            words = row[self.pattern.key].split() if timed else [row[self.pattern.key]]
            total = any(map(SUMMARY.fullmatch, words))
            kept[place] = not (row in above or caption or total)
        if not kept.any():
            raise InputError(NO_DATA)
        return body[kept]

    @cached_property
    def _headings(self) -> dict[int, Row]:
        """The cells of each row that could head a table."""
        rows = np.flatnonzero((self.roles == Role.TEXT) | (self.roles == Role.COMMENT))
        data = np.r_[np.flatnonzero(self.roles >= Role.PART), 2 * len(self.grid) + _HEADER_REACH]
        rows = rows[data[np.searchsorted(data, rows)] - rows <= _HEADER_REACH]
        pairs = zip(rows.tolist(), self.grid.rows(rows), strict=True)
        return {number: row for number, row in pairs if is_heading(row, self.pattern)}

    def _tables(self) -> list[list[Ints]]:
        """Sections of data, which start under a heading, gathered by what their headings say."""
        within = self.roles[self.first : self.last + 1]
        data = self.first + np.flatnonzero(within >= min(max(within.max(), Role.PART), Role.DATA))
        if not len(data):
            raise InputError(NO_DATA)
        headings: dict[int, list[int]] = defaultdict(list)
        for number in self._headings:
            headings[int(np.searchsorted(data, number))].append(number)
        names = {
            place: {tuple(self._headings[n]) for n in rows} for place, rows in headings.items()
        }
        cuts = [
            place
            for place in sorted(headings.keys() - {0, len(data)})
            if names[place] & names.get(0, set()) or self._breaks_off(data, place, 0 in names)
        ]
        tables: list[tuple[set[tuple[str, ...]], int, list[Ints]]] = []
        for place, section in zip([0, *cuts], np.split(data, cuts), strict=True):
            heading, form = names.get(place, set()), self._key_length(section)
            for known, length, sections in tables:
                same = known & heading and (known <= heading or heading <= known)
                if same and (length == form or not (length and form)):
                    sections.append(section)
                    break
            else:
                tables.append((heading, form, [section]))
        return [sections for *_, sections in tables]

    def _breaks_off(self, data: Ints, place: int, headed: bool) -> bool:
        """Whether new names start another table, and are not words among the numbers of this."""
        between = np.arange(data[place - 1] + 1, data[place])
        if place <= _FEW and (self.pattern.timed or not headed):
            return True
        roles, widths = self.roles[between], self.grid.widths[between]
        apart = (roles <= Role.GAP) | (widths != self.pattern.width)
        return bool(apart.any() and (roles == Role.TEXT).any())

    def _key_length(self, section: Ints) -> int:
        """The digits in the section's times, if all alike, to tell 2024 from 202401."""
        ends = self.grid.pick([self.pattern.key]).rows(np.unique(section[[0, -1]]))
        lengths = {len(cell) if cell.isdigit() else 0 for (cell,) in ends}
        return max(lengths) if self.pattern.timed and len(lengths) == 1 and max(lengths) > 3 else 0

    def _start(self, start: int) -> int:
        """Take in the sparse rows above, and under a header the short and mistyped ones too."""
        rows = self._as_far_as_text(np.arange(start, self.first - 1, -1))
        start, furthest = int(rows[self._is_usual(rows)][-1]), int(rows[-1])
        if furthest < start and (header := self.header_above(furthest)):
            start = start if any(map(is_value, self.grid.rows(header)[-1])) else furthest
        dashes = self.roles[start] == Role.PART and not "".join(*self.grid.rows([start])).strip("-")
        return start + bool(dashes and start < rows[0])

    def _stop(self, stop: int) -> int:
        """Take in the sparse rows below, and the short and mistyped ones that follow at once."""
        rows = self._as_far_as_text(np.arange(stop, self.last + 1))
        rows = rows[np.flatnonzero(self._is_usual(rows))[-1] :]
        return int(rows[rows - np.arange(len(rows)) == rows[0]][-1])

    def _as_far_as_text(self, rows: Ints) -> Ints:
        """Those of these rows that may be samples, up to the first that is text."""
        rows = rows[~np.logical_or.accumulate(self.roles[rows] == Role.TEXT)]
        return rows[self.roles[rows] >= Role.SLIP]

    def _is_usual(self, rows: Ints) -> Mask:
        """Whether each row has the table's width and no slip. The first always counts."""
        usual = (self.roles[rows] >= Role.PART) & (self.grid.widths[rows] == self.pattern.width)
        return np.r_[True, usual[1:]]

    def _without_totals(self, body: Ints) -> Ints:
        """Totals are labelled as such, or break off the times after the only blank line."""
        tail = self.grid.rows(body[-3 * _FEW :])
        while len(body) > 1 and tail and SUMMARY.fullmatch(tail[-1][0]) and not self._goes_on(tail):
            body, tail = body[:-1], tail[:-1]
        rows = body[self.roles[body] > Role.GAP]
        breaks = np.flatnonzero(np.diff(rows) > 1) + 1
        if (
            self.pattern.timed
            and len(breaks)
            and len(rows) - _FEW <= (stop := breaks[0]) > 2 * _FEW
        ):
            rows = rows if self._goes_on(self.grid.rows(rows[: stop + 1][-3:])) else rows[:stop]
        return body[body <= rows[-1]]

    def _goes_on(self, rows: list[Row]) -> bool:
        """Whether the last of these rows has the next time."""
        keys = [row[self.pattern.key] for row in rows[-3:]]
        if self.pattern.dated:
            return is_value(keys[-1]) and self.pattern.is_full(sum(map(bool, rows[-1])))
        return self.pattern.timed and evenly_spaced(keys)
