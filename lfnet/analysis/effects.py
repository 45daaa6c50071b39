"""How late and how much: the delay, gain and added share of every link."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lfnet.analysis.curves import Scatter, contributions, main_contribution, with_linear_past
from lfnet.analysis.fitted import FittedData
from lfnet.analysis.matching import matched
from lfnet.analysis.responses import Regressand, Response, centred, inverted, responses
from lfnet.arrays import Mask
from lfnet.regression.estimate import Estimate
from lfnet.regression.model import Equation
from lfnet.regression.terms import Product
from lfnet.series.series import Series
from lfnet.series.step import Step

Pair = tuple[str, str]

_DATES = {"lag": int, "onset": int, "lag_lower": float, "lag_upper": float}
EFFECTS = [*_DATES, "delay", "gain", "adds"]
CURVE_COLUMNS = ["source", "target", "value", "expected", "with_trend"]
LINK_TABLES = ("edges", "weak_links")


@dataclass(frozen=True, eq=False)
class Effects:
    """The links of an estimate that was fitted on `series`, measured when first asked for.

    refine: lets a response depart from the fitted filter (see `responses`).
    """

    estimate: Estimate
    series: Series
    step: Step
    refine: bool

    def responses(self) -> tuple[Response, ...]:
        return tuple(self._responses.values())

    def table(self, name: str) -> pd.DataFrame:
        """One of the `LINK_TABLES` with the columns of `EFFECTS`, the links that add most first.

        A search that has measured what its links add, to tell the weak ones, keeps its figures.
        """
        links = getattr(self.estimate, name)
        pairs = list(_pairs(links))
        adds = links["adds"].to_numpy(float) if "adds" in links else np.full(len(pairs), np.nan)
        adds = np.array(
            [self._adds[p] if np.isnan(a) else a for p, a in zip(pairs, adds, strict=True)]
        )
        order = np.argsort(-adds, kind="stable")
        found = [self._responses[pairs[place]] for place in order]
        columns = {name: column.array[order] for name, column in links.items()}
        for name, kind in _DATES.items():
            columns[name] = np.array([getattr(response, name) for response in found], kind)
        columns["delay"] = self.step.delays(columns["lag"])
        columns["gain"] = np.array([response.gain for response in found])
        columns["adds"] = adds[order]
        return pd.DataFrame(columns, copy=False)

    def curves(self) -> pd.DataFrame:
        """For each nonlinear link, the target to be `expected` at each `value` of the source."""
        edges, rows = self.estimate.edges, []
        for pair in _pairs(edges[edges["shape"] == "nonlinear"]):
            curve = Scatter.of(self._data, self._responses[pair])
            points = zip(curve.values, curve.expected, curve.with_trend, strict=True)
            rows += [(*pair, *point) for point in points]
        return pd.DataFrame(rows, columns=CURVE_COLUMNS)

    @cached_property
    def _data(self) -> FittedData:
        return FittedData.of(self.estimate, self.series)

    @cached_property
    def _linked(self) -> list[tuple[str, Equation, set[str]]]:
        """Each equation that a link enters, between its agent and that agent's sources."""
        sources, owners, found = defaultdict(set), self.series.owners, []
        for name in LINK_TABLES:
            for source, target in _pairs(getattr(self.estimate, name, None)):
                sources[target].add(source)
        for equation in self.estimate.model.equations:
            if wanted := sources.get(target := owners[equation.target]):
                found.append((target, _with_present(equation, wanted, self._data.sampled), wanted))
        return found

    @cached_property
    def _adds(self) -> dict[Pair, float]:
        adds: dict[Pair, float] = defaultdict(float)
        for target, equation, sources in self._linked:
            for source, share in _added_shares(self._data, equation, sources):
                adds[source, target] += share / len(self.series.agents[target])
        return adds

    @cached_property
    def _responses(self) -> dict[Pair, Response]:
        """For each pair of agents, the response of its closest columns."""
        data, owners = self._data, self.series.owners
        found: dict[Pair, list[Response]] = defaultdict(list)
        for target, equation, sources in self._linked:
            for column, response in _responses(data, equation, {target, *sources}, self.refine):
                if owners[column] in sources:
                    found[owners[column], target].append(response)
        places = {
            data.series.names[c]: k
            for own in data.series.agents.values()
            for k, c in enumerate(own)
        }

        def clarity(response: Response) -> tuple[bool, float]:
            """Columns that correspond, as two agents' x do, come before any others."""
            size = np.abs(response.impulse).max() / (response.impulse_errors.max() + 1e-300)
            return places[response.source] == places[response.target], size

        return {pair: max(each, key=clarity) for pair, each in found.items()}


def _pairs(links: pd.DataFrame | None) -> Iterator[Pair]:
    if links is not None:
        yield from zip(links["source"].tolist(), links["target"].tolist(), strict=True)


