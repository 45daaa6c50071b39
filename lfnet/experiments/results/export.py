"""The CSV files of an output folder, written from the store in constant memory."""

import csv
import heapq
import itertools
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lfnet.experiments.results.folder import SweepGrid
from lfnet.experiments.results.store import CONVERGENCE, LIMITS, Record, Store
from lfnet.experiments.specs.spec import Spec
from lfnet.experiments.study import FILE_NAME, Progress
from lfnet.report.csv import guarded

# A metric of one of these names would hide a column, so it gets a prefix.
_RESERVED = {"trial", "method", "status", "seconds", "error", "point", "seed", "problem"}
_COUNTS = ("count", "missing", "failed", "limited")
_EXTRA = re.compile(rf"{CONVERGENCE}|.+@[0-9a-f]{{16}}")


@dataclass
class _Moments:
    """A running mean and its standard error, by Welford's method."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        if math.isfinite(value + self.mean):
            step = value - self.mean
            self.mean += step / self.count
            self.squares += step * (value - self.mean)
        else:
            self.mean, self.squares = self.mean + value, math.nan

    def cells(self, recorded: bool) -> list[Any]:
        """Equal values from one data set are one measurement, and have no standard error."""
        spread = self.squares / (self.count * (self.count - 1)) if self.count > 1 else math.nan
        error = None if math.isnan(spread) or (recorded and not spread) else math.sqrt(spread)
        return [self.mean if self.count else None, error, self.count]


@dataclass
class _Tally:
    """One arm's results in sum."""

    count: int = 0
    failed: int = 0
    limited: int = 0
    metrics: dict[str, _Moments] = field(default_factory=lambda: defaultdict(_Moments))


def export(store: Store, grid: SweepGrid, spec: Spec, folder: Path) -> Counter[str]:
    """Write the CSV files into an empty folder. Returns how often each failure occurred."""
    failures: Counter[str] = Counter()
    tallies = [
        [_tally(store, grid, *arm, failures) for arm in zip(keys, grid.methods, strict=True)]
        for keys in grid.keys
    ]
    found = {name for tally in itertools.chain(*tallies) for name in tally.metrics}
    ordered = dict.fromkeys([*spec.known_metrics, *sorted(found)])
    metrics = [name for name in ordered if name in found and name != "seconds"]
    _write(folder / "trials.csv", _trial_rows(store, grid, metrics))
    summary = _summary_rows(grid, tallies, [*metrics, "seconds"], spec.recorded)
    _write(folder / "summary.csv", summary)
    _write_details(store, grid, folder / "details")
    if CONVERGENCE in grid.extras:
        _write(folder / "convergence.csv", _convergence_rows(store, grid))
    return failures


def _metrics(record: Record, grid: SweepGrid) -> dict[str, float]:
    """The method's own, and the user's metrics in the versions that the run asks for."""
    stored = json.loads(record.metrics)
    values = {name: value for name, value in stored.items() if not _EXTRA.fullmatch(name)}
    values |= {
        name.partition("@")[0]: stored.get(name) for name in grid.extras if name != CONVERGENCE
    }
    return {
        f"metric_{name}" if name in _RESERVED or name in _COUNTS else name: value
        for name, value in values.items()
        if value is not None
    }


def _error(record: Record, grid: SweepGrid) -> str:
    """That of an extra counts only while the run asks for it."""
    return record.error if record.failed or record.lacks(grid.extras) else ""


def _tally(store: Store, grid: SweepGrid, key: str, label: str, failures: Counter[str]) -> _Tally:
    tally = _Tally()
    for _, record in store.scan(key, grid.trials):
        if error := _error(record, grid):
            failures[f"{label}: {error}"] += 1
        if record.failed:
            tally.failed += 1
            continue
        tally.count += 1
        tally.limited += record.status in LIMITS
        for name, value in (_metrics(record, grid) | {"seconds": record.seconds or 0.0}).items():
            tally.metrics[name].add(value)
    return tally


def _trial_rows(store: Store, grid: SweepGrid, metrics: list[str]) -> Iterator[list[Any]]:
    yield [*grid.axes, "trial", "method", "status", "seconds", *metrics, "error"]
    for values, keys in zip(grid.points, grid.keys, strict=True):
        scans = [
            zip(store.scan(key, grid.trials), itertools.repeat(label))
            for key, label in zip(keys, grid.methods, strict=True)
        ]
        for (trial, record), label in heapq.merge(*scans, key=lambda row: row[0][0]):
            seconds = None if record.seconds is None else round(record.seconds, 7)
            measured = map(_metrics(record, grid).get, metrics)
            yield [*values, trial, label, record.status, seconds, *measured, _error(record, grid)]


def _summary_rows(
    grid: SweepGrid, tallies: list[list[_Tally]], metrics: list[str], recorded: bool
) -> Iterator[list[Any]]:
    columns = [name + suffix for name in metrics for suffix in ("", "_se", "_count")]
    yield [*grid.axes, "method", *_COUNTS, *columns]
    for values, row in zip(grid.points, tallies, strict=True):
        for label, tally in zip(grid.methods, row, strict=True):
            counts = [tally.count, grid.trials - tally.count, tally.failed, tally.limited]
            cells = (cell for name in metrics for cell in tally.metrics[name].cells(recorded))
            yield [*values, label, *counts, *cells]


def _convergence_rows(store: Store, grid: SweepGrid) -> Iterator[list[Any]]:
    yield [*grid.axes, "trial", "method", *Progress._fields]
    for values, keys in zip(grid.points, grid.keys, strict=True):
        for key, label in zip(keys, grid.methods, strict=True):
            for trial, record in store.scan(key, grid.trials):
                for done, seconds, *bounds in json.loads(record.metrics).get(CONVERGENCE, []):
                    yield [*values, trial, label, done, round(seconds, 7), *bounds]


def _write(path: Path, rows: Iterable[list[Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(guarded, row) for row in rows)


def _write_details(store: Store, grid: SweepGrid, folder: Path) -> None:
    headers: dict[str, dict[str, Any]] = defaultdict(dict)
    for _, name, columns in _details(store, grid):
        headers[name] |= dict.fromkeys(columns)
    for name, header in headers.items():
        _write(folder / f"{name}.csv", _detail_rows(store, grid, name, list(header)))


def _detail_rows(
    store: Store, grid: SweepGrid, wanted: str, header: list[str]
) -> Iterator[list[Any]]:
    yield ["point", *grid.axes, "method", *header]
    for front, name, columns in _details(store, grid):
        if name == wanted:
            for cells in itertools.zip_longest(*(columns.get(key, []) for key in header)):
                yield [*front, *(None if cell != cell else cell for cell in cells)]  # NaN is empty


def _details(
    store: Store, grid: SweepGrid
) -> Iterator[tuple[list[Any], str, dict[str, list[Any]]]]:
    """Each table of trial 0: the cells that say whose it is, its name and its columns."""
    for point, (values, keys) in enumerate(zip(grid.points, grid.keys, strict=True)):
        for key, label in zip(keys, grid.methods, strict=True):
            record = store.get(key, 0)
            for name, columns in json.loads((record and record.details) or "{}").items():
                if re.fullmatch(FILE_NAME, name):
                    yield [point, *values, label], name, columns
