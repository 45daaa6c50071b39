"""Where a filter may lie: balls, boxes and ellipsoids.

A domain's arrays describe one filter, which all pairs share, or have leading axes
`[source, target]`. Tap `d` is delay `d`, and a single number stands for every tap.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError, unknown


class FilterSets(NamedTuple):
    """Each pair's domain in one form: `center + factor @ u`, where `u` has norm at most 1.

    center: (sources, targets, taps).
    factor: (sources, targets, taps, taps), lower triangular.
    boxed: (sources, targets), true where the norm is the infinity norm and not the Euclidean.
    """

    center: Floats
    factor: Floats
    boxed: Mask

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "FilterSets":
        """With the same `change` made to the leading axes of every array."""
        return FilterSets(change(self.center), change(self.factor), change(self.boxed))


@dataclass(frozen=True)
class Pairs:
    """The pairs that a problem needs: `sources` by `targets`, out of `count` signals."""

    count: int
    taps: int
    sources: Ints
    targets: Ints

    def pick(self, name: str, array: Floats, tap_axes: int) -> Floats:
        """These pairs' part of a domain's array, as (sources, targets) and `tap_axes` of taps."""
        one = (self.taps,) * tap_axes
        every = (self.count, self.count, *one)
        shared = ((), one)
        own = ((*leading, *one) for leading in product((self.count, 1), repeat=2))
        if array.shape not in (*shared, *own):
            raise InputError(
                f"the domain's {name} has shape {array.shape}; with {self.count} signals and "
                f"order {self.taps - 1} it must be {one or 'a number'} or {every}"
            )
        return np.broadcast_to(array, every)[self.sources[:, None], self.targets]


class Domain(ABC):
    """A compact, convex set for each filter."""

    @property
    @abstractmethod
    def order(self) -> int | None:
        """The filters' order, if the arrays say."""

    @abstractmethod
    def sets(self, pairs: Pairs) -> FilterSets:
        """The domains of the given pairs."""


class Ball(Domain):
    """Filters within `radius` of `center`."""

    def __init__(self, center: ArrayLike, radius: ArrayLike) -> None:
        self.center, self.radius = _numbers("center", center), _numbers("radius", radius)
        if (self.radius < 0).any():
            raise InputError("the domain's radius is negative; give zero or more")

    @property
    def order(self) -> int | None:
        return _order_of(self.center)

    def sets(self, pairs: Pairs) -> FilterSets:
        radius = pairs.pick("radius", self.radius, 0)
        factor = radius[..., None, None] * np.eye(pairs.taps)
        return FilterSets(pairs.pick("center", self.center, 1), factor, np.zeros_like(radius, bool))


class Box(Domain):
    """Filters whose every tap lies between `lower` and `upper`."""

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        self.lower, self.upper = _numbers("lower", lower), _numbers("upper", upper)

    @property
    def order(self) -> int | None:
        return _order_of(self.lower, self.upper)

    def sets(self, pairs: Pairs) -> FilterSets:
        lower, upper = pairs.pick("lower", self.lower, 1), pairs.pick("upper", self.upper, 1)
        if (lower > upper).any():
            raise InputError("the domain's lower bound is above its upper bound; swap them")
        factor = (upper - lower)[..., None] / 2 * np.eye(pairs.taps)
        return FilterSets((lower + upper) / 2, factor, np.ones(lower.shape[:2], bool))


class Ellipsoid(Domain):
    """Filters `x` with `(x - center)' inv(shape) (x - center) <= 1`. It may be flat."""

    def __init__(self, center: ArrayLike, shape: ArrayLike) -> None:
        self.center, self.shape = _numbers("center", center), _numbers("shape", shape)
        if self.shape.ndim < 2:
            raise InputError("an ellipsoid's shape is a square matrix, with one row for each tap")

    @property
    def order(self) -> int | None:
        return _order_of(self.shape)

    def sets(self, pairs: Pairs) -> FilterSets:
        center = pairs.pick("center", self.center, 1)
        factor = _triangular_root(pairs.pick("shape", self.shape, 2))
        return FilterSets(center, factor, np.zeros(center.shape[:2], bool))


@dataclass(frozen=True)
class _PerPair(Domain):
    default: Domain
    exceptions: dict[tuple[int, int], Domain]

    @property
    def order(self) -> int | None:
        orders = (domain.order for domain in (self.default, *self.exceptions.values()))
        return next((order for order in orders if order is not None), None)

    def sets(self, pairs: Pairs) -> FilterSets:
        sets = self.default.sets(pairs)
        for (source, target), domain in self.exceptions.items():
            place = np.ix_(pairs.sources == source, pairs.targets == target)
            own = domain.sets(Pairs(pairs.count, pairs.taps, np.r_[source], np.r_[target]))
            for array, part in zip(sets, own, strict=True):
                array[place] = part
        return sets


def per_pair(
    names: Sequence[str], default: Domain, exceptions: Mapping[tuple[str, str], Domain]
) -> Domain:
    """`default` for every pair of the signals `names`, but for the `(source, target)` listed."""
    numbers = {str(name): number for number, name in enumerate(names)}
    for name in (name for pair in exceptions for name in pair):
        if str(name) not in numbers:
            raise unknown("signal", name, numbers)
    return _PerPair(
        default,
        {
            (numbers[str(source)], numbers[str(target)]): domain
            for (source, target), domain in exceptions.items()
        },
    )


def _numbers(name: str, given: ArrayLike) -> Floats:
    try:
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"the domain's {name} must be a number or an array of them") from None
    if not np.isfinite(array).all():
        raise InputError(f"the domain's {name} must be finite; a domain is a bounded set")
    return array


def _order_of(*arrays: Floats) -> int | None:
    return next((array.shape[-1] - 1 for array in arrays if array.ndim), None)


def _triangular_root(shape: Floats) -> Floats:
    """Lower triangular `F` with `F F' = shape`, for matrices that may be singular."""
    rounding = 1e-8 * np.einsum("...ii->...", shape)[..., None]
    if (np.abs(shape - shape.swapaxes(-1, -2)) > np.abs(rounding[..., None])).any():
        raise InputError("an ellipsoid's shape must be a symmetric matrix")
    try:
        return np.linalg.cholesky(shape)
    except np.linalg.LinAlgError:
        squares, axes = np.linalg.eigh(shape)
    if (squares < -rounding).any():
        raise InputError("an ellipsoid's shape must have no negative eigenvalue")
    root = np.sqrt(squares.clip(0))[..., None] * axes.swapaxes(-1, -2)
    triangle = np.linalg.qr(root).R.swapaxes(-1, -2)
    return triangle * np.where(np.einsum("...ii->...i", triangle) < 0, -1, 1)[..., None, :]
