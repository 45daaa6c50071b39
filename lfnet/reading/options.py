"""How to read a table. This module imports nothing heavy, so that `--help` can use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import punctuation

from lfnet.errors import InputError, unknown
from lfnet.options import Options, option

_SEPARATORS = {"\t", " ", *punctuation} - {'"'}
WAY_OUT = "say where the table is with --header-line, --first-line and --last-line"
TRANSFORMS = ("difference", "log_returns", "log")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """What is left as None is worked out from the file."""

    columns: Sequence[str] | None = option(None, "The signals to use; * matches any text.", "A,B")
    require_columns: bool = option(True, "Refuse a file that lacks one of them.", flag="")
    time: str | None = option(None, "The column of times, or `none` to count rows.", "COLUMN")
    run: str | None = option(None, "The column that tells recordings apart.", "COLUMN")
    long: str | None = option(None, "In a long table, the column of signal names.", "COLUMN")
    transpose: bool | None = option(None, "Signals run along the rows.")
    sheet: str | None = option(None, "The sheet, variable, JSON key or zipped file.", "NAME")
    header_line: int | None = option(None, "The line of names, or 0 for none.", "N", least=0)
    first_line: int | None = option(None, "The first line of data.", "N", least=1)
    last_line: int | None = option(None, "The last line of data.", "N", least=1)
    separator: str | None = option(None, "What stands between cells.", "TEXT")
    decimal: str | None = option(None, "The decimal mark.", "TEXT")
    encoding: str | None = option(None, "The text encoding, if not UTF-8, such as cp1252.", "NAME")
    dayfirst: bool | None = option(None, "01/02 is the first of February.")
    missing: Sequence[str] = option((), "A further mark for an empty cell.", "TEXT")
    start: str | float | None = option(None, "The first time to use.", "TIME")
    end: str | float | None = option(None, "The last time to use.", "TIME")
    resample: str | float | None = option(
        None, "Average over periods such as 1h or W, or a number in the time's units.", "PERIOD"
    )
    transform: str | None = option(None, "difference, log_returns or log; applied last.", "NAME")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("time", "run", "long", "sheet"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(given))
        first = self.first_line or (self.header_line or 0) + 1
        if not (self.header_line or 0) < first <= (self.last_line or first):
            raise InputError("--header-line, --first-line and --last-line must rise in that order")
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
