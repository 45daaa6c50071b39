"""Tables like those that analysts bring: the cases on which the default leader fit is measured."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.series.series import Series

Kind = Literal[
    "plain",
    "smooth",
    "delayed",
    "inertia",
    "bystanders",
    "mixed_units",
    "levels",
    "some_levels",
    "groups",
    "independent",
    "random_walks",
    "hidden_factor",
]
_WITHOUT_LEADERS = ("independent", "random_walks", "hidden_factor")
_WARM_UP = 100
_SMOOTH, _INERTIA = 0.9, 0.7


class Scenario(Generator):
    """White leaders, and followers that filter them all with standard normal taps, except:

    smooth: the leaders are autoregressions with a coefficient of 0.9.
    delayed: each link has one tap, at a delay from 1 to `order`.
    inertia: followers keep 0.7 of their last value.
    bystanders: a third of the signals are unrelated autoregressions.
    mixed_units: scales from 0.001 to 1,000, and offsets of up to 100 times the scale.
    levels, some_levels: all signals, or a random half, are running sums, like prices.
    groups: each follower has one leader.
    independent, random_walks, hidden_factor: nothing leads. `leaders` is not used.
    """

    kind: Kind = "plain"
    signals: int = Field(30, ge=2)
    leaders: int = Field(4, ge=1)
    samples: int = Field(300, ge=2)
    order: int = Field(2, ge=1)
    snr_db: float = Field(10, ge=-300)
    noise: Literal["followers", "all"] = "followers"

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        if problem != "shared" or domain is not None:
            raise InputError("the scenario generator needs `problem: shared` and no domain")
        if self.kind not in _WITHOUT_LEADERS and self._followers < 1:
            raise InputError("no signal is left to follow; give fewer leaders or more signals")

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        if self.kind in _WITHOUT_LEADERS:
            values, linked, count = self._leaderless(rng), np.zeros((0, 0), dtype=bool), 0
        else:
            (values, linked), count = self._led(rng), self.leaders
        places = rng.permutation(self.signals)
        series = Series.of(self._recorded(rng, values[-self.samples :])[:, np.argsort(places)])
        names = np.array(series.names)[places]
        sources, targets = np.nonzero(linked)
        return Sample(
            series=series,
            links=pd.DataFrame({"source": names[sources], "target": names[count + targets]}),
            leaders=names[:count].tolist(),
            order=self.order,
        )

    @property
    def _followers(self) -> int:
        return self.signals - self.leaders - (self.signals // 3 if self.kind == "bystanders" else 0)

    def _led(self, rng: np.random.Generator) -> tuple[Floats, np.ndarray]:
        """The leaders, followers and bystanders in that order, and who follows whom."""
        leaders = self._autoregressions(rng, self.leaders, _SMOOTH * (self.kind == "smooth"))
        taps = rng.standard_normal((self.order + 1, self.leaders, self._followers))
        if self.kind == "delayed":
            delays = rng.integers(1, self.order + 1, taps.shape[1:])
            taps *= np.arange(self.order + 1)[:, None, None] == delays
        if self.kind == "groups":
            taps *= np.arange(self.leaders)[:, None] == np.arange(self._followers) % self.leaders
        followers = np.sum([np.roll(leaders, lag, 0) @ tap for lag, tap in enumerate(taps)], axis=0)
        followers = self._noisy(rng, _remembered(followers, _INERTIA * (self.kind == "inertia")))
        if self.noise == "all":
            leaders = self._noisy(rng, leaders)
        others = self.signals - self.leaders - self._followers
        bystanders = self._autoregressions(rng, others, rng.uniform(0, _SMOOTH, others))
        return np.hstack([leaders, followers, bystanders]), np.count_nonzero(taps, axis=0) > 0

    def _leaderless(self, rng: np.random.Generator) -> Floats:
        if self.kind == "hidden_factor":
            factor = self._autoregressions(rng, 1, rng.uniform(0, _SMOOTH))
            # Equal noise under unequal loadings: the cleanest copy seems to foretell the others.
            noise = rng.standard_normal((len(factor), self.signals)) * 10 ** (-self.snr_db / 20)
            return factor / factor.std() * rng.standard_normal(self.signals) + noise
        memory = rng.uniform(0, _SMOOTH, self.signals) * (self.kind == "independent")
        return self._autoregressions(rng, self.signals, memory)

    def _recorded(self, rng: np.random.Generator, values: Floats) -> Floats:
        if self.kind == "mixed_units":
            offsets = rng.uniform(-100, 100, self.signals)
            return (values + offsets) * 10 ** rng.uniform(-3, 3, self.signals)
        if self.kind in ("levels", "some_levels", "random_walks"):
            summed = rng.random(self.signals) < (0.5 if self.kind == "some_levels" else 1)
            return np.where(summed, 100 + values.cumsum(axis=0), values)
        return values

    def _autoregressions(
        self, rng: np.random.Generator, count: int, memory: float | Floats
    ) -> Floats:
        rows = self.samples + self.order + _WARM_UP
        return _remembered(rng.standard_normal((rows, count)), memory)

    def _noisy(self, rng: np.random.Generator, values: Floats) -> Floats:
        spreads = values.std(axis=0) * 10 ** (-self.snr_db / 20)
        return values + spreads * rng.standard_normal(values.shape)


def _remembered(inputs: Floats, memory: float | Floats) -> Floats:
    """`x(t) = memory x(t - 1) + inputs(t)`, in place, with one `memory` for all or each column."""
    if np.any(memory):
        for row in range(1, len(inputs)):
            inputs[row] += memory * inputs[row - 1]
    return inputs
