"""Tell a noisy leader from a follower that resembles it.

Least squares takes a leader as measured, so among noisy signals it may prefer a follower that
happens to be the cleaner record. The other followers share the leader's signal and not its noise.
With them as instruments, only the true leader leaves residuals that they cannot explain.
"""

from itertools import combinations

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.leaders.auto.search import Search
from lfnet.regression.blocks import solve_normal
from lfnet.regression.gains import TARGET_RIDGE
from lfnet.regression.products import Products

_FEWEST, _LIKEST, _UNLIKEST = 4, 5, 3
_LONGEST, _ROWS_PER_INSTRUMENT = 6, 2
# The true leader's misfit is about one for each instrument. Beyond this, no member is the source.
_MOST_MISFIT = 1.5


def origin(search: Search, leader: int, followers: Ints) -> int:
    """The leader, or the one of its own `followers` that is clearly the source of them all."""
    signals, order = search.criterion.products.signals, max(search.criterion.order, 2)
    # The likeliest rivals, and the followers that differ most and so tell the rivals apart.
    ranked = followers[np.argsort(-search.pairs[followers[:, None], followers].clip(0).sum(axis=1))]
    members = np.r_[leader, ranked[:_LIKEST], ranked[_LIKEST:][-_UNLIKEST:]]
    instruments, rows = (len(members) - 2) * (2 * order + 1), len(signals.rows(2 * order))
    if len(members) < _FEWEST or order > _LONGEST or rows < _ROWS_PER_INSTRUMENT * instruments:
        return leader
    if not _is_noisy(search, leader, members[1:]):
        return leader
    costs = _costs(Products(signals.only(members), 2 * order), order)
    best = int(np.where(np.isin(members, search.candidates), costs, np.inf).argmin())
    allowed = (len(members) - 1) * (_MOST_MISFIT * instruments + order * np.log(rows))
    return int(members[best]) if costs[best] < min(costs[0] - np.log(rows), allowed) else leader


def _is_noisy(search: Search, leader: int, followers: Ints) -> bool:
    """Whether most followers still tell about one another once the leader is known."""
    gains = search.criterion.added([leader], followers, followers) - search.pairs[leader, followers]
    np.fill_diagonal(gains, -np.inf)
    return bool(np.median(gains.max(axis=0)) > search.chance)


def _costs(products: Products, order: int) -> Floats:
    """(members,): as the source of the rest, Sargan's statistics plus `ln n` a coefficient.

    The present is the middle lag of `products`, so the instruments reach both ways in time.
    """
    count, terms = len(products.own), products.terms
    everyone = np.arange(count)
    gram = products.between(everyone, everyone).swapaxes(1, 2).reshape(count * terms, -1)
    pairs = np.array(list(combinations(range(count), 2)))
    columns = (pairs[..., None] * terms + np.arange(terms)).reshape(len(pairs), -1)
    places = columns[..., None], columns[:, None]
    # What all other members explain of a pair, from the pair's block of the inverse.
    gram = gram + 1e3 * TARGET_RIDGE * np.eye(len(gram))
    whole = gram[places]
    shared = whole - np.linalg.inv(np.linalg.inv(gram)[places])

    costs = np.zeros((order, 2, count))
    for source, target in ((0, 1), (1, 0)):
        for longest, own_lags in np.ndindex(order, 2):
            used = (
                order
                + np.r_[
                    target * terms + np.arange(own_lags + 1),
                    source * terms + np.arange(longest + 2),
                ]
            )
            seen, total = (each[:, used[:, None], used] for each in (shared, whole))
            taps = solve_normal(seen[:, 1:, 1:], seen[:, 1:, :1])[..., 0]
            error = np.c_[-np.ones(len(pairs)), taps]
            misfit, size = (np.einsum("pa,pab,pb->p", error, g, error) for g in (seen, total))
            cost = products.count * misfit / size + len(used) * np.log(products.count)
            costs[longest, own_lags] += np.bincount(pairs[:, source], cost, count)
    return costs.min(axis=(0, 1))
