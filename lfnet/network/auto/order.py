"""How far back the filters reach."""

from functools import partial

import numpy as np

from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import JUMP
from lfnet.network.auto.prices import Prices
from lfnet.network.auto.search import FEWEST_ROWS, NodeTerms, fit_node
from lfnet.regression.order import settle_order
from lfnet.regression.signals import Signals
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series

_LONGEST_ORDER, _MOST_TRIED_COLUMNS = 10, 8_000
# A longer order must win some link this much, and more for each hundredth of the rows it costs.
_MARGIN, _MARGIN_PER_PERCENT = 6.0, 3.0


def longest_order(signals: Signals) -> int:
    """The most lags that are tried. Only a very wide table has no room for all."""
    return max(min(_LONGEST_ORDER, _MOST_TRIED_COLUMNS // len(signals.by_column) - 1), 1)


def fit_at_order(
    series: Series, signals: Signals, prices: Prices, order: int
) -> tuple[Design, list[NodeTerms]]:
    """Every agent's links and jumps, with links of at most `order` lags."""
    require_rows(signals.rows(max(order, 1)), FEWEST_ROWS, order)
    design = Design.of(series, signals, order)
    return design, [fit_node(design, prices, agent) for agent in range(len(prices.allowed))]


def fit_at_best_order(
    series: Series, signals: Signals, prices: Prices
) -> tuple[Design, list[NodeTerms]]:
    """Start long, and shorten while nothing of weight is lost. The last step is `fit_at_order`."""
    search = partial(fit_at_order, series, signals, prices)
    guess = _first_guess(series, signals, prices)
    return settle_order(guess, search, lambda found: _order_needed(*found))


def _first_guess(series: Series, signals: Signals, prices: Prices) -> int:
    """From a hasty search at the longest order that keeps four rows in five."""
    positions = np.sort(signals.positions)
    longest = min(longest_order(signals), int(positions[len(positions) // 5]))
    if longest <= 1:
        return 1
    design, agents = Design.of(series, signals, longest), range(len(prices.allowed))
    return _order_needed(design, [fit_node(design, prices, at, thorough=False) for at in agents])


def _order_needed(design: Design, nodes: list[NodeTerms]) -> int:
    """The highest order that some link, or some agent's own past, cannot do without."""
    losses, signals = np.zeros(design.depth), design.signals
    for node in nodes:
        slots = np.flatnonzero(node.terms[:, 0] != JUMP)
        within = np.maximum.accumulate(node.gains[slots, node.terms[slots, 0]].clip(0), axis=1)
        losses = np.maximum(losses, (within[:, -1:] - within).max(axis=0))
    for order in range(design.order, 1, -1):
        percent = 100 * (1 - len(signals.rows(order)) / len(signals.rows(1)))
        if losses[order - 2] > _MARGIN + _MARGIN_PER_PERCENT * percent:
            return order
    return 1
