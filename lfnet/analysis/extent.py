"""The times and values that a fit has seen, and how it treats data beyond them."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from lfnet.arrays import Floats
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.terms import Product, Trend, Wave
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series
from lfnet.series.ticks import usual_step

_HEADROOM = 10.0  # times the largest value seen
_MATCHED_ROWS, _MATCHED_COLUMNS = 1000, 20
_CHANCE = 20.0  # the chi-square by which one of many phases may beat the true one


@dataclass(frozen=True)
class Clock:
    """A time axis. Times of one `kind` can be compared.

    absolute: whether a time names a moment, which row numbers and times within runs do not.
    start, step: the first tick, and the usual distance to the next.
    """

    kind: str = ""
    absolute: bool = False
    start: float = 0.0
    step: float = 1.0

    @classmethod
    def of(cls, times: pd.Index, ticks: Floats) -> Self:
        kind = re.sub("[iu]", "f", times.dtype.kind) + " zoned" * bool(getattr(times, "tz", None))
        named = times.name is not None and times.is_monotonic_increasing
        return cls(kind, kind[0] == "M" or named, float(ticks[0]), usual_step(ticks))


@dataclass(frozen=True)
class Ranges:
    """The least and the greatest fitted value of each column that has a log or a square root."""

    by_name: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, series: Series, sampling: Sampling) -> Self:
        columns = {s.name: series.by_column[series.names.index(s.name)] for s in sampling.scales}
        return cls({name: (np.nanmin(x), np.nanmax(x)) for name, x in columns.items()})

    def admitted(self, series: Series, sampling: Sampling) -> Series:
        """A value that has no logarithm, or no root, becomes the nearest one that was fitted."""
        values = series.values.copy()
        for scale in sampling.scales:
            column = values[:, series.names.index(scale.name)]
            outside = np.isnan(scale.apply(column))
            column[outside] = column[outside].clip(*self.by_name.get(scale.name, (None, np.inf)))
        return replace(series, values=values)

    def tempered(self, levels: Floats, given: Series, sampling: Sampling) -> Floats:
        """Predicted logs and roots, bent so that undoing them is linear far above all values seen.

        `given` has the transformed data, whose rows are the first rows of `levels`.
        """
        levels = levels.copy()
        for scale in (scale for scale in sampling.scales if scale.name in self.by_name):
            column, sign = given.names.index(scale.name), scale.sign
            fitted = np.max(sign * scale.apply(np.array(self.by_name[scale.name])))
            seen = np.fmax.accumulate(np.r_[fitted, sign * given.by_column[column]])
            seen = seen[np.arange(len(levels)).clip(max=len(seen) - 1)]
            logged = scale.transform == "log"
            top = seen + np.log(_HEADROOM) if logged else seen * _HEADROOM**0.5
            excess = (sign * levels[:, column] - top).clip(0)
            bent = top + np.log1p(excess) if logged else np.sqrt(top * (top + 2 * excess))
            levels[:, column] = np.where(excess > 0, sign * bent, levels[:, column])
        return levels


@dataclass(frozen=True)
class Retiming:
    """A tick of new data stands for `shift + scale * tick` on the fitted clock.

    later: whether the data is another recording, which comes after the fitted trends.
    """

    shift: float = 0.0
    scale: float = 1.0
    later: bool = False

    def applied(self, model: LinearModel, series: Series) -> LinearModel:
        """The model with its cycles and trends in the ticks of `series`."""

        def moved(term: Product | Wave | Trend) -> Product | Wave | Trend:
            if isinstance(term, Wave):
                return Wave(term.period / self.scale, term.phase - self.shift / term.period)
            if isinstance(term, Trend) and self.later:
                return Trend(before - 2, before - 1, term.degree)
            return term

        before = float(series.ticks.min())
        equations = (replace(e, terms=tuple(map(moved, e.terms))) for e in model.equations)
        return replace(model, equations=tuple(equations))

    @classmethod
    def matching(
        cls, model: LinearModel, spreads: Floats, sampled: Series, fitted: Clock, samples: int
    ) -> Self:
        """Put data at the point of the fitted cycles that it fits best, by least squares.

        Its own times stand unless another point is clearly better. `model` has an equation for
        each column, with errors of size `spreads`, and was fitted on `samples` rows.
        """
        own = Clock.of(sampled.times, sampled.ticks)
        scale = fitted.step / own.step
        sampled = sampled.take(np.flatnonzero(sampled.runs == sampled.runs[-1])[-_MATCHED_ROWS:])
        first = float(sampled.ticks[0])
        places = ((sampled.ticks - first) / own.step).round().astype(np.intp)
        count = min(int(places[-1]) + 1, samples + _MATCHED_ROWS)
        starts = np.r_[fitted.start + fitted.step * np.arange(samples), first]
        grid = fitted.start + fitted.step * np.arange(samples + count - 1)
        grid = np.r_[grid, first + fitted.step * np.arange(count)]
        clock = replace(Series.of(np.zeros((len(grid), 0))), times=pd.Index(grid))
        costs = np.zeros(len(starts))
        for equation, waves in _cyclic(model, spreads):
            rest = sampled.by_column[equation.target] - equation.predict(sampled)
            rest += waves.predict(sampled)
            known = ~np.isnan(rest) & (places < count)
            wanted, mask = (np.bincount(places[known], x, count) for x in (rest[known], None))
            cycle = waves.predict(clock)
            cost = np.correlate(cycle**2, mask) - 2 * np.correlate(cycle, wanted)
            costs += np.r_[cost[:samples], cost[-1]] / spreads[equation.target] ** 2
        if own.kind == fitted.kind and costs[-1] < costs.min() + _CHANCE:
            return cls()
        return cls(float(starts[costs[:-1].argmin()]) - scale * first, scale)


def _cyclic(model: LinearModel, spreads: Floats) -> list[tuple[Equation, Equation]]:
    """The equations with the clearest cycles, each beside its cycles alone."""
    found = []
    for equation in model.equations:
        terms = zip(equation.terms, equation.weights, strict=True)
        waves = {term: weight for term, weight in terms if isinstance(term, Wave)}
        if waves and spreads[equation.target] > 0:
            alone = Equation.of(equation.target, [*waves], np.array([*waves.values()]), 0.0)
            found.append((equation, alone))
    found.sort(key=lambda pair: -np.linalg.norm(pair[1].weights) / spreads[pair[0].target])
    return found[:_MATCHED_COLUMNS]
