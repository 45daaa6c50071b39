"""Undo a transform or a differencing if the links that were found fit better without it.

Both are chosen column by column, before any link is known. But a skewed source may act linearly,
and levels that wander may stay tied to one another, which is cointegration.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from lfnet.regression.conditioning.prepared import Prepared
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.graph import Graph
from lfnet.regression.granger.regression import NOISE_FLOOR
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Product, Window

Found = TypeVar("Found")
_JUDGES = 16


def plainest(
    prepared: Prepared, search: Callable[[Prepared], tuple[Graph, Found]]
) -> tuple[Graph, Found]:
    """The result of `search`, on `prepared` or on a plainer form of it."""
    graph, found = search(prepared)
    for undo in (_unscaled, _undifferenced):
        judges = [draft for draft in graph.drafts.values() if draft.links]
        judges = sorted(judges, key=lambda draft: -max(test.adds for test in draft.tests.values()))[
            :_JUDGES
        ]
        if judges and (rival := undo(graph.space.prepared)):
            space = Workspace(rival, graph.space.order)
            margin = 2 * len(judges) * np.log(len(space.positions))
            if (
                sum(_cost(_moved(draft, space), draft) - _cost(draft, draft) for draft in judges)
                < -margin
            ):
                graph, found = search(rival)
    return graph, found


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


def _cost(draft: Draft, counted: Draft) -> float:
    return cost(draft, len(counted.rows))


def cost(draft: Draft, rows: int) -> float:
    """The BIC in the data's own units, as if for this many rows. Cycles and trends are free."""
    prepared, columns = draft.space.prepared, draft.space.agents[draft.agent]
    spreads = np.log(draft.residuals.var(axis=1) + NOISE_FLOOR) + 2 * np.log(
        prepared.signals.spreads[columns]
    )
    spreads += prepared.stretches[columns]
    return (
        rows * float(spreads.sum())
        + draft.term_price * len(draft.terms)
        + sum(draft.jumps.values())
    )
