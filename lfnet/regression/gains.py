"""The information criterion: what each signal gains by following some others.

A signal's cost is `n ln det(residual covariance)` plus `ln n` for each coefficient, with as many
lags of its own past as make that least. Its gain is its cost alone less its cost with the leaders.
No change of units moves a gain.
"""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.regression.bic import regressor_prices
from lfnet.regression.blocks import solve_normal
from lfnet.regression.products import Products
from lfnet.regression.signals import Agents

# Added to unit variances, so that collinear signals can still be factored.
SOURCE_RIDGE, TARGET_RIDGE = 1e-10, 1e-9
# Fits that leave less of a signal's surprise than this are all exact, and the simplest one wins.
_EXACT = 1e-6
# Work is split so that each part stays in the processor's cache.
_CHUNK_CELLS, _CHUNK_SOURCES = 2**17, 64


class Criterion:
    """Gains from filters with taps at delays `first` to `order`."""

    def __init__(self, products: Products, order: int, first: int = 0) -> None:
        self.products, self.order = products, order
        self.widths, width = products.signals.widths, products.signals.width
        self.taps = slice(first * width, (order + 1) * width)
        self.sizes = self.widths * (order + 1 - first)
        self._size = width * (order + 1 - first)
        everyone = np.arange(len(self.widths))
        self._floor = self._log_spreads(self._own(everyone))[-1] + self.widths * np.log(_EXACT)
        self._prices = regressor_prices(products.count, products.signals.centred)
        self.alone = self.costs(self._own(everyone), everyone, np.array(0)).min(axis=0)

    def cost(self, log_spreads: Floats, targets: Ints, regressors: Ints) -> Floats:
        """(..., targets): the cost of fits that leave these log-determinants."""
        rows = self.products.count
        price = self.widths[targets] * self._prices[np.minimum(regressors, rows)]
        return rows * np.maximum(log_spreads, self._floor[targets]) + price

    def costs(self, residual: Floats, targets: Ints, sizes: Ints) -> Floats:
        """(own lags, ..., targets): the cost with 0, 1, ... lags of a target's own past.

        residual: (terms, terms, ..., targets), the products that `sizes` (...) regressors leave.
        """
        spreads = self._log_spreads(residual)
        own_lags = np.arange(len(spreads)).reshape(-1, *[1] * (spreads.ndim - 1))
        return self.cost(spreads, targets, sizes[..., None] + own_lags * self.widths[targets])

    def coefficients(self, gram: Floats, sources: Ints, target: int) -> Floats:
        """(regressors, columns), from the products of the regressors and then the target."""
        count = len(gram) - self.widths[target]
        return solve_normal(gram[:count, :count], gram[:count, count:])

    def together(self, leaders: Agents, targets: Ints) -> Floats:
        """(targets,): the gain from following all of `leaders`."""
        return self.added(leaders[:-1], leaders[-1:], targets)[0]

    def added(self, leaders: Agents, candidates: Agents, targets: Ints) -> Floats:
        """(candidates, targets): the gain from following `leaders` and one candidate."""
        sizes = self.sizes[leaders].sum() + self.sizes[candidates]
        step = 1 + _CHUNK_CELLS // (len(candidates) * self.products.terms**2)
        costs = np.empty((len(candidates), len(targets)))
        for first in range(0, len(targets), step):
            part = targets[first : first + step]
            residual = self.residual(leaders, candidates, part)
            costs[:, first : first + step] = self.costs(residual, part, sizes).min(axis=0)
        return self.alone[targets] - costs

    def pairs(self, sources: Ints, targets: Ints) -> Floats:
        """(sources, targets): the gain from following one source; none from following oneself."""
        parts = (sources[at : at + _CHUNK_SOURCES] for at in range(0, len(sources), _CHUNK_SOURCES))
        gains = np.concatenate([self.added([], part, targets) for part in parts])
        return np.where(sources[:, None] == targets, -np.inf, gains)

    def without_each(self, leaders: Agents, targets: Ints) -> Floats:
        """(leaders, targets): the gain from following all of `leaders` but one."""
        count = len(leaders)
        whitener, known = self._whitener(leaders), self.stacked(leaders, targets)
        known = whitener @ known
        coefficients = (whitener.T @ known).reshape(count, self._size, -1)
        blocks = whitener.T.reshape(count, self._size, -1)
        lost = _inverse_root(blocks @ blocks.swapaxes(1, 2)) @ coefficients
        residual = self._own(targets)[:, :, None] - self._squared(known[None]) + self._squared(lost)
        sizes = self.sizes[leaders].sum() - self.sizes[leaders]
        return self.alone[targets] - self.costs(residual, targets, sizes).min(axis=0)

    def residual(self, leaders: Agents, candidates: Agents, targets: Ints) -> Floats:
        """(terms, terms, candidates, targets): what `leaders` and a candidate leave of a target."""
        count, own = len(candidates), self._own(targets)[:, :, None]
        sources = self.products.own[candidates][:, self.taps, self.taps]
        cross = self.stacked(candidates, targets).reshape(count, self._size, -1)
        if len(leaders):
            whitener = self._whitener(leaders)
            known = whitener @ self.stacked(leaders, targets)
            shared = whitener @ self.stacked(leaders, candidates, self.taps)
            shared = shared.T.reshape(count, self._size, -1)
            own = own - self._squared(known[None])
            sources = sources - shared @ shared.swapaxes(1, 2)
            cross = cross - (shared.reshape(-1, len(known)) @ known).reshape(cross.shape)
        fitted = _inverse_root(sources + SOURCE_RIDGE * np.eye(self._size)) @ cross
        return own - self._squared(fitted)

    def stacked(self, sources: Agents, others: Agents, terms: slice = slice(None)) -> Floats:
        """(sources * taps, others * terms): the products of the sources' taps with others."""
        block = self.products.between(sources, others)[:, :, self.taps, terms]
        return block.swapaxes(1, 2).reshape(len(sources) * self._size, -1)

    def _whitener(self, leaders: Agents) -> Floats:
        gram = self.stacked(leaders, leaders, self.taps)
        return _inverse_root(gram + SOURCE_RIDGE * np.eye(len(gram)))

    def _own(self, targets: Ints) -> Floats:
        """(terms, terms, targets). With the terms first, each step runs over all pairs at once."""
        return self.products.own[targets].transpose(1, 2, 0)

    def _squared(self, whitened: Floats) -> Floats:
        """(terms, terms, sets, targets): what (sets, regressors, targets * terms) explains."""
        parts = whitened.reshape(*whitened.shape[:2], -1, self.products.terms)
        parts = np.ascontiguousarray(parts.transpose(3, 1, 0, 2))
        return np.einsum("arst,brst->abst", parts, parts)

    def _log_spreads(self, residual: Floats) -> Floats:
        """(own lags, ...): the log-determinant of the present, given 0, 1, ... lags of its past."""
        width, terms = self.products.signals.width, self.products.terms
        present_last = (np.arange(terms) + width) % terms
        left = residual[present_last[:, None], present_last]
        presents = []
        while len(left) > width:
            presents.append(left[-width:, -width:])
            for _ in range(width):
                left = _eliminated(left)
        left = np.stack([*presents, left], axis=2)
        total = np.log(_pivot(left))
        while len(left) > 1:
            left = _eliminated(left)
            total += np.log(_pivot(left))
        return total


def _inverse_root(gram: Floats) -> Floats:
    """`W` with `W gram W' = I`."""
    return np.linalg.inv(np.linalg.cholesky(gram))


def _pivot(products: Floats) -> Floats:
    return np.maximum(products[0, 0], 0) + TARGET_RIDGE


def _eliminated(products: Floats) -> Floats:
    """(terms - 1, terms - 1, ...): what the first term leaves of the products of the others."""
    return products[1:, 1:] - products[0, 1:, None] * (products[0, 1:] / _pivot(products))
