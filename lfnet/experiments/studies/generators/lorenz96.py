"""Lorenz's 1996 model, the usual benchmark of nonlinear Granger causality."""

import numpy as np
import pandas as pd
from pydantic import Field

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.series.series import Series

# The time given to the ring to reach its attractor, and the integrator's step at a forcing of 1.
_WARM_UP, _STEP = 5.0, 0.2


class Lorenz96(Generator):
    """A ring with `dx[i]/dt = (x[i+1] - x[i-2]) x[i-1] - x[i] + forcing`.

    It is sampled every `interval` units of time, with Gaussian noise of deviation `noise`.
    """

    signals: int = Field(20, ge=4)
    samples: int = Field(500, ge=10)
    forcing: float = Field(10, ge=1, le=100)
    interval: float = Field(0.05, ge=0.001, le=1)
    noise: float = Field(0.1, ge=0)

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        if problem != "network":
            raise InputError("the lorenz96 generator needs `problem: network`")

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        drivers = (np.arange(self.signals) + np.array([[1], [-2], [-1]])) % self.signals
        steps = int(np.ceil(self.interval * self.forcing / _STEP))
        state: Floats = self.forcing * rng.random(self.signals)
        values = np.empty((int(_WARM_UP / self.interval) + self.samples, self.signals))
        for row in values:
            for _ in range(steps):
                state = self._runge_kutta(state, drivers, self.interval / steps)
            row[:] = state
        values = values[-self.samples :]
        series = Series.of(values + self.noise * rng.standard_normal(values.shape))
        names = np.array(series.names)
        links = pd.DataFrame({"source": names[drivers.ravel()], "target": np.tile(names, 3)})
        return Sample(series=series, links=links)

    def _runge_kutta(self, state: Floats, drivers: np.ndarray, step: float) -> Floats:
        slopes = [np.zeros_like(state)]
        for share in (0, 0.5, 0.5, 1):
            trial = state + share * step * slopes[-1]
            after, second, before = trial[drivers]
            slopes.append((after - second) * before - trial + self.forcing)
        return state + step / 6 * (slopes[1] + 2 * slopes[2] + 2 * slopes[3] + slopes[4])
