"""Polishing, (6) and (11): the best filters, within their domains, for a given set of leaders.

Each target is a least-squares problem in a few unknowns `u`, in which groups of them have norm at
most 1: all the taps of an ellipsoid, or each tap of a box. An interior-point method solves it in
about ten steps, however collinear the leaders are.
"""

from collections.abc import Sequence

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.jit import kernel
from lfnet.leaders.domains import FilterSets
from lfnet.leaders.problem import Leaders, Problem
from lfnet.regression.cholesky import factor_in_place, solve_in_place

_GAP = 1e-9
_DEPENDENT = 1e-14
_MAX_STEPS = 60


def polish(problem: Problem, leaders: Leaders) -> tuple[float, Floats]:
    """The objective of a set of leaders, and its filters (taps, sources, targets)."""
    filters = np.zeros(problem.shape)
    chosen = np.array(leaders, dtype=np.intp).reshape(1, -1)
    filters[:, chosen[0]] = _polish(problem, chosen, np.inf, 0)[1]
    itself = problem.sources[:, None] == problem.targets
    filters[0] *= np.where(itself, problem.units[:, None], 1.0)
    return float(np.square(problem.residual(filters)).sum()) / 2, filters / problem.units[:, None]


def polished_values(
    problem: Problem, candidates: Sequence[Leaders] | Ints, cutoff: float = np.inf, keep: int = 0
) -> Floats:
    """The objective of each of several sets of one size.

    Sets are abandoned, with the value infinity, once they are proven to be above `cutoff` or not
    among the `keep` best.
    """
    return _polish(problem, np.array(candidates, dtype=np.intp, order="C"), cutoff, keep)[0]


def _polish(problem: Problem, candidates: Ints, cutoff: float, keep: int) -> tuple[Floats, Floats]:
    free = problem.sets is None
    sets = problem.sets or FilterSets(
        np.empty((0,) * 3), np.empty((0,) * 4), np.empty((0, 0), bool)
    )
    return _polish_sets(
        problem.design,
        problem.outputs,
        problem.own_target,
        *sets,
        free,
        problem.skip_links and not free,
        candidates,
        np.full(max(keep, 1), float(cutoff)),
        keep > 0,
    )


