"""Alternate between fitting a model and filling the empty cells from it."""

from collections.abc import Callable
from dataclasses import replace

from lfnet.analysis.filling import Terms, fill, link_terms
from lfnet.arrays import Floats
from lfnet.core.estimate import Estimate, Result
from lfnet.series.interpolation import interpolated
from lfnet.series.series import Series

_MOST_REFITS = 4
_SAME_LINKS = 0.05  # the share of links that may differ between two fits that count as settled


def alternate(series: Series, fit: Callable[[Series], Result]) -> tuple[Result, Series]:
    """Fit and fill in turn until the links repeat.

    Best guesses in the empty cells show faint links most clearly, but they also echo the model
    that made them. So they only propose links. The answer comes from cells drawn with their
    noise, where a proposed link is as strong as the observed cells make it.
    """
    values, terms = _proposals(series, fit)
    seen = [_links(terms)]
    for _ in range(_MOST_REFITS):
        values = fill(series, values, terms, draw=True)
        filled = replace(series, values=values)
        estimate = fit(filled)
        terms = link_terms(series, estimate.model)
        links = _links(terms)
        if any(len(links ^ earlier) <= _SAME_LINKS * len(links) for earlier in seen):
            break
        seen.append(links)
    return estimate, filled


def _proposals(series: Series, fit: Callable[[Series], Estimate]) -> tuple[Floats, Terms]:
    """Links from two fillings that know of none.

    Filling each column from itself alone keeps delays sharp. Filling it from the others in the
    same sample recovers more of it.
    """
    values, models = interpolated(series), []
    for alone in (True, False):
        values = fill(series, values, link_terms(series), alone=alone)
        models.append(fit(replace(series, values=values)).model)
    terms = link_terms(series, *models)
    if _links(terms):
        values = fill(series, values, terms)
        terms = link_terms(series, fit(replace(series, values=values)).model)
    return values, terms


def _links(terms: Terms) -> set[tuple[int, int]]:
    return {(s, target) for target, pairs in enumerate(terms) for s, _ in pairs if s != target}
