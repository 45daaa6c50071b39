"""Time the leader solvers beside Clarabel, ECOS and SCS through CVXPY, and `exact` beside SCIP.

    python scripts/bench_leaders.py [relax] [awkward] [rollout] [corrective] [exact]

lfnet is timed through its public functions, and must certify its gap. A rival needs no
certificate: it is run at ever tighter tolerances, in several formulations, and is credited with
the one fastest run whose answer is that accurate. Times are CPU seconds on one thread, averaged
over fresh problems. Needs the `bench` extra.
"""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import cvxpy as cp
import numpy as np
import pandas as pd
import pyscipopt as scip
from measuring import command_line, cpu_time, record
from threadpoolctl import threadpool_limits

import lfnet
from lfnet.experiments.studies.generators.leader_follower import LeaderFollower
from lfnet.experiments.studies.leader_metrics import jaccard
from lfnet.experiments.study import DomainSettings
from lfnet.leaders.methods.answer import pose
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.solvers import reference
from lfnet.leaders.solvers.base import Goal
from lfnet.series.series import Series

# (solver, filters as variables of their own, the residual's norm in place of its square)
RIVALS = [
    ("CLARABEL", False, False),
    ("CLARABEL", True, False),
    ("SCS", False, False),
    ("SCS", False, True),
    ("SCS", True, False),
    ("ECOS", True, True),
]
AWKWARD = {
    "boxes": {"type": "box"},
    "thin ellipsoids": {"thin": True},
    "R = 5": {"radius": 5.0},
    "5 dB": {"snr_db": 5},
    "10,000 samples": {"samples": 10_000},
    "order 10": {"order": 10, "samples": 100},
}
SCIP_LIMIT = 30.0


class Rival(reference.Reference):
    def __init__(self, problem, rival, tolerance, seconds=1e3):
        (self.name, self.lifted, self.norm), self.tolerance = rival, tolerance
        self.seconds = seconds
        super().__init__(problem)

    def _held(self, filters, constraints):
        if not self.lifted:
            return filters
        held = cp.Variable(filters.shape)
        constraints.append(held == filters)
        return held

    def _loss(self, residual):
        return cp.norm(residual, "fro") if self.norm else super()._loss(residual)

    def _settings(self, goal):
        tol = self.tolerance
        return {"solver": self.name} | {
            "SCS": {"eps": tol, "time_limit_secs": self.seconds},
            "CLARABEL": {"tol_gap_rel": tol, "tol_feas": tol, "time_limit": self.seconds},
            "ECOS": {"reltol": tol, "feastol": tol},
        }[self.name]


