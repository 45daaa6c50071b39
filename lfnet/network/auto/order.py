"""How far back the filters reach."""

import numpy as np

from lfnet.arrays import Ints
from lfnet.network.auto.criterion import Criterion, K
from lfnet.network.auto.design import Design, Signals
from lfnet.network.auto.node import FEWEST_ROWS, Node, fit_node
from lfnet.series.lagged import require_rows

LONGEST_ORDER = 10
# Wider tables try fewer lags, which bounds the time and memory of choosing.
_MOST_TRIED_COLUMNS = 6_000


def fit_at_order(signals: Signals, criterion: Criterion, order: int) -> tuple[Design, list[Node]]:
    """Every agent's links and jumps, with links of at most `order` lags."""
    require_rows(_rows(signals, max(order, 1)), FEWEST_ROWS, order)
    return _fit(Design.of(signals, order, _own_depth(signals, order)), criterion)


def fit_at_best_order(signals: Signals, criterion: Criterion) -> tuple[Design, list[Node]]:
    """Start long, and shorten while nothing of weight is lost. The last step is `fit_at_order`."""
    longest = _longest_order(signals)
    if longest == 1:
        return fit_at_order(signals, criterion, 1)
    design, nodes = _fit(Design.of(signals, longest, longest), criterion)
    order = _order_needed(design, nodes)
    while True:
        if (design.order, design.depth) != (order, _own_depth(signals, order)):
            design, nodes = fit_at_order(signals, criterion, order)
        if (order := _order_needed(design, nodes)) == design.order:
            return design, nodes


def _fit(design: Design, criterion: Criterion) -> tuple[Design, list[Node]]:
    return design, [fit_node(design, criterion, agent) for agent in range(len(criterion.allowed))]


def _rows(signals: Signals, depth: int) -> Ints:
    return np.flatnonzero(signals.series.positions >= depth)


def _longest_order(signals: Signals) -> int:
    """The longest order that keeps four rows in five."""
    positions = signals.series.positions
    affordable = np.partition(positions, len(positions) // 5)[len(positions) // 5]
    return max(
        min(LONGEST_ORDER, int(affordable), _MOST_TRIED_COLUMNS // len(signals.values) - 1), 1
    )


def _own_depth(signals: Signals, order: int) -> int:
    """A signal's own past, which soaks up coloured noise, reaches twice as far if rows allow."""
    order = max(order, 1)
    cheap = len(_rows(signals, 2 * order)) >= (1 - K["share"]) * len(_rows(signals, order))
    small = len(signals.values) * (2 * order + 1) <= _MOST_TRIED_COLUMNS
    return 2 * order if cheap and small else order


def _order_needed(design: Design, nodes: list[Node]) -> int:
    """The lowest order at which no link loses more than the best of all pairs gains by chance."""
    link_losses, own_losses = np.zeros((2, design.depth))
    for node in nodes:
        for slot in np.flatnonzero(node.terms[:, 0] >= 0):
            source = node.terms[slot, 0]
            within = np.maximum.accumulate(np.maximum(node.gains[slot, source], 0))
            losses = own_losses if source == node.target.agent else link_losses
            np.maximum(losses, within[-1] - within, out=losses)
    chance = 2 * np.log(len(nodes)) + K["margin"]
    for order in range(1, design.order):
        depth = min(_own_depth(design.signals, order), design.depth)
        if max(link_losses[order - 1], own_losses[depth - 1]) <= chance:
            return order
    return design.order
