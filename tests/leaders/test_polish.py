import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfnet.leaders.polish import polish, polished_values
from tests.leaders.truth import KINDS, random_case


@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(KINDS),
    coupled=st.booleans(),
    leaders=st.sets(st.integers(0, 3), min_size=1, max_size=2),
    samples=st.sampled_from([5, 14, 60]),
    radius=st.sampled_from([0.02, 0.4, 30.0]),
    noise=st.sampled_from([0.0, 0.3]),
)
def test_polishing_equals_cvxpy(seed, kind, coupled, leaders, samples, radius, noise):
    case = random_case(seed, kind, coupled, samples=samples, radius=radius, noise=noise, order=2)
    problem, leaders = case.problem(), tuple(leaders)
    value, filters = polish(problem, leaders)
    assert value == pytest.approx(case.polished(leaders), rel=1e-6, abs=1e-6)
    for column, target in enumerate(case.targets):
        for leader in leaders:
            assert target in leaders or case.holds(leader, target, filters[:, leader, column], 1)


def test_only_sets_above_the_cutoff_are_abandoned():
    case = random_case(0, "ball", True, signals=7)
    sets = [leaders for leaders in case.all_sets() if len(leaders) == 2]
    values = polished_values(case.problem(), sets)
    cutoff = np.median(values) * 1.001
    pruned = polished_values(case.problem(), sets, cutoff)
    np.testing.assert_allclose(pruned, np.where(values < cutoff, values, np.inf), rtol=1e-8)
    best = np.sort(polished_values(case.problem(), sets, keep=3))[:3]
    np.testing.assert_allclose(best, np.sort(values)[:3], rtol=1e-8)


def test_without_a_domain_polishing_is_least_squares():
    case = random_case(0, "ball", False, samples=40)
    case.values[:, 2] = 3 * case.values[:, 1]
    design = np.hstack([case.delayed(source) for source in (0, 1, 2)])
    wanted = case.values[case.order :, case.target]
    residual = wanted - design @ np.linalg.lstsq(design, wanted)[0]
    value, _ = polish(case.problem(domain=None, max_leaders=3), (0, 1, 2))
    assert value == pytest.approx(residual @ residual / 2)


def test_a_leader_may_skip_a_follower():
    case = random_case(4, "ball", False)
    subsets = [(), (0,), (2,), (0, 2)]
    value, _ = polish(case.problem(skip_links=True), (0, 2))
    assert value == pytest.approx(min(map(case.polished, subsets)), rel=1e-6)
    assert value < case.polished((0, 2))
