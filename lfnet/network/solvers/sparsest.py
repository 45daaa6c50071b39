"""One definite input among the many that are optimal in (7).

Between steps of equal weight, a rise may be taken at once or in parts at the same cost. Solvers
split it differently, and the next round's weights would inherit their choice.
"""

import numpy as np

from lfnet.arrays import Floats
from lfnet.jit import kernel
from lfnet.network.solvers.certificate import certify
from lfnet.network.solvers.problem import NodeProblem, NodeSolution, Weights

# The most that breaking ties may change a weight, as a share of it.
_TIE = 1e-10


@kernel
def sparsest_input(problem: NodeProblem, weights: Weights, solution: NodeSolution) -> NodeSolution:
    """The same filters, with the optimal input that jumps where the residual changes most."""
    changes = np.dot(problem.regressors, solution.coefficients)
    residual, costs = np.zeros(len(problem.bound)), np.zeros(len(problem.bound))
    for k, row in enumerate(problem.before):
        change = problem.changes[k] - changes[k]
        residual[row + 1] = residual[row] + change
        costs[row] = weights.steps[k] * (1 + _TIE / (1 + abs(change)))
    noise = _least_variation(residual, problem.bound, costs)
    for row in range(len(noise)):
        noise[row] -= residual[row]
    return certify(problem, weights, solution.coefficients, noise, solution.prices)


@kernel
def _least_variation(middle: Floats, bound: Floats, costs: Floats) -> Floats:
    """The `u` within `bound` of `middle` that minimises `sum(costs[k] |u[k + 1] - u[k]|)`.

    Dynamic programming. The least cost so far is convex and piecewise linear in the last value,
    with the `slopes` that begin at `starts`, from `first` to `last`.
    """
    rows = len(middle)
    starts, slopes = np.zeros(2 * rows + 1), np.zeros(2 * rows + 1)
    lows, highs, first, last = np.empty(rows), np.empty(rows), rows, rows
    for row in range(rows):
        low, high, cost = middle[row] - bound[row], middle[row] + bound[row], costs[row]
        while first < last and starts[first + 1] <= low:
            first += 1
        while first < last and starts[last] >= high:
            last -= 1
        starts[first] = low
        # Beyond the range in which the slope is within the cost, a step is the cheaper way.
        while first <= last and slopes[last] > cost:
            high, last = starts[last], last - 1
        while first <= last and slopes[first] < -cost:
            first += 1
        lows[row], highs[row] = starts[first] if first <= last else high, high
        first, last = first - 1, last + 1
        slopes[first], starts[last], slopes[last] = -cost, high, cost
    value = 0.0
    for row in range(rows - 1, -1, -1):
        wanted = value if costs[row] else (lows[row] + highs[row]) / 2
        lows[row] = value = min(max(wanted, lows[row]), highs[row])
    return lows
