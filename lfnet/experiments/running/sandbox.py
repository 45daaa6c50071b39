"""Calls made in a worker process, which may crash or run out of time without harm to the caller.

A crash fails every task of a process pool, so each calling thread borrows a pool of one worker.
"""

import gc
import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import psutil
from joblib.externals.loky.backend.context import LokyContext

Answer = TypeVar("Answer")

_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "RAYON")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in _LIBRARIES} | {"VECLIB_MAXIMUM_THREADS": "1"}


class WorkerLost(Exception):
    """The worker's process ended. The message says how."""


class TimedOut(WorkerLost):
    """It was ended by its clock."""


class _Sandbox(LokyContext):
    """A pool of one, and its context: loky's starts a worker without running `__main__` again."""

    def __init__(self) -> None:
        # The workers of dask are daemons, which may have no children. Ours end with their parent.
        multiprocessing.current_process().daemon = False
        self.pool = ProcessPoolExecutor(1, self, _prepare_worker, (os.getpid(),))

    def Process(self, **arguments: Any) -> Any:
        self.worker = super().Process(**arguments, env=_ONE_THREAD)
        return self.worker

    def kill(self) -> None:
        with suppress(AttributeError, psutil.Error):
            if self.worker.is_alive():
                psutil.Process(self.worker.pid).kill()

    def close(self) -> None:
        self.kill()
        self.pool.shutdown()


_guard = threading.Lock()
_idle: list[_Sandbox] = []
_busy: set[_Sandbox] = set()


def call(function: Callable[..., Answer], argument: Any) -> Answer:
    """`function(argument, clock)` in a worker, where `clock` is its `WorkerClock`."""
    with _guard:
        sandbox, reports = _borrow(), Path(_reports().name)
        _busy.add(sandbox)
    try:
        future = sandbox.pool.submit(_with_clock, function, argument, reports)
        while not wait([future], timeout=0.5).done:  # on Windows, Ctrl-C cannot end a plain wait
            pass
        answer = future.result()
    except BaseException as error:
        sandbox.close()
        if isinstance(error, BrokenExecutor) and sandbox in _busy:  # and not interrupted
            raise _loss(sandbox.worker, reports) from None
        raise
    finally:
        _busy.discard(sandbox)
    _idle.append(sandbox)
    return answer


def interrupt() -> None:
    """End the calls that are under way."""
    with suppress(KeyError):
        while True:
            _busy.pop().kill()


def shut_down() -> None:
    """End every worker."""
    interrupt()
    while _idle:
        _idle.pop().close()


def _borrow() -> _Sandbox:
    while _idle and not _idle[-1].worker.is_alive():
        _idle.pop().close()
    return _idle.pop() if _idle else _Sandbox()


@cache
def _reports() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="lfnet-", ignore_cleanup_errors=True)


def _loss(worker: Any, reports: Path) -> WorkerLost:
    report, status = reports / str(worker.pid), worker.exitcode
    if report.exists() and report.stat().st_size:
        return TimedOut()
    if status >= 0:
        return WorkerLost(f"the worker exited with status {status}")
    hint = "; it may have run out of memory" if status == -9 else ""
    return WorkerLost(f"the worker died of signal {-status} ({signal.strsignal(-status)}){hint}")


def _prepare_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    os.dup2(2, 1)  # what a method prints must not mix with the results
    gc.set_threshold(100_000)  # or the many objects of the imports are scanned again and again
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    notes = logging.StreamHandler()
    notes.addFilter(lambda record: record.module == "jit")
    logging.getLogger("lfnet").addHandler(notes)
    logging.getLogger("lfnet").setLevel(logging.INFO)


def _end_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def _with_clock(function: Callable[..., Answer], argument: Any, reports: Path) -> Answer:
    return function(argument, _clock(reports))


@cache
def _clock(reports: Path) -> Any:
    from lfnet.experiments.running.clock import WorkerClock

    return WorkerClock(reports / str(os.getpid()))
