"""An output folder's CSV files, as figures and tables read them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from lfnet.errors import InputError
from lfnet.experiments.results.export import export
from lfnet.experiments.results.folder import STORE, Busy, Run, locked, read_run
from lfnet.experiments.results.store import open_store
from lfnet.experiments.specs.spec import Spec, revised
from lfnet.report.csv import unguarded
from lfnet.yaml_file import read_yaml

_NAMES = ("method", "source", "target", "signal", "error")
_LABELS = {"domain.radius": "Domain size R", "data.snr_db": "SNR (dB)", "seconds": "Time (s)"}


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
        return self._read("summary.csv", [*self.axes, "method", "count", "missing", "limited"])

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each point, trial and method."""
        return self._read("trials.csv", [*self.axes, "trial", "method", "status"])

    def detail(self, name: str) -> pd.DataFrame:
        """The tables of this name from trial 0, behind `point`, the swept keys and `method`."""
        return self._read(f"details/{name}.csv", ["point", "method"])

    @property
    def metrics(self) -> list[str]:
        """The metrics that were measured."""
        return [name for name in self.summary if f"{name}_se" in self.summary]

    @property
    def partial(self) -> str:
        """A sentence on the results that are missing, or nothing."""
        missing, failed = self.summary[["missing", "failed"]].sum()
        if not missing:
            return ""
        because = f", of which {failed:,} failed" if failed else ""
        return f"Partial run: {missing:,} of {self.run.grid.size:,} results are missing{because}."

    def label(self, name: str) -> str:
        """A metric or a swept key in words."""
        words = name.rpartition(".")[2].replace("_", " ").capitalize()
        return self._labels.get(name, words)

    @cached_property
    def _labels(self) -> dict[str, str]:
        return _LABELS | self.spec.metrics

    def _read(self, name: str, needed: list[str]) -> pd.DataFrame:
        path = self.folder / name
        try:
            table = pd.read_csv(
                path,
                dtype=dict.fromkeys(_NAMES, str),
                keep_default_na=False,
                na_values=[""],
            ).rename(columns=unguarded)
            table[needed]
        except (OSError, ValueError, KeyError):
            raise InputError(f"{path} is missing or damaged; run the spec again") from None
        words = [column for column, kind in table.dtypes.items() if kind.kind == "O"]
        return table.assign(**{column: table[column].map(unguarded) for column in words})


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
    """The results so far, even of a run that was killed or is still going."""
    run = read_run(folder)
    document = read_yaml(folder / "spec.yaml")
    with document.located():
        spec = revised(document.content, {}, {}, quick=False)
    if run.exported or not (folder / STORE).exists():
        yield Results(folder, spec, run)
        return
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder))
            tables = folder
        except Busy:
            tables = Path(stack.enter_context(TemporaryDirectory()))
        with open_store(folder / STORE) as store:
            export(store, run.grid, spec.metrics, tables)
        yield Results(tables, spec, run)
