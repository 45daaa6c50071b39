"""Candidates for nonlinear links through a curve of one signal."""

from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from lfnet.arrays import Floats
from lfnet.regression import bic
from lfnet.regression.cross_correlation import Peaks, Scan
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Curve, Product
from lfnet.regression.whitening import innovations, spreads_of, tamed

_KNOTS, _COSINES, _SCREENED = 33, 8, (2, 3, 4)
_SQUARE_LAGS = 3
CURVE_PRICE = bic.naming_price(4 * _COSINES)


class CurveScreen:
    """A curve is a sum of a signal's square and of cosines of its rank.

    The square follows a parabola into the tails, and the cosines put detail where the data are.
    """

    def __init__(self, space: Workspace) -> None:
        self._space, self._levels = space, space.levels.by_column[: len(space.table)]
        places = np.linspace(0, len(space.positions) - 1, _KNOTS).round().astype(np.intp)
        self._quantiles = np.sort(self._levels, axis=1)[:, places]
        self.shapes, self.line = cache(self._shapes), cache(self._line)

    def peaks(self, errors: Floats) -> Peaks:
        hints = self._scans[0].best(errors)
        for scan in self._scans[1:]:
            hints = hints.or_better(scan.best(errors))
        return Peaks(hints.statistics, hints.prices + CURVE_PRICE, hints.lags)

    def terms(self, source: int, lag: int) -> list[Product]:
        return [Product((Curve(source, lag, *shape),)) for shape in self.shapes(source)]

    def steps(self, source: int, lag: int) -> list[Product]:
        """A rise between each two neighbouring knots, for thresholds that no cosine can follow."""
        levels = np.unique(self._quantiles[source, 1:-1]).tolist()
        return [Product((Curve(source, lag, ends, (0.0, 1.0)),)) for ends in pairwise(levels)]

    def _line(self, source: int, lag: int) -> Curve:
        """The signal less its median, held within the fitted range and scaled to it."""
        low, middle, high = self._quantiles[source, [0, _KNOTS // 2, -1]].tolist()
        span = high - low or 1.0
        return Curve(source, lag, (low, high), ((low - middle) / span, (high - middle) / span))

    def _shapes(self, source: int) -> list[tuple[tuple[float, ...], tuple[float, ...]]]:
        """Knots and heights. A signal with two values has no curve."""
        quantiles = self._quantiles[source]
        levels, first, ties = np.unique(quantiles, return_index=True, return_counts=True)
        if len(levels) < 3:
            return []
        ranks = (first + (ties - 1) / 2) / (_KNOTS - 1)
        even = np.linspace(levels[0], levels[-1], _KNOTS)
        square = np.square((even - quantiles[_KNOTS // 2]) / (levels[-1] - levels[0]))
        knots = (*levels.tolist(),)
        cosines = (np.cos(np.pi * k * ranks) for k in range(1, min(_COSINES + 1, len(levels))))
        return [
            ((*even.tolist(),), (*square.tolist(),)),
            *((knots, (*c.tolist(),)) for c in cosines),
        ]

    @cached_property
    def _scans(self) -> list[Scan]:
        """Of what the signal itself does not explain of its square and the first cosines."""
        space, rows = self._space, self._levels.shape[1]
        grid = np.linspace(0, np.pi, _KNOTS)
        angles = np.array(
            [np.interp(x, q, grid) for x, q in zip(self._levels, self._quantiles, strict=True)],
            np.float32,
        )
        square = np.square(self._levels - self._quantiles[:, [_KNOTS // 2]])
        shapes = [square / spreads_of(square)[:, None], *(np.cos(k * angles) for k in _SCREENED)]
        scans: list[Scan] = []
        for shape in shapes:
            table = space.prepared.baseline.removed(shape)
            table -= (np.einsum("cr,cr->c", table, space.table) / rows)[:, None] * space.table
            table *= (table.std(axis=1, keepdims=True) > 0.01) & ~space.empty
            table = innovations(table, space.positions, 1) * ~space.empty
            reach = space.reach if scans else min(space.reach, _SQUARE_LAGS)
            scans.append(Scan(tamed(table), space.positions, reach, share=0.02))
        return scans
