"""The second paper's synthetic data (its Examples 1 to 3)."""

import numpy as np
import pandas as pd
from pydantic import Field

from lfnet.arrays import Floats, Mask
from lfnet.errors import InputError
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.series.series import Series

_POLE_RADIUS = 0.9
_MARGIN = 3  # samples that are free of jumps at each end of the regression rows


class SparseNetwork(Generator):
    """A random graph with random filters, run by (1) from a random start.

    links: how many there are (default 1.4 a node). As far as they go, every node gets a parent.
    jumps: per node, at random times, of either sign and of size 0.5 to 1.5.
    disturbance: the standard deviation of white noise that enters (1) as eta.
    noise: that of white noise added to the measurements, as a share of each signal's own.
    weak: the connectivity level (9). Above 0, all other pairs get weak links.
    """

    nodes: int = Field(5, ge=2)
    links: int | None = Field(None, ge=0)
    samples: int = Field(50, ge=2)
    order: int = Field(2, ge=1)
    jumps: int = Field(2, ge=0)
    disturbance: float = Field(0.0, ge=0)
    noise: float = Field(0.0, ge=0)
    weak: float = Field(0.0, ge=0, le=1)

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        if problem == "single":
            raise InputError("this generator has no single target; add `problem: network`")
        if (self.links or 0) > (pairs := self.nodes * (self.nodes - 1)):
            raise InputError(f"{self.nodes} nodes have room for {pairs} links, not {self.links}")
        if self.samples < (needed := self.order + 2 * _MARGIN + self.jumps):
            raise InputError(f"order {self.order} and {self.jumps} jumps need {needed} samples")

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        strong = self._graph(rng)
        weak = ~strong & ~np.eye(self.nodes, dtype=bool) & (self.weak > 0) & strong.any()
        filters = self._filters(rng, strong, weak)
        inputs = random_inputs(rng, self.samples, self.nodes, self.jumps, self.order)
        drive = inputs + self.disturbance * rng.normal(size=inputs.shape)
        drive[: self.order] = rng.normal(size=(self.order, self.nodes))
        values = respond(filters, drive)
        values += self.noise * values.std(axis=0) * rng.normal(size=values.shape)
        names = [f"x{number + 1}" for number in range(self.nodes)]
        return Sample(
            series=Series.of(values, tuple(names)),
            links=link_list(strong, names),
            filters=filter_list(filters[:, strong | weak].T, link_list(strong | weak, names), 1),
            order=self.order,
            extras={
                "inputs": inputs,
                "weak_links": link_list(weak, names),
            },
        )

    def _graph(self, rng: np.random.Generator) -> Mask:
        """(sources, targets): the pairs with the lowest draws, each target's lowest first."""
        draws = rng.random((self.nodes, self.nodes)) + np.diag(np.full(self.nodes, np.inf))
        draws[draws.argmin(axis=0), np.arange(self.nodes)] -= 1
        count = round(1.4 * self.nodes) if self.links is None else self.links
        ranks = draws.ravel().argsort().argsort().reshape(draws.shape)
        return (ranks < count) & np.isfinite(draws)

    def _filters(self, rng: np.random.Generator, strong: Mask, weak: Mask) -> Floats:
        """(lags, sources, targets): random directions and norms, shrunk until they are stable."""
        filters = rng.normal(size=(self.order, self.nodes, self.nodes))
        norms = rng.uniform(0.5, 1.0, strong.shape) * (strong | weak)
        if weak.any():
            norms[weak] *= self.weak * norms[strong].min() / norms[weak].max()
        filters *= norms / np.linalg.norm(filters, axis=0)
        while _pole_radius(filters) > _POLE_RADIUS:
            filters *= 0.95
        return filters


def random_inputs(
    rng: np.random.Generator, samples: int, columns: int, jumps: int, order: int
) -> Floats:
    """(samples, columns): piecewise constant, starting from 0."""
    steps, rows = np.zeros((samples, columns)), np.arange(order + _MARGIN, samples - _MARGIN)
    for column in steps.T:
        sizes = rng.choice([-1, 1], jumps) * rng.uniform(0.5, 1.5, jumps)
        column[rng.choice(rows, jumps, replace=False)] = sizes
    return steps.cumsum(axis=0)


def respond(filters: Floats, drive: Floats) -> Floats:
    """(samples, columns) by (1). The first rows of `drive` are the initial conditions."""
    values, order = drive.copy(), len(filters)
    stacked = np.concatenate(filters[::-1])
    for row in range(order, len(values)):
        values[row] += values[row - order : row].ravel() @ stacked
    return values


def link_list(linked: Mask, names: list[str]) -> pd.DataFrame:
    """`source` and `target` of each entry of a (sources, targets) mask."""
    return pd.DataFrame(np.array(names)[np.argwhere(linked)], columns=["source", "target"])


def filter_list(taps: Floats, links: pd.DataFrame, first_lag: int) -> pd.DataFrame:
    """`Sample.filters`, from the taps (links, lags) of these links."""
    count = taps.shape[1]
    ends = {end: links[end].to_numpy().repeat(count) for end in ("source", "target")}
    lags = first_lag + np.arange(taps.size) % count
    return pd.DataFrame({**ends, "lag": lags, "coefficient": taps.ravel()})


def _pole_radius(filters: Floats) -> float:
    order, nodes, _ = filters.shape
    companion = np.eye(order * nodes, k=nodes)
    companion[:, :nodes] = np.concatenate(filters)
    return np.abs(np.linalg.eigvals(companion)).max()
