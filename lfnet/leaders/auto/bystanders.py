"""Describe the signals that neither lead nor follow a leader directly."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from lfnet.leaders.auto.roles import Roles
from lfnet.leaders.auto.search import Search


def indirect_followers(roles: Roles) -> dict[int, int]:
    """Signals too far down a leader's chain to follow it directly, and the driver of each."""
    search, chains = roles.search, roles.chains
    if chains is None or not roles.leaders:
        return {}
    placed = {*roles.leaders, *roles.followers.tolist()}
    related = np.flatnonzero((search.pairs > search.chance).any(axis=0)).tolist()
    drivers = {agent: chains.driver(agent) for agent in related if agent not in placed}
    return descendants(placed, {agent: found[0] for agent, found in drivers.items() if found})


def descendants(roots: set[int], drivers: dict[int, int]) -> dict[int, int]:
    """The other signals whose line of `drivers` leads to one of the `roots`, and their drivers."""
    placed = set(roots)
    reached: dict[int, int] = {}
    while step := {a: by for a, by in drivers.items() if by in placed and a not in placed}:
        reached |= step
        placed |= set(step)
    return reached


def moving_together(search: Search, agents: list[int]) -> list[list[int]]:
    """Groups among these agents that depend on one another, the largest first."""
    members = np.sort(np.array(agents, dtype=np.intp))
    related = search.pairs[np.ix_(members, members)] > search.chance
    count, labels = connected_components(related, directed=False)
    groups = (members[labels == label].tolist() for label in range(count))
    return sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
