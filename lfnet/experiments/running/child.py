"""The child's side of a sandbox: it answers calls, and keeps loading code off the clock."""

import faulthandler
import logging
import os
import pickle
import sys
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock

_SECONDS_FOR_AN_IMPORT = 2.0


class _Clock:
    """Ends the process at the time limit, even within compiled code that holds the GIL.

    It stands still during compilation, and starts afresh after each module that is imported.
    """

    def __init__(self) -> None:
        self.limit: float | None = None
        self.report: BinaryIO | None = None
        self.compilations = 0
        self.compiling = 0
        self.modules = 0
        self.repeat = False

    def start(self, at_least: float = 0.0) -> None:
        if self.limit and self.report and not self.compiling:
            self.repeat |= at_least > self.limit
            faulthandler.dump_traceback_later(
                max(self.limit, at_least), exit=True, file=self.report
            )

    def stop(self) -> None:
        if self.limit:
            faulthandler.cancel_dump_traceback_later()

    def find_spec(self, name: str, *_: Any) -> None:
        """As an import hook, this finds nothing but hears of every import."""
        if name == "numba.core.dispatcher":
            _watch_compiler()
        if len(sys.modules) != self.modules:
            self.modules = len(sys.modules)
            self.start(at_least=_SECONDS_FOR_AN_IMPORT)


_clock = _Clock()


def code_loaded() -> int:
    """A count that rises whenever a module is imported, or a kernel compiled or read from disk."""
    return len(sys.modules) + _clock.compilations


def ask_to_repeat() -> None:
    """Count the present call as a warm-up. It is made once more, and that answer is sent."""
    _clock.repeat = True


def serve() -> None:
    """Answer requests on standard input until the parent is gone."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints must not mix with the answers
    threading.Thread(target=_follow_parent, args=[int(sys.argv[1])], daemon=True).start()
    _announce_compilation()
    sys.meta_path.insert(0, _clock)
    _clock.report = answers
    while requests.peek(1):
        call, limit = pickle.load(requests)
        _clock.repeat = False
        answer = _timed(call, limit)
        if _clock.repeat:
            answer = _timed(call, limit)
        sys.stdout.flush()
        pickle.dump(answer, answers)
        answers.flush()


def _timed(call: bytes, limit: float | None) -> Any:
    function, argument = pickle.loads(call)
    _clock.limit = limit
    _clock.start()
    answer = function(argument)
    _clock.stop()
    _clock.limit = None
    return answer


def _follow_parent(parent: int) -> None:
    while os.name != "posix" or os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _announce_compilation() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: record.module == "jit")
    logging.getLogger("lfnet").addHandler(handler)
    logging.getLogger("lfnet").setLevel(logging.INFO)


def _watch_compiler() -> None:
    """Take turns with the other children, so that one compiles and the rest read its cache."""
    from numba.core import event

    turn = FileLock(Path(sys.argv[2]) / "compiler")

    class Watcher(event.Listener):
        def on_start(self, _: Any) -> None:
            _clock.stop()
            _clock.compiling += 1
            _clock.compilations += 1
            turn.acquire()

        def on_end(self, _: Any) -> None:
            turn.release()
            _clock.compiling -= 1
            _clock.start()

    event.register("numba:compiler_lock", Watcher())
