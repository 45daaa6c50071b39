"""The kinds of regressor that an equation may have.

A term gives its `values` on a series, NaN where it has none, and names the columns that it reads
(`sources`) and how far back (`reach`). Fitting, saving and prediction need nothing else.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from lfnet.arrays import Floats
from lfnet.series.lagged import delayed
from lfnet.series.series import Series


@dataclass(frozen=True)
class Window:
    """The mean of a column over `width` delays from `lag` on. A width of 1 is a single tap."""

    source: int
    lag: int
    width: int = 1

    @property
    def sources(self) -> tuple[int, ...]:
        return (self.source,)

    @property
    def reach(self) -> int:
        return self.lag + self.width - 1

    def values(self, series: Series) -> Floats:
        column = series.by_column[self.source]
        if self.width > 1:
            column = np.convolve(column, np.full(self.width, 1 / self.width))[: len(column)]
        return delayed(column, series.positions - (self.width - 1), self.lag)


@dataclass(frozen=True)
class Curve:
    """A delayed column through a piecewise linear function, which is level beyond its knots."""

    source: int
    lag: int
    knots: tuple[float, ...]
    heights: tuple[float, ...]

    def values(self, series: Series) -> Floats:
        column = np.interp(series.by_column[self.source], self.knots, self.heights)
        return delayed(column, series.positions, self.lag)


@dataclass(frozen=True)
class Product:
    """One curve, or the product of several."""

    factors: tuple[Curve, ...]

    @cached_property
    def sources(self) -> tuple[int, ...]:
        return tuple(factor.source for factor in self.factors)

    @cached_property
    def reach(self) -> int:
        return max(factor.lag for factor in self.factors)

    def values(self, series: Series) -> Floats:
        first, *others = (factor.values(series) for factor in self.factors)
        return prod(others, start=first)


class _OfTime:
    sources: tuple[int, ...] = ()
    reach = 0


@dataclass(frozen=True)
class Wave(_OfTime):
    """A cosine of the series' ticks. `phase` is in turns."""

    period: float
    phase: float

    def values(self, series: Series) -> Floats:
        turns = series.ticks / self.period - self.phase
        # Within one turn, single precision loses nothing and is ten times as fast.
        return np.cos((2 * np.pi * (turns - np.rint(turns))).astype(np.float32)).astype(float)


@dataclass(frozen=True)
class Trend(_OfTime):
    """A slow change between two ticks, level outside them.

    Degree 0 is a step at `start`, 1 is a straight line, and k is k - 1 half turns of a cosine.
    """

    start: float
    stop: float
    degree: int

    def values(self, series: Series) -> Floats:
        if self.degree == 0:
            return (series.ticks >= self.start).astype(float)
        share = np.clip((series.ticks - self.start) / (self.stop - self.start), 0, 1)
        return share if self.degree == 1 else np.cos(np.pi * (self.degree - 1) * share)


Term = Window | Product | Wave | Trend


def reach_of(terms: Sequence[Term]) -> int:
    return max([term.reach for term in terms], default=0)


def table_of(terms: Sequence[Term], series: Series) -> Floats:
    """(terms, rows)."""
    table = np.empty((len(terms), len(series.values)))
    for row, term in zip(table, terms, strict=True):
        row[:] = term.values(series)
    return table
