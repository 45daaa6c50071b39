"""One method on one trial: make the data, time the method, score it."""

import json
import math
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lfnet.errors import InputError
from lfnet.experiments.planning.plan import Setup
from lfnet.experiments.plugins.loading import Plugin
from lfnet.experiments.plugins.returned import as_number, unexpected
from lfnet.experiments.results.folder import VERSION
from lfnet.experiments.results.store import CONVERGENCE, Record
from lfnet.experiments.running import sandbox
from lfnet.experiments.study import Generator, Sample

if TYPE_CHECKING:
    from lfnet.experiments.running.clock import WorkerClock

_SECONDS_FOR_IMPORTS = 2.0  # those within a function, which only running it brings about
_LONG_SECONDS = 60.0
_LIMITS_FOR_EXTRAS = 20  # a convergence curve solves the problem again for each of its points

_warmed: set[tuple[Any, ...]] = set()


@dataclass(frozen=True)
class Task:
    """One result to compute.

    reference: the same trial's record of the method that `stop.of` names.
    stored: this trial's record, if only some of the plan's `extras` are missing from it.
    version: that of the lfnet which asks, since the key depends on it.
    """

    key: str
    trial: int
    setup: Setup
    reference: Record | None
    stored: Record | None
    extras: Mapping[str, Plugin | None]
    time_limit: float | None
    version: str


class Finished(NamedTuple):
    """A task's record, and the seconds that all of it took, data and scoring included."""

    key: str
    trial: int
    record: Record
    cost: float = math.inf


def run_batch(tasks: list[Task]) -> list[Finished]:
    """Run the tasks in a sandbox. Whatever happens there, each gets a record."""
    try:
        return sandbox.call(_run_each, tasks)
    except sandbox.WorkerLost as loss:
        if len(tasks) > 1:
            return [result for task in tasks for result in run_batch([task])]
        (task,), record = tasks, Record("crashed", error=str(loss))
        if isinstance(loss, sandbox.TimedOut):
            record = Record("timeout", error=f"stopped at the time limit of {task.time_limit:g} s")
        if task.extras:  # they may be to blame, which should not cost the method's own result
            bare = task.stored or run_batch([replace(task, extras={})])[0].record
            cause = f"its metrics or convergence: {record.error}"
            record = bare if bare.failed else bare._replace(error=cause)
        return [Finished(task.key, task.trial, record)]


def _run_each(tasks: list[Task], clock: "WorkerClock") -> list[Finished]:
    return [_finish(task, clock) for task in tasks]


def _finish(task: Task, clock: "WorkerClock") -> Finished:
    traced = CONVERGENCE in (task.stored.lacks(task.extras) if task.stored else task.extras)
    rehearsed = _warm_up(task, clock) if traced or not task.stored else None
    start = clock.now()
    record = task.stored or rehearsed or _run(task, clock, task.time_limit)
    if not record.failed and record.lacks(task.extras):
        with clock.limited(task.time_limit and _LIMITS_FOR_EXTRAS * task.time_limit):
            record = _with_extras(record, task, clock)
    return Finished(task.key, task.trial, record, clock.now() - start)


def _warm_up(task: Task, clock: "WorkerClock") -> Record | None:
    """Load and rehearse each kind of method once in a worker, so that no import is timed.

    A rehearsal so long that they do not matter is returned, to serve as the result.
    """
    settings = task.setup.method.model_dump(exclude={"label"})
    words = [item for item in settings.items() if isinstance(item[1], str | bool)]
    if (kind := (task.setup.problem, task.setup.data.get("generator"), *words)) in _warmed:
        return None
    _warmed.add(kind)
    with suppress(Exception, SystemExit):  # the trial itself will report it
        task.setup.study.load(task.setup.method)
        for code in (task.setup.source, *task.extras.values()):
            if isinstance(code, Generator | Plugin):
                code.load()
    start = clock.now()
    rehearsal = _run(task, clock, task.time_limit and task.time_limit + _SECONDS_FOR_IMPORTS)
    long = _LONG_SECONDS < clock.now() - start <= (task.time_limit or math.inf)
    return rehearsal if long else None


def _run(task: Task, clock: "WorkerClock", limit: float | None) -> Record:
    try:
        with clock.limited(limit):
            return _attempt(task, clock)
    except (Exception, SystemExit) as error:
        return Record("error", error=_cause(error))


def _attempt(task: Task, clock: "WorkerClock") -> Record:
    study, method = task.setup.study, task.setup.method
    if task.version != VERSION:
        raise InputError(f"the worker has lfnet {VERSION}, not {task.version}")
    if method.stop and (task.reference is None or task.reference.failed):
        raise InputError(f"needs the result of {method.stop.of}, which failed")
    reference = task.reference.outcome() if task.reference else None
    sample = task.setup.sample(task.trial)
    rng = np.random.default_rng([task.setup.seed, task.trial, 1])  # apart from the data's stream
    call = study.prepare(method, sample, reference, rng)
    start = clock.now()
    answer = call()
    seconds = clock.now() - start
    outcome = study.score(method, sample, answer, reference)
    return Record.of(outcome, seconds, details=task.trial == 0)


def _with_extras(record: Record, task: Task, clock: "WorkerClock") -> Record:
    """An extra that fails costs the record nothing, and is tried again by the next run."""
    metrics, error = json.loads(record.metrics), ""
    for name in record.lacks(task.extras):
        plugin = task.extras[name]
        try:
            sample = task.setup.sample(task.trial)  # anew, so that no metric can disturb another
            if plugin:
                metrics[name] = _measure(plugin, record, sample)
            else:
                metrics[name] = task.setup.study.convergence(task.setup.method, sample, clock.now)
        except (Exception, SystemExit) as failure:
            error = f"{f'the metric {plugin.name}' if plugin else 'convergence'}: {_cause(failure)}"
    return record._replace(metrics=json.dumps(metrics), error=error)


def _measure(metric: Plugin, record: Record, sample: Sample) -> float | None:
    found = record.outcome().found
    if found is None or (value := metric.load()(found, sample.truth())) is None:
        return None
    if (number := as_number(value)) is None:
        raise unexpected(metric.name, value, "one number, or None where it does not apply")
    return None if math.isnan(number) else number


def _cause(error: BaseException) -> str:
    cause = " ".join(str(error).split())[:500]
    if isinstance(error, InputError):
        return cause
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {cause} ({Path(frame.filename).name}, line {frame.lineno})"
