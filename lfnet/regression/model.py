"""Fitted filters: the part of a result that predicts."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series


@dataclass(frozen=True, eq=False)
class Equation:
    """One column as `intercept + sum(coefficients * values[t - lags, sources])`.

    `target` and `sources` are column numbers. A term whose source is the target is its own past.
    """

    target: int
    sources: Ints
    lags: Ints
    coefficients: Floats
    intercept: float = 0.0

    @classmethod
    def fit(cls, series: Series, target: int, sources: Ints, lags: Ints) -> Self:
        """Least squares with an intercept, on every row that is complete for these terms."""
        blank = cls(target, sources, lags, np.zeros(len(sources)))
        terms, wanted = blank.terms(series), series.values[:, target]
        complete = ~np.isnan(terms.sum(axis=1) + wanted)
        terms, wanted = terms[complete], wanted[complete]
        means, spreads = terms.mean(axis=0), terms.std(axis=0)
        spreads[spreads == 0] = 1.0
        solution = np.linalg.lstsq((terms - means) / spreads, wanted - wanted.mean())[0] / spreads
        return replace(blank, coefficients=solution, intercept=wanted.mean() - means @ solution)

    def terms(self, series: Series) -> Floats:
        """(rows, terms): the regressors, NaN where one lies before its segment's start."""
        rows = len(series.values)
        terms = np.empty((len(self.lags), rows))
        for term, source, lag in zip(terms, self.sources.tolist(), self.lags.tolist(), strict=True):
            term[lag:] = series.by_column[source, : max(rows - lag, 0)]
        early = np.flatnonzero(series.positions < self.lags.max(initial=0))
        terms[:, early] = np.where(
            series.positions[early] < self.lags[:, None], np.nan, terms[:, early]
        )
        return terms.T

    def predict(self, series: Series) -> Floats:
        """(rows,): NaN where a regressor is missing."""
        return self.terms(series) @ self.coefficients + self.intercept


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Equations, in the data's own units, for the series after `sampling`."""

    names: tuple[str, ...]
    equations: tuple[Equation, ...]
    sampling: Sampling = field(default_factory=Sampling)

    @property
    def reach(self) -> int:
        """How many of the data's own samples a prediction looks back."""
        order = max((int(each.lags.max(initial=0)) for each in self.equations), default=0)
        return self.sampling.stride * (order + bool(self.sampling.differenced))

    def predict(self, sampled: Series) -> Floats:
        """(rows, columns): NaN for columns without an equation and rows without regressors."""
        predicted = np.full(sampled.values.shape, np.nan)
        for equation in self.equations:
            predicted[:, equation.target] = equation.predict(sampled)
        return predicted

    def filter_table(self) -> pd.DataFrame:
        """One row per term. Lags count the data's own samples."""
        rows = [
            (self.names[source], self.names[equation.target], lag * self.sampling.stride, value)
            for equation in self.equations
            for source, lag, value in zip(
                equation.sources, equation.lags, equation.coefficients, strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["source", "target", "lag", "coefficient"])
