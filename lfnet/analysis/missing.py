"""Fit a table that has empty cells, with any method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from lfnet.analysis.filling import Terms, fill, interpolated, link_terms
from lfnet.arrays import Floats
from lfnet.core.estimate import Choice, Estimate
from lfnet.errors import unknown
from lfnet.series.lagged import usable_rows
from lfnet.series.prepare import as_frame
from lfnet.series.series import Series

Result = TypeVar("Result", bound=Estimate)

STRATEGIES = {
    "auto": "complete rows when gaps are few, and otherwise fill",
    "complete": "each regression used the rows that are complete for it",
    "fill": "they were filled from the model, and the model refitted, in turn",
    "interpolate": "they were filled by linear interpolation",
}
_TYPICAL_ORDER = 2
_MOST_REFITS = 4
_SAME_LINKS = 0.05  # the share of links that may differ between two fits that count as settled


@dataclass(frozen=True, eq=False)
class GapFit(Generic[Result]):
    """An estimate, the series that it was fitted on, and the series as it was given."""

    estimate: Result
    series: Series
    given: Series
    strategy: str = "complete"

    @cached_property
    def mask(self) -> pd.DataFrame | None:
        """True in the cells that were empty. None if there were none."""
        empty = np.isnan(self.given.values)
        return as_frame(self.given, empty) if empty.any() else None

    @cached_property
    def filled(self) -> pd.DataFrame | None:
        """The table with the model's best guess in each empty cell. None if there were none."""
        if self.mask is None:
            return None
        values = interpolated(self.series)
        if self.strategy != "interpolate":
            terms = link_terms(self.given, self.estimate.model)
            values = fill(self.given, values, terms)
        return as_frame(self.given, values)


def fit_with_gaps(
    series: Series, fit: Callable[[Series], Result], gaps: str = "auto"
) -> GapFit[Result]:
    """Run `fit` by one of the `STRATEGIES`, and say in the estimate which it was."""
    if gaps not in STRATEGIES:
        raise unknown("way to handle gaps", gaps, STRATEGIES)
    empty = np.isnan(series.values)
    if not empty.any():
        return GapFit(fit(series), series, series)
    choice = Choice("gaps", gaps) if gaps != "auto" else _choose(series)
    used = series
    if choice.value == "fill":
        estimate, used = _alternate(series, fit)
    else:
        if choice.value == "interpolate":
            used = replace(series, values=interpolated(series))
        estimate = fit(used)
    count = int(empty.sum())
    cells = "1 cell is" if count == 1 else f"{count:,} cells are"
    note = f"{cells} empty ({100 * empty.mean():.2g}%): {STRATEGIES[str(choice.value)]}."
    estimate = replace(estimate, choices=(*estimate.choices, choice), notes=(*estimate.notes, note))
    return GapFit(estimate, used, series, str(choice.value))


def tolerant(fit: Callable[[Series], Result], gaps: str = "auto") -> Callable[[Series], Result]:
    """`fit`, made able to take empty cells. It can be pickled if `fit` can."""
    return partial(_estimate, fit=fit, gaps=gaps)


def _estimate(series: Series, fit: Callable[[Series], Result], gaps: str) -> Result:
    return fit_with_gaps(series, fit, gaps).estimate


def _choose(series: Series) -> Choice:
    """Gaps are few when they come in few stretches, so that lags lose little beyond them."""
    possible = series.positions >= _TYPICAL_ORDER
    complete = np.count_nonzero(possible & ~np.isnan(series.values).any(axis=1))
    usable = len(usable_rows(series, _TYPICAL_ORDER))
    share = usable / max(np.count_nonzero(possible), 1)
    few = usable >= 0.8 * complete and (share >= 0.7 or (share >= 0.3 and usable >= 100))
    reason = f"{share:.0%} of rows are complete, with the {_TYPICAL_ORDER} before them"
    return Choice("gaps", "complete" if few or not possible.any() else "fill", reason)


def _alternate(series: Series, fit: Callable[[Series], Result]) -> tuple[Result, Series]:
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
