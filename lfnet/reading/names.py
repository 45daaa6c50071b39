"""Choosing columns by name, and listing them in messages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from lfnet.errors import InputError, unknown


def quoted(names: Iterable[object], most: int | None = 6) -> str:
    """Names for a message, cut short after `most`."""
    shown = [repr(str(name)) for name in names]
    more = len(shown) - len(shown[:most])
    return ", ".join(shown[:most]) + (f" and {more} more" if more else "")


def told_apart(names: Sequence[str]) -> list[str]:
    """The names, with its column's number after each that repeats an earlier one."""
    firsts = {name: place for place, name in reversed(list(enumerate(names)))}
    return [n if firsts[n] == place else f"{n} ({place + 1})" for place, n in enumerate(names)]


def require_distinct(names: Sequence[str], name: str | None = None) -> None:
    """Refuse a table in which two columns share a name, or else this name."""
    name = Counter(names).most_common(1)[0][0] if name is None and names else name
    if len(places := [place for place, each in enumerate(names, 1) if each == name]) > 1:
        raise InputError(
            f"the column name {name!r} is repeated (columns {places[0]} and {places[1]}); "
            "rename one, or choose other signals with --columns"
        )


def match(patterns: Iterable[object], names: Sequence[str], *, strict: bool = True) -> list[str]:
    """The names that `patterns` pick, in order. Each is a name, a wildcard or a list `a,b`."""
    known = set(names)
    picked: list[str] = []
    for pattern in map(str, patterns):
        for part in [pattern] if pattern in known else map(str.strip, pattern.split(",")):
            found = [part] if part in known else [name for name in names if fnmatchcase(name, part)]
            if strict and part and not found:
                raise unknown("column", part, names)
            picked += found
    return list(dict.fromkeys(picked))
