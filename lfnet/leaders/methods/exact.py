"""Branch and bound over the sets of at most `max_leaders` leaders.

A node has some sources chosen and some still undecided. Three bounds prune, each where it pays:

- the relaxation, with the chosen sources pinned and the rejected ones excluded, for large subtrees;
- free least squares on all sources still allowed, when samples outnumber their coefficients;
- free least squares on each set itself, which elimination makes nearly free.

The few sets that pass are polished.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from time import monotonic

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.leaders.methods.elimination import eliminate, pair_residuals
from lfnet.leaders.methods.selection import LeaderSet
from lfnet.leaders.methods.swap import search_by_swaps
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal
from lfnet.leaders.solvers.splitting import Splitting
from lfnet.regression.blocks import explained

# Runners-up are proven too, as long as they are within this factor of the best objective.
_AMBIGUITY = 1.25
_MAX_COEFFICIENTS = 6000


@dataclass(frozen=True, eq=False)
class _Subtree:
    """Sets that hold `chosen` and any of `undecided`.

    gram (undecided * taps, the same), cross (targets, undecided * taps) and `residual` are those of
    free least squares once the chosen sources are regressed out.
    """

    chosen: Leaders
    undecided: Ints
    gram: Floats
    cross: Floats
    residual: float

    def choosing(self, place: int, taps: int) -> "_Subtree":
        """Choose the undecided source at `place`, and reject those before it."""
        gram, cross, fall = eliminate(self.gram, self.cross, place, taps)
        chosen = (*self.chosen, int(self.undecided[place]))
        return _Subtree(chosen, self.undecided[place + 1 :], gram, cross, self.residual - fall)


def exact(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """The best set and the runners-up, or the best so far and a bound if time runs out."""
    if len(problem.matrix) > _MAX_COEFFICIENTS:
        raise InputError(
            f"exact allows {_MAX_COEFFICIENTS} coefficients a follower (signals times taps), and "
            f"this problem has {len(problem.matrix)}; use swap"
        )
    search = _BranchAndBound(problem, options)
    unexplored = search.explore(search.root(), search.root_bound or 0.0)
    best = search.standings.best[1]
    status = "optimal" if unexplored >= best else "time_limit"
    return search.standings.selection(min(unexplored, best), status)


class _BranchAndBound:
    def __init__(self, problem: Problem, options: LeaderOptions) -> None:
        self.problem, self.deadline = problem, monotonic() + options.time_limit
        self.standings, self.root_bound, _ = search_by_swaps(problem, options, self.deadline, 1)
        self.taps, self.rows = problem.taps, len(problem.outputs)
        self.solver = None if problem.sets is None else Splitting(problem)

    @property
    def cutoff(self) -> float:
        """What a set must beat to matter. A perfect fit leaves only smaller sets to look for."""
        rounding = 1e-11 * self.problem.energy
        return min(self.standings.last_place, _AMBIGUITY * self.standings.best[1]) + rounding

    def root(self) -> _Subtree:
        """The best leaders so far come first, so that most of the tree lacks one of them."""
        problem = self.problem
        first = (*problem.required, *self.standings.best[0])
        order = np.array([*dict.fromkeys(first), *problem.others(first)])
        samples = problem.design.swapaxes(0, 1)[order].reshape(-1, self.rows)
        cross = problem.outputs.T @ samples.T
        node = _Subtree((), order, samples @ samples.T, cross, problem.energy)
        for _ in problem.required:
            node = node.choosing(0, self.taps)
        return node

    def explore(self, node: _Subtree, bound: float) -> float:
        """Search a subtree whose sets are all above `bound`.

        Returns a bound on the sets that the time limit left unexplored; infinity if none.
        """
        if monotonic() > self.deadline:
            return bound
        if node.residual <= self.cutoff:
            self.standings.offer([node.chosen], self.cutoff)
        room = self.problem.max_leaders - len(node.chosen)
        if room <= 2:
            for sets in self._leaves(node, room):
                self.standings.offer(sets, self.cutoff)
            return np.inf
        for place in range(len(node.undecided)):
            bound = max(bound, self._bound(node, place, room))
            if bound > self.cutoff:
                break
            if (left := self.explore(node.choosing(place, self.taps), bound)) < np.inf:
                return min(left, bound)
        return np.inf

    def _leaves(self, node: _Subtree, room: int) -> Iterator[list[Leaders]]:
        """The sets with one or two more sources that free least squares does not rule out."""
        if room == 0:
            return
        residuals = pair_residuals(node.gram, node.cross, node.residual, self.taps)
        first, second = np.nonzero(residuals <= self.cutoff)
        if not len(first):
            return
        order = residuals[first, second].argsort()
        pairs = node.undecided[np.c_[first, second][order]].tolist()
        singles = [(*node.chosen, one) for one, other in pairs if one == other]
        doubles = [(*node.chosen, one, other) for one, other in pairs if one != other]
        yield from filter(None, [singles, doubles][:room])

    def _bound(self, node: _Subtree, place: int, room: int) -> float:
        """A bound on the sets of `node` that use no undecided source before `place`."""
        problem, allowed = self.problem, node.undecided[place:]
        sets, start, bound = comb(len(allowed), room), place * self.taps, 0.0
        if (
            sets > 10 * len(allowed) ** 2
            and (len(allowed) + len(node.chosen)) * self.taps < self.rows
        ):
            taken = explained(node.gram[start:, start:], node.cross[:, start:].T)
            bound = node.residual - taken.sum() / 2 - 1e-9 * problem.energy
        if self.solver and sets > 20 * len(problem.sources) * self.rows and bound <= self.cutoff:
            rejected = tuple(problem.others((*node.chosen, *allowed.tolist())))
            goal = Goal(0.01, above=self.cutoff, below=self.cutoff, max_iterations=60)
            pinned = () if problem.skip_links else node.chosen
            found = self.solver.solve(goal, pinned, rejected)
            if found.status == "beaten":
                return np.inf
            if not pinned or len(problem.targets) == 1:  # see `set_bound`
                bound = max(bound, found.lower_bound)
        return bound
