"""An output folder's CSV files, as figures and tables read them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.experiments.metrics import Metric
from lfnet.experiments.results.export import export
from lfnet.experiments.results.folder import (
    STORE,
    Busy,
    Run,
    csv_files,
    read_run,
    read_spec_copy,
    reserved,
    rewriting,
)
from lfnet.experiments.results.store import copy_of_store
from lfnet.experiments.specs.spec import Spec, in_words
from lfnet.experiments.study import Progress
from lfnet.report.csv import unguarded

_NAMES = ("method", "source", "target", "signal", "error")
_COUNTS = ["count", "missing", "failed", "limited"]


@dataclass(frozen=True)
class Results:
    """The CSV files in `folder`, and the spec and run that made them."""

    folder: Path
    spec: Spec
    run: Run

    @property
    def axes(self) -> list[str]:
        """The swept keys, which are the first columns of every table."""
        return self.run.grid.axes

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each point and method: counts, and each METRIC, METRIC_se and METRIC_count."""
        table = self._read("summary.csv", [*self.axes, "method"], [*_COUNTS, "seconds_count"])
        if table.empty:
            raise self._damaged("summary.csv")
        measured = _measured(table)
        self._to_numbers("summary.csv", table, [*measured, *(f"{m}_se" for m in measured)])
        if self.spec.recorded:
            errors = [f"{name}_se" for name in measured]
            table[errors] = table[errors].replace(0, np.nan)
        return table

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each point, trial and method."""
        table = self._read("trials.csv", [*self.axes, "method", "status", "seconds"], ["trial"])
        self._to_numbers("trials.csv", table, [name for name in self.metrics if name in table])
        if len(table) < self.summary["count"].sum():
            raise self._damaged("trials.csv")
        return table

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """A row for each point, trial, method and limit on its solver's iterations."""
        return self._read("convergence.csv", [*self.axes, "method"], ["trial", *Progress._fields])

    def detail(self, name: str) -> pd.DataFrame:
        """The tables of this name from trial 0, behind `point`, the swept keys and `method`."""
        return self._read(f"details/{name}.csv", ["method"], ["point"])

    @property
    def metrics(self) -> list[str]:
        """The metrics that were measured."""
        return _measured(self.summary)

    def metric(self, name: str) -> Metric:
        if name in self.run.meanings:
            return Metric(in_words(name), self.run.meanings[name])
        return self._known.get(name, Metric(in_words(name)))

    @property
    def partial(self) -> str:
        """A sentence on the results that are missing, or nothing."""
        done, failed = self.summary[["count", "failed"]].sum().astype(int)
        if (missing := self.run.grid.size - done) <= 0:
            return ""
        because = f", of which {failed:,} failed" if failed else ""
        return f"Partial run: {missing:,} of {self.run.grid.size:,} results are missing{because}."

    def points(self, rows: pd.DataFrame) -> Ints:
        """Each row's point, numbered as they first appear in the summary, or -1."""
        return self._points.get_indexer(self._settings(rows))

    def methods(self, labels: pd.Series | list[str]) -> Ints:
        """Each label's position among the summary's methods, or -1."""
        return pd.Index(self.summary["method"].unique()).get_indexer(labels)

    def values(self, metric: str) -> Floats:
        """(trials, points, methods), with NaN for what is missing. Position -1 is all NaN."""
        trials, points, methods = self._places
        shape = (
            trials.max(initial=0) + 1,
            len(self._points) + 1,
            self.summary["method"].nunique() + 1,
        )
        values, known = np.full(shape, np.nan), (points >= 0) & (methods >= 0)
        if metric in self.trials:
            values[trials[known], points[known], methods[known]] = self.trials[metric][known]
        return values

    @cached_property
    def _known(self) -> dict[str, Metric]:
        return self.spec.known_metrics

    @cached_property
    def _places(self) -> tuple[Ints, Ints, Ints]:
        rows = self.trials
        return pd.factorize(rows["trial"])[0], self.points(rows), self.methods(rows["method"])

    @cached_property
    def _points(self) -> pd.Index:
        return self._settings(self.summary).unique()

    def _settings(self, rows: pd.DataFrame) -> pd.Index:
        """One file may hold a swept key as numbers, and another as text, mixed with words."""
        columns = [
            rows[axis].map({v: _spelt(v) for v in rows[axis].unique()}) for axis in self.axes
        ]
        return pd.MultiIndex.from_arrays([np.zeros(len(rows)), *columns])

    def _read(self, name: str, words: list[str], numbers: list[str]) -> pd.DataFrame:
        """A row that lacks one of the `numbers`, as the last of a cut file may, is left out."""
        try:
            table = pd.read_csv(
                self.folder / name,
                dtype=dict.fromkeys(_NAMES, str),
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            ).rename(columns=unguarded)
            table[[*words, *numbers]]
        except (OSError, ValueError, KeyError):
            raise self._damaged(name) from None
        table = table.dropna(subset=["method", *numbers]).reset_index(drop=True)
        self._to_numbers(name, table, numbers)
        texts = [column for column, kind in table.dtypes.items() if kind.kind == "O"]
        return table.assign(**{column: table[column].map(unguarded) for column in texts})

    def _to_numbers(self, name: str, table: pd.DataFrame, columns: list[str]) -> None:
        try:
            table[columns] = table[columns].apply(pd.to_numeric)
        except ValueError:
            raise self._damaged(name) from None

    def _damaged(self, name: str) -> InputError:
        return InputError(f"{self.folder / name} is missing or damaged; run the spec again")


def _measured(summary: pd.DataFrame) -> list[str]:
    return [name for name in summary if f"{name}_se" in summary]


def _spelt(value: object) -> str:
    with suppress(ValueError):
        return f"{float(str(value)):.12g}"
    return str(value).lower() if str(value) in ("True", "False") else str(value)


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
    """The results so far, even of a run that was killed or is still going."""
    run, (spec, _) = read_run(folder), read_spec_copy(folder)
    if run.exported or not (folder / STORE).exists():
        yield Results(folder, spec, run)
        return
    with ExitStack() as stack:
        store, tables = stack.enter_context(copy_of_store(folder / STORE)), folder
        try:
            with reserved(folder), rewriting(folder, csv_files(folder)) as scratch:
                export(store, run.grid, spec, scratch)
        except Busy:
            tables = Path(stack.enter_context(TemporaryDirectory()))
            export(store, run.grid, spec, tables)
        yield Results(tables, spec, run)
