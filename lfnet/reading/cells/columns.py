"""What each column of a table holds: times, row numbers, signals or text."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from lfnet.arrays import Floats
from lfnet.errors import InputError, unknown
from lfnet.reading.cells.dates import is_moment, parse_moments, past_midnight
from lfnet.reading.cells.numerals import MARKERS, decimal_mark, is_number, parse_numbers
from lfnet.reading.cells.numeric_dates import (
    joined_parts,
    packed_dates,
    part_columns,
    serial_dates,
    unix_dates,
)
from lfnet.reading.options import ReadOptions

_UNIT = r"([ _]?[(\[].*[)\]]|[ _](s|ms|us|ns|sec|min|h|utc))?"
_DATE_NAME = re.compile(r"date|datum|fecha|dates|day|month|period", re.IGNORECASE)
_TIME_NAME = re.compile(
    rf"(time|date|date[ _/]?time|time[ _]?(stamp|period|step|point)|datum|zeit|fecha){_UNIT}",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(
    rf"((step|frame|sample|tick|second|sec|minute|hour|day|week|month|year|time)s?"
    rf"|period|epoch|elapsed|millis|micros|ms|ts){_UNIT}",
    re.IGNORECASE,
)
_ROW_NAME = re.compile(r"|unnamed: \d+|index|idx|id|row|no\.?|nr\.?|obs|#|level_0", re.IGNORECASE)
_SHORT_NAME = re.compile(rf"[tkni]{_UNIT}", re.IGNORECASE)
_TIME_WORD = re.compile(r"(\b|_)(time|timestamp|date|datum|zeit)(\b|_)", re.IGNORECASE)
_SAMPLE = 200


def names_time(name: str) -> bool:
    """Whether a column of this name is likely to hold times."""
    return bool(_TIME_NAME.fullmatch(name) or _COUNTER_NAME.fullmatch(name) or name == "t")


def counts(values: Floats, tolerance: float = 0.35) -> bool:
    """Whether numbers move in equal steps, apart from repeats, restarts and a few skips."""
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        steps = steps[(steps != 0) & (values[1:] != values[:1])]
        if len(steps) < max(min(4, len(values) - 1), 1):
            return False
        step = np.median(steps)
        switch = len(values) > 4 and np.ptp(values) == abs(step)
        return bool(np.mean(np.abs(steps / step - 1) <= tolerance) >= 0.8) and not switch


def _is_ramp(values: Floats) -> bool:
    """Whether numbers keep to a sloping line, but for rounding or a clock's jitter."""
    if len(values) < 10:
        return False
    with np.errstate(all="ignore"):
        step = (values[-1] - values[0]) / (len(values) - 1)
        if not abs(values[1] - values[0] - step) < 0.2 * abs(step):
            return False
        return bool(np.ptp(values - step * np.arange(len(values))) < 0.2 * abs(step))


def _orders_rows(values: Floats, *, loosely: bool) -> bool:
    """Whether numbers could be times that are unevenly spaced, or even but shuffled."""
    distinct, steps = np.unique(values), np.diff(values)
    if not loosely:
        return len(distinct) == len(values) > 4 and bool(
            (steps > 0).all() or counts(distinct, 1e-6)
        )
    if len(distinct) < min(3, len(values)):
        return False
    one_way = max((steps >= 0).sum(), (steps <= 0).sum()) >= 0.9 * len(steps)
    on_grid = len(distinct) == len(values) or (distinct % 1 == 0).all()
    return bool(one_way or (on_grid and counts(distinct, 1e-6)))


