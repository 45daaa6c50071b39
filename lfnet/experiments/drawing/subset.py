"""The part of the summary that a figure or a table shows."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import Field

from lfnet.errors import InputError, unknown
from lfnet.experiments.results.reader import Results
from lfnet.experiments.specs.spec import shown
from lfnet.experiments.study import FILE_NAME, Names, as_list
from lfnet.settings import Settings, at


class NothingToDraw(InputError):
    """The run lacks the results that a figure selects, as when an option has changed the grid."""


@dataclass(frozen=True)
class Vocabulary:
    """What a spec's figures and tables may name. With a user's method, any metric may appear.

    signals: None if they are not known before the run.
    """

    keys: Collection[str]
    labels: Collection[str]
    metrics: Collection[str]
    any_metric: bool = False
    signals: Collection[str] | None = None

    def check_keys(self, field: str, keys: Iterable[str | None]) -> None:
        _check(field, "key", keys, self.keys)

    def check_labels(self, field: str, labels: Iterable[str | None]) -> None:
        _check(field, "method label", labels, self.labels)

    def check_signals(self, field: str, names: Iterable[str]) -> None:
        if self.signals is not None:
            _check(field, "signal", names, self.signals)

    def check_metrics(self, field: str, metrics: Iterable[str | None]) -> None:
        _check(field, "metric", [] if self.any_metric else metrics, self.metrics)


def _check(field: str, kind: str, names: Iterable[str | None], known: Collection[str]) -> None:
    for name in names:
        if name is not None and name not in known:
            with at(field):
                raise unknown(kind, name, dict.fromkeys(known))


def as_text(value: Any) -> str:
    """A swept value as a heading."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


class Subset(Settings):
    """The keys that figures and tables share."""

    name: str | None = Field(None, pattern=FILE_NAME)
    caption: str = ""
    where: dict[str, Any] = Field({}, description="Show only these values of swept keys.")
    only: Names = Field([], description="Show only the methods with these labels.")
    without: Names = Field([], description="Leave out the methods with these labels.")

    def check(self, vocabulary: Vocabulary) -> None:
        """Raise `InputError`, before any work starts, if this names what the spec lacks."""
        vocabulary.check_keys("where", self.where)
        vocabulary.check_labels("only", self.only)
        vocabulary.check_labels("without", self.without)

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


def free_axes(rows: pd.DataFrame, axes: list[str], shown: list[str]) -> list[str]:
    """The fewest further axes, in order, that with those `shown` tell the rows' points apart."""
    free: list[str] = []
    for axis in axes:
        known = list(dict.fromkeys(["method", *shown, *free]))
        if axis not in known and (rows.groupby(known, dropna=False)[axis].nunique() > 1).any():
            free.append(axis)
    return free
