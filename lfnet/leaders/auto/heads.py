"""Test the search's leaders, and look for those that it cannot see: with long delays or curves."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from lfnet.arrays import Mask
from lfnet.leaders.auto.bystanders import descendants, indirect_followers
from lfnet.leaders.auto.equations import first_draft
from lfnet.leaders.auto.roles import Roles
from lfnet.leaders.auto.rules import Rules
from lfnet.leaders.options import LeaderOptions
from lfnet.regression.granger.fitted import SMALL_SHARE, Fitted
from lfnet.regression.granger.graph import Graph
from lfnet.regression.granger.hints import Screens
from lfnet.regression.granger.workspace import Workspace

# A leader needs one link that passes at this fraction of the false discovery rate, in all pairs.
_STRICTER = 0.05
# Of two signals that drive each other, one comes first if it adds this many times as much.
_DOMINANT = 2


@dataclass(frozen=True, eq=False)
class Heads:
    """indirect: the signals further down a chain, and whom each follows."""

    roles: Roles
    leaders: list[int]
    indirect: dict[int, int]


def tested_leaders(
    roles: Roles, space: Workspace, rules: Rules, options: LeaderOptions
) -> tuple[Graph, Heads]:
    """A graph whose only sources are the leaders."""
    count, screens = len(space.agents), Screens(space, options.nonlinear)
    found = np.zeros((count, count), dtype=bool)
    found[roles.leaders] = roles.links
    allowed = np.zeros_like(found)
    allowed[np.ix_(rules.candidates, rules.targets)] = True
    np.fill_diagonal(allowed, False)
    # The followers of noisy leaders tell about them and about one another, which shows nothing.
    indirect = indirect_followers(roles)
    related = np.flatnonzero((roles.search.pairs[roles.leaders] > roles.search.chance).any(axis=0))
    related = np.setdiff1d([*related, *roles.followers, *indirect], roles.leaders).astype(np.intp)
    allowed[np.ix_(related, roles.followers)] = False
    allowed &= ~np.outer(found.any(axis=0), found.any(axis=1))
    drafts = {agent: first_draft(roles, space, agent) for agent in rules.targets.tolist()}
    grow = options.domain is None and roles.order > 0
    survey = Graph(screens, drafts, allowed, found & False, found, options.fdr).settle(
        grow=grow, settled=2 * roles.order + 2
    )

    leaders, clear = _leaders(survey, roles, rules, indirect, options.fdr)
    led = np.zeros_like(found)
    led[np.ix_(np.array(leaders, np.intp), np.setdiff1d(rules.targets, leaders))] = True
    drafts = {}
    for agent, draft in survey.drafts.items():
        if led[:, agent].any():
            drafts[agent] = draft.unlinked(draft.links.keys() - leaders)
    graph = (
        Graph(screens, drafts, led, found & False, found, options.fdr)
        .after(survey)
        .settle(grow=grow, settled=2 * roles.order + 2, sceptical=True)
    )
    graph.unlink(~graph.established | (Fitted(graph).weak & ~found))
    followed = graph.linked
    leaders = [leader for leader in leaders if followed[leader].any() or leader in rules.required]
    for source, target in np.argwhere(clear).tolist():
        indirect.setdefault(target, source)
    placed = {*leaders, *np.flatnonzero(followed.any(axis=0)).tolist()}
    return graph, Heads(roles, leaders, descendants(placed, indirect))


def _leaders(
    survey: Graph, roles: Roles, rules: Rules, indirect: dict[int, int], fdr: float
) -> tuple[list[int], Mask]:
    """The heads of the chains of clear links, and those links."""
    fitted = Fitted(survey)
    sure = survey.established & (survey.p_values * survey.considered.sum() <= _STRICTER * fdr)
    clear = sure & ~fitted.weak & (survey.adds > _DOMINANT * survey.adds.T)
    leading = np.isin(np.arange(len(sure)), roles.leaders) & survey.linked.any(axis=1)
    if rules.chains:
        chains = clear | (survey.linked & survey.directed)
        chains[list(indirect.values()), list(indirect)] = True
        driven = (survey.linked & (survey.adds > SMALL_SHARE) & ~clear.T).any(axis=0)
        heads = ~chains.any(axis=0) & (leading | (clear.any(axis=1) & ~driven))
        below = {
            head: breadth_first_order(chains, head, return_predecessors=False)
            for head in np.flatnonzero(heads).tolist()
        }
        # A new head must drive one of the search's leaders, or have no driver that the search sees.
        for head, others in list(below.items()):
            if not leading[others].any() and roles.chains and (driver := roles.chains.driver(head)):
                indirect[head] = driver[0]
                del below[head]
        for others in below.values():
            leading[others] = False
        leading[list(below)] = True
    else:
        leading |= clear.any(axis=1) & ~(clear | survey.directed).any(axis=0)
    ranked = np.flatnonzero(leading)[np.argsort(-survey.adds.sum(axis=1)[leading])].tolist()
    return sorted(list(dict.fromkeys([*rules.required, *ranked]))[: rules.limit]), clear
