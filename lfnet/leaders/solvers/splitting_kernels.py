"""The compiled part of the splitting solver. Points and their metric are those of `projection`.

The kernels work in the precision of their arrays.
"""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel
from lfnet.leaders.solvers.oracle import lower_bound
from lfnet.leaders.solvers.projection import project, to_filters
from lfnet.regression.cholesky import solve_in_place

_RELAXATION = 1.7


@kernel
def iterate(
    count: int,
    point: Floats,
    dual: Floats,
    misfit: Floats,
    gradient: Floats,
    caps: Floats,
    weight: Floats,
    solver: Floats,
    samples: Floats,
    outputs: Floats,
    center: Floats,
    factor: Floats,
    stiffness: Floats,
    boxed: Mask,
    pinned: Mask,
    free: Mask,
    open_targets: Mask,
    budget: int,
) -> tuple[float, float, Floats, Floats]:
    """Take `count` steps in place. Returns the value, a bound, and the last point and filters.

    dual: (rows, targets), which tends to the optimal residual; `gradient` is `A' dual`.
    misfit: (rows, targets), the residual of `point`.
    caps: (sources + 1,), the last projection's caps and then its price.
    solver: (rows, rows), the inverse of the least-squares step's matrix, or for one target its
        Cholesky factor, as `solve_in_place` takes it.
    samples: the problem's `matrix`, or for one target its `strips`.
    """
    rows, targets = outputs.shape
    feasible, filters = np.empty_like(point), np.empty_like(center)
    residual, push, move = np.empty_like(dual), np.empty_like(dual), np.empty_like(dual)
    work = np.empty((len(center) if boxed.any() else 1, point.shape[1]), point.dtype)
    real: type = point.dtype.type
    one, relaxation, square = real(1), real(_RELAXATION), 0.0
    is_open = np.empty(rows * targets, point.dtype)
    for row in range(rows):
        for target in range(targets):
            is_open[row * targets + target] = open_targets[target]
    for _ in range(count):
        _descend(point, gradient, center, factor, weight, stiffness, feasible)
        project(feasible, boxed, weight, stiffness, pinned, free, budget, caps, work)
        to_filters(feasible, center, factor, filters)
        _fitted(samples, filters, residual)
        square = _compare(residual, outputs, is_open, dual, misfit, push)
        _least_squares_step(solver, push, move)
        _blend(dual.ravel(), one, move.ravel(), one)
        _blend(point.ravel(), one - relaxation, feasible.ravel(), relaxation)
        _correlate(samples, dual, gradient)
    bound = lower_bound(dual, gradient, outputs, center, factor, boxed, pinned, free, budget)
    return square / 2, bound, feasible, filters


@kernel
def _compare(
    fitted: Floats, outputs: Floats, is_open: Floats, dual: Floats, misfit: Floats, push: Floats
) -> float:
    """Update `misfit` and write the least-squares step's right side. Returns the squared error."""
    real: type = dual.dtype.type
    square, relaxation = real(0), real(_RELAXATION)
    fitted, outputs, dual = fitted.ravel(), outputs.ravel(), dual.ravel()
    misfit, push = misfit.ravel(), push.ravel()
    for i in range(len(dual)):
        error = (fitted[i] - outputs[i]) * is_open[i]
        change = error - misfit[i]
        square += error * error
        push[i] = relaxation * (error + change - dual[i])
        misfit[i] += relaxation * change
    return square


@kernel
def step_ratios(
    point: Floats,
    old_point: Floats,
    gradient: Floats,
    old_gradient: Floats,
    weight: Floats,
    stiffness: Floats,
    gain: Floats,
    sources: int,
) -> Floats:
    """(sources,) how much further each has moved than its gradient, squared, in the metric."""
    primal, dual = np.zeros(len(weight)), np.zeros(len(weight))
    for k in range(len(gradient)):
        for pair in range(len(weight)):
            primal[pair] += (point[1 + k, pair] - old_point[1 + k, pair]) ** 2
            dual[pair] += (gradient[k, pair] - old_gradient[k, pair]) ** 2
    for pair in range(len(weight)):
        level = (point[0, pair] - old_point[0, pair]) ** 2
        primal[pair] = (level + stiffness[pair] * primal[pair]) * weight[pair]
        dual[pair] *= gain[pair] / weight[pair]
    # A source that stands still follows the average.
    least_primal, least_dual = primal.sum() / (2 * sources), dual.sum() / (2 * sources)
    primals, duals, ratios = (
        primal.reshape(sources, -1),
        dual.reshape(sources, -1),
        np.empty(sources),
    )
    for source in range(sources):
        moved = primals[source].sum() + least_primal + 1e-200
        ratios[source] = moved / (duals[source].sum() + least_dual + 1e-200)
    return ratios


@kernel
def _descend(
    point: Floats,
    gradient: Floats,
    center: Floats,
    factor: Floats,
    weight: Floats,
    stiffness: Floats,
    out: Floats,
) -> None:
    """A step from `point` against the filters' gradient, in the metric of the projection."""
    taps, pairs = center.shape
    out[:] = 0.0
    for k in range(taps):
        for i in range(k, taps):
            for pair in range(pairs):
                out[1 + k, pair] += factor[i, k, pair] * gradient[i, pair]
        for pair in range(pairs):
            resistance = weight[pair] * stiffness[pair]
            out[1 + k, pair] = point[1 + k, pair] - out[1 + k, pair] / resistance
        for pair in range(pairs):
            out[0, pair] += center[k, pair] * gradient[k, pair]
    for pair in range(pairs):
        out[0, pair] = point[0, pair] - out[0, pair] / weight[pair]


@kernel
def _blend(vector: Floats, keep: float, other: Floats, add: float) -> None:
    for i in range(len(vector)):
        vector[i] = keep * vector[i] + add * other[i]


