"""One Newton step towards the analytic centre. Points are those of `projection`.

The barrier is minus the log of every slack: `level^2 - |unit|^2` for each pair (for each tap of a
box), `cap - level` for each pair, `1 - cap` for each source, and what the caps leave of the budget.
Eliminating the pairs leaves one system of (rows, rows) for each target, and one for the caps.
"""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel
from lfnet.regression.cholesky import factor_in_place, solve_in_place

# How much of the way to the boundary a step may go.
_REACH = 0.8
_DEPENDENT = 1e-13


@kernel
def newton_step(
    point: Floats,
    caps: Floats,
    filters: Floats,
    design: Floats,
    outputs: Floats,
    center: Floats,
    factor: Floats,
    boxed: Mask,
    pinned: Mask,
    free: Mask,
    open_targets: Mask,
    budget: int,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The moves of the point and of the caps that reach a perfect fit.

    Also the fit's multipliers (rows, targets), and `A'` times them.
    """
    (taps, sources, rows), targets = design.shape, outputs.shape[1]
    matrix = design.reshape(-1, rows)
    misfit = np.dot(filters.reshape(-1, targets).T, matrix)
    system, cap_move = _cap_system(caps, free, budget)
    # For each pair, `root' root` is the inverse Hessian, and the pulls are multiplied by `root`.
    roots = np.zeros((targets, sources, taps + 1, taps + 1))
    pulls, ties = np.zeros((targets, sources, taps + 1)), np.zeros((targets, sources))
    responses = np.zeros((targets, sources + 1, rows))
    whitened, sides = np.empty((sources * (taps + 1), rows)), np.empty((sources + 1, rows))
    for target in range(targets):
        if not open_targets[target]:
            continue
        whitened[:] = 0.0
        for source in range(sources):
            pair, root, pull = (
                source * targets + target,
                roots[target, source],
                pulls[target, source],
            )
            inverse_slack = 1 / (caps[source] - point[0, pair]) if free[source] else 0.0
            if free[source] or pinned[source]:
                _inverse_root(point[:, pair], boxed[pair], inverse_slack, root, pull)
            ties[target, source] = tie = inverse_slack**2 * root[taps, taps]
            system[source, source] += inverse_slack**2 - tie**2
            cap_move[source] += inverse_slack + tie * pull[taps]
            for i in range(taps + 1):
                for tap in range(taps):
                    amount = root[i, taps] * center[tap, pair]
                    for k in range(tap + 1):
                        amount += root[i, k] * factor[tap, k, pair]
                    for row in range(rows):
                        whitened[source * (taps + 1) + i, row] += amount * design[tap, source, row]
            for row in range(rows):
                sides[source, row] = tie * whitened[source * (taps + 1) + taps, row]
        pulled = np.dot(pulls[target].ravel(), whitened)
        for row in range(rows):
            sides[sources, row] = pulled[row] + misfit[target, row] - outputs[row, target]
        _solve_all(np.dot(whitened.T, whitened), sides, responses[target])
        products = np.dot(sides, responses[target].T)
        for source in range(sources):
            cap_move[source] -= products[source, sources]
            for other in range(sources):
                system[source, other] += products[source, other]
    factor_in_place(system, _DEPENDENT)
    solve_in_place(system, cap_move)

    dual = np.empty((rows, targets))
    for target in range(targets):
        moved = np.dot(cap_move, responses[target, :sources])
        for row in range(rows):
            dual[row, target] = moved[row] + responses[target, sources, row]
    gradient = np.dot(matrix, dual).reshape(taps, -1)
    for target in range(targets):
        for source in range(sources):
            pulls[target, source, taps] += ties[target, source] * cap_move[source]
    return _pair_moves(roots, pulls, gradient, center, factor), cap_move, dual, gradient


@kernel
def advance(
    point: Floats,
    caps: Floats,
    move: Floats,
    cap_move: Floats,
    boxed: Mask,
    pinned: Mask,
    free: Mask,
    open_targets: Mask,
    budget: int,
) -> float:
    """Move in place, staying well inside. Returns the largest relative change of a slack."""
    taps, targets = len(point) - 1, len(open_targets)
    fastest = max(cap_move.sum() / (budget - caps.sum()), 0.0)
    change = fastest
    for source in range(len(caps)):
        fastest = max(fastest, cap_move[source] / (1 - caps[source]))
        for target in range(targets if free[source] or pinned[source] else 0):
            pair = source * targets + target
            level, rise = point[0, pair], move[0, pair]
            if free[source] and open_targets[target]:
                fastest = max(fastest, (rise - cap_move[source]) / (caps[source] - level))
            width = 1 if boxed[pair] else taps
            for start in range(1, taps + 1, width):
                slack, slope, bend = level**2, level * rise, rise**2
                for k in range(start, start + width):
                    slack -= point[k, pair] ** 2
                    slope -= point[k, pair] * move[k, pair]
                    bend -= move[k, pair] ** 2
                spread = np.sqrt(max(slope**2 - slack * bend, 0.0))
                fastest = max(fastest, (spread - slope) / slack)
                change = max(change, (spread + abs(slope)) / slack)
    length = _REACH / max(fastest, _REACH)
    for k in range(taps + 1):
        for pair in range(point.shape[1]):
            point[k, pair] += length * move[k, pair]
    for source in range(len(caps)):
        caps[source] += length * cap_move[source]
    return max(change, fastest)


@kernel
def _cap_system(caps: Floats, free: Mask, budget: int) -> tuple[Floats, Floats]:
    """The Hessian and minus the gradient of the free caps' own barrier."""
    system, pull = np.zeros((len(caps), len(caps))), np.zeros(len(caps))
    shared = 1 / (budget - caps.sum())
    for source in range(len(caps)):
        if free[source]:
            for other in range(len(caps)):
                system[source, other] = shared**2 * free[other]
            system[source, source] += 1 / (1 - caps[source]) ** 2
            pull[source] = -shared - 1 / (1 - caps[source])
    return system, pull


@kernel
def _inverse_root(
    own: Floats, boxed: bool, inverse_slack: float, root: Floats, pull: Floats
) -> None:
    """For one pair, with its level last: the inverse of the Hessian's Cholesky factor, and that
    times minus the gradient. `inverse_slack` is that to the cap, and 0 fixes the level.

    On each cone the Hessian of the units is `a I + b u u'`, whose inverse root is known.
    """
    taps, level = len(own) - 1, own[0]
    width, curvature, slope = 1 if boxed else taps, inverse_slack**2, -inverse_slack
    for start in range(0, taps, width):
        square = 0.0
        for k in range(start, start + width):
            square += own[1 + k] ** 2
        slack, total = level**2 - square, level**2 + square
        across, shrink = np.sqrt(slack / 2), np.sqrt(slack / total)
        for i in range(start, start + width):
            for k in range(start, start + width):
                root[i, k] = across * (
                    (i == k) - 2 * own[1 + i] * own[1 + k] / total / (1 + shrink)
                )
            pull[i] = -own[1 + i] * shrink / across
            root[taps, i] = 2 * level * own[1 + i] / total
        curvature += 2 / total
        slope += 2 * level / total
    root[taps, taps] = 1.0
    size = 1 / np.sqrt(curvature) if inverse_slack else 0.0
    for k in range(taps + 1):
        root[taps, k] *= size
    pull[taps] = size * slope


@kernel
def _solve_all(system: Floats, sides: Floats, out: Floats) -> None:
    """`out = sides inv(system)`, for a system that may be singular. It is overwritten."""
    factor_in_place(system, _DEPENDENT)
    columns = sides.T.copy()
    rows, count = columns.shape
    for i in range(rows):
        for k in range(i):
            weight = system[i, k]
            for j in range(count):
                columns[i, j] -= weight * columns[k, j]
        for j in range(count):
            columns[i, j] *= system[i, i]
    for i in range(rows - 1, -1, -1):
        for k in range(i + 1, rows):
            weight = system[k, i]
            for j in range(count):
                columns[i, j] -= weight * columns[k, j]
        for j in range(count):
            out[j, i] = columns[i, j] = columns[i, j] * system[i, i]


@kernel
def _pair_moves(
    roots: Floats, pulls: Floats, gradient: Floats, center: Floats, factor: Floats
) -> Floats:
    """Each pair's move, once the multipliers have pushed on its filter by `gradient`."""
    targets, sources, size = pulls.shape
    taps, move, push = size - 1, np.zeros((size, sources * targets)), np.empty(size)
    for target in range(targets):
        for source in range(sources):
            pair, root = source * targets + target, roots[target, source]
            push[:] = 0.0
            for tap in range(taps):
                push[taps] += center[tap, pair] * gradient[tap, pair]
                for k in range(tap + 1):
                    push[k] += factor[tap, k, pair] * gradient[tap, pair]
            for i in range(size):
                amount = pulls[target, source, i]
                for k in range(size):
                    amount -= root[i, k] * push[k]
                for k in range(size):
                    move[(k + 1) % size, pair] += root[i, k] * amount
    return move
