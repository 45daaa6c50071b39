"""Rivals of a graph, for the choices that were made before any link was known.

A transform or a differencing is chosen column by column. But a skewed source may act linearly, and
levels that wander may stay tied to one another, which is cointegration. And a smooth signal's own
past can stand in for the products that really move it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from lfnet.regression.conditioning.prepared import Prepared
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.graph import Graph
from lfnet.regression.granger.hints import Screens
from lfnet.regression.granger.regression import NOISE_FLOOR
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Product, Window

Found = TypeVar("Found")
_JUDGES = 16
# A product whose score statistic is this share of the rows may be what moves a signal.
_STRONG = 0.1


def plainest(
    prepared: Prepared, search: Callable[[Prepared], tuple[Graph, Found]]
) -> tuple[Graph, Found]:
    """The result of `search`, on `prepared` or on a plainer form of it."""
    graph, found = search(prepared)
    for undo in (_unscaled, _undifferenced):
        judges = [draft for draft in graph.drafts.values() if draft.links]
        judges.sort(key=lambda draft: -max(test.adds for test in draft.tests.values()))
        if judges and (rival := undo(graph.space.prepared)):
            space = Workspace(rival, graph.space.order)
            if _beats([_moved(draft, space) for draft in judges[:_JUDGES]], judges[:_JUDGES]):
                graph, found = search(rival)
    return graph, found


def products_first(graph: Graph) -> Graph | None:
    """A graph grown from each signal's last value alone, if products make it beat this start."""
    prepared, order = graph.space.prepared, graph.space.order
    if prepared.sampling.stride > 1 or order == 0 or not graph.screens.nonlinear:
        return None
    levels = _undifferenced(prepared)
    if not (levels or prepared.signals.sluggish.any()):
        return None
    screens = Screens(Workspace(levels, order), True) if levels else graph.screens
    space, drafts = screens.space, {}
    for agent in graph.drafts:
        sources = [agent, *np.flatnonzero(graph.required[:, agent])]
        last = (Window(column, 1) for source in sources for column in space.agents[source])
        drafts[agent] = Draft(space, agent, tuple(last), {}, {})
    limits = np.ones(len(space.table), np.intp)
    judges = [*drafts.values()][:: 1 + len(drafts) // _JUDGES]
    found = (screens.products.likeliest(d.errors[0], d.terms, limits).values() for d in judges)
    if not any(hint.statistic > _STRONG * hint.rows for hints in found for hint in hints):
        return None
    rival = Graph(
        screens, drafts, graph.allowed, graph.required, graph.directed, graph.fdr
    ).settle()
    return rival if _beats([*rival.drafts.values()], [*graph.drafts.values()]) else None


def _beats(rivals: list[Draft], drafts: list[Draft]) -> bool:
    """By the BIC, with a margin of two terms an equation."""
    counts = [len(draft.rows) for draft in drafts]
    gain = sum(map(cost, drafts, counts)) - sum(map(cost, rivals, counts))
    return gain > 2 * len(drafts) * np.log(len(drafts[0].space.positions))


def _unscaled(prepared: Prepared) -> Prepared | None:
    repairs = prepared.repairs
    if not (repairs.automatic and repairs.sampling.scales):
        return None
    repairs = replace(repairs, sampling=replace(repairs.sampling, scales=()))
    return replace(prepared, repairs=repairs).at(prepared.timescale)


def _undifferenced(prepared: Prepared) -> Prepared | None:
    if prepared.options.difference or not prepared.timescale.sampling.differenced:
        return None
    return prepared.at(prepared.timescale.undifferenced("the signals' levels stay tied together"))


def _moved(draft: Draft, space: Workspace) -> Draft:
    """The same delays, with a line for each curve, in another form of the data."""
    terms = [Window(column, 1) for column in space.agents[draft.agent]]
    for term in draft.terms:
        if isinstance(term, Product):
            terms += [Window(factor.source, factor.lag) for factor in term.factors]
        elif isinstance(term, Window):
            terms.append(term)
    return Draft(space, draft.agent, tuple(dict.fromkeys(terms)), {}, {})


def cost(draft: Draft, rows: int) -> float:
    """The BIC in the data's own units, as if for this many rows. Cycles are free."""
    prepared, columns = draft.space.prepared, draft.space.agents[draft.agent]
    spreads = np.log(draft.residuals.var(axis=1) + 1e-300) + prepared.stretches[columns]
    spreads += 2 * np.log(prepared.signals.spreads[columns])
    # All exact fits are equally good.
    spreads = np.maximum(
        spreads, np.log(NOISE_FLOOR) + 2 * np.log(prepared.repairs.spreads[columns])
    )
    prices = draft.term_price * len(draft.terms) + np.log(rows) * len(draft.trend)
    return rows * float(spreads.sum()) + prices + sum(draft.jumps.values())
