"""How to read a table. This module imports nothing heavy, so that `--help` can use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import punctuation

from lfnet.errors import InputError, unknown

_SEPARATORS = {"\t", " ", *punctuation} - {'"'}
TRANSFORMS = ("difference", "log_returns", "log")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What is left as None is worked out from the file.

    columns: the signals to keep, as names or wildcard patterns.
    require_columns: whether it is an error that the file lacks one of them.
    time: the column of times, or "none" to count rows.
    run: the column that names each row's recording. By default, one called `run`.
    long: the column that names each row's signal, in a table with one reading a row.
    transpose: whether signals lie along the rows.
    sheet: the sheet of a workbook, or the variable of a `.mat` or `.npz` file.
    separator, decimal, encoding: how a text file is written. The encoding defaults to UTF-8.
    dayfirst: whether 01/02/2024 is in February.
    missing: more markers of an empty cell, as text or numbers.
    start, end: the first and last time to keep.
    resample: average over periods, such as "1h" or "W", or a number in the time's own units.
    transform: one of `TRANSFORMS`, applied last.
    """

    columns: Sequence[str] | None = None
    require_columns: bool = True
    time: str | None = None
    run: str | None = None
    long: str | None = None
    transpose: bool | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    dayfirst: bool | None = None
    missing: Sequence[str] = ()
    start: str | float | None = None
    end: str | float | None = None
    resample: str | float | None = None
    transform: str | None = None

    def __post_init__(self) -> None:
        for name in ("columns", "missing"):
            if (given := getattr(self, name)) is not None:
                items = [given] if isinstance(given, str | int | float) else given
                object.__setattr__(self, name, tuple(map(str, items)))
        for name in ("time", "run", "long", "sheet"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(given))
        if self.transform not in (None, *TRANSFORMS):
            raise unknown("transform", self.transform, TRANSFORMS)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator and self.separator not in _SEPARATORS:
            raise InputError(
                f"the separator must be tab, a space or a punctuation mark, not {self.separator!r}"
            )
