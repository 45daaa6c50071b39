"""A primal-dual interior-point method for (7), on the links and rows that can matter.

Both iterates start feasible and stay so. The gap that ends a loop is recomputed from the data of
the whole problem, so it rests neither on the Newton steps nor on the choice of a working set.
"""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.jit import kernel
from lfnet.network.solvers.certificate import certify
from lfnet.network.solvers.cones import advance, corrected_aim, nesterov_todd
from lfnet.network.solvers.newton import factor, newton_steps
from lfnet.network.solvers.problem import NEGLIGIBLE, NodeProblem, NodeSolution, Weights
from lfnet.network.solvers.screening import add_tight_rows, lift, restrict

MAX_ITERATIONS = 100

_ROUGH_ITERATIONS = 5
_UNDER_PRESSURE = 0.5
_PASSES = 6  # on a working set, before the whole problem is solved


def solve(
    problem: NodeProblem, weights: Weights, tol: float, previous: NodeSolution | None = None
) -> NodeSolution:
    """Solve to a gap of `tol`, or as near as `MAX_ITERATIONS` allow.

    The first working set comes from the `previous` round, or else from a rough solve.
    """
    if previous is not None:
        links = previous.norms > NEGLIGIBLE
    elif problem.bound.any():
        previous = _follow_path(problem, weights, tol, _ROUGH_ITERATIONS)
        links = previous.pressure > _UNDER_PRESSURE
    else:
        return _follow_path(problem, weights, tol, MAX_ITERATIONS)
    return _refine(problem, weights, tol, MAX_ITERATIONS, links, previous)


@kernel
def _refine(
    problem: NodeProblem, weights: Weights, tol: float, limit: int, links: Mask, guess: NodeSolution
) -> NodeSolution:
    """Solve on a working set, and widen it until the answer holds for the whole problem."""
    rows = np.zeros(len(problem.bound), np.bool_)
    solution = certify(problem, weights, guess.coefficients, guess.noise, guess.prices.copy())
    for _ in range(_PASSES):
        if solution.gap <= tol:
            break
        add_tight_rows(problem, solution, rows)
        few, few_weights, cheapest = restrict(problem, weights, links, rows)
        found = _follow_path(few, few_weights, tol, limit)
        solution = certify(problem, weights, *lift(problem, links, rows, cheapest, found))
        for j, pressure in enumerate(solution.pressure):
            links[j] |= pressure > _UNDER_PRESSURE
    return solution if solution.gap <= tol else _follow_path(problem, weights, tol, limit)


@kernel
def _follow_path(problem: NodeProblem, weights: Weights, tol: float, limit: int) -> NodeSolution:
    """Mehrotra's predictor and corrector, for at most `limit` iterations."""
    cones, slack, dual, cost = _start(problem, weights)
    room = np.empty_like(problem.regressors)
    first_gap = np.dot(slack, dual)
    for _ in range(limit):
        scaling = nesterov_todd(slack, dual, cones)
        factors = factor(problem, cones, scaling, room)
        slack_step, dual_step = newton_steps(problem, cones, factors, -slack)
        aim = corrected_aim(slack, dual, slack_step, dual_step, scaling, cones)
        slack_step, dual_step = newton_steps(problem, cones, factors, aim)
        gap = advance(slack, dual, slack_step, dual_step, cones)
        if not gap > 1e-17 * first_gap:
            break
        if gap <= tol * max(np.dot(cost, slack), 1e-7 * first_gap):
            solution = certify(problem, weights, *_unpack(problem, cones, slack, dual))
            if solution.gap <= tol:
                return solution
    return certify(problem, weights, *_unpack(problem, cones, slack, dual))


@kernel
def _start(problem: NodeProblem, weights: Weights) -> tuple[Ints, Floats, Floats, Floats]:
    """The cones, a slack and a dual with no links, noise or prices, and the objective's terms.

    The links start far inside their cones, which saves about a tenth of the iterations.
    """
    steps, half = len(problem.changes), len(problem.changes) + len(problem.bound)
    cones = np.full(len(problem.widths) + 1, 2 * half)
    for j, width in enumerate(problem.widths):
        cones[j + 1] = cones[j] + width + 1
    centre = 0.0
    for k, change in enumerate(problem.changes):
        centre += 0.1 * weights.steps[k] * abs(change) / steps
    slack, dual, cost = np.zeros(cones[-1]), np.zeros(cones[-1]), np.zeros(cones[-1])
    for k, change in enumerate(problem.changes):
        height = abs(change) + 2 * centre / weights.steps[k]
        slack[k], slack[half + k] = height - change, height + change
        dual[k] = dual[half + k] = cost[k] = cost[half + k] = weights.steps[k] / 2
    for i in range(steps, half):
        slack[i] = slack[half + i] = 1.0
        dual[i] = dual[half + i] = centre
    for j, weight in enumerate(weights.links):
        slack[cones[j]] = 100 * centre / weight
        dual[cones[j]] = cost[cones[j]] = weight
    return cones, slack, dual, cost


@kernel
def _unpack(
    problem: NodeProblem, cones: Ints, slack: Floats, dual: Floats
) -> tuple[Floats, Floats, Floats]:
    """The coefficients, noise and prices that an iterate stands for."""
    steps, rows = len(problem.changes), len(problem.bound)
    coefficients = np.empty(problem.regressors.shape[1])
    for j in range(len(cones) - 1):
        for i in range(cones[j] + 1, cones[j + 1]):
            coefficients[i - cones[0] - j - 1] = slack[i]
    noise, prices = np.empty(rows), np.empty(steps)
    for row in range(rows):
        noise[row] = problem.bound[row] * (1 - slack[steps + row])
    for k in range(steps):
        prices[k] = dual[k] - dual[steps + rows + k]
    return coefficients, noise, prices
