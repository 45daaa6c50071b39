"""A file's cells as text, before anything is known of titles and headers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lfnet.arrays import Ints
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.cells.numerals import MARKERS, is_number, unflagged
from lfnet.reading.limits import require_room

Row = list[str]

COMMENT = "#"
_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_BATCH = 2**20  # cells


class Kind(IntEnum):
    """What a cell holds. A `CODE` is text with a digit, such as a mistyped date."""

    EMPTY, MARKER, NUMBER, MOMENT, CODE, WORD = range(6)


@dataclass(frozen=True, eq=False)
class TextGrid:
    """Columns of text, null where a line ends early. A blank line is an empty comment.

    numbers: (rows,) where each row is in the file, counted in `unit`s from 1.
    """

    columns: list[pa.ChunkedArray]
    numbers: Ints
    unit: str = "line"
    separator: str | None = None

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], unit: str = "line") -> Self:
        """From lists of cells, which may differ in length."""
        require_room(len(rows), max(map(len, rows), default=0))
        columns = [pa.chunked_array([cells], pa.string()) for cells in zip_longest(*rows)]
        return cls(columns, np.arange(1, len(rows) + 1), unit)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        """From a typed table, with its names as the first row."""
        columns = [
            pa.chunked_array([[str(name), *cells.astype("string").fillna("")]], pa.string())
            for name, cells in frame.items()
        ]
        return cls(columns, np.arange(len(frame) + 1), "row")

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def widths(self) -> Ints:
        """(rows,) how many cells each row has, empty ones included."""
        widths = np.full(len(self), len(self.columns))
        for column in self.columns:
            if column.null_count:
                widths -= column.is_null().to_numpy()
        return widths

    def take(self, rows: Ints) -> "TextGrid":
        """The given rows, which rise."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            columns = [column[rows[0] : rows[-1] + 1] for column in self.columns]
        else:
            kept = pa.array(np.bincount(rows, minlength=len(self)) > 0)
            columns = [column.filter(kept) for column in self.columns]
        return replace(self, columns=columns, numbers=self.numbers[rows])

    def pick(self, columns: Iterable[int]) -> "TextGrid":
        """The given columns."""
        return replace(self, columns=[self.columns[column] for column in columns])

    def rows(self, rows: Iterable[int] | None = None) -> list[Row]:
        """The stripped cells of some rows, which rise, or of all."""
        grid = self if rows is None else self.take(np.fromiter(rows, np.intp))
        cells = [(cell or "").strip().strip("\x00") for cell in grid.flat().to_pylist()]
        return [cells[row :: len(grid)] for row in range(len(grid))]

    def flat(self) -> pa.Array:
        """All cells, column after column."""
        chunks = [chunk for column in self.columns for chunk in column.chunks]
        return pa.concat_arrays([pa.array([], pa.string()), *chunks])

    def kinds(self, missing: Sequence[str] = ()) -> np.ndarray:
        """(rows, columns) the `Kind` of each cell.

        That does not depend on which digits it has, so only the few distinct shapes are examined.
        """
        markers = frozenset(re.sub(r"[0-9]", "1", mark.lower()) for mark in MARKERS | {*missing})
        kinds = np.empty((len(self.columns), len(self)), np.int8)
        step = 1 + _BATCH // (1 + len(self))
        for start in range(0, len(self.columns), step):
            cells = replace(self, columns=self.columns[start : start + step]).flat().fill_null("")
            valid, offsets, data = cells.buffers()
            ones = pa.py_buffer(data.to_pybytes().translate(_ONES) if data else b"")
            shapes = pc.dictionary_encode(
                pa.Array.from_buffers(pa.string(), len(cells), [valid, offsets, ones])
            )
            known = np.array([_kind(s, markers) for s in shapes.dictionary.to_pylist()], np.int8)
            kinds[start : start + step].ravel()[:] = known[shapes.indices.to_numpy()]
        return kinds.T

    def places(self, rows: Iterable[int]) -> str:
        """Where rising rows are in the file, such as `lines 1-4, 9`."""
        return places(self.numbers[np.fromiter(rows, np.intp)], self.unit)


def places(numbers: Ints, unit: str) -> str:
    """Rising numbers of lines, rows or fields, with each run of them as a range."""
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    ends = zip(numbers[np.r_[0, breaks + 1]], numbers[np.r_[breaks, -1]], strict=True)
    ranges = (f"{first}-{last}" if first < last else str(first) for first, last in ends)
    return f"{unit}{'s' * (len(numbers) > 1)} {', '.join(ranges)}"


def is_value(cell: str) -> bool:
    """Whether a stripped cell is a number, a date or a clock time."""
    return is_number(cell) or is_moment(cell)


def valued(kinds: np.ndarray) -> np.ndarray:
    """Which of these kinds are numbers, dates or clock times."""
    return (kinds == Kind.NUMBER) | (kinds == Kind.MOMENT)


@lru_cache(4096)
def _kind(shape: str, markers: frozenset[str]) -> Kind:
    if not (cell := unflagged(shape.strip(' \t\r\n"\x00\N{NO-BREAK SPACE}'))):
        return Kind.EMPTY
    if "1" not in cell and cell.lower() in markers:
        return Kind.MARKER
    if is_moment(cell):
        return Kind.MOMENT
    if is_number(cell):
        return Kind.NUMBER
    return Kind.MARKER if cell.lower() in markers else Kind.CODE if "1" in cell else Kind.WORD
