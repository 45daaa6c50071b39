"""Running a plan: only what the store lacks, with each result kept as it arrives."""

import inspect
import logging
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from lfnet.errors import InputError
from lfnet.experiments.planning.plan import Arm, Plan
from lfnet.experiments.results.folder import STORE, VERSION, Run, hardware, read_run, versions
from lfnet.experiments.results.store import Store, copy_of_store
from lfnet.experiments.running import sandbox
from lfnet.experiments.running.recording import Recorder, recording
from lfnet.experiments.running.trial import Task, run_batch
from lfnet.parallel import progress, stream
from lfnet.words import counted

_log = logging.getLogger("lfnet")
_BATCH_SECONDS = 0.1


class Shard(NamedTuple):
    """Share `number` of `total`, counted from 1."""

    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> Self:
        given = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
        if not given or not 1 <= int(given[1]) <= int(given[2]):
            raise InputError(f"--shard {text}: write K/N, with K from 1 to N, as in 2/4")
        return cls(int(given[1]), int(given[2]))

    def shares(self, plan: Plan) -> dict[str, range]:
        """Each arm's trials. They are dealt out in turn, and each point starts one shard on.

        So all methods of a point meet on one machine, and a method finds its reference's result.
        """
        points: dict[str, int] = {}
        for point, keys in enumerate(plan.grid.keys):
            points |= {key: point for key in keys if key not in points}

        def share(arm: Arm) -> range:
            if arm.reference:
                return share(arm.reference)
            first = (self.number - 1 - points[arm.key]) % self.total
            return range(first, plan.spec.trials, self.total)

        return {arm.key: share(arm) for arm in plan.arms}


def run_plan(
    plan: Plan, folder: Path, shard: Shard | None = None, *, fresh: bool = False
) -> Recorder:
    """Bring the folder up to date with the plan, on the present `workers`.

    fresh: compute the plan's results again, even if the store has them.
    """
    metrics = filter(None, plan.extras.values())
    run = Run(
        grid=plan.grid,
        versions=versions(),
        hardware=hardware(),
        shard="{}/{}".format(*shard) if shard else "",
        names=plan.names,
        meanings={
            each.name: (inspect.getdoc(each.load()) or "").split("\n")[0] for each in metrics
        },
    )
    with recording(folder, run, plan.spec, fresh=fresh) as recorder:
        if fresh:
            recorder.store.forget(plan.grid.arms)
        _compute(plan, (shard or Shard(1, 1)).shares(plan), recorder.store)
    return recorder


def with_stored_trials(plan: Plan, folder: Path) -> Plan:
    """The plan with as many trials as the folder's tables already hold, if that is more."""
    if not ((folder / "run.json").exists() and (folder / STORE).exists()):
        return plan
    earlier = read_run(folder).grid
    if earlier.trials <= plan.spec.trials or not plan.grid.arms <= earlier.arms:
        return plan
    with copy_of_store(folder / STORE) as store:
        trials = min(sum(1 for _ in store.scan(key, earlier.trials)) for key in plan.grid.arms)
    if trials <= plan.spec.trials:
        return plan
    _log.info(
        "Keeping the %s that %s holds; --trials gives fewer.", counted(trials, "trial"), folder
    )
    more = {"trials": trials}
    return replace(
        plan, spec=plan.spec.model_copy(update=more), grid=plan.grid.model_copy(update=more)
    )


def _compute(plan: Plan, shares: dict[str, range], store: Store) -> None:
    wanted = sum(map(len, shares.values()))
    fitted = sum(store.count(key, trials) for key, trials in shares.items())
    done = sum(store.count(key, trials, plan.extras) for key, trials in shares.items())
    if fitted:
        scoring = f", and {fitted - done:,} to measure" if fitted > done else ""
        stored = counted(fitted, "result")
        _log.info(
            "%s already in the store; %s to compute%s.", stored, f"{wanted - fitted:,}", scoring
        )
    if done == wanted:
        return
    costs: dict[str, float] = {}
    with progress(plan.spec.name, wanted - done) as advance:
        # Methods that refer to others wait for them, and read their results from the store.
        for depth in sorted({arm.depth for arm in plan.arms}):
            tasks = _tasks(plan, [arm for arm in plan.arms if arm.depth == depth], shares, store)
            with _ending(stream(run_batch, _batches(tasks, costs))) as batches:
                for batch in batches:
                    store.add(result[:3] for result in batch)
                    for result in batch:
                        costs[result.key] = result.cost
                        advance()


def _tasks(plan: Plan, arms: list[Arm], shares: dict[str, range], store: Store) -> Iterator[Task]:
    """Trial by trial, so that a partial run covers the whole grid evenly."""
    for trial in range(plan.spec.trials):
        for arm in (arm for arm in arms if trial in shares[arm.key]):
            stored = store.get(arm.key, trial)
            if stored and stored.failed:
                stored = None
            if not stored or stored.lacks(plan.extras):
                reference = store.get(arm.reference.key, trial) if arm.reference else None
                limit = plan.spec.time_limit
                yield Task(
                    arm.key, trial, arm.setup, reference, stored, plan.extras, limit, VERSION
                )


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
