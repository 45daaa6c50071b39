"""The compiled search for one target's links and jumps.

Every possible regressor has a number: first the lagged columns of the Gram matrix, then one unit
step for each place. A *term* is a range of these numbers: some lags of one agent, or a single step.
The search keeps a Cholesky factor of the chosen regressors, extended over all the others, so that
adding or removing one costs a single pass and every candidate's gain can be read off.
"""

from typing import NamedTuple

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.jit import kernel

# Shares of a signal's variance. The first keeps collinear regressors solvable; the second is the
# least noise believed, which stops the search from explaining rounding errors.
RIDGE = 1e-12
NOISE_FLOOR = 1e-9
_MAX_PASSES = 12
# The fewest rows between jumps. To come closer, a jump must gain several times its price or, to be
# tried by force, explain a promising share of what is left.
SPACING = 3
_DECISIVE, _PROMISING = 6, 0.2
# A shorter pulse is judged as if spread over this many rows, so that an outlier is not one.
_BRIEFEST_PULSE = 8
# What a term has in place of an agent if it is a jump.
JUMP = -1


class Regressors(NamedTuple):
    """The lagged columns, in order of agent, then lag, then the agent's own columns.

    gram: their inner products.
    values: (columns, samples), standardised. totals: its running sums, starting at 0.
    owners, columns, lags: what each lagged column holds.
    starts, widths: each agent's first lagged column, and its number of plain columns.
    """

    gram: Floats
    values: Floats
    totals: Floats
    owners: Ints
    columns: Ints
    lags: Ints
    starts: Ints
    widths: Ints


class Target(NamedTuple):
    """One agent's problem. Prices are in units of the likelihood ratio statistic.

    rows: those of the Gram matrix.
    places: the positions in `rows` at which a step may begin, ascending from 0.
    joins: the places where a later run begins. A step there costs `join_price`.
    prices: (agents, 2, lags), of lags 1 to d (index 0) and of lag d alone (index 1).
    capacity: the most regressors.
    """

    agent: int
    rows: Ints
    places: Ints
    joins: Ints
    prices: Floats
    jump_price: float
    join_price: float
    most_jumps: int
    capacity: int


class Factor(NamedTuple):
    """What is left of the inner products once the chosen regressors are taken out.

    basis: (capacity, regressors), the Cholesky factor. pivots: the regressor of each of its rows.
    band: `band[j, i]` is the product of regressors i and i + j.
    steps: (places,), the product of each step with itself.
    cross: (target's columns, regressors). size: (1,), the rows of `basis` in use.
    """

    basis: Floats
    pivots: Ints
    band: Floats
    steps: Floats
    cross: Floats
    size: Ints


@kernel
def _add_scaled(out: Floats, scale: float, vector: Floats) -> None:
    for i in range(len(out)):
        out[i] += scale * vector[i]


@kernel
def _add_product(out: Floats, scale: float, left: Floats, right: Floats) -> None:
    for i in range(len(out)):
        out[i] += scale * left[i] * right[i]


@kernel
def _stretch_end(rows: Ints, first: int, stop: int) -> int:
    """The last position before `stop` that is reached from `first` without skipping a row."""
    if rows[stop - 1] - rows[first] < stop - first:
        return stop - 1
    while rows[first + 1] == rows[first] + 1:
        first += 1
    return first


@kernel
def _products(data: Regressors, target: Target, chosen: int, out: Floats) -> None:
    """The inner products of one regressor with all, over the target's rows."""
    rows, places, lagged = target.rows, target.places, len(data.lags)
    out[:] = 0.0
    if chosen < lagged:
        lag = data.lags[chosen]
        _add_scaled(out[:lagged], 1.0, data.gram[chosen])
        total, stop, totals = 0.0, len(rows), data.totals[data.columns[chosen]]
        for place in range(len(places) - 1, -1, -1):
            at = places[place]
            while at < stop:
                last = _stretch_end(rows, at, stop)
                total += totals[rows[last] + 1 - lag] - totals[rows[at] - lag]
                at = last + 1
            out[lagged + place], stop = total, places[place]
        return
    first = places[chosen - lagged]
    for place in range(len(places)):
        out[lagged + place] = len(rows) - max(places[place], first)
    while first < len(rows):
        last = _stretch_end(rows, first, len(rows))
        for i in range(lagged):
            column, lag = data.columns[i], data.lags[i]
            out[i] += data.totals[column, rows[last] + 1 - lag]
            out[i] -= data.totals[column, rows[first] - lag]
        first = last + 1


