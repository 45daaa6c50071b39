"""The leader problem (10). The single-output problem (3) is the case of one target."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dpstrf

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError
from lfnet.leaders.domains import Domain, FilterSets, Pairs
from lfnet.series.lagged import LaggedProducts, lagged, require_rows, usable_rows
from lfnet.series.series import Series

# Sources, as positions in `Problem.sources`.
Leaders = tuple[int, ...]

# 3 GB of doubles, for all that a method holds at once.
MAX_CELLS = 3 * 2**27
# The square of anything smaller loses digits.
_TINY = 1e-140


class PackedSets(NamedTuple):
    """`FilterSets` with the pairs along one last axis, source by source, so that kernels vectorise.

    center: (taps, pairs). factor: (taps, taps, pairs). boxed: (pairs,).
    """

    center: Floats
    factor: Floats
    boxed: Mask


@dataclass(frozen=True, eq=False)
class Problem:
    """Choose at most `max_leaders` sources, and filters in their domains, to fit the targets.

    strips: (sources, any), each source's delayed samples in one row, longest delay first and at
        equal shifts. They overlap where they can, so that a large problem stays in the cache.
    outputs: (rows, targets).
    sources, targets: their column numbers in the series, ascending.
    sets: each pair's domain, or None for free filters. A signal's domain onto itself is the single
        filter that copies it.
    units: (sources,) what each was divided by. It is 1 but for free filters on a tiny source.
    required: sources that must lead.
    skip_links: whether a leader may skip a follower, as in (10), or must reach all, as in (11).

    Filters are held as (taps, sources, targets).
    """

    strips: Floats
    outputs: Floats
    taps: int
    sources: Ints
    targets: Ints
    sets: FilterSets | None
    units: Floats
    max_leaders: int
    required: Leaders = ()
    skip_links: bool = False

    @classmethod
    def build(
        cls,
        series: Series,
        order: int,
        max_leaders: int,
        domain: Domain | None,
        *,
        target: int | None = None,
        forbidden: tuple[int, ...] = (),
        intercept: bool = False,
    ) -> Self:
        """The problem on a series. `target` and `forbidden` are column numbers."""
        count = len(series.names)
        targets = np.arange(count) if target is None else np.array([target])
        sources = np.delete(np.arange(count), [*forbidden, *([] if target is None else [target])])
        if max_leaders > len(sources):
            raise InputError(
                f"{max_leaders} leaders were asked for, but only {len(sources)} signals can lead; "
                "lower max_leaders"
            )
        _check_size(len(series.values), count, len(targets) if domain else 0, order + 1)
        pairs = Pairs(count, order + 1, sources, targets)
        units = np.ones(count) if domain else _units(series.values)
        strips, outputs = _samples(series, units, pairs, intercept)
        outputs *= units[targets]
        if 0 < np.fmax.reduce(np.abs(series.values[:, targets]), axis=None) < _TINY:
            raise InputError("the values to explain are too small to square; change their units")
        sets = _sets(domain, pairs) if domain else None
        return cls(strips, outputs, pairs.taps, sources, targets, sets, units[sources], max_leaders)

    def within(self, domain: Domain) -> Self:
        """The same problem with another domain, which all pairs share."""
        count = max(self.sources[-1], self.targets[-1]) + 1
        pairs = Pairs(count, self.taps, self.sources, self.targets)
        return replace(self, sets=_sets(domain, pairs))

    def single_output(self, target: int) -> Self:
        """The problem (3) of one target, given by position. Every other source may lead it."""
        kept = np.flatnonzero(self.sources != self.targets[target])
        return replace(
            self,
            strips=self.strips[kept],
            outputs=self.outputs.take([target], axis=1),
            sources=self.sources[kept],
            targets=self.targets[[target]],
            sets=self.sets and self.sets.mapped(lambda array: array[kept, target, None]),
            units=self.units[kept],
            max_leaders=min(self.max_leaders, len(kept)),
            required=tuple(np.flatnonzero(np.isin(kept, self.required)).tolist()),
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        """That of the filters: (taps, sources, targets)."""
        return self.taps, len(self.sources), len(self.targets)

    @cached_property
    def design(self) -> Floats:
        """(taps, sources, rows): each source at each delay."""
        rows = len(self.outputs)
        starts = np.linspace(self.strips.shape[1] - rows, 0, self.taps).round().astype(int)
        return np.stack([self.strips[:, start : start + rows] for start in starts])

    @property
    def matrix(self) -> Floats:
        """(taps * sources, rows): the transpose of the paper's `A`."""
        return self.design.reshape(-1, len(self.outputs))

    @cached_property
    def own_target(self) -> Ints:
        """(sources,) each source's position among the targets, or -1."""
        places = np.searchsorted(self.targets, self.sources).clip(max=len(self.targets) - 1)
        return np.where(self.targets[places] == self.sources, places, -1)

    @cached_property
    def energy(self) -> float:
        """The objective with no leaders: half the targets' sum of squares."""
        return float(np.vdot(self.outputs, self.outputs)) / 2

    @cached_property
    def packed(self) -> PackedSets:
        """The domains in the kernels' layout."""
        if self.sets is None:
            raise InputError(
                "the relaxation needs a domain for the filters; give one, or use a method that "
                "needs none (auto, swap or exact)"
            )
        taps = self.taps
        return PackedSets(
            self.sets.center.reshape(-1, taps).T.copy(),
            self.sets.factor.reshape(-1, taps, taps).transpose(1, 2, 0).copy(),
            self.sets.boxed.ravel(),
        )

    def others(self, leaders: Leaders) -> list[int]:
        """The sources that are not among `leaders`."""
        return [source for source in range(len(self.sources)) if source not in leaders]

    def residual(self, filters: Floats) -> Floats:
        """(rows, targets): fitted values less outputs."""
        return self.matrix.T @ filters.reshape(-1, len(self.targets)) - self.outputs


