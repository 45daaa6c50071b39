"""Fit each follower's filters, in the data's own units."""

import numpy as np

from lfnet.arrays import Ints
from lfnet.core.blocks import solve_normal
from lfnet.core.model import Equation
from lfnet.leaders.auto.criterion import Criterion
from lfnet.leaders.auto.roles import Roles


def fit_equations(roles: Roles) -> list[Equation]:
    criterion = roles.search.criterion
    leaders = np.array(roles.leaders, dtype=np.intp)
    return [
        equation
        for follower in np.sort(roles.followers)
        for equation in _equations(criterion, leaders[roles.links[:, follower]], follower)
    ]


def _equations(criterion: Criterion, sources: Ints, follower: int) -> list[Equation]:
    products, target = criterion.products, np.array([follower])
    signals = products.signals
    residual = criterion.residual(sources[:-1], sources[-1:], target)[0]
    own_lags = criterion.costs(residual, target, criterion.sizes[sources].sum()).argmin()
    agents = np.r_[sources, follower]
    gram = products.between(agents, agents).swapaxes(1, 2).reshape(len(agents) * products.terms, -1)
    columns = np.tile(signals.slots[agents], products.depth + 1).ravel()
    lags = np.tile(np.arange(products.depth + 1).repeat(signals.width), len(agents))
    own = agents.repeat(products.terms) == follower
    real = columns < len(signals.spreads) - 1
    used = np.flatnonzero(
        real & np.where(own, (lags > 0) & (lags <= own_lags), lags <= criterion.order)
    )
    used = used[np.lexsort((lags[used], columns[used]))]
    spreads = signals.spreads[columns]
    means = signals.means[columns] + spreads * products.means[agents].ravel()
    equations = []
    for place in np.flatnonzero(real & own & (lags == 0)):
        solution = solve_normal(gram[np.ix_(used, used)], gram[used, place, None])[:, 0]
        solution *= spreads[place] / spreads[used]
        intercept = means[place] - means[used] @ solution
        equations.append(Equation(columns[place], columns[used], lags[used], solution, intercept))
    return equations
