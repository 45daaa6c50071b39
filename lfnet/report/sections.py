"""One part of what a fit has to say. The terminal and the page both show these."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from lfnet.report.typeset import TextTable
from lfnet.words import cell, printable

if TYPE_CHECKING:
    from lfnet.report.charts.chart import Chart

_MOST_ROWS = 12
_NAMING = ("source", "target", "first", "second", "signal", "with", "follower", "follows", "leader")


@dataclass(frozen=True, eq=False)
class Section:
    """A title over sentences, charts and a table. `guide` tells a newcomer how to read them.

    file: the stem of the CSV file that has all of the table's rows.
    charts: is called only for the page. A section of nothing else is not printed.
    """

    title: str
    lines: Sequence[str] = ()
    table: pd.DataFrame | None = None
    guide: str = ""
    file: str = ""
    charts: Callable[[], Iterable["Chart"]] = tuple

    def __bool__(self) -> bool:
        return bool(self.lines) or (self.table is not None and not self.table.empty)

    def typeset(self, most: int) -> TextTable | None:
        """The table, cut to `most` rows if a file has them. Times in seconds are not rounded."""
        if self.table is None or self.table.empty:
            return None
        shown = self.table.head(most) if self.file and len(self.table) > most + 1 else self.table
        columns = [
            [f"{x:.15g}" if name == "time" and isinstance(x, float) else cell(x) for x in values]
            for name, values in shown.items()
        ]
        texts = tuple(i for i, kind in enumerate(shown.dtypes) if kind.kind not in "iuf")
        rest = len(self.table) - len(shown)
        more = [f"... and {rest:,} more in {self.file}.csv"] * bool(rest)
        body = list(map(list, zip(*columns, strict=True)))
        return TextTable("", list(map(str, shown.columns)), body, 0, more, texts=texts)

    def signals(self, most: int) -> list[list[str]]:
        """The signals that each of the table's first rows is about."""
        assert self.table is not None
        return self.table.filter(_NAMING).head(most + 1).to_numpy().tolist()

    def __str__(self) -> str:
        table = self.typeset(_MOST_ROWS)
        rows = filter(None, table.plain(width=10_000).splitlines()) if table else ()
        return "\n  ".join([self.title, *map(printable, self.lines), *rows])
