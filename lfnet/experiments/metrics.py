"""How well a set of leaders was recovered."""

from collections.abc import Iterable


def jaccard(found: Iterable[str], true: Iterable[str]) -> float:
    """The share of the two sets' members that are in both. Two empty sets agree fully."""
    found, true = set(found), set(true)
    return len(found & true) / len(found | true) if found | true else 1.0
