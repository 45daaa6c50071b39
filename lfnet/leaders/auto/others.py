"""Describe the signals that neither lead nor follow a leader directly."""

import numpy as np

from lfnet.arrays import Ints
from lfnet.leaders.auto.roles import Roles


def indirect_followers(roles: Roles) -> dict[int, int]:
    """Signals too far down a leader's chain to follow it directly, and the driver of each."""
    search, chains = roles.search, roles.chains
    if chains is None or not roles.leaders:
        return {}
    reached, indirect = np.r_[roles.leaders, roles.followers], {}
    while len(reached):
        related = (search.pairs[reached] > search.chance).any(axis=0)
        waiting = np.setdiff1d(
            np.flatnonzero(related), [*roles.leaders, *roles.followers, *indirect]
        )
        placed = {*roles.leaders, *roles.followers.tolist(), *indirect}
        drivers = {agent: chains.driver(agent) for agent in waiting.tolist()}
        found = {agent: by[0] for agent, by in drivers.items() if by and by[0] in placed}
        indirect |= found
        reached = np.array(list(found), dtype=np.intp)
    return indirect


def moving_together(roles: Roles, rest: Ints) -> list[list[int]]:
    """Groups among `rest` and the leaders that depend on one another, the largest first."""
    members = np.union1d(rest, np.array(roles.leaders, dtype=np.intp))
    related = roles.search.pairs[np.ix_(members, members)] > roles.search.chance
    related |= related.T
    groups, waiting = [], related.any(axis=0)
    while waiting.any():
        group = fringe = np.arange(len(members)) == waiting.argmax()
        while fringe.any():
            fringe = related[fringe].any(axis=0) & ~group
            group = group | fringe
        groups.append(members[group].tolist())
        waiting &= ~group
    return sorted(groups, key=len, reverse=True)