@dataclass
class Columns:
    """The columns of a table that have not been given a role yet.

    The frame's index labels the rows in messages. `decimal` is the mark to assume where the cells
    prove none. `from_file` lets an unnamed first column count as time when it rises evenly.
    """

    frame: pd.DataFrame
    options: ReadOptions
    decimal: str | None = None
    from_file: bool = False
    unused: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.unused = list(self.frame.columns)

    def take(self, name: str) -> pd.Series:
        """Give a column a role."""
        if name not in self.unused:
            raise unknown("column", name, self.unused)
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
            values, others = parse_numbers(_arrow(column), self._mark, self.options.missing)
        except InputError as error:
            raise InputError(f"column {name!r}: {error}") from None
        numeric = np.count_nonzero(~np.isnan(values))
        if others.any() and (required or numeric >= min(others.sum(), len(values) / 10)):
            remedy = "correct it, or give --missing with that text if it marks an empty cell"
            raise self.fault(name, others, "{} is not a number; " + remedy)
        return values if required or (numeric and not others.any()) else None

    def take_times(self) -> pd.Index | None:
        """Find the times, in one column or spread over several. Other counters are set aside."""
        if self.options.time is not None:
            if self.options.time.lower() == "none" and self.options.time not in self.unused:
                return None
            return self._alone(self._times(self.options.time))
        dated = [name for name in self.unused if self._holds_moments(name)]
        dated.sort(key=lambda name: not names_time(name))
        if dated:
            self._refuse_side_by_side(dated)
            return self._with_clock(dated)
        if (times := self._calendar()) is not None:
            return times
        for name in self.unused[:3] if self.from_file else []:
            if (values := self._tried(name)) is not None and _are_packed_dates(values):
                return self._with_clock([name])
        for name in sorted(self.unused, key=lambda name: not _TIME_NAME.fullmatch(name)):
            if self._is_clock(name):
                return self._times(name)
        return None

    def take_counters(self, times: pd.Index | None) -> dict[str, Floats]:
        """Set aside the columns that only number the rows or repeat the time."""
        counters = {}
        dated = isinstance(times, pd.DatetimeIndex)
        parts = {name: part for part, name in part_columns(self.unused if dated else ()).items()}
        for name in list(self.unused):
            named = _ROW_NAME.fullmatch(name) or names_time(name)
            if not (named or name in parts or self._may_count(name)):
                continue
            if (values := self.numbers(name)) is None:
                continue
            if name in parts and np.array_equal(values, getattr(times, parts[name], ())):
                idle = True
            elif named:
                shuffled = len(np.unique(values)) == len(values) and counts(np.sort(values), 0)
                idle = shuffled or counts(values)
            else:
                idle = _is_ramp(values) or (bool(_TIME_WORD.search(name)) and counts(values))
            if idle:
                counters[self.take(name).name] = values
        return counters

    def _tried(self, name: str) -> Floats | None:
        """The numbers of a column that may yet be left out, so that its faults do not matter."""
        with suppress(InputError):
            return self.numbers(name)
        return None

    def _may_count(self, name: str) -> bool:
        """Loggers put their counters first. A column that was asked for is a signal."""
        if not self.from_file or self.options.columns:
            return False
        return name in self.unused[:3] or bool(_TIME_WORD.search(name))

    @cached_property
    def _numeric(self) -> dict[str, Floats]:
        """The columns that already have a numeric type, converted in one go."""
        typed = [dtype.kind in "biuf" for dtype in self.frame.dtypes]
        block = self.frame if all(typed) else self.frame.loc[:, typed]
        return dict(zip(block.columns, block.to_numpy(float, na_value=np.nan).T, strict=True))

    @cached_property
    def _mark(self) -> str | None:
        texts = [name for name, kind in self.frame.dtypes.items() if kind.kind in "OU"]
        cells = (cell for name in texts[:50] for cell in self._sample(name))
        return self.options.decimal or decimal_mark(cells) or self.decimal

    def _sample(self, name: str, size: int = _SAMPLE) -> list[str]:
        """Cells from all along a column, without the empty ones."""
        column = self.frame[name].array
        cells = (str(cell).strip(' \t"') for cell in column[:: 1 + len(column) // size].tolist())
        return [cell for cell in cells if cell.lower() not in MARKERS]

    def _is_text(self, name: str) -> bool:
        """A quick look that spares a long column of words from being parsed."""
        if len(self.frame) < 50 * _SAMPLE or not (cells := self._sample(name)):
            return False
        return not any(is_number(cell) or cell.lower() in ("true", "false") for cell in cells)

    def _holds_moments(self, name: str) -> bool:
        if name in self._numeric:
            return False
        column = self.frame[name].array
        if column.dtype.kind in "Mm" or isinstance(column.dtype, pd.PeriodDtype):
            return True
        if is_number(first := str(column[0])) and not is_moment(first):
            return False
        cells = self._sample(name, 12)
        return 2 * sum(map(is_moment, cells)) > len(cells)

    def _is_clock(self, name: str) -> bool:
        """Whether a numeric column is the time, judged by its name, its place and its steps."""
        first = name == next((n for n in self.unused if not _ROW_NAME.fullmatch(n)), None)
        named, short = _COUNTER_NAME.fullmatch(name), _SHORT_NAME.fullmatch(name)
        worded = self.from_file and _TIME_WORD.search(name)
        if not (
            _TIME_NAME.fullmatch(name) or named or short or worded or (first and self.from_file)
        ):
            return False
        values = self.numbers(name) if names_time(name) else self._tried(name)
        if values is None or np.isnan(values).mean() > 0.5:
            return False
        if _TIME_NAME.fullmatch(name):
            return True
        if not (named or short):
            even = len(values) > 4 and counts(values, 0.35 if worded else 1e-6)
            return _is_ramp(values) or (even and bool(worded or np.diff(values).all()))
        with np.errstate(invalid="ignore"):
            return counts(values) or (first and _orders_rows(values, loosely=bool(named)))

    def _times(self, name: str) -> pd.Index:
        column = self.take(name)
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        elif column.dtype.kind not in "Mm" and self._holds_moments(name):
            column = parse_moments(column.reset_index(drop=True), self.options.dayfirst)
        elif column.dtype.kind not in "Mm":
            column = pd.Series(self.numbers(name, required=True)).replace([np.inf, -np.inf], np.nan)
            if (dates := packed_dates(column.to_numpy())) is not None:
                column = dates
            elif self.from_file and column.min() > 1e8:
                column = unix_dates(column)
            elif _DATE_NAME.fullmatch(name):
                column = serial_dates(column)
        if column.isna().any():
            remedy = "correct it, remove the row, or give --time none to count rows"
            raise self.fault(name, column.isna(), "{} is not a time; " + remedy)
        if column.dtype.kind == "f" and (column % 1 == 0).all() and column.abs().max() < 2**62:
            column = column.astype(np.int64)
        return pd.Index(column.to_numpy() if column.dtype.kind in "if" else column).rename(
            None if _ROW_NAME.fullmatch(name) else name
        )

    def _with_clock(self, dated: list[str]) -> pd.Index:
        """The first column of dates, plus the time of day where that has a column of its own."""
        clocks = [name for name in dated if self._holds_clock(name)]
        times = self._times(next((name for name in dated if name not in clocks), dated[0]))
        if isinstance(times, pd.DatetimeIndex) and (times == times.normalize()).all():
            hours = [name for name in self.unused if name.lower() == "hour"]
            if clocks:
                return (times + self._times(clocks[0])).rename(times.name)
            if hours and times.has_duplicates and (hour := self._times(hours[0])).dtype.kind == "i":
                return (times + pd.to_timedelta(hour.to_numpy() % 25, "h")).rename(times.name)
        return self._alone(times)

    @staticmethod
    def _alone(times: pd.Index) -> pd.Index:
        """Times that no other column completes."""
        return pd.Index(past_midnight(pd.Series(times))) if times.dtype.kind == "m" else times

    def _refuse_side_by_side(self, dated: list[str]) -> None:
        """Tables that were pasted next to each other, each with its own dates, do not line up."""
        places = sorted(self.unused.index(name) for name in dated if not self._holds_clock(name))
        if len(places) < 2:
            return
        first, second = (self.unused[place] for place in places[:2])
        sides = self.unused[places[0] + 1 : places[1]], self.unused[places[1] + 1 :]
        if all(any(self._holds_numbers(name) for name in side) for side in sides):
            mine, theirs = (self.frame[name].astype(str).str.strip() for name in (first, second))
            if (differ := (mine != theirs) & (theirs != "") & theirs.notna()).any():
                raise self.fault(
                    second,
                    differ,
                    "{} differs from the row's first date, as in tables side by side; join them "
                    "on one column of dates, or name the one for all signals with --time",
                )

    def _holds_numbers(self, name: str) -> bool:
        return any(map(is_number, self._sample(name, 12)))

    def _holds_clock(self, name: str) -> bool:
        cells = self._sample(name, 12)
        return bool(cells) and re.match(r"(\d+ days?,? )?\d+:", cells[0]) is not None

    def _calendar(self) -> pd.Index | None:
        """Dates from columns called year, month and so on."""
        names = part_columns(self.unused)
        if not (found := joined_parts({part: self.frame[name] for part, name in names.items()})):
            return None
        dates, parts = found
        for part in parts:
            self.take(names[part])
        return pd.Index(dates, name="date")


def _are_packed_dates(values: Floats) -> bool:
    """Judged without the column's name, so a few numbers that happen to fit are not enough."""
    return (dates := packed_dates(values)) is not None and dates.nunique() > 12


def _arrow(column: pd.Series) -> pa.Array:
    if not isinstance(column.dtype, pd.ArrowDtype):
        column = column.astype("string[pyarrow]")
    return pa.chunked_array(pa.array(column.array)).cast(pa.string()).combine_chunks()
