"""The compiled part of the splitting solver: its iteration, and the exact projection.

A pair's filter is `level * center + factor @ unit`, with `unit` of norm at most `level`. A point
is a (1 + taps, pairs) array: the levels, then the units. A pair's share of the squared distance
between two points is `weight * (level^2 + stiffness * |unit|^2)`, on their differences.
"""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel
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
    solver: Floats,
    samples: Floats,
    outputs: Floats,
    center: Floats,
    factor: Floats,
    boxed: Mask,
    weight: Floats,
    stiffness: Floats,
    pinned: Mask,
    free: Mask,
    open_targets: Mask,
    budget: int,
) -> tuple[float, Floats, Floats]:
    """Take `count` steps in place. Returns the last projection's value, point and filters.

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
    work = np.empty((len(center) if boxed.any() else 1, point.shape[1]))
    value = 0.0
    for _ in range(count):
        _descend(point, gradient, center, factor, weight, stiffness, feasible)
        project(feasible, boxed, weight, stiffness, pinned, free, budget, caps, work)
        to_filters(feasible, center, factor, filters)
        _fitted(samples, filters, residual)
        value = 0.0
        for row in range(rows):
            for target in range(targets):
                error = (residual[row, target] - outputs[row, target]) * open_targets[target]
                change = error - misfit[row, target]
                value += error**2 / 2
                push[row, target] = _RELAXATION * (error + change - dual[row, target])
                misfit[row, target] += _RELAXATION * change
        _least_squares_step(solver, push, move)
        _blend(dual.ravel(), 1.0, move.ravel(), 1.0)
        _blend(point.ravel(), 1 - _RELAXATION, feasible.ravel(), _RELAXATION)
        _correlate(samples, dual, gradient)
    return value, feasible, filters


@kernel
def to_filters(point: Floats, center: Floats, factor: Floats, filters: Floats) -> None:
    """Write a point's filters (taps, pairs)."""
    taps, pairs = center.shape
    for i in range(taps):
        for pair in range(pairs):
            filters[i, pair] = center[i, pair] * point[0, pair]
        for k in range(i + 1):
            for pair in range(pairs):
                filters[i, pair] += factor[i, k, pair] * point[1 + k, pair]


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
            rate = 1 / (weight[pair] * stiffness[pair])
            out[1 + k, pair] = point[1 + k, pair] - rate * out[1 + k, pair]
        for pair in range(pairs):
            out[0, pair] += center[k, pair] * gradient[k, pair]
    for pair in range(pairs):
        out[0, pair] = point[0, pair] - out[0, pair] / weight[pair]


@kernel
def project(
    point: Floats,
    boxed: Mask,
    weight: Floats,
    stiffness: Floats,
    pinned: Mask,
    free: Mask,
    budget: int,
    caps: Floats,
    lengths: Floats,
) -> None:
    """Move `point` to the nearest feasible one. `lengths` (pieces, pairs) is work space.

    A pair's pieces are the lengths that its level must hold: the Euclidean norm of its unit, or
    for a box the size of each tap. Where any pair is a box, a Euclidean one is padded with zeros.
    """
    taps, pairs, sources = len(point) - 1, point.shape[1], len(pinned)
    pieces, targets = len(lengths), pairs // sources
    _measure(point, boxed, lengths)
    levels = _uncapped_levels(point[0], lengths, stiffness)
    _share_budget(point[0], lengths, levels, weight, stiffness, free, budget, caps)
    for source in range(sources):
        least = 1.0 if pinned[source] else 0.0
        most = max(caps[source], least)
        for target in range(targets):
            place = np.uint64(source * targets + target)
            point[0, place] = max(min(levels[place], most), least)
    for k in range(taps):
        own = min(k, pieces - 1)
        for pair in range(pairs):
            length = lengths[own, pair] if boxed[pair] else lengths[0, pair]
            point[1 + k, pair] *= point[0, pair] / length if length > point[0, pair] else 1.0


@kernel
def _measure(point: Floats, boxed: Mask, lengths: Floats) -> None:
    pieces, pairs = lengths.shape
    lengths[0] = 0.0
    for k in range(1, len(point)):
        for pair in range(pairs):
            lengths[0, pair] += point[k, pair] ** 2
    for pair in range(pairs):
        lengths[0, pair] = abs(point[1, pair]) if boxed[pair] else np.sqrt(lengths[0, pair])
    for k in range(1, pieces):
        for pair in range(pairs):
            lengths[k, pair] = abs(point[1 + k, pair]) * boxed[pair]


