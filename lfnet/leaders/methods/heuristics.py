"""The paper's three roundings of the relaxation (Sections III-C and IV-C2), and its voting."""

from collections import Counter

import numpy as np

from lfnet.leaders.methods.participation import ranking
from lfnet.leaders.methods.selection import Chooser, LeaderSet, Relaxer
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.polish import polished_values
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Solution

# A look ahead needs only a ranking: it is solved to this relative gap.
_LOOKAHEAD_GAP = 0.1


def one_shot(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """Solve the relaxation once, and take the sources of highest participation."""
    relaxer = Relaxer(problem, options)
    root = relaxer.root()
    return relaxer.rounded(_completed(problem, problem.required, root), root)


def iterative_rounding(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """Pin the source of highest participation and solve again, until all leaders are pinned."""
    relaxer = Relaxer(problem, options)
    root = relaxer.root()
    pinned, solution = problem.required, root
    while len(pinned) < problem.max_leaders - 1:
        pinned += ranking(problem, solution, 1)
        solution = relaxer.pin(pinned, solution)
    return relaxer.rounded(_completed(problem, pinned, solution), root)


def rollout(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """Pin the source whose One-shot completion fits best, and repeat. Keeps the best set seen.

    A source is abandoned once its relaxation proves that no completion can win the round.
    """
    relaxer = Relaxer(problem, options)
    root = relaxer.root()
    pinned, parent = problem.required, root
    first = _completed(problem, pinned, root)
    ahead = relaxer.goal._replace(tol=max(options.tol, _LOOKAHEAD_GAP))
    seen = {first: polished_values(problem, [first])[0]}
    while len(pinned) < problem.max_leaders - 1:
        best, winner = np.inf, (pinned, parent)
        for source in ranking(problem, parent, len(problem.sources)):
            trial = (*pinned, source)
            solution = relaxer.pin(trial, parent, ahead._replace(above=best))
            if solution.status == "beaten":
                continue
            leaders = _completed(problem, trial, solution)
            value = seen.get(leaders) or polished_values(problem, [leaders], best)[0]
            if value < best:
                seen[leaders], best, winner = value, value, (trial, solution)
        pinned, parent = winner
    if len(pinned) < problem.max_leaders:
        last = [tuple(sorted((*pinned, source))) for source in problem.others(pinned)]
        values = polished_values(problem, last, min(seen.values()))
        seen.setdefault(last[values.argmin()], values.min())
    return relaxer.rounded(min(seen, key=seen.__getitem__), root)


def vote(problem: Problem, options: LeaderOptions, method: Chooser) -> LeaderSet:
    """The decoupled strategy (Section IV-B): each signal names its own leaders, the most named win.

    Ties go to the source whose voters are explained best.
    """
    votes: Counter[int] = Counter()
    merit = np.zeros(len(problem.sources))
    status = "feasible"
    for target in range(len(problem.targets)):
        own = problem.single_output(target)
        selection = method(own, options)
        named = np.searchsorted(problem.sources, own.sources[list(selection.leaders)])
        votes.update(named.tolist())
        merit[named] += 1 - polished_values(own, [selection.leaders])[0] / (own.energy or 1.0)
        status = selection.status if selection.status.endswith("limit") else status
    others = sorted(problem.others(problem.required), key=lambda m: (-votes[m], -merit[m]))
    return LeaderSet((*problem.required, *others)[: problem.max_leaders], status=status)


def _completed(problem: Problem, pinned: Leaders, solution: Solution) -> Leaders:
    return tuple(sorted(pinned + ranking(problem, solution, problem.max_leaders - len(pinned))))
