"""The compiled inner loops of the fully corrective Frank-Wolfe methods.

Both minimisers solve (9): `w' products w / 2 + penalty (sum(w) - 1)^2 / 2` over `w >= 0`, in
place. They stop after `steps` steps, or when a step changes the value by a share under `tol`.
"""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel

_MEMORY = 10


@kernel
def napg(products: Floats, penalty: float, weights: Floats, steps: int, tol: float) -> None:
    """Nesterov's accelerated projected gradient, with backtracking and restarts."""
    count = len(weights)
    gradient, trial, trial_gradient = np.empty(count), np.empty(count), np.empty(count)
    value = _evaluate(products, penalty, weights, gradient)
    ahead, ahead_gradient = weights.copy(), gradient.copy()
    curvature, age = products[count - 1, count - 1] + penalty, 0
    for _ in range(steps):
        while True:
            for i in range(count):
                trial[i] = max(ahead[i] - ahead_gradient[i] / curvature, 0.0)
            found = _evaluate(products, penalty, trial, trial_gradient)
            square, bend = _secant(ahead, ahead_gradient, trial, trial_gradient)
            if bend <= curvature * square or square == 0:
                break
            curvature *= 2
        if found > value and age == 0:
            return
        age = 0 if found > value else age + 1
        settled = age > 0 and value - found <= tol * value
        momentum = max(age - 1, 0) / (age + 2)
        for i in range(count):
            point, slope = (trial[i], trial_gradient[i]) if age else (weights[i], gradient[i])
            ahead[i] = point + momentum * (point - weights[i])
            ahead_gradient[i] = slope + momentum * (slope - gradient[i])
            weights[i], gradient[i] = point, slope
        value = min(value, found)
        if settled:
            return


@kernel
def spg(products: Floats, penalty: float, weights: Floats, steps: int, tol: float) -> None:
    """Spectral projected gradient (SPG2): Barzilai-Borwein steps, and a non-monotone search."""
    count = len(weights)
    point, gradient = weights.copy(), np.empty(count)
    trial, trial_gradient = np.empty(count), np.empty(count)
    least = value = _evaluate(products, penalty, point, gradient)
    recent = np.full(_MEMORY, value)
    rate, calm = 1 / (products[count - 1, count - 1] + penalty), 0
    for step in range(steps):
        slope = 0.0
        for i in range(count):
            trial[i] = max(point[i] - rate * gradient[i], 0.0)
            slope += gradient[i] * (trial[i] - point[i])
        found = _evaluate(products, penalty, trial, trial_gradient)
        square, bend = _secant(point, gradient, trial, trial_gradient)
        if slope >= 0 or bend <= 0:
            return
        # On a quadratic, the search's interpolation lands on the exact minimum.
        length = 1.0 if found <= recent.max() + 1e-4 * slope else -slope / bend
        for i in range(count):
            point[i] += length * (trial[i] - point[i])
            gradient[i] += length * (trial_gradient[i] - gradient[i])
        change = length * (slope + length * bend / 2)
        value, rate = value + change, square / bend
        recent[step % _MEMORY] = value
        if value < least:
            least = value
            for i in range(count):
                weights[i] = point[i]
        # Spectral steps are erratic, so one small change alone says little.
        calm = calm + 1 if abs(change) <= tol * value else 0
        if calm == 3:
            return


@kernel
def truncate_atoms(products: Floats, weights: Floats, before: float, share: float) -> Mask:
    """Steps 7 and 8 of Algorithm 3: drop the cheapest atoms, giving up `share` of the last gain.

    The remaining weights are scaled back onto the simplex. Returns which atoms went.
    """
    count = len(weights)
    pull, dropped = np.empty(count), weights == 0
    value = _evaluate(products, 0.0, weights, pull)
    threshold = share * before + (1 - share) * value
    while True:
        cheapest, least = -1, threshold
        for i in range(count):
            weight = weights[i]
            if 0 < weight < 0.999:
                without = value - weight * pull[i] + weight**2 * products[i, i] / 2
                if without <= least * (1 - weight) ** 2:
                    cheapest, least = i, without / (1 - weight) ** 2
        if cheapest < 0:
            return dropped
        weight = weights[cheapest]
        weights[cheapest], dropped[cheapest], value = 0.0, True, least
        for i in range(count):
            pull[i] = (pull[i] - weight * products[cheapest, i]) / (1 - weight)
            weights[i] /= 1 - weight


@kernel
def _evaluate(products: Floats, penalty: float, weights: Floats, gradient: Floats) -> float:
    """The value of (9). Writes its gradient. `products` may be larger than the weights need."""
    count = len(weights)
    excess = weights.sum() - 1
    gradient[:] = 0.0
    for j in range(count):
        weight = weights[j]
        if weight != 0:
            for i in range(count):
                gradient[i] += weight * products[j, i]
    value = penalty * excess**2 / 2
    for i in range(count):
        value += weights[i] * gradient[i] / 2
        gradient[i] += penalty * excess
    return value


@kernel
def _secant(start: Floats, slope: Floats, end: Floats, end_slope: Floats) -> tuple[float, float]:
    """A move's squared length, and the curvature along it times that."""
    square, bend = 0.0, 0.0
    for i in range(len(start)):
        square += (end[i] - start[i]) ** 2
        bend += (end[i] - start[i]) * (end_slope[i] - slope[i])
    return square, bend
