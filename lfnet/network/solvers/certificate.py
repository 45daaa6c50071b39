"""Value a point of (7) and bound the optimum, from the problem's data alone."""

from math import sqrt

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.jit import kernel
from lfnet.network.solvers.problem import NodeProblem, NodeSolution, Weights

# An objective below this share of the value at the origin is too near zero for a relative gap.
_NEAR_ZERO = 1e-7


@kernel
def _link_norms(values: Floats, widths: Ints) -> Floats:
    norms, start = np.empty(len(widths)), 0
    for j, width in enumerate(widths):
        squares = 0.0
        for i in range(start, start + width):
            squares += values[i] ** 2
        norms[j], start = sqrt(squares), start + width
    return norms


@kernel
def certify(
    problem: NodeProblem, weights: Weights, coefficients: Floats, noise: Floats, prices: Floats
) -> NodeSolution:
    """Any guess gives a true certificate: `noise` and `prices` are first clipped, in place."""
    changes, regressors, before, bound, widths = problem
    for row in range(len(bound)):
        noise[row] = min(max(noise[row], -bound[row]), bound[row])
    steps, on_rows = np.dot(regressors, coefficients), np.zeros(len(bound))
    objective = at_origin = dual_value = 0.0
    for k, row in enumerate(before):
        weight = weights.steps[k]
        steps[k] = changes[k] - steps[k] + noise[row + 1] - noise[row]
        objective += weight * abs(steps[k])
        at_origin += weight * abs(changes[k])
        prices[k] = min(max(prices[k], -weight), weight)
        dual_value += prices[k] * changes[k]
        on_rows[row] -= prices[k]
        on_rows[row + 1] = prices[k]
    for row in range(len(bound)):
        dual_value -= bound[row] * abs(on_rows[row])
    norms = _link_norms(coefficients, widths)
    pressure, excess = _link_norms(np.dot(prices, regressors), widths), 1.0
    for j, weight in enumerate(weights.links):
        objective += weight * norms[j]
        pressure[j] /= weight
        excess = max(excess, pressure[j])
    lower_bound = max(dual_value / excess, 0.0)
    gap = (objective - lower_bound) / max(objective, _NEAR_ZERO * at_origin, 1e-300)
    return NodeSolution(
        coefficients, noise, prices, norms, steps, pressure, objective, lower_bound, gap
    )
