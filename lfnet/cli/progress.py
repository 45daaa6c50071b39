"""Progress on standard error: a bar on a terminal, an occasional line in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from lfnet.parallel import progress_to

if TYPE_CHECKING:
    from rich.console import Console

_SECONDS_BETWEEN_LINES = 10.0


def show_progress() -> AbstractContextManager[None]:
    """Show the progress of the enclosed work, with the time left."""
    return progress_to(_shown)


def _shown(label: str, total: int) -> AbstractContextManager[Callable[[], None]]:
    from rich.console import Console  # most fits have no progress to show

    console = Console(stderr=True)
    return (_bar if console.is_terminal else _lines)(console, label, total)


@contextmanager
def _bar(console: "Console", label: str, total: int) -> Iterator[Callable[[], None]]:
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=3600,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def _lines(console: "Console", label: str, total: int) -> Iterator[Callable[[], None]]:
    start = shown = time.monotonic()
    done = 0

    def advance() -> None:
        nonlocal done, shown, start
        done += 1
        now = time.monotonic()
        if done == 1:  # it may have waited for workers and compilation, so the pace starts here
            start = shown = now
        elif now - shown >= max(_SECONDS_BETWEEN_LINES, (now - start) / 10):
            shown = now
            left = timedelta(seconds=round((now - start) * (total - done) / (done - 1)))
            console.out(f"{label}: {done}/{total}, {left} left", highlight=False)

    yield advance
