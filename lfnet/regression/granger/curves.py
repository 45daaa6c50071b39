"""Candidates for nonlinear links: curves of one signal, and products of two or three."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression import bic
from lfnet.regression.cross_correlation import Peaks, Scan
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Curve, Product, Term, Window
from lfnet.regression.whitening import innovations, spreads_of, tamed

_KNOTS, _COSINES, _SCREENED = 33, 8, (2, 3, 4)
_PRODUCT_LAGS, _MOST_FACTORS, _MOST_PARTNERS, _MOST_PRODUCTS = 2, 3, 12, 24
_LATER, _SQUARE_LAGS = 4.0, 3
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


@dataclass(frozen=True, eq=False)
class ProductScreen:
    """Multiplies a few partners by every signal, so that the cost is not that of all pairs.

    The partners are an equation's own terms, and the signals whose size goes with its errors'.
    """

    space: Workspace
    curves: CurveScreen

    def likeliest(
        self, errors: Floats, terms: list[Term], limits: Ints
    ) -> dict[Product, tuple[float, float]]:
        """For one column's residuals, the products that pay, each with its statistic and its price.

        `limits` (columns,) are the longest delays allowed.
        """
        sources, lags, table, squares = self._lagged
        usable, errors = lags <= limits[sources], errors.astype(np.float32)
        if not (partners := self._partners(errors, terms, usable)):
            return {}
        # The table's last row holds ones, which pad a partner of one factor.
        first, second = np.array([(*each, -1)[:2] for each in partners]).T
        sides = table[first] * table[second]
        sides -= sides.mean(axis=1, keepdims=True)
        sums = (sides * errors) @ table[:-1].T
        np.square(sides, out=sides)
        classical, sandwich = sides @ squares.T * errors.var(), sides * errors**2 @ squares.T
        found = np.square(sums) / np.maximum(sandwich, classical + 1e-6)
        places = np.append(_LATER * (lags - 1), -_LATER / 2)
        prices = (places[first] + places[second] + _LATER / 2)[:, None] + places[:-1]
        prices += bic.naming_price(found.size / 4)
        partner, last = np.nonzero((found > prices) & usable)
        hints = {}
        for at in np.argsort((prices - found)[partner, last])[:_MOST_PRODUCTS].tolist():
            factors, place = sorted((*partners[partner[at]], last[at])), (partner[at], last[at])
            lines = (self.curves.line(int(sources[k]), int(lags[k])) for k in factors)
            hints[Product((*lines,))] = float(found[place]), float(prices[place])
        return hints

    def _partners(self, errors: Floats, terms: list[Term], usable: Mask) -> list[tuple[int, ...]]:
        """Each is one or two rows of the lagged table."""
        sizes, lags = np.abs(errors), self._lagged[1]
        spreading = np.tanh(self._sizes @ (sizes - sizes.mean()) / len(sizes) ** 0.5 / 4)
        likeliest = np.flatnonzero(usable)[np.argsort((lags - spreading)[usable])[:_MOST_PARTNERS]]
        partners: list[tuple[int, ...]] = [(at,) for at in likeliest.tolist()]
        for term in (term for term in terms if isinstance(term, Product | Window)):
            taps = term.factors if isinstance(term, Product) else (term,)
            if (
                len(taps) < _MOST_FACTORS
                and term.reach <= _PRODUCT_LAGS
                and all(t.lag for t in taps)
            ):
                factors = tuple((t.lag - 1) * len(self.space.table) + t.source for t in taps)
                squared = isinstance(term, Product) and len(taps) == 1
                partners.insert(0, factors * (1 + squared))
        return list(dict.fromkeys(partners))[: 2 * _MOST_PARTNERS]

    @cached_property
    def _lagged(self) -> tuple[Ints, Ints, Floats, Floats]:
        space = self.space
        levels = tamed(space.table * ~space.empty).astype(np.float32)
        delays = range(1, _PRODUCT_LAGS + 1)
        table = np.vstack([np.roll(levels, k, axis=1) * (space.positions >= k) for k in delays])
        lags, sources = np.divmod(np.arange(len(table)), len(levels))
        return sources, lags + 1, np.vstack([table, np.ones_like(table[:1])]), np.square(table)

    @cached_property
    def _sizes(self) -> Floats:
        return np.abs(self._lagged[2][:-1])
