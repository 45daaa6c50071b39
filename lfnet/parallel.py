"""Where independent tasks run, and who hears of their progress."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from lfnet.errors import InputError, check_number

Item = TypeVar("Item")
Result = TypeVar("Result")

# Given a label and a number of tasks, a context whose value is called once per finished task.
Listener = Callable[[str, int], AbstractContextManager[Callable[[], None]]]

_SECONDS_BEFORE_WORKERS = 1.0  # about what it costs to start them
_MOST_CHUNKS = 512  # on a cluster, each carries a copy of the function and its data


@dataclass(frozen=True)
class _Pool:
    jobs: int | None = 1
    client: Any = None


_SERIAL = _Pool()
_pool: ContextVar[_Pool] = ContextVar("pool", default=_SERIAL)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def job_count(jobs: int | None) -> int:
    """The number of workers that `jobs` asks for."""
    if jobs is None or jobs == -1:
        from joblib import cpu_count  # a short job never pays for this import

        return cpu_count()
    check_number("jobs", jobs, 1, whole=True)
    return jobs


@contextmanager
def workers(jobs: int | None = None, cluster: str | None = None) -> Iterator[None]:
    """Run the enclosed work on `jobs` processes (None or -1: one a core), or on a dask cluster."""
    jobs = None if jobs in (None, -1) else job_count(jobs)
    connection = _connect(cluster) if cluster else nullcontext()
    with connection as client, _setting(_pool, _Pool(jobs, client)):
        yield


def progress_to(listener: Listener | None) -> AbstractContextManager[None]:
    """Report the progress of the enclosed work to `listener`."""
    return _setting(_listener, listener)


def progress(label: str, total: int) -> AbstractContextManager[Callable[[], None]]:
    """A context whose value is to be called as each of `total` steps ends."""
    listener = _listener.get()
    return listener(label, total) if listener and label else nullcontext(lambda: None)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], label: str = ""
) -> list[Result]:
    """`function` of each item, in order, with one BLAS thread a task. Nested calls are serial.

    Without a cluster the first tasks run in this process. That compiles their kernels once,
    and spares a short job the cost of starting workers.
    """
    tasks, pool = list(items), _pool.get()
    results: dict[int, Result] = {}
    with progress(label, len(tasks)) as advance:
        if pool.client is None:
            handover = time.monotonic() + _SECONDS_BEFORE_WORKERS
            with _alone():
                for position, item in enumerate(tasks):
                    late = position < len(tasks) - 1 and time.monotonic() > handover
                    if late and job_count(pool.jobs) > 1:
                        break
                    results[position] = function(item)
                    advance()
        rest = list(enumerate(tasks))[len(results) :]
        size = len(rest) // _MOST_CHUNKS + 1 if pool.client else 1
        chunks = [rest[start : start + size] for start in range(0, len(rest), size)]
        for chunk in _spread("loky", partial(_run_alone, function), chunks) if chunks else []:
            for position, result in chunk:
                results[position] = result
                advance()
    return [results[position] for position in range(len(tasks))]


def stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results as they finish, for tasks that wait on a process of their own.

    Items are drawn only as they are needed. Without a cluster each job is a thread.
    """
    return _spread("threading", function, items)


def _spread(backend: str, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    pool = _pool.get()
    if pool.client:
        from lfnet.cluster import as_finished

        return as_finished(pool.client, function, items)
    from joblib import Parallel, delayed

    run = Parallel(job_count(pool.jobs), backend=backend, return_as="generator_unordered")
    return run(map(delayed(function), items))


@contextmanager
def _alone() -> Iterator[None]:
    with _setting(_pool, _SERIAL), progress_to(None), threadpool_limits(1):
        yield


def _run_alone(
    function: Callable[[Item], Result], chunk: list[tuple[int, Item]]
) -> list[tuple[int, Result]]:
    with _alone():
        return [(position, function(item)) for position, item in chunk]


def _connect(address: str) -> AbstractContextManager[Any]:
    if not find_spec("distributed"):
        raise InputError("a cluster needs dask: pip install 'lfnet[cluster]'")
    from lfnet.cluster import connected

    return connected(address)
