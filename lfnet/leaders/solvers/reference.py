"""The relaxation through CVXPY: slow, general, and the yardstick for the other solvers."""

import warnings
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.oracle import lower_bound
from lfnet.leaders.solvers.projection import project, to_filters

_MAX_ENTRIES = 10**7  # of the constraints' matrix


class Reference(Solver):
    """One vectorised conic program, with the pins as parameters, on data of unit size."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        center, factor, boxed = self.sets
        (taps, pairs), (_, sources, targets) = center.shape, problem.shape
        if (entries := (1 + taps) * pairs * len(problem.outputs)) > _MAX_ENTRIES:
            raise InputError(
                f"the solver cvxpy needs about {2 * entries / _MAX_ENTRIES:.1f} GB for this "
                "problem, and the limit is 2 GB; use the solver auto"
            )
        self._point = cp.Variable((1 + taps, pairs))
        self._least, self._most = cp.Parameter(pairs), cp.Parameter(sources)
        levels, units = self._point[0], self._point[1:]
        caps = cp.Variable(sources) if targets > 1 else levels
        constraints = [
            levels >= self._least,
            caps <= self._most,
            cp.sum(caps) <= problem.max_leaders,
        ]
        if targets > 1:
            constraints.append(levels <= caps[np.repeat(np.arange(sources), targets)])
        if not boxed.all():
            constraints.append(cp.SOC(levels[~boxed], units[:, ~boxed], axis=0))
        if boxed.any():
            constraints += [sign * units[:, boxed] <= levels[None, boxed] for sign in (1, -1)]

        lift = np.concatenate([center[:, None], factor], axis=1)
        spread = sparse.bmat([[sparse.diags(entry) for entry in row] for row in lift], "csr")
        spread.eliminate_zeros()
        filters = self._held(spread @ cp.vec(self._point, order="C"), constraints)
        scale = np.sqrt(np.mean(problem.outputs**2)) or np.abs(problem.design).max() or 1.0
        fitted = problem.matrix.T / scale @ cp.reshape(filters, (-1, targets), order="C")
        residual = cp.Variable(problem.outputs.shape)
        self._fit = fitted - problem.outputs / scale == residual
        objective = cp.Minimize(self._loss(residual))
        self._program = cp.Problem(objective, [*constraints, self._fit])

    def _held(self, filters: cp.Expression, constraints: list[Any]) -> cp.Expression:
        """The filters as they enter the fit."""
        return filters

    def _loss(self, residual: cp.Expression) -> cp.Expression:
        return cp.sum_squares(residual) / 2

    def _settings(self, goal: Goal) -> dict[str, Any]:
        limit = goal.max_iterations or 200
        return {"solver": cp.CLARABEL, "tol_gap_abs": 1e-12, "tol_feas": 1e-9, "max_iter": limit}

    def solve(
        self,
        goal: Goal,
        pinned: Leaders = (),
        excluded: Leaders = (),
        start: Solution | None = None,
    ) -> Solution:
        problem = self.problem
        pins = Pins.of(problem, pinned, excluded)
        itself = problem.sources[:, None] == problem.targets
        self._least.value = (pins.pinned[:, None] & (pins.open | itself)).ravel().astype(float)
        self._most.value = (pins.pinned | pins.free).astype(float)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # the gap below is the test of accuracy
            # Compiling for parameters pays only when the program is solved again.
            self._program.solve(ignore_dpp=start is None, **self._settings(goal))

        point, filters = self._made_feasible(pins)
        value = float(np.square(problem.residual(filters) * pins.open).sum()) / 2
        dual = np.ascontiguousarray(self._fit.dual_value * pins.open)
        gradient = (problem.matrix @ dual).reshape(self.sets.center.shape)
        bound = lower_bound(dual, gradient, problem.outputs, *self.sets, *pins[:2], pins.budget)
        status = goal.status(value, bound, problem.energy)
        if status == "iteration_limit" and self._program.status != cp.USER_LIMIT:
            status = "feasible"
        iterations = self._program.solver_stats.num_iters or 0
        levels = point[0].reshape(problem.shape[1:])
        return Solution(filters, levels, value, min(bound, value), status, iterations, pins)

    def _made_feasible(self, pins: Pins) -> tuple[Floats, Floats]:
        """The solver's point, cleared of its slight infeasibility, and its filters."""
        center, factor, boxed = self.sets
        point, filters = np.array(self._point.value, order="C"), np.empty_like(center)
        ones, caps = np.ones(len(boxed)), np.zeros(len(pins.free) + 1)
        project(point, boxed, ones, ones, *pins[:2], pins.budget, caps, np.empty_like(center))
        to_filters(point, center, factor, filters)
        return point, filters.reshape(self.problem.shape)
