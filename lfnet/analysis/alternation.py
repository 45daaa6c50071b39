"""Alternate between fitting a model and filling the empty cells from it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lfnet.analysis.filling import Terms, fill, link_terms
from lfnet.regression.conditioning.bridging import interpolated
from lfnet.regression.estimate import Estimate, Result
from lfnet.series.series import Series

_MOST_REFITS = 4
_SAME_LINKS = 0.05  # the share of links that may differ between two fits that count as settled


def alternate(series: Series, fit: Callable[[Series], Result]) -> tuple[Result, Series]:
    """Fit and fill in turn until the links repeat.

    Best guesses in the empty cells show faint links most clearly, but they also echo the model
    that made them. So they only propose links. The answer comes from cells drawn with their
    noise, where a proposed link is as strong as the observed cells make it.
    """
    series = replace(series, guessed=np.isnan(series.values))
    proposal, guessed = _propose(series, fit)
    values, terms = guessed.values, link_terms(series, proposal.model)
    seen = [_links(terms)]
    for _ in range(_MOST_REFITS):
        values = fill(series, values, terms, draw=True)
        filled = replace(series, values=values)
        estimate = fit(filled)
        if len(estimate.edges) and not seen[0]:  # they can only have come from the drawn noise
            return proposal, guessed
        terms = _supported_terms(series, estimate)
        links = _links(terms)
        if any(len(links ^ earlier) <= _SAME_LINKS * len(links) for earlier in seen):
            break
        seen.append(links)
    return estimate, filled


def _propose(series: Series, fit: Callable[[Series], Result]) -> tuple[Result, Series]:
    """A fit to best guesses, which start from two fillings that know of no links.

    Filling each column from itself alone keeps delays sharp. Filling it from the others in the
    same sample recovers more of it.
    """
    values, models = interpolated(series), []
    for alone in (True, False):
        values = fill(series, values, link_terms(series), alone=alone)
        estimate = fit(replace(series, values=values))
        models.append(estimate.model)
    if _links(terms := link_terms(series, *models)):
        values = fill(series, values, terms)
        estimate = fit(replace(series, values=values))
    return estimate, replace(series, values=values)


def _supported_terms(series: Series, estimate: Estimate) -> Terms:
    """The estimate's terms, less those of sources that the observed cells do not bear out.

    A fit takes filled cells for evidence. Here each link's likelihood ratio is scaled down to the
    share of rows on which both its ends were observed, and each source must still pay its way.
    """
    rows = len(series.values) / estimate.model.sampling.stride
    given = 1 - np.isnan(series.values).mean(axis=0)
    observed = {agent: given[columns].mean() for agent, columns in series.agents.items()}
    gains = dict.fromkeys(observed, -4 * np.log(len(observed)))
    for source, target, strength in estimate.edges[["source", "target", "strength"]].to_numpy():
        noise = max(1 - estimate.explained.get(target, 0.0), 1e-12)
        ratio = rows * observed[source] * observed[target] * np.log1p(strength**2 / noise)
        gains[source] += max(ratio - np.log(rows), 0)
    owners = series.owners
    return [
        [(s, lag) for s, lag in pairs if owners[s] == owners[target] or gains[owners[s]] > 0]
        for target, pairs in enumerate(link_terms(series, estimate.model))
    ]


def _links(terms: Terms) -> set[tuple[int, int]]:
    return {(s, target) for target, pairs in enumerate(terms) for s, _ in pairs if s != target}
