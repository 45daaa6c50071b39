"""Joining the folders of an experiment's shards."""

import logging
from collections.abc import Iterator
from pathlib import Path

from lfnet.errors import InputError
from lfnet.experiments.results.folder import STORE, Run, read_run, read_spec_copy
from lfnet.experiments.results.store import Record, Store, copy_of_store
from lfnet.experiments.running.recording import Recorder, recording
from lfnet.words import listed


def merge_folders(folders: list[Path], out: Path) -> Recorder:
    """Join the results of these folders, which may overlap, into `out`."""
    runs = {folder.resolve(): read_run(folder) for folder in folders}
    first = folders[0]
    for folder in folders:
        _check_same(first, runs[first.resolve()], folder, runs[folder.resolve()])
    fullest = max(sorted(runs), key=lambda folder: runs[folder].grid.trials)
    spec, _ = read_spec_copy(fullest)
    seconds = sum(run.seconds for folder, run in runs.items() if folder != out.resolve())
    run = runs[fullest].model_copy(update={"shard": "", "exported": False, "seconds": seconds})
    spec = spec.model_copy(update={"trials": run.grid.trials})
    with recording(out, run, spec) as recorder:
        for folder in sorted(runs.keys() - {out.resolve()}):
            with copy_of_store(folder / STORE) as source:
                recorder.store.add(_better(source, recorder.store, run))
        _report_missing(recorder.store, run, [each.shard for each in runs.values()])
    return recorder


def _check_same(first: Path, expected: Run, folder: Path, run: Run) -> None:
    if not (folder / STORE).exists():
        raise InputError(f"{folder} has no {STORE}; copy each shard's folder whole")
    releases = [each.versions.get("lfnet") for each in (expected, run)]
    causes = {
        "they were run by lfnet {} and {}".format(*releases): releases[0] != releases[1],
        "their seeds, data, points or methods differ": expected.grid.arms != run.grid.arms,
        "their metrics differ": {*expected.grid.extras} != {*run.grid.extras},
    }
    for cause in (cause for cause, holds in causes.items() if holds):
        raise InputError(f"{first} and {folder} are different experiments: {cause}")


def _better(source: Store, target: Store, run: Run) -> Iterator[tuple[str, int, Record]]:
    """The source's records that the target lacks, or has only with a failure."""

    def faults(record: Record) -> tuple[bool, int]:
        return record.failed, len(record.lacks(run.grid.extras))

    for key in sorted(run.grid.arms):
        held = {trial: faults(record) for trial, record in target.scan(key, run.grid.trials)}
        for trial, record in source.scan(key, run.grid.trials, whole=True):
            if trial not in held or faults(record) < held[trial]:
                yield key, trial, record


def _report_missing(store: Store, run: Run, shards: list[str]) -> None:
    trials, missing = set(range(run.grid.trials)), set[int]()
    for key in run.grid.arms:
        missing |= trials - {t for t, record in store.scan(key, len(trials)) if not record.failed}
    if not missing:
        return
    log = logging.getLogger("lfnet")
    log.warning("Results are missing from these trials: %s.", listed(sorted(missing), 20))
    if len(counts := {int(shard.partition("/")[2]) for shard in shards if shard}) == 1:
        (count,) = counts
        if absent := [name for k in range(count) if (name := f"{k + 1}/{count}") not in shards]:
            log.warning("These shards were not given: %s.", listed(absent, 20))
