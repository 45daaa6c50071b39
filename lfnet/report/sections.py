"""One part of what a fit has to say. The terminal and the page both show these."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from lfnet.report.typeset import TextTable
from lfnet.words import cell, printable

_MOST_ROWS = 30


@dataclass(frozen=True, eq=False)
class Section:
    """A title over sentences and a table. `guide` tells a newcomer how to read them."""

    title: str
    lines: Sequence[str] = ()
    table: pd.DataFrame | None = None
    guide: str = ""

    def __bool__(self) -> bool:
        return bool(self.lines) or (self.table is not None and not self.table.empty)

    def typeset(self, most: int) -> TextTable | None:
        """The first `most` rows of the table. Times in seconds are not rounded."""
        if self.table is None or self.table.empty:
            return None
        columns = [
            [f"{x:.15g}" if name == "time" and isinstance(x, float) else cell(x) for x in values]
            for name, values in self.table.head(most).items()
        ]
        texts = tuple(i for i, kind in enumerate(self.table.dtypes) if kind.kind not in "iuf")
        more = [f"... and {len(self.table) - most:,} more"] * (len(self.table) > most)
        body = list(map(list, zip(*columns, strict=True)))
        return TextTable("", list(map(str, self.table.columns)), body, 0, more, texts)

    def __str__(self) -> str:
        table = self.typeset(_MOST_ROWS)
        rows = filter(None, table.plain(width=10_000).splitlines()) if table else ()
        return "\n  ".join([self.title, *map(printable, self.lines), *rows])
