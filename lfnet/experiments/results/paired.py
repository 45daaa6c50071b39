"""Paired t tests between methods that ran on the same trials, and Holm's correction."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from lfnet.arrays import Floats

# Values that agree to this share of their size differ only by rounding.
_ROUNDING = 1e-9


class Difference(NamedTuple):
    """A mean difference, its confidence interval, its two-sided p-value and the number of pairs."""

    mean: Any
    lower: Any
    upper: Any
    p_value: Any
    count: Any


def paired_difference(first: ArrayLike, second: ArrayLike, level: float = 0.95) -> Difference:
    """`first - second`, with trials along the first axis. Pairs that lack a number are left out.

    One pair has no interval or p-value. Equal differences, which leave the t test nothing to
    divide by, get the sign test's p-value.
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        paired = np.isfinite(first - second)
        differ = paired & ~np.isclose(first, second, rtol=_ROUNDING, atol=0)
        steps, count = np.where(differ, first - second, 0.0), paired.sum(axis=0)
        mean = steps.sum(axis=0) / count
        error = np.sqrt(np.square((steps - mean) * paired).sum(axis=0) / (count * (count - 1)))
        reach = error * stdtrit(count - 1, (1 + level) / 2)
        p_value = np.select(
            [count < 2, error > _ROUNDING * np.abs(mean), mean != 0],
            [np.nan, 2 * stdtr(count - 1, -np.abs(mean) / error), 0.5 ** (count - 1.0)],
            default=1.0,
        )
    return Difference(mean, mean - reach, mean + reach, p_value[()], count)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down adjustment, which bounds the chance of any false claim. NaN is no test."""
    adjusted = np.array(p_values, float, order="C")
    flat = adjusted.reshape(-1)
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    flat[order] = np.maximum.accumulate(flat[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
