"""Time the reweighting loop beside Clarabel, ECOS and SCS through CVXPY.

    python scripts/bench_network.py [rivals] [growth]

For a sample of nodes, lfnet runs the whole loop to a certified gap of 1e-6. Each rival then
solves the same sequence of weighted problems at that tolerance, in each of two formulations,
compiled once a node with the weights as parameters. A rival is stopped once it has used twice
the time of the best so far, or 25 s a node. Times are CPU seconds on one thread. Needs the `bench`
extra.
"""

import time
import tracemalloc
import warnings

import cvxpy as cp
import numpy as np
from measuring import command_line, cpu_time, record
from threadpoolctl import threadpool_limits

from lfnet.experiments.studies.generators.sparse_network import SparseNetwork
from lfnet.network.methods.nodewise import Nodewise
from lfnet.network.methods.reweighting import reweight
from lfnet.network.methods.tuning import estimate_bounds
from lfnet.network.options import NetworkOptions
from lfnet.network.solvers.interior import solve
from lfnet.network.solvers.sparsest import sparsest_input

TOL = 1e-6
ORDER = 2
SIZES = [(22, 250, 22), (50, 1000, 6), (220, 2500, 1)]  # and nodes timed
MOST_SECONDS = 25.0
LENGTHS = [1_000, 10_000, 100_000]
TOLERANCES = {
    "ECOS": {"abstol": 1e-9, "reltol": TOL, "feastol": TOL},
    "CLARABEL": {"tol_gap_abs": 1e-9, "tol_gap_rel": TOL, "tol_feas": TOL},
    "SCS": {"eps": TOL},
}
TIME_LIMITS = {"CLARABEL": "time_limit", "SCS": "time_limit_secs"}


def problems(nodes, samples, count, seed):
    generator = SparseNetwork(nodes=nodes, samples=samples, order=ORDER, disturbance=0.1)
    series = generator.generate(np.random.default_rng(seed), "network", None).series
    for node in Nodewise(series, NetworkOptions(order=ORDER)).network.nodes[:count]:
        yield node.problem(estimate_bounds(node, solve, TOL))


def our_loop(problem):
    """Each round's weights and solution."""
    rounds = []

    def one_round(weights, previous):
        found = solve(problem, weights[0], TOL, previous[0])
        rounds.append((weights[0], sparsest_input(problem, weights[0], found)))
        return [rounds[-1][1]]

    required = np.zeros(len(problem.widths), dtype=bool)
    reweight(one_round, [required], [len(problem.changes)], NetworkOptions.jump_penalty)
    return rounds


def time_ours(cases):
    """Seconds a node, as the median of five passes, and the largest gap."""
    seconds, loops = cpu_time(lambda: [our_loop(problem) for problem in cases], repeats=5)
    return {
        "solver": "lfnet",
        "seconds": seconds / len(cases),
        "finished": True,
        "error": max(solution.gap for loop in loops for _, solution in loop),
        "rounds": np.mean([len(loop) for loop in loops]),
    }


def primal(problem, link_weights, step_weights):
    """In differences, with each step split into a rise and a fall."""
    taps, noise = cp.Variable(problem.regressors.shape[1]), cp.Variable(len(problem.bound))
    rises, falls = (cp.Variable(len(problem.changes), nonneg=True) for _ in range(2))
    norms = cp.norm(cp.reshape(taps, (-1, ORDER), order="C"), 2, axis=1)
    steps = problem.changes - problem.regressors @ taps + cp.diff(noise)
    constraints = [rises - falls == steps, noise <= problem.bound, noise >= -problem.bound]
    cost = link_weights @ norms + step_weights @ (rises + falls)
    return cp.Problem(cp.Minimize(cost), constraints)


def dual(problem, link_weights, step_weights):
    prices = cp.Variable(len(problem.changes))
    blocks = cp.reshape(problem.regressors.T @ prices, (-1, ORDER), order="C")
    value = problem.changes @ prices - problem.bound @ cp.abs(cp.diff(cp.hstack([0, prices, 0])))
    box = [prices <= step_weights, prices >= -step_weights]
    return cp.Problem(cp.Maximize(value), [*box, cp.SOC(link_weights, blocks, axis=1)])


def time_rival(cases, solver, formulation, budget):
    """Seconds a node and the largest relative error. If stopped, the seconds are a lower bound."""
    loops, error, finished = [our_loop(problem) for problem in cases], 0.0, True
    start = time.process_time()
    for problem, loop in zip(cases, loops, strict=True):
        sizes = len(problem.widths), len(problem.changes)
        links, steps = (cp.Parameter(size, nonneg=True) for size in sizes)
        program = formulation(problem, links, steps)
        for (links.value, steps.value), ours in loop:
            left = budget * len(cases) - (time.process_time() - start)
            if not (finished := left > 0):
                break
            limit = {TIME_LIMITS[solver]: left} if solver in TIME_LIMITS else {}
            value = program.solve(solver, **TOLERANCES[solver], **limit)
            error = max(error, abs(value / ours.objective - 1))
        if not finished:
            break
    seconds = (time.process_time() - start) / len(cases)
    finished &= seconds < budget  # or its last solve was cut short
    return {
        "solver": solver,
        "formulation": formulation.__name__,
        "seconds": seconds,
        "finished": finished,
        "error": error if finished else None,
    }


def compare(nodes, samples, count, seed):
    cases, best = list(problems(nodes, samples, count, seed)), np.inf
    size = {"nodes": nodes, "samples": samples, "timed": count}
    yield size | time_ours(cases)
    for solver in TOLERANCES:
        for formulation in primal, dual:
            row = time_rival(cases, solver, formulation, min(2 * best, MOST_SECONDS))
            best = min(best, row["seconds"])
            yield size | row


def rival_rows(seed):
    list(compare(3, 30, 1, seed))  # loads the kernels and the solvers
    for size in SIZES:
        yield from compare(*size, seed)


def growth_rows(seed, nodes=22, count=3):
    """Time and peak memory of the loop, for each length of recording."""
    for samples in LENGTHS:
        cases = list(problems(nodes, samples, count, seed))
        row = {"nodes": nodes, "samples": samples} | time_ours(cases)
        tracemalloc.start()
        our_loop(cases[0])
        row["peak_megabytes"] = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        yield row


PARTS = {"rivals": rival_rows, "growth": growth_rows}


def main():
    arguments = command_line(__doc__, PARTS).parse_args()
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    with threadpool_limits(1):
        for part in arguments.parts:
            record(f"network_{part}", PARTS[part](arguments.seed), arguments.out)


if __name__ == "__main__":
    main()
