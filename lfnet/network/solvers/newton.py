"""The Newton system of (7), solved in time linear in the number of samples.

The orthant has two halves of (steps + rows) entries. For a step `e` of the input with height
`s >= |e|` they hold `s - e` and `s + e`; for a row's noise, as a share `p` of its bound, `1 - p`
and `1 + p`. A link's cone holds a height and the link's coefficients.

Eliminating heights and noise leaves a tridiagonal matrix `L L'` on the steps' prices. With
`Y = L^-1 Z`, only `H + Y'Y` is dense, where H has one small block for each cone.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.jit import kernel
from lfnet.network.solvers.problem import NodeProblem
from lfnet.regression.cholesky import factor_in_place, solve_in_place

# A Cholesky pivot below this share of its diagonal entry means that `Y'Y` has lost too many
# digits, as it does with very smooth or collinear sources.
_LEAST_PIVOT = 1e-8


class Factors(NamedTuple):
    """The system at one scaling. It serves both the predictor and the corrector.

    inverse, coupling: (steps,) 1 over L's diagonal, and minus the entry to the left of it.
    kept: (steps,) the share of a pivot that is not due to the row shared with the next step.
        With it, pivots and differences of prices are formed without cancellation, which would
        otherwise cap the accuracy when the noise is well inside its bound.
    whitened: (steps, coefficients) Y.
    cholesky: the lower factor of `H + Y'Y`, with its diagonal inverted.
    passes: how often to solve with it. Later passes mend what rounding left.
    """

    scaling: Floats
    inverse: Floats
    coupling: Floats
    kept: Floats
    whitened: Floats
    cholesky: Floats
    passes: int


@kernel
def factor(problem: NodeProblem, cones: Ints, scaling: Floats, whitened: Floats) -> Factors:
    """`whitened` is room for Y."""
    inverse, coupling, kept = _factor_tridiagonal(scaling, problem.before, problem.bound)
    regressors = problem.regressors
    last = np.zeros(regressors.shape[1])
    for k in range(len(regressors)):
        own, carried = inverse[k], coupling[k] * inverse[k]
        for i in range(len(last)):
            last[i] = whitened[k, i] = own * regressors[k, i] + carried * last[i]
    gram = np.dot(whitened.T, whitened)
    for j in range(len(cones) - 1):
        head, end, offset = cones[j], cones[j + 1], cones[0] + j + 1
        bend = _bend(scaling, head, end)
        for i in range(head + 1, end):
            for k in range(head + 1, i + 1):
                entry = (i == k) - bend * scaling[i] * scaling[k]
                gram[i - offset, k - offset] += entry / scaling[head]
    passes = 1
    if not factor_in_place(gram, _LEAST_PIVOT):
        _cholesky_by_qr(whitened, cones, scaling, gram)
        passes = 3
    return Factors(scaling, inverse, coupling, kept, whitened, gram, passes)


@kernel
def newton_steps(
    problem: NodeProblem, cones: Ints, factors: Factors, aim: Floats
) -> tuple[Floats, Floats]:
    """The feasible steps of the slack and of the dual with `slack + W^2 dual = aim`."""
    slack, dual = np.empty(len(aim)), np.empty(len(aim))
    rest = _eliminate_orthant(problem, factors, aim)
    change = np.zeros(len(factors.cholesky))
    _fill_cones(cones, factors.scaling, aim, change, slack, dual)
    for _ in range(factors.passes):
        more = np.dot(rest, factors.whitened)
        for j in range(len(cones) - 1):
            for i in range(cones[j] + 1, cones[j + 1]):
                more[i - cones[0] - j - 1] += dual[i]
        solve_in_place(factors.cholesky, more)
        change += more
        rest -= np.dot(factors.whitened, more)
        _fill_cones(cones, factors.scaling, aim, change, slack, dual)
    _fill_orthant(problem, factors, aim, rest, slack, dual)
    return slack, dual


@kernel
def _factor_tridiagonal(
    scaling: Floats, before: Ints, bound: Floats
) -> tuple[Floats, Floats, Floats]:
    steps, rows = len(before), len(bound)
    inverse, coupling, kept = np.empty(steps), np.empty(steps), np.empty(steps)
    upper, lower, give = scaling[steps:], scaling[2 * steps + rows :], np.empty(rows)
    for row in range(rows):
        give[row] = bound[row] ** 2 * upper[row] * lower[row] / (upper[row] + lower[row])
    share = last = 0.0
    for k, row in enumerate(before):
        if k == 0 or before[k - 1] != row - 1:
            share, last = 1.0, 0.0
        rest = (scaling[k] + scaling[steps + rows + k]) / 4 + give[row] * share
        pivot = rest + give[row + 1]
        kept[k] = share = rest / pivot
        coupling[k] = give[row] * last
        inverse[k] = last = 1 / sqrt(pivot)
    return inverse, coupling, kept


@kernel
def _bend(scaling: Floats, head: int, end: int) -> float:
    """The b for which a cone's block of H is `(I - b w w') / scaling[head]`, w being the tail."""
    squares = 0.0
    for i in range(head + 1, end):
        squares += scaling[i] ** 2
    return 2 / (1 + 2 * squares)


@kernel
def _cholesky_by_qr(whitened: Floats, cones: Ints, scaling: Floats, out: Floats) -> None:
    """The same factor without forming `Y'Y`, from Y stacked on the square root of H."""
    steps, size = whitened.shape
    stacked = np.zeros((steps + size, size))
    for k in range(steps):
        for i in range(size):
            stacked[k, i] = whitened[k, i]
    for j in range(len(cones) - 1):
        head, end, offset = cones[j], cones[j + 1], cones[0] + j + 1
        bend = _bend(scaling, head, end)
        for i in range(head + 1, end):
            for k in range(head + 1, end):
                entry = (i == k) - bend / (1 + sqrt(bend / 2)) * scaling[i] * scaling[k]
                stacked[steps + i - offset, k - offset] = entry / sqrt(scaling[head])
    # An iterate on the boundary gives NaN, which QR refuses and `advance` detects.
    upper = np.linalg.qr(stacked)[1] if np.isfinite(stacked.sum()) else stacked * np.nan
    for i in range(size):
        for k in range(i + 1):
            out[i, k] = 1 / upper[k, i] if i == k else upper[k, i]


