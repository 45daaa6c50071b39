"""An entry of `tables:`: means of the summary, laid out by rows and columns."""

from typing import Any

import pandas as pd
from pydantic import Field

from lfnet.experiments.drawing.subset import Subset, Vocabulary, as_text, free_axes
from lfnet.experiments.results.reader import Results
from lfnet.experiments.study import Names
from lfnet.report.typeset import TextTable, significant

_MARKS = {
    "limited": ("†", "The method reached its iteration or time limit in at least one trial."),
    "missing": ("‡", "Some trials are missing."),
}


class SummaryTable(Subset):
    """Saved as NAME.md and NAME.tex. Swept keys that it does not place are added to the rows."""

    rows: Names = Field(["method"], description="`method`, or swept keys.")
    columns: Names = Field([], description="`method`, or swept keys.")
    value: Names = Field(min_length=1, description="A metric, or several.")
    digits: int = Field(3, ge=1, le=15, description="Significant digits.")
    errors: bool = Field(False, description="Add the standard errors.")

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        vocabulary.check_keys("rows", self.rows)
        vocabulary.check_keys("columns", self.columns)
        vocabulary.check_metrics("value", self.value)

    def lay_out(self, results: Results) -> TextTable:
        summary = self.select(results, self.value)
        across = [key for key in self.columns if key in summary]
        down = [key for key in self.rows if key in summary and key not in across]
        down = free_axes(summary, results.axes, down + across) + down
        if "method" not in down + across:
            down.append("method")
        lines: dict[tuple[str, ...], dict[str, str]] = {}
        for row in summary.to_dict("records"):
            cells = lines.setdefault(tuple(as_text(row[key]) for key in down), {})
            for metric in self.value:
                cells[self._heading(results, row, across, metric)] = self._cell(row, metric)
        headings = list(dict.fromkeys(heading for cells in lines.values() for heading in cells))
        body = [
            [*stub, *(cells.get(heading, "") for heading in headings)]
            for stub, cells in lines.items()
            if any(cells.values())
        ]
        marked = "".join(cell for line in body for cell in line[len(down) :])
        notes = [f"{mark} {meaning}" for mark, meaning in _MARKS.values() if mark in marked]
        if len(across) == len(self.value) == 1 and across != ["method"]:
            key = f"{results.label(across[0])} = "  # named once, over its first value
            headings[1:] = [heading.removeprefix(key) for heading in headings[1:]]
        return TextTable(
            caption=self.caption or self._caption(results),
            header=[*map(results.label, down), *headings],
            body=body,
            stubs=len(down),
            notes=[*notes, *filter(None, [results.partial])],
        )

    def _heading(self, results: Results, row: Any, across: list[str], metric: str) -> str:
        parts = [
            row[key] if key == "method" else f"{results.label(key)} = {as_text(row[key])}"
            for key in across
        ]
        if len(self.value) > 1 or not parts:
            parts.append(results.label(metric))
        return ", ".join(parts)

    def _cell(self, row: Any, metric: str) -> str:
        mean, error = row[metric], row[f"{metric}_se"]
        if pd.isna(mean):
            return _MARKS["missing"][0] if row["missing"] else ""
        text = significant(mean, self.digits)
        if self.errors and pd.notna(error):
            text += f" ± {significant(error, 2)}"
        return text + "".join(mark for column, (mark, _) in _MARKS.items() if row[column])

    def _caption(self, results: Results) -> str:
        trials = results.run.grid.trials
        subject = results.label(self.value[0]) if len(self.value) == 1 else results.spec.name
        spread = " ± standard error" if self.errors else ""
        return f"{subject}: mean{spread} of {trials:,} trials" if trials > 1 else subject
