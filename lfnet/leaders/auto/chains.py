"""Trace chains to their heads. In a platoon the best predictor sits in the middle."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.leaders.auto.direction import Direction, threshold
from lfnet.leaders.auto.search import Search
from lfnet.regression.gains import Criterion

# A long recording makes the faintest feedback significant, so a driver must gain this much a row.
# It must also pass the test of direction, by this many standard errors.
_FAINT = 0.1
_CLEAR = 2.0
_TRIES = 3


class Chains:
    """Who drives whom, pair by pair, judged on the driver's strict past."""

    def __init__(self, search: Search) -> None:
        self._search, self._order = search, search.criterion.order
        products = search.criterion.products
        # Neighbours in a chain need shorter filters than its two ends do.
        orders = {min(2**power, self._order) for power in range(self._order.bit_length() + 1)}
        self._pasts = [Criterion(products, order, first=1) for order in orders]
        self._signals, self._rows = products.signals, products.count
        self._least = max(search.chance, _FAINT * self._rows)
        self._drivers: dict[int, tuple[int, float] | None] = {}

    def driver(self, agent: int) -> tuple[int, float] | None:
        """The candidate that most clearly drives `agent`, and the gain from its past."""
        if agent not in self._drivers:
            self._drivers[agent] = self._find_driver(agent)
        return self._drivers[agent]

    def heads(self, leaders: list[int]) -> list[int]:
        """Move each leader to the head of its chain, then drop any that follows the others."""
        heads = list(dict.fromkeys(self._moved(leader, leaders) for leader in leaders))
        while smaller := self._without_a_follower(heads):
            heads = max(smaller, key=self._search.value)
        return heads

    def head(self, agent: int) -> int:
        """Where the line of drivers ends. A loop is cut at its weakest link."""
        path: dict[int, float] = {}
        while agent not in path:
            if agent in self._search.required or (found := self.driver(agent)) is None:
                return agent
            path[agent], agent = found[1], found[0]
        return min(list(path)[list(path).index(agent) :], key=path.__getitem__)

    def _moved(self, leader: int, leaders: list[int]) -> int:
        """The head of the leader's chain, unless that comes after the leaders taken together.

        A follower's past helps to predict a smooth leader that is measured with noise. If it
        follows several leaders, a test of the pair does not show that it is the later one.
        """
        head = self.head(leader)
        if head in leaders or len(leaders) == 1:
            return head
        return leader if self._evidence(leaders, head) > _CLEAR else head

    def _find_driver(self, agent: int) -> tuple[int, float] | None:
        target, candidates = np.array([agent]), self._search.candidates
        gains = self._gains(candidates, target)[:, 0]
        sources, gains = candidates[gains > self._least], gains[gains > self._least]
        if not len(sources):
            return None
        margins = gains - self._gains(target, sources)[0]
        for place in np.argsort(-margins)[:_TRIES]:
            if margins[place] > 0 and self._evidence([sources[place]], agent) > _CLEAR:
                return int(sources[place]), float(gains[place])
        return None

    def _without_a_follower(self, heads: list[int]) -> list[list[int]]:
        """For each head that depends strongly on the others and comes after them, those others."""
        search, smaller = self._search, []
        for head in heads:
            others = [other for other in heads if other != head]
            if head in search.required or not others:
                continue
            joint = search.criterion.together(others, np.array([head]))[0]
            gain = max(joint, search.pairs[others, head].max())
            if gain > self._least and self._evidence(others, head) > threshold(len(heads)):
                smaller.append(others)
        return smaller

    def _gains(self, sources: Ints, targets: Ints) -> Floats:
        return np.max([past.pairs(sources, targets) for past in self._pasts], axis=0)

    def _evidence(self, sources: list[int], agent: int) -> float:
        return float(Direction(self._signals, sources, [agent], self._order).of_followers()[0])
