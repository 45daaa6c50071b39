"""The search for the links and jumps of one agent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError
from lfnet.network.auto.criterion import Criterion, total_price, K
from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import Factor, Target, settle

FEWEST_ROWS = 6
_NO_TERMS = np.empty((0, 3), dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Node:
    """Where a search ended. `terms`, `surplus` and `gains` are as `kernels.settle` leaves them.

    pivots: the chosen regressors, the intercept first.
    triangle: the Cholesky factor of their products, followed by the target's columns.
    left: (target's columns,), the residual sums of squares. misfit: their log determinant.
    """

    target: Target
    terms: Ints
    surplus: Floats
    gains: Floats
    pivots: Ints
    triangle: Floats
    left: Floats
    misfit: float
    settled: bool

    @cached_property
    def link_slots(self) -> Ints:
        """The positions in `terms` of the links from other agents."""
        return np.flatnonzero((self.terms[:, 0] >= 0) & (self.terms[:, 0] != self.target.agent))


def fit_node(design: Design, criterion: Criterion, agent: int) -> Node:
    """Search on the rows that are complete for the agent and for the lags that it chooses."""
    empty, lagged = design.signals.empty, len(design.regressors.lags)
    kept = np.ones(len(design.rows), dtype=bool)
    needed, node = design.present(agent, lags=2), None
    while True:
        complete = kept & ~design.at(empty, needed, design.rows).any(axis=0)
        if node is not None and (complete == kept).all():
            return node
        kept = complete
        _check_rows(design, criterion, agent, kept)
        node = _search_widely(design, criterion.target(design, agent, kept))
        needed = node.pivots[node.pivots < lagged]


def _check_rows(design: Design, criterion: Criterion, agent: int, kept: Mask) -> None:
    """Twice as many rows as the regressors that the agent cannot do without."""
    widths = design.regressors.widths
    needed = max(2 * (widths[agent] + widths @ criterion.required[:, agent]), FEWEST_ROWS)
    if kept.sum() < needed:
        name = list(design.signals.series.agents)[agent]
        raise InputError(
            f"order {design.order} leaves {kept.sum()} complete rows for {name!r} and its links, "
            f"and the fit needs {needed}; give more samples, fill the gaps or lower the order"
        )


def _search_widely(design: Design, target: Target) -> Node:
    """Two jumps may pay together where neither does alone, so force some in and settle again."""
    node = _search(design, target, _NO_TERMS, forced=0)
    while _improves(rival := _search(design, target, node.terms, K["forced"]), node, design):
        node = rival
    return node


def _improves(rival: Node, node: Node, design: Design) -> bool:
    lags, target = design.regressors.lags, node.target
    free_rows = len(target.rows) - max(len(rival.pivots), len(node.pivots))
    extra = total_price(target, rival.terms, lags) - total_price(target, node.terms, lags)
    return free_rows * (node.misfit - rival.misfit) > extra + 0.01


def _search(design: Design, target: Target, start: Ints, forced: int) -> Node:
    data, capacity, own = design.regressors, target.capacity, design.present(target.agent)
    lagged, rows = len(data.lags), len(target.rows)
    factor = Factor(
        basis=np.empty((capacity, lagged + rows)),
        pivots=np.empty(capacity, dtype=np.intp),
        band=np.zeros((design.depth * data.widths.max(), lagged)),
        steps=np.zeros(rows),
        cross=np.zeros((len(own), lagged + rows)),
        size=np.zeros(1, dtype=np.intp),
    )
    terms = np.empty((capacity, 3), dtype=np.intp)
    terms[: len(start)] = start
    surplus, gains = np.empty(capacity), np.empty((capacity, len(data.widths), design.depth))
    count, misfit, settled = settle(data, target, factor, terms, len(start), forced, surplus, gains)
    pivots = factor.pivots[: factor.size[0]]
    return Node(
        target=target,
        terms=terms[:count],
        surplus=surplus[:count],
        gains=gains[: count + 1].copy(),
        pivots=pivots,
        triangle=factor.basis[: len(pivots), np.concatenate([pivots, own])],
        left=factor.cross[:, own].diagonal(),
        misfit=misfit,
        settled=settled,
    )
