"""One contract for every solver of the relaxation."""

import json
from functools import cache
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lfnet
from lfnet.leaders.options import SOLVERS
from lfnet.leaders.polish import polish
from lfnet.leaders.solvers.base import Goal
from lfnet.leaders.solvers.splitting import Splitting
from tests.leaders.truth import KINDS, random_case

EVERY_SOLVER = [name for name in SOLVERS if name != "auto"]
KNOWN = (Path(__file__).parent / "leader_problems.jsonl").read_text().splitlines()


def tolerance(solver):
    """Plain Frank-Wolfe converges slowly on curved domains, and is held to less."""
    return 1e-2 if solver == "fw" else 1e-4


@cache
def solved_case(kind, coupled, pinned):
    case = random_case(KINDS.index(kind), kind, coupled)
    return case, case.relaxed(pinned)


@pytest.mark.parametrize("solver", EVERY_SOLVER)
@pytest.mark.parametrize("pinned", [(), (2,)], ids=["free", "pinned"])
@pytest.mark.parametrize("coupled", [False, True], ids=["single", "coupled"])
@pytest.mark.parametrize("kind", KINDS)
def test_value_bound_and_feasibility(kind, coupled, pinned, solver):
    case, optimum = solved_case(kind, coupled, pinned)
    tol = tolerance(solver)
    found = lfnet.relax(case.values, **case.settings, solver=solver, required=pinned, tol=tol)
    assert found.status == "optimal"
    assert found.lower_bound <= optimum * (1 + 1e-6)
    assert optimum * (1 - 1e-6) <= found.objective <= optimum * (1 + tol + 1e-6)

    levels = found.participation.to_numpy()
    assert levels.sum() <= case.max_leaders + 1e-5
    assert levels.min() >= 0 and levels.max() <= 1 + 1e-9
    loss = 0
    for column, target in enumerate(case.targets):
        filters = found.filters[:, column]
        fitted = sum(case.delayed(m) @ taps for m, taps in zip(case.sources, filters, strict=True))
        loss += np.square(fitted - case.values[case.order :, target]).sum() / 2
        for source, taps, level in zip(case.sources, filters, levels, strict=True):
            # When coupled, a pair's own level may be anything up to its source's.
            if source != target and target not in pinned and (source in pinned or not coupled):
                assert case.holds(source, target, taps, level)
    assert loss == pytest.approx(found.objective, rel=1e-8)


@pytest.mark.parametrize("solver", EVERY_SOLVER)
@pytest.mark.parametrize("kind", ["ball", "box", "ellipsoid"])
def test_coupled_filters_lie_in_their_domains_within_the_budget(kind, solver):
    case = random_case(7, kind, True, signals=4)
    found = lfnet.relax(case.values, **case.settings, solver=solver, tol=1e-2)
    levels, misses, constraints = cp.Variable((4, 4)), [], []
    for m, n in np.argwhere(~np.eye(4, dtype=bool)):
        taps, inside = case.within(m, n, levels[m, n])
        misses.append(cp.norm1(taps - found.filters[m, n]))
        constraints += [inside, levels[m, n] <= found.participation.iloc[m]]
    assert cp.Problem(cp.Minimize(sum(misses)), constraints).solve(solver=cp.CLARABEL) < 1e-5


@pytest.mark.parametrize("solver", ["splitting", "cvxpy"])
@pytest.mark.parametrize("line", KNOWN, ids=lambda line: json.loads(line)["name"])
def test_problems_with_known_answers(line, solver):
    known = json.loads(line)
    domain = getattr(lfnet, known["domain"].pop("type").title())(**known["domain"])
    settings = {name: known[name] for name in ("order", "max_leaders", "target")}
    settings |= {"data": np.array(known["values"]), "domain": domain, "solver": solver}
    free = lfnet.relax(**settings)
    assert free.objective == pytest.approx(known["relaxation"], rel=1.1e-4)
    assert free.lower_bound <= known["relaxation"] * (1 + 1e-6)
    pinned = lfnet.relax(**settings, required=known["other_leaders"])
    assert pinned.objective == pytest.approx(known["other_objective"], rel=1.1e-4)
    best = lfnet.fit_leaders(settings.pop("data"), **settings, method="exact", intercept=False)
    assert best.leaders == [str(leader) for leader in known["leaders"]]
    assert best.objective == pytest.approx(known["optimum"], rel=1e-6)


