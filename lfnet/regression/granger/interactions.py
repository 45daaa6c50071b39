"""Candidates for nonlinear links through products of two or three signals."""

from typing import NamedTuple

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.bic import naming_price
from lfnet.regression.granger.curves import CurveScreen
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Product, Term, Window
from lfnet.regression.whitening import tamed

_LAGS, _MOST_FACTORS, _MOST_PARTNERS, _MOST_PRODUCTS = 2, 3, 12, 24
# The price of each delay beyond the first. A third factor costs half as much.
_LATER = 4.0
# A long recording makes the faintest product significant, so it must gain this much a row. Then
# a sample of the rows shows it, which is smaller where rows times pairs would exceed the budget.
FAINT_PRODUCT = 0.01
_SAMPLE, _BUDGET = (500, 4_000), 2e8


class ProductHint(NamedTuple):
    """A score statistic on `rows` rows, and the price of naming the product."""

    statistic: float
    price: float
    rows: int


class ProductScreen:
    """Multiplies a few partners by every signal, so that the cost is not that of all pairs.

    The partners are an equation's own terms, and the signals whose size goes with its errors'.
    """

    def __init__(self, space: Workspace, curves: CurveScreen) -> None:
        self._curves, (self._columns, rows) = curves, space.table.shape
        sample = min(int(np.clip(_BUDGET / self._columns**2, *_SAMPLE)), rows)
        self._rows = np.linspace(0, rows - 1, sample).round().astype(np.intp)
        levels = tamed(space.table * ~space.empty).astype(np.float32)
        delayed = [
            levels.take(self._rows - lag, axis=1, mode="clip")
            * (space.positions[self._rows] >= lag)
            for lag in range(1, _LAGS + 1)
        ]
        # The last row holds ones, which pad a partner of one factor.
        self._table = np.vstack([*delayed, np.ones(sample, np.float32)])
        self._sizes = np.abs(self._table[:-1])
        self._lags, self._sources = np.divmod(np.arange(len(self._sizes)), self._columns)
        self._prices = np.append(_LATER * self._lags, -_LATER / 2)
        self._lags += 1

    def likeliest(
        self, errors: Floats, terms: list[Term], limits: Ints
    ) -> dict[Product, ProductHint]:
        """The products that would pay in explaining one column's residuals.

        `limits` (columns,) are the longest delays allowed.
        """
        usable, errors = self._lags <= limits[self._sources], errors[self._rows].astype(np.float32)
        if not (partners := self._partners(errors, terms, usable)):
            return {}
        first, second = np.array([(*each, -1)[:2] for each in partners]).T
        sides = self._table[first] * self._table[second]
        sides -= sides.mean(axis=1, keepdims=True)
        variance, squares = (
            errors @ errors / len(errors),
            np.square((sides * errors) @ self._table[:-1].T),
        )
        prices = self._prices[first] + self._prices[second] + _LATER / 2
        prices = prices[:, None] + (self._prices[:-1] + naming_price(squares.size / 4))
        # Taking the factors for independent gives a quick look at all, and spares most a full test.
        rough = squares / (variance * np.square(sides).sum(axis=1, keepdims=True) + 1e-6) - prices
        places = np.flatnonzero((rough > 0) & usable)
        places = places[np.argsort(-rough.take(places))[: 4 * _MOST_PRODUCTS]]
        partner, last = np.divmod(places, len(usable))
        sizes, prices = np.square(sides[partner] * self._table[last]), prices.take(places)
        found = squares.take(places) / np.maximum(
            sizes @ errors**2, sizes.sum(axis=1) * variance + 1e-6
        )
        hints = {}
        for at in np.argsort(prices - found)[: min((found > prices).sum(), _MOST_PRODUCTS)]:
            factors = sorted((*partners[partner[at]], last[at]))
            lines = (self._curves.line(int(self._sources[k]), int(self._lags[k])) for k in factors)
            hints[Product((*lines,))] = ProductHint(found[at], prices[at], len(errors))
        return hints

    def _partners(self, errors: Floats, terms: list[Term], usable: Mask) -> list[tuple[int, ...]]:
        """Each is one or two rows of the lagged table."""
        sizes = np.abs(errors)
        spreading = np.tanh(self._sizes @ (sizes - sizes.mean()) / len(sizes) ** 0.5 / 4)
        ranked = np.flatnonzero(usable)[np.argsort((self._lags - spreading)[usable])]
        partners: list[tuple[int, ...]] = [(at,) for at in ranked[:_MOST_PARTNERS].tolist()]
        for term in (term for term in terms if isinstance(term, Product | Window)):
            taps = term.factors if isinstance(term, Product) else (term,)
            if len(taps) < _MOST_FACTORS and term.reach <= _LAGS and all(tap.lag for tap in taps):
                factors = tuple((tap.lag - 1) * self._columns + tap.source for tap in taps)
                squared = isinstance(term, Product) and len(taps) == 1
                partners.insert(0, factors * (1 + squared))
        return list(dict.fromkeys(partners))[: 2 * _MOST_PARTNERS]
