"""Scores of a leader method against the truth, or against another solver."""

from collections.abc import Iterable

import numpy as np

from lfnet.arrays import Floats


def jaccard(found: Iterable[str], true: Iterable[str]) -> float:
    """The share of both sets' members that they have in common. Two empty sets score 1."""
    found, true = set(found), set(true)
    return len(found & true) / len(found | true) if found or true else 1.0


def nmse_percent(filters: Floats, reference: Floats) -> float:
    """The squared distance from the reference's filters, as a percentage of their squared norm."""
    return float(100 * np.square(filters - reference).sum() / np.square(reference).sum())


def gap_percent(objective: float, bound: float | None) -> float | None:
    """The most that any set of leaders could improve on the objective, as a percentage of it."""
    if bound is None:
        return None
    return 100 * (objective - bound) / objective if objective else 0.0
