"""Tell rows of data from titles, headers and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.cells.columns import counts
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.cells.numerals import MARKERS
from lfnet.reading.layout.grid import COMMENT, is_value

Row = list[str]

NO_DATA = "found no rows of numbers; check that the file holds a table, and its separator"
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|mean|average|median|min|max|std):?", re.I)


@dataclass(frozen=True)
class RowPattern:
    """What a row of data looks like.

    valued: the columns that hold numbers or times.
    filled: how many cells a row usually fills.
    timed: whether the first of the `valued` columns holds dates or counts evenly.
    """

    valued: list[int]
    filled: float
    timed: bool
    markers: frozenset[str]

    @classmethod
    def learn(cls, head: list[Row], missing: Sequence[str]) -> Self:
        """Learn from the later rows of a file's head, which are past any titles."""
        markers = MARKERS | {marker.lower() for marker in missing}
        rows = [row for row in head if not row[0].startswith(COMMENT) and any(map(is_value, row))]
        rows = rows[len(rows) // 3 :][-60:]
        valued = []
        for column, cells in enumerate(zip(*rows, strict=True)):
            given = [cell for cell in cells if cell.lower() not in markers]
            if given and 2 * sum(map(is_value, given)) >= len(given):
                valued.append(column)
        if not valued:
            raise InputError(NO_DATA)
        first = [row[valued[0]] for row in rows]
        timed = any(map(is_moment, first)) or (len(first) > 3 and evenly_spaced(first))
        return cls(valued, float(np.median([sum(map(bool, row)) for row in rows])), timed, markers)

    def fits(self, row: Row) -> bool:
        """Whether the row starts with a value or is empty there, and goes on like data."""
        first, values, words = self._census(row)
        if first == "value":
            return values + 1 >= min(words, 2)
        if first == "empty" and not values:
            return not words and any(row[column].strip("-") for column in self.valued)
        return first == "empty" and values > min(words, 2)

    def mistyped(self, row: Row) -> bool:
        """Whether the row is data, but for a slip in its first value."""
        first, values, words = self._census(row)
        plausible = not self.timed or any(map(str.isdigit, row[self.valued[0]]))
        return first == "word" and plausible and values > words and self.is_full(row)

    def is_full(self, row: Row) -> bool:
        return sum(map(bool, row)) > self.filled / 2

    def _census(self, row: Row) -> tuple[str, int, int]:
        """The kind of the first cell that should hold a value, and the values and words after."""
        if row[0].startswith(COMMENT + " ") or any(map(_SUMMARY.fullmatch, row[:1])):
            return "remark", 0, 0
        first, *rest = (self._kind(row[column]) for column in self.valued)
        return first, rest.count("value"), rest.count("word")

    def _kind(self, cell: str) -> str:
        return "empty" if cell.lower() in self.markers else "value" if is_value(cell) else "word"


def evenly_spaced(cells: Sequence[str]) -> bool:
    """Whether the cells are numbers in equal steps."""
    return counts(pd.to_numeric(list(cells), errors="coerce").astype(float), 1e-6)
