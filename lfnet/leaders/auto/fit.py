"""The default leader fit."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lfnet.leaders.auto.bystanders import indirect_followers, moving_together
from lfnet.leaders.auto.equations import fit_equations
from lfnet.leaders.auto.order import best_order, order_costs, pilot_order
from lfnet.leaders.auto.roles import Roles, find_roles
from lfnet.leaders.auto.rules import Rules
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.conditioning.peak_lags import peak_lags
from lfnet.regression.conditioning.timescale import Timescale, choose_timescale
from lfnet.regression.estimate import Choice
from lfnet.regression.gains import Criterion
from lfnet.regression.links import explained_shares, link_table
from lfnet.regression.model import LinearModel
from lfnet.regression.order import settle_order
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.series.lagged import require_rows
from lfnet.series.series import Series

SPARE_ROWS = 5
# A table of more agents is searched at two orders at most, since each search takes many seconds.
_WIDE = 1000
_BRIDGED = "Some followers had too few complete rows, so their filters rest on bridged cells."


def fit_auto(series: Series, options: LeaderOptions) -> LeaderEstimate:
    """Find the signals that come first in time and drive the others."""
    rules, given = Rules.of(series, options), _given(options)
    require_rows(np.flatnonzero(series.positions), SPARE_ROWS, options.order or 1)
    fitter = _Fitter(bridged(series), options, rules, given.get("order"))
    timescale = choose_timescale(fitter.series, given.get("stride"), given.get("difference"))
    roles = fitter.roles(timescale)
    if timescale.sampling.differenced and "difference" not in given:
        timescale, roles = fitter.levels_if_tied(timescale, roles)
    return _estimate(series, fitter, timescale, roles)


def _given(options: LeaderOptions) -> dict[str, Choice]:
    """The choices that the options settle, directly or through a domain."""
    given = []
    if options.domain is not None:
        why = "the domain describes filters on the data as given"
        given += [Choice("stride", 1, why), Choice("difference", False, why)]
        if options.domain.order is not None:
            given.append(
                Choice("order", options.domain.order, "the length of the domain's filters")
            )
    for name in ("order", "stride", "difference"):
        if (value := getattr(options, name)) is not None:
            given.append(Choice(name, value))
    return {choice.name: choice for choice in given}


@dataclass(frozen=True, eq=False)
class _Fitter:
    """Finds the roles in a series without empty cells, at one timescale or another."""

    series: Series
    options: LeaderOptions
    rules: Rules
    order: Choice | None

    def roles(self, timescale: Timescale) -> Roles:
        """With no order given, find leaders and order in turn until an order comes up again."""
        signals = self._signals(timescale)
        if self.order is not None:
            return self._roles_at(signals, int(self.order.value))
        final, tried = settle_order(
            pilot_order(signals, self.rules.candidates, self.rules.targets),
            partial(self._roles_at, signals),
            lambda roles: best_order(signals, roles.leaders, roles.followers, roles.order),
            most=2 if len(signals.slots) > _WIDE else 100,
        )
        # The best order for some leaders can still lose them. Keep the roles with more followers.
        fullest = max(reversed(tried), key=lambda roles: len(roles.followers))
        lost = set(final.leaders) != set(fullest.leaders)
        return fullest if lost and len(final.followers) < len(fullest.followers) else final

    def levels_if_tied(self, timescale: Timescale, roles: Roles) -> tuple[Timescale, Roles]:
        """Go back to levels if the followers wander with their leaders and never drift away."""
        if not len(roles.followers) or roles.order == 0:
            return timescale, roles
        levels = timescale.undifferenced("the followers' levels stay tied to the leaders'")
        cast = roles.leaders, roles.followers, roles.order
        in_changes = order_costs(roles.search.criterion.products.signals, *cast, roles.order)
        # One more lag, so that both use the same rows.
        in_levels = order_costs(self._signals(levels), *cast, roles.order + 1)
        if in_levels.min() < in_changes.min():
            found = self.roles(levels)
            if set(found.leaders) == set(roles.leaders) and set(found.followers) >= set(cast[1]):
                return levels, found
        return timescale, roles

    def _signals(self, timescale: Timescale) -> Signals:
        sampled = timescale.sampling.apply(self.series)
        order = 1 if self.order is None else int(self.order.value)
        width = max(map(len, sampled.agents.values()))
        needed = max(len(self.rules.required), 1) * width * (order + 1) + SPARE_ROWS
        require_rows(np.flatnonzero(sampled.positions >= max(order, 1)), needed, order)
        return Signals.of(sampled, centred=self.options.intercept, smooth=timescale.smooth)

    def _roles_at(self, signals: Signals, order: int) -> Roles:
        products = Products(signals, max(order, 1))
        if self.options.domain is None:
            return find_roles(Criterion(products, order), self.rules)
        from lfnet.leaders.auto.constrained import ConstrainedCriterion  # imports numba

        return find_roles(ConstrainedCriterion(products, order, self.options.domain), self.rules)


def _estimate(
    series: Series, fitter: _Fitter, timescale: Timescale, roles: Roles
) -> LeaderEstimate:
    names, search = list(series.agents), roles.search
    sampled = timescale.sampling.apply(series)
    equations, complete = fit_equations(roles, sampled)
    notes = [] if complete else [_BRIDGED]
    if not complete or np.isnan(sampled.values).all(axis=0).any():
        sampled = timescale.sampling.apply(fitter.series)
    model = LinearModel(series.names, tuple(equations), timescale.sampling)

    edges = link_table(model, sampled)
    if timescale.smooth and len(edges):
        edges["lag"] = peak_lags(fitter.series, edges, timescale.sampling.stride, roles.order)

    indirect = indirect_followers(roles)
    rest = np.setdiff1d(np.arange(len(names)), [*roles.leaders, *roles.followers, *indirect])
    together = moving_together(roles, rest)
    alone = set(rest.tolist()).intersection(search.targets.tolist()).difference(*together)
    evidence = dict(sorted(zip(roles.leaders, roles.evidence.tolist(), strict=True)))
    return LeaderEstimate(
        method="auto",
        model=model,
        edges=edges,
        explained=explained_shares(model, sampled),
        status="converged",
        choices=(timescale.stride, timescale.difference, *_choices(fitter, roles, names)),
        notes=tuple(notes),
        leaders=[names[leader] for leader in evidence],
        objective=float(search.criterion.alone[search.targets].sum()) - search.value(roles.leaders),
        together=[[names[agent] for agent in group] for group in together],
        independent=[names[agent] for agent in sorted(alone)],
        indirect={names[agent]: names[by] for agent, by in indirect.items()},
        evidence={names[leader]: value for leader, value in evidence.items()},
    )


def _choices(fitter: _Fitter, roles: Roles, names: list[str]) -> list[Choice]:
    limit, count = fitter.options.max_leaders, len(roles.leaders)
    why = "longer filters add too little" if count else "no delay shows a leader"
    choices = [fitter.order or Choice("order", roles.order, why)]
    if limit is None:
        choices.append(Choice("max_leaders", count, "no other signal is shown to come first"))
    else:
        choices.append(Choice("max_leaders", limit))
    if roles.chains is not None:
        moves = [
            f"{names[agent]} predicts well but is driven by {names[head]}"
            for agent in roles.proposed
            if (head := roles.chains.head(agent)) != agent and head in roles.leaders
        ]
        choices.append(Choice("chains", True, "; ".join(moves) or "no signal drives a leader"))
    elif not fitter.options.chains:
        choices.append(Choice("chains", False))
    return choices
