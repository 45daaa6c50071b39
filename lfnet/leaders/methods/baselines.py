"""The methods that the paper compares against (Section III-D), and its two reference curves.

The paper only sketches RXN, SMP and CSMP, so these are reconstructions. Their coupled forms sum
over the targets.
"""

from dataclasses import replace

import numpy as np

from lfnet.errors import InputError
from lfnet.leaders.domains import Box
from lfnet.leaders.methods.participation import ranking
from lfnet.leaders.methods.selection import LeaderSet, Relaxer
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.polish import polished_values
from lfnet.leaders.problem import Leaders, Problem
from lfnet.regression.blocks import explained, solve_normal

_SHRINKING = 0.7 ** np.arange(100)
_PERFECT = 1e-5


def rxn(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """Least squares with the blocks' infinity norms summing to at most L: (5) on unit boxes.

    A perfect fit has many solutions, and a solver's choice among them would decide the leaders.
    So the bound is tightened until it binds, which leads to about the one of least norm.
    """
    for size in _SHRINKING:
        boxed = problem.within(Box(-size, size))
        relaxer = Relaxer(boxed, options)
        root = relaxer.any_root()
        if root.objective >= _PERFECT * problem.energy:
            break
    leaders = problem.required + ranking(boxed, root, root.pins.budget)
    return replace(relaxer.rounded(leaders, root), lower_bound=None)  # it bounds another problem


def smp(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """Add the source whose column space takes most of the residual, refit freely, and repeat."""
    blocks = problem.design.swapaxes(0, 1)
    grams = blocks @ blocks.swapaxes(1, 2)
    leaders = problem.required
    while len(leaders) < problem.max_leaders:
        chosen = blocks[list(leaders)].reshape(-1, len(problem.outputs))
        fitted = chosen.T @ solve_normal(chosen @ chosen.T, chosen @ problem.outputs)
        taken = explained(grams, blocks @ (problem.outputs - fitted)).sum(axis=1)
        taken[list(leaders)] = -np.inf
        leaders += (int(taken.argmax()),)
    return LeaderSet(leaders)


def csmp(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """Add the source that gives the lowest polished objective, and repeat."""
    return LeaderSet(grow_greedily(problem, problem.required))


def grow_greedily(problem: Problem, leaders: Leaders) -> Leaders:
    """CSMP from the given leaders."""
    while len(leaders) < problem.max_leaders:
        larger = [(*leaders, source) for source in problem.others(leaders)]
        leaders = larger[polished_values(problem, larger, keep=1).argmin()]
    return leaders


def quietest(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """The sources of least power. It fits nothing, and shows what power alone gives away."""
    powers = np.square(problem.design).sum(axis=(0, 2)) * problem.units**2
    others = sorted(problem.others(problem.required), key=powers.__getitem__)
    return LeaderSet((*problem.required, *others)[: problem.max_leaders])


def true_leaders(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """The required leaders and no others."""
    if not problem.required:
        raise InputError("the method true_leaders needs the leaders; name them as required")
    return LeaderSet(problem.required)


def relaxation(problem: Problem, options: LeaderOptions) -> LeaderSet:
    """The relaxation's own filters and value. Its leaders are those of One-shot."""
    root = Relaxer(problem, options).root()
    leaders = problem.required + ranking(problem, root, root.pins.budget)
    return LeaderSet(leaders, root.lower_bound, root.status, relaxed=root)