@kernel
def _eliminate_orthant(problem: NodeProblem, factors: Factors, aim: Floats) -> Floats:
    """(steps,) the right side for the prices, times `L^-1`."""
    before, bound = problem.before, problem.bound
    steps, rows = len(before), len(bound)
    upper, lower = factors.scaling[steps:], factors.scaling[2 * steps + rows :]
    upper_aim, lower_aim = aim[steps:], aim[2 * steps + rows :]
    drift = np.empty(rows)
    for row in range(rows):
        pull = lower_aim[row] * upper[row] - upper_aim[row] * lower[row]
        drift[row] = bound[row] * pull / (upper[row] + lower[row])
    forward, last = np.empty(steps), 0.0
    inverse, coupling, second_half = factors.inverse, factors.coupling, aim[steps + rows :]
    for k in range(steps):
        wanted = (aim[k] - second_half[k]) / 2 + drift[before[k] + 1] - drift[before[k]]
        forward[k] = last = (wanted + coupling[k] * last) * inverse[k]
    return forward


@kernel
def _fill_cones(
    cones: Ints, scaling: Floats, aim: Floats, change: Floats, slack: Floats, dual: Floats
) -> None:
    """The cones' steps that go with this `change` of the coefficients."""
    for j in range(len(cones) - 1):
        head, end, offset = cones[j], cones[j + 1], cones[0] + j + 1
        bend, along = _bend(scaling, head, end), 0.0
        for i in range(head + 1, end):
            slack[i] = change[i - offset]
            along += bend * scaling[i] * (aim[i] - slack[i])
        slack[head], dual[head] = aim[head] - along * sqrt(0.5 + 1 / bend), 0.0
        for i in range(head + 1, end):
            dual[i] = (aim[i] - slack[i] - along * scaling[i]) / scaling[head]


@kernel
def _fill_orthant(
    problem: NodeProblem,
    factors: Factors,
    aim: Floats,
    rest: Floats,
    slack: Floats,
    dual: Floats,
) -> None:
    """The orthant's steps, from `rest`, which is `L'` times the prices' step."""
    before, bound, scaling = problem.before, problem.bound, factors.scaling
    steps, rows = len(before), len(bound)
    inverse, kept, on_rows, price = factors.inverse, factors.kept, np.zeros(rows), 0.0
    for k in range(steps - 1, -1, -1):
        if k + 1 < steps and before[k + 1] != before[k] + 1:
            price = 0.0
        rise = rest[k] * inverse[k] - kept[k] * price
        price += rise
        on_rows[before[k]], on_rows[before[k] + 1] = price, -rise
        dual[k] = price / 2
    half = steps + rows
    up, low, up_aim, low_aim = scaling[:half], scaling[half:], aim[:half], aim[half:]
    up_slack, low_slack, up_dual, low_dual = slack[:half], slack[half:], dual[:half], dual[half:]
    for k in range(steps):
        low_dual[k] = -up_dual[k]
        up_slack[k] = up_aim[k] - up[k] * up_dual[k]
        low_slack[k] = low_aim[k] - low[k] * low_dual[k]
    for row in range(rows):
        i = np.uintp(steps + row)
        force, share = bound[row] * on_rows[row], 1 / (up[i] + low[i])
        both, pull = up_aim[i] + low_aim[i], low_aim[i] * up[i] - up_aim[i] * low[i]
        move = (pull + up[i] * low[i] * force) * share
        up_dual[i], low_dual[i] = (both + low[i] * force) * share, (both - up[i] * force) * share
        up_slack[i], low_slack[i] = -move, move
