"""Problem (7) on a working set of links and rows, and the way back to the whole.

Near the optimum few links are in use, and few rows have their noise at its bound. Leaving out a
row frees its noise, so the steps on either side merge into one, which costs the less of the two.
What is left is a problem of the same form.
"""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.jit import kernel
from lfnet.network.solvers.problem import NodeProblem, NodeSolution, Weights

# A row is worth keeping when its noise, or a step next to it, is this share of its bound.
_NOISE_SHARE = 0.8
_STEP_SHARE = 0.1


@kernel
def add_tight_rows(problem: NodeProblem, near: NodeSolution, rows: Mask) -> None:
    """Mark the rows that may bind near this point, and both ends of every run."""
    before, bound, noise, steps = problem.before, problem.bound, near.noise, near.steps
    for row in range(len(bound)):
        rows[row] |= abs(noise[row]) >= _NOISE_SHARE * bound[row]
    for k, row in enumerate(before):
        jumps = abs(steps[k]) > _STEP_SHARE * bound[row]
        rows[row] |= jumps or k == 0 or before[k - 1] != row - 1
        rows[row + 1] |= jumps or k == len(before) - 1 or before[k + 1] != row + 1


@kernel
def _columns(widths: Ints, links: Mask) -> Ints:
    """The coefficients of these links."""
    columns, count, start = np.empty(widths.sum(), np.intp), 0, 0
    for j, width in enumerate(widths):
        for i in range(width if links[j] else 0):
            columns[count], count = start + i, count + 1
        start += width
    return columns[:count]


@kernel
def restrict(
    problem: NodeProblem, weights: Weights, links: Mask, rows: Mask
) -> tuple[NodeProblem, Weights, Ints]:
    """The smaller problem, its weights, and the cheapest of the steps merged into each of its."""
    columns, count = _columns(problem.widths, links), 0
    for row in problem.before:
        count += rows[row]
    changes, regressors = np.zeros(count), np.zeros((count, len(columns)))
    before, cheapest = np.empty(count, np.intp), np.empty(count, np.intp)
    merged = position = last = -1
    for k, row in enumerate(problem.before):
        if rows[row]:
            merged += 1
            for passed in range(last + 1, row + 1):
                position += rows[passed]
            before[merged], cheapest[merged], last = position, k, row
        elif weights.steps[k] < weights.steps[cheapest[merged]]:
            cheapest[merged] = k
        changes[merged] += problem.changes[k]
        for i, column in enumerate(columns):
            regressors[merged, i] += problem.regressors[k, np.uintp(column)]
    few = NodeProblem(changes, regressors, before, problem.bound[rows], problem.widths[links])
    return few, Weights(weights.links[links], weights.steps[cheapest]), cheapest


@kernel
def lift(
    problem: NodeProblem, links: Mask, rows: Mask, cheapest: Ints, few: NodeSolution
) -> tuple[Floats, Floats, Floats]:
    """The whole problem's coefficients, noise and prices. Rows left out may break their bounds."""
    coefficients, noise = np.zeros(problem.regressors.shape[1]), np.zeros(len(rows))
    for i, column in enumerate(_columns(problem.widths, links)):
        coefficients[column] = few.coefficients[i]
    position = 0
    for row in range(len(rows)):
        if rows[row]:
            noise[row], position = few.noise[position], position + 1
    fitted, prices = np.dot(problem.regressors, coefficients), np.empty(len(problem.changes))
    merged = -1
    for k, row in enumerate(problem.before):
        merged += rows[row]
        prices[k] = few.prices[merged]
        if not rows[row + 1]:
            step = few.steps[merged] if k == cheapest[merged] else 0.0
            noise[row + 1] = noise[row] + (step + fitted[k] - problem.changes[k])
    return coefficients, noise, prices
