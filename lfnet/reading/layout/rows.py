"""Tell rows of data from titles, headers and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from lfnet.arrays import Ints, Mask
from lfnet.errors import InputError
from lfnet.reading.cells.counters import counts
from lfnet.reading.layout.grid import COMMENT, Kind, TextGrid, valued
from lfnet.reading.options import WAY_OUT

NO_DATA = f"found no rows of numbers; check the separator, or {WAY_OUT}"
SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|mean|average|avg|median|min|max|std|sd):?", re.I
)
_SAMPLED_ROWS, _EDGE_ROWS = 200, 500


class Role(IntEnum):
    """What a row is, judged by itself.

    GAP: all its cells are empty.
    TIMELESS: data, but without its time.
    SLIP: data, but for a word or the wrong kind of value where the first value belongs.
    PART: data, but mostly empty, or of another width than usual.
    """

    BLANK, GAP, COMMENT, TEXT, TIMELESS, SLIP, PART, DATA = range(8)


@dataclass(frozen=True, eq=False)
class RowPattern:
    """What a row of data looks like.

    width: its number of cells, which is that of the rows that hold the most values.
    valued: the columns that hold numbers or times.
    key: the first column of dates or clock times, or else the first of `valued`.
    dated: whether `key` holds dates or clock times.
    timed: whether it does, or counts evenly.
    filled: how many cells a row usually fills.
    reach: how many cells it usually has, up to its last value.
    unused: the columns before `key` that are always empty.
    """

    width: int
    valued: Ints
    key: int
    dated: bool
    timed: bool
    filled: float
    reach: int
    unused: Ints

    @classmethod
    def learn(cls, grid: TextGrid, missing: Sequence[str], *, from_top: bool = False) -> Self:
        """Learn from rows all along the grid, or else from its first stretch of values."""
        remark = _comments(grid)
        rows = np.flatnonzero(~remark)
        rows = rows[:_SAMPLED_ROWS] if from_top else rows[:: 1 + len(rows) // _SAMPLED_ROWS]
        kinds = grid.take(rows).kinds(missing)
        values = valued(kinds).sum(axis=1)
        if from_top:
            values[np.cumsum((np.cumsum(values > 0) > 3) & (values == 0)) > 0] = 0
        if not (values.any() or from_top):
            return cls.learn(grid, missing, from_top=True)
        if not values.any():
            raise InputError(NO_DATA)
        width = int(np.bincount(grid.widths[rows], values).argmax())
        alike = np.flatnonzero((grid.widths[rows] == width) & (values > 0))
        later = alike[len(alike) // 3 :]
        kinds, middle = kinds[later], rows[later[len(later) // 2]]
        given = (kinds > Kind.MARKER).sum(axis=0)
        columns = np.flatnonzero((given > 0) & (2 * valued(kinds).sum(axis=0) >= given))
        if not len(columns):
            raise InputError(NO_DATA)
        dates = np.flatnonzero((kinds == Kind.MOMENT).mean(axis=0) > 0.7)
        key = int(dates[0] if len(dates) else columns[0])
        near = np.flatnonzero(~remark & (np.abs(np.arange(len(grid)) - middle) < 30))
        cells = [cell for (cell,) in grid.pick([key]).rows(near)]
        timed = len(dates) > 0 or (len(cells) > 3 and evenly_spaced(cells))
        filled = float(np.median((kinds > Kind.EMPTY).sum(axis=1)))
        unused = np.flatnonzero(~kinds[:, :key].any(axis=0))
        reach = int(np.median(kinds.shape[1] - valued(kinds)[:, ::-1].argmax(axis=1)))
        return cls(width, columns, key, len(dates) > 0, timed, filled, reach, unused)

    def roles(self, grid: TextGrid, missing: Sequence[str]) -> np.ndarray:
        """(rows,) the `Role` of each row. Far from the ends, a right width and key suffice."""
        keys = grid.pick([self.key]).kinds(missing)[:, 0]
        remark = _comments(grid)
        doubtful = ~self._is_key(keys) | (grid.widths != self.width) | remark
        doubtful[:_EDGE_ROWS] = doubtful[-_EDGE_ROWS:] = True
        rows = np.flatnonzero(doubtful)
        roles = np.full(len(grid), Role.DATA, np.int8)
        roles[rows] = self._judge(grid.take(rows).kinds(missing), grid.widths[rows], remark[rows])
        bare = pc.equal(grid.columns[0], COMMENT).fill_null(False).to_numpy()
        roles[(roles == Role.BLANK) & ~bare] = Role.COMMENT
        return roles

    def is_full(self, filled: int) -> bool:
        """Whether a row with this many filled cells is more than a caption."""
        return filled > self.filled / 2

    def _is_key(self, kinds: np.ndarray) -> Mask:
        return kinds == (Kind.MOMENT if self.dated else Kind.NUMBER)

    def _judge(self, kinds: np.ndarray, widths: Ints, remark: Mask) -> np.ndarray:
        key, rest = kinds[:, self.key], kinds[:, self.valued[self.valued != self.key]]
        values, words = valued(rest).sum(axis=1), (rest >= Kind.CODE).sum(axis=1)
        filled = (kinds > Kind.EMPTY).sum(axis=1)
        full, keyless = self.is_full(filled), key <= Kind.MARKER
        wordy = (kinds[:, self.unused] >= Kind.CODE).any(axis=1) | (words > values)
        marked = (words == 0) & ((key == Kind.MARKER) | (rest == Kind.MARKER).any(axis=1))
        fits = np.where(
            keyless,
            (values > np.minimum(words, 2)) | marked,
            self._is_key(key) & (values + 1 >= np.minimum(words, 2)),
        )
        slip = ~keyless & ~self._is_key(key) & (values > words) & full
        slip &= (key != Kind.WORD) | (not self.timed)
        rules = {
            Role.BLANK: remark & (filled == 1),
            Role.COMMENT: remark,
            Role.GAP: filled == 0,
            Role.TEXT: ~(fits | slip) | (wordy & (widths != self.width)),
            Role.TIMELESS: keyless & self.timed,
            Role.SLIP: slip,
            Role.PART: ~full | (widths != self.width) | (keyless & (values == 0)),
        }
        return np.select(list(rules.values()), list(rules), Role.DATA)


def evenly_spaced(cells: Sequence[str]) -> bool:
    """Whether the cells are numbers in equal steps."""
    numbers = pd.to_numeric([cell.replace(",", ".") for cell in cells], errors="coerce")
    numbers = numbers[~np.isnan(numbers)].astype(float)
    return len(numbers) >= max(3, len(cells) / 2) and counts(numbers, 1e-6)


def _comments(grid: TextGrid) -> Mask:
    """Blank lines, and those that start with `#` but not with an error such as `#N/A`."""
    first = grid.columns[0]
    starts = pc.starts_with(first, COMMENT).fill_null(False).to_numpy()
    if starts.any():
        error = pc.match_substring_regex(first, r"^#(N/?[AV]|[A-Z/0]+[!?])\s*$")
        return starts & ~error.fill_null(False).to_numpy()
    return starts
