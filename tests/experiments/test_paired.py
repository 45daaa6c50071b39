"""Paired statistics, against SciPy and against their error rates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lfnet.experiments.results.paired import holm, paired_difference


@given(st.integers(0, 10**6), st.integers(4, 60))
def test_the_interval_and_p_value_are_scipys(seed, count):
    first, second = np.random.default_rng(seed).normal(size=(2, count))
    first[0], second[1] = np.nan, np.inf
    expected, found = stats.ttest_rel(first[2:], second[2:]), paired_difference(first, second)
    assert found.count == count - 2
    assert found[1:4] == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_differences_without_spread():
    values = np.array([0.1, 0.7, 0.3])
    assert paired_difference(values, values * (1 + 1e-14)) == (0, 0, 0, 1, 3)
    assert paired_difference(values + 1, values).p_value == stats.binomtest(3, 3).pvalue
    assert np.isnan(paired_difference([1], [0])[1:4]).all()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_the_step_down_rule(p_values):
    expected = [
        min(1, max(q * sum(r >= q for r in p_values) for q in p_values if q <= p)) for p in p_values
    ]
    np.testing.assert_allclose(holm([*p_values, np.nan]), [*expected, np.nan])


def test_equal_methods_are_seldom_told_apart_on_a_discrete_metric():
    rng = np.random.default_rng(0)
    scores = rng.choice([1 / 3, 0.6, 1.0], p=[0.1, 0.2, 0.7], size=(30, 2000, 5))
    p_values = paired_difference(scores[..., 1:], scores[..., :1]).p_value
    assert 0.03 < (p_values < 0.05).mean() < 0.07
    assert np.mean([(holm(family) < 0.05).any() for family in p_values]) < 0.06
