"""Decide, at one order, which signals lead, which follow and which only move together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.leaders.auto.chains import Chains
from lfnet.leaders.auto.criterion import Criterion
from lfnet.leaders.auto.direction import Direction, threshold
from lfnet.leaders.auto.search import Search


@dataclass(frozen=True, eq=False)
class Rules:
    """What the user allows, by agent number. Chains are traced only when all signals are targets."""

    candidates: Ints
    targets: Ints
    required: list[int]
    limit: int


@dataclass(frozen=True, eq=False)
class Roles:
    """Leaders that are shown to come first.

    links: (leaders, agents) the directed links.
    evidence: (leaders,) in standard errors.
    doubted: whether some signal fits the leaders without coming after them.
    """

    search: Search
    chains: Chains | None
    leaders: list[int]
    links: Mask
    evidence: Floats
    doubted: bool = False

    @cached_property
    def followers(self) -> Ints:
        """Those that gain most come first."""
        followers = np.flatnonzero(self.links.any(axis=0))
        gains = self.search.pairs[self.leaders].max(axis=0, initial=-np.inf)
        return followers[np.argsort(-gains[followers])]


def find_roles(criterion: Criterion, rules: Rules) -> Roles:
    """Search, keep what has a direction, and search again for the followers that remain.

    The second search is there because a good same-sample fit can outvote a real lead.
    """
    agents = len(criterion.widths)
    pairs = np.full((agents, agents), -np.inf)
    pairs[:, rules.targets] = criterion.pairs(np.arange(agents), rules.targets)
    search = Search(criterion, pairs, rules.candidates, rules.targets, rules.required, agents)
    chained = criterion.order > 0 and len(rules.targets) == agents
    chains = Chains(criterion.products, criterion.order, rules.candidates) if chained else None
    roles = _directed(search, chains, search.run())
    if len(roles.followers) and (roles.doubted or len(roles.leaders) > rules.limit):
        narrowed = replace(search, targets=np.sort(roles.followers), limit=rules.limit)
        roles = _directed(search, chains, narrowed.run())
    while failed := _failed(roles):
        roles = _directed(search, chains, [m for m in roles.leaders if m not in failed])
    return roles


def _directed(search: Search, chains: Chains | None, leaders: list[int]) -> Roles:
    if chains is not None:
        leaders = chains.heads(leaders, search.required)
    links = search.links(leaders)
    linked, criterion = np.flatnonzero(links.any(axis=0)), search.criterion
    if not len(linked) or criterion.order == 0:
        return Roles(search, chains, leaders, links, np.zeros(len(leaders)))
    direction = Direction(criterion.products.signals, leaders, linked, criterion.order)
    after = direction.of_followers() > threshold(len(linked))
    after |= links[np.isin(leaders, search.required)].any(axis=0)[linked]
    links[:, linked[~after]] = False
    evidence = direction.of_leaders(links[:, linked])
    return Roles(search, chains, leaders, links, evidence, doubted=not after.all())


def _failed(roles: Roles) -> list[int]:
    """The leaders with no follower, or else the one whose evidence falls furthest short."""
    search = roles.search
    free = ~np.isin(roles.leaders, search.required)
    failed = free & ~roles.links.any(axis=1)
    if not failed.any() and free.any() and search.criterion.order > 0:
        weakest = roles.evidence[free].min()
        failed = free & (roles.evidence == weakest) & (weakest < threshold(len(roles.leaders)))
    return [leader for leader, fails in zip(roles.leaders, failed, strict=True) if fails]