@kernel
def _least_squares_step(solver: Floats, push: Floats, move: Floats) -> None:
    if push.shape[1] > 1:
        np.dot(solver, push, move)
    else:
        for row in range(len(push)):
            move[row, 0] = push[row, 0]
        solve_in_place(solver, move.ravel())


@kernel
def mix_taps(strips: Floats, mixing: Floats, out: Floats) -> None:
    """Write `mixing' delayed` for each source, `mixing` (sources, taps, taps) being triangular."""
    taps, rows = mixing.shape[1], out.shape[1]
    total = np.empty(rows)
    for source in range(len(strips)):
        for k in range(taps):
            total[:] = 0.0
            for tap in range(k, taps):
                amount, at = mixing[source, tap, k], _offset(strips, rows, taps, tap)
                if amount != 0:
                    _blend(total, 1.0, strips[source, at:], amount)
            for row in range(rows):
                out[source * taps + k, row] = total[row]


@kernel
def _offset(strips: Floats, rows: int, taps: int, tap: int) -> int:
    return (taps - 1 - tap) * ((strips.shape[1] - rows) // max(taps - 1, 1))


@kernel
def _fitted(samples: Floats, filters: Floats, out: Floats) -> None:
    """`out = A filters`. For one target it skips the many zero filters, and adds four at a time."""
    rows, targets = out.shape
    if targets > 1:
        np.dot(samples.T, filters.reshape(-1, targets), out)
        return
    taps, total, count = len(filters), out.ravel(), 0
    used = np.zeros(len(samples) + 4, np.intp)
    # Backwards, so that those which `_correlate` left in the cache come first.
    for source in range(len(samples) - 1, -1, -1):
        used[count], size = source, 0.0
        for tap in range(taps):
            size += abs(filters[tap, source])
        count += size > 0
    total[:] = 0.0
    for place in range(0, count, 4):
        a, b, c, d = used[place], used[place + 1], used[place + 2], used[place + 3]
        for tap in range(taps):
            at, amounts = _offset(samples, rows, taps, tap), filters[tap]
            of_a, of_b = amounts[a], amounts[b] * (place + 1 < count)
            of_c, of_d = amounts[c] * (place + 2 < count), amounts[d] * (place + 3 < count)
            w, x, y, z = samples[a, at:], samples[b, at:], samples[c, at:], samples[d, at:]
            for row in range(rows):
                total[row] += of_a * w[row] + of_b * x[row] + of_c * y[row] + of_d * z[row]


@kernel
def _correlate(samples: Floats, dual: Floats, out: Floats) -> None:
    """`out = A' dual`. For one target it takes four sources at a time."""
    rows, targets = dual.shape
    if targets > 1:
        np.dot(samples, dual, out.reshape(-1, targets))
        return
    taps, vector, last = len(out), dual.ravel(), len(samples) - 1
    for a in range(0, len(samples), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for tap in range(taps):
            at = _offset(samples, rows, taps, tap)
            w, x, y, z = samples[a, at:], samples[b, at:], samples[c, at:], samples[d, at:]
            on_a = on_b = on_c = on_d = out.dtype.type(0)
            for row in range(rows):
                on_a += w[row] * vector[row]
                on_b += x[row] * vector[row]
                on_c += y[row] * vector[row]
                on_d += z[row] * vector[row]
            out[tap, a], out[tap, b], out[tap, c], out[tap, d] = on_a, on_b, on_c, on_d


@kernel
def pair_scales(center: Floats, factor: Floats) -> tuple[Floats, Floats, Floats]:
    """Each pair's stiffness and gain (pairs,), and its reach (taps, taps, pairs) over that gain.

    The stiffness puts a filter's level and its unit on a like scale. The reach is how a unit move
    in the projection's metric spreads over the taps, and the gain bounds its largest eigenvalue.
    """
    taps, pairs = center.shape
    reach = _times_transpose(factor)
    spread, size, stiffness = np.zeros(pairs), np.zeros(pairs), np.empty(pairs)
    for i in range(taps):
        for pair in range(pairs):
            spread[pair] += reach[i, i, pair] / taps
            size[pair] += center[i, pair] ** 2
    largest = max(size.max(), spread.max())
    for pair in range(pairs):
        size[pair] = max(size[pair], spread[pair]) or largest or 1.0
        stiffness[pair] = 2 * max(spread[pair] / size[pair], 1e-12)
    for i in range(taps):
        for j in range(taps):
            for pair in range(pairs):
                entry = reach[i, j, pair] / stiffness[pair] + center[i, pair] * center[j, pair]
                reach[i, j, pair] = entry / size[pair] + 1e-9 * (i == j)
    # The eighth root of the trace of the eighth power.
    fourth, gain = _times_transpose(_times_transpose(reach)), np.zeros(pairs)
    for row in fourth.reshape(-1, pairs):
        for pair in range(pairs):
            gain[pair] += row[pair] ** 2
    for pair in range(pairs):
        gain[pair] = np.sqrt(np.sqrt(np.sqrt(gain[pair])))
    for row in reach.reshape(-1, pairs):
        for pair in range(pairs):
            row[pair] /= gain[pair]
    for pair in range(pairs):
        gain[pair] *= size[pair]
    return stiffness, gain, reach


@kernel
def _times_transpose(matrices: Floats) -> Floats:
    """`M M'` for each matrix in (taps, taps, pairs)."""
    taps, _, pairs = matrices.shape
    out = np.zeros_like(matrices)
    for i in range(taps):
        for j in range(taps):
            for k in range(taps):
                for pair in range(pairs):
                    out[i, j, pair] += matrices[i, k, pair] * matrices[j, k, pair]
    return out
