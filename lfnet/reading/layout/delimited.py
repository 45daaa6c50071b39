"""Split delimited text into a grid."""

import csv
import io
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, zip_longest
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lfnet.arrays import Ints
from lfnet.errors import InputError
from lfnet.reading.layout.grid import COMMENT, TextGrid, is_value
from lfnet.reading.limits import LIMITS, require_room, require_within
from lfnet.reading.options import WAY_OUT, ReadOptions

_SEPARATORS = "\t;|, "
_PIECE = 2**22  # characters that are handled at a time
_PROBED_LINES, _PROBED_CHARACTERS = 30, 2000
_ODD, _LONG = "bytes in lines of unusual width", "characters in a line"
_BLANK_LINE = re.compile(r"\n *(?=\n)")
_WORD, _BEFORE_HALF_DAY = re.compile(r"\S+"), re.compile(r" (?<=:\d\d )(?=[AP]M\b)")


def split_text(file: TextIO, options: ReadOptions) -> TextGrid:
    """Read text to its end, and split it at the separator that suits it best."""
    pieces = _within_lines(_pieces(file), options)
    first = next(pieces, "\n")
    lines = [line for line in first.split("\n") if line.strip(" " + COMMENT)]
    probe = lines[:_PROBED_LINES] + lines[_PROBED_LINES :: 1 + len(lines) // _PROBED_LINES]
    separator = options.separator or max(_SEPARATORS, key=lambda mark: _merit(probe, mark))
    pieces, sample = chain([first], pieces), "\n".join(probe) + "\n"
    if separator == " ":
        single_spaced = partial(_single_spaced, ruler=_ruler(sample))
        pieces, sample = map(single_spaced, pieces), single_spaced(sample)
    try:
        width = _usual_width(_regular(sample, separator, 1), separator)
        data, count = bytearray(), 0
        for piece in pieces:
            require_room(count := count + piece.count("\n"), width)
            data += _regular(piece, separator, width).encode()
            require_within(len(data), "bytes")
        columns = _split(data, separator, width, max(map(len, probe), default=0))
        _refuse_open_quote(columns, separator)
    except (csv.Error, pa.ArrowInvalid) as error:
        reason = str(error).splitlines()[0][:80]
        raise InputError(
            f"cannot split it into cells ({reason}); check its quotes, or {WAY_OUT}"
        ) from None
    return TextGrid(columns, _line_numbers(columns, count), separator=separator)


def _pieces(file: TextIO) -> Iterator[str]:
    """Whole lines, so that a large file is never held as one string."""
    longest = LIMITS[_LONG]
    while piece := file.read(_PIECE) + file.readline(longest):
        if not piece.endswith("\n") and file.read(1):
            require_within(longest + 1, _LONG)
        yield piece if piece.endswith("\n") else piece.removesuffix("\x1a") + "\n"


def _within_lines(pieces: Iterable[str], options: ReadOptions) -> Iterator[str]:
    """Turn the lines around those that the user chose into comments, so that none can mislead."""
    top = options.header_line or (options.header_line == 0 and options.first_line) or 1
    bottom, number = options.last_line or np.inf, 1
    for piece in pieces:
        count = piece.count("\n")
        if number < top or number + count - 1 > bottom:
            piece = "".join(
                f"{line if top <= n <= bottom or not line.strip() else 2 * COMMENT}\n"
                for n, line in enumerate(piece.split("\n")[:-1], number)
            )
        number += count
        yield piece


def _ruler(text: str) -> list[tuple[int, int]]:
    """Where each word starts and ends, in the line with the most values."""
    lines = _BEFORE_HALF_DAY.sub("", text).split("\n")
    fullest = max(lines, key=lambda line: sum(map(is_value, line[:_PROBED_CHARACTERS].split())))
    return [word.span() for word in _WORD.finditer(fullest)]


def _single_spaced(text: str, ruler: list[tuple[int, int]]) -> str:
    """One space between cells. AM or PM stays with its time."""
    lines = _BEFORE_HALF_DAY.sub("", text).split("\n")
    return "\n".join(" ".join(_aligned(line, ruler)) for line in lines)


def _aligned(line: str, ruler: list[tuple[int, int]]) -> list[str]:
    """The words of a line. Where columns line up, an empty cell is known only by its place."""
    words = line.split()
    if len(words) >= len(ruler) or "  " not in line or not any(map(is_value, words)):
        return words
    cells: list[str] = []
    for word in _WORD.finditer(line):
        place = bisect(ruler, word.start(), key=lambda span: span[1])
        under = [start < word.end() for start, _ in ruler[place : place + 2]]
        if place < len(cells) or sum(under) != 1:
            return words
        cells += [*['""'] * (place - len(cells)), word[0]]
    return cells


def _regular(text: str, separator: str, width: int) -> str:
    """Text that Arrow can split: no padding before quotes, and blank lines made comments."""
    if '"' in text:
        text = text.replace(separator + ' "', separator + '"')
    if not ("\n\n" in text or "\n " in text or text[0] in " \n"):
        return text
    blank = "\n" + COMMENT + separator * (width - 1)
    return _BLANK_LINE.sub(lambda _: blank, "\n" + text)[1:]


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.replace("\x00", "")], delimiter=separator, skipinitialspace=True))


