"""The two numbers that (7) needs: the noise bound and lambda."""

from collections.abc import Sequence

import numpy as np

from lfnet.arrays import Floats
from lfnet.network.node import NodeModel
from lfnet.network.solvers.problem import NEGLIGIBLE, NodeProblem, NodeSolver, Weights
from lfnet.regression.blocks import solve_normal

_MEDIAN_TO_SIGMA = 1.4826
_LEAST_PENALTY = 1e-6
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
    import cvxpy as cp

    terms, targets = node.samples()
    steps = np.delete(np.diff(targets, axis=0), node.run_starts - 1, axis=0)
    squares = 0.0
    for target, bound in zip(targets.T, bounds, strict=True) if terms.size else ():
        taps = cp.Variable(terms.shape[1])
        misfit = cp.norm_inf(terms @ taps - target)
        if cp.Problem(cp.Minimize(misfit)).solve(cp.CLARABEL) <= bound + 1e-7:
            cp.Problem(cp.Minimize(cp.norm2(taps)), [misfit <= bound + 1e-6]).solve(cp.CLARABEL)
        squares += np.sum(np.square(np.asarray(taps.value)))
    return float(np.sqrt(squares)), float(np.abs(steps).sum())


def paper_penalty(costs: Sequence[tuple[float, float]]) -> float:
    """The paper's lambda, which weighs the `extremes` of these nodes equally."""
    links, inputs = np.transpose(costs)
    return max(float(np.linalg.norm(links) / (inputs.sum() or 1.0)), _LEAST_PENALTY)
