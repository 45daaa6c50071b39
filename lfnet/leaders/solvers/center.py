"""The analytic centre of the relaxation's perfect fits.

Wide domains let the relaxation fit exactly, in many ways. Which of them a solver returns depends
on its metric, and so on the signals' powers. The centre is the one perfect fit that maximises the
product of all slacks. Interior-point solvers, such as the paper's CVX, end near it.
"""

import numpy as np

from lfnet.errors import InputError
from lfnet.leaders.problem import MAX_CELLS, Problem
from lfnet.leaders.solvers.base import Pins, Solution
from lfnet.leaders.solvers.center_kernels import advance, newton_step
from lfnet.leaders.solvers.oracle import lower_bound
from lfnet.leaders.solvers.projection import to_filters

_PERFECT = 1e-12  # as a share of the objective with no leaders
_MAX_STEPS = 50
_SETTLED = 0.01  # the share by which a last step may change a slack


def analytic_center(problem: Problem, pins: Pins) -> Solution | None:
    """By Newton's method, from a point that is inside the domains but does not fit.

    None if the multipliers prove that no fit is perfect, or if the perfect fits leave no room
    around them, in which case all solvers agree.
    """
    (taps, sources, targets), sets = problem.shape, problem.packed
    if targets * len(problem.outputs) * sources + 40 * sets.center.size > MAX_CELLS:
        raise InputError(
            f"the relaxation fits these {sources} signals perfectly in many ways, and choosing "
            "among them needs over 3 GB; narrow the domain, or turn off analytic_center"
        )
    if not (pins.budget and pins.free.any() and problem.energy):
        return None
    scale = problem.energy**0.5
    design, outputs = problem.design / scale, problem.outputs / scale
    caps = pins.free * min(pins.budget / (pins.free.sum() + 1), 0.8)
    point, filters = np.zeros((1 + taps, sources * targets)), np.empty_like(sets.center)
    point[0] = np.where(pins.pinned, 1.0, 0.75 * caps).repeat(targets)
    for step in range(_MAX_STEPS):
        to_filters(point, sets.center, sets.factor, filters)
        move, cap_move, dual, gradient = newton_step(
            point, caps, filters, design, outputs, *sets, *pins[:3], pins.budget
        )
        if lower_bound(dual, gradient, outputs, *sets, *pins[:2], pins.budget) > _PERFECT:
            return None
        if advance(point, caps, move, cap_move, sets.boxed, *pins[:3], pins.budget) < _SETTLED:
            to_filters(point, sets.center, sets.factor, filters)
            filters, levels = filters.reshape(problem.shape), point[0].reshape(sources, targets)
            value = float(np.square(problem.residual(filters) * pins.open).sum()) / 2
            center = Solution(filters, levels, value, 0.0, "optimal", step + 1, pins)
            return center if value <= _PERFECT * problem.energy else None
    return None
