"""Fit a table that has empty cells, with any method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Generic

import numpy as np
import pandas as pd

from lfnet.errors import InputError, unknown
from lfnet.reading.prepare import as_frame
from lfnet.regression.conditioning.bridging import interpolated
from lfnet.regression.estimate import Choice, Result
from lfnet.series.lagged import usable_rows
from lfnet.series.series import Series

STRATEGIES = {
    "auto": "complete rows when gaps are few, and otherwise fill",
    "complete": "each regression used the rows that are complete for it",
    "fill": "they were filled from the model, and the model refitted, in turn",
    "interpolate": "they were filled by linear interpolation",
    "drop": "every row that holds one was left out",
}
_TYPICAL_ORDER = 2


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
        from lfnet.analysis.filling import fill, link_terms

        values = interpolated(self.series if self.strategy == "fill" else self.given)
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
    estimate, used = _fit_by(str(choice.value), series, fit)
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


def _fit_by(
    strategy: str, series: Series, fit: Callable[[Series], Result]
) -> tuple[Result, Series]:
    if strategy == "fill":
        from lfnet.analysis.alternation import alternate  # scipy's solvers are slow to import

        return alternate(series, fit)
    if strategy == "interpolate":
        series = replace(series, values=interpolated(series))
    elif strategy == "drop":
        if not len(rows := usable_rows(series, 0)):
            raise InputError("every row has an empty cell, so none is left; give --gaps fill")
        series = series.take(rows)
    return fit(series), series


def _choose(series: Series) -> Choice:
    """Gaps are few when they come in few stretches, so that lags lose little beyond them."""
    possible = series.positions >= _TYPICAL_ORDER
    complete = np.count_nonzero(possible & ~np.isnan(series.values).any(axis=1))
    usable = len(usable_rows(series, _TYPICAL_ORDER))
    share = usable / max(int(possible.sum()), 1)
    few = usable >= 0.8 * complete and (share >= 0.7 or (share >= 0.3 and usable >= 100))
    reason = f"{share:.0%} of rows are complete, with the {_TYPICAL_ORDER} before them"
    return Choice("gaps", "complete" if few or not possible.any() else "fill", reason)
