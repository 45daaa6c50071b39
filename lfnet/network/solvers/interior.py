"""A primal-dual interior-point method for (7), on the links that can matter.

Both iterates start feasible and stay so. The gap that ends the loop is recomputed from the
problem's data, so it does not rest on the accuracy of the Newton steps.
"""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.network.problem import NEGLIGIBLE, Problem, Solution, Weights
from lfnet.network.solvers.cones import advance, corrected_aim, nesterov_todd
from lfnet.network.solvers.newton import NewtonSystem

MAX_ITERATIONS = 100

# A gap below this share of the value at the origin is rounding, whatever the optimum.
_ROUNDING = 1e-13


def solve(
    problem: Problem, weights: Weights, tol: float, previous: Solution | None = None
) -> Solution:
    """Solve to a relative gap of `tol`.

    Links that were zero in the `previous` round are left out until the dual asks for them.
    """
    if previous is None or (links := previous.norms > NEGLIGIBLE).all():
        return _follow_path(problem, weights, tol)[0]
    links[previous.norms.argmax()] = True
    while True:
        few = Weights(weights.links[links], weights.steps)
        solution, prices = _follow_path(problem.only(links), few, tol)
        wanted = ~links & (problem.pressure(weights, prices) > 1)
        if not wanted.any():
            break
        links |= wanted
    coefficients, norms = np.zeros(problem.regressors.shape[1]), np.zeros(len(links))
    coefficients[links.repeat(problem.widths)], norms[links] = solution.coefficients, solution.norms
    solution.coefficients, solution.norms = coefficients, norms
    return solution


def _follow_path(problem: Problem, weights: Weights, tol: float) -> tuple[Solution, Floats]:
    """Mehrotra's predictor and corrector. Returns the steps' prices too."""
    at_origin = weights.steps @ np.abs(problem.changes)
    half = len(problem.changes) + len(problem.bound)
    cones = np.concatenate([[2 * half], problem.widths + 1]).cumsum()
    slack, dual, cost = _start(problem, weights, cones, at_origin)
    system, floor = NewtonSystem(problem, cones), _ROUNDING * at_origin
    for _ in range(MAX_ITERATIONS if at_origin else 0):
        scaling = nesterov_todd(slack, dual, cones)
        system.factor(scaling)
        predictor = system.steps(-slack)
        corrector = system.steps(corrected_aim(slack, dual, *predictor, scaling, cones))
        gap = advance(slack, dual, *corrector, cones)
        if not gap > 1e-3 * floor:
            break
        if gap <= tol * cost.dot(slack) + floor:
            solution, prices = _certify(problem, weights, slack, dual, cones, tol, floor)
            if solution.status == "converged":
                return solution, prices
    return _certify(problem, weights, slack, dual, cones, tol, floor)


def _start(
    problem: Problem, weights: Weights, cones: Ints, at_origin: float
) -> tuple[Floats, Floats, Floats]:
    """A slack and a dual with no links, noise or prices, and the objective's coefficients.

    The links start far inside their cones, which saves about a tenth of the iterations.
    """
    steps, half = len(problem.changes), cones[0] // 2
    centre = 0.1 * at_origin / max(steps, 1)
    slack, cost = np.zeros((2, cones[-1]))
    heights = np.abs(problem.changes) + 2 * centre / weights.steps
    slack[: 2 * half] = 1.0
    slack[:steps] = heights - problem.changes
    slack[half : half + steps] = heights + problem.changes
    slack[cones[:-1]] = 100 * centre / weights.links
    cost[:steps] = cost[half : half + steps] = weights.steps / 2
    cost[cones[:-1]] = weights.links
    dual = cost.copy()
    dual[steps:half] = dual[half + steps : 2 * half] = centre
    return slack, dual, cost


def _certify(
    problem: Problem,
    weights: Weights,
    slack: Floats,
    dual: Floats,
    cones: Ints,
    tol: float,
    floor: float,
) -> tuple[Solution, Floats]:
    steps, half = len(problem.changes), cones[0] // 2
    tails = np.ones(len(slack), dtype=bool)
    tails[: 2 * half] = tails[cones[:-1]] = False
    solution = problem.solution(weights, slack[tails], problem.bound * (1 - slack[steps:half]))
    prices = dual[:steps] - dual[half : half + steps]
    solution.lower_bound = problem.lower_bound(weights, prices)
    if solution.objective - solution.lower_bound > tol * solution.objective + floor:
        solution.status = "iteration_limit"
    return solution, prices
