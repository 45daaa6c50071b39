"""How much each source takes part in a solution of the relaxation, and their ranking."""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Solution

_TIE_DIGITS = 5


def participation(problem: Problem, solution: Solution) -> Floats:
    """(sources,) the smallest `s` that holds all of a source's filters; 1 if it is pinned.

    A solver's own `s` is not unique when the budget is slack.
    """
    filters = solution.filters.reshape(problem.taps, -1)
    least = _least_levels(filters, solution.levels, *problem.packed, solution.pins.open)
    least[solution.pins.pinned] = 1.0
    return least


def ranking(problem: Problem, solution: Solution, needed: int) -> Leaders:
    """The `needed` free sources of highest participation.

    Ties go to the larger contribution to the fit, then to the better match with the residual.
    """
    free = solution.pins.free.nonzero()[0]
    levels = participation(problem, solution)[free].round(_TIE_DIGITS)
    order = (-levels).argsort()
    if needed < len(free) and levels[order[needed - 1]] > levels[order[needed]]:
        return tuple(free[order[:needed]].tolist())
    design, is_open = problem.design[:, free], solution.pins.open
    filters = solution.filters[:, free] * is_open
    grams = np.einsum("isr,jsr->sij", design, design)
    contribution = np.einsum("ist,sij,jst->s", filters, grams, filters)
    match = np.square(design @ (problem.residual(solution.filters) * is_open)).sum(axis=(0, 2))
    return tuple(free[np.lexsort((-match, -contribution, -levels))[:needed]].tolist())


@kernel
def _least_levels(
    filters: Floats, levels: Floats, center: Floats, factor: Floats, boxed: Mask, is_open: Mask
) -> Floats:
    """For each source, the largest over open targets of the least `s` with `x` in `s` domain.

    With `p = inv(F) x` and `e = inv(F) c`, that is the first root of `|p - s e| = s`.
    """
    sources, targets = levels.shape
    taps = len(center)
    least, point, middle = np.zeros(sources), np.empty(taps), np.empty(taps)
    for source in range(sources):
        for target in range(targets):
            if not is_open[target] or levels[source, target] <= least[source]:
                continue
            pair, size = source * targets + target, 1e-100
            for i in range(taps):
                size += abs(center[i, pair]) + factor[i, i, pair]
            square, cross, offset, level = 0.0, 0.0, 0.0, 0.0
            for i in range(taps):
                point[i], middle[i] = filters[i, pair], center[i, pair]
                for k in range(i):
                    point[i] -= factor[i, k, pair] * point[k]
                    middle[i] -= factor[i, k, pair] * middle[k]
                width = max(factor[i, i, pair], 1e-8 * size)  # a flat domain gets a sliver
                point[i], middle[i] = point[i] / width, middle[i] / width
                square += point[i] ** 2
                cross += point[i] * middle[i]
                offset += middle[i] ** 2
                if (boxed[pair] or i == taps - 1) and square > 0:
                    rate = cross + np.sqrt(max(cross**2 + (1 - offset) * square, 0.0))
                    level = max(level, square / rate if rate > 0 else 1.0)
                if boxed[pair]:
                    square, cross, offset = 0.0, 0.0, 0.0
            least[source] = max(least[source], min(level, levels[source, target]))
    return least
