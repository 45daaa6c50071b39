"""Local search: exchange one leader at a time, from several starts."""

from collections.abc import Iterator, Sequence
from time import monotonic

import numpy as np

from lfnet.leaders.methods.baselines import grow_greedily, smp
from lfnet.leaders.methods.heuristics import one_shot
from lfnet.leaders.methods.selection import LeaderSet
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.polish import polished_values
from lfnet.leaders.problem import Leaders, Problem

_GREEDY_STARTS = 4
_PLACES = 4


class Standings:
    """Polishes the sets that it is offered, and keeps the winner and the runners-up."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._ranked: list[tuple[Leaders, float]] = []

    @property
    def best(self) -> tuple[Leaders, float]:
        return self._ranked[0]

    @property
    def last_place(self) -> float:
        """The objective that a set must beat to be kept."""
        return self._ranked[-1][1] if len(self._ranked) == _PLACES else np.inf

    def offer(self, candidates: Sequence[Leaders], cutoff: float) -> tuple[Leaders, float]:
        """Enter sets of one size, unless they are above `cutoff`. Returns the best of them."""
        sets = np.sort(np.array(candidates, dtype=np.intp))
        values = polished_values(self._problem, sets, cutoff, keep=_PLACES)
        entries = [(tuple(sets[i].tolist()), float(values[i])) for i in values.argsort()[:_PLACES]]
        finite = {leaders: value for leaders, value in [*self._ranked, *entries] if value < np.inf}
        # Of two sets that fit equally well, the smaller comes first.
        rounding = 1e-13 * self._problem.energy
        ranked = sorted(finite.items(), key=lambda entry: entry[1] + rounding * len(entry[0]))
        self._ranked = ranked[:_PLACES]
        return entries[0]

    def selection(self, lower_bound: float | None, status: str) -> LeaderSet:
        return LeaderSet(self.best[0], lower_bound, status, tuple(self._ranked[1:]))


def swap(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """The best set of `max_leaders` that no single exchange improves, over all starts."""
    standings, bound, finished = search_by_swaps(problem, options, monotonic() + options.time_limit)
    return standings.selection(bound, "feasible" if finished else "time_limit")


def search_by_swaps(
    problem: Problem, options: LeaderOptions, deadline: float, greedy_starts: int = _GREEDY_STARTS
) -> tuple[Standings, float | None, bool]:
    """The best sets met, the relaxation's bound if there is one, and whether time sufficed."""
    standings, visited = Standings(problem), set[Leaders]()
    first = smp(problem, options) if problem.sets is None else one_shot(problem, options)
    # A pinned leader may not skip a follower, so with both the relaxation bounds nothing.
    bound = None if problem.skip_links and problem.required else first.lower_bound
    for start in _starts(problem, first.leaders, greedy_starts):
        leaders, value = standings.offer([start], np.inf)
        while leaders not in visited:
            if monotonic() > deadline:
                return standings, bound, False
            visited.add(leaders)
            if neighbours := _exchanges(problem, leaders):
                found, lower = standings.offer(neighbours, max(value, standings.last_place))
                leaders, value = (found, lower) if lower < value else (leaders, value)
    return standings, bound, True


def _starts(problem: Problem, first: Leaders, count: int) -> Iterator[Leaders]:
    """`first`, then greedy completions of the sources that fit best alone."""
    yield first
    if count and len(problem.required) < problem.max_leaders:
        alone = [(*problem.required, source) for source in problem.others(problem.required)]
        for place in polished_values(problem, alone, keep=count).argsort()[:count]:
            yield grow_greedily(problem, alone[place])


def _exchanges(problem: Problem, leaders: Leaders) -> list[Leaders]:
    outside = problem.others(leaders)
    return [
        (*leaders[:place], source, *leaders[place + 1 :])
        for place, leader in enumerate(leaders)
        if leader not in problem.required
        for source in outside
    ]
