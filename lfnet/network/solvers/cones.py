"""Algebra on a product of cones: a non-negative orthant, then second-order cones.

A point is one flat vector. The orthant is `[:cones[0]]`, and cone j is `[cones[j]:cones[j + 1]]`,
a head followed by a tail whose norm is at most the head. W is the Nesterov-Todd scaling, for
which `W dual = W^-1 slack`. The Newton equations read `slack_step + W^2 dual_step = aim`.
"""

from math import sqrt

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.jit import kernel

# How much of the way to the boundary a step goes.
_REACH = 0.995


@kernel
def _tail_product(left: Floats, right: Floats, head: int, end: int) -> float:
    total = 0.0
    for i in range(np.uintp(head + 1), np.uintp(end)):
        total += left[i] * right[i]
    return total


@kernel
def _determinant(point: Floats, head: int, end: int) -> float:
    tail = sqrt(_tail_product(point, point, head, end))
    return (point[head] - tail) * (point[head] + tail)


@kernel
def nesterov_todd(slack: Floats, dual: Floats, cones: Ints) -> Floats:
    """W, laid out like a point.

    On the orthant it holds the diagonal of `W^2`. On a cone, W is a hyperbolic rotation times a
    factor: the head holds the factor's square, and the tail is that of the rotation's unit point.
    """
    scaling = np.empty(len(slack))
    for i in range(cones[0]):
        scaling[i] = slack[i] / dual[i]
    for j in range(len(cones) - 1):
        head, end = cones[j], cones[j + 1]
        slack_size = sqrt(_determinant(slack, head, end))
        dual_size = sqrt(_determinant(dual, head, end))
        product = slack[head] * dual[head] + _tail_product(slack, dual, head, end)
        norm = sqrt(2 + 2 * product / (slack_size * dual_size))
        scaling[head] = slack_size / dual_size
        for i in range(head + 1, end):
            scaling[i] = (slack[i] / slack_size - dual[i] / dual_size) / norm
    return scaling


@kernel
def _rotate(scaling: Floats, sign: float, point: Floats, out: Floats, head: int, end: int) -> None:
    """Apply one cone's rotation (sign 1) or its inverse (sign -1). `out` may be `point`."""
    unit_head = sqrt(1 + _tail_product(scaling, scaling, head, end))
    along = sign * _tail_product(scaling, point, head, end)
    shift = sign * (point[head] + along / (1 + unit_head))
    out[head] = unit_head * point[head] + along
    for i in range(head + 1, end):
        out[i] = point[i] + shift * scaling[i]


@kernel
def _longest_step(point: Floats, step: Floats, cones: Ints) -> float:
    """The largest multiple of `step`, up to `1 / _REACH`, that keeps `point` in the cones."""
    length = 1 / _REACH
    for i in range(cones[0]):
        if point[i] + length * step[i] < 0:
            length = -point[i] / step[i]
    for j in range(len(cones) - 1):
        head, end = cones[j], cones[j + 1]
        constant = _determinant(point, head, end)
        linear = point[head] * step[head] - _tail_product(point, step, head, end)
        root = sqrt(max(linear**2 - constant * _determinant(step, head, end), 0.0))
        if length * (root - linear) > constant:
            length = constant / (root - linear)
    return length


@kernel
def corrected_aim(
    slack: Floats, dual: Floats, slack_step: Floats, dual_step: Floats, scaling: Floats, cones: Ints
) -> Floats:
    """Mehrotra's aim: centre as much as the predictor's steps fell short, and undo their curve."""
    primal_length = _REACH * _longest_step(slack, slack_step, cones)
    dual_length = _REACH * _longest_step(dual, dual_step, cones)
    gap = predicted = 0.0
    for i in range(len(slack)):
        gap += slack[i] * dual[i]
        predicted += (slack[i] + primal_length * slack_step[i]) * (
            dual[i] + dual_length * dual_step[i]
        )
    centre = (predicted / gap) ** 3 * gap / (cones[0] + len(cones) - 1)
    aim, middle, left, right = np.empty((4, len(slack)))
    for i in range(cones[0]):
        aim[i] = (centre - slack_step[i] * dual_step[i]) / dual[i] - slack[i]
    for j in range(len(cones) - 1):
        head, end = cones[j], cones[j + 1]
        _rotate(scaling, 1.0, dual, middle, head, end)
        _rotate(scaling, -1.0, slack_step, left, head, end)
        _rotate(scaling, 1.0, dual_step, right, head, end)
        # The Jordan product of the scaled steps, taken from the centre and divided by `middle`.
        wanted = centre - left[head] * right[head] - _tail_product(left, right, head, end)
        for i in range(head + 1, end):
            aim[i] = -left[head] * right[i] - right[head] * left[i]
        aim[head] = middle[head] * wanted - _tail_product(middle, aim, head, end)
        aim[head] /= _determinant(dual, head, end)
        for i in range(head + 1, end):
            aim[i] = (aim[i] - aim[head] * middle[i]) / middle[head]
        _rotate(scaling, 1.0, aim, aim, head, end)
        for i in range(head, end):
            aim[i] -= slack[i]
    return aim


@kernel
def advance(
    slack: Floats, dual: Floats, slack_step: Floats, dual_step: Floats, cones: Ints
) -> float:
    """Move both points in place, as far as keeps them inside, and return their inner product.

    Steps that rounding has spoiled are not taken, and the result is then NaN.
    """
    primal_length = _REACH * _longest_step(slack, slack_step, cones)
    dual_length = _REACH * _longest_step(dual, dual_step, cones)
    check = 0.0
    for i in range(len(slack)):
        check += slack_step[i] * dual_step[i]
    if not (abs(check) < np.inf and primal_length > 0 and dual_length > 0):
        return np.nan
    gap = 0.0
    for i in range(len(slack)):
        slack[i] += primal_length * slack_step[i]
        dual[i] += dual_length * dual_step[i]
        gap += slack[i] * dual[i]
    return gap
