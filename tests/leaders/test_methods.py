from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lfnet
from lfnet.leaders.methods.answer import solve
from lfnet.leaders.methods.selection import Relaxer
from lfnet.leaders.options import METHODS, LeaderOptions
from lfnet.leaders.polish import polished_values
from lfnet.leaders.solvers.base import Goal
from lfnet.leaders.solvers.splitting import Splitting
from lfnet.series.series import Series
from tests.leaders.truth import KINDS, paper_data, random_case

SEARCHES = [name for name in METHODS if name not in ("auto", "true_leaders", "relaxation")]


def run(case, method, **options):
    options = {"method": method, "intercept": False} | case.settings | options
    return solve(Series.of(case.values), LeaderOptions(**options))


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("coupled", [False, True])
def test_every_method_reports_its_own_sets_polished_value(method, coupled):
    case = random_case(5, "ellipsoid", coupled, signals=6)
    found = run(case, method, required=[3], forbidden=[2])
    assert "3" in found.leaders and "2" not in found.leaders
    assert len(found.leaders) == 2 or method == "exact"
    assert found.objective == pytest.approx(case.polished(tuple(map(int, found.leaders))), 1e-6)
    assert (found.lower_bound or 0) <= found.objective
    assert (found.status == "optimal") == (method == "exact")


@pytest.mark.parametrize("voting", [False, True])
@pytest.mark.parametrize("method", sorted(set(SEARCHES) - {"rxn", "smp", "quietest"}))
def test_planted_leaders_are_found(method, voting):
    sample, options = paper_data(0, "shared", 0.2, signals=12, leaders=2)
    found = solve(sample.series, replace(options, method=method, voting=voting))
    assert found.leaders == sample.leaders


@pytest.mark.parametrize("method", ["one_shot", "iterative_rounding", "rollout"])
@pytest.mark.parametrize("solver", ["cvxpy", "fcfwt_spg"])
@pytest.mark.parametrize("problem", ["single", "shared"])
def test_heuristics_choose_alike_on_any_solver(method, solver, problem):
    sample, options = paper_data(1, problem, 0.3, signals=8, leaders=3)
    fast = solve(sample.series, replace(options, method=method))
    other = solve(sample.series, replace(options, method=method, solver=solver, tol=1e-3))
    assert other.leaders == fast.leaders


@given(seed=st.integers(0, 10**6), coupled=st.booleans())
def test_rollout_and_swap_never_lose_to_one_shot(seed, coupled):
    case = random_case(seed, "ball", coupled, signals=8, radius=1.0, noise=1.0)
    ceiling = run(case, "one_shot", max_leaders=3).objective * (1 + 1e-8)
    assert run(case, "rollout", max_leaders=3).objective <= ceiling
    assert run(case, "swap", max_leaders=3).objective <= ceiling


@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from([*KINDS, None]),
    coupled=st.booleans(),
    count=st.integers(1, 4),
    samples=st.sampled_from([12, 80]),
    noise=st.sampled_from([0.1, 3.0]),
    skip_links=st.booleans(),
)
def test_exact_equals_brute_force(seed, kind, coupled, count, samples, noise, skip_links):
    case = random_case(seed, kind or "ball", coupled, signals=9, samples=samples, noise=noise)
    case.max_leaders, case.domain = count, kind and case.domain
    problem = case.problem(skip_links=skip_links)
    values = sorted(polished_values(problem, [leaders])[0] for leaders in case.all_sets())
    found = run(case, "exact", skip_links=skip_links)
    assert found.status == "optimal"
    assert found.objective == pytest.approx(values[0], rel=1e-7)
    assert found.lower_bound == pytest.approx(values[0], rel=1e-7)
    close = [value for value in values[1:4] if value < 1.25 * values[0]]
    assert [value for _, value in found.selection.runners_up][: len(close)] == pytest.approx(close)


@pytest.mark.parametrize(
    ("problem", "radius", "samples"), [("single", 1, 12), ("shared", 0.5, 12), ("shared", 9, 70)]
)
def test_exact_equals_brute_force_where_subtrees_are_pruned(problem, radius, samples):
    sample, options = paper_data(2, problem, radius, signals=18, leaders=5, samples=samples)
    found = solve(sample.series, replace(options, method="exact"))
    sets = list(combinations(range(len(found.problem.sources)), 5))
    assert found.objective == pytest.approx(polished_values(found.problem, sets, keep=1).min())


def test_exact_takes_fewer_leaders_when_more_would_hurt():
    case = random_case(0, "point", False, noise=0.0)
    assert run(case, "exact", max_leaders=4).leaders == ["0", "1"]


def test_a_time_limit_leaves_a_valid_bound():
    sample, options = paper_data(0, "shared", 0.5, signals=12, leaders=3, snr_db=5)
    best = solve(sample.series, replace(options, method="exact"))
    hurried = solve(sample.series, replace(options, method="exact", time_limit=0))
    assert hurried.status == "time_limit"
    assert 0 < hurried.lower_bound < best.objective <= hurried.objective * (1 + 1e-9)


@pytest.mark.parametrize("method", SEARCHES)
def test_column_order_does_not_break_ties(method):
    case = random_case(3, "ball", False, signals=8, samples=40)
    table = pd.DataFrame(case.values, columns=list("abcdefgh"))
    settings = {"order": 1, "max_leaders": 3, "domain": lfnet.Box(-0.05, 0.05), "target": "h"}
    forward = lfnet.fit_leaders(table, method=method, **settings)
    backward = lfnet.fit_leaders(table.iloc[:, ::-1], method=method, **settings)
    assert sorted(forward.leaders) == sorted(backward.leaders)


