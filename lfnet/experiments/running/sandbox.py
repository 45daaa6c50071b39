"""Calls made in a child process, which may crash or run out of time without harm to the caller.

A process pool will not do: one crash fails all its tasks, it cannot stop a single one, and a dask
worker may not start one. Each calling thread borrows a child, and children are reused. Their side
is in `child.py`.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

Argument = TypeVar("Argument")
Answer = TypeVar("Answer")

_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "RAYON")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in _LIBRARIES} | {"VECLIB_MAXIMUM_THREADS": "1"}

# Ctrl-C reaches every process of the terminal, and it is for the parent to act on.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from lfnet.experiments.running.child import serve; serve()"
)

_guard = threading.Lock()
_idle: list[Any] = []
_busy: set[Any] = set()


class TimedOut(Exception):
    """The call passed its time limit."""


class Crashed(Exception):
    """The child died. The message says how."""


def call(function: Callable[[Argument], Answer], argument: Argument, limit: float | None) -> Answer:
    """`function(argument)` in a child, within `limit` seconds besides imports and compilation."""
    request = pickle.dumps((pickle.dumps((function, argument)), limit))
    child = _borrow()
    try:
        answer = _exchange(child, request)
    except BaseException:
        _end(child)
        raise
    finally:
        with _guard:
            _busy.discard(child)
    with _guard:
        _idle.append(child)
    return answer


def interrupt() -> None:
    """End the calls that are under way."""
    with _guard:
        for child in _busy:
            child.kill()
            child.wait()


@atexit.register
def shut_down() -> None:
    """End every child."""
    interrupt()
    with _guard:
        while _idle:
            _end(_idle.pop())


def _borrow() -> Any:
    with _guard:
        while _idle and _idle[-1].poll() is not None:
            _end(_idle.pop())
        child = _idle.pop() if _idle else _start()
        _busy.add(child)
        return child


def _start() -> Any:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, str(os.getpid()), _meeting_place().name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )


@cache
def _meeting_place() -> tempfile.TemporaryDirectory[str]:
    """A folder for the lock with which the children take turns to compile."""
    return tempfile.TemporaryDirectory(prefix="lfnet-", ignore_cleanup_errors=True)


def _exchange(child: Any, request: bytes) -> Any:
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        child.stdin.write(request)
        child.stdin.flush()
        if child.stdout.peek(1).startswith(b"T"):  # faulthandler's "Timeout", not a pickle
            raise TimedOut
        return pickle.load(child.stdout)
    status = child.wait()
    if status < 0:
        hint = "; it may have run out of memory" if status == -9 else ""
        raise Crashed(f"the worker died of signal {-status} ({signal.strsignal(-status)}){hint}")
    raise Crashed(f"the worker exited with status {status}")


def _end(child: Any) -> None:
    child.kill()
    with suppress(BrokenPipeError), child:  # closes the pipes and waits
        pass
