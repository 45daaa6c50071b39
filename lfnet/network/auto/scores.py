"""A score for every ordered pair of agents."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from lfnet.arrays import Floats
from lfnet.network.auto.design import Design
from lfnet.network.auto.same_time import SameTime
from lfnet.network.auto.search import NodeTerms
from lfnet.regression.bic import gain
from lfnet.regression.blocks import explained
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.graph import Graph
from lfnet.regression.granger.hints import Screens
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Window
from lfnet.series.sampling import Sampling

_FEWEST_BLOCKS = 80
# With this many rows a column, the tests weigh as much as the search.
_ROWS_A_TESTED_COLUMN = 50
_MOST_DENSE_COLUMNS = 4_000
# The dense model shrinks harder the more columns it has, so it fades where rows are too few for it.
_RIDGE_PER_COLUMN = 0.3


def link_scores(evidence: Floats | None, graph: Graph, same_time: SameTime | None) -> Floats:
    """(sources, targets): about minus the log of the chance that there is no link.

    It is the square of the mean root of several views, each of which errs in its own way: the
    search's `evidence`, the tests, and the tests at other strides.
    """
    columns, rows = graph.space.table.shape
    weight = min(rows / (_ROWS_A_TESTED_COLUMN * columns), 3)

    def mean_root(odds: Floats | None, statistics: Floats) -> Floats:
        tested = np.sqrt(statistics / 2)
        if odds is None:
            return tested
        return (np.sqrt(np.logaddexp(0, odds / 2)) + weight * tested) / (1 + weight)

    roots = mean_root(evidence, _tested(graph))
    if views := [np.sqrt(_tested(each) / 2) for each in _at_other_strides(graph)]:
        roots = (roots + sum(views)) / (1 + len(views))
        roots = np.maximum(roots - roots.T / 2, roots / 10)
    if same_time is not None:
        roots = np.maximum(roots, mean_root(same_time.evidence, same_time.statistics))
    scores = roots**2 * graph.allowed
    scores[graph.required] = scores[~graph.required].max() + 1
    return scores


def _tested(graph: Graph) -> Floats:
    """An established link's gain, and for any other pair the chi-square of its p-value."""
    gains = -len(graph.space.positions) * np.log1p(-graph.adds.clip(max=1 - 1e-12))
    return np.where(graph.linked, gains, _statistics(graph.predictive) / 3)


def _statistics(p_values: Floats) -> Floats:
    return np.square(ndtri(p_values.clip(1e-300) / 2))


def _at_other_strides(graph: Graph) -> Iterator[Graph]:
    """Oversampled signals act on one another at several timescales, so each is tested."""
    prepared = graph.space.prepared
    stride = prepared.sampling.stride
    if stride == 1 or prepared.options.stride or len(graph.allowed) < 3:
        return
    for other in sorted({max(int(stride * 2.0**power), 1) for power in range(-3, 3)}):
        if other > stride and len(graph.space.positions) * stride < _FEWEST_BLOCKS * other:
            return
        space = Workspace(prepared.at(replace(prepared.timescale, sampling=Sampling(other))), None)
        own = [[Window(c, lag) for c in columns for lag in (1, 2, 3)] for columns in space.agents]
        drafts = {
            agent: Draft(space, agent, tuple(terms), {}, {}) for agent, terms in enumerate(own)
        }
        allowed, none = graph.allowed, np.zeros_like(graph.allowed)
        yield Graph(Screens(space, False), drafts, allowed, none, allowed, graph.fdr).settle()


def search_evidence(design: Design, nodes: list[NodeTerms]) -> Floats:
    """(sources, targets): twice the log odds of each link, -inf where none is allowed.

    It averages two views that err differently. The sparse model is sharp, but lets one signal
    stand in for a factor that many share; the dense model spreads that role thinly over them all.
    """
    sparse = np.column_stack([_sparse_evidence(node) for node in nodes])
    columns = design.order * len(design.regressors.values)
    if not 0 < columns <= _MOST_DENSE_COLUMNS:
        return sparse
    prices = np.column_stack([node.target.prices[:, 0, 0] for node in nodes])
    return (sparse + _dense_gains(design) - prices) / 2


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
