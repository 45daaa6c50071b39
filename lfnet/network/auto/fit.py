"""The default network fit: the paper's model (1), with Gaussian noise and nothing to tune."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lfnet.arrays import Mask
from lfnet.errors import InputError
from lfnet.network.assemble import DrivenEquation, assemble
from lfnet.network.auto.events import minor_jumps
from lfnet.network.auto.prices import MOST_REGRESSORS
from lfnet.network.auto.proposal import Proposal
from lfnet.network.auto.same_time import SameTime
from lfnet.network.auto.scores import link_scores
from lfnet.network.auto.search import FEWEST_ROWS
from lfnet.network.options import NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.network.rules import link_rules
from lfnet.regression.conditioning.columns import without_controls
from lfnet.regression.conditioning.prepared import Prepared
from lfnet.regression.estimate import Choice
from lfnet.regression.granger.fitted import Fitted
from lfnet.regression.granger.graph import Graph
from lfnet.regression.granger.hints import Screens
from lfnet.regression.granger.rivals import plainest, products_first
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series

_FULL = (
    f"{{!r}} reached the limit of {MOST_REGRESSORS} coefficients and jumps, so its smallest links "
    "and jumps may be missing."
)


def fit_auto(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Search for every agent's links and jumps, test them, and find links within one sample."""
    if options.order == 0 and options.required:
        raise InputError("a required link has a delay, so it needs an order of at least 1")
    required, allowed = link_rules(without_controls(series, options), options)
    require_rows(np.flatnonzero(series.positions), FEWEST_ROWS, 1)
    search = partial(_search, required=required, allowed=allowed, options=options)
    graph, proposal = plainest(Prepared.of(series, options), search)
    fitted, prepared = Fitted(graph), graph.space.prepared

    driven = {}
    minor: dict[int, Mask] = {}
    residuals = np.full(graph.space.table.shape, np.nan)
    for agent, draft in graph.drafts.items():
        residuals[np.array(graph.space.agents[agent])[:, None], draft.rows] = draft.residuals
        minor |= dict.fromkeys(graph.space.agents[agent], minor_jumps(draft))
        for equation, levels in fitted.equations(draft):
            filters = replace(equation, intercept=0.0)
            driven[equation.target] = DrivenEquation(filters, draft.steps, levels)
    same_time = SameTime.of(residuals, prepared.deviations)
    names = list(prepared.deviations.agents)
    scores = link_scores(proposal.evidence, graph, same_time if options.same_time else None)
    why = "longer delays add nothing of weight" if options.order is None else "given"
    estimate = assemble(
        fitted.series,
        [driven[column] for column in sorted(driven)],
        method="auto",
        status="converged" if proposal.settled else "iteration_limit",
        model=fitted.model([]),
        scores=scores,
        choices=[*prepared.choices, Choice("order", max(proposal.order, graph.order), why)],
        notes=[*prepared.notes, *(_FULL.format(names[agent]) for agent in proposal.full)],
    )
    numbers = {name: number for number, name in enumerate(names)}
    pairs = [estimate.edges[end].map(numbers).to_numpy(np.intp) for end in ("source", "target")]
    links, passed = estimate.edges.assign(adds=graph.adds[*pairs]), graph.established[*pairs]
    edges, weak = _split(links[passed], fitted.weak[*pairs][passed])
    events, small = _split(estimate.events, np.concatenate([minor[at] for at in sorted(minor)]))
    together = same_time.table(names)
    return replace(
        estimate,
        edges=_joined(edges, together, options) if options.same_time else edges,
        tests=fitted.tests,
        weak_links=weak,
        events=events,
        minor_events=small,
        same_time_links=together,
    )


def _search(
    prepared: Prepared, required: Mask, allowed: Mask, options: NetworkOptions
) -> tuple[Graph, Proposal]:
    proposal = Proposal.best(prepared, required, allowed)
    screens = Screens(proposal.space, options.nonlinear)
    graph = Graph(screens, proposal.drafts, allowed, required, required, options.fdr)
    if rival := products_first(graph):
        return rival, replace(proposal, evidence=None, full=[])
    return graph.settle(), proposal


def _split(table: pd.DataFrame, small: Mask) -> tuple[pd.DataFrame, pd.DataFrame]:
    return table[~small].reset_index(drop=True), table[small].reset_index(drop=True)


def _joined(edges: pd.DataFrame, together: pd.DataFrame, options: NetworkOptions) -> pd.DataFrame:
    """`edges` with each same-sample link in both directions, unless forbidden or already there."""
    links = {(link.source, link.target): link for link in edges.itertuples(index=False)}
    forbidden = {(str(source), str(target)) for source, target in options.forbidden}
    for link in together.itertuples(index=False):
        for pair in {(link.source, link.target), (link.target, link.source)} - forbidden:
            links.setdefault(pair, (*pair, *link[2:], np.nan))
    rows = sorted(map(tuple, links.values()), key=lambda row: (-row[2], row[:2]))
    return pd.DataFrame(rows, columns=edges.columns)
