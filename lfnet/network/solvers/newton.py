"""The Newton system of (7), solved in time linear in the number of samples.

The orthant has two halves of (steps + rows) entries. For a step `e` of the input with height
`s >= |e|` they hold `s - e` and `s + e`; for a row's noise, as a share `p` of its bound, `1 - p`
and `1 + p`. A link's cone holds a height and the link's coefficients.

Eliminating heights and noise leaves a tridiagonal matrix `L L'` on the steps' prices. With
`Y = L^-1 Z`, only `H + Y'Y` is dense, where H has one small block for each cone.
"""

from math import sqrt

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from lfnet.arrays import Floats, Ints
from lfnet.jit import kernel
from lfnet.network.problem import Problem

# Relative additions to the diagonal, tried in turn. Collinear sources need the later ones.
_RIDGES = (1e-15, 1e-13, 1e-10, 1e-6)


class NewtonSystem:
    """The factors at one scaling. They serve both the predictor and the corrector."""

    def __init__(self, problem: Problem, cones: Ints) -> None:
        self.problem, self.cones = problem, cones
        self.bidiagonal = np.zeros((3, len(problem.changes) + 1))
        self.whitened = np.empty_like(problem.regressors)

    def factor(self, scaling: Floats) -> None:
        problem, self.scaling = self.problem, scaling
        _factor_tridiagonal(scaling, problem.before, problem.bound, self.bidiagonal)
        _whiten(problem.regressors, self.bidiagonal, self.whitened)
        for ridge in _RIDGES:
            gram = self.whitened.T @ self.whitened
            _add_cone_blocks(gram, scaling, self.cones, ridge)
            self.cholesky, failed = dpotrf(gram.T, lower=1, clean=0, overwrite_a=1)
            if not failed:
                break

    def steps(self, aim: Floats) -> tuple[Floats, Floats]:
        """The feasible steps of the slack and the dual with `slack + W^2 dual = aim`."""
        shared = aim, self.scaling, self.cones, self.problem.before, self.problem.bound
        forward, right_side = _eliminate(*shared, self.bidiagonal, self.whitened)
        change = dpotrs(self.cholesky, right_side, lower=1)[0]
        return _substitute(*shared, self.bidiagonal, self.whitened, forward, change)


@kernel
def _factor_tridiagonal(scaling: Floats, before: Ints, bound: Floats, bidiagonal: Floats) -> None:
    """Fill three rows: 1 over L's diagonal, minus the entry to its left, and a pivot's `kept`.

    `kept` is the share of a pivot that does not come from the row it shares with the next step.
    With it, pivots and differences of prices are formed without cancellation, which would
    otherwise cap the accuracy when the noise is well inside its bound.
    """
    steps, rows = len(before), len(bound)
    upper, lower = scaling[steps : steps + rows], scaling[2 * steps + rows :]
    give = np.empty(rows)
    for row in range(rows):
        give[row] = bound[row] ** 2 * upper[row] * lower[row] / (upper[row] + lower[row])
    inverse, coupling = bidiagonal[0], bidiagonal[1]
    kept = 1.0
    for k in range(steps):
        row = before[k]
        joined = k > 0 and before[k - 1] == row - 1
        rest = (scaling[k] + scaling[steps + rows + k]) / 4 + give[row] * (kept if joined else 1.0)
        pivot = rest + give[row + 1]
        bidiagonal[2, k] = kept = rest / pivot
        inverse[k] = 1 / sqrt(pivot)
        coupling[k] = give[row] * inverse[k - 1] if joined else 0.0


@kernel
def _whiten(regressors: Floats, bidiagonal: Floats, whitened: Floats) -> None:
    """`Y = L^-1 Z`."""
    last = np.zeros(regressors.shape[1])
    for k in range(len(regressors)):
        inverse, coupling = bidiagonal[0, k], bidiagonal[1, k]
        for i in range(len(last)):
            last[i] = whitened[k, i] = (regressors[k, i] + coupling * last[i]) * inverse


@kernel
def _bend(scaling: Floats, head: int, end: int) -> float:
    """The b for which a cone's block of H is `(I - b w w') / scaling[head]`, w being the tail."""
    squares = 0.0
    for i in range(head + 1, end):
        squares += scaling[i] ** 2
    return 2 / (1 + 2 * squares)


