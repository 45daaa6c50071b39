"""Problem (7) through CVXPY, as the reference for the interior-point method."""

import warnings

import cvxpy as cp
import numpy as np

from lfnet.network.solvers.certificate import certify
from lfnet.network.solvers.problem import NodeProblem, NodeSolution, Weights


def solve(
    problem: NodeProblem, weights: Weights, tol: float, previous: NodeSolution | None = None
) -> NodeSolution:
    """Solve with Clarabel. Its tolerances are on its own scaled problem, hence the margin."""
    coefficients = cp.Variable(max(problem.regressors.shape[1], 1))  # unused if there is no link
    noise, steps = cp.Variable(len(problem.bound)), cp.Variable(len(problem.changes))
    cost, changes = weights.steps @ cp.abs(steps), problem.changes + cp.diff(noise)[problem.before]
    starts = problem.widths.cumsum() - problem.widths
    for width in np.unique(problem.widths):
        links = np.flatnonzero(problem.widths == width)
        blocks = coefficients[starts[links, None] + np.arange(width)]
        cost += weights.links[links] @ cp.norm(blocks, 2, axis=1)
    balance = steps == (changes - problem.regressors @ coefficients if len(starts) else changes)
    program = cp.Problem(cp.Minimize(cost), [balance, cp.abs(noise) <= problem.bound])
    margin = max(tol * 1e-6, 1e-12)
    with warnings.catch_warnings():  # the certificate says how accurate the answer is
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        program.solve(cp.CLARABEL, tol_gap_abs=margin, tol_gap_rel=margin, tol_feas=margin)
    found = coefficients.value if len(starts) else (), noise.value, -balance.dual_value
    return certify(problem, weights, *(np.array(part, dtype=float) for part in found))
