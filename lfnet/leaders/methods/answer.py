"""Run any method that minimises the sum of squares: pose the problem, select, polish."""

from dataclasses import dataclass, replace

import numpy as np

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.leaders.methods.heuristics import vote
from lfnet.leaders.methods.selection import LeaderSet
from lfnet.leaders.options import METHODS, LeaderOptions
from lfnet.leaders.polish import polish
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Solution
from lfnet.series.series import Series

# Every subset of the leaders is tried for every follower.
_MAX_SKIPPING_LEADERS = 10


@dataclass(frozen=True, eq=False)
class Answer:
    """A selection with its filters (taps, sources, targets) and their objective."""

    names: tuple[str, ...]
    problem: Problem
    selection: LeaderSet
    filters: Floats
    objective: float

    @property
    def status(self) -> str:
        return self.selection.status

    @property
    def lower_bound(self) -> float | None:
        bound = self.selection.lower_bound
        return bound if bound is None else min(bound, self.objective)

    @property
    def leaders(self) -> list[str]:
        return self.named(self.selection.leaders)

    def named(self, leaders: Leaders) -> list[str]:
        return [self.names[self.problem.sources[source]] for source in sorted(leaders)]


def solve(series: Series, options: LeaderOptions) -> Answer:
    """Apply `options.method`, which needs `order` and `max_leaders`."""
    problem, method = pose(series, options), METHODS[options.method].load()
    selection = vote(problem, options, method) if options.voting else method(problem, options)
    if selection.relaxed:
        filters = with_own_copies(problem, selection.relaxed)
        return Answer(series.names, problem, selection, filters, selection.relaxed.objective)
    objective, filters = polish(problem, selection.leaders)
    return Answer(series.names, problem, selection, filters, objective)


def pose(series: Series, options: LeaderOptions) -> Problem:
    """The problem that the options describe, or an `InputError` that says why there is none."""
    if options.order is None or options.max_leaders is None:
        raise InputError(f"the method {options.method} needs an order and max_leaders")
    _check_method(series, options, options.max_leaders)
    target = None if options.target is None else series.agent_number(options.target)
    required = sorted(set(map(series.agent_number, options.required)))
    forbidden = tuple(map(series.agent_number, options.forbidden))
    for column in required:
        if column == target or column in forbidden:
            role = "the target" if column == target else "forbidden"
            raise InputError(f"{series.names[column]!r} is both a required leader and {role}")
    if len(required) > options.max_leaders:
        raise InputError(
            f"{len(required)} leaders are required, but max_leaders is {options.max_leaders}"
        )
    problem = Problem.build(
        series,
        options.order,
        options.max_leaders,
        options.domain,
        target=target,
        forbidden=forbidden,
        intercept=options.intercept,
    )
    pinned = tuple(np.searchsorted(problem.sources, required).tolist())
    return replace(problem, required=pinned, skip_links=options.skip_links)


def _check_method(series: Series, options: LeaderOptions, count: int) -> None:
    if series.owners != series.names:
        raise InputError(f"agents of several columns need the method auto, not {options.method}")
    if options.voting and options.target is not None:
        raise InputError("voting is among all signals; leave out the target, or voting")
    if options.skip_links and options.method not in ("swap", "exact", "true_leaders"):
        raise InputError(f"skip_links needs the method swap or exact, not {options.method}")
    if options.skip_links and count > _MAX_SKIPPING_LEADERS:
        raise InputError(f"skip_links allows at most {_MAX_SKIPPING_LEADERS} leaders, not {count}")


def with_own_copies(problem: Problem, solution: Solution) -> Floats:
    """A solution's filters, with each pinned signal explained by itself."""
    filters = solution.filters * solution.pins.open
    filters[0] += (problem.sources[:, None] == problem.targets) & ~solution.pins.open
    return filters
