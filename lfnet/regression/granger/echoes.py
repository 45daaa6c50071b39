"""Links that measurement noise explains, because another route has the same delay.

If a drives b and c, b's past is a second look at a noisy a, and seems to drive its sibling. If a
drives b and b drives c, a's past is a second look at a noisy b, and seems to drive its grandchild.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from lfnet.arrays import Floats, Mask

# A grandparent adds at most this share of what the parent does. A sibling adds at most its inverse
# times what the common cause does, and little in itself: half as much if the delays barely match.
_LESS, _LITTLE = 2 / 3, 0.2


def echoes(lags: Floats, adds: Floats, noisy: Mask, close: Mask, averaged: bool) -> Mask:
    """All are (sources, targets). `lags` is 0 for no link, and `noisy` shows measurement noise."""
    found = np.zeros_like(noisy)
    sources = np.flatnonzero(lags[:, (lags > 0).sum(axis=0) > 1].any(axis=1))
    if not len(sources):
        return found
    routes = dijkstra(csr_array(lags), indices=sources)
    for target in np.flatnonzero((lags > 0).sum(axis=0) > 1):
        parents = np.flatnonzero(lags[:, target])
        direct, shares = lags[parents, target], adds[parents, target]
        # Entry [a, b] is the route from a through b.
        through = routes[np.ix_(sources.searchsorted(parents), parents)] + direct
        routed = np.isfinite(through) & ~np.eye(len(parents), dtype=bool)
        miss = np.abs(through - direct[:, None]) / (1 + np.where(routed, through, 0) // 4)
        alike = routed & (averaged | ((direct[:, None] > direct) & (miss <= 1)))
        smaller = shares[:, None] < _LESS * shares
        grandparent = alike & smaller & (averaged | noisy[parents, target])
        sibling = alike & ~smaller & (shares < _LITTLE / (1 + miss.clip(max=1)))
        sibling = (sibling & ~close[parents, target]) | (alike & smaller.T & averaged)
        found[parents, target] = grandparent.any(axis=1) | sibling.any(axis=0)
    return found