@pytest.mark.parametrize("samples", [12, 200])
def test_filters_and_intercepts_are_in_the_datas_units(samples):
    lead, other = np.random.default_rng(0).normal(size=(2, samples))
    table = pd.DataFrame({"a": lead + 1e4, "b": 0.8 * np.roll(lead, 2) + 7, "c": other})
    fit = lfnet.fit_leaders(table, order=2, max_leaders=1, target="b", method="exact")
    assert fit.edges[["source", "target", "lag"]].to_numpy().tolist() == [["a", "b", 2]]
    np.testing.assert_allclose(fit.filters["coefficient"], [0, 0, 0.8], atol=1e-6)
    assert fit.model.equations[0].intercept == pytest.approx(7 - 0.8e4)


def test_the_default_fit_supplies_what_a_method_is_not_told():
    sample, _ = paper_data(0, "shared", 0.5, signals=12, leaders=2, samples=200)
    fit = lfnet.fit_leaders(sample.series, method="exact")
    assert (fit.leaders, fit.order) == (sample.leaders, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_leaders": 9}, "only 4 signals can lead"),
        ({"order": 14, "domain": lfnet.Ball(0, 1)}, "0 usable rows"),
        ({"order": 3}, "with 5 signals and order 3"),
        ({"domain": None}, "needs a domain"),
        ({"domain": lfnet.Box(1, -1)}, "lower bound is above"),
        ({"domain": lfnet.Ellipsoid(0, [[1, 2], [2, 1]])}, "negative eigenvalue"),
        ({"domain": lfnet.Ellipsoid(0, [[1, 0.5], [0, 1]])}, "symmetric"),
        ({"required": [4]}, "and the target"),
        ({"required": [0, 1, 2]}, "3 leaders are required"),
        ({"voting": True}, "leave out the target"),
        ({"skip_links": True}, "needs the method swap or exact"),
        ({"solver": "fcfw_spgg"}, "did you mean 'fcfw_spg'"),
        ({"order": 1.5}, "whole number"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(lfnet.InputError, match=message):
        run(random_case(0, "ball", False), "rollout", **options)


@pytest.mark.parametrize("seed", range(3))
def test_rxn_does_not_leave_a_perfect_fit_to_the_solver(seed):
    sample, options = paper_data(seed, "single", 0.5)
    ours, reference = (
        solve(sample.series, replace(options, method="rxn", solver=solver)).leaders
        for solver in ("splitting", "cvxpy")
    )
    assert ours == reference


@pytest.mark.parametrize("solver", ["fcfw_napg", "fcfw_spg", "fcfwt_napg", "fcfwt_spg"])
@pytest.mark.parametrize("radius", [0.1, 0.5, 1.0])
def test_corrective_solvers_certify_the_papers_size_by_default(solver, radius):
    sample, options = paper_data(1, "single", radius)
    found = solve(sample.series, replace(options, method="relaxation", solver=solver))
    assert found.status == "optimal"


@given(seed=st.integers(0, 10**6), pinned=st.sets(st.integers(0, 3), min_size=1, max_size=2))
def test_pins_rule_out_no_set_that_completes_them(seed, pinned):
    """A pinned leader need not reach the signals that come to lead beside it."""
    case = random_case(seed, "ball", True, signals=7, radius=0.05, noise=0.05)
    case.max_leaders = len(pinned) + 1
    problem = case.problem()
    sets = [leaders for leaders in case.all_sets() if pinned <= set(leaders)]
    best = min(polished_values(problem, [leaders])[0] for leaders in sets) * (1 + 1e-7)
    assert Splitting(problem).solve(Goal(above=best), tuple(pinned)).status != "beaten"
    relaxer = Relaxer(replace(problem, required=tuple(pinned)), LeaderOptions())
    assert relaxer.rounded((), relaxer.root()).lower_bound <= best


def test_hopeless_pins_are_abandoned():
    problem = random_case(0, "ball", True, signals=12, radius=0.05, noise=0.05).problem()
    best = polished_values(problem, [(0, 1)])[0]
    assert Splitting(problem).solve(Goal(above=best), (5,)).status == "beaten"


@pytest.mark.parametrize("method", ["smp", "csmp", "swap", "exact"])
@pytest.mark.parametrize("coupled", [False, True])
@pytest.mark.parametrize("samples", [9, 60])
def test_free_filters_find_a_leader_of_any_size(method, coupled, samples):
    case = random_case(1, "ball", coupled, samples=samples, noise=0.01)
    case.domain, case.values[:, 0] = None, case.values[:, 0] * 1e-20
    small = run(case, method)
    case.values[:, 0] *= 1e-180
    tiny = run(case, method)
    assert (tiny.leaders, tiny.objective) == (small.leaders, pytest.approx(small.objective))
    np.testing.assert_allclose(tiny.filters[:, 0, -1] / 1e180, small.filters[:, 0, -1], 1e-6)


@pytest.mark.parametrize(
    ("shape", "options"),
    [((6000, 5), {"order": 1000}), ((300, 300), {"order": 2, "solver": "cvxpy"})],
)
def test_sizes_that_would_exhaust_memory_are_refused(shape, options):
    values = np.random.default_rng(0).normal(size=shape)
    with pytest.raises(lfnet.InputError, match="GB"):
        lfnet.relax(values, max_leaders=2, domain=lfnet.Ball(0, 1), **options)


def test_truncation_certifies_the_coupled_problem_of_the_papers_size():
    sample, options = paper_data(0, "shared", 0.5)
    found = solve(sample.series, replace(options, method="relaxation", solver="fcfwt_spg"))
    assert found.status == "optimal"