@kernel
def _account(factor: Factor, row: Floats, own: int, sign: float) -> None:
    """Take a row of the factor out of the remaining products (sign -1), or put it back (+1)."""
    lagged = factor.band.shape[1]
    for j in range(len(factor.band)):
        _add_product(factor.band[j, : lagged - j], sign, row, row[j:])
    _add_product(factor.steps, sign, row[lagged:], row[lagged:])
    for column in range(len(factor.cross)):
        _add_scaled(factor.cross[column], sign * row[own + column], row)


@kernel
def _push(data: Regressors, target: Target, factor: Factor, first: int, stop: int) -> None:
    """Add regressors `first` to `stop - 1`."""
    ridge = RIDGE * len(target.rows)
    for chosen in range(first, stop):
        size = factor.size[0]
        row = factor.basis[size]
        _products(data, target, chosen, row)
        for earlier in range(size):
            _add_scaled(row, -factor.basis[earlier, chosen], factor.basis[earlier])
        row[chosen] = max(row[chosen], 0.0) + ridge
        scale = 1 / np.sqrt(row[chosen])
        for i in range(len(row)):
            row[i] *= scale
        factor.pivots[size] = chosen
        factor.size[0] += 1
        _account(factor, row, data.starts[target.agent], -1.0)


@kernel
def _pop(data: Regressors, target: Target, factor: Factor, count: int) -> None:
    """Remove the `count` oldest regressors after the intercept, by Givens rotations."""
    for _ in range(count):
        last = factor.size[0] - 1
        for at in range(1, last):
            pivot = factor.pivots[at] = factor.pivots[at + 1]
            upper, lower = factor.basis[at], factor.basis[at + 1]
            norm = np.sqrt(upper[pivot] ** 2 + lower[pivot] ** 2)
            cos, sin = upper[pivot] / norm, lower[pivot] / norm
            for i in range(len(upper)):
                upper[i], lower[i] = (
                    cos * upper[i] + sin * lower[i],
                    cos * lower[i] - sin * upper[i],
                )
        factor.size[0] = last
        _account(factor, factor.basis[last], data.starts[target.agent], 1.0)


@kernel
def _begin(data: Regressors, target: Target, factor: Factor) -> None:
    """Fill the factor with the products of a model that has an intercept alone."""
    lagged, own = len(data.lags), data.starts[target.agent]
    factor.size[0] = 0
    for i in range(lagged):
        for j in range(min(len(factor.band), lagged - i)):
            factor.band[j, i] = data.gram[i, i + j]
    for at in range(len(factor.steps)):
        factor.steps[at] = len(target.rows) - target.places[at]
    for column in range(len(factor.cross)):
        _products(data, target, own + column, factor.cross[column])
        factor.cross[column, own + column] += NOISE_FLOOR * len(target.rows)
    _push(data, target, factor, lagged, lagged + 1)


@kernel
def _eliminate(work: Floats, pivot: int, size: int, ridge: float) -> None:
    """One step of Gaussian elimination on the upper triangle of `work[:size, :size]`."""
    inverse = 1 / (max(work[pivot, pivot], 0.0) + ridge)
    for j in range(pivot + 1, size):
        for i in range(j, size):
            work[j, i] -= work[pivot, j] * inverse * work[pivot, i]


@kernel
def _log_det(work: Floats, first: int, width: int, spare: Floats, least: float) -> float:
    """Of the block of `work` that starts at `first`. No pivot is believed below `least`."""
    if width == 1:
        return np.log(max(work[first, first], least))
    for j in range(width):
        for i in range(j, width):
            spare[j, i] = work[first + j, first + i]
    total = 0.0
    for pivot in range(width):
        total += np.log(max(spare[pivot, pivot], least))
        _eliminate(spare, pivot, width, 0.0)
    return total


@kernel
def _gather(band: Floats, cross: Floats, own: int, first: int, count: int, work: Floats) -> None:
    """The remaining products of `count` regressors from `first` on, followed by the target."""
    for j in range(count):
        for i in range(j, count):
            work[j, i] = band[i - j, first + j]
        for i in range(len(cross)):
            work[j, count + i] = cross[i, first + j]
    for j in range(len(cross)):
        for i in range(j, len(cross)):
            work[count + j, count + i] = cross[j, own + i]


