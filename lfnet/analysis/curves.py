"""What a source contributes to its target, and the curve of a nonlinear link."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.analysis.fitted import FittedData
from lfnet.analysis.responses import Response, echo, memory_of
from lfnet.arrays import Floats
from lfnet.regression.blocks import least_squares
from lfnet.regression.model import Equation
from lfnet.regression.terms import Product, Trend, Window, table_of
from lfnet.series.lagged import delayed
from lfnet.series.series import Series

_BINS = 25


@dataclass(frozen=True, eq=False)
class Scatter:
    """A partial residual plot, in the data's units unless a column was differenced.

    x, y: the source at the link's delay, ascending, and the target less its cycles and its other
        sources.
    values, expected: the fitted curve, as the mean of what the link passes on in bins of x.
    with_trend: the same with the target's slow trend, which may be a slow source's own doing.
    """

    x: Floats
    y: Floats
    values: Floats
    expected: Floats
    with_trend: Floats

    @classmethod
    def of(cls, data: FittedData, response: Response) -> Self:
        equation, source = data.link(response.source, response.target)
        series, target = data.sampled, data.sampled.by_column[equation.target]
        lag = round(response.lag / data.model.sampling.stride)
        x = delayed(series.by_column[source], series.positions, lag)
        direct = np.sum(list(contributions(equation, source, series).values()), axis=0)
        errors = target - data.predicted(equation)
        straight = with_linear_past(equation, series)
        fitted = np.nanmean(target) + _passed_on(direct, straight)
        terms = zip(equation.terms, equation.weights, strict=True)
        trends = (weight * term.values(series) for term, weight in terms if isinstance(term, Trend))
        trending = fitted + _passed_on(sum(trends, np.zeros(len(x))), straight)
        y = trending + _passed_on(errors, straight)
        rows = np.flatnonzero(~np.isnan(x + errors))
        rows = rows[np.argsort(x[rows])]
        # Bins narrow towards the ends, where the values thin out and a curve often turns.
        edges = np.quantile(x[rows], (1 - np.cos(np.linspace(0, np.pi, _BINS + 1)[1:-1])) / 2)
        bins = [each for each in np.split(rows, x[rows].searchsorted(edges, "right")) if len(each)]
        table = np.array([x, fitted, trending])
        values, *curves = np.array([table[:, each].mean(axis=1) for each in bins]).T
        x, values = (_unscaled(data, response.source, each) for each in (x[rows], values))
        y, *curves = (_unscaled(data, response.target, each) for each in (y[rows], *curves))
        return cls(x, y, values, *curves)


def with_linear_past(equation: Equation, series: Series) -> Equation:
    """The equation with the best straight lines in place of the curves of its own past."""
    terms = dict(zip(equation.terms, equation.weights, strict=True))
    curves = [t for t in terms if isinstance(t, Product) and set(t.sources) == {equation.target}]
    if not curves:
        return equation
    lags = sorted({factor.lag for curve in curves for factor in curve.factors})
    lines = [Window(equation.target, lag) for lag in lags]
    curved = np.array([terms.pop(curve) for curve in curves]) @ table_of([*curves], series)
    slopes, _ = least_squares(table_of([*lines], series), curved)
    taps = map(Window, equation.sources.tolist(), equation.lags.tolist())
    weights = np.r_[equation.coefficients, slopes, [*terms.values()]]
    return Equation.of(equation.target, [*taps, *lines, *terms], weights, equation.intercept)


def contributions(equation: Equation, column: int, series: Series) -> dict[int, Floats]:
    """What a column contributes to an equation at each of its lags."""
    parts: dict[int, Floats] = defaultdict(lambda: np.zeros(len(series.values)))
    its = equation.sources == column
    for lag, weight in zip(equation.lags[its].tolist(), equation.coefficients[its], strict=True):
        parts[lag] += weight * Window(column, lag).values(series)
    for term, weight in zip(equation.terms, equation.weights, strict=True):
        if isinstance(term, Product) and column in term.sources:
            lag = min(factor.lag for factor in term.factors if factor.source == column)
            parts[lag] += weight * term.values(series)
    return parts


def main_contribution(parts: dict[int, Floats]) -> tuple[int, Floats]:
    """The lag of the largest of some `contributions`, and that one by its cause's time."""
    lag = max(parts, key=lambda each: np.nanvar(parts[each]))
    return lag, np.concatenate([parts[lag][lag:], np.full(lag, np.nan)])


def _passed_on(direct: Floats, equation: Equation) -> Floats:
    """A part of an equation, centred, as the target's own past passes it on."""
    own = equation.sources == equation.target
    tail, fades = echo(memory_of(equation.lags[own], equation.coefficients[own]), len(direct))
    direct = np.nan_to_num(direct - np.nanmean(direct))
    return np.convolve(direct, tail)[: len(direct)] if fades else direct


def _unscaled(data: FittedData, name: str, values: Floats) -> Floats:
    sampling = data.model.sampling
    for scale in sampling.scales:
        if scale.name == name and name not in sampling.differenced:
            return scale.invert(values)
    return values
