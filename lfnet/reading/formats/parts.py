"""Files that hold several tables, and files that a library cannot open."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from lfnet.errors import InputError, unknown
from lfnet.reading.names import quoted

OTHER_PARTS = "choose with --sheet."


def chosen(kind: str, sizes: Mapping[str, int], asked: str | None) -> str:
    """The sheet, variable or file that was asked for, or else the largest."""
    if asked is None:
        return max(sizes, key=sizes.__getitem__)
    if asked not in sizes:
        raise unknown(kind, asked, sizes)
    return asked


def note_others(kind: str, read: str, others: Iterable[str], notes: list[str]) -> None:
    """Name the parts that were not read."""
    if others := [name for name in others if name != read]:
        notes.append(f"Read the {kind} {read!r}, not {quoted(others, None)}; {OTHER_PARTS}")


@contextmanager
def opening(what: str) -> Iterator[None]:
    """The libraries raise many kinds of error on a damaged file."""
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError, InputError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:100]
        raise InputError(f"cannot read it as {what}: {reason}") from None
