"""One method on one trial: make the data, time the method, score it."""

import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lfnet.errors import InputError
from lfnet.experiments.results.folder import VERSION
from lfnet.experiments.results.store import Record
from lfnet.experiments.running import child, sandbox
from lfnet.experiments.study import DomainSettings, Generator, Method, Sample, Study


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs for any trial of one method at one point.

    data: the settings of the source, defaults included.
    """

    seed: int
    problem: str
    data: dict[str, Any]
    source: Generator | Sample
    domain: DomainSettings | None
    study: Study
    method: Method

    def sample(self, trial: int) -> Sample:
        """The trial's data. Every method and every point draws from the same random stream."""
        if isinstance(self.source, Sample):
            return self.source
        rng = np.random.default_rng([self.seed, trial])
        return self.source.generate(rng, self.problem, self.domain)


@dataclass(frozen=True)
class Task:
    """One result to compute.

    reference: the same trial's record of the method that `stop.of` names.
    version: that of the lfnet which asks, since the key depends on it.
    """

    key: str
    trial: int
    recipe: Recipe
    reference: Record | None
    time_limit: float | None
    version: str


def run_task(task: Task) -> tuple[str, int, Record]:
    """Run the task in a sandbox. Whatever happens there, the answer is a record."""
    stop = task.recipe.method.stop
    try:
        if task.version != VERSION:
            record = Record("error", error=f"the worker has lfnet {VERSION}, not {task.version}")
        elif stop and (task.reference is None or task.reference.failed):
            record = Record("error", error=f"needs the result of {stop.of}, which failed")
        else:
            record = sandbox.call(_attempt, task, task.time_limit)
    except sandbox.TimedOut:
        record = Record("timeout", error=f"stopped at the time limit of {task.time_limit:g} s")
    except sandbox.Crashed as crash:
        record = Record("crashed", error=str(crash))
    return task.key, task.trial, record


def _attempt(task: Task) -> Record:
    study, method = task.recipe.study, task.recipe.method
    try:
        reference = task.reference.outcome() if task.reference else None
        # For users' functions that draw from numpy's global stream.
        np.random.seed((task.recipe.seed * 1_000_003 + task.trial) % 2**32)  # noqa: NPY002
        sample = task.recipe.sample(task.trial)
        loaded, start = child.code_loaded(), time.perf_counter()
        answer = study.run(method, sample, reference)
        seconds = time.perf_counter() - start
        if child.code_loaded() != loaded:
            child.ask_to_repeat()
        outcome = study.score(method, sample, answer, reference)
        return Record.of(outcome, seconds, details=task.trial == 0)
    except (Exception, SystemExit) as error:
        return Record("error", error=_cause(error))


def _cause(error: BaseException) -> str:
    cause = " ".join(str(error).split())[:500]
    if isinstance(error, InputError):
        return cause
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {cause} ({Path(frame.filename).name}, line {frame.lineno})"
