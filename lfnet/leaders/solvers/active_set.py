"""An exact solution of (9) by Lawson and Hanson's active-set method, resumed at each new atom.

`used` lists the atoms of positive weight. `triangle` is the Cholesky factor of their products plus
the penalty, as `solve_in_place` takes it, so that adding or removing one costs no factorisation.
"""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.jit import kernel
from lfnet.regression.cholesky import solve_in_place

_ROUNDING = 1e-14


@kernel
def complete(
    products: Floats, penalty: float, weights: Floats, used: Ints, count: int, triangle: Floats
) -> int:
    """Make `weights`, which sum to 1 on the `count` used atoms, optimal. Returns the new count."""
    pull, own = np.empty(len(weights)), np.empty(len(used))
    for _ in range(10 + 3 * len(weights)):
        while True:
            wanted = np.ones(count)
            solve_in_place(triangle, wanted)
            wanted /= wanted.sum()
            length, blocking = 1.0, -1
            for i in range(count):
                weight = weights[used[i]]
                if wanted[i] <= 0 and weight <= length * (weight - wanted[i]):
                    length, blocking = weight / (weight - wanted[i]) if weight else 0.0, i
            for i in range(count):
                moved = weights[used[i]] + length * (wanted[i] - weights[used[i]])
                weights[used[i]] = 0.0 if i == blocking else max(moved, 0.0)
            if blocking < 0:
                break
            count = remove(blocking, used, count, triangle)
            if length == 0 and blocking == count:
                return count  # rounding has made the newest atom useless
        pull[:] = 0.0
        for i in range(count):
            weight, row = weights[used[i]], products[used[i]]
            for atom in range(len(pull)):
                pull[atom] += weight * row[atom]
        best = pull.argmin()
        if pull[best] >= pull[used[0]] - _ROUNDING * penalty or weights[best] or count == len(used):
            return count
        pivot = products[best, best] + penalty
        for i in range(count):
            entry = products[best, used[i]] + penalty
            for k in range(i):
                entry -= triangle[i, k] * own[k]
            triangle[count, i] = own[i] = entry * triangle[i, i]
            pivot -= own[i] ** 2
        if pivot <= _ROUNDING * penalty:
            return count
        triangle[count, count], used[count] = 1 / np.sqrt(pivot), best
        count += 1
    return count


@kernel
def remove(place: int, used: Ints, count: int, triangle: Floats) -> int:
    """Take out one atom, and make the factor triangular again by Givens rotations."""
    cosines, sines = np.empty(count), np.empty(count)
    for i in range(place, count - 1):
        used[i], row, old = used[i + 1], triangle[i], triangle[i + 1]
        for k in range(place):
            row[k] = old[k]
        carried = old[place]
        for k in range(place, i):
            row[k] = cosines[k] * carried + sines[k] * old[k + 1]
            carried = cosines[k] * old[k + 1] - sines[k] * carried
        last = 1 / old[i + 1]
        row[i] = 1 / np.hypot(carried, last)
        cosines[i], sines[i] = carried * row[i], last * row[i]
    return count - 1
