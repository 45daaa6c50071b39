"""Tables with the habits of real recordings: cycles, trends, skew, outliers and the like."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.signal import lfilter

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.series.series import Series

Random = np.random.Generator
Habit = Literal[
    "plain",
    "daily_cycles",
    "annual_cycle",
    "unknown_cycle",
    "trends",
    "growth",
    "skew",
    "heavy_tails",
    "volatility",
    "showers",
    "outliers",
    "counts",
    "on_off",
    "counters",
    "stuck",
    "long_delays",
    "oversampled",
]
Shape = Literal["line", "u", "wave", "dead_band", "saturation"]

_WARM_UP = 300
_CLOCKS = {"daily_cycles": "h", "annual_cycle": "W"}
_SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: x,
    "u": lambda x: np.abs(x - 0.2) ** 1.5,
    "wave": lambda x: np.sin(2.5 * x + 1),
    "dead_band": lambda x: np.abs(x).clip(0.7, 1.2),
    "saturation": lambda x: np.tanh(3 * x),
}


class Habits(Generator):
    """Autoregressions, of which the first drives `followers` others, recorded with one `habit`.

    Each table draws its own memories, delays, gains, periods and sizes. `shape` is the curve
    through which the leader acts. Without followers, the signals are unrelated.
    """

    habit: Habit = "plain"
    shape: Shape = "line"
    signals: int = Field(7, ge=2)
    followers: int = Field(3, ge=0)
    samples: int = Field(1200, ge=100)

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        if problem == "single" or domain is not None:
            raise InputError("the habits generator needs `shared` or `network`, and no domain")
        if self.followers >= self.signals:
            raise InputError("no signal is left to lead; give fewer followers or more signals")

    def generate(self, rng: Random, problem: str, domain: DomainSettings | None) -> Sample:
        lags = self._lags(rng)
        values = self._signals(rng, lags)[-self.samples :]
        series = Series.of(_RECORDERS.get(self.habit, lambda _, same: same)(rng, values))
        if step := _CLOCKS.get(self.habit):
            series = replace(series, times=pd.date_range("2005", periods=self.samples, freq=step))
        leader, *followers = series.names[: 1 + self.followers]
        return Sample(
            series=series,
            links=pd.DataFrame({"source": leader, "target": np.array(followers, str), "lag": lags}),
            leaders=[leader] * bool(followers),
        )

    def _lags(self, rng: Random) -> list[int]:
        lags = {"long_delays": (10, self.samples // 12 + 11), "oversampled": (12, 40)}
        return [int(lag) for lag in rng.integers(*lags.get(self.habit, (1, 5)), self.followers)]

    def _signals(self, rng: Random, lags: list[int]) -> Floats:
        shocks = self._shocks(rng, (self.samples + _WARM_UP + max(lags, default=0), self.signals))
        memories = rng.uniform(0.2, 0.7, self.signals)
        if self.habit == "oversampled":
            memories[:] = 0.96
        values = np.column_stack(list(map(_remembered, shocks.T, memories)))
        # Counting and switching lose much of a signal, and slow signals have few surprises.
        gain = 1.3 if self.habit in ("counts", "on_off", "oversampled") else 0.7
        drive = _standardised(_SHAPES[self.shape](values[:, 0]))
        for follower, lag in enumerate(lags, 1):
            values[:, follower] += gain * rng.choice([-1.2, -0.9, 0.9, 1.2]) * np.roll(drive, lag)
        return _remembered(values, 0.85) if self.habit == "oversampled" else values

    def _shocks(self, rng: Random, shape: tuple[int, int]) -> Floats:
        if self.habit == "heavy_tails":
            return rng.standard_t(rng.uniform(2.2, 4), shape)
        if self.habit == "showers":
            return rng.gamma(0.6, size=shape) * (rng.random(shape) < rng.uniform(0.03, 0.15))
        shocks = rng.standard_normal(shape)
        if self.habit == "volatility":
            return shocks * np.exp(0.8 * _remembered(rng.standard_normal((shape[0], 1)), 0.96))
        return shocks


def _standardised(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _remembered(inputs: Floats, memory: float) -> Floats:
    return _standardised(lfilter([1], [1, -memory], inputs, axis=0))


def _with_cycle(rng: Random, values: Floats, period: float) -> Floats:
    """A lopsided cycle, with a phase and a size of its own in each column."""
    turns = np.arange(len(values))[:, None] / period + rng.random(values.shape[1])
    peaked = np.exp(1.5 * np.cos(2 * np.pi * turns + 0.5 * np.sin(2 * np.pi * turns)))
    return values + rng.uniform(1, 3, values.shape[1]) * _standardised(peaked)


def _with_trends(rng: Random, values: Floats) -> Floats:
    share = np.linspace(0, 1, len(values))[:, None]
    slopes, bends, centres = rng.uniform(-1, 1, (3, values.shape[1]))
    return values + 15 * slopes * share + 10 * bends * np.tanh(5 * (share - 0.5) - 1.5 * centres)


def _growing(rng: Random, values: Floats) -> Floats:
    rates = rng.uniform(1, 5, values.shape[1])
    return 100 * np.exp(0.1 * values + rates * np.linspace(0, 1, len(values))[:, None])


def _with_outliers(rng: Random, values: Floats) -> Floats:
    return np.where(rng.random(values.shape) < 0.003, rng.normal(0, 60, values.shape), values)


def _counting(rng: Random, values: Floats) -> Floats:
    """Running totals, which start again at a limit."""
    totals = (values - values.min(axis=0) + 1).cumsum(axis=0)
    return totals % (totals[-1] / rng.uniform(0.5, 6, values.shape[1]))


def _sticking(rng: Random, values: Floats) -> Floats:
    for column in rng.choice(values.shape[1], 2, replace=False):
        first = rng.integers(len(values) * 2 // 3)
        values[first : first + len(values) // 4, column] = values[first, column]
    return values


_RECORDERS: dict[str, Callable[[Random, Floats], Floats]] = {
    "daily_cycles": lambda rng, x: _with_cycle(rng, _with_cycle(rng, x, 24), 168),
    "annual_cycle": lambda rng, x: _with_cycle(rng, x, 365.2425 / 7),
    "unknown_cycle": lambda rng, x: _with_cycle(rng, x, rng.uniform(8, 60)),
    "trends": _with_trends,
    "growth": _growing,
    "skew": lambda rng, x: np.exp(rng.uniform(0.5, 1.6, x.shape[1]) * x),
    "outliers": _with_outliers,
    "counts": lambda rng, x: rng.poisson(np.exp(0.7 * x + rng.uniform(0, 1.5))).astype(float),
    "on_off": lambda rng, x: (x > rng.uniform(-0.7, 0.7, x.shape[1])).astype(float),
    "counters": _counting,
    "stuck": _sticking,
}
