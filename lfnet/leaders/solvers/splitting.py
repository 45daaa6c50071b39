"""Douglas-Rachford splitting of the relaxation into an exact projection and least squares.

It runs in its primal-dual form, in which the least-squares step may use any matrix that dominates
the true one. One small factorisation then serves all targets, under any pins. Each source has a
step of its own, rebalanced ever more rarely so that its primal and dual iterates move about equally
far. None of this depends on the data's scale.

A problem that is not small starts in single precision. That only finds a good point: each value
and bound that is reported comes from a step in double precision.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri, spotrf

from lfnet.arrays import Floats
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.oracle import set_bound
from lfnet.leaders.solvers.splitting_kernels import iterate, mix_taps, pair_scales, step_ratios

_MAX_ITERATIONS = 100_000
_CHECK_EVERY = 6
_SINGLE_MARGIN, _DOUBLE_MARGIN = 3e-7, 1e-13
# Single precision pays from this many products in a pass over the samples, and needs squares within
# this range. Its rounding stalls the gap near this share of |residual| |outputs|.
_ROUGH_WORK, _ROUGH_RANGE, _ROUGH_GAP = 20_000, 1e12, 1e-5


class _Iterate(NamedTuple):
    """The arrays that `iterate` updates, in its order."""

    point: Floats
    dual: Floats
    misfit: Floats
    gradient: Floats
    caps: Floats

    def copy(self, precision: type) -> "_Iterate":
        """The caps stay double."""
        return _Iterate(*[each.astype(float if each is self.caps else precision) for each in self])


class _Data(NamedTuple):
    """The problem's numbers as `iterate` takes them, in one precision."""

    samples: Floats
    outputs: Floats
    center: Floats
    factor: Floats
    stiffness: Floats


class _Metric(NamedTuple):
    """steps: (sources,). weight: (pairs,). solver: (rows, rows), as `iterate` takes it.

    tame: the least-squares step is conditioned well enough for single precision.
    """

    steps: Floats
    weight: Floats
    solver: Floats
    tame: bool

    def within(self, precision: type) -> "_Metric":
        return self._replace(
            weight=np.asarray(self.weight, precision), solver=np.asarray(self.solver, precision)
        )


