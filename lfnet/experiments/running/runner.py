"""Running a plan: only what the store lacks, with each result kept as it arrives."""

import itertools
import logging
import math
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import psutil

from lfnet.errors import InputError
from lfnet.experiments.drawing.publish import output_files, publish
from lfnet.experiments.planning.plan import Arm, Plan
from lfnet.experiments.results.export import export
from lfnet.experiments.results.folder import (
    STORE,
    VERSION,
    begin_run,
    check_free,
    locked,
)
from lfnet.experiments.results.reader import Results
from lfnet.experiments.results.store import Store, open_store
from lfnet.experiments.running import sandbox
from lfnet.experiments.running.trial import Task, run_batch
from lfnet.experiments.study import Generator
from lfnet.parallel import job_count, progress, stream
from lfnet.words import counted
from lfnet.writing import write_text
from lfnet.yaml_file import dump_yaml

_log = logging.getLogger("lfnet")
_MOST_CAUSES = 10
_BATCH_SECONDS = 0.05


def run_plan(plan: Plan, folder: Path, *, fresh: bool = False) -> Results:
    """Bring the folder up to date with the plan, on the present `workers`.

    fresh: compute the plan's results again, even if the store has them.
    """
    outputs = output_files(plan.spec)
    check_free(folder, outputs)
    with locked(folder):
        run = begin_run(folder, plan.grid, outputs, fresh)
        write_text(folder / "spec.yaml", dump_yaml(plan.spec.content()))
        with open_store(folder / STORE) as store:
            for arm in plan.arms if fresh else []:
                store.forget(arm.key)
            start = time.monotonic()
            try:
                _compute(plan, store)
            except KeyboardInterrupt:
                _log.info("Stopped. Finished trials are kept, and the same command resumes.")
                raise
            finally:
                failures = export(store, plan.grid, plan.spec.metrics, folder)
                run.exported, run.seconds = True, round(run.seconds + time.monotonic() - start, 1)
                run.save(folder)
        _report(failures)
        results = Results(folder, plan.spec, run)
        publish(results, folder)
        return results


def affordable_jobs(plan: Plan, jobs: int | None, gigabytes: float | None) -> int:
    """As many of `jobs` as fit in the memory, by default this machine's. One trial must fit."""
    memory = psutil.virtual_memory().total if gigabytes is None else gigabytes * 1e9
    jobs = job_count(jobs)
    sources = (arm.setup.source for arm in plan.arms)
    needed = max(source.memory() if isinstance(source, Generator) else 1 for source in sources)
    if needed > memory:
        raise InputError(
            f"one trial needs about {Decimal(needed) / 10**9:.3g} GB, and the limit is "
            f"{memory / 1e9:.3g} GB; make the data smaller, or raise the limit with --memory"
        )
    if (fitting := int(min(memory / max(needed, 1), jobs))) < jobs:
        _log.info("Memory allows only %s at a time.", counted(fitting, "trial"))
    return fitting


def _compute(plan: Plan, store: Store) -> None:
    trials = plan.spec.trials
    done = sum(store.count(arm.key, trials) for arm in plan.arms)
    pending = len(plan.arms) * trials - done
    if done:
        _log.info(
            "%s already in the store; %s to compute.", counted(done, "result"), f"{pending:,}"
        )
    if not pending:
        return
    costs: dict[str, float] = {}
    with progress(plan.spec.name, pending) as advance:
        # Methods that refer to others wait for them, and read their results from the store.
        for depth in sorted({arm.depth for arm in plan.arms}):
            arms = [arm for arm in plan.arms if arm.depth == depth]
            with _ending(stream(run_batch, _batches(_tasks(plan, arms, store), costs))) as results:
                for key, trial, record, cost in itertools.chain.from_iterable(results):
                    store.add(key, trial, record)
                    costs[key] = cost
                    advance()


def _tasks(plan: Plan, arms: list[Arm], store: Store) -> Iterator[Task]:
    """Trial by trial, so that a partial run covers the whole grid evenly."""
    for trial in range(plan.spec.trials):
        for arm in arms:
            if not store.has(arm.key, trial):
                reference = store.get(arm.reference.key, trial) if arm.reference else None
                yield Task(arm.key, trial, arm.setup, reference, plan.spec.time_limit, VERSION)


def _batches(tasks: Iterator[Task], costs: dict[str, float]) -> Iterator[list[Task]]:
    """Tasks that have proved quick travel together, or the journey would cost more than they do."""
    batch: list[Task] = []
    total = 0.0
    for task in tasks:
        cost = costs.get(task.key, math.inf)
        if batch and total + cost > _BATCH_SECONDS:
            yield batch
            batch, total = [], 0.0
        batch.append(task)
        total += cost
    if batch:
        yield batch


@contextmanager
def _ending(results: Any) -> Iterator[Any]:
    """Leave nothing running if the results are not read to their end."""
    try:
        yield results
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib's, about the unread ones
            results.close()
        sandbox.interrupt()


def _report(failures: Counter[str]) -> None:
    for cause, count in failures.most_common(_MOST_CAUSES):
        _log.warning("%s failed in %s", counted(count, "trial"), cause)
    if len(failures) > _MOST_CAUSES:
        _log.warning("The `error` column of trials.csv gives the other causes.")