@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(KINDS),
    coupled=st.booleans(),
    pinned=st.sets(st.integers(0, 3), max_size=2),
    samples=st.sampled_from([6, 14, 60]),
    radius=st.sampled_from([0.02, 0.4, 3.0]),
    exponent=st.integers(-8, 8),
)
def test_both_solvers_agree_at_any_scale(seed, kind, coupled, pinned, samples, radius, exponent):
    case = random_case(seed, kind, coupled, samples=samples, radius=radius)
    settings = case.settings | {"required": sorted(pinned)}
    reference = lfnet.relax(case.values * 10.0**-exponent, **settings, solver="cvxpy")
    fast = lfnet.relax(case.values * 10.0**exponent, **settings)
    optimum, floor = reference.objective * 100.0**exponent, 1e-9 * np.square(case.values).sum()
    assert fast.status == "optimal"
    assert fast.objective / 100.0**exponent == pytest.approx(optimum, rel=1.1e-4, abs=floor)
    assert fast.lower_bound / 100.0**exponent <= optimum * (1 + 1e-9) + floor


@pytest.mark.parametrize("coupled", [False, True])
@pytest.mark.parametrize(
    ("kind", "unit", "offset", "radius"),
    [
        *((kind, 1, 0, 0.1) for kind in KINDS),
        ("ball", 1, 0, 3.0),
        ("ball", 1, 300, 0.1),
        ("ball", 1e4, 0, 0.1),
        ("ball", 1e-30, 0, 0.1),
    ],
)
def test_problems_that_start_in_single_precision(kind, unit, offset, radius, coupled):
    signals, samples = (16, 42) if coupled else (110, 100)
    case = random_case(5, kind, coupled, signals=signals, samples=samples, radius=radius)
    case.values[:] = unit * (case.values + offset)
    problem = case.problem()
    reference = SOLVERS["cvxpy"].load()(problem).solve(Goal(1e-7))
    floor = 2e-10 * problem.energy
    for goal in Goal(max_iterations=13), Goal():
        found = Splitting(problem).solve(goal)
        loss = np.square(problem.residual(found.filters)).sum() / 2
        assert found.objective == pytest.approx(loss, rel=1e-9, abs=1e-6 * floor)
        assert found.levels.max(axis=1).sum() <= case.max_leaders * (1 + 1e-11)
        assert found.lower_bound <= reference.objective * (1 + 1e-9)
    assert found.status == "optimal"
    assert found.objective <= reference.objective * (1 + 1e-4) + floor


@pytest.mark.parametrize("coupled", [False, True])
def test_warm_starts_and_exclusions_reach_the_same_optimum(coupled):
    case = random_case(3, "ellipsoid", coupled, signals=6)
    solver = Splitting(case.problem())
    found = solver.solve(Goal(), (3,), (0,), start=solver.solve(Goal()))
    assert found.objective == pytest.approx(case.relaxed((3,), (0,)), rel=1.1e-4)


@pytest.mark.parametrize("solver", EVERY_SOLVER)
def test_pinning_every_leader_gives_the_polished_value(solver):
    case, tol = random_case(1, "ball", True), tolerance(solver)
    found = lfnet.relax(case.values, **case.settings, solver=solver, required=[1, 3], tol=tol)
    assert found.objective == pytest.approx(polish(case.problem(), (1, 3))[0], rel=tol * 1.01)


@pytest.mark.parametrize("solver", EVERY_SOLVER)
@pytest.mark.parametrize("silent", [[4], [2], [0, 1, 2, 3, 4]], ids=["target", "source", "all"])
def test_signals_that_are_all_zeros(silent, solver):
    case = random_case(2, "ball", False)
    case.values[:, silent] = 0
    found = lfnet.relax(case.values, **case.settings, solver=solver, tol=1e-2)
    assert found.objective == pytest.approx(case.relaxed(), rel=1e-2, abs=1e-7)
    assert np.isfinite(found.participation).all()


@pytest.mark.parametrize("solver", EVERY_SOLVER)
def test_an_iteration_limit_is_reported_with_its_gap(solver):
    case, optimum = solved_case("ball", True, ())
    found = lfnet.relax(case.values, **case.settings, solver=solver, max_iterations=2)
    assert (found.status, found.iterations) == ("iteration_limit", 2)
    assert found.lower_bound < optimum < found.objective


def test_participation_is_the_least_that_holds_the_filter():
    lead = np.random.default_rng(0).normal(size=(20, 2))
    values = np.c_[lead, 0.25 * lead[:, 0]]
    for solver in ("splitting", "cvxpy"):
        settings = {"order": 0, "max_leaders": 2, "target": 2, "solver": solver}
        found = lfnet.relax(values, domain=lfnet.Box(-0.5, 0.5), **settings)
        np.testing.assert_allclose(found.participation, [0.5, 0], atol=1e-4)
