"""One method on one trial: make the data, time the method, score it."""

import math
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lfnet.errors import InputError
from lfnet.experiments.planning.plan import Setup
from lfnet.experiments.results.folder import VERSION
from lfnet.experiments.results.store import Record
from lfnet.experiments.running import sandbox

if TYPE_CHECKING:
    from lfnet.experiments.running.clock import WorkerClock

_SECONDS_FOR_IMPORTS = 5.0
_LONG_SECONDS = 60.0

_warmed: set[tuple[Any, ...]] = set()


@dataclass(frozen=True)
class Task:
    """One result to compute.

    reference: the same trial's record of the method that `stop.of` names.
    version: that of the lfnet which asks, since the key depends on it.
    """

    key: str
    trial: int
    setup: Setup
    reference: Record | None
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
        return [Finished(task.key, task.trial, record)]


def _run_each(tasks: list[Task], clock: "WorkerClock") -> list[Finished]:
    return [_warm_up(task, clock) or _run(task, clock, task.time_limit) for task in tasks]


def _warm_up(task: Task, clock: "WorkerClock") -> Finished | None:
    """Rehearse each kind of method once in a worker, so that its imports are never timed.

    A rehearsal so long that they do not matter is returned, to serve as the result.
    """
    settings = task.setup.method.model_dump(exclude={"label"})
    words = [item for item in settings.items() if isinstance(item[1], str | bool)]
    if (kind := (task.setup.problem, task.setup.data.get("generator"), *words)) in _warmed:
        return None
    _warmed.add(kind)
    rehearsal = _run(task, clock, task.time_limit and task.time_limit + _SECONDS_FOR_IMPORTS)
    long = _LONG_SECONDS < rehearsal.cost <= (task.time_limit or math.inf)
    return rehearsal if long else None


def _run(task: Task, clock: "WorkerClock", limit: float | None) -> Finished:
    start = clock.now()
    try:
        with clock.limited(limit):
            record = _attempt(task, clock)
    except (Exception, SystemExit) as error:
        record = Record("error", error=_cause(error))
    return Finished(task.key, task.trial, record, clock.now() - start)


def _attempt(task: Task, clock: "WorkerClock") -> Record:
    study, method = task.setup.study, task.setup.method
    if task.version != VERSION:
        raise InputError(f"the worker has lfnet {VERSION}, not {task.version}")
    if method.stop and (task.reference is None or task.reference.failed):
        raise InputError(f"needs the result of {method.stop.of}, which failed")
    reference = task.reference.outcome() if task.reference else None
    # For users' functions that draw from numpy's global stream.
    np.random.seed((task.setup.seed * 1_000_003 + task.trial) % 2**32)  # noqa: NPY002
    sample = task.setup.sample(task.trial)
    start = clock.now()
    answer = study.run(method, sample, reference)
    seconds = clock.now() - start
    outcome = study.score(method, sample, answer, reference)
    return Record.of(outcome, seconds, details=task.trial == 0)


def _cause(error: BaseException) -> str:
    cause = " ".join(str(error).split())[:500]
    if isinstance(error, InputError):
        return cause
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {cause} ({Path(frame.filename).name}, line {frame.lineno})"
