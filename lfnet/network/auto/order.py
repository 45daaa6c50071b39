"""How far back the filters reach."""

import numpy as np

from lfnet.arrays import Ints
from lfnet.network.auto.criterion import Criterion
from lfnet.network.auto.design import MOST_LAGGED_COLUMNS, Design, Signals
from lfnet.network.auto.kernels import JUMP
from lfnet.network.auto.node import FEWEST_ROWS, fit_node
from lfnet.network.auto.search import FEW_ROWS, Node
from lfnet.series.lagged import require_rows

_LONGEST_ORDER = 10
# Beyond this many lagged columns, a signal's own past reaches no further than its links.
_ROOMY_COLUMNS = 6_000
# A longer order must win some link this much, and more for each hundredth of the rows it costs.
_MARGIN, _MARGIN_PER_PERCENT = 6.0, 3.0


def longest_order(signals: Signals) -> int:
    """The most lags that are tried. Only a very wide table has no room for all."""
    return max(min(_LONGEST_ORDER, MOST_LAGGED_COLUMNS // len(signals.values) - 1), 1)


def fit_at_order(signals: Signals, criterion: Criterion, order: int) -> tuple[Design, list[Node]]:
    """Every agent's links and jumps, with links of at most `order` lags."""
    require_rows(_rows(signals, max(order, 1)), FEWEST_ROWS, order)
    design = Design.of(signals, order, _own_depth(signals, order))
    return design, [fit_node(design, criterion, agent) for agent in range(len(criterion.allowed))]


def fit_at_best_order(signals: Signals, criterion: Criterion) -> tuple[Design, list[Node]]:
    """Start long, and shorten while nothing of weight is lost. The last step is `fit_at_order`."""
    order = _first_guess(signals, criterion)
    while True:
        design, nodes = fit_at_order(signals, criterion, order)
        if (order := _order_needed(design, nodes)) == design.order:
            return design, nodes


def _first_guess(signals: Signals, criterion: Criterion) -> int:
    """From a search at the longest order that keeps four rows in five.

    It can be hasty, except with so few rows that one missed jump would mislead it.
    """
    positions = np.sort(signals.series.positions)
    longest = min(longest_order(signals), int(positions[len(positions) // 5]))
    if longest <= 1:
        return 1
    design = Design.of(signals, longest, longest)
    agents, thorough = range(len(criterion.allowed)), len(design.rows) <= FEW_ROWS
    nodes = [fit_node(design, criterion, agent, thorough=thorough) for agent in agents]
    return _order_needed(design, nodes)


def _rows(signals: Signals, depth: int) -> Ints:
    return np.flatnonzero(signals.series.positions >= depth)


def _own_depth(signals: Signals, order: int) -> int:
    """A signal's own past, which soaks up coloured noise, reaches twice as far if rows allow."""
    order = max(order, 1)
    cheap = len(_rows(signals, 2 * order)) >= 0.97 * len(_rows(signals, order))
    roomy = len(signals.values) * (2 * order + 1) <= _ROOMY_COLUMNS
    return 2 * order if cheap and roomy else order


def _order_needed(design: Design, nodes: list[Node]) -> int:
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
        percent = 100 * (1 - len(_rows(signals, order)) / len(_rows(signals, 1)))
        if loss > _MARGIN + _MARGIN_PER_PERCENT * percent:
            return order
    return 1
