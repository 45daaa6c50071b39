"""The columns of a table, read as numbers or labels, with messages that name a faulty cell."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from lfnet.arrays import Floats, Mask
from lfnet.errors import InputError, unknown
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.cells.numerals import (
    FLAG,
    MARKERS,
    decimal_mark,
    is_number,
    parse_numbers,
    unflagged,
    without_words,
)
from lfnet.reading.names import require_distinct, told_apart
from lfnet.reading.options import WAY_OUT, ReadOptions

_SAMPLE = 200


@dataclass
class Columns:
    """The columns of a table that have not been given a role yet.

    The frame's index labels the rows in messages. `decimal` is the mark to assume where the cells
    prove none. `from_file` lets an unnamed first column count as time when it rises evenly.
    `notes` gathers what was left out or repaired.
    """

    frame: pd.DataFrame
    options: ReadOptions
    decimal: str | None = None
    from_file: bool = False
    notes: list[str] = field(default_factory=list)
    unused: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self._given = self.frame.columns.tolist()
        self.unused = told_apart(self._given)
        if self.unused != self._given:
            self.frame = self.frame.set_axis(self.unused, axis=1)

    def require_one(self, names: Collection[str], *, or_copies: bool = False) -> None:
        """Refuse to use a column whose name is repeated, unless `or_copies` and they all agree."""
        if len(set(self._given)) == len(self._given):
            return
        places = pd.Series(range(len(self._given)), self._given)
        for name in set(places.index[self.frame.columns.isin(names)]):
            twins = self.frame.iloc[:, places[[name]]].astype(str)
            if not (or_copies and (twins.nunique(axis=1) == 1).all()):
                require_distinct(self._given, name)

    def take(self, name: str) -> pd.Series:
        """Give a column a role."""
        if name not in self.unused:
            raise unknown("column", name, self.unused)
        self.require_one([name], or_copies=True)
        self.unused.remove(name)
        return self.frame[name]

    def labels(self, name: str, what: str) -> pd.Series:
        """A column that names something on every row."""
        column = self.take(name)
        if not types.is_numeric_dtype(column):
            column = column.astype("string").str.strip(' "').replace("", None)
        if column.isna().any():
            raise self.fault(name, column.isna(), f"no {what} is named; fill in the cell")
        return column

    def fault(self, name: str, where: np.ndarray | pd.Series, message: str) -> InputError:
        """An error at the first row where `where` holds. `{}` stands for the cell."""
        row = int(np.argmax(where))
        place = f"{self.frame.index.name or 'row'} {self.frame.index[row]}, column {name!r}"
        return InputError(f"{place}: {message.format(repr(str(self.frame[name].iloc[row])[:40]))}")

    def numbers(self, name: str, *, required: bool = False) -> Floats | None:
        """The column as numbers, or None if it is mostly something else."""
        if name in self._numeric:
            return self._numeric[name]
        column = self.frame[name]
        if types.is_complex_dtype(column):
            raise InputError(f"column {name!r} is complex; give its real and imaginary parts")
        if not required and self._is_text(name):
            return None
        try:
            values, others = self._parse(name)
        except InputError as error:
            raise InputError(f"column {name!r}: {error}") from None
        numeric = np.count_nonzero(~np.isnan(values))
        if others.any() and (required or numeric >= min(others.sum(), len(values) / 10)):
            remedy = "correct it, or give --missing with that text if it marks an empty cell"
            remedy += f", or {WAY_OUT}" if self.frame.index.name == "line" else ""
            raise self.fault(name, others, "{} is not a number; " + remedy)
        return values if required or (numeric and not others.any()) else None

    def tried(self, name: str) -> Floats | None:
        """The numbers of a column that may yet be left out, so that its faults do not matter."""
        with suppress(InputError):
            return self.numbers(name)
        return None

    def _parse(self, name: str) -> tuple[Floats, Mask]:
        text = _arrow(self.frame[name])
        values, others = parse_numbers(text, self._mark, self.options.missing)
        if others.any() and pc.all(pc.match_substring_regex(text.filter(others), FLAG)).as_py():
            text = pc.replace_substring_regex(text, FLAG, r"\1")
            values, others = parse_numbers(text, self._mark, self.options.missing)
            self.notes.append("Flags after numbers, such as the p of 12.3 p, are ignored.")
        if others.any() and np.isnan(values).all():
            return parse_numbers(without_words(text), self._mark, self.options.missing)
        return values, others

    @cached_property
    def _numeric(self) -> dict[str, Floats]:
        """The columns that already have a numeric type, converted in one go."""
        typed = [dtype.kind in "biuf" for dtype in self.frame.dtypes]
        block = self.frame if all(typed) else self.frame.loc[:, typed]
        return dict(zip(block.columns, block.to_numpy(float, na_value=np.nan).T, strict=True))

    @cached_property
    def _mark(self) -> str | None:
        texts = [name for name, kind in self.frame.dtypes.items() if kind.kind in "OU"]
        cells = (cell for name in texts[:50] for cell in self.sample(name))
        return self.options.decimal or decimal_mark(cells) or self.decimal

    def sample(self, name: str, size: int = _SAMPLE) -> list[str]:
        """Cells from all along a column, without the empty ones."""
        column = self.frame[name].array
        picked = column.take(np.arange(0, len(column), 1 + len(column) // size))
        cells = (str(cell).strip(' \t"') for cell in picked.tolist())
        return [cell for cell in cells if cell.lower() not in MARKERS]

    def _is_text(self, name: str) -> bool:
        """A quick look that spares a long column of words from being parsed."""
        if len(self.frame) < 50 * _SAMPLE or not (cells := self.sample(name)):
            return False
        cells = without_words(pa.array(cells, pa.string())).to_pylist()
        return not any(
            is_number(unflagged(cell)) or cell.lower() in ("true", "false") for cell in cells
        )

    def holds_moments(self, name: str) -> bool:
        """Whether the column holds dates or clock times."""
        if name in self._numeric:
            return False
        column = self.frame[name].array
        if column.dtype.kind in "Mm" or isinstance(column.dtype, pd.PeriodDtype):
            return True
        if is_number(first := str(column[0])) and not is_moment(first):
            return False
        cells = self.sample(name, 12)
        return 2 * sum(map(is_moment, cells)) > len(cells)

    def holds_numbers(self, name: str) -> bool:
        """Whether a few cells include a number."""
        return any(map(is_number, self.sample(name, 12)))

    def holds_clock(self, name: str) -> bool:
        """Whether the column holds times of day, or durations."""
        cells = self.sample(name, 12)
        return bool(cells) and re.match(r"(\d+ days?,? )?\d+:", cells[0]) is not None


def _arrow(column: pd.Series) -> pa.Array:
    if not isinstance(column.dtype, pd.ArrowDtype):
        column = column.astype("string[pyarrow]")
    return pa.chunked_array(pa.array(column.array)).cast(pa.string()).combine_chunks()
