"""A file's cells as text, before anything is known of titles and headers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.csv

from lfnet.arrays import Ints
from lfnet.errors import InputError
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.cells.numerals import is_number

COMMENT = "#"
_SEPARATORS = "\t;|, "
_PROBED_LINES, _PROBED_CHARACTERS = 300, 2000
_PROBED_TEXT = 2**22
_MOST_CELLS, _MOST_COLUMNS = 2**29, 200_000


@dataclass(frozen=True, eq=False)
class TextGrid:
    """Columns of text, null where a line ends early.

    numbers: (rows,) where each row is in the file, counted in `unit`s from 1.
    """

    columns: list[pa.Array]
    numbers: Ints
    unit: str = "line"
    separator: str | None = None

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], unit: str = "line") -> Self:
        """From lists of cells, which may differ in length."""
        _require_room(len(rows), max(map(len, rows), default=0))
        columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows)]
        return cls(columns, np.arange(1, len(rows) + 1), unit)

    def rows(self, start: int, stop: int, width: int | None = None) -> list[list[str]]:
        """Stripped cells of some rows, in the first `width` columns."""
        columns = [column[start:stop].to_pylist() for column in self.columns[:width]]
        return [[_stripped(cell or "") for cell in row] for row in zip(*columns, strict=True)]

    def take(self, rows: Ints) -> "TextGrid":
        """The given rows, which rise."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            columns = [column[rows[0] : rows[-1] + 1] for column in self.columns]
        else:
            columns = [column.take(rows) for column in self.columns]
        return TextGrid(columns, self.numbers[rows], self.unit, self.separator)

    def transposed(self) -> "TextGrid":
        """Rows as columns."""
        cells, height, width = pa.concat_arrays(self.columns), len(self.numbers), len(self.columns)
        columns = [cells.take(np.arange(width) * height + row) for row in range(height)]
        return TextGrid(columns, np.arange(1, width + 1), "field", self.separator)


def is_value(cell: str) -> bool:
    """Whether a stripped cell is a number, a date or a clock time."""
    return is_number(cell) or is_moment(cell)


def split_text(text: str, separator: str | None = None) -> TextGrid:
    """Split delimited text. A blank line becomes a comment, unlike a row of empty cells."""
    if not text.endswith("\n"):
        text = text.removesuffix("\x1a") + "\n"
    if "\n\n" in text or "\n " in text or text[0] in " \n":
        text = re.sub(r"\n *(?=\n)", "\n" + COMMENT, "\n" + text)[1:]
    head = text[:_PROBED_TEXT].split("\n", _PROBED_LINES)[:_PROBED_LINES]
    separator = separator or max(_SEPARATORS, key=lambda mark: _merit(head, mark))
    if separator == " ":
        text = "".join(" ".join(line.split()) + "\n" for line in text.split("\n")[:-1])
    elif '"' in text:
        text = text.replace(separator + ' "', separator + '"')
    try:
        return _split(text, separator)
    except (csv.Error, pa.ArrowInvalid) as error:
        reason = str(error).splitlines()[0][:80]
        raise InputError(f"cannot split it into cells ({reason}); check its quotes") from None


def _stripped(cell: str) -> str:
    return cell.strip().strip("\x00")


def _cells(lines: Iterable[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _merit(lines: list[str], separator: str) -> float:
    """The right separator leaves the most text in cells that are numbers or dates."""
    merit = 0.0
    for line in lines[:30] + lines[30::10]:
        cells = _cells([line[:_PROBED_CHARACTERS].replace("\x00", "")], separator)[0]
        if len(cells) > 1:
            merit += sum(len(cell) for cell in map(str.strip, cells) if is_value(cell))
            merit += 0.01 * (separator != " ")
    return merit


def _split(text: str, separator: str) -> TextGrid:
    """Arrow splits the lines of the usual width. The few others are split apart and put back."""
    head = islice(csv.reader(io.StringIO(text[:_PROBED_TEXT]), delimiter=separator), _PROBED_LINES)
    widths = Counter(len(row) for row in head if len(row) > 1)
    width = max(widths, key=lambda width: width * widths[width], default=1)
    _require_room(1, width)
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    data = text.encode()
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=False, block_size=min(len(data) + 1, 2**30)
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    columns = [column.combine_chunks() for column in table.columns]
    numbers = np.arange(1, len(table) + len(odd) + 1)
    if odd:
        extra = TextGrid.of_rows([_cells([line], separator)[0] for line in odd.values()]).columns
        _require_room(len(numbers), len(extra))
        order = np.argsort(np.r_[np.setdiff1d(numbers, list(odd), True), list(odd)], kind="stable")
        blanks = pa.nulls(len(table), pa.string()), pa.nulls(len(odd), pa.string())
        columns = [
            pa.concat_arrays([usual or blanks[0], other or blanks[1]]).take(order)
            for usual, other in zip_longest(columns, extra)
        ]
    _refuse_open_quote(columns, separator)
    return TextGrid(columns, numbers, separator=separator)


def _refuse_open_quote(columns: list[pa.Array], separator: str) -> None:
    """A quote that is never closed swallows the rest of the file into the last row."""
    for column in columns:
        if (cell := column[-1].as_py() or "").endswith("\n") and separator in cell:
            raise csv.Error(f"the quote on line {len(column)} is never closed")


def _require_room(rows: int, columns: int) -> None:
    if columns > _MOST_COLUMNS or rows * columns > _MOST_CELLS:
        raise InputError(
            f"a row of {columns:,} cells passes the limit of {_MOST_COLUMNS:,} columns or "
            f"{_MOST_CELLS:,} cells in all; check the separator, or save the table as Parquet"
        )
