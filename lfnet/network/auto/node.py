"""One agent's links and jumps, on the rows that its empty cells and theirs leave."""

from itertools import count

from lfnet.arrays import Mask
from lfnet.errors import InputError
from lfnet.network.auto.design import Design
from lfnet.network.auto.jump_grid import finer_places
from lfnet.network.auto.prices import Prices
from lfnet.network.auto.search import NodeTerms, refined, search

FEWEST_ROWS = 6


def fit_node(design: Design, prices: Prices, agent: int, *, thorough: bool = True) -> NodeTerms:
    """Search on the rows that are complete for the agent and for the lags that it chooses.

    The rows and the choice depend on each other, so they alternate. After three rounds no row is
    taken back, which ends any cycle.
    """
    kept = always = design.complete(design.present(agent, lags=2))
    for round_ in count():
        _check_rows(design, prices, agent, kept)
        target = prices.target(design, agent, kept)
        node = search(design, target, prices.compulsory[agent], thorough=thorough)
        while thorough and (places := finer_places(node.target, node.jumps)) is not None:
            node = refined(design, node, places)
        usable = always if round_ < 3 else kept
        complete = usable & design.complete(node.taps)
        if (complete == kept).all():
            break
        kept = complete
    return node


def _check_rows(design: Design, prices: Prices, agent: int, kept: Mask) -> None:
    """Twice as many rows as the regressors that the agent cannot do without."""
    needed = max(2 * design.regressors.widths[prices.compulsory[agent]].sum(), FEWEST_ROWS)
    if kept.sum() < needed:
        name = list(design.series.agents)[agent]
        raise InputError(
            f"{name!r} and its links have {kept.sum()} complete rows at order {design.order}, and "
            f"the fit needs {needed}; give more samples, fill the gaps or lower the order"
        )
