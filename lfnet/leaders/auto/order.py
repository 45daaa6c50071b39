"""Choose the longest delay: first from pairs of signals, then given the leaders."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.regression.gains import Criterion
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.regression.whitening import innovations

_LONGEST = 32
# The scan of a large table stops at fewer delays, to keep within about this many products.
_SCAN_PRODUCTS, _ALWAYS_SCANNED = 1e11, 10
_SCANNED_ROWS = 20_000
USUAL_ORDER = 2
_JUDGES = 64
# A long recording makes the faintest tail of a filter significant. So to raise the order, a tap
# must also explain this share of what is left.
_FAINT = 0.005


def longest_order(signals: Signals) -> int:
    """The highest order that leaves most rows usable, and several rows for each tap."""
    orders = np.arange(1, _LONGEST + 1)
    rows = len(signals.positions) - np.bincount(signals.positions, minlength=_LONGEST).cumsum()
    rows = rows[:_LONGEST]
    per_tap = np.where(orders > USUAL_ORDER, 6, 4)
    fits = (rows >= per_tap * signals.width * (orders + 1)) & (2 * rows >= rows[0])
    return int(orders[fits].max(initial=1))


def pilot_order(signals: Signals, sources: Ints, targets: Ints) -> int:
    """The order at which targets gain most from their best single source, in a quick scan."""
    longest = longest_order(signals)
    if longest <= USUAL_ORDER:
        return longest
    scanned = signals.thinned(_SCANNED_ROWS)
    surprises = innovations(scanned.values.T, scanned.positions, USUAL_ORDER).T.astype(np.float32)
    left, right = (surprises[:, np.unique(signals.slots[agents])] for agents in (sources, targets))
    others = np.unique(signals.slots[sources])[:, None] != np.unique(signals.slots[targets])
    rows = len(surprises)
    longest = min(longest, max(int(_SCAN_PRODUCTS / (rows * others.size)), _ALWAYS_SCANNED))
    price = max(np.log(rows), _FAINT * rows)
    gains, totals = np.full(others.shape, -2 * np.log(others.size), np.float32), []
    for lag in range(1, longest + 1):
        correlations = left[:-lag].T @ right[lag:] / rows
        gains -= rows * np.log1p(-np.minimum(correlations**2, 0.999)) * others + price
        totals.append(gains.max(axis=0).clip(0).sum())
    return max(int(np.argmax(totals)) + 1, USUAL_ORDER)


def best_order(signals: Signals, leaders: list[int], followers: Ints, order: int) -> int:
    """The order, up to about twice the present one, that is best for these leaders."""
    if not len(followers):
        return min(order, USUAL_ORDER)
    depth = max(min(2 * order + 2, longest_order(signals)), order)
    return int(order_costs(signals, leaders, followers, depth, depth).argmin()) + 1


def order_costs(
    signals: Signals, leaders: list[int], followers: Ints, longest: int, depth: int
) -> Floats:
    """The cost of the first followers at orders 1 to `longest`, in the data's own units.

    All are on the rows, and with the own past, that `depth` allows.
    """
    cast = signals.only([*leaders, *followers[:_JUDGES]])
    products = Products(cast, depth)
    sources, targets = np.split(np.arange(len(cast.slots)), [len(leaders)])
    costs, surcharge = [], max(_FAINT * products.count - np.log(products.count), 0)
    for order in range(1, longest + 1):
        criterion = Criterion(products, order)
        one = criterion.pairs(sources, targets).max(axis=0) - surcharge * order
        every = criterion.together(sources, targets) - surcharge * order * len(sources)
        gains = np.maximum(one, every)
        costs.append((criterion.alone[targets] - gains.clip(0)).sum())
    return np.array(costs) + 2 * products.count * np.log(cast.spreads[cast.slots[targets]]).sum()