def _with_present(equation: Equation, wanted: Collection[str], sampled: Series) -> Equation:
    """A link within one sample has no tap in a network's equation, so it is given one."""
    absent = set(wanted) - {sampled.owners[column] for column in equation.inputs}
    if not (columns := [column for agent in sorted(absent) for column in sampled.agents[agent]]):
        return equation
    sources, lags = (
        np.append(equation.sources, columns),
        np.append(equation.lags, [0] * len(columns)),
    )
    return replace(equation, sources=sources, lags=lags).refit(sampled)


def _added_shares(
    data: FittedData, equation: Equation, sources: Collection[str]
) -> Iterator[tuple[str, float]]:
    """Each source's partial R²: the share of the residual variance without it that it removes."""
    series = data.sampled
    table = np.vstack([data.regressors(equation), series.by_column[equation.target]])
    complete = ~np.isnan(table.sum(axis=0))
    stretches = data.stretches(equation.target, series)
    table = centred(table[:, complete], None if stretches is None else stretches[complete])
    table /= np.abs(table).max(axis=1, keepdims=True, initial=1e-300)
    inverse = inverted(table[:-1] @ table[:-1].T)
    weights = inverse @ (table[:-1] @ table[-1])
    left = np.sum((table[-1] - weights @ table[:-1]) ** 2)
    readers = [(c,) for c in equation.sources.tolist()] + [t.sources for t in equation.terms]
    for source in sources:
        columns = set(series.agents[source])
        own = [place for place, read in enumerate(readers) if not columns.isdisjoint(read)]
        removed = weights[own] @ inverted(inverse[own][:, own]) @ weights[own]
        yield source, float(removed / (removed + left + 1e-300))


def _responses(
    data: FittedData, equation: Equation, agents: set[str], refine: bool
) -> Iterator[tuple[int, Response]]:
    """The response to each column of `agents`, in the data's units and samples.

    A search may keep taps of a signal that it does not report, such as the target's own follower.
    They would take a part of the gain, so the response does without them.
    """
    target, stride = equation.target, data.model.sampling.stride
    equation = with_linear_past(equation, data.sampled)
    if any(isinstance(term, Product) for term in equation.terms):
        found = _curved_responses(data, equation)
    else:
        series = data.adjusted
        others = np.empty((0, len(series.values)))
        regressand = Regressand(series, target, others, data.stretches(target, series))
        columns = [column for agent in agents for column in series.agents[agent]]
        taps = _taps(equation, np.isin(equation.sources, columns))
        found = responses(regressand, taps, stride, refine=refine)
    for column, response in found.items():
        if refine and (span := data.smooth_span(column)):
            pair, positions = data.adjusted.by_column[[column, target]], data.adjusted.positions
            reach = max(stride * (equation.reach + 4), 4 * response.lag + 16 * span)
            response = matched(response, pair, positions, max(span, stride), reach)
        yield column, response.scaled(_slope(data, column) / _slope(data, target))


def _curved_responses(data: FittedData, equation: Equation) -> dict[int, Response]:
    """With curves or products, a source is replaced by what it contributes at its main lag.

    That dates the response whatever the curve's shape. Its size is that of the best straight line.
    """
    series, target, found = data.sampled, equation.target, {}
    regressors, stretches = data.regressors(equation), data.stretches(target, series)
    for column in set(equation.inputs) - {target, *data.model.controls}:
        driven, slope = series, 1.0
        kept = np.isin(equation.sources, [target, column])
        curves = np.array([column in term.sources for term in equation.terms])
        taps = _taps(equation, kept)
        if curves.any():
            lag, drive = main_contribution(parts := contributions(equation, column, series))
            values = series.values.copy()
            values[:, column] = drive
            driven, own = (
                replace(series, values=values),
                _taps(equation, equation.sources == target),
            )
            lags = np.unique([*parts])
            sources = np.r_[own.sources, np.full(len(lags), column)]
            taps = Equation(
                target, sources, np.r_[own.lags, lags], np.r_[own.coefficients, lags == lag]
            )
            pair = np.array([series.by_column[column], drive])
            x, y = centred(pair[:, ~np.isnan(pair.sum(axis=0))])
            unit = x / np.abs(x).max()
            slope = unit @ y / (unit @ x)
        regressand = Regressand(driven, target, regressors[~np.r_[kept, curves]], stretches)
        response = responses(regressand, taps, 1, refine=True)[column]
        found[column] = response.scaled(slope, data.model.sampling.stride)
    return found


def _taps(equation: Equation, kept: Mask) -> Equation:
    return Equation(
        equation.target, equation.sources[kept], equation.lags[kept], equation.coefficients[kept]
    )


def _slope(data: FittedData, column: int) -> float:
    """Of the column's logarithm or square root, if it has one, at its median."""
    name = data.series.names[column]
    for scale in data.model.sampling.scales:
        if scale.name == name:
            middle = scale.sign * np.nanmedian(data.series.by_column[column]) + scale.shift
            return 1 / middle if scale.transform == "log" else 0.5 / middle**0.5
    return 1.0
