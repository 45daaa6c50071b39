"""Fit each follower's filters, in the data's own units."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.leaders.auto.roles import Roles
from lfnet.regression.gains import Criterion
from lfnet.regression.model import Equation
from lfnet.series.series import Series

_ROWS_PER_TERM = 3


def fit_equations(roles: Roles, sampled: Series) -> tuple[list[Equation], bool]:
    """The equations, and whether all of them had enough rows without an empty cell."""
    criterion, leaders = roles.search.criterion, np.array(roles.leaders, dtype=np.intp)
    gappy = np.isnan(sampled.values.sum(axis=0))
    equations, all_complete = [], True
    for follower in np.sort(roles.followers):
        regression = _Follower(criterion, np.sort(leaders[roles.links[:, follower]]), follower)
        if gappy[regression.columns].any():
            all_complete &= regression.use_complete_rows(sampled)
        equations += regression.solve()
    return equations, all_complete


class _Follower:
    """One follower's terms: its sources' taps, its own lags, and last its present."""

    def __init__(self, criterion: Criterion, sources: Ints, follower: int) -> None:
        self._criterion, self._sources, self._follower = criterion, sources, follower
        products, target = criterion.products, np.array([follower])
        self._signals = signals = products.signals
        residual = criterion.residual(sources[:-1], sources[-1:], target)[:, :, 0]
        own_lags = criterion.costs(residual, target, criterion.sizes[sources].sum()).argmin()

        agents = np.r_[sources, follower]
        columns = np.tile(signals.slots[agents], products.depth + 1).ravel()
        lags = np.tile(np.arange(products.depth + 1).repeat(signals.width), len(agents))
        own = agents.repeat(products.terms) == follower
        real = columns < len(signals.spreads) - 1
        used = np.lexsort((lags, columns, own, own & (lags == 0)))
        used = used[(real & (lags <= np.where(own, own_lags, criterion.order)))[used]]

        gram = products.between(agents, agents).swapaxes(1, 2).reshape(len(columns), -1)
        self.columns, self._lags = columns[used], lags[used]
        self._gram = gram[used[:, None], used]
        self._means = products.column_means[self.columns, self._lags]

    def use_complete_rows(self, sampled: Series) -> bool:
        """Set the bridged values aside, unless that leaves too few rows."""
        terms = Equation(0, self.columns, self._lags, np.empty(0)).regressors(sampled)
        terms = terms[~np.isnan(terms).any(axis=1)]
        if len(terms) < min(_ROWS_PER_TERM * len(self.columns), self._criterion.products.count / 2):
            return False
        terms = (terms - self._signals.means[self.columns]) / self._signals.spreads[self.columns]
        self._means = terms.mean(axis=0) * self._signals.centred
        self._gram = (terms - self._means).T @ (terms - self._means) / len(terms)
        return True

    def solve(self) -> list[Equation]:
        scaled: Floats = self._criterion.coefficients(self._gram, self._sources, self._follower)
        (sources, targets), count = np.split(self.columns, [len(scaled)]), len(scaled)
        levels = self._means[count:] - self._means[:count] @ scaled
        equations = []
        for target, taps, level in zip(targets.tolist(), scaled.T, levels, strict=True):
            taps, level = self._signals.in_units(taps, sources, target, level)
            equations.append(Equation(target, sources, self._lags[:count], taps, float(level)))
        return equations
