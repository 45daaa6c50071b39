"""A worker's stopwatch and time limit. Both stand still while numba compiles or loads a kernel."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba.core import event


class WorkerClock(event.Listener):
    """At the limit it ends the process, even within compiled code that holds the GIL.

    report: the file that is written to just before, and stays empty otherwise.
    """

    def __init__(self, report: Path) -> None:
        self._report = report.open("wb")
        # Workers take turns, so that one compiles a kernel and the rest read it from the cache.
        self._turn = FileLock(report.with_name("compiler"))
        self._depth, self._compiling = 0, 0.0
        self._deadline: float | None = None
        event.register("numba:compiler_lock", self)

    def now(self) -> float:
        return time.perf_counter() - self._compiling

    @contextmanager
    def limited(self, seconds: float | None) -> Iterator[None]:
        self._set_alarm(seconds and self.now() + seconds)
        try:
            yield
        finally:
            self._set_alarm(None)

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            faulthandler.cancel_dump_traceback_later()
            self._paused = time.perf_counter()
            with suppress(OSError, NotImplementedError):  # without locks, each compiles for itself
                self._turn.acquire()

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._turn.release()
            self._compiling += time.perf_counter() - self._paused
            self._set_alarm(self._deadline)

    def _set_alarm(self, deadline: float | None) -> None:
        self._deadline = deadline
        faulthandler.cancel_dump_traceback_later()
        if deadline:
            left = max(deadline - self.now(), 1e-3)
            faulthandler.dump_traceback_later(left, exit=True, file=self._report)