@kernel
def _best_link(
    data: Regressors, target: Target, factor: Factor, taken: Ints, gains: Floats
) -> tuple[float, int, int, int]:
    """The link that gains most beyond its price, as (gain, agent, first, stop).

    Fills `gains` (agents, lags) with the gain of each agent's best link that ends at each lag.
    """
    band, cross, prices, own = factor.band, factor.cross, target.prices, data.starts[target.agent]
    width, rows, used = len(cross), len(target.rows), factor.size[0]
    work, spare = np.empty((len(band) + width, len(band) + width)), np.empty((width, width))
    least = 0.5 * NOISE_FLOOR * rows
    _gather(band, cross, own, 0, 0, work)
    misfit = _log_det(work, 0, width, spare, least)
    best, best_agent, best_first, best_stop = -np.inf, 0, 0, 0
    gains[:] = -np.inf
    for agent in range(len(gains)):
        taps, reach = data.widths[agent], 0
        while not taken[agent] and reach < gains.shape[1] and prices[agent, 0, reach] < np.inf:
            reach += 1
        for start in range(reach):
            alone = 1 if start else 0
            lags = min(1 if alone else reach, (target.capacity - used) // taps)
            if lags == 0 or prices[agent, alone, start] == np.inf:
                break
            first, count = data.starts[agent] + (start + 1) * taps, lags * taps
            if count + width > 2:
                _gather(band, cross, own, first, count, work)
            for last in range(start, start + lags):
                added = (last - start + 1) * taps
                if count + width == 2:  # the usual case, and much faster by itself
                    explained = cross[0, first] ** 2 / (max(band[0, first], 0.0) + RIDGE * rows)
                    left = np.log(max(cross[0, own] - explained, least))
                else:
                    for pivot in range(added - taps, added):
                        _eliminate(work, pivot, count + width, RIDGE * rows)
                    left = _log_det(work, count, width, spare, least)
                gain = (rows - used - added) * (misfit - left) - prices[agent, alone, last]
                gains[agent, last] = max(gains[agent, last], gain)
                if gain > best:
                    best, best_agent, best_first, best_stop = gain, agent, first, first + added
    return best, best_agent, best_first, best_stop


@kernel
def _best_jump(
    data: Regressors, target: Target, factor: Factor, first: int, stop: int, enough: float
) -> tuple[float, int]:
    """The gain beyond its price, and the regressor, of the best step among `places[first:stop]`.

    Explaining `enough` of what is left lets a step come within `SPACING` of another.
    """
    lagged, own, rows = len(data.lags), data.starts[target.agent], len(target.rows)
    if np.sum(factor.pivots[: factor.size[0]] > lagged) >= target.most_jumps:
        return -np.inf, 0
    white, places, shares = factor.cross.copy(), target.places, np.zeros(len(target.places))
    for column in range(len(white)):
        row, steps = white[column], factor.steps
        for at in range(len(places)):
            length = max(steps[at], 0.0) + RIDGE * rows
            shares[at] += row[lagged + at] ** 2 / (length * row[own + column])
        for later in range(column + 1, len(white)):
            _add_scaled(white[later], -white[later, own + column] / row[own + column], row)
    decisive = min(enough, 1 - np.exp(-_DECISIVE * target.jump_price / rows))
    for chosen in range(factor.size[0]):
        place = factor.pivots[chosen] - lagged
        for at in range(max(place - SPACING, 0), min(place + SPACING, len(places))):
            crowds = place >= 0 and abs(places[at] - places[place]) < SPACING
            if at == place or (crowds and shares[at] < decisive):
                shares[at] = 0.0
    best, best_at = 0.0, 0
    for at in range(first, stop):
        if shares[at] > best:
            best, best_at = shares[at], at
    if best_at == 0 or factor.size[0] >= target.capacity:
        return -np.inf, 0
    free_rows, at = rows - factor.size[0] - 1, 0
    gain = -free_rows * np.log(max(1 - best, NOISE_FLOOR)) - target.jump_price
    for join in target.joins:
        while places[at] < join:
            at += 1
        rival = -free_rows * np.log(max(1 - shares[at], NOISE_FLOOR)) - target.join_price
        if rival > gain and shares[at] > 0 and first <= at < stop:
            gain, best_at = rival, at
    return gain, lagged + best_at


@kernel
def _best_pulse(data: Regressors, target: Target, factor: Factor) -> tuple[int, int]:
    """The range of places whose residuals would pay for a jump at each end, or else all places.

    Neither end of a brief pulse gains much alone, so the search must be pointed at it.
    """
    lagged, own, places = len(data.lags), data.starts[target.agent], target.places
    best, first, stop = 4 * target.jump_price / len(target.rows), 0, len(places)
    for column in range(len(factor.cross)):
        sums, width = factor.cross[column], 1
        while width < len(places):
            for at in range(0, len(places) - width, 1 + width // 4):
                total = sums[lagged + at] - sums[lagged + at + width]
                length = max(places[at + width] - places[at], _BRIEFEST_PULSE)
                if total**2 > best * length * sums[own + column]:
                    best, first, stop = total**2 / (length * sums[own + column]), at, at + width + 1
            width *= 2
    return first, stop


@kernel
def restore(data: Regressors, target: Target, factor: Factor, terms: Ints) -> None:
    """Make `factor` that of the intercept and `terms`."""
    _begin(data, target, factor)
    for at in range(len(terms)):
        _push(data, target, factor, terms[at, 1], terms[at, 2])


@kernel
def force_jumps(data: Regressors, target: Target, factor: Factor, terms: Ints) -> int:
    """Add the best jumps, whatever they gain, and write them into `terms`, which they may fill.

    Returns how many, or 0 if no first few of them would pay their way even at half price.
    """
    total, promising, count = 0.0, False, 0
    while count < len(terms):
        first, stop = _best_pulse(data, target, factor) if count == 0 else (0, len(target.places))
        gain, step = _best_jump(data, target, factor, first, stop, _PROMISING)
        if gain == -np.inf:
            break
        _push(data, target, factor, step, step + 1)
        terms[count, 0], terms[count, 1], terms[count, 2] = JUMP, step, step + 1
        total += gain + target.jump_price / 2
        promising |= total > 0
        count += 1
    return count if promising else 0


@kernel
def settle(
    data: Regressors,
    target: Target,
    factor: Factor,
    terms: Ints,
    count: int,
    surplus: Floats,
    gains: Floats,
) -> tuple[int, bool]:
    """Improve `terms[:count]`, which `factor` holds, until no single change lowers the cost.

    A pass takes out each term in turn and puts back the best link or jump, if it pays its way.
    It then adds links and jumps while they pay.
    terms: (capacity, 3), the agent (or `JUMP`), first regressor and stop of each.
    surplus: (capacity,), receives each term's gain beyond its price, given the others.
    gains: (capacity, agents, lags), receives what each link would gain in each term's place,
        and after those what it would gain in addition.
    Returns the number of terms, and whether the search settled.
    """
    taken = np.zeros(len(data.starts) + 1, dtype=np.intp)  # the last entry stands for JUMP
    for at in range(count):
        taken[terms[at, 0]] = 1
    unchanged = 0
    for passes in range(_MAX_PASSES):
        visited, kept = 0, 0
        while True:
            adding, old_first, old_stop = visited >= count, 0, 0
            if not adding:
                agent, old_first, old_stop = terms[visited, 0], terms[visited, 1], terms[visited, 2]
                _pop(data, target, factor, old_stop - old_first)
                taken[agent] = 0
            gain, agent, first, stop = _best_link(data, target, factor, taken, gains[kept])
            start, end, enough = 0, len(target.places), 1.0
            if 2 * passes >= _MAX_PASSES and old_first > len(data.lags):
                # Close jumps can evict each other for ever, so late on each may stay if it pays.
                start, end, enough = old_first - len(data.lags), old_stop - len(data.lags), 0.0
            jump_gain, step = _best_jump(data, target, factor, start, end, enough)
            if jump_gain > gain:
                gain, agent, first, stop = jump_gain, JUMP, step, step + 1
            if gain > 0:
                _push(data, target, factor, first, stop)
                terms[kept, 0], terms[kept, 1], terms[kept, 2] = agent, first, stop
                surplus[kept], taken[agent] = gain, 1
                unchanged = unchanged + 1 if first == old_first and stop == old_stop else 1
                kept += 1
            elif adding:
                count, unchanged = kept, unchanged + 1
                break
            else:
                unchanged = 0
            visited += 1
            if kept == visited <= count < unchanged:
                return count, True
        if unchanged > count:
            return count, True
    return count, False
