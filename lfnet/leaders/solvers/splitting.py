"""Douglas-Rachford splitting of the relaxation into an exact projection and least squares.

It runs in its primal-dual form, in which the least-squares step may use any matrix that dominates
the true one. One small factorisation then serves all targets, under any pins. Each source has a
step of its own, rebalanced ever more rarely so that its primal and dual iterates move about equally
far. None of this depends on the data's scale.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from lfnet.arrays import Floats
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.oracle import lower_bound, set_bound
from lfnet.leaders.solvers.splitting_kernels import iterate, mix_taps

_MAX_ITERATIONS = 100_000
_CHECK_EVERY = 6
_SINGLE_MARGIN, _DOUBLE_MARGIN = 3e-7, 1e-13


class _Iterate(NamedTuple):
    """The arrays that `iterate` updates, in its order."""

    point: Floats
    dual: Floats
    misfit: Floats
    gradient: Floats
    caps: Floats

    def copy(self) -> "_Iterate":
        return _Iterate(*[array.copy() for array in self])


class _Metric(NamedTuple):
    """steps: (sources,). weight: (pairs,). solver: (rows, rows), as `iterate` takes it."""

    steps: Floats
    weight: Floats
    solver: Floats


class Splitting(Solver):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        taps, _, targets = problem.shape
        center, factor, _ = self.sets
        # The stiffness puts a filter's level and its unit on a like scale.
        spread = np.einsum("ikp,ikp->p", factor, factor) / taps
        size = np.maximum(np.einsum("ip,ip->p", center, center), spread)
        size[size == 0] = size.max() or 1.0
        self._stiffness = 2 * np.maximum(spread / size, 1e-12)
        # How a unit move in the projection's metric spreads over a filter's taps.
        reach = (
            np.einsum("ikp,jkp->ijp", factor, factor / self._stiffness) + center[:, None] * center
        )
        reach = reach / size + 1e-9 * np.eye(taps)[..., None]
        gain = _largest_eigenvalues(reach)
        self._gain = gain * size
        # With one target the least-squares step is the true one. With many, it dominates them all.
        self._mixing = np.linalg.cholesky((reach / gain).T) if targets == 1 else np.eye(taps)
        self._samples = problem.strips if targets == 1 else problem.matrix
        rows = len(problem.outputs)
        self._power = np.vecdot(problem.strips, problem.strips) * taps / problem.strips.shape[1]
        self._power[self._power == 0] = self._power.max() or 1.0
        self._patience = 12 + rows // (4 * targets)
        # A new factorisation costs 20 iterations of one target, and few of many.
        self._first_step, self._slowing = (55, 1.5) if targets == 1 else (33, 1.2)

    def solve(
        self,
        goal: Goal,
        pinned: Leaders = (),
        excluded: Leaders = (),
        start: Solution | None = None,
    ) -> Solution:
        problem, sets = self.problem, self.sets
        pins = Pins.of(problem, pinned, excluded)
        state, metric = self._resume(start, pins)
        limit = goal.max_iterations or _MAX_ITERATIONS
        anchor, rebalance_at = None, self._patience * (3.0 if start else 1.0)
        done, bound, status = 0, 0.0, "iteration_limit"
        while status == "iteration_limit" and done < limit:
            if done >= rebalance_at:
                anchor = anchor or (start.state[0] if start else self._origin(pins))
                metric = self._rebalanced(metric, anchor, state)
                anchor, rebalance_at = state.copy(), self._slowing * done
            count = min(_CHECK_EVERY, limit - done)
            value, point, filters = iterate(
                count,
                *state,
                metric.solver,
                self._samples,
                problem.outputs,
                *sets,
                metric.weight,
                self._stiffness,
                *pins[:3],
                pins.budget,
            )
            found = lower_bound(
                state.dual, state.gradient, problem.outputs, *sets, *pins[:2], pins.budget
            )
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

    def _resume(self, start: Solution | None, pins: Pins) -> tuple[_Iterate, _Metric]:
        if start is None:
            return self._origin(pins), self._metric(self._usual_steps)
        state, metric = start.state[0].copy(), start.state[1]
        if len(pins.open) == 1:
            return state, self._pinned_metric
        for array in state[:-1]:
            array.reshape(-1, len(pins.open))[:, ~pins.open] = 0.0
        # A pinned source's filters have their whole domains to cross.
        longest = (metric.steps * self._power).max() / self._power
        return state, self._metric(np.where(pins.pinned, longest, metric.steps))

    def _rebalanced(self, metric: _Metric, old: _Iterate, new: _Iterate) -> _Metric:
        """Lengthen a source's step if it has moved further than its gradient, and the reverse."""
        squares = np.square(new.point - old.point)
        primal = (squares[0] + self._stiffness * squares[1:].sum(axis=0)) * metric.weight
        dual = np.square(new.gradient - old.gradient).sum(axis=0) * self._gain / metric.weight
        moves = np.stack([primal, dual]).reshape(2, len(metric.steps), -1).sum(axis=-1)
        # A source that stands still follows the average.
        moves += moves.mean(axis=1, keepdims=True) / 2 + 1e-200
        ratio = 1.5 * moves[0] / moves[1]
        return self._metric(metric.steps * ratio.clip(1e-3, 1e3) ** 0.4)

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
        system = system.astype(float, copy=False)
        margin = system.trace() * (_SINGLE_MARGIN if single else _DOUBLE_MARGIN)
        system.flat[:: rows + 1] += 1 + margin
        solver = dpotrf(system.T, overwrite_a=True)[0].T
        if len(problem.targets) > 1:
            triangle = dtrtri(solver.T, overwrite_c=True)[0]
            solver = triangle @ triangle.T
        else:
            np.fill_diagonal(solver, 1 / solver.diagonal())
        weight = self._gain / np.repeat(steps, len(problem.targets))
        return _Metric(steps, weight, solver)


def _largest_eigenvalues(matrices: Floats) -> Floats:
    """A close upper bound for each positive definite matrix in (taps, taps, pairs)."""
    for _ in range(2):
        matrices = np.einsum("ikp,kjp->ijp", matrices, matrices)
    return np.einsum("ijp,ijp->p", matrices, matrices) ** (1 / 8)