def draw(seed, problem, size, *, type="ellipsoid", radius=0.5, thin=False, **changes):
    """The paper's timing problem with `size` candidates: its sample, and the settings to fit it."""
    sizes = {"signals": size + (problem == "single"), "samples": size, "leaders": (size + 10) // 20}
    generator = LeaderFollower(**sizes | changes)
    domain = DomainSettings(type=type, radius=radius)
    sample = generator.generate(np.random.default_rng(seed), problem, domain)
    if thin:
        squares, axes = np.linalg.eigh(sample.domain.shape)
        squares[..., :-1] *= 1e-6
        shape = axes * squares[..., None, :] @ axes.mT
        sample = replace(sample, domain=lfnet.Ellipsoid(sample.domain.center, shape))
    target = sample.target and sample.series.agent_number(sample.target)
    settings = {"order": sample.order, "max_leaders": generator.leaders}
    return sample, settings | {"domain": sample.domain, "target": target}


def posed(sample, settings):
    return pose(Series.of(sample.series.values), LeaderOptions(intercept=False, **settings))


def rival_seconds(problem, rival, good_enough, tol, limit):
    """The time of the loosest run that reaches `good_enough`; infinity if past `limit`."""
    for tolerance in tol * 10.0 ** np.arange(1, -7, -0.5):
        try:
            run = partial(Rival, problem, rival, min(tolerance, 0.1), min(2 * limit, 1e3))
            seconds, found = cpu_time(lambda run=run: run().solve(Goal()))
        except (cp.SolverError, TypeError):  # it ended with no point at all
            continue
        if found.objective <= good_enough:
            return seconds
        if seconds > limit:
            break
    return np.inf


def race_relaxation(name, cases, tol):
    """The first problem picks the best rival and its runner-up, which alone run the others."""
    ours, theirs, certified, rivals = [], [], True, RIVALS
    for sample, settings in cases:
        relax = partial(lfnet.relax, pd.DataFrame(sample.series.values), **settings)
        seconds, found = cpu_time(partial(relax, tol=tol), repeats=5)
        posing, problem = cpu_time(partial(posed, sample, settings), repeats=3)
        optimum = relax(tol=1e-6).objective
        good_enough = optimum + tol * max(optimum, 1e-6 * problem.energy)
        times = {}
        for rival in rivals:
            limit = min(times.values(), default=np.inf)
            times[rival] = rival_seconds(problem, rival, good_enough, tol, limit)
        rivals = sorted(times, key=times.get)[:2]
        ours.append(seconds)
        # A long recording is reduced first, which is the rival's best formulation too.
        reduced = len(problem.outputs) < len(sample.series.values) - settings["order"]
        theirs.append(times[rivals[0]] + posing * reduced)
        certified &= found.status == "optimal"
    return row(name, ours, rivals[0][0], theirs, "certified" if certified else "NOT certified")


def row(name, ours, rival, theirs, note):
    ours, theirs = np.mean(ours), np.mean(theirs)
    times = {"seconds": ours, "rival": rival, "rival_seconds": theirs, "ratio": theirs / ours}
    return {"work": name, **times, "note": note}


def relax_rows(seeds):
    for problem, size, count, tols in [
        ("single", 150, 30, [1e-4]),
        ("single", 350, 10, [1e-4, 0.05]),
        ("shared", 50, 5, [1e-4]),
    ]:
        cases = [draw(seed, problem, size) for seed in seeds[:count]]
        for tol in tols:
            yield race_relaxation(f"{sized(problem, size)}, gap {tol:g}", cases, tol)


def awkward_rows(seeds):
    for problem, size in ("single", 100), ("shared", 24):
        for name, changes in AWKWARD.items():
            cases = [draw(seed, problem, size, **changes) for seed in seeds[:2]]
            yield race_relaxation(f"{sized(problem, size)}, {name}", cases, 1e-4)


def sized(problem, size):
    return f"one output, K = {size}" if problem == "single" else f"coupled, N = {size}"


def paper_cases(seeds, problem, size=30, leaders=4, radius=0.5):
    return [
        draw(seed, problem, size, type="ball", leaders=leaders, radius=radius) for seed in seeds
    ]


def fit_all(cases, fit):
    """Each fit's time, their mean Jaccard index, and the fits."""
    runs = [cpu_time(partial(fit, sample, settings)) for sample, settings in cases]
    scores = [
        jaccard(found.leaders, map(str, map(sample.series.agent_number, sample.leaders)))
        for (sample, _), (_, found) in zip(cases, runs, strict=True)
    ]
    return [seconds for seconds, _ in runs], np.mean(scores), [found for _, found in runs]


def public_fit(method, sample, settings):
    return lfnet.fit_leaders(sample.series.values, method=method, intercept=False, **settings)


def rival_rollout(rival, sample, settings):
    """The rival compiles its program once, and solves to a loose 1e-3."""
    with patch.object(reference, "Reference", partial(Rival, rival=rival, tolerance=1e-3)):
        return public_fit("rollout", sample, settings | {"solver": "cvxpy"})


def rollout_rows(seeds):
    for problem, count in ("single", 30), ("shared", 2):
        cases = paper_cases(seeds[:count], problem)
        fit_all(cases, partial(public_fit, "rollout"))  # some kernels load only when needed
        ours, our_score, _ = fit_all(cases, partial(public_fit, "rollout"))
        first = {rival: fit_all(cases[:1], partial(rival_rollout, rival))[0] for rival in RIVALS}
        best = min(first, key=first.get)
        theirs, their_score, _ = fit_all(cases, partial(rival_rollout, best))
        note = f"Jaccard {our_score:.2f} and {their_score:.2f}"
        yield row(f"Rollout, {sized(problem, 30)}", ours, best[0], theirs, note)
    yield large_rollout_row(seeds[0])


def large_rollout_row(seed, size=300, rival_size=160):
    """The rival's program is too large, so it is charged for each solve as on a smaller one."""
    [ours], _, _ = fit_all(paper_cases([seed], "shared", size), partial(public_fit, "rollout"))
    [case], solves = paper_cases([seed], "shared", rival_size), sum(range(size - 2, size + 1))
    with patch.object(reference, "_MAX_ENTRIES", np.inf):
        rival = Rival(posed(*case), ("SCS", False, False), tolerance=0.1)
    each, _ = cpu_time(partial(rival.solve, Goal(), (0,)))
    note = f"at least: {solves} times the rival's solve at N = {rival_size}"
    return row(f"Rollout, {sized('shared', size)}", [ours], "SCS", [each * solves], note)


def corrective_rows(seeds):
    cases = paper_cases(seeds[:2], "shared")
    for solver in "fcfw_napg", "fcfw_spg", "fcfwt_napg", "fcfwt_spg":
        runs = [
            cpu_time(partial(lfnet.relax, sample.series.values, solver=solver, **settings))
            for sample, settings in cases
        ]
        yield {
            "solver": solver,
            "seconds": np.mean([seconds for seconds, _ in runs]),
            "iterations": round(np.mean([found.iterations for _, found in runs])),
            "certified": f"{sum(found.status == 'optimal' for _, found in runs)} of {len(runs)}",
        }


def scip_optimum(problem):
    """(3) with each switch in the perspective of its ball, which is its tightest formulation."""
    (taps, sources, _), model = problem.shape, scip.Model()
    model.hideOutput()
    model.setParam("limits/time", SCIP_LIMIT)
    model.setParam("limits/gap", 1e-4)
    center, radius = problem.sets.center[:, 0], problem.sets.factor[0, 0, 0, 0]
    switches = model.addMatrixVar(sources, vtype="B")
    units = model.addMatrixVar((taps, sources), lb=-1, ub=1)
    residual, loss = model.addMatrixVar(len(problem.outputs), lb=None), model.addVar()
    for switch, unit in zip(switches, units.T, strict=True):
        model.addCons(scip.quicksum(u * u for u in unit) <= switch * switch)
        for u in unit:
            model.addCons(u <= switch)
            model.addCons(-u <= switch)
    filters = np.asarray(switches) * center.T + radius * np.asarray(units)
    for column, wanted, error in zip(
        problem.matrix.T, problem.outputs[:, 0], residual, strict=True
    ):
        model.addCons(scip.quicksum(column * filters.ravel()) - wanted == error)
    model.addCons(scip.quicksum(switches) <= problem.max_leaders)
    model.addCons(scip.quicksum(error * error for error in residual) <= 2 * loss)
    model.setObjective(loss)
    model.optimize()
    return model.getObjVal() if model.getStatus() != "timelimit" else np.nan


def exact_rows(seeds):
    for radius in 0.5, 1.0:
        cases = paper_cases(seeds[:3], "single", radius=radius)
        ours, _, fits = fit_all(cases, partial(public_fit, "exact"))
        theirs, values = zip(
            *(cpu_time(partial(scip_optimum, posed(*c))) for c in cases), strict=True
        )
        same = np.isclose(values, [fit.objective for fit in fits], rtol=1e-3).sum()
        note = f"same optimum in {same}; SCIP out of time in {np.isnan(values).sum()}, of 3"
        yield row(f"exact, one output, K = 30, R = {radius:g}", ours, "SCIP", theirs, note)
    for size, leaders, radius in (
        (30, 4, 0.5),
        (30, 4, 2.0),
        (60, 5, 0.5),
        (100, 5, 0.5),
        (100, 5, 2.0),
    ):
        cases = paper_cases(seeds[:3], "shared", size, leaders, radius)
        ours, _, fits = fit_all(cases, partial(public_fit, "exact"))
        note = f"proven in {sum(fit.status == 'optimal' for fit in fits)} of 3"
        name = f"exact, coupled, N = {size}, L = {leaders}, R = {radius:g}"
        yield row(name, ours, "", [np.nan], note)


PARTS = {
    "relax": relax_rows,
    "awkward": awkward_rows,
    "rollout": rollout_rows,
    "corrective": corrective_rows,
    "exact": exact_rows,
}


def main():
    arguments = command_line(__doc__, PARTS).parse_args()
    for method in "rollout", "exact":  # compile, or load from the cache
        public_fit(method, *paper_cases([0], "single", radius=1.0)[0])
    sample, settings = paper_cases([0], "single")[0]
    for solver in "fcfwt_napg", "fcfwt_spg":
        lfnet.relax(sample.series.values, solver=solver, **settings)
    seeds = range(arguments.seed, arguments.seed + 30)
    with threadpool_limits(1):
        for part in arguments.parts:
            record(f"leaders_{part}", PARTS[part](seeds), arguments.out)


if __name__ == "__main__":
    main()
