"""Where the relaxation fits perfectly, neither the solver nor the signals' powers may choose."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

import lfnet
from lfnet.experiments.studies.leader_metrics import jaccard
from lfnet.leaders.methods.answer import solve
from lfnet.leaders.solvers.base import Pins
from lfnet.leaders.solvers.center import analytic_center
from tests.leaders.truth import paper_data, random_case


def center_by_cvxpy(case, pinned):
    """(taps, sources, targets) of the perfect fit with the largest product of slacks."""
    free = [m for m in case.sources if m not in pinned]
    caps = dict(zip(free, cp.Variable(len(free)), strict=True))
    slacks = [case.max_leaders - len(pinned) - sum(caps.values()), *(1 - c for c in caps.values())]
    filters, fits, cones = {}, [], []
    for n in (n for n in case.targets if n not in pinned):
        for m in case.sources:
            level, unit = 1 if m in pinned else cp.Variable(), cp.Variable(case.order + 1)
            slacks += [] if m in pinned else [caps[m] - level]
            for part in unit if case.boxed[m, n] else [unit]:
                # log(level^2 - |part|^2) = log(level) + log(level - |part|^2 / level)
                cones.append(cp.log(level) + cp.log(level - cp.sum(cp.quad_over_lin(part, level))))
            own = level * np.eye(case.order + 1)[0]
            filters[m, n] = own if m == n else level * case.center[m, n] + case.factor[m, n] @ unit
        fitted = sum(case.delayed(m) @ filters[m, n] for m in case.sources)
        fits.append(fitted == case.values[case.order :, n])
    cp.Problem(cp.Maximize(sum(map(cp.log, slacks)) + sum(cones)), fits).solve(cp.CLARABEL)
    return {pair: taps.value for pair, taps in filters.items()}


@pytest.mark.parametrize("kind", ["ball", "box", "ellipsoid", "flat"])
@pytest.mark.parametrize("coupled", [False, True])
@pytest.mark.parametrize("pinned", [(), (2,)])
def test_the_center_maximises_the_product_of_slacks(kind, coupled, pinned):
    case = random_case(0, kind, coupled, samples=4, radius=12.0)
    problem = case.problem()
    found = analytic_center(problem, Pins.of(problem, pinned, ()))
    for (m, n), taps in center_by_cvxpy(case, pinned).items():
        if m != n:
            np.testing.assert_allclose(found.filters[:, m, case.targets.index(n)], taps, atol=3e-3)


@pytest.mark.parametrize("coupled", [False, True])
def test_there_is_no_center_without_a_perfect_fit(coupled):
    problem = random_case(0, "ball", coupled).problem()
    assert analytic_center(problem, Pins.of(problem, (), ())) is None


@pytest.mark.parametrize("method", ["one_shot", "iterative_rounding", "rollout"])
@pytest.mark.parametrize("problem", ["single", "shared"])
@pytest.mark.parametrize("solver", ["cvxpy", "fcfwt_spg"])
def test_every_solver_rounds_a_perfect_fit_alike(method, problem, solver):
    sample, options = paper_data(0, problem, 4.0, signals=10, samples=8, leaders=3)
    ours, other = (
        solve(sample.series, replace(options, method=method, solver=name))
        for name in ("auto", solver)
    )
    assert ours.lower_bound == 0
    assert ours.leaders == other.leaders


def test_relax_reports_the_same_perfect_fit_on_any_solver():
    case = random_case(0, "ball", False, samples=4, radius=12.0)
    ours, other = (lfnet.relax(case.values, **case.settings, solver=s) for s in ("auto", "cvxpy"))
    np.testing.assert_allclose(ours.participation, other.participation, atol=1e-9)
    np.testing.assert_allclose(ours.filters, other.filters, atol=1e-9)


def mean_jaccard(radius, equal_power=False, **changes):
    trials = [
        paper_data(s, "single", radius, signals=31, equal_power=equal_power) for s in range(40)
    ]
    found = [solve(sample.series, replace(options, **changes)) for sample, options in trials]
    return np.mean([jaccard(f.leaders, t.leaders) for f, (t, _) in zip(found, trials, strict=True)])


def test_one_shot_gains_nothing_from_the_leaders_being_quiet():
    assert mean_jaccard(2.0, method="quietest") > 0.9
    raw = mean_jaccard(2.0, method="one_shot", solver="cvxpy", analytic_center=False)
    assert mean_jaccard(2.0, method="one_shot") == pytest.approx(raw, abs=0.12)


def test_equal_powers_hide_the_leaders_but_keep_them_findable():
    assert mean_jaccard(0.1, True, method="quietest") < 0.2
    assert mean_jaccard(0.1, True, method="rollout") > 0.9
