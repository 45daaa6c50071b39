"""How late and how much: the delay, gain and added share of every link."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from lfnet.analysis.fitted import FittedData
from lfnet.analysis.responses import (
    Regressand,
    Response,
    centred,
    echo,
    inverted,
    memory_of,
    responses,
)
from lfnet.arrays import Floats, Mask
from lfnet.regression.model import Equation
from lfnet.regression.terms import Product
from lfnet.series.series import Series
from lfnet.series.step import Step

Pair = tuple[str, str]

_DATES = {"lag": int, "onset": int, "lag_lower": float, "lag_upper": float}
EFFECTS = [*_DATES, "delay", "gain", "adds"]


@dataclass(frozen=True, eq=False)
class Effects:
    """For each pair of agents, what its link adds and the response of its two closest columns."""

    adds: dict[Pair, float]
    responses: dict[Pair, Response]

    @classmethod
    def of(cls, data: FittedData, links: Collection[Pair], *, refine: bool) -> Self:
        """`refine` lets a response depart from the fitted filter (see `responses`)."""
        sources, owners = defaultdict(set), data.series.owners
        for source, target in links:
            sources[target].add(source)
        adds: dict[Pair, float] = defaultdict(float)
        found: dict[Pair, list[Response]] = defaultdict(list)
        for equation in data.model.equations:
            if not (wanted := sources.get(target := owners[equation.target])):
                continue
            equation = _with_present(equation, wanted, data.sampled)
            for source, share in _added_shares(data, equation, wanted):
                adds[source, target] += share / len(data.series.agents[target])
            for column, response in _responses(data, equation, {target, *wanted}, refine):
                if owners[column] in wanted:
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

        return cls(adds, {pair: max(each, key=clarity) for pair, each in found.items()})

    def added_to(self, links: pd.DataFrame, step: Step) -> pd.DataFrame:
        """The links with the columns of `EFFECTS`, those that add most first."""
        pairs = list(zip(links["source"], links["target"], strict=True))
        found = [self.responses[pair] for pair in pairs]
        columns = {name: links[name].array for name in links}
        columns |= {
            name: np.array([getattr(r, name) for r in found], kind) for name, kind in _DATES.items()
        }
        columns["delay"] = step.delays(columns["lag"])
        columns["gain"] = np.array([response.gain for response in found])
        columns["adds"] = adds = np.array([self.adds[pair] for pair in pairs])
        order = np.argsort(-adds, kind="stable")
        return pd.DataFrame({name: values[order] for name, values in columns.items()})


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
    table = np.vstack([equation.regressors(series).T, series.by_column[equation.target]])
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
        removed = weights[own] @ inverted(inverse[np.ix_(own, own)]) @ weights[own]
        yield source, float(removed / (removed + left + 1e-300))


def _responses(
    data: FittedData, equation: Equation, agents: set[str], refine: bool
) -> Iterator[tuple[int, Response]]:
    """The response to each column of `agents`, in the data's units and samples.

    A search may keep taps of a signal that it does not report, such as the target's own follower.
    They would take a part of the gain, so the response does without them.
    """
    target, stride = equation.target, data.model.sampling.stride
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
        yield column, response.scaled(_slope(data, column) / _slope(data, target))


def _curved_responses(data: FittedData, equation: Equation) -> dict[int, Response]:
    """With curves or products, a source is replaced by what it contributes at its main lag.

    That dates the response whatever the curve's shape. Its size is that of the best straight line.
    """
    series, target, found = data.sampled, equation.target, {}
    regressors, stretches = equation.regressors(series).T, data.stretches(target, series)
    for column in set(equation.inputs) - {target, *data.model.controls}:
        driven, slope = series, 1.0
        kept = np.isin(equation.sources, [target, column])
        curves = np.array([column in term.sources for term in equation.terms])
        taps = _taps(equation, kept)
        if curves.any():
            lag, drive = main_contribution(equation, column, series)
            values = series.values.copy()
            values[:, column] = drive
            driven, own = (
                replace(series, values=values),
                _taps(equation, equation.sources == target),
            )
            lags = np.unique([*_parts(equation, column, series)])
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


def main_contribution(equation: Equation, column: int, series: Series) -> tuple[int, Floats]:
    """The lag at which a column contributes most, and that contribution, by its cause's time."""
    parts = _parts(equation, column, series)
    lag = max(parts, key=lambda each: np.nanvar(parts[each]))
    return lag, np.r_[parts[lag][lag:], np.full(lag, np.nan)]


def contribution(equation: Equation, column: int, series: Series) -> Floats:
    """(rows,): all that a column contributes, as the target's own past passes it on."""
    direct = np.sum(list(_parts(equation, column, series).values()), axis=0)
    own = equation.sources == equation.target
    memory = memory_of(equation.lags[own], equation.coefficients[own])
    direct = np.nan_to_num(direct - np.nanmean(direct))
    return np.convolve(direct, echo(memory, len(direct))[0])[: len(direct)]


def _parts(equation: Equation, column: int, series: Series) -> dict[int, Floats]:
    """What a column contributes at each of its lags."""
    parts: dict[int, Floats] = defaultdict(lambda: np.zeros(len(series.values)))
    values = equation.regressors(series) * np.append(equation.coefficients, equation.weights)
    for place in np.flatnonzero(equation.sources == column).tolist():
        parts[int(equation.lags[place])] += values[:, place]
    for place, term in enumerate(equation.terms, len(equation.lags)):
        if isinstance(term, Product) and column in term.sources:
            parts[min(f.lag for f in term.factors if f.source == column)] += values[:, place]
    return parts


def _slope(data: FittedData, column: int) -> float:
    """Of the column's logarithm or square root, if it has one, at its median."""
    name = data.series.names[column]
    for scale in data.model.sampling.scales:
        if scale.name == name:
            middle = scale.sign * np.nanmedian(data.series.by_column[column]) + scale.shift
            return 1 / middle if scale.transform == "log" else 0.5 / middle**0.5
    return 1.0