def _merit(lines: list[str], separator: str) -> float:
    """The right separator leaves the most text in cells that are numbers or dates."""
    merit = 0.0
    for line in lines:
        if len(cells := _cells(line[:_PROBED_CHARACTERS], separator)) > 1:
            values = (cell for cell in map(str.strip, cells) if is_value(cell))
            merit += sum(len(cell) for cell in values if cell.count(",") < 4)
            merit += 0.01 * (separator != " ")
    return merit


def _usual_width(text: str, separator: str) -> int:
    require_within(max(line.count(separator) for line in text.split("\n")), "columns")
    rows = (_cells(line, separator) for line in io.StringIO(text))
    widths = Counter(map(len, rows))
    return max(1, max(widths, key=lambda width: widths[width] * min(width, 2), default=1))


def _split(data: bytearray, separator: str, width: int, line: int) -> list[pa.ChunkedArray]:
    """Arrow splits the lines of the usual width. The few others are split apart and put back."""
    odd: dict[int, str] = {}
    size = 0

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        nonlocal size
        odd[row.number] = row.text
        size += len(row.text) + 40  # with what a line costs to hold
        return "skip" if size <= LIMITS[_ODD] else "error"

    names = [str(place) for place in range(width)]
    block = min(max(10 * _PIECE, 2000 * line), len(data) + 1)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    finally:
        require_within(size, _ODD)
    if not odd:
        return table.columns
    extra = TextGrid.of_rows([_cells(line, separator) for line in odd.values()]).columns
    require_room(len(table) + len(odd), len(extra))
    order = np.insert(
        np.arange(len(table)),
        np.array(list(odd)) - 1 - np.arange(len(odd)),
        len(table) + np.arange(len(odd)),
    )
    blanks = [pa.chunked_array([pa.nulls(len(rows), pa.string())]) for rows in (table, odd)]
    return [
        pa.chunked_array((usual or blanks[0]).chunks + (other or blanks[1]).chunks).take(order)
        for usual, other in zip_longest(table.columns, extra)
    ]


def _refuse_open_quote(columns: list[pa.ChunkedArray], separator: str) -> None:
    """A quote that is never closed swallows the rest of the file into the last row."""
    for column in columns:
        if (cell := column[-1].as_py() or "").endswith("\n") and separator in cell:
            raise csv.Error(f"the quote on line {len(column)} is never closed")


def _line_numbers(columns: list[pa.ChunkedArray], lines: int) -> Ints:
    """The line on which each row starts. A quoted cell may span several."""
    spans = np.ones(len(columns[0]), np.intp)
    for column in columns if len(spans) < lines else []:
        spans += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    return np.cumsum(spans) - spans + 1
