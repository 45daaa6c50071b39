"""Scores of a leader method against the truth, or against another solver."""

from collections.abc import Iterable

import numpy as np

from lfnet.experiments.found import Found
from lfnet.experiments.studies.recovery import average_precision, f1_score, filter_error
from lfnet.experiments.study import Sample


def jaccard(found: Iterable[str], true: Iterable[str]) -> float:
    """The share of both sets' members that they have in common. Two empty sets score 1."""
    found, true = set(found), set(true)
    return len(found & true) / len(found | true) if found or true else 1.0


def recovery(found: Found, sample: Sample) -> dict[str, float | None]:
    """How near the leaders and their filters are to the truth, if that is known."""
    if sample.leaders is None:
        return {}
    leaders, true = set(found.leaders), set(sample.leaders)
    names = np.array([name for name in found.signals if name != sample.target])
    filters, order = found.columns["filters"], names.argsort()
    across = (filters["source"] != filters["target"]) & np.isin(filters["source"], names)
    sources = order[np.searchsorted(names, filters["source"][across], sorter=order)]
    sizes = np.bincount(sources, filters["coefficient"][across] ** 2, len(names))
    scores = np.where(np.isin(names, found.leaders), 1.0, 0.0) + sizes / (2 * sizes.max() or 1)
    return {
        "jaccard": jaccard(leaders, true),
        "exact": float(leaders == true),
        "f1": f1_score(leaders, true),
        "aupr": average_precision(scores, np.isin(names, sample.leaders)),
        "filter_error": None if sample.filters is None else filter_error(found, sample.truth()),
    }


def gap_percent(objective: float, bound: float | None) -> float | None:
    """The most that any set of leaders could improve on the objective, as a percentage of it."""
    if bound is None:
        return None
    return 100 * (objective - bound) / objective if objective else 0.0
