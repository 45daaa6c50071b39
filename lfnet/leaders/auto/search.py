"""Find the set of leaders with the best criterion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.gains import Criterion

# How many leaders to add beyond the best set: a dense fit may pay only once it is complete.
_PATIENCE = 2
# Only this many members, the weakest, are tried for an exchange.
_SWAPS = 6
_NEVER, _ROUNDING = -1e30, 1e-3
# A step tries as many candidates as fit in this many products, and never fewer than eight.
_PRODUCTS_PER_STEP, _FEWEST_TRIED = 2**18, 8


@dataclass(frozen=True, eq=False)
class Search:
    """A signal goes alone, follows one leader or follows them all, whichever gains most.

    Naming a leader costs `2 ln N`, a follower `ln N`, and a follower's one leader `ln L`.

    pairs: (agents, agents) the gain of each target from each source alone.
    """

    criterion: Criterion
    pairs: Floats
    candidates: Ints
    targets: Ints
    required: list[int]
    limit: int

    @property
    def naming(self) -> float:
        return float(np.log(len(self.pairs)))

    @property
    def chance(self) -> float:
        """A gain that no pair of unrelated signals should reach."""
        return 4 * self.naming

    def run(self, hint: Sequence[int] = ()) -> list[int]:
        """The best set found from no leaders, and from `hint` if there is one."""
        starts = [self.required]
        if extra := [agent for agent in hint if agent not in self.required]:
            starts.append(self._exchange(self._shrink([*self.required, *extra])))
        return max(map(self._improve, starts), key=self.value)

    def value(self, leaders: list[int]) -> float:
        """The gain of a set over having no leaders."""
        return float(self._values(leaders[:-1], np.array(leaders[-1:]))[0][0]) if leaders else 0.0

    def links(self, leaders: list[int]) -> Mask:
        """(leaders, agents): the links that pay for themselves."""
        links = np.zeros((len(leaders), len(self.pairs)), dtype=bool)
        targets = np.setdiff1d(self.targets, leaders)
        if not (leaders and len(targets)):
            return links
        singles = self.pairs[leaders][:, targets]
        single = singles.max(axis=0) - np.log(len(leaders))
        joint = np.nan_to_num(self.criterion.together(leaders, targets), neginf=_NEVER)
        without = np.nan_to_num(self.criterion.without_each(leaders, targets), neginf=_NEVER)
        needed = without < joint
        one = (single >= joint) | ~needed.any(axis=0)
        best = np.arange(len(leaders))[:, None] == singles.argmax(axis=0)
        gains = np.where(one, single, np.maximum(joint, single))
        links[:, targets] = np.where(one, best, needed) & (gains > self.naming)
        return links

    def _improve(self, leaders: list[int]) -> list[int]:
        """Grow the set and exchange its members in turn, until neither helps."""
        while (grown := self._grow(leaders)) != leaders:
            leaders = self._exchange(grown)
        return leaders

    def _shrink(self, leaders: list[int]) -> list[int]:
        """Drop the least useful member, while that helps or there are too many."""
        while free := self._weakest(leaders):
            fewer = max(([m for m in leaders if m != gone] for gone in free), key=self.value)
            if len(leaders) <= self.limit and self.value(fewer) < self.value(leaders):
                break
            leaders = fewer
        return leaders

    def _grow(self, leaders: list[int]) -> list[int]:
        best, best_value = leaders, self.value(leaders)
        # The test of direction regresses on all leaders at once, so they cannot outnumber the rows.
        room = (self.criterion.products.count - 4) // self.criterion.sizes.max()
        while len(leaders) < min(self.limit, room, len(best) + 1 + _PATIENCE):
            pool = self._shortlist(leaders)
            if not len(pool):
                break
            values, promise = self._values(leaders, pool)
            if values.max() > best_value + _ROUNDING:
                best = leaders = [*leaders, int(pool[values.argmax()])]
                best_value = values.max()
            elif np.isfinite(promise.max()):
                leaders = [*leaders, int(pool[promise.argmax()])]
            else:
                break
        return best

    def _exchange(self, leaders: list[int]) -> list[int]:
        """Drop or replace one member at a time, while that helps."""
        value, settled = self.value(leaders), set[int]()
        while waiting := [member for member in self._weakest(leaders) if member not in settled]:
            others = [member for member in leaders if member != waiting[0]]
            pool = self._shortlist(others)
            values = self._values(others, pool)[0]
            choice = int(pool[values.argmax()])
            if (fewer := self.value(others)) >= max(values.max(), value):
                leaders, value, settled = others, fewer, set()
            elif values.max() > value + _ROUNDING and choice != waiting[0]:
                leaders, value, settled = [*others, choice], values.max(), {choice}
            else:
                settled.add(waiting[0])
        return leaders

    def _weakest(self, leaders: list[int]) -> list[int]:
        """The few members, of those not required, that would be missed least."""
        free = [member for member in leaders if member not in self.required]
        targets = np.setdiff1d(self.targets, leaders)
        if len(free) <= _SWAPS or not len(targets):
            return free
        singles = self.pairs[leaders][:, targets].clip(0)
        first, second = np.sort(singles, axis=0)[:-3:-1]
        single = np.where(singles == first, second, first)
        left = np.maximum(self.criterion.without_each(leaders, targets), single).sum(axis=1)
        return [leaders[place] for place in np.argsort(-left) if leaders[place] in free][:_SWAPS]

    def _shortlist(self, leaders: list[int]) -> Ints:
        """The candidates worth an exact trial: those that beat the leaders link by link."""
        pool = self.candidates[~np.isin(self.candidates, leaders)]
        products = len(self.targets) * self.criterion.products.terms**2
        size = max(_PRODUCTS_PER_STEP // products, _FEWEST_TRIED)
        if len(pool) <= size:
            return pool
        best = self.pairs[leaders].max(axis=0, initial=0)
        promise = (self.pairs - best).clip(0)[:, self.targets].sum(axis=1)
        return pool[np.argsort(-promise[pool])[:size]]

    def _values(self, leaders: list[int], pool: Ints) -> tuple[Floats, Floats]:
        """For each candidate added: the set's value, and its value if no signal could go alone."""
        size = len(leaders) + 1
        price = 2 * self.naming * size
        targets = self.targets[~np.isin(self.targets, leaders)]
        if not len(targets):
            return np.full(len(pool), -price), np.full(len(pool), -np.inf)
        joint = self.criterion.added(leaders, pool, targets)
        joint[pool[:, None] == targets] = 0
        best = self.pairs[leaders].max(axis=0, initial=-np.inf)[targets]
        single = np.maximum(self.pairs[pool[:, None], targets], best) - np.log(size)
        gains = (np.maximum(joint, single) - self.naming).clip(0)
        gains[pool[:, None] == targets] = 0
        return gains.sum(axis=1) - price, joint.sum(axis=1)
