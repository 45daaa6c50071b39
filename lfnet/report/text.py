"""Users' names within sentences and labels."""

from collections.abc import Iterable


def printable(text: object, limit: int | None = None) -> str:
    """Text on one line, without control characters, shortened in the middle to `limit`."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if limit is None or len(line) <= limit:
        return line
    tail = limit // 3
    return f"{line[: limit - tail - 1]}…{line[-tail:]}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """`a, b and c`, or the first `most` names and how many more there are."""
    words = [printable(name) for name in names]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def counted(number: int, noun: str) -> str:
    """`1 signal`, `2,000 signals`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
