"""The paper's two algorithms, and the group lasso that they improve on."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lfnet.arrays import Floats
from lfnet.network.methods.nodewise import NodeFit, Nodewise
from lfnet.network.methods.reweighting import MAX_ROUNDS, reweight
from lfnet.network.methods.tuning import estimate_bounds, extremes, paper_penalty
from lfnet.network.node import NodeModel, Structure
from lfnet.network.options import PENALTY_RANGE, SOLVERS, NetworkOptions
from lfnet.network.prune import prune
from lfnet.network.result import NetworkEstimate
from lfnet.network.solvers.problem import NEGLIGIBLE, NodeProblem, NodeSolution, Weights
from lfnet.network.solvers.sparsest import sparsest_input
from lfnet.parallel import parallel_map
from lfnet.regression.blocks import remove_levels
from lfnet.regression.estimate import Choice
from lfnet.series.series import Series


def reweighted(
    series: Series, options: NetworkOptions, rounds: int = MAX_ROUNDS
) -> NetworkEstimate:
    """Algorithm 2: each node is reweighted on its own."""
    setup = Nodewise(series, options)
    results = parallel_map(partial(_sparsify, options, rounds), setup.network.nodes, label="Nodes")
    fits, bounds = zip(*results, strict=True)
    return setup.estimate(fits, _choices(setup, bounds))


def group_lasso(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """The first round of Algorithm 2."""
    return reweighted(series, options, rounds=1)


def reweighted_global(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Algorithm 1. Its problem separates by node, so each round is solved node by node."""
    setup = Nodewise(series, options)
    nodes = setup.network.nodes
    bounds = parallel_map(partial(_bounds, options), nodes, label="Noise bounds")

    def solve_all(
        weights: list[Weights], previous: Sequence[NodeSolution | None]
    ) -> list[NodeSolution]:
        tasks = zip(nodes, bounds, weights, previous, strict=True)
        return parallel_map(partial(_solve_task, options), tasks, label="Reweighting")

    steps = [len(node.targets) * (len(node.rows) - len(node.run_starts) - 1) for node in nodes]
    penalty = _penalty(options, nodes, bounds)
    first, last = reweight(solve_all, [node.required for node in nodes], steps, penalty)
    tasks = zip(nodes, first, last, strict=True)
    fits = parallel_map(partial(_finish, options), tasks, label="Refitting")
    return setup.estimate(fits, _choices(setup, bounds))


def _sparsify(options: NetworkOptions, rounds: int, node: NodeModel) -> tuple[NodeFit, Floats]:
    bounds = _bounds(options, node)
    problem = node.problem(bounds)
    [first], [last] = reweight(
        lambda weights, previous: [_solve(options, problem, weights[0], previous[0])],
        [node.required],
        [len(problem.changes)],
        _penalty(options, [node], [bounds]),
        rounds,
    )
    return _finish(options, (node, first, last)), bounds


def _solve_task(
    options: NetworkOptions, task: tuple[NodeModel, Floats, Weights, NodeSolution | None]
) -> NodeSolution:
    node, bounds, weights, previous = task
    return _solve(options, node.problem(bounds), weights, previous)


def _solve(
    options: NetworkOptions, problem: NodeProblem, weights: Weights, previous: NodeSolution | None
) -> NodeSolution:
    found = SOLVERS[options.solver].load()(problem, weights, options.tol, previous)
    return sparsest_input(problem, weights, found)


def _bounds(options: NetworkOptions, node: NodeModel) -> Floats:
    """(target columns,) in standardised units."""
    if options.noise_bound is None:
        return estimate_bounds(node, SOLVERS[options.solver].load(), options.tol)
    # Past the signal's own size, a bound changes nothing but the conditioning.
    largest = np.nanmax(np.abs(node.network.series.values[:, node.targets]), axis=0)
    return np.minimum(options.noise_bound / node.network.spreads[node.targets], 2 * largest)


def _penalty(options: NetworkOptions, nodes: list[NodeModel], bounds: list[Floats]) -> float:
    if options.jump_penalty == "paper":
        return paper_penalty(list(map(extremes, nodes, bounds)))
    unit = 1.0 if options.standardize else nodes[0].network.spreads[0]
    return float(np.clip(options.jump_penalty * unit, *PENALTY_RANGE))


def _finish(options: NetworkOptions, task: tuple[NodeModel, NodeSolution, NodeSolution]) -> NodeFit:
    """The node's fit, from the solutions of its first and last rounds."""
    node, first, last = task
    structure = _support(node, last)
    if options.prune:
        structure = prune(node, structure.links, structure.jumps)
    return NodeFit.of(node, structure, first.norms, last.gap if last.gap > options.tol else None)


def _support(node: NodeModel, solution: NodeSolution) -> Structure:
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


def _choices(setup: Nodewise, bounds: Sequence[Floats]) -> list[Choice]:
    options, network = setup.options, setup.network
    if options.noise_bound is None:
        sizes = np.concatenate(bounds) * network.spreads[np.concatenate(network.columns)]
        reason = f"the median of each signal's own estimate, {sizes.min():.3g} to {sizes.max():.3g}"
        bound = Choice("noise_bound", float(f"{np.median(sizes):.3g}"), reason)
    else:
        bound = Choice("noise_bound", options.noise_bound)
    settings = {"jump_penalty": options.jump_penalty, "prune": options.prune}
    settings["standardize"] = options.standardize
    return [bound] + [
        Choice(name, value, "the default" if value == getattr(NetworkOptions, name) else "given")
        for name, value in settings.items()
    ]
