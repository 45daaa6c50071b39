"""Problem (7) through CVXPY, as the reference for the interior-point method."""

from typing import Any

import cvxpy as cp
import numpy as np

from lfnet.network.problem import Problem, Solution, Weights


class ConicForm:
    """The problem in differences, which the general solvers take fastest.

    The weights may be arrays or CVXPY parameters.
    """

    def __init__(self, problem: Problem, link_weights: Any, step_weights: Any) -> None:
        self.problem = problem
        self.coefficients = cp.Variable(problem.regressors.shape[1])
        self.noise, steps = cp.Variable(len(problem.bound)), cp.Variable(len(problem.changes))
        heights = cp.Variable(len(problem.widths))
        self.balance = steps == (
            problem.changes
            - problem.regressors @ self.coefficients
            + cp.diff(self.noise)[problem.before]
        )
        constraints = [self.balance, self.noise <= problem.bound, self.noise >= -problem.bound]
        starts = problem.widths.cumsum() - problem.widths
        for width in np.unique(problem.widths):
            links = np.flatnonzero(problem.widths == width)
            blocks = self.coefficients[starts[links, None] + np.arange(width)]
            constraints.append(cp.SOC(heights[links], blocks, axis=1))
        cost = link_weights @ heights + step_weights @ cp.abs(steps)
        self.program = cp.Problem(cp.Minimize(cost), constraints)

    def solution(self, weights: Weights) -> Solution:
        """The point that the last solve found, valued and bounded from the problem's data."""
        found = np.asarray(self.coefficients.value), np.asarray(self.noise.value)
        solution = self.problem.solution(weights, *found)
        solution.lower_bound = self.problem.lower_bound(weights, -self.balance.dual_value)
        if self.program.status != cp.OPTIMAL:
            solution.status = "iteration_limit"
        return solution


def solve(
    problem: Problem, weights: Weights, tol: float, previous: Solution | None = None
) -> Solution:
    """Solve with Clarabel. Its tolerances are on its own scaled problem, hence the margin."""
    form, margin = ConicForm(problem, *weights), max(tol / 1000, 1e-10)
    form.program.solve(cp.CLARABEL, tol_gap_abs=margin, tol_gap_rel=margin, tol_feas=margin)
    return form.solution(weights)
