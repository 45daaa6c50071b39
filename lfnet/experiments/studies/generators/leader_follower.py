"""The first paper's synthetic data (its Sections III-E and III-F4)."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pydantic import Field

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.studies.generators.sparse_network import filter_list
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.leaders.domains import Ball, Box, Domain, Ellipsoid
from lfnet.series.lagged import lagged
from lfnet.series.series import Series


class LeaderFollower(Generator):
    """White leaders; followers by (1), with filters drawn inside random domains; noise on all.

    Every ordered pair has its own domain, centred on a random point of the unit sphere. Without a
    `domain` in the spec, the filters are those centres and the methods are given no domain.
    `missing` is the chance that a cell is empty.

    A follower sums several leaders, so the leaders are the quietest signals. `equal_power` removes
    that clue: it scales each signal to unit power, and with it all domains onto that signal.
    """

    signals: int = Field(30, ge=2)
    leaders: int = Field(4, ge=1)
    samples: int = Field(30, ge=2)
    order: int = Field(2, ge=0)
    snr_db: float = Field(20.0, ge=-300)
    missing: float = Field(0.0, ge=0, lt=1)
    equal_power: bool = False

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        if self.leaders >= self.signals:
            raise InputError(f"{self.leaders} leaders need more than {self.signals} signals")
        if self.samples <= self.order:
            raise InputError(f"order {self.order} needs more than {self.samples} samples")

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        taps, settings = self.order + 1, domain or DomainSettings(radius=0)
        shuffled = rng.permutation(self.signals)
        leaders, followers = np.sort(shuffled[: self.leaders]), shuffled[self.leaders :]
        if problem == "single":
            _, filters = _draw(rng, settings, (self.leaders, self.signals, taps))
            # One column of domains stands for all targets, as only the target's are ever used.
            scaled, onto_target = _draw(rng, settings, (self.signals, 1, taps))
            filters[:, followers[0]] = onto_target[leaders, 0]
        else:
            scaled, filters = _draw(rng, settings, (self.signals, self.signals, taps))
            filters = filters[leaders]

        drives = rng.normal(size=(self.samples + self.order, self.leaders))
        if self.equal_power:
            drives /= _amplitudes(drives[self.order :])
        delayed = lagged(drives, np.arange(self.order, len(drives)), range(taps))
        values: Floats = np.tensordot(delayed, filters, axes=([1, 2], [0, 2]))
        scales = 1 / _amplitudes(values) if self.equal_power else np.ones(self.signals)
        values, filters = values * scales, filters * scales[:, None]
        sets = scaled(scales[followers[:1]] if problem == "single" else scales)
        values[:, leaders] = delayed[:, :, 0]
        noise = np.sqrt(np.mean(values**2, axis=0) * 10 ** (-self.snr_db / 10))
        values += noise * rng.normal(size=values.shape)
        values[rng.random(values.shape) < self.missing] = np.nan

        names = np.array([f"y{number}" for number in range(self.signals)])
        pairs = np.meshgrid(names[leaders], names[np.sort(followers)], indexing="ij")
        links = pd.DataFrame({"source": pairs[0].ravel(), "target": pairs[1].ravel()})
        return Sample(
            series=Series.of(values, tuple(names.tolist())),
            links=links,
            filters=filter_list(filters[:, np.sort(followers)].reshape(-1, taps), links, 0),
            leaders=names[leaders].tolist(),
            order=self.order,
            domain=sets if domain else None,
            target=str(names[followers[0]]) if problem == "single" else None,
        )


def _draw(
    rng: np.random.Generator, settings: DomainSettings, shape: tuple[int, int, int]
) -> tuple[Callable[[Floats], Domain], Floats]:
    """Random domains (sources, targets, taps), given each target's scale, and a filter in each."""
    center, radius = _directions(rng, shape), settings.radius
    if settings.type == "box":
        lower, upper = center - radius, center + radius
        filters = center + rng.uniform(-radius, radius, shape)
        return lambda by: Box(lower * by[:, None], upper * by[:, None]), filters
    in_ball = _directions(rng, shape) * rng.uniform(size=(*shape[:2], 1))
    if settings.type == "ball":
        return lambda by: Ball(center * by[:, None], radius * by[None]), center + radius * in_ball
    factor = rng.normal(size=(*shape, shape[-1]))
    factor *= radius / np.linalg.norm(factor, 2, axis=(-2, -1), keepdims=True)
    filters, shapes = center + np.einsum("...ij,...j->...i", factor, in_ball), factor @ factor.mT
    return lambda by: Ellipsoid(center * by[:, None], shapes * by[:, None, None] ** 2), filters


def _amplitudes(values: Floats) -> Floats:
    return np.sqrt(np.mean(values**2, axis=0))


def _directions(rng: np.random.Generator, shape: tuple[int, int, int]) -> Floats:
    points = rng.normal(size=shape)
    return points / np.linalg.norm(points, axis=-1, keepdims=True)