def _sets(domain: Domain, pairs: Pairs) -> FilterSets:
    sets = domain.sets(pairs).mapped(np.ascontiguousarray)
    itself = pairs.sources[:, None] == pairs.targets
    sets.center[itself], sets.factor[itself] = np.eye(pairs.taps)[0], 0.0
    return sets


def _check_size(rows: int, signals: int, domains: int, taps: int) -> None:
    """The factors are the copies that a solve holds of the Gram matrix, samples and domains."""
    columns = signals * taps
    cells = columns * ((10 * columns if rows > columns else 4 * rows) + 14 * taps * domains)
    if cells > MAX_CELLS:
        raise InputError(
            f"{signals} signals at order {taps - 1} need about {cells * 8 / 2**30:.1f} GB, and the "
            "limit is 3 GB; use fewer signals, a lower order, or the method auto"
        )


def _units(values: Floats) -> Floats:
    peaks = np.fmax.reduce(np.abs(values), axis=0)
    return np.where((peaks > 0) & (peaks < _TINY), peaks, 1.0)


def _samples(series: Series, units: Floats, pairs: Pairs, intercept: bool) -> tuple[Floats, Floats]:
    """The strips and the outputs. Long recordings give fewer rows with the same inner products."""
    count, taps = pairs.count, pairs.taps
    rows = usable_rows(series, taps - 1)
    require_rows(rows, 1 + intercept, taps - 1)
    values = series.values if (units == 1).all() else series.values / units
    values = values - values[rows].mean(axis=0) if intercept else values
    if len(rows) > count * taps:
        columns = np.arange(count)
        products = LaggedProducts(values, rows, taps - 1, centre=intercept).block(columns, columns)
        gram = products.transpose(1, 0, 3, 2).reshape(taps * count, -1)
        delayed = _root(gram).reshape(taps, count, -1)
    elif intercept or rows[-1] - rows[0] >= len(rows):
        delayed = lagged(values, rows, range(taps)).T
        if intercept:
            delayed -= delayed.mean(axis=-1, keepdims=True)
    else:
        stretch = values[rows[0] - taps + 1 : rows[-1] + 1]
        outputs = stretch[taps - 1 :].take(pairs.targets, axis=1)
        return np.ascontiguousarray(stretch.T[pairs.sources]), outputs
    strips = np.hstack([block[pairs.sources] for block in delayed[::-1]])
    return strips, delayed[0].T.take(pairs.targets, axis=1)


def _root(gram: Floats) -> Floats:
    """`R` with `R R' = gram`, by a pivoted Cholesky factorisation, which allows any rank."""
    norms = np.sqrt(gram.diagonal().clip(np.finfo(float).tiny))
    triangle, pivots, rank, _ = dpstrf(gram / np.outer(norms, norms), lower=True)
    root = np.tril(triangle)[np.argsort(pivots), : max(rank, 1)]
    return np.ascontiguousarray(root * norms[:, None])
