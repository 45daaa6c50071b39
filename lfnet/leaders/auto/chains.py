"""Trace chains to their heads. In a platoon the best predictor sits in the middle."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.leaders.auto.criterion import Criterion
from lfnet.leaders.auto.direction import Direction, threshold
from lfnet.leaders.auto.signals import Products

# A long recording makes the faintest feedback significant. To count as driven, a signal must owe
# about this share of its surprise to its driver's past.
_DRIVEN = 0.1
_TRIES = 3


class Chains:
    """Who drives whom, pair by pair, judged on each signal's strict past."""

    def __init__(self, products: Products, order: int, candidates: Ints) -> None:
        self._past = Criterion(products, order, first=1)
        self._signals, self._order, self._candidates = products.signals, order, candidates
        agents = len(products.own)
        self._least = max(4 * np.log(agents), _DRIVEN * products.count)
        self._evidence = threshold(agents)
        self._drivers: dict[int, tuple[int, float] | None] = {}

    def driver(self, agent: int) -> tuple[int, float] | None:
        """The candidate that most clearly drives `agent`, and the gain from its past."""
        if agent not in self._drivers:
            self._drivers[agent] = self._find_driver(agent)
        return self._drivers[agent]

    def heads(self, leaders: list[int], required: list[int]) -> list[int]:
        """Move each leader to the head of its chain, then drop any that the others drive."""
        heads = list(dict.fromkeys(self._head(leader, required) for leader in leaders))
        while len(heads) > 1:
            free = [head for head in heads if head not in required]
            driven = [(self._joint_gain(heads, head), head) for head in free]
            driven = [(gain, head) for gain, head in driven if gain > self._least]
            for _, head in sorted(driven, reverse=True):
                others = [other for other in heads if other != head]
                if self._follows(others, head):
                    heads = others
                    break
            else:
                break
        return heads

    def _head(self, agent: int, required: list[int]) -> int:
        path: dict[int, float] = {}
        while agent not in path:
            if agent in required or (found := self.driver(agent)) is None:
                return agent
            path[agent] = found[1]
            agent = found[0]
        # A loop is cut at its weakest link.
        return min(list(path)[list(path).index(agent) :], key=path.__getitem__)

    def _find_driver(self, agent: int) -> tuple[int, float] | None:
        target = np.array([agent])
        gains = self._past.pairs(self._candidates, target)[:, 0]
        strong = gains > self._least
        if not strong.any():
            return None
        sources, gains = self._candidates[strong], gains[strong]
        margins: Floats = gains - self._past.pairs(target, sources)[0]
        for place in np.argsort(-margins)[:_TRIES]:
            if margins[place] > 0 and self._follows([sources[place]], agent):
                return int(sources[place]), float(gains[place])
        return None

    def _joint_gain(self, heads: list[int], head: int) -> float:
        others = [other for other in heads if other != head]
        return float(self._past.together(others, np.array([head]))[0])

    def _follows(self, sources: list[int], agent: int) -> bool:
        direction = Direction(self._signals, sources, [agent], self._order)
        return bool(direction.of_followers()[0] > self._evidence)