@kernel
def _polish_sets(
    design: Floats,
    outputs: Floats,
    own_target: Ints,
    center: Floats,
    factor: Floats,
    boxed: Mask,
    free: bool,
    skip_links: bool,
    candidates: Ints,
    cutoffs: Floats,
    tighten: bool,
) -> tuple[Floats, Floats]:
    """Each candidate's value, and the last one's filters (taps, leaders, targets).

    The largest of `cutoffs` applies. With `tighten`, they become the best values so far.
    """
    taps, _, rows = design.shape
    size, targets = candidates.shape[1], outputs.shape[1]
    values = np.zeros(len(candidates))
    filters = np.zeros((taps, size, targets))
    chosen = np.empty((size * taps, rows))
    own_center, own_factor = np.zeros((size, taps)), np.zeros((size, taps, taps))
    own_boxed = np.zeros(size, np.bool_)
    for number, leaders in enumerate(candidates):
        for k in range(size * taps):
            for row in range(rows):
                chosen[k, row] = design[k % taps, leaders[k // taps], row]
        gram, cross = np.dot(chosen, chosen.T), np.dot(outputs.T, chosen.T)
        worst = cutoffs.argmax()
        for target in range(targets):
            leads = False
            for k in range(size):
                if own_target[leaders[k]] == target:
                    filters[0, k, target], leads = 1.0, True
            if leads:
                continue
            energy = 0.0
            for row in range(rows):
                energy += outputs[row, target] ** 2 / 2
            best = cutoffs[worst] - values[number]
            value = np.inf
            # Bit k of `skipped` shrinks leader k's domain to the zero filter.
            for skipped in range(2**size if skip_links else 1):
                for k in range(0 if free else size):
                    on = 1 - (skipped >> k & 1) if skip_links else 1
                    own_boxed[k] = boxed[leaders[k], target]
                    for i in range(taps):
                        own_center[k, i] = on * center[leaders[k], target, i]
                        for j in range(taps):
                            own_factor[k, i, j] = on * factor[leaders[k], target, i, j]
                if free:
                    found, solution = _free_fit(gram, cross[target], energy)
                else:
                    found, solution = constrained_fit(
                        gram, cross[target], energy, own_center, own_factor, own_boxed, best
                    )
                if found <= best:
                    best = value = found
                    for k in range(size * taps):
                        filters[k % taps, k // taps, target] = solution[k]
            values[number] += value
            if value == np.inf:
                break
        if tighten:
            cutoffs[worst] = min(cutoffs[worst], values[number])
    return values, filters


@kernel
def _free_fit(gram: Floats, cross: Floats, energy: float) -> tuple[float, Floats]:
    triangle, solution = gram.copy(), cross.copy()
    factor_in_place(triangle, _DEPENDENT)
    solve_in_place(triangle, solution)
    for i in range(len(cross)):
        energy -= cross[i] * solution[i] / 2
    return max(energy, 0.0), solution


@kernel
def constrained_fit(
    gram: Floats,
    cross: Floats,
    energy: float,
    center: Floats,
    factor: Floats,
    boxed: Mask,
    cutoff: float,
) -> tuple[float, Floats]:
    """Minimise `energy - cross'x + x' gram x / 2` with each block of `x` in its domain.

    `x` holds the leaders' taps, leader by leader. center: (leaders, taps); factor: (leaders, taps,
    taps); boxed: (leaders,). Returns the value and `x`; the value is infinity if it is proven to
    be above `cutoff`.
    """
    size, taps = center.shape
    unknowns = size * taps
    half, hessian = np.zeros((unknowns, unknowns)), np.zeros((unknowns, unknowns))
    slope, starts = np.zeros(unknowns), np.empty(unknowns + 1, np.intp)
    scale, groups = energy, 0
    for i in range(unknowns):
        leader, tap = i // taps, i % taps
        if tap == 0 or boxed[leader]:
            starts[groups] = i
            groups += 1
        gradient = -cross[i]
        for j in range(unknowns):
            gradient += gram[i, j] * center[j // taps, j % taps]
        energy += center[leader, tap] * (gradient - cross[i]) / 2
        for k in range(tap + 1):
            slope[i - tap + k] += factor[leader, tap, k] * gradient
            for j in range(unknowns):
                half[i - tap + k, j] += factor[leader, tap, k] * gram[i, j]
    starts[groups] = unknowns
    for i in range(unknowns):
        leader, tap = i // taps, i % taps
        for k in range(tap + 1):
            for j in range(unknowns):
                hessian[i - tap + k, j] += factor[leader, tap, k] * half[j, i]
    floor = 1e-5 * max(scale, energy)
    value, unit = _interior_point(hessian, slope, energy, starts[: groups + 1], floor, cutoff)
    solution = np.empty(unknowns)
    for i in range(unknowns):
        leader, tap = i // taps, i % taps
        solution[i] = center[leader, tap]
        for k in range(tap + 1):
            solution[i] += factor[leader, tap, k] * unit[i - tap + k]
    return value, solution


@kernel
def _interior_point(
    hessian: Floats, slope: Floats, constant: float, starts: Ints, floor: float, cutoff: float
) -> tuple[float, Floats]:
    """Minimise `constant + slope'u + u' hessian u / 2`, each group `u[start:next]` in a unit ball.

    Group j has the constraint `|u_j|^2 / 2 + slack_j = 1 / 2`, with the multiplier `price_j`.
    """
    unknowns, groups = len(slope), len(starts) - 1
    point, feasible, best = np.zeros(unknowns), np.zeros(unknowns), np.zeros(unknowns)
    gradient, move, system = np.empty(unknowns), np.empty(unknowns), np.empty_like(hessian)
    slack, price = np.full(groups, 0.5), np.empty(groups)
    slack_move, price_move, excess = np.empty(groups), np.empty(groups), np.empty(groups)
    least, bound, length = np.inf, 0.0, 0.5
    for step in range(_MAX_STEPS):
        for j in range(groups):
            square = _inner(point, point, starts[j], starts[j + 1])
            excess[j] = (square - 1) / 2 + slack[j]
            for i in range(starts[j], starts[j + 1]):
                feasible[i] = point[i] / np.sqrt(max(square, 1.0))
        value, gap = _value_and_gap(hessian, slope, constant, starts, feasible, gradient)
        bound = max(bound, value - gap)
        if value < least:
            least, feasible, best = value, best, feasible
        if bound > cutoff:
            return np.inf, best
        if least - bound <= _GAP * max(least, floor):
            break
        if step == 0:
            price[:] = gap / groups
        barrier = _inner(slack, price, 0, groups) / groups * max((1 - length) ** 2, 0.01)
        for j in range(groups):
            for i in range(starts[j], starts[j + 1]):
                pull = (barrier + price[j] * excess[j]) / slack[j]
                move[i] = -slope[i] - pull * point[i]
                for k in range(unknowns):
                    move[i] -= hessian[i, k] * point[k]
                    system[i, k] = hessian[i, k]
                system[i, i] += price[j]
                for k in range(starts[j], i + 1):
                    system[i, k] += price[j] / slack[j] * point[i] * point[k]
        factor_in_place(system, _DEPENDENT)
        solve_in_place(system, move)
        length = 1.0
        for j in range(groups):
            slack_move[j] = -excess[j] - _inner(point, move, starts[j], starts[j + 1])
            price_move[j] = (barrier - price[j] * slack_move[j]) / slack[j] - price[j]
            fall = max(-slack_move[j] / slack[j], -price_move[j] / price[j])
            length = min(length, 0.99 / max(fall, 0.99))
        for j in range(groups):
            slack[j] += length * slack_move[j]
            price[j] += length * price_move[j]
        for i in range(unknowns):
            point[i] += length * move[i]
    return max(least, 0.0), best


@kernel
def _value_and_gap(
    hessian: Floats, slope: Floats, constant: float, starts: Ints, point: Floats, gradient: Floats
) -> tuple[float, float]:
    """The objective at a feasible point, and the most that its tangent can fall on the set."""
    value, gap = constant, 0.0
    for i in range(len(point)):
        total = slope[i]
        for k in range(len(point)):
            total += hessian[i, k] * point[k]
        gradient[i] = total
        value += point[i] * (total + slope[i]) / 2
        gap += point[i] * total
    for j in range(len(starts) - 1):
        gap += np.sqrt(_inner(gradient, gradient, starts[j], starts[j + 1]))
    return value, gap


@kernel
def _inner(left: Floats, right: Floats, start: int, stop: int) -> float:
    total = 0.0
    for i in range(start, stop):
        total += left[i] * right[i]
    return total
