"""The part of the summary that a figure or a table shows."""

import logging
from abc import ABC, abstractmethod
from typing import Any

import pandas as pd
from pydantic import Field

from lfnet.errors import InputError
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.drawing.wording import Wording, check_formula, formulas
from lfnet.experiments.results.comparisons import differences
from lfnet.experiments.results.reader import Results
from lfnet.experiments.specs.spec import Spec, shown
from lfnet.experiments.specs.style import Style
from lfnet.experiments.study import FILE_NAME, Names, as_list
from lfnet.settings import Settings, at


class NothingToDraw(InputError):
    """The run lacks the results that a figure selects, as when an option has changed the grid."""


class Subset(Settings):
    """The keys that figures and tables share."""

    name: str | None = Field(None, pattern=FILE_NAME)
    caption: str = ""
    where: dict[str, Any] = Field({}, description="Show only these values of swept keys.")
    only: Names = Field([], description="Show only the methods with these labels.")
    without: Names = Field([], description="Leave out the methods with these labels.")
    style: Style = Style()

    def check(self, vocabulary: Vocabulary) -> None:
        """Raise `InputError`, before any work starts, if this names what the spec lacks."""
        vocabulary.check_keys("where", self.where)
        vocabulary.check_labels("only", self.only)
        vocabulary.check_labels("without", self.without)

    def check_style(self, spec: Spec) -> None:
        with at("style"):
            for formula in self._formulas(spec):
                check_formula(formula)

    def wording(self, results: Results) -> Wording:
        style = results.spec.style.changed_by(self.style)
        return Wording(results, style, self._formulas(results.spec))

    def _formulas(self, spec: Spec) -> tuple[str, ...]:
        own = [text for key, text in self if text and key.endswith(("caption", "_label"))]
        labels = [method["label"] for method in spec.methods]
        return formulas(spec.style.changed_by(self.style), [*own, *labels])

    def select(self, results: Results, metrics: list[str]) -> pd.DataFrame:
        """The chosen rows of the summary, with empty columns for metrics that are not in it."""
        rows = results.summary
        for key, wanted in self.where.items():
            if key in rows:
                # A column that mixes numbers with words is read as text.
                values = as_list(wanted)
                rows = rows[rows[key].isin([*values, *(str(shown(value)) for value in values)])]
        if self.only:
            rows = rows[rows["method"].isin(self.only)]
        rows = rows[~rows["method"].isin(self.without)]
        columns = [name + suffix for name in metrics for suffix in ("", "_se")]
        rows = rows.reindex(columns=list(dict.fromkeys([*rows, *columns])))
        if metrics and rows[metrics].isna().all(axis=None) and not results.partial:
            note = "A figure or table is empty: none of the results it selects has %s."
            logging.getLogger("lfnet").warning(note, " or ".join(metrics))
        return rows


class Comparing(Subset, ABC):
    """A figure or table that can show paired differences."""

    against: str | None = Field(None, description="Compare with the method of this label.")

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        vocabulary.check_labels("against", [self.against])

    @property
    @abstractmethod
    def compared(self) -> list[str]:
        """The metrics that it shows."""

    def comparisons(self, results: Results) -> pd.DataFrame:
        """The rows of `comparisons.csv`, indexed as the summary is."""
        assert self.against
        rows, parts = self.select(results, []), []
        for metric in dict.fromkeys(self.compared):
            names = rows[[*results.axes, "method"]].assign(against=self.against, metric=metric)
            parts.append(names.join(differences(results, rows, metric, self.against), how="inner"))
        return pd.concat(parts)


def free_axes(rows: pd.DataFrame, axes: list[str], shown: list[str]) -> list[str]:
    """The fewest further axes, in order, that with those `shown` tell the rows' points apart."""
    free: list[str] = []
    for axis in axes:
        known = list(dict.fromkeys(["method", *shown, *free]))
        if axis not in known and (rows.groupby(known, dropna=False)[axis].nunique() > 1).any():
            free.append(axis)
    return free
