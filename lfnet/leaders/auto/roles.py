"""Decide, at one order, which signals lead and which follow."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.leaders.auto.chains import Chains
from lfnet.leaders.auto.direction import Direction, threshold
from lfnet.leaders.auto.instruments import origin
from lfnet.leaders.auto.rules import Rules
from lfnet.leaders.auto.search import Search
from lfnet.regression.gains import Criterion


@dataclass(frozen=True, eq=False)
class Roles:
    """Leaders that are shown to come first.

    links: (leaders, agents) the directed links.
    evidence: (leaders,) in standard errors.
    doubted: whether some signal fits the leaders without coming after them.
    proposed: the best predictors, before chains were traced and direction was tested.
    """

    search: Search
    chains: Chains | None
    leaders: list[int]
    links: Mask
    evidence: Floats
    doubted: bool = False
    proposed: tuple[int, ...] = ()

    @property
    def order(self) -> int:
        return self.search.criterion.order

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
    search = _search(criterion, rules)
    chains = Chains(search) if rules.chains and criterion.order > 0 else None
    proposed = search.run(_hint(criterion, rules))
    roles = _directed(search, chains, proposed)
    if len(roles.followers) and (roles.doubted or len(roles.leaders) > rules.limit):
        # The count may not rise: a signal that is not a target here could lead for free.
        limit = min(len(proposed), rules.limit)
        proposed = replace(search, targets=np.sort(roles.followers), limit=limit).run(roles.leaders)
        roles = _directed(search, chains, proposed)
    while failed := _failed(roles):
        roles = _directed(search, chains, [m for m in roles.leaders if m not in failed])
    return replace(_at_origins(roles), chains=chains, proposed=tuple(proposed))


def _at_origins(roles: Roles) -> Roles:
    """Replace each leader that only stands in for one of the signals that follow it alone."""
    search, signals = roles.search, roles.search.criterion.products.signals
    plain = type(search.criterion) is Criterion and signals.width == 1 and not signals.smooth
    if not plain or roles.order == 0 or (roles.links.sum(axis=0) == 1).sum() < 2:
        return roles
    links = search.links(roles.leaders)
    links &= links.sum(axis=0) == 1
    leaders = [
        leader if leader in search.required else origin(search, leader, np.flatnonzero(own))
        for leader, own in zip(roles.leaders, links, strict=True)
    ]
    if leaders == roles.leaders:
        return roles
    rival = _directed(search, None, leaders)
    return roles if _failed(rival) else rival


def _search(criterion: Criterion, rules: Rules) -> Search:
    agents = len(criterion.widths)
    pairs = np.full((agents, agents), -np.inf)
    pairs[:, rules.targets] = criterion.pairs(np.arange(agents), rules.targets)
    return Search(criterion, pairs, rules.candidates, rules.targets, rules.required, agents)


def _hint(criterion: Criterion, rules: Rules) -> list[int]:
    """The whole table's leaders with no domain: a start for the rougher searches."""
    everyone = np.arange(len(criterion.widths))
    if type(criterion) is Criterion and len(rules.targets) == len(everyone):
        return []
    plain = Criterion(criterion.products, criterion.order)
    return _search(plain, replace(rules, targets=everyone)).run()


def _directed(search: Search, chains: Chains | None, leaders: list[int]) -> Roles:
    """The links of these leaders, less those of signals that do not come after them."""
    if chains is not None:
        leaders = chains.heads(leaders)
    links = search.links(leaders)
    linked, criterion = np.flatnonzero(links.any(axis=0)), search.criterion
    if not len(linked) or criterion.order == 0:
        return Roles(search, chains, leaders, links, np.zeros(len(leaders)))
    signals, order = criterion.products.signals, criterion.order
    tests = [Direction(signals, leaders, linked, order)]
    bar = threshold(len(search.candidates) * len(search.targets), tests[0].spare_rows)
    lateness = tests[0].of_followers()
    sluggish = criterion.products.signals.sluggish[linked]
    room = len(signals.rows(order + 1)) > 2 * criterion.sizes[leaders].sum()
    if room and (sluggish & (lateness < bar)).any():
        # Inertia and slow drifts can drown, in the levels, a delay that is plain in the changes.
        tests.append(Direction(signals.changes(), leaders, linked, order))
        lateness = np.where(sluggish, np.maximum(lateness, tests[1].of_followers()), lateness)
    after = (lateness > bar) | links[np.isin(leaders, search.required)][:, linked].any(axis=0)
    links[:, linked[~after]] = False
    evidence = np.max([test.of_leaders(links[:, linked]) for test in tests], axis=0)
    return Roles(search, chains, leaders, links, evidence, doubted=not after.all())


def _failed(roles: Roles) -> list[int]:
    """The leaders that have no follower, and are not required."""
    idle = ~np.isin(roles.leaders, roles.search.required) & ~roles.links.any(axis=1)
    return list(compress(roles.leaders, idle))