@kernel
def _uncapped_levels(wanted: Floats, lengths: Floats, stiffness: Floats) -> Floats:
    """Each pair's best level if it had no cap. Every Newton step from 0 passes a piece, or ends."""
    pieces, pairs = lengths.shape
    levels, top, bottom = np.zeros(pairs), np.empty(pairs), np.empty(pairs)
    for _ in range(pieces):
        for pair in range(pairs):
            top[pair], bottom[pair] = wanted[pair], 1.0
        for k in range(pieces):
            for pair in range(pairs):
                held = stiffness[pair] if lengths[k, pair] > levels[pair] else 0.0
                top[pair] += held * lengths[k, pair]
                bottom[pair] += held
        for pair in range(pairs):
            levels[pair] = max(top[pair] / bottom[pair], wanted[pair], 0.0)
    return levels


@kernel
def _share_budget(
    wanted: Floats,
    lengths: Floats,
    levels: Floats,
    weight: Floats,
    stiffness: Floats,
    free: Mask,
    budget: int,
    caps: Floats,
) -> None:
    """Find the caps in [0, 1] that sum to the budget and all have one marginal cost: the price.

    A source's marginal cost is convex, decreasing and piecewise linear in its cap, so its tangents
    lie below it. Each round solves the problem on the tangents at the caps so far. It ends when
    that gives the same pieces again.
    """
    sources = len(free)
    targets = len(levels) // sources
    heights, slopes, ceilings = np.zeros(sources), np.ones(sources), np.zeros(sources)
    by_source, total = levels.reshape(sources, targets), 0.0
    for source in range(sources):
        if free[source] and budget > 0:
            most = 0.0
            for target in range(targets):
                most = max(most, by_source[source, target])
            ceilings[source] = min(most, 1.0)
            total += ceilings[source]
    if total <= budget:
        for source in range(sources):
            caps[source] = ceilings[source]
        return
    for _ in range(100):
        settled = True
        for source in range(sources):
            if ceilings[source] == 0:
                continue
            at = min(caps[source], ceilings[source] * (1 - 1e-14))
            height, slope = 0.0, 0.0
            for target in range(targets):
                pair = np.uint64(source * targets + target)
                capped = weight[pair] if levels[pair] > at else 0.0
                held = capped * stiffness[pair] if lengths[0, pair] > at else 0.0
                height += capped * wanted[pair] + held * lengths[0, pair]
                slope += capped + held
            for k in range(1, len(lengths)):
                for target in range(targets):
                    pair = np.uint64(source * targets + target)
                    both = min(levels[pair], lengths[k, pair]) > at
                    held = weight[pair] * stiffness[pair] if both else 0.0
                    height += held * lengths[k, pair]
                    slope += held
            settled &= height == heights[source] and slope == slopes[source]
            heights[source], slopes[source] = height, slope
        if settled:
            break
        _level_price(heights, slopes, ceilings, budget, caps)


@kernel
def _level_price(
    heights: Floats, slopes: Floats, ceilings: Floats, budget: int, caps: Floats
) -> None:
    """Set `caps = clip((heights - price) / slopes, 0, ceilings)` so that they sum to the budget.

    Newton's method on the price, from the last one, with bisection where it leaves the bracket.
    """
    sources = len(heights)
    low, high = -np.inf, np.inf
    price = caps[sources]
    for _ in range(200):
        excess, rate = -float(budget), 0.0
        for source in range(sources):
            inverse = 1 / slopes[source]
            cap = (heights[source] - price) * inverse
            rate += inverse if (cap > 0) & (cap < ceilings[source]) else 0.0
            caps[source] = min(max(cap, 0.0), ceilings[source])
            excess += caps[source]
        if abs(excess) <= 1e-12 * budget:
            break
        low, high = (price, high) if excess > 0 else (low, price)
        price += excess / rate
        if not low < price < high:
            price = (max(low, -(slopes * ceilings).max()) + min(high, heights.max())) / 2
    caps[sources] = price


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
            on_a = on_b = on_c = on_d = 0.0
            for row in range(rows):
                on_a += w[row] * vector[row]
                on_b += x[row] * vector[row]
                on_c += y[row] * vector[row]
                on_d += z[row] * vector[row]
            out[tap, a], out[tap, b], out[tap, c], out[tap, d] = on_a, on_b, on_c, on_d
