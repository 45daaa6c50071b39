"""How far back the filters reach."""

from functools import partial

import numpy as np

from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import JUMP
from lfnet.network.auto.prices import Prices
from lfnet.network.auto.search import FEW_ROWS, FEWEST_ROWS, NodeTerms, fit_node
from lfnet.regression.order import settle_order
from lfnet.regression.signals import Signals
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series

_LONGEST_ORDER, _MOST_TRIED_COLUMNS = 10, 8_000
# Beyond this many lagged columns, a signal's own past reaches no further than its links.
_ROOMY_COLUMNS = 6_000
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
    design = Design.of(series, signals, order, _own_depth(signals, order))
    return design, [fit_node(design, prices, agent) for agent in range(len(prices.allowed))]


def fit_at_best_order(
    series: Series, signals: Signals, prices: Prices
) -> tuple[Design, list[NodeTerms]]:
    """Start long, and shorten while nothing of weight is lost. The last step is `fit_at_order`."""
    search = partial(fit_at_order, series, signals, prices)
    guess = _first_guess(series, signals, prices)
    return settle_order(guess, search, lambda found: _order_needed(*found))[0]


def _first_guess(series: Series, signals: Signals, prices: Prices) -> int:
    """From a search at the longest order that keeps four rows in five.

    It can be hasty, except with so few rows that one missed jump would mislead it.
    """
    positions = np.sort(signals.positions)
    longest = min(longest_order(signals), int(positions[len(positions) // 5]))
    if longest <= 1:
        return 1
    design = Design.of(series, signals, longest, longest)
    agents, thorough = range(len(prices.allowed)), len(design.rows) <= FEW_ROWS
    nodes = [fit_node(design, prices, agent, thorough=thorough) for agent in agents]
    return _order_needed(design, nodes)


def _own_depth(signals: Signals, order: int) -> int:
    """A signal's own past, which soaks up coloured noise, reaches twice as far if rows allow."""
    order = max(order, 1)
    cheap = len(signals.rows(2 * order)) >= 0.97 * len(signals.rows(order))
    roomy = len(signals.by_column) * (2 * order + 1) <= _ROOMY_COLUMNS
    return 2 * order if cheap and roomy else order


def _order_needed(design: Design, nodes: list[NodeTerms]) -> int:
    """The highest order that some link, or some agent's own past, cannot do without."""
    link_losses, own_losses = np.zeros((2, design.depth))
    for node in nodes:
        for slot, source in enumerate(node.terms[:, 0].tolist()):
            if source != JUMP:
                within = np.maximum.accumulate(np.maximum(node.gains[slot, source], 0))
                losses = own_losses if source == node.target.agent else link_losses
                np.maximum(losses, within[-1] - within, out=losses)
    signals = design.signals
    for order in range(design.order, 1, -1):
        shorter_depth = min(_own_depth(signals, order - 1), design.depth)
        loss = max(link_losses[order - 2], own_losses[shorter_depth - 1])
        percent = 100 * (1 - len(signals.rows(order)) / len(signals.rows(1)))
        if loss > _MARGIN + _MARGIN_PER_PERCENT * percent:
            return order
    return 1
