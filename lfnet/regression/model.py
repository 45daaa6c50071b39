"""Fitted filters: the part of a result that predicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.regression.blocks import least_squares
from lfnet.regression.terms import Product, Term, Trend, Wave, Window, table_of
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series, emptied


@dataclass(frozen=True, eq=False)
class Equation:
    """One column as `intercept + sum(coefficients * values[t - lags, sources])`, plus each of
    the further `terms` times its weight.

    `target` and `sources` are column numbers. A tap whose source is the target is its own past.
    """

    target: int
    sources: Ints
    lags: Ints
    coefficients: Floats
    intercept: float = 0.0
    terms: tuple[Product | Wave | Trend, ...] = ()
    weights: tuple[float, ...] = ()

    @classmethod
    def of(cls, target: int, terms: Sequence[Term], weights: Floats, intercept: float) -> Self:
        """From terms of any kind. A window is spread over its taps."""
        taps: dict[tuple[int, int], float] = defaultdict(float)
        further = {}
        for term, weight in zip(terms, weights.tolist(), strict=True):
            if isinstance(term, Window):
                for lag in range(term.lag, term.reach + 1):
                    taps[term.source, lag] += weight / term.width
            else:
                further[term] = weight
        places = sorted(taps, key=lambda place: (place[0] == target, place))
        sources, lags = np.array(places, dtype=np.intp).reshape(-1, 2).T
        coefficients = np.array([taps[place] for place in places])
        return cls(
            target, sources, lags, coefficients, intercept, (*further,), (*further.values(),)
        )

    @classmethod
    def fit(cls, series: Series, target: int, sources: Ints, lags: Ints) -> Self:
        return cls(target, sources, lags, np.zeros(len(sources))).refit(series)

    def refit(self, series: Series) -> Self:
        """Least squares with an intercept, on every row that is complete for these regressors."""
        solution, levels = least_squares(self.regressors(series).T, series.values[:, self.target])
        taps, weights = np.split(solution, [len(self.lags)])
        return replace(self, coefficients=taps, weights=(*weights.tolist(),), intercept=levels[0])

    @property
    def inputs(self) -> list[int]:
        """Every column that the equation reads."""
        return sorted(set(self.sources.tolist()).union(*(term.sources for term in self.terms)))

    @property
    def reach(self) -> int:
        return max([int(self.lags.max(initial=0)), *(term.reach for term in self.terms)])

    def regressors(self, series: Series) -> Floats:
        """(rows, taps and then terms): NaN where one lies before its segment's start."""
        taps = map(Window, self.sources.tolist(), self.lags.tolist())
        return table_of([*taps, *self.terms], series).T

    def predict(self, series: Series) -> Floats:
        """(rows,): NaN where a regressor is missing."""
        return self.regressors(series) @ np.append(self.coefficients, self.weights) + self.intercept


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Equations, linear in their coefficients, for the series after `sampling`.

    controls: the columns that enter every equation without being sources of links.
    ignored: the outliers and stuck stretches of the fitted data, as (column, first row, stop).
    baseline: the cycles and trends that any column has.
    """

    names: tuple[str, ...]
    equations: tuple[Equation, ...]
    sampling: Sampling = field(default_factory=Sampling)
    controls: tuple[int, ...] = ()
    ignored: tuple[tuple[int, int, int], ...] = ()
    baseline: tuple[Wave | Trend, ...] = ()

    @property
    def reach(self) -> int:
        """How many of the data's own samples a prediction looks back."""
        order = max((each.reach for each in self.equations), default=0)
        return self.sampling.stride * (order + bool(self.sampling.differenced))

    def cleaned(self, fitted: Series) -> Series:
        """The data that was fitted, with the ignored cells empty."""
        return emptied(fitted, self.ignored)

    def predict(self, sampled: Series) -> Floats:
        """(rows, columns): NaN for columns without an equation and rows without regressors."""
        predicted = np.full(sampled.values.shape, np.nan)
        for equation in self.equations:
            predicted[:, equation.target] = equation.predict(sampled)
        return predicted

    def filter_table(self) -> pd.DataFrame:
        """One row per tap. Lags count the data's own samples."""
        rows = [
            (self.names[source], self.names[equation.target], lag * self.sampling.stride, value)
            for equation in self.equations
            for source, lag, value in zip(
                equation.sources, equation.lags, equation.coefficients, strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["source", "target", "lag", "coefficient"])
