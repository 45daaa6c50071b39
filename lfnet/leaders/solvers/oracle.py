"""The relaxation's linear oracle, (7) and (8), and the lower bound that it gives."""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.jit import kernel
from lfnet.leaders.problem import Problem
from lfnet.leaders.solvers.base import Pins


@kernel
def lower_bound(
    residual: Floats,
    gradient: Floats,
    outputs: Floats,
    center: Floats,
    factor: Floats,
    boxed: Mask,
    pinned: Mask,
    free: Mask,
    budget: int,
) -> float:
    """A bound on the optimum from any matrix `E` (rows, targets), given `gradient = A'E`."""
    costs, _ = _pair_costs(gradient, center, factor, boxed)
    least, _ = _cheapest_sources(costs, pinned, free, budget)
    square = 0.0
    flat_residual, flat_outputs = residual.ravel(), outputs.ravel()
    for i in range(len(flat_residual)):
        least -= flat_residual[i] * flat_outputs[i]
        square += flat_residual[i] ** 2
    return bound_from(least, square)


def set_bound(problem: Problem, pins: Pins, residual: Floats, gradient: Floats) -> float:
    """Likewise a bound on every set of leaders that completes the pins.

    The relaxation's optimum is not one. It forces each pinned leader into every open target, but a
    target that comes to lead is released from them.
    """
    costs = _pair_costs(gradient, *problem.packed)[0]
    least = _cheapest_sources(costs, *pins[:2], pins.budget)[0] - np.vdot(residual, problem.outputs)
    candidates = problem.own_target[pins.free]
    forced = costs.reshape(problem.shape[1:])[pins.pinned].sum(axis=0)[candidates[candidates >= 0]]
    released = np.sort(forced[forced > 0])[::-1][: pins.budget].sum()
    return bound_from(least - released, float(np.vdot(residual, residual)))


@kernel
def bound_from(least: float, square: float) -> float:
    """If `<E, residual> >= least` on the feasible set and `|E|^2 = square`: the least objective."""
    return least**2 / (2 * square) if least > 0 and square > 0 else 0.0


@kernel
def best_atom(
    gradient: Floats,
    design: Floats,
    outputs: Floats,
    center: Floats,
    factor: Floats,
    boxed: Mask,
    pinned: Mask,
    free: Mask,
    open_targets: Mask,
    budget: int,
) -> tuple[Ints, Floats, Floats]:
    """(8): the feasible point that minimises `<gradient, X>`.

    Returns its sources, their filters (taps, sources, targets) and its residual, flattened.
    """
    taps, (rows, targets) = len(center), outputs.shape
    costs, pulls = _pair_costs(gradient, center, factor, boxed)
    sources = np.nonzero(_cheapest_sources(costs, pinned, free, budget)[1])[0]
    filters, chosen = np.zeros((taps, len(sources), targets)), np.empty((taps, len(sources), rows))
    for number, source in enumerate(sources):
        for k in range(taps):
            for row in range(rows):
                chosen[k, number, row] = design[k, source, row]
        for target in range(targets):
            pair, square = source * targets + target, 0.0
            if costs[pair] >= 0 and not pinned[source]:
                continue
            for k in range(taps):
                square += pulls[k, pair] ** 2
            for k in range(taps):
                norm = abs(pulls[k, pair]) if boxed[pair] else np.sqrt(square)
                unit = -pulls[k, pair] / norm if norm > 0 else 0.0
                filters[k, number, target] += center[k, pair]
                for i in range(k, taps):
                    filters[i, number, target] += factor[i, k, pair] * unit
    residual = np.dot(chosen.reshape(-1, rows).T, filters.reshape(-1, targets))
    for row in range(rows):
        for target in range(targets):
            residual[row, target] -= outputs[row, target]
            residual[row, target] *= open_targets[target]
    return sources, filters, residual.ravel()


@kernel
def _pair_costs(
    gradient: Floats, center: Floats, factor: Floats, boxed: Mask
) -> tuple[Floats, Floats]:
    """(7): the least of `<gradient, x>` on each pair's domain (pairs,), and `F' gradient`."""
    taps, pairs = center.shape
    costs, squares, sums = np.zeros(pairs), np.zeros(pairs), np.zeros(pairs)
    pulls = np.zeros((taps, pairs))
    for k in range(taps):
        for i in range(k, taps):
            for pair in range(pairs):
                pulls[k, pair] += factor[i, k, pair] * gradient[i, pair]
        for pair in range(pairs):
            costs[pair] += center[k, pair] * gradient[k, pair]
            squares[pair] += pulls[k, pair] ** 2
            sums[pair] += abs(pulls[k, pair])
    for pair in range(pairs):
        costs[pair] -= sums[pair] if boxed[pair] else np.sqrt(squares[pair])
    return costs, pulls


@kernel
def _cheapest_sources(costs: Floats, pinned: Mask, free: Mask, budget: int) -> tuple[float, Mask]:
    """The pinned sources and the `budget` free ones that lower the cost most, with their total."""
    sources = len(pinned)
    by_source = costs.reshape(sources, -1)
    gains, chosen, total = np.zeros(sources), pinned.copy(), 0.0
    for source in range(sources):
        ceiling, cost = np.inf if pinned[source] else 0.0, 0.0
        for target in range(by_source.shape[1]):
            cost += min(by_source[source, target], ceiling)
        if pinned[source]:
            total += cost
        elif free[source]:
            gains[source] = -cost
    for _ in range(budget):
        best = 0
        for source in range(sources):
            if gains[source] > gains[best]:
                best = source
        if gains[best] > 0:
            total -= gains[best]
            gains[best], chosen[best] = 0.0, True
    return total, chosen
