"""The same criterion, with every filter held within its domain."""

from functools import partial

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.leaders.domains import Domain, FilterSets, Pairs
from lfnet.leaders.polish import constrained_fit
from lfnet.regression.blocks import solve_normal
from lfnet.regression.gains import Criterion
from lfnet.regression.products import Products
from lfnet.regression.signals import Agents


class ConstrainedCriterion(Criterion):
    """For agents of one column. A signal's own past stays free of any domain."""

    def __init__(self, products: Products, order: int, domain: Domain) -> None:
        super().__init__(products, order)
        self._domain = domain
        self._sets([0], np.array([1]))  # refuses a domain of the wrong shape at once

    def added(self, leaders: Agents, candidates: Agents, targets: Ints) -> Floats:
        sizes = self.sizes[leaders].sum() + self.sizes[candidates]
        residual = self.residual(leaders, candidates, targets)
        own_lags = self.costs(residual, targets, sizes).argmin(axis=0)
        everyone = np.array([*leaders, *candidates])
        sets, left = self._sets(everyone, targets), np.empty(own_lags.shape)
        for number, lags in enumerate(own_lags):
            places = np.r_[: len(leaders), len(leaders) + number]
            chosen = sets.mapped(partial(np.take, indices=places, axis=1))
            left[number] = _fit(self._grams(everyone[places], targets, lags), chosen)[0]
        used = sizes[:, None] + own_lags
        return self.alone[targets] - self.cost(np.log(left + 1e-30), targets, used)

    def without_each(self, leaders: Agents, targets: Ints) -> Floats:
        if len(leaders) == 1:
            return np.zeros((1, len(targets)))
        others = (np.delete(leaders, place) for place in range(len(leaders)))
        return np.array([self.together(some, targets) for some in others])

    def coefficients(self, gram: Floats, sources: Ints, target: int) -> Floats:
        return _fit(gram[None], self._sets(sources, np.array([target])))[1][0, :, None]

    def _grams(self, sources: Ints, targets: Ints, own_lags: Ints) -> Floats:
        """(targets, k, k) over the taps, the own lags and the present. Unused lags are zero."""
        terms, size = self.products.terms, self.sizes[sources].sum()
        grams = np.empty((len(targets), size + terms, size + terms))
        grams[:, :size, :size] = self.stacked(sources, sources, self.taps)
        grams[:, :size, size:] = (
            self.stacked(sources, targets).reshape(size, -1, terms).swapaxes(0, 1)
        )
        grams[:, size:, :size] = grams[:, :size, size:].swapaxes(1, 2)
        grams[:, size:, size:] = self.products.own[targets]
        used = np.arange(-size, terms) <= own_lags[:, None]
        grams *= used[:, :, None] & used[:, None, :]
        present_last = np.r_[:size, size + 1 : size + terms, size]
        return grams[:, present_last[:, None], present_last]

    def _sets(self, sources: Agents, targets: Ints) -> FilterSets:
        """The domains with targets on the first axis, in the units of the standardised signals."""
        pairs = Pairs(len(self.widths), self.order + 1, np.asarray(sources), targets)
        center, factor, boxed = self._domain.sets(pairs).mapped(lambda part: part.swapaxes(0, 1))
        spreads = self.products.signals.spreads
        scale = (spreads[pairs.sources] / spreads[targets, None])[..., None]
        return FilterSets(center * scale, factor * scale[..., None], boxed)


def _fit(grams: Floats, sets: FilterSets) -> tuple[Floats, Floats]:
    """Each target's residual variance, and its coefficients on all terms but the last."""
    size = sets.center[0].size
    own, rest = slice(size, -1), np.r_[:size, -1]
    on_own = solve_normal(grams[:, own, own], grams[:, own, rest])
    free = grams[:, rest[:, None], rest] - grams[:, rest, own] @ on_own
    halves, filters = np.empty(len(grams)), np.empty((len(grams), size))
    arrays = map(np.ascontiguousarray, (free[:, :-1, :-1], free[:, :-1, -1], *sets))
    for number, (gram, cross, center, factor, boxed) in enumerate(zip(*arrays, strict=True)):
        energy = max(free[number, -1, -1], 0.0) / 2
        halves[number], filters[number] = constrained_fit(
            gram, cross, energy, center, factor, boxed, np.inf
        )
    own_past = on_own[..., -1] - np.einsum("tok,tk->to", on_own[..., :-1], filters)
    return 2 * halves, np.hstack([filters, own_past])