class Splitting(Solver):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        taps, _, targets = problem.shape
        center, factor, _ = self.sets
        self._stiffness, self._gain, reach = pair_scales(center, factor)
        # With one target the least-squares step is the true one. With many, it dominates them all.
        self._mixing = np.linalg.cholesky(reach.T) if targets == 1 else np.eye(taps)
        samples = problem.strips if targets == 1 else problem.matrix
        exact = _Data(samples, problem.outputs, center, factor, self._stiffness)
        self._data: dict[type, _Data] = {np.float64: exact}
        rows = len(problem.outputs)
        self._power = np.vecdot(problem.strips, problem.strips) * taps / problem.strips.shape[1]
        self._power[self._power == 0] = self._power.max() or 1.0
        self._patience = 12 + rows // (4 * targets)
        # A new factorisation costs 20 iterations of one target, and few of many.
        self._first_step, self._slowing = (55, 1.5) if targets == 1 else (33, 1.2)
        sizes = self._power.min(), self._power.max(), problem.energy, self._gain.max()
        in_range = min(sizes) > 1 / _ROUGH_RANGE and max(sizes) < _ROUGH_RANGE
        if in_range and center.size * rows >= _ROUGH_WORK:
            self._data[np.float32] = _Data(*[array.astype(np.float32) for array in exact])

    def solve(
        self,
        goal: Goal,
        pinned: Leaders = (),
        excluded: Leaders = (),
        start: Solution | None = None,
    ) -> Solution:
        problem = self.problem
        pins = Pins.of(problem, pinned, excluded)
        limit = goal.max_iterations or _MAX_ITERATIONS
        precision: type = np.float32 if np.float32 in self._data else np.float64
        anchor = start.state[0] if start else self._origin(pins)
        state = anchor.copy(precision)
        metric = self._resume(state, start, pins).within(precision)
        rebalance_at, gaps = self._patience * (3.0 if start else 1.0), list[float]()
        done, bound, status = 0, 0.0, "iteration_limit"
        while status == "iteration_limit" and done < limit:
            if done >= rebalance_at:
                metric = self._rebalanced(metric, anchor.copy(precision), state).within(precision)
                anchor, rebalance_at = state.copy(precision), self._slowing * done
            count = min(_CHECK_EVERY, limit - done)
            if precision is np.float32:
                if metric.tame and done + count < limit:
                    value, found, *_ = self._iterate(count, state, metric, pins)
                    done += count
                    if self._stays_rough(goal, value, found, gaps):
                        continue
                precision, count = np.float64, 1
                state, metric = state.copy(precision), metric.within(precision)
            value, found, point, filters = self._iterate(count, state, metric, pins)
            done, bound = done + count, max(bound, found)
            status = goal.status(value, bound, problem.energy)
            if found > goal.above and (
                len(pins.open) == 1
                or set_bound(problem, pins, state.dual, state.gradient) > goal.above
            ):
                status = "beaten"
        filters, levels = filters.reshape(problem.shape), point[0].reshape(problem.shape[1:])
        return Solution(
            filters, levels, value, min(bound, value), status, done, pins, (state, metric)
        )

    def _iterate(
        self, count: int, state: _Iterate, metric: _Metric, pins: Pins
    ) -> tuple[float, float, Floats, Floats]:
        data = self._data[state.point.dtype.type]
        return iterate(count, *state, metric.weight, metric.solver, *data, self.sets.boxed, *pins)

    def _stays_rough(self, goal: Goal, value: float, bound: float, gaps: list[float]) -> bool:
        """Whether the goal is still far off, and the gap still falls. Adds it to the `gaps`."""
        energy = self.problem.energy
        gaps.append(value - bound)
        short = goal.status(value, bound, energy) == "iteration_limit" and bound <= goal.above
        falling = gaps.index(min(gaps)) >= 0.75 * len(gaps) - 3
        return short and falling and gaps[-1] > _ROUGH_GAP * (value * energy) ** 0.5

    def _origin(self, pins: Pins) -> _Iterate:
        taps, sources, targets = self.problem.shape
        misfit = -self.problem.outputs * pins.open
        point, gradient = (np.zeros((size, sources * targets)) for size in (1 + taps, taps))
        return _Iterate(point, np.zeros_like(misfit), misfit, gradient, np.zeros(sources + 1))

    @property
    def _usual_steps(self) -> Floats:
        """Those that suit a fit which leaves about a tenth of the targets' size."""
        return self._first_step / (self._power * len(self._gain) ** 0.5)

    @cached_property
    def _pinned_metric(self) -> _Metric:
        """For one target. A pin leaves a larger residual than the last solve was tuned to."""
        return self._metric(0.3 * self._usual_steps)

    def _resume(self, state: _Iterate, start: Solution | None, pins: Pins) -> _Metric:
        """The first metric. Clears the `state` of the targets that the pins have closed."""
        if start is None:
            return self._metric(self._usual_steps)
        if len(pins.open) == 1:
            return self._pinned_metric
        metric = start.state[1]
        for array in state[:-1]:
            array.reshape(-1, len(pins.open))[:, ~pins.open] = 0.0
        # A pinned source's filters have their whole domains to cross.
        longest = (metric.steps * self._power).max() / self._power
        return self._metric(np.where(pins.pinned, longest, metric.steps))

    def _rebalanced(self, metric: _Metric, old: _Iterate, new: _Iterate) -> _Metric:
        """Lengthen a source's step if it has moved further than its gradient, and the reverse."""
        points, gradients = (new.point, old.point), (new.gradient, old.gradient)
        scales = metric.weight, self._stiffness, self._gain
        ratios = 1.5 * step_ratios(*points, *gradients, *scales, len(metric.steps))
        return self._metric(metric.steps * ratios.clip(1e-3, 1e3) ** 0.4)

    def _metric(self, steps: Floats) -> _Metric:
        """The system has only to dominate, so a margin on its diagonal makes up for rounding.

        Single precision does wherever its margin is small beside the identity.
        """
        problem, rows = self.problem, len(self.problem.outputs)
        single = rows * (steps @ self._power) * _SINGLE_MARGIN < 1
        scaled = np.empty((problem.taps * len(steps), rows), np.float32 if single else float)
        mix_taps(problem.strips, self._mixing * np.sqrt(steps)[:, None, None], scaled)
        system = scaled.T @ scaled
        del scaled
        system.flat[:: rows + 1] += 1 + system.trace() * (
            _SINGLE_MARGIN if single else _DOUBLE_MARGIN
        )
        if len(problem.targets) > 1:
            triangle = dtrtri(dpotrf(system.T, overwrite_a=True)[0], overwrite_c=True)[0]
            solver = triangle @ triangle.T
        else:
            solver = (spotrf if single else dpotrf)(system.T, overwrite_a=True)[0].T
            solver.flat[:: rows + 1] = 1 / solver.diagonal()
        weight = self._gain / steps.repeat(len(problem.targets))
        return _Metric(steps, weight, solver, single)
