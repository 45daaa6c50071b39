"""Forecasts from the past alone, at the data's own step.

A fit's equations may use their sources' present and block means, and leaders have none. So every
column gets an equation of its own past, its fitted sources' past and its cycles. A trend
cannot be extrapolated safely, so means over long windows of the past carry it. The intervals come
from running these equations on with noise like that of the fitted data.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from lfnet.analysis.correlation import whitening
from lfnet.analysis.extent import Ranges
from lfnet.analysis.fitted import FittedData
from lfnet.analysis.prediction import aligned
from lfnet.analysis.responses import LEVEL
from lfnet.arrays import Floats
from lfnet.errors import InputError, check_number
from lfnet.regression.blocks import least_squares
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.terms import Product, Term, Window, table_of
from lfnet.series.series import Series
from lfnet.series.step import Step

MOST_VALUES = 100_000  # steps times columns
_PATHS = 1000
_SHARES = (np.arange(100) + 0.5) / 100
_FACTORS = 5
_ROOM = 0.25  # of the range seen, by which the first step may leave it
_ROWS_A_TERM = 4
_TREND_WINDOWS, _ROWS_A_WINDOW = (4, 12, 36), 6


@dataclass(frozen=True, eq=False)
class Forecaster:
    """An equation for every column, and the distribution of their errors.

    quantiles: (columns, shares) of each column's errors.
    loadings: (columns, factors) which tie the errors together, as a Gaussian copula.
    extremes: (columns, 2) the least and greatest of the `rows` fitted values.
    """

    model: LinearModel
    quantiles: Floats
    loadings: Floats
    extremes: Floats
    rows: int

    def __post_init__(self) -> None:
        columns = list(range(len(self.model.names)))
        if (
            [equation.target for equation in self.model.equations] != columns
            or self.quantiles.shape != (len(columns), len(_SHARES))
            or self.extremes.shape != (len(columns), 2)
            or self.rows < 1
            or self.loadings.shape[:-1] != (len(columns),)
        ):
            raise ValueError("a column lacks its equation or its errors")

    @classmethod
    def of(cls, data: FittedData) -> Self:
        series, fitted = data.fine, {each.target: each for each in data.model.equations}
        columns = range(len(series.names))
        equations, errors = zip(*(_equation(data, c, fitted.get(c)) for c in columns), strict=True)
        quantiles = [_quantiles(each[~np.isnan(each)], _SHARES) for each in errors]
        sampling = replace(data.model.sampling, stride=1)
        model = LinearModel(series.names, equations, sampling)
        loadings, extremes = _loadings(np.array(errors)), _extremes(series.by_column)
        return cls(model, np.array(quantiles), loadings, extremes, len(series.values))

    @property
    def spreads(self) -> Floats:
        """(columns,) the size of each equation's errors."""
        return np.abs(self.quantiles).mean(axis=1) * 1.25

    def forecast(self, series: Series, steps: int, step: Step, ranges: Ranges) -> pd.DataFrame:
        """The `steps` rows after `series`: each column, and its `_lower` and `_upper` bounds."""
        check_number("steps", steps, 1, whole=True)
        model, sampling = self.model, self.model.sampling
        given = ranges.admitted(aligned(model, series), sampling)
        if steps * len(model.names) > MOST_VALUES:
            most = MOST_VALUES // len(model.names)
            raise InputError(
                f"at most {most:,} steps of these signals can be forecast, not {steps:,}"
            )
        if len(given.values) < model.reach:
            raise InputError(
                f"a forecast needs the last {model.reach} rows, and there are {len(given.values)}"
            )
        times = step.after(given.times[given.runs == given.runs[-1]], steps)
        levels = replace(sampling, differenced=()).apply(given)
        paths = self._paths(levels, times)
        tails = _quantiles(paths[1:], np.array([1 - LEVEL, 1 + LEVEL]) / 2)
        ends = (paths[0], np.minimum(tails[0], paths[0]), np.maximum(tails[1], paths[0]))
        middle, lower, upper = (
            sampling.restore(ranges.tempered(whole, levels, sampling), given)[-steps:]
            for whole in (np.vstack([levels.values, each]) for each in ends)
        )
        shown = [model.names.index(name) for name in series.names if name in model.names]
        names = [model.names[place] for place in shown]
        names += [f"{name}_{end}" for name in names for end in ("lower", "upper")]
        bounds = np.stack([lower[:, shown], upper[:, shown]], axis=2).reshape(steps, -1)
        return pd.DataFrame(np.hstack([middle[:, shown], bounds]), times, names)

    def _paths(self, levels: Series, times: pd.Index) -> Floats:
        """(paths, steps, columns). The first has no noise. Empty cells near the end are drawn."""
        model, reach = self.model, self.model.reach
        changing = np.isin(model.names, model.sampling.differenced)
        recent = levels.values[levels.runs == levels.runs[-1]][-(2 * reach + 1) :]
        start = pd.DataFrame(levels.values[: len(levels.values) - len(recent) + 1]).ffill().iloc[-1]
        recent = np.vstack([start, recent[1:], np.full((len(times), len(changing)), np.nan)])
        known = np.where(changing, np.diff(recent, axis=0, prepend=np.nan), recent)
        # Where the recursion starts, an empty cell takes the nearest value, or no change.
        nearest = pd.DataFrame(known).ffill().bfill().to_numpy()
        first = min(max(reach, 1), len(known) - len(times))
        known[:first] = np.where(np.isnan(known), np.where(changing, 0, nearest), known)[:first]

        clock = Series.of(np.zeros((len(known), 0)))
        clock = replace(clock, times=levels.times[len(times) - len(known) :].append(times))
        drifts = [_drift(equation, clock) for equation in model.equations]
        paths = np.repeat(known[None], max(min(_PATHS, 2**25 // known.size), 200), axis=0)
        random = np.random.default_rng(0)
        low, high = _extremes(np.hstack([self.extremes, known.T])).T
        for row in first + np.flatnonzero(np.isnan(known[first:]).any(axis=1)):
            shocks = self._shocks(random, len(paths))
            # Equations that hold one step ahead may be unstable, so a path's reach grows linearly.
            ahead = max(int(row) - len(known) + len(times), 0)
            room = (high - low) * (_ROOM + 2 * ahead / self.rows)
            for column in np.flatnonzero(np.isnan(known[row])):
                expected = _expected(model.equations[column], paths[:, :row]) + drifts[column][row]
                paths[:, row, column] = expected + shocks[:, column]
            paths[:, row] = paths[:, row].clip(low - room, high + room)
        for column in np.flatnonzero(changing):
            last = np.flatnonzero(~np.isnan(recent[:, column])).max(initial=0)
            changes = paths[:, last + 1 :, column]
            changes[:] = recent[last, column] + changes.cumsum(axis=1)
        return paths[:, -len(times) :]

    def _shocks(self, random: np.random.Generator, count: int) -> Floats:
        """(count, columns), of which the first row is 0. Each column has every quantile."""
        own = np.sqrt(1 - (self.loadings**2).sum(axis=1).clip(max=1))
        normal = random.standard_normal((count - 1, self.loadings.shape[1])) @ self.loadings.T
        normal += own * random.standard_normal(normal.shape)
        ranks = normal.argsort(axis=0).argsort(axis=0) * len(_SHARES) // len(normal)
        return np.vstack([0 * own, np.take_along_axis(self.quantiles.T, ranks, axis=0)])


def _equation(data: FittedData, column: int, fitted: Equation | None) -> tuple[Equation, Floats]:
    """The fullest equation that the rows allow, and the errors to expect of it on new rows."""
    series, stride = data.fine, data.model.sampling.stride
    order = len(whitening(data.adjusted.by_column[[column]], series.positions)) - 1
    own: list[Term] = [Window(column, lag) for lag in range(1, order + 1)]
    run = np.median(np.bincount(series.runs)[series.runs]) * (len(data.baseline) > len(data.waves))
    widths = [width for width in _TREND_WINDOWS if width * _ROWS_A_WINDOW <= run]
    own += [Window(column, 1, width) for width in widths]
    linked: list[Term] = []
    if fitted is not None:
        for source, lag in zip(fitted.sources.tolist(), fitted.lags.tolist(), strict=True):
            linked += [Window(source, 1)] * (stride > 1)
            linked.append(Window(source, max(lag * stride - stride // 2, 1), stride))
        linked += [Window(source, 1, width) for source in fitted.inputs for width in widths[1:]]
        for term in (term for term in fitted.terms if isinstance(term, Product)):
            factors = (replace(each, lag=max(each.lag * stride, 1)) for each in term.factors)
            linked.append(Product(tuple(factors)))
    stretches, wanted = data.stretches(column, series), series.by_column[column]
    for candidates in ([*own, *data.waves, *linked], [*own, *data.waves], own, []):
        terms = list(dict.fromkeys(candidates))
        table = table_of(terms, series)
        complete = ~np.isnan(table.sum(axis=0) + wanted)
        if (rows := complete.sum()) >= _ROWS_A_TERM * len(terms) + 2:
            break
    kept = np.zeros(rows, int) if stretches is None else stretches[complete]
    numbers = np.unique(kept, return_inverse=True)[1]
    jumps = np.flatnonzero(np.diff(numbers)) + 1
    weights, levels = least_squares(table[:, complete], wanted[complete], jumps)
    errors, used = wanted - weights @ table, len(terms) + len(levels)
    errors[complete] -= levels[numbers]
    errors *= np.sqrt((rows + used) / max(rows - used, 1))
    return Equation.of(column, terms, weights, float(levels[-1])), errors


def _extremes(table: Floats) -> Floats:
    return np.column_stack([np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1)])


def _quantiles(draws: Floats, shares: Floats) -> Floats:
    """Weibull's, below which one more draw falls with just those chances."""
    return np.quantile(draws, shares, axis=0, method="weibull")


def _loadings(errors: Floats) -> Floats:
    """The leading principal components of the errors' rank correlations."""
    ranks = np.nan_to_num(pd.DataFrame(errors.T).rank(pct=True).to_numpy() - 0.5)
    ranks /= np.linalg.norm(ranks, axis=0) + 1e-300
    sizes, axes = np.linalg.eigh(ranks.T @ ranks)
    sizes = sizes - (sizes[:-_FACTORS].mean() if len(sizes) > _FACTORS else 0)
    return axes[:, -_FACTORS:] * np.sqrt(sizes[-_FACTORS:].clip(0))


def _drift(equation: Equation, clock: Series) -> Floats:
    """(rows,): the part of an equation that depends on the time alone."""
    terms = zip(equation.terms, equation.weights, strict=True)
    timed = (weight * term.values(clock) for term, weight in terms if not term.sources)
    return sum(timed, np.full(len(clock.values), equation.intercept))


def _expected(equation: Equation, past: Floats) -> Floats:
    """(paths,): the rest of the equation at the next row, from a (paths, rows, columns) past."""
    values = past[:, -equation.lags, equation.sources] @ equation.coefficients
    for term, weight in zip(equation.terms, equation.weights, strict=True):
        if isinstance(term, Product):
            curves = (
                np.interp(past[:, -f.lag, f.source], f.knots, f.heights) for f in term.factors
            )
            values += weight * np.prod(list(curves), axis=0)
    return values
