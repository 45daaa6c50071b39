"""The search for the links and jumps of one agent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.network.auto.design import Design
from lfnet.network.auto.jump_grid import finer_places
from lfnet.network.auto.kernels import JUMP, Factor, Target, force_jumps, restore, settle
from lfnet.network.auto.prices import Prices, term_prices

# Up to here local minima are common, and more starts cost little.
FEW_ROWS = 150
FEWEST_ROWS = 6
_FORCED_JUMPS = 6
_SHORT_LAGS = 2


@dataclass(frozen=True, eq=False)
class NodeTerms:
    """Where a search ended. `terms`, `surplus` and `gains` are as `kernels.settle` leaves them.

    pivots: the chosen regressors, the intercept first.
    taps, jumps: the lagged columns among them, and the steps' positions in the rows; ascending.
    triangle: the Cholesky factor of their products, followed by the target's columns.
    left: the products of the residuals of the target's columns.
    """

    target: Target
    terms: Ints
    prices: list[float]
    surplus: Floats
    gains: Floats
    pivots: Ints
    taps: Ints
    jumps: Ints
    triangle: Floats
    left: Floats
    settled: bool

    @cached_property
    def link_slots(self) -> Ints:
        """The positions in `terms` of the links from other agents."""
        return np.flatnonzero((self.terms[:, 0] != JUMP) & (self.terms[:, 0] != self.target.agent))

    def costs_less_than(self, other: "NodeTerms") -> bool:
        free_rows = len(self.target.rows) - max(len(self.pivots), len(other.pivots))
        gain = free_rows * (np.linalg.slogdet(other.left)[1] - np.linalg.slogdet(self.left)[1])
        return gain > sum(self.prices) - sum(other.prices) + 0.01


def fit_node(design: Design, prices: Prices, agent: int, *, thorough: bool = True) -> NodeTerms:
    """The agent's links and jumps. A long recording places its jumps on a grid, then finely."""
    needed = max(2 * design.regressors.widths[prices.compulsory[agent]].sum(), FEWEST_ROWS)
    if (rows := len(design.rows)) < needed:
        raise InputError(
            f"{list(design.series.agents)[agent]!r} and its links have {rows} rows at order "
            f"{design.order}, and the fit needs {needed}; give more samples or a lower order"
        )
    node = search(design, prices.target(design, agent), prices.compulsory[agent], thorough=thorough)
    while thorough and (places := finer_places(node.target, node.jumps)) is not None:
        node = refined(design, node, places)
    return node


def search(design: Design, target: Target, compulsory: list[int], *, thorough: bool) -> NodeTerms:
    """The cheapest set of terms found, starting from the first lag of each `compulsory` agent."""
    starts, widths = design.regressors.starts, design.regressors.widths
    bare = np.array(
        [(at, starts[at] + widths[at], starts[at] + 2 * widths[at]) for at in compulsory]
    )
    if not thorough:
        return _settled(design, target, bare)
    if len(target.rows) <= FEW_ROWS:
        return _from_short_lags(design, target, bare)
    node = _escaped(design, _settled(design, target, bare))
    if not _averages_its_past(design, node):
        return node
    rival = _from_short_lags(design, target, bare)
    return rival if rival.costs_less_than(node) else node


def refined(design: Design, node: NodeTerms, places: Ints) -> NodeTerms:
    """Search on from `node`, with more `places` for jumps."""
    terms, lagged = node.terms.copy(), len(design.regressors.lags)
    jumps = terms[:, 0] == JUMP
    steps = lagged + places.searchsorted(node.target.places[terms[jumps, 1] - lagged])
    terms[jumps, 1], terms[jumps, 2] = steps, steps + 1
    return _escaped(design, _settled(design, node.target._replace(places=places), terms))


def _averages_its_past(design: Design, node: NodeTerms) -> bool:
    """Whether many own lags follow noise around a level, which they do so well that no jump pays.

    Unlike a smooth or wandering signal, such a one changes little more in two steps than in one.
    """
    agent, data = node.target.agent, design.regressors
    if (data.owners[node.taps] == agent).sum() <= _SHORT_LAGS * data.widths[agent]:
        return False
    present, *past = design.present(agent, lags=3).reshape(3, -1)
    near, far = (1 - data.gram[present, lagged] / len(design.rows) for lagged in past)
    return bool(((near < 0.3) & (far < 1.5 * near)).any())


def _from_short_lags(design: Design, target: Target, bare: Ints) -> NodeTerms:
    """A grandparent's long lags can mimic a parent's short ones, and a link can mimic a jump."""
    short = target._replace(prices=target.prices.copy())
    short.prices[:, :, _SHORT_LAGS:] = np.inf
    node = _escaped(design, _settled(design, short, bare))
    if jumps_first := _forced(design, short, bare):
        jumps_first = _escaped(design, jumps_first)
        node = jumps_first if jumps_first.costs_less_than(node) else node
    if design.depth <= _SHORT_LAGS:
        return node
    return _escaped(design, _settled(design, target, node.terms))


def _escaped(design: Design, node: NodeTerms) -> NodeTerms:
    """Jumps may pay together where none does alone, so force some in for as long as that helps."""
    while (rival := _forced(design, node.target, node.terms)) and rival.costs_less_than(node):
        node = rival
    return node


def _forced(design: Design, target: Target, start: Ints) -> NodeTerms | None:
    """Settle from `start` and some more jumps, unless those show no promise."""
    factor = _factor(design, target, start)
    jumps = np.empty((_FORCED_JUMPS, 3), dtype=np.intp)
    forced = force_jumps(design.regressors, target, factor, jumps)
    if forced == 0:
        return None
    return _settled(design, target, np.concatenate([start, jumps[:forced]]), factor)


def _factor(design: Design, target: Target, terms: Ints) -> Factor:
    lagged, widths = len(design.regressors.lags), design.regressors.widths
    regressors = lagged + len(target.places)
    factor = Factor(
        basis=np.empty((target.capacity, regressors)),
        pivots=np.empty(target.capacity, dtype=np.intp),
        band=np.zeros((design.depth * widths.max(), lagged)),
        steps=np.zeros(len(target.places)),
        cross=np.zeros((widths[target.agent], regressors)),
        size=np.zeros(1, dtype=np.intp),
    )
    restore(design.regressors, target, factor, terms)
    return factor


def _settled(
    design: Design, target: Target, start: Ints, factor: Factor | None = None
) -> NodeTerms:
    """Where single changes lead from the terms `start`. Give their `factor` if it is at hand."""
    data, own = design.regressors, design.present(target.agent)
    factor = factor or _factor(design, target, start)
    terms = np.empty((target.capacity, 3), dtype=np.intp)
    terms[: len(start)] = start
    surplus = np.empty(target.capacity)
    gains = np.empty((target.capacity, len(data.widths), design.depth))
    size, settled = settle(data, target, factor, terms, len(start), surplus, gains)
    pivots = factor.pivots[: factor.size[0]]
    ascending, lagged = np.sort(pivots), len(data.lags)
    taps = ascending[ascending < lagged]
    return NodeTerms(
        target=target,
        terms=terms[:size],
        prices=term_prices(target, terms[:size], data.lags),
        surplus=surplus[:size],
        gains=gains[: size + 1].copy(),
        pivots=pivots,
        taps=taps,
        jumps=target.places[ascending[len(taps) + 1 :] - lagged],
        triangle=factor.basis[: len(pivots), np.concatenate([pivots, own])],
        left=factor.cross[:, own],
        settled=settled,
    )
