"""Time the reweighting loop beside Clarabel, ECOS and SCS through CVXPY.

    python scripts/bench_network.py

For a sample of nodes, lfnet runs the whole loop to a certified gap of 1e-6. Each rival then
solves the same sequence of weighted problems at that tolerance, in each of two formulations,
compiled once a node with the weights as parameters. A rival is stopped once it has used twice
the time of the best so far. Times are CPU seconds on one thread. Needs the `bench` extra.
"""

import argparse
import time
import tracemalloc
import warnings
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lfnet.experiments.generators.sparse_network import SparseNetwork
from lfnet.network.frame import Frame
from lfnet.network.options import NetworkOptions
from lfnet.network.reweighting import reweight
from lfnet.network.solvers.interior import solve
from lfnet.network.tuning import estimate_bounds

TOL = 1e-6
ORDER = 2
SIZES = [(22, 250, 22), (50, 1000, 6), (100, 2000, 3)]  # nodes, samples, nodes timed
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
    for node in Frame(series, NetworkOptions(order=ORDER)).network.nodes[:count]:
        yield node.problem(estimate_bounds(node, solve, TOL))


def our_loop(problem):
    """Each round's weights and solution."""
    rounds = []

    def one_round(weights, previous):
        rounds.append((weights[0], solve(problem, weights[0], TOL, previous[0])))
        return [rounds[-1][1]]

    required = np.zeros(len(problem.widths), dtype=bool)
    reweight(one_round, [required], [len(problem.changes)], NetworkOptions.jump_penalty)
    return rounds


def time_ours(cases):
    """Seconds a node, as the median of five passes, and the largest gap."""
    passes = []
    for _ in range(5):
        start = time.process_time()
        loops = [our_loop(problem) for problem in cases]
        passes.append((time.process_time() - start) / len(cases))
    return {
        "solver": "lfnet",
        "seconds": np.median(passes),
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
    return {
        "solver": solver,
        "formulation": formulation.__name__,
        "seconds": (time.process_time() - start) / len(cases),
        "finished": finished,
        "error": error if finished else None,
    }


def compare(nodes, samples, count, seed):
    cases = list(problems(nodes, samples, count, seed))
    rows, best = [time_ours(cases)], np.inf
    for solver in TOLERANCES:
        for formulation in primal, dual:
            rows.append(time_rival(cases, solver, formulation, 2 * best))
            best = min(best, rows[-1]["seconds"])
    table = pd.DataFrame(rows).assign(case="rivals", nodes=nodes, samples=samples, timed=count)
    return table.assign(times_lfnet=table["seconds"] / rows[0]["seconds"])


def growth(samples, seed, nodes=22, count=3):
    """Time and peak memory of the loop for one length of recording."""
    cases = list(problems(nodes, samples, count, seed))
    row = time_ours(cases)
    tracemalloc.start()
    our_loop(cases[0])
    row["peak_megabytes"] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return pd.DataFrame([row]).assign(case="growth", nodes=nodes, samples=samples, timed=count)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("results/benchmarks/network.csv"))
    parser.add_argument("--seed", type=int, default=2024)
    parser.add_argument("--quick", action="store_true", help="the smallest sizes only")
    arguments = parser.parse_args()
    sizes, lengths = (SIZES[:1], LENGTHS[:2]) if arguments.quick else (SIZES, LENGTHS)
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    with threadpool_limits(1):
        compare(3, 30, 1, arguments.seed)  # loads the kernels and the solvers
        parts = [compare(*size, arguments.seed) for size in sizes]
        parts += [growth(samples, arguments.seed) for samples in lengths]
    table = pd.concat(parts).set_index(["case", "nodes", "samples", "timed"]).reset_index()
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(arguments.out, index=False, float_format="%.4g")
    print(table.to_string(index=False, na_rep="", float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
