"""Measures of recovery that leaders and networks share. None stands for one with no cases."""

from collections import defaultdict
from collections.abc import Hashable, Set

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.experiments.found import Found


def f1_score(found: Set[Hashable], true: Set[Hashable]) -> float:
    """The harmonic mean of precision and recall. Two empty sets score 1."""
    return 2 * len(found & true) / (len(found) + len(true)) if found or true else 1.0


def average_precision(scores: Floats, true: Mask) -> float | None:
    """The mean, over true items, of the precision among all that score at least as high."""
    if not true.any():
        return None
    places = -np.where(np.isnan(scores), -np.inf, scores)
    hits = np.sort(places[true])
    reached = np.searchsorted(np.sort(places), hits, "right")
    return float(np.mean(np.searchsorted(hits, hits, "right") / reached))


def filter_error(found: Found, truth: Found) -> float | None:
    """`|found - true| / |true|` over all coefficients. One that is not listed is zero."""
    size = np.linalg.norm(truth.columns["filters"]["coefficient"])
    if not size:
        return None
    errors: dict[tuple[str, str, int], float] = defaultdict(float)
    for sign, columns in (1, found.columns["filters"]), (-1, truth.columns["filters"]):
        cells = (columns[key].tolist() for key in ("source", "target", "lag", "coefficient"))
        for source, target, lag, coefficient in zip(*cells, strict=True):
            errors[source, target, lag] += sign * coefficient
    return float(np.linalg.norm(list(errors.values())) / size)
