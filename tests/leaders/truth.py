"""Random leader problems, and their answers by means that share no code with lfnet's solvers."""

from dataclasses import dataclass
from itertools import combinations

import cvxpy as cp
import numpy as np

from lfnet import Ball, Box, Ellipsoid, per_pair
from lfnet.experiments.studies.generators.leader_follower import LeaderFollower
from lfnet.experiments.study import DomainSettings
from lfnet.leaders.methods.answer import pose
from lfnet.leaders.options import LeaderOptions
from lfnet.series.series import Series

KINDS = ["ball", "box", "ellipsoid", "flat", "point", "mixed"]


@dataclass
class Case:
    """Signals 0 and 1 lead. Pair (m, n) has the domain `center + factor @ u`, `|u| <= 1`."""

    values: np.ndarray
    center: np.ndarray
    factor: np.ndarray
    boxed: np.ndarray
    domain: object
    target: int | None
    max_leaders: int = 2

    @property
    def order(self):
        return self.center.shape[-1] - 1

    @property
    def settings(self):
        names = ("order", "max_leaders", "domain", "target")
        return {name: getattr(self, name) for name in names}

    @property
    def sources(self):
        return [m for m in range(self.values.shape[1]) if m != self.target]

    @property
    def targets(self):
        return list(range(self.values.shape[1])) if self.target is None else [self.target]

    def problem(self, **options):
        options = {"method": "exact", "intercept": False} | self.settings | options
        return pose(Series.of(self.values), LeaderOptions(**options))

    def delayed(self, source):
        taps = self.order + 1
        return np.lib.stride_tricks.sliding_window_view(self.values[:, source], taps)[:, ::-1]

    def within(self, source, target, level):
        """A filter variable in `level` times the pair's domain, and its constraint."""
        unit = cp.Variable(self.order + 1)
        size = cp.norm(unit, "inf" if self.boxed[source, target] else 2)
        return level * self.center[source, target] + self.factor[
            source, target
        ] @ unit, size <= level

    def relaxed(self, pinned=(), excluded=()):
        """The optimum of (5) or (12), written out pair by pair."""
        caps = {m: cp.Variable() for m in self.sources}
        constraints = [sum(caps.values()) <= self.max_leaders]
        constraints += [caps[m] <= (m not in excluded) for m in caps]
        constraints += [caps[m] >= (m in pinned) for m in caps]
        loss = 0
        for n in (n for n in self.targets if n not in pinned):
            fitted = 0
            for m in self.sources:
                level = 1 if m in pinned else cp.Variable(nonneg=True)
                constraints.append(level <= caps[m])
                if m == n:
                    fitted += level * self.delayed(m)[:, 0]
                else:
                    taps, inside = self.within(m, n, level)
                    fitted += self.delayed(m) @ taps
                    constraints.append(inside)
            loss += cp.sum_squares(fitted - self.values[self.order :, n]) / 2
        return cp.Problem(cp.Minimize(loss), constraints).solve(solver=cp.CLARABEL)

    def polished(self, leaders):
        """The optimum of (6) or (11)."""
        others = [m for m in self.sources if m not in leaders]
        return self.relaxed(pinned=leaders, excluded=others)

    def holds(self, source, target, taps, level, slack=1e-6):
        """Whether a filter is in `level` times its domain."""
        offset, factor = taps - level * self.center[source, target], self.factor[source, target]
        unit = np.linalg.pinv(factor, 1e-7) @ offset
        size = np.linalg.norm(unit, np.inf if self.boxed[source, target] else 2)
        return size <= level + 100 * slack and np.allclose(factor @ unit, offset, atol=slack)

    def all_sets(self):
        sizes = range(self.max_leaders + 1)
        return [leaders for size in sizes for leaders in combinations(self.sources, size)]


def paper_data(seed, problem, radius, **sizes):
    domain = DomainSettings(radius=radius)
    sample = LeaderFollower(**sizes).generate(np.random.default_rng(seed), problem, domain)
    settings = {"order": 2, "max_leaders": len(sample.leaders), "intercept": False}
    return sample, LeaderOptions(domain=sample.domain, target=sample.target, **settings)


def random_case(seed, kind, coupled, *, signals=5, samples=14, order=1, radius=0.4, noise=0.3):
    rng = np.random.default_rng(seed)
    taps = order + 1
    center = rng.normal(size=(signals, signals, taps)) / taps**0.5
    factor = np.zeros((signals, signals, taps, taps)) + radius * np.eye(taps) * (kind != "point")
    boxed = np.full((signals, signals), kind == "box")
    if kind in ("ellipsoid", "flat"):
        factor = radius * rng.normal(size=factor.shape)
        factor[..., 0] *= kind == "ellipsoid"
        domain = Ellipsoid(center, factor @ factor.swapaxes(-1, -2))
    elif kind == "box":
        widths = radius * rng.uniform(size=center.shape) * (rng.uniform(size=center.shape) > 0.2)
        factor, domain = widths[..., None] * np.eye(taps), Box(center - widths, center + widths)
    elif kind == "mixed":
        boxed = rng.uniform(size=boxed.shape) < 0.5
        boxes = {
            (m, n): Box(center[m, n] - radius, center[m, n] + radius) for m, n in np.argwhere(boxed)
        }
        domain = per_pair(range(signals), Ball(center, radius), boxes)
    else:
        domain = Ball(center, factor[0, 0, 0, 0])
    values = rng.normal(size=(samples, signals))
    for n in range(2, signals):
        clean = sum(np.convolve(values[:, m], center[m, n])[:samples] for m in (0, 1))
        values[:, n] = clean + noise * values[:, n]
    return Case(values, center, factor, boxed, domain, None if coupled else signals - 1)
