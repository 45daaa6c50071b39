"""The paper's two algorithms, and the group lasso that they improve on."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lfnet.arrays import Floats
from lfnet.network.assemble import remove_levels
from lfnet.network.frame import Frame, NodeFit
from lfnet.network.node import Node, Structure
from lfnet.network.options import SOLVERS, NetworkOptions
from lfnet.network.problem import NEGLIGIBLE, Solution, Weights
from lfnet.network.prune import prune
from lfnet.network.result import NetworkEstimate
from lfnet.network.reweighting import MAX_ROUNDS, reweight
from lfnet.network.tuning import estimate_bounds, extremes, paper_penalty
from lfnet.parallel import parallel_map
from lfnet.regression.estimate import Choice
from lfnet.series.series import Series


def reweighted(
    series: Series, options: NetworkOptions, rounds: int = MAX_ROUNDS
) -> NetworkEstimate:
    """Algorithm 2: each node is reweighted on its own."""
    frame = Frame(series, options)
    results = parallel_map(partial(_sparsify, options, rounds), frame.network.nodes, label="Nodes")
    fits, bounds = zip(*results, strict=True)
    return frame.estimate(fits, _choices(frame, bounds))


def group_lasso(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """The first round of Algorithm 2."""
    return reweighted(series, options, rounds=1)


def reweighted_global(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Algorithm 1. Its problem separates by node, so each round is solved node by node."""
    frame = Frame(series, options)
    nodes = frame.network.nodes
    bounds = parallel_map(partial(_bounds, options), nodes, label="Noise bounds")

    def solve_all(weights: list[Weights], previous: Sequence[Solution | None]) -> list[Solution]:
        tasks = zip(nodes, bounds, weights, previous, strict=True)
        return parallel_map(partial(_solve, options), tasks, label="Reweighting")

    steps = [len(node.targets) * (len(node.rows) - len(node.run_starts) - 1) for node in nodes]
    penalty = _penalty(options, nodes, bounds)
    first, last = reweight(solve_all, [node.required for node in nodes], steps, penalty)
    tasks = zip(nodes, first, last, strict=True)
    fits = parallel_map(partial(_finish, options), tasks, label="Refitting")
    return frame.estimate(fits, _choices(frame, bounds))


def _sparsify(options: NetworkOptions, rounds: int, node: Node) -> tuple[NodeFit, Floats]:
    bounds, solve = _bounds(options, node), SOLVERS[options.solver].load()
    problem = node.problem(bounds)
    [first], [last] = reweight(
        lambda weights, previous: [solve(problem, weights[0], options.tol, previous[0])],
        [node.required],
        [len(problem.changes)],
        _penalty(options, [node], [bounds]),
        rounds,
    )
    return _finish(options, (node, first, last)), bounds


def _solve(
    options: NetworkOptions, task: tuple[Node, Floats, Weights, Solution | None]
) -> Solution:
    node, bounds, weights, previous = task
    return SOLVERS[options.solver].load()(node.problem(bounds), weights, options.tol, previous)


def _bounds(options: NetworkOptions, node: Node) -> Floats:
    """(target columns,) in standardised units."""
    if options.noise_bound is None:
        return estimate_bounds(node, SOLVERS[options.solver].load(), options.tol)
    # Past the signal's own size, a bound changes nothing but the conditioning.
    largest = np.nanmax(np.abs(node.network.series.values[:, node.targets]), axis=0)
    return np.minimum(options.noise_bound / node.network.spreads[node.targets], 2 * largest)


def _penalty(options: NetworkOptions, nodes: list[Node], bounds: list[Floats]) -> float:
    if options.jump_penalty == "paper":
        return paper_penalty(list(map(extremes, nodes, bounds)))
    return options.jump_penalty


def _finish(options: NetworkOptions, task: tuple[Node, Solution, Solution]) -> NodeFit:
    """The node's fit, from the solutions of its first and last rounds."""
    node, first, last = task
    structure = _support(node, last)
    if options.prune:
        structure = prune(node, structure.links, structure.jumps)
    return NodeFit.of(node, structure, first.norms, last.gap if last.gap > options.tol else None)


def _support(node: Node, solution: Solution) -> Structure:
    """The solution as it is, less the filters and steps that are zero."""
    terms, targets = node.samples()
    links, count = (solution.norms > NEGLIGIBLE) | node.required, targets.shape[1]
    coefficients = solution.coefficients.reshape(-1, count)
    inputs = targets - terms @ coefficients + solution.noise.reshape(count, -1).T
    jumping = np.abs(np.diff(inputs, axis=0)) > NEGLIGIBLE
    jumping[node.run_starts - 1] = True
    jumps = [np.flatnonzero(column) + 1 for column in jumping.T]
    levels = [remove_levels(inputs[:, [c]], jumps[c])[1][:, 0] for c in range(count)]
    return Structure(links, coefficients[links.repeat(node.widths)], jumps, levels)


def _choices(frame: Frame, bounds: Sequence[Floats]) -> list[Choice]:
    options, network = frame.options, frame.network
    if options.noise_bound is None:
        sizes = np.concatenate(bounds) * network.spreads[np.concatenate(network.columns)]
        reason = f"the median of each signal's own estimate, {sizes.min():.3g} to {sizes.max():.3g}"
        bound = Choice("noise_bound", float(f"{np.median(sizes):.3g}"), reason)
    else:
        bound = Choice("noise_bound", options.noise_bound)
    settings = {"jump_penalty": options.jump_penalty, "prune": options.prune}
    return [bound] + [
        Choice(name, value, "the default" if value == getattr(NetworkOptions, name) else "given")
        for name, value in settings.items()
    ]
