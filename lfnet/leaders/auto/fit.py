"""The default leader fit."""

import numpy as np

from lfnet.core.estimate import Choice
from lfnet.core.links import explained_shares, link_table
from lfnet.core.model import LinearModel
from lfnet.leaders.auto.criterion import Criterion
from lfnet.leaders.auto.equations import fit_equations
from lfnet.leaders.auto.gaps import bridged
from lfnet.leaders.auto.order import best_order, pilot_order
from lfnet.leaders.auto.roles import Roles, Rules, find_roles
from lfnet.leaders.auto.signals import Products, Signals
from lfnet.leaders.auto.timescale import choose_sampling
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series


def fit_auto(series: Series, options: LeaderOptions) -> LeaderEstimate:
    """Find the signals that come first in time and drive the others."""
    rules, whole = _rules(series, options), bridged(series)
    sampling, choices = choose_sampling(whole, options.stride, options.difference)
    sampled = sampling.apply(whole)
    order = 1 if options.order is None else options.order
    require_rows(np.flatnonzero(sampled.positions >= max(order, 1)), order + 6, order)
    signals = Signals.of(sampled, centred=options.intercept)
    if options.order is None:
        roles = _best_roles(signals, rules)
        choices.append(Choice("order", roles.search.criterion.order, "longer filters do not pay"))
    else:
        roles = _roles(signals, rules, options.order)
        choices.append(Choice("order", options.order))
    names = list(series.agents)
    model = LinearModel(series.names, tuple(fit_equations(roles)), sampling)
    return LeaderEstimate(
        method="auto",
        model=model,
        edges=link_table(model, sampled),
        explained=explained_shares(model, sampled),
        status="converged",
        choices=tuple(choices),
        leaders=[names[leader] for leader in sorted(roles.leaders)],
        objective=-roles.search.value(roles.leaders),
        evidence={names[m]: float(z) for m, z in zip(roles.leaders, roles.evidence, strict=True)},
    )


def _rules(series: Series, options: LeaderOptions) -> Rules:
    everyone = np.arange(len(series.agents))
    barred = [series.agent_number(name) for name in options.forbidden]
    targets = everyone
    if options.target is not None:
        targets = np.array([series.agent_number(options.target)])
        barred.append(targets[0])
    required = [series.agent_number(name) for name in options.required]
    return Rules(
        np.setdiff1d(everyone, barred), targets, required, options.max_leaders or len(everyone)
    )


def _roles(signals: Signals, rules: Rules, order: int) -> Roles:
    return find_roles(Criterion(Products(signals, max(order, 1)), order), rules)


def _best_roles(signals: Signals, rules: Rules) -> Roles:
    """Find the leaders and the order in turn, until an order comes up again."""
    order, tried = pilot_order(signals, rules.candidates, rules.targets), {}
    while order not in tried:
        tried[order] = roles = _roles(signals, rules, order)
        if len(roles.followers):
            order = best_order(signals, roles.leaders, roles.followers, order)
    return tried[order]
