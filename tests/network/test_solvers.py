"""Both solvers of (7), against the problem as the paper prints it."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfnet.network.options import SOLVERS
from lfnet.network.solvers import interior
from lfnet.network.solvers.certificate import certify
from lfnet.network.solvers.problem import NodeProblem, Weights
from lfnet.network.solvers.sparsest import sparsest_input

TOL = 1e-6
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def random_case(seed, bound, rows=40, links=5, runs=1, smooth=0):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 4, links)
    design = rng.normal(size=(rows, widths.sum()))
    for _ in range(smooth):
        design = design.cumsum(axis=0)
    design /= design.std(axis=0)
    jump = np.arange(rows) > rows / 2
    target = design[:, :2].sum(axis=1) + jump + 0.2 * rng.normal(size=rows)
    return target, design, widths, np.full(rows, float(bound)), np.arange(rows) * runs // rows


def random_weights(seed, problem):
    rng = np.random.default_rng(seed)
    sizes = len(problem.widths), len(problem.changes)
    return Weights(*(10 ** rng.uniform(-3, 0, size) for size in sizes))


def as_printed(target, design, widths, bound, runs, weights):
    taps, level = cp.Variable(design.shape[1]), cp.Variable(len(target))
    ends = widths.cumsum()
    norms = cp.hstack([cp.norm(taps[a:b]) for a, b in zip(ends - widths, ends, strict=True)])
    steps = cp.diff(level)[np.flatnonzero(np.diff(runs) == 0)]
    cost = weights.links @ norms + weights.steps @ cp.abs(steps)
    program = cp.Problem(cp.Minimize(cost), [cp.abs(design @ taps + level - target) <= bound])
    return program.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("bound", [0, 0.1, 0.6, 50])
@pytest.mark.parametrize(
    "shape", [{}, {"runs": 3}, {"rows": 12, "links": 12}, {"rows": 150}, {"smooth": 3}], ids=str
)
def test_the_optimum_is_that_of_the_printed_problem(solver, bound, shape):
    case = random_case(1, bound, **shape)
    problem = NodeProblem.of(*case)
    weights = random_weights(2, problem)
    optimum = as_printed(*case, weights)
    solution = SOLVERS[solver].load()(problem, weights, TOL, None)
    assert solution.objective == pytest.approx(optimum, rel=1e-5, abs=1e-8)
    assert solution.lower_bound <= optimum + 1e-8
    assert solution.gap <= TOL
    assert np.abs(solution.noise).max() <= bound


@given(st.integers(0, 10**6), st.sampled_from([0, 1e-9, 0.05, 0.5, 2]), st.integers(1, 3))
def test_a_misleading_previous_round_changes_nothing(seed, bound, runs):
    problem = NodeProblem.of(*random_case(seed, bound, rows=90, links=8, runs=runs))
    previous = interior.solve(problem, random_weights(seed, problem), TOL)
    weights = random_weights(seed + 1, problem)
    cold, warm = (interior.solve(problem, weights, TOL, start) for start in (None, previous))
    assert max(cold.gap, warm.gap) <= TOL
    assert warm.objective == pytest.approx(cold.objective, rel=3 * TOL, abs=1e-11)


@given(st.integers(0, 10**6))
def test_any_guess_brackets_the_optimum(seed):
    problem, rng = NodeProblem.of(*random_case(seed, 0.3, runs=2)), np.random.default_rng(seed)
    weights = random_weights(seed, problem)
    best = interior.solve(problem, weights, TOL)
    parts = best.coefficients, best.noise, best.prices
    guess = certify(problem, weights, *(p * rng.normal(1, 0.05, len(p)) for p in parts))
    assert guess.lower_bound <= best.objective
    assert guess.objective >= best.lower_bound


@pytest.mark.parametrize("bound", [0, 0.1])
@pytest.mark.parametrize("fault", ["zero target", "zero source", "repeated source", "exact fit"])
def test_degenerate_data(fault, bound):
    target, design, widths, *rest = random_case(3, bound)
    if fault == "zero target":
        target[:] = 0
    if fault == "zero source":
        design[:, : widths[0]] = 0
    if fault == "repeated source":
        design[:] = design[:, :1]
    if fault == "exact fit":
        target = design[:, 0].copy()
    problem = NodeProblem.of(target, design, widths, *rest)
    weights = random_weights(4, problem)
    optimum = as_printed(target, design, widths, *rest, weights)
    first = interior.solve(problem, weights, TOL)
    for solution in first, interior.solve(problem, weights, TOL, first):
        assert solution.objective == pytest.approx(optimum, rel=1e-5, abs=1e-8)
        assert solution.gap <= TOL
        assert all(np.isfinite(part).all() for part in solution)


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_the_value_scales_with_the_target(scale):
    problem = NodeProblem.of(*random_case(5, 0.3))
    scaled = problem._replace(changes=scale * problem.changes, bound=scale * problem.bound)
    weights = random_weights(5, problem)
    plain, other = (interior.solve(each, weights, TOL) for each in (problem, scaled))
    assert other.objective == pytest.approx(scale * plain.objective, rel=3 * TOL)


def test_at_the_iteration_limit_the_gap_is_true(monkeypatch):
    case = random_case(6, 0.1)
    problem = NodeProblem.of(*case)
    weights = random_weights(6, problem)
    monkeypatch.setattr(interior, "MAX_ITERATIONS", 3)
    solution = interior.solve(problem, weights, TOL)
    assert solution.gap > TOL
    assert solution.lower_bound < as_printed(*case, weights) < solution.objective


@given(seed=st.integers(0, 10**6), bound=st.sampled_from([0.05, 0.5, 9]), runs=st.integers(1, 3))
def test_the_input_chosen_among_ties_is_optimal_and_the_same_from_both_solvers(seed, bound, runs):
    problem = NodeProblem.of(*random_case(seed, bound, runs=runs))
    costs = np.random.default_rng(seed).choice([0.2, 0.5], len(problem.changes))
    weights = Weights(np.ones(len(problem.widths)), costs)
    ours, theirs = (
        sparsest_input(problem, weights, SOLVERS[name].load()(problem, weights, 1e-9, None))
        for name in ("auto", "cvxpy")
    )
    assert ours.gap <= TOL
    np.testing.assert_allclose(ours.steps, theirs.steps, atol=2e-3)