@kernel
def _add_cone_blocks(gram: Floats, scaling: Floats, cones: Ints, ridge: float) -> None:
    for j in range(len(cones) - 1):
        head, end, offset = cones[j], cones[j + 1], cones[0] + j + 1
        bend = _bend(scaling, head, end)
        for i in range(head + 1, end):
            for k in range(head + 1, end):
                entry = (i == k) - bend * scaling[i] * scaling[k]
                gram[i - offset, k - offset] += entry / scaling[head]
            gram[i - offset, i - offset] *= 1 + ridge


@kernel
def _eliminate(
    aim: Floats,
    scaling: Floats,
    cones: Ints,
    before: Ints,
    bound: Floats,
    bidiagonal: Floats,
    whitened: Floats,
) -> tuple[Floats, Floats]:
    """The prices' right side after `L^-1`, and the right side for the coefficients."""
    steps, rows = len(before), len(bound)
    upper, lower = scaling[steps : steps + rows], scaling[2 * steps + rows :]
    upper_aim, lower_aim = aim[steps : steps + rows], aim[2 * steps + rows :]
    drift = np.empty(rows)
    for row in range(rows):
        pull = lower_aim[row] * upper[row] - upper_aim[row] * lower[row]
        drift[row] = bound[row] * pull / (upper[row] + lower[row])
    forward, last = np.empty(steps), 0.0
    for k in range(steps):
        wanted = (aim[k] - aim[steps + rows + k]) / 2 + drift[before[k] + 1] - drift[before[k]]
        forward[k] = last = (wanted + bidiagonal[1, k] * last) * bidiagonal[0, k]
    right_side = np.dot(forward, whitened)
    for j in range(len(cones) - 1):
        head, end, offset = cones[j], cones[j + 1], cones[0] + j + 1
        along = 0.0
        for i in range(head + 1, end):
            along += scaling[i] * aim[i]
        along *= _bend(scaling, head, end)
        for i in range(head + 1, end):
            right_side[i - offset] += (aim[i] - along * scaling[i]) / scaling[head]
    return forward, right_side


@kernel
def _substitute(
    aim: Floats,
    scaling: Floats,
    cones: Ints,
    before: Ints,
    bound: Floats,
    bidiagonal: Floats,
    whitened: Floats,
    forward: Floats,
    change: Floats,
) -> tuple[Floats, Floats]:
    """Both steps in full, from the `change` of the coefficients."""
    steps, rows = len(before), len(bound)
    slack, dual = np.empty(len(aim)), np.empty(len(aim))
    fitted, on_rows, price = np.dot(whitened, change), np.zeros(rows), 0.0
    for k in range(steps - 1, -1, -1):
        if k + 1 < steps and before[k + 1] != before[k] + 1:
            price = 0.0
        rise = (forward[k] - fitted[k]) * bidiagonal[0, k] - bidiagonal[2, k] * price
        price, other = price + rise, steps + rows + k
        on_rows[before[k]], on_rows[before[k] + 1] = price, -rise
        dual[k], dual[other] = price / 2, -price / 2
        slack[k] = aim[k] - scaling[k] * price / 2
        slack[other] = aim[other] + scaling[other] * price / 2
    for row in range(rows):
        up, low = np.uintp(steps + row), np.uintp(2 * steps + rows + row)
        force = bound[row] * on_rows[row]
        share = 1 / (scaling[up] + scaling[low])
        dual[up] = (aim[up] + aim[low] + scaling[low] * force) * share
        dual[low] = (aim[up] + aim[low] - scaling[up] * force) * share
        pull = aim[low] * scaling[up] - aim[up] * scaling[low]
        slack[low] = (pull + scaling[up] * scaling[low] * force) * share
        slack[up] = -slack[low]
    for j in range(len(cones) - 1):
        head, end, offset = cones[j], cones[j + 1], cones[0] + j + 1
        bend, along = _bend(scaling, head, end), 0.0
        for i in range(head + 1, end):
            slack[i] = change[i - offset]
            along += bend * scaling[i] * (aim[i] - slack[i])
        slack[head], dual[head] = aim[head] - along * sqrt(0.5 + 1 / bend), 0.0
        for i in range(head + 1, end):
            dual[i] = (aim[i] - slack[i] - along * scaling[i]) / scaling[head]
    return slack, dual
