"""The default leader fit."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lfnet.leaders.auto.bystanders import moving_together
from lfnet.leaders.auto.equations import constrained_taps
from lfnet.leaders.auto.heads import Heads, tested_leaders
from lfnet.leaders.auto.order import best_order, pilot_order
from lfnet.leaders.auto.roles import Roles, find_roles
from lfnet.leaders.auto.rules import Rules
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.memory import require_memory
from lfnet.regression.conditioning.columns import without_controls
from lfnet.regression.conditioning.prepared import Prepared
from lfnet.regression.estimate import Choice
from lfnet.regression.gains import Criterion
from lfnet.regression.granger.fitted import Fitted
from lfnet.regression.granger.graph import Graph
from lfnet.regression.granger.rivals import plainest
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.links import explained_shares, link_table
from lfnet.regression.order import settle_order
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series

SPARE_ROWS = 5
# A table of more agents is searched at two orders at most, since each search takes many seconds.
_WIDE = 1000
_BYTES_A_CELL = 200
_BRIDGED = "Some followers had too few complete rows, so their filters rest on bridged cells."
_AS_GIVEN = "the domain describes filters on the data as given"


def fit_auto(series: Series, options: LeaderOptions) -> LeaderEstimate:
    """Find the signals that come first in time and drive the others."""
    rules = Rules.of(without_controls(series, options), options)
    require_rows(np.flatnonzero(series.positions), SPARE_ROWS, options.order or 1)
    settled, reasons = _settled(options)
    prepared = Prepared.of(series, settled)
    graph, heads = plainest(prepared, partial(_search, rules=rules, options=settled))
    estimate = _estimate(Fitted(graph), heads, settled)
    choices = (replace(c, reason=reasons.get(c.name, c.reason)) for c in estimate.choices)
    return replace(estimate, choices=tuple(choices))


def _settled(options: LeaderOptions) -> tuple[LeaderOptions, dict[str, str]]:
    """The options with what a domain settles, and the reasons for that."""
    if options.domain is None:
        return options, {}
    settled = {"stride": 1, "difference": False, "scale": ("none",), "order": options.domain.order}
    implied: dict[str, Any] = {
        name: value
        for name, value in settled.items()
        if name not in options.given() and value is not None
    }
    reasons = dict.fromkeys(implied, _AS_GIVEN)
    if "order" in implied:
        reasons["order"] = "the length of the domain's filters"
    return replace(options, **implied), reasons


def _search(prepared: Prepared, rules: Rules, options: LeaderOptions) -> tuple[Graph, Heads]:
    order = 1 if options.order is None else options.order
    width = max(map(len, prepared.deviations.agents.values()))
    needed = max(len(rules.required), 1) * width * (order + 1) + SPARE_ROWS
    require_rows(np.flatnonzero(prepared.sampled.positions >= max(order, 1)), needed, order)
    _require_memory(prepared.signals, order)
    roles = _roles(prepared.signals, rules, options)
    return tested_leaders(roles, Workspace(prepared, options.order), rules, options)


def _require_memory(signals: Signals, order: int) -> None:
    (columns, rows), terms = signals.by_column.shape, signals.width * (order + 1)
    cells = columns * (columns + terms**2) + (columns + terms) * rows
    require_memory(
        _BYTES_A_CELL * cells,
        f"a fit of {columns:,} signals by {rows:,} samples at order {order}",
        "give fewer signals or samples, or a lower order",
    )


def _roles(signals: Signals, rules: Rules, options: LeaderOptions) -> Roles:
    """With no order given, find leaders and order in turn until an order comes up again."""

    def roles_at(order: int) -> Roles:
        products = Products(signals, max(order, 1))
        if options.domain is None:
            return find_roles(Criterion(products, order), rules)
        from lfnet.leaders.auto.constrained import ConstrainedCriterion  # imports numba

        return find_roles(ConstrainedCriterion(products, order, options.domain), rules)

    if options.order is not None:
        return roles_at(options.order)
    return settle_order(
        pilot_order(signals, rules.candidates, rules.targets),
        roles_at,
        lambda roles: best_order(signals, roles.leaders, roles.followers, roles.order),
        most=2 if len(signals.slots) > _WIDE else 100,
    )


def _estimate(fitted: Fitted, heads: Heads, options: LeaderOptions) -> LeaderEstimate:
    graph, roles, leaders = fitted.graph, heads.roles, heads.leaders
    prepared, search = graph.space.prepared, roles.search
    names = list(prepared.deviations.agents)
    drafts = [draft for draft in graph.drafts.values() if draft.links]
    equations = [
        equation
        for draft in drafts
        for equation, _ in fitted.equations(
            draft, constrained_taps(roles, draft) if options.domain else None
        )
    ]
    model = fitted.model(equations)
    rest = np.setdiff1d(
        np.arange(len(names)), [*leaders, *(d.agent for d in drafts), *heads.indirect]
    )
    together = moving_together(search, [*leaders, *rest.tolist()])
    alone = set(rest.tolist()).intersection(search.targets.tolist()).difference(*together)
    statistics = [
        [d.tests[leader].statistic for d in drafts if leader in d.tests] for leader in leaders
    ]
    evidence = {
        leader: max(0.0, *found, 0.0) ** 0.5
        for leader, found in zip(leaders, statistics, strict=True)
    }
    evidence |= {
        leader: value
        for leader, value in zip(roles.leaders, roles.evidence.tolist(), strict=True)
        if leader in evidence
    }
    return LeaderEstimate(
        method="auto",
        model=model,
        edges=link_table(model, fitted.series),
        tests=fitted.tests,
        explained=explained_shares(model, fitted.series),
        status="converged",
        choices=(*prepared.choices, *_choices(graph, heads, options, names)),
        notes=(*prepared.notes, *[_BRIDGED] * any(map(fitted.bridged, drafts))),
        leaders=[names[leader] for leader in leaders],
        objective=float(search.criterion.alone[search.targets].sum()) - search.value(leaders),
        together=[[names[agent] for agent in group] for group in together],
        independent=[names[agent] for agent in sorted(alone)],
        indirect={names[agent]: names[by] for agent, by in heads.indirect.items()},
        evidence={names[leader]: value for leader, value in evidence.items()},
    )


def _choices(graph: Graph, heads: Heads, options: LeaderOptions, names: list[str]) -> list[Choice]:
    roles, count = heads.roles, len(heads.leaders)
    why = "longer filters add too little" if count else "no delay shows a leader"
    choices = [
        Choice("order", max(roles.order, graph.order), why if options.order is None else "given")
    ]
    if options.max_leaders is None:
        choices.append(Choice("max_leaders", count, "no other signal is shown to come first"))
    else:
        choices.append(Choice("max_leaders", options.max_leaders))
    if roles.chains is not None:
        moves = [
            f"{names[agent]} predicts well but is driven by {names[head]}"
            for agent in roles.proposed
            if (head := roles.chains.head(agent)) != agent and head in heads.leaders
        ]
        choices.append(Choice("chains", True, "; ".join(moves) or "no signal drives a leader"))
    elif not options.chains:
        choices.append(Choice("chains", False))
    return choices
