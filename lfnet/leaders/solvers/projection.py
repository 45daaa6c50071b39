"""The exact projection onto the relaxation's feasible set.

A pair's filter is `level * center + factor @ unit`, with `unit` of norm at most `level`. A point
is a (1 + taps, pairs) array: the levels, then the units. A pair's share of the squared distance
between two points is `weight * (level^2 + stiffness * |unit|^2)`, on their differences.

The kernels work in single or double precision. Constants take the arrays' type, since a bare one
would make a whole loop double.
"""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel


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
    real: type = point.dtype.type
    for source in range(sources):
        least = real(1 if pinned[source] else 0)
        most = max(real(caps[source]), least)
        for target in range(targets):
            place = np.uint64(source * targets + target)
            point[0, place] = max(min(levels[place], most), least)
    for k in range(taps):
        own = min(k, pieces - 1)
        for pair in range(pairs):
            length = lengths[own, pair] if boxed[pair] else lengths[0, pair]
            point[1 + k, pair] *= point[0, pair] / length if length > point[0, pair] else real(1)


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
    levels, top, bottom = np.zeros_like(wanted), np.empty_like(wanted), np.empty_like(wanted)
    zero = wanted.dtype.type(0)
    for _ in range(pieces):
        for pair in range(pairs):
            top[pair], bottom[pair] = wanted[pair], 1.0
        for k in range(pieces):
            for pair in range(pairs):
                held = stiffness[pair] if lengths[k, pair] > levels[pair] else zero
                top[pair] += held * lengths[k, pair]
                bottom[pair] += held
        for pair in range(pairs):
            levels[pair] = max(top[pair] / bottom[pair], wanted[pair], zero)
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
    real: type = levels.dtype.type
    zero, just_under = real(0), 1 - 4 * np.finfo(levels.dtype).eps
    for source in range(sources):
        if free[source] and budget > 0:
            most = zero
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
            at = real(min(caps[source], ceilings[source] * just_under))
            height, slope = zero, zero
            for target in range(targets):
                pair = np.uint64(source * targets + target)
                capped = weight[pair] if levels[pair] > at else zero
                held = capped * stiffness[pair] if lengths[0, pair] > at else zero
                height += capped * wanted[pair] + held * lengths[0, pair]
                slope += capped + held
            for k in range(1, len(lengths)):
                for target in range(targets):
                    pair = np.uint64(source * targets + target)
                    both = min(levels[pair], lengths[k, pair]) > at
                    held = weight[pair] * stiffness[pair] if both else zero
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
