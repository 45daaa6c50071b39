"""Local search: exchange one leader at a time, from several starts."""

from collections.abc import Iterator
from time import monotonic

import numpy as np

from lfnet.leaders.baselines import grow_greedily, smp
from lfnet.leaders.heuristics import one_shot
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.polish import polished_values
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.selection import Selection
from lfnet.leaders.standings import Standings

_GREEDY_STARTS = 4


def swap(problem: Problem, options: LeaderOptions) -> Selection:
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
