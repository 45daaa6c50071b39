"""The two numbers that (7) needs: the noise bound and lambda."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.optimize import linprog, nnls

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.network.node import NodeModel
from lfnet.network.options import PENALTY_RANGE
from lfnet.network.solvers.problem import NEGLIGIBLE, NodeProblem, NodeSolver, Weights
from lfnet.regression.blocks import solve_normal

_MEDIAN_TO_SIGMA = 1.4826
_EXACT_FIT, _DEPENDENT = 1e-6, 1e-10
_LONG = 500  # steps
_JUMP = 6  # medians, or four standard deviations
_MOST_TRIMS = 10


def estimate_bounds(node: NodeModel, solve: NodeSolver, tol: float) -> Floats:
    """(target columns,) noise bounds, from the steps that an input needs when no noise is allowed.

    Most of those steps are differences of noise, so their median gives its size. The bound is a
    little below the expected maximum of Gaussian noise.
    """
    count, rows = len(node.targets), len(node.rows)
    problem = node.problem(np.zeros(count))
    if len(problem.changes) >= count * max(_LONG, 4 * node.widths.sum()):
        sizes = _trimmed_steps(problem, count)
    else:
        unit = Weights(np.ones(len(problem.widths)), np.ones(len(problem.changes)))
        solution = solve(problem, unit, tol, None)
        sizes = np.sort(np.abs(solution.steps).reshape(count, -1))
        # Each coefficient in use forces one step to zero.
        in_use = node.widths[solution.norms > NEGLIGIBLE].sum()
        sizes = sizes[:, min(in_use, sizes.shape[1] // 2) :]
    sigma = _MEDIAN_TO_SIGMA * np.median(sizes, axis=1) / np.sqrt(2)
    return 1.2 * sigma * np.sqrt(np.log(rows))


def _trimmed_steps(problem: NodeProblem, count: int) -> Floats:
    """(target columns, steps): the steps' sizes after least squares on those that are not jumps.

    With many steps to a coefficient this finds the same noise as (7), for one Newton step's work.
    """
    changes, regressors = problem.changes, problem.regressors
    gram, jumps = regressors.T @ regressors, np.zeros(len(changes), dtype=bool)
    for _ in range(_MOST_TRIMS):
        left_out = regressors[jumps]
        taps = solve_normal(gram - left_out.T @ left_out, (changes * ~jumps) @ regressors)
        sizes = np.abs(changes - regressors @ taps).reshape(count, -1)
        before, jumps = jumps, (sizes > _JUMP * np.median(sizes, axis=1, keepdims=True)).ravel()
        if (jumps == before).all():
            break
    return sizes / np.sqrt(1 - len(gram) / len(changes))


def extremes(node: NodeModel, bounds: Floats) -> tuple[float, float]:
    """The cost of explaining a node by links alone, `|a|_2` of (8), and by its input alone."""
    terms, targets = node.samples()
    steps = np.delete(np.diff(targets, axis=0), node.run_starts - 1, axis=0)
    taps = list(map(partial(_least_filters, terms), targets.T, bounds))
    return float(np.linalg.norm(taps)), float(np.abs(steps).sum())


def _least_filters(terms: Floats, target: Floats, bound: float) -> Floats:
    """(8): the least filters that fit within the bound, or else those of the least misfit."""
    # Both solves use the singular vectors, since smooth signals make the terms nearly dependent.
    basis, sizes, axes = np.linalg.svd(terms, full_matrices=False)
    rank = (sizes > _DEPENDENT * sizes.max(initial=0)).sum()
    sides, limits = np.vstack([basis, -basis])[:, :rank], np.r_[target, -target]
    last = np.eye(rank + 1)[-1]
    closest = linprog(last, np.c_[sides, -np.ones(len(sides))], limits, bounds=(None, None))
    if not closest.success:
        raise InputError(
            f"the paper's rule for lambda fails on these data ({closest.message}); "
            "give jump_penalty a number"
        )
    misfit = (sides @ closest.x[:-1] - limits).max()
    if misfit > bound + _EXACT_FIT:
        return closest.x[:-1] / sizes[:rank] @ axes[:rank]
    # Lawson and Hanson's reduction of the nearest point of a polyhedron to NNLS.
    system = -np.c_[sides * sizes[:rank], limits + max(bound, misfit) + _EXACT_FIT].T
    residual = system @ nnls(system, last, maxiter=30 * len(sides))[0] - last
    return -residual[:-1] / residual[-1] @ axes[:rank]


def paper_penalty(costs: Sequence[tuple[float, float]]) -> float:
    """The paper's lambda, which weighs the `extremes` of these nodes equally."""
    links, inputs = np.transpose(costs)
    return float(np.clip(np.linalg.norm(links) / (inputs.sum() or 1.0), *PENALTY_RANGE))
