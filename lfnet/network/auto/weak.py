"""Which of the chosen links are not established."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import NOISE_FLOOR
from lfnet.network.auto.search import NodeTerms
from lfnet.regression.blocks import partial_out

# A term that gains less than this per row is real but small: it explains under 4% of what is left.
SMALL_GAIN = 0.04
_MOST_COMPANIONS = 10


def weak_sources(design: Design, node: NodeTerms, together: Floats) -> list[int]:
    """The sources of the agent's links that are small, or that a shared cause accounts for.

    `together` (agents,) is positive for the agents whose residuals move with this one's.
    """
    companions = np.argsort(-together)[:_MOST_COMPANIONS]
    companions = companions[together[companions] > 0]
    weak = []
    for slot in node.link_slots:
        source, price = node.terms[slot, 0], node.prices[slot]
        if price < 0:  # required
            continue
        others = companions[companions != source]
        if node.surplus[slot] + price < SMALL_GAIN * len(node.target.rows) or (
            together[source] > 0 and len(others) and _gain_given(design, node, slot, others) < price
        ):
            weak.append(int(source))
    return weak


def _gain_given(design: Design, node: NodeTerms, slot: int, companions: Ints) -> float:
    """What a link gains once the companions' present is known.

    Noisy views of one hidden signal all help to predict each other. But the past of one adds
    next to nothing to the present of the rest, whereas a true cause's past does.
    """
    link, own = np.arange(*node.terms[slot, 1:]), design.present(node.target.agent)
    rest = np.setdiff1d(node.taps, link)
    given = np.concatenate([rest, *map(design.present, companions)])
    products = design.centred(np.concatenate([own, given, link]))
    products[: len(own), : len(own)] += NOISE_FLOOR * len(design.rows) * np.eye(len(own))

    def misfit(stop: int) -> float:
        left = partial_out(products, np.arange(len(own), stop))
        return np.linalg.slogdet(left[: len(own), : len(own)])[1]

    return len(node.target.rows) * (misfit(len(own) + len(given)) - misfit(len(products)))
