"""The equations that the search proposes, and their filters within a domain."""

import numpy as np

from lfnet.leaders.auto.roles import Roles
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Term, Window


def first_draft(roles: Roles, space: Workspace, agent: int) -> Draft:
    """A follower has its leaders' taps and as much of its own past as pays; others have that."""
    criterion, target = roles.search.criterion, np.array([agent])
    sources = np.sort(np.array(roles.leaders, dtype=np.intp)[roles.links[:, agent]])
    if len(sources):
        residual = criterion.residual(sources[:-1], sources[-1:], target)[:, :, 0]
    else:
        residual = criterion.products.own[target].transpose(1, 2, 0)
    own_lags = int(criterion.costs(residual, target, criterion.sizes[sources].sum()).argmin())
    taps = [
        Window(c, lag) for s in sources for c in space.agents[s] for lag in range(roles.order + 1)
    ]
    own = [Window(column, lag + 1) for column in space.agents[agent] for lag in range(own_lags)]
    # In smooth signals one manoeuvre, repeated in shape after a delay, is evidence enough.
    return Draft(space, agent, (*taps, *own), {}, {}, trusted=space.prepared.timescale.smooth)


def constrained_taps(roles: Roles, draft: Draft) -> dict[Term, float]:
    """The links' coefficients within the search's domain, in the data's units."""
    space, signals = draft.space, draft.space.prepared.signals
    table = space.values([*draft.terms, Window(draft.agent, 0)], draft.rows)
    table -= table.mean(axis=1, keepdims=True) * signals.centred
    gram, sources = table @ table.T / len(draft.rows), np.array(list(draft.links))
    scaled = roles.search.criterion.coefficients(gram, sources, draft.agent)[:, 0]
    return {
        term: float(value * signals.spreads[draft.agent] / signals.spreads[term.sources[0]])
        for term, value in zip(draft.terms, scaled, strict=True)
        if draft.sources_of(term)
    }
