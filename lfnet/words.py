"""Users' names and values within sentences, labels and tables."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any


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


def percent(share: float) -> str:
    """`87%`, with a decimal where rounding would otherwise claim all, or nothing."""
    if 0 < share < 0.005:
        return "under 1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0.99 < share < 1 else f"{share:.0%}"


def cell(value: Any) -> str:
    """A value as a table shows it: three significant digits, and dates without midnight."""
    import pandas as pd

    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value.date() if value == value.normalize() else value)
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        return f"{number:,.0f}" if 99.5 <= abs(number) < 1e9 else f"{number:#.3g}"
    return printable(value)
