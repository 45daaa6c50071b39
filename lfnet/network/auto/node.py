"""The search for the links and jumps of one agent."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError
from lfnet.network.auto.criterion import Criterion, term_prices
from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import JUMP, Factor, Target, force_jumps, restore, settle

FEWEST_ROWS = 6
_FORCED_JUMPS = 6


@dataclass(frozen=True, eq=False)
class Node:
    """Where a search ended. `terms`, `surplus` and `gains` are as `kernels.settle` leaves them.

    pivots: the chosen regressors, the intercept first.
    triangle: the Cholesky factor of their products, followed by the target's columns.
    left: the products of the residuals of the target's columns.
    """

    target: Target
    terms: Ints
    prices: list[float]
    surplus: Floats
    gains: Floats
    pivots: Ints
    triangle: Floats
    left: Floats
    settled: bool

    @cached_property
    def link_slots(self) -> Ints:
        """The positions in `terms` of the links from other agents."""
        return np.flatnonzero((self.terms[:, 0] != JUMP) & (self.terms[:, 0] != self.target.agent))

    def costs_less_than(self, other: "Node") -> bool:
        free_rows = len(self.target.rows) - max(len(self.pivots), len(other.pivots))
        gain = free_rows * (np.linalg.slogdet(other.left)[1] - np.linalg.slogdet(self.left)[1])
        return gain > sum(self.prices) - sum(other.prices) + 0.01


def fit_node(design: Design, criterion: Criterion, agent: int, *, thorough: bool = True) -> Node:
    """Search on the rows that are complete for the agent and for the lags that it chooses.

    The rows and the choice depend on each other, so they alternate. After three rounds no row is
    taken back, which ends any cycle.
    """
    kept = always = design.complete(design.present(agent, lags=2))
    for round_ in count():
        _check_rows(design, criterion, agent, kept)
        target = criterion.target(design, agent, kept)
        node = _search(design, target, criterion.compulsory(agent), thorough)
        usable = always if round_ < 3 else kept
        complete = usable & design.complete(node.pivots[node.pivots < len(design.regressors.lags)])
        if (complete == kept).all():
            break
        kept = complete
    return node


def _check_rows(design: Design, criterion: Criterion, agent: int, kept: Mask) -> None:
    """Twice as many rows as the regressors that the agent cannot do without."""
    needed = max(2 * design.regressors.widths[criterion.compulsory(agent)].sum(), FEWEST_ROWS)
    if kept.sum() < needed:
        name = list(design.signals.series.agents)[agent]
        raise InputError(
            f"{name!r} and its links have {kept.sum()} complete rows at order {design.order}, and "
            f"the fit needs {needed}; give more samples, fill the gaps or lower the order"
        )


def _search(design: Design, target: Target, compulsory: Ints, thorough: bool) -> Node:
    """Settle; then, as jumps may pay together where none does alone, force some in and resettle."""
    data, factor = design.regressors, _blank_factor(design, target)
    terms = np.empty((target.capacity + _FORCED_JUMPS, 3), dtype=np.intp)
    for at, agent in enumerate(compulsory):
        start, width = data.starts[agent], data.widths[agent]
        terms[at] = agent, start + width, start + 2 * width
    restore(data, target, factor, terms[: len(compulsory)])
    node = _settled(design, target, factor, terms, len(compulsory))
    while thorough:
        size = len(node.terms)
        restore(data, target, factor, node.terms)
        forced = force_jumps(data, target, factor, terms[size : size + _FORCED_JUMPS])
        if not forced:
            break
        rival = _settled(design, target, factor, terms, size + forced)
        if not rival.costs_less_than(node):
            break
        node = rival
    return node


def _blank_factor(design: Design, target: Target) -> Factor:
    lagged, rows, widths = len(design.regressors.lags), len(target.rows), design.regressors.widths
    return Factor(
        basis=np.empty((target.capacity, lagged + rows)),
        pivots=np.empty(target.capacity, dtype=np.intp),
        band=np.zeros((design.depth * widths.max(), lagged)),
        steps=np.zeros(rows),
        cross=np.zeros((widths[target.agent], lagged + rows)),
        size=np.zeros(1, dtype=np.intp),
    )


def _settled(design: Design, target: Target, factor: Factor, terms: Ints, size: int) -> Node:
    data, own = design.regressors, design.present(target.agent)
    surplus = np.empty(target.capacity)
    gains = np.empty((target.capacity, len(data.widths), design.depth))
    size, settled = settle(data, target, factor, terms, size, surplus, gains)
    pivots = factor.pivots[: factor.size[0]].copy()
    return Node(
        target=target,
        terms=terms[:size].copy(),
        prices=term_prices(target, terms[:size], data.lags),
        surplus=surplus[:size],
        gains=gains[: size + 1].copy(),
        pivots=pivots,
        triangle=factor.basis[: len(pivots), np.concatenate([pivots, own])],
        left=factor.cross[:, own],
        settled=settled,
    )
