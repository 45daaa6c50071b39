"""A score for every ordered pair of agents."""

import numpy as np

from lfnet.arrays import Floats
from lfnet.network.auto.design import Design
from lfnet.network.auto.search import NodeTerms
from lfnet.regression.bic import gain
from lfnet.regression.blocks import explained

_MOST_DENSE_COLUMNS = 4_000
# The dense model shrinks harder the more columns it has, so it fades where rows are too few for it.
_RIDGE_PER_COLUMN = 0.3


def link_evidence(design: Design, nodes: list[NodeTerms]) -> Floats:
    """(sources, targets): twice the log odds of each link, -inf where none is allowed.

    It averages two views that err differently. The sparse model is sharp, but lets one signal
    stand in for a factor that many share; the dense model spreads that role thinly over them all.
    """
    sparse = np.column_stack([_sparse_evidence(node) for node in nodes])
    columns = design.order * len(design.regressors.values)
    if not 0 < columns <= _MOST_DENSE_COLUMNS:
        return sparse
    prices = np.column_stack([node.target.prices[:, 0, 0] for node in nodes])
    # With dozens of rows a column, sparsity has little left to offer.
    weight = np.clip(len(design.rows) / (15 * columns), 1, 2)
    return (sparse + weight * (_dense_gains(design) - prices)) / (1 + weight)


def _sparse_evidence(node: NodeTerms) -> Floats:
    """(sources,): the best graph with each link against the best without, one change away."""
    gains = node.gains.max(axis=2)
    evidence = (gains - np.append(node.surplus, 0.0)[:, None]).max(axis=0)
    slots = node.link_slots
    parents = node.terms[slots, 0]
    gains[slots, parents] = 0.0
    evidence[parents] = node.surplus[slots] - gains[slots].max(axis=1)
    evidence[node.target.agent] = -np.inf
    return evidence


def _dense_gains(design: Design) -> Floats:
    """(sources, targets): what each source adds to a ridge regression on the past of all."""
    data, rows = design.regressors, len(design.rows)
    past = np.flatnonzero((data.lags > 0) & (data.lags <= design.order))
    present = np.flatnonzero(data.lags == 0)
    gram = design.centred(np.concatenate([past, present]))
    size = len(past)
    cross = gram[:size, size:]
    inverse = np.linalg.inv(gram[:size, :size] + _RIDGE_PER_COLUMN * size * np.eye(size))
    coefficients = inverse @ cross
    left = gram.diagonal()[size:] - np.einsum("pc,pc->c", coefficients, cross)
    firsts = np.cumsum(data.widths) - data.widths
    added = np.empty((len(firsts), len(present)))
    for width in np.unique(data.widths):
        agents = np.flatnonzero(data.widths == width)
        taps = firsts[agents, None] * design.order + np.arange(width * design.order)
        blocks = inverse[taps[:, :, None], taps[:, None]]
        added[agents] = explained(blocks, coefficients[taps])
    return np.add.reduceat(gain(rows, added, np.maximum(left, 1e-9)), firsts, axis=1)
