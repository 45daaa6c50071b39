"""Choosing columns by name, and listing them in messages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from lfnet.errors import InputError, unknown


def quoted(names: Iterable[object], most: int = 6) -> str:
    """Names for a message, cut short when there are many."""
    shown = [repr(str(name)) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


def require_distinct(names: Sequence[str]) -> None:
    """Refuse a table in which two columns share a name."""
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        first, second, *_ = (place for place, name in enumerate(names, 1) if name == repeated)
        raise InputError(
            f"the column name {repeated!r} is repeated (columns {first} and {second}); "
            "rename or remove one"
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
