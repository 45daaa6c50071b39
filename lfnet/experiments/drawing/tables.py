"""An entry of `tables:`: means of the summary, laid out by rows and columns."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd
from pydantic import Field

from lfnet.experiments.drawing.subset import Comparing, free_axes
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.drawing.wording import Wording
from lfnet.experiments.metrics import Best
from lfnet.experiments.results.comparisons import LEVEL, among_best, contenders
from lfnet.experiments.results.reader import Results
from lfnet.experiments.study import Names
from lfnet.report.typeset import TextTable, significant
from lfnet.words import listed

_MARKS = {
    "limited": ("†", "The method reached its iteration or time limit in at least one trial."),
    "missing": ("‡", "Some trials are missing."),
}
_MEAN, _DIFFERENCE, _INTERVAL, _P_VALUE = "Mean", "Difference", "95% interval", "p (Holm)"


class _Cell(NamedTuple):
    text: str = ""
    bold: bool = False


class SummaryTable(Comparing):
    """Saved as NAME.md and NAME.tex. Swept keys that it does not place are added to the rows."""

    rows: Names = Field(["method"], description="`method`, or swept keys.")
    columns: Names = Field([], description="`method`, or swept keys.")
    value: Names = Field(min_length=1, description="A metric, or several.")
    digits: int = Field(3, ge=1, le=15, description="Significant digits.")
    errors: bool = Field(False, description="Add the standard errors.")
    bold: bool = Field(True, description="Mark the best, and those not told apart from it.")
    best: Best | None = Field(None, description="Which way is better, for a metric of your own.")

    @property
    def compared(self) -> list[str]:
        return self.value

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        vocabulary.check_keys("rows", self.rows)
        vocabulary.check_keys("columns", self.columns)
        vocabulary.check_metrics("value", self.value)

    def lay_out(self, results: Results) -> TextTable:
        summary, wording = self.select(results, self.value), self.wording(results)
        across = [key for key in self.columns if key in summary]
        down = [key for key in self.rows if key in summary and key not in across]
        down = free_axes(summary, results.axes, down + across) + down
        if "method" not in down + across:
            down.append("method")
        # A comparison's figures stand beside a lone column of means, and otherwise beneath each.
        beneath = bool(self.against and (across or len(self.value) > 1))
        lines: dict[tuple[str, ...], dict[str, _Cell]] = {}
        for row, metric, part, cell in self._cells(results, summary):
            stub = [wording.value(key, row[key]) for key in down] + [part] * beneath
            heading = self._heading(wording, row, across, metric)
            lines.setdefault(tuple(stub), {})[heading if beneath or part == _MEAN else part] = cell
        headings = list(dict.fromkeys(heading for cells in lines.values() for heading in cells))
        body = [
            [
                *map(_Cell, _unrepeated(stub) if beneath else stub),
                *(cells.get(h, _Cell()) for h in headings),
            ]
            for stub, cells in lines.items()
            if any(cell.text for cell in cells.values())
        ]
        if len(across) == len(self.value) == 1 and across != ["method"]:
            key = f"{wording.label(across[0])} = "  # named once, over its first value
            headings[1:] = [heading.removeprefix(key) for heading in headings[1:]]
        return TextTable(
            caption=self.caption or self._caption(wording),
            header=[*map(wording.label, down), *[""] * beneath, *headings],
            body=[[cell.text for cell in line] for line in body],
            stubs=len(down) + beneath,
            notes=self._notes(
                wording, [cell for cells in lines.values() for cell in cells.values()]
            ),
            bold={
                (i, j) for i, line in enumerate(body) for j, cell in enumerate(line) if cell.bold
            },
            formulas=wording.formulas,
        )

    def _cells(
        self, results: Results, summary: pd.DataFrame
    ) -> Iterator[tuple[Any, str, str, _Cell]]:
        """Each row of the summary and metric, with its mean and each part of its comparison."""
        found = (
            self.comparisons(results)
            if self.against
            else pd.DataFrame({"metric": [], "p_holm": []})
        )
        compared = {metric: found[found["metric"] == metric] for metric in self.value}
        best = {
            metric: self._best(results, summary, metric, compared[metric]) for metric in self.value
        }
        models = {metric: self._model(summary[metric]) for metric in self.value}
        for index, row in summary.to_dict("index").items():
            for metric in self.value:
                mean = self._mean(row, metric, models[metric])
                yield row, metric, _MEAN, _Cell(mean, best[metric][index])
                if index in compared[metric].index:
                    for part, text in _comparison(compared[metric].loc[index]).items():
                        yield row, metric, part, _Cell(text)

    def _best(
        self, results: Results, summary: pd.DataFrame, metric: str, compared: pd.DataFrame
    ) -> pd.Series:
        """Whether each row is bold. A p-value that the table prints has the last word."""
        best = self.best or results.metric(metric).best
        if not (self.bold and best):
            return pd.Series(False, summary.index)
        marked = among_best(results, summary, metric, best)
        rows = contenders(results, summary, metric)
        p_values = compared["p_holm"].dropna()
        for _, group in rows.groupby(results.points(rows)) if len(p_values) else []:
            top = group[metric].idxmax() if best == "highest" else group[metric].idxmin()
            for reference in group.index[group["method"] == self.against]:
                for other in group.index.intersection(p_values.index):
                    if top in (reference, other):
                        marked[other if top == reference else reference] = p_values[other] >= LEVEL
        return marked

    def _heading(self, wording: Wording, row: Any, across: list[str], metric: str) -> str:
        parts = [wording.setting(across, row)] if across else []
        if len(self.value) > 1 or not parts:
            parts.append(wording.label(metric))
        return ", ".join(parts)

    def _model(self, means: pd.Series) -> str | None:
        """A typical mean, if all are so alike in size that they can share its decimals."""
        sizes = means.abs()[lambda size: size > 0]
        alike = len(sizes) and sizes.max() <= 20 * sizes.min()
        return significant(sizes.quantile(0.25, "lower"), self.digits) if alike else None

    def _mean(self, row: Any, metric: str, model: str | None) -> str:
        mean, error = row[metric], row[f"{metric}_se"]
        if pd.isna(mean):
            return _MARKS["missing"][0] if row["missing"] else ""
        text = _like(mean, model, self.digits) if model else significant(mean, self.digits)
        if self.errors and pd.notna(error):
            error *= error > 1e-12 * abs(mean)  # less is rounding
            matching = _like(error, text)
            text += f" ± {matching if float(matching) else significant(error, 1)}"
        return text + "".join(mark for column, (mark, _) in _MARKS.items() if row[column])

    def _caption(self, wording: Wording) -> str:
        results, trials = wording.results, wording.results.run.grid.trials
        subject = (
            listed(map(wording.label, self.value)) if len(self.value) <= 3 else results.spec.name
        )
        spread = " ± standard error" if self.errors else ""
        if trials == 1:
            return f"{subject}."
        if results.spec.recorded:
            return f"{subject} on one data set: mean{spread} of {trials:,} repeats."
        return f"{subject}: mean{spread} of {trials:,} trials."

    def _notes(self, wording: Wording, cells: list[_Cell]) -> list[str]:
        results, texts = wording.results, "".join(cell.text for cell in cells)
        notes = [f"{mark} {meaning}" for mark, meaning in _MARKS.values() if mark in texts]
        tested = results.run.grid.trials > 1 and not results.spec.recorded
        if self.against:
            test = "; paired t tests, Holm-corrected over the table" if tested else ""
            notes.append(
                f"Differences are from {wording.method(self.against)} on the same data{test}."
            )
        if any(cell.bold for cell in cells):
            test = f", and those not told apart from it (paired t tests, Holm, {LEVEL:.0%})"
            notes.append(f"Bold: the best{test * tested}.")
        return [*notes, *filter(None, [results.partial])]


def _unrepeated(stub: tuple[str, ...]) -> tuple[str, ...]:
    """The rows beneath a mean name only their part."""
    return stub if stub[-1] == _MEAN else (*[""] * (len(stub) - 1), stub[-1])


def _comparison(row: pd.Series) -> dict[str, str]:
    if pd.isna(row["p_holm"]):
        return {_DIFFERENCE: significant(row["difference"], 2)}
    model = significant(max(abs(row["lower"]), abs(row["upper"])), 2)
    middle, lower, upper = (_like(row[key], model) for key in ("difference", "lower", "upper"))
    interval = f"[{lower}, {upper}]" if row["lower"] < row["upper"] else ""
    p_value = "<0.001" if row["p_holm"] < 0.001 else f"{row['p_holm']:.3f}"
    return {_DIFFERENCE: middle, _INTERVAL: interval, _P_VALUE: p_value}


def _like(value: float, model: str, digits: int = 2) -> str:
    """A number with as many decimals as the text of another."""
    if "e" in model or "n" in model:
        return significant(value, digits)
    return f"{value:z.{len(model.partition('.')[2])}f}"
