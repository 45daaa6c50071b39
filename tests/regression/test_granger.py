"""The tests of links, and their parts against plain least squares and direct sums."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, false_discovery_control

import lfnet
from lfnet.experiments.studies.generators.lorenz96 import Lorenz96
from lfnet.experiments.studies.network_metrics import pairs
from lfnet.experiments.studies.recovery import f1_score
from lfnet.regression.bic import lag_price
from lfnet.regression.cross_correlation import Scan
from lfnet.regression.granger.graph import q_values
from lfnet.regression.granger.regression import Regression, centred
from lfnet.regression.granger.stepwise import Stepwise

seeds = given(st.integers(0, 10**6))


def misfit(table, wanted):
    design = np.vstack([np.ones(wanted.shape[1]), table]).T
    left = wanted.T - design @ np.linalg.lstsq(design, wanted.T)[0]
    return np.linalg.slogdet(left.T @ left)[1]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_are_benjamini_and_hochbergs(p_values):
    assert q_values(np.array(p_values)) == pytest.approx(false_discovery_control(p_values))


@seeds
def test_trusted_groups_get_the_likelihood_ratio(seed):
    rng = np.random.default_rng(seed)
    table, groups = rng.normal(size=(6, 80)).cumsum(axis=0), [[0, 1], [4], [1, 2, 5]]
    wanted = table[:1] + rng.normal(size=(1, 80))
    found = Regression(table, wanted).test(groups, None, np.ones(3, dtype=bool))
    ratios = [misfit(np.delete(table, g, axis=0), wanted) - misfit(table, wanted) for g in groups]
    assert found.statistics == pytest.approx(73 * np.array(ratios), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("tails", ["gaussian", "heavy", "shared_variance"])
def test_robust_p_values_hold_their_level(tails):
    rng, p_values = np.random.default_rng(0), []
    for _ in range(300):
        both = rng.standard_t(2 if tails == "heavy" else 100, (5, 300))
        both *= np.exp(rng.normal(size=300)) if tails == "shared_variance" else 1
        found = Regression(both[1:], both[:1]).test([[0, 1], [2], [3]], None, np.zeros(3, bool))
        p_values += [*chi2.sf(found.statistics, found.freedoms)]
    assert 0.01 <= np.mean(np.array(p_values) < 0.05) <= 0.075


@given(st.integers(0, 10**6), st.integers(1, 2))
def test_no_single_change_improves_a_stepwise_choice(seed, width):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(9, 120)) + rng.normal(size=120)
    wanted = rng.normal(size=(width, 4)) @ table[:4] / 3 + rng.normal(size=(width, 120))
    stepwise = Stepwise(centred(np.vstack([table, wanted]), None), 1, width)
    nothing = np.zeros(8, dtype=bool)
    chosen = stepwise.select(rng.random(8) < 0.5, np.full(8, 6.0), [set()] * 8, set(), [], nothing)
    for term, other in enumerate(chosen ^ np.eye(8, dtype=bool)):
        change = misfit(table[[True, *other]], wanted) - misfit(table[[True, *chosen]], wanted)
        gain = (117 - chosen.sum()) * abs(change)
        assert gain > 5.99 if chosen[term] else gain < 6.01


@given(st.integers(0, 10**6), st.sampled_from([5, 40]))
def test_a_scan_equals_direct_sums_that_cross_no_join(seed, reach):
    """Few delays are scanned by matrix products, and many by transforms."""
    sources, errors = np.random.default_rng(seed).standard_t(3, size=(2, 3, 200))
    positions, lags = np.r_[:120, :80], np.arange(1, reach + 1)
    past = np.array([np.roll(sources, lag, axis=1) * (positions >= lag) for lag in lags])
    products = errors[:, None] * past[:, None]
    classical = np.outer(np.square(errors).sum(axis=1), np.square(sources).mean(axis=1))
    statistics = products.sum(axis=3) ** 2 / np.maximum(np.square(products).sum(axis=3), classical)
    expected = (statistics - lag_price(lags)[:, None, None]).max(axis=0)
    assert Scan(sources, positions, reach).best(errors).evidence == pytest.approx(
        expected, abs=1e-2
    )


def test_one_spike_after_another_is_no_evidence():
    table = np.zeros((400, 3))
    table[[100, 20, 117, 250, 300], [0, 1, 1, 1, 2]] = 1
    assert lfnet.fit_leaders(table).leaders == []
    assert lfnet.fit_network(table).edges.empty


def test_a_higher_false_discovery_rate_reports_more_links():
    values = np.random.default_rng(0).normal(size=(200, 12))
    values[1:, 6:] += 0.22 * values[:-1, :6]
    strict, lenient = (lfnet.fit_network(values, fdr=fdr) for fdr in (1e-4, 0.3))
    assert pairs(strict.edges) < pairs(lenient.edges)
    assert len(lenient.tests) == 12 * 11
    assert lenient.edges.merge(lenient.tests, on=["source", "target"])["q_value"].max() <= 0.3


def test_a_product_of_two_signals_is_a_link_from_each():
    found = []
    for seed in range(5):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(500, 5)), columns=[*"abcde"])
        table["c"] += (table["a"] * table["b"]).shift(1, fill_value=0)
        found.append(pairs(lfnet.fit_network(table).edges.query("shape == 'nonlinear'")))
        assert not len(lfnet.fit_network(table, nonlinear=False).edges.query("shape != 'linear'"))
    assert found.count({("a", "c"), ("b", "c")}) >= 4


@pytest.mark.parametrize("forcing", [10, 40])
def test_lorenz96(forcing):
    generator, scores = Lorenz96(signals=8, forcing=forcing), []
    for seed in range(3):
        sample = generator.generate(np.random.default_rng(seed), "network", None)
        found = pairs(lfnet.fit_network(sample.series.values).edges)
        scores.append(f1_score(found, pairs(sample.links)))
    assert np.mean(scores) >= 0.85


def test_lorenz96_solves_its_equation():
    generator = Lorenz96(signals=5, samples=200, interval=0.001, noise=0)
    x = generator.generate(np.random.default_rng(0), "network", None).series.values
    slopes = (np.roll(x, -1, axis=1) - np.roll(x, 2, axis=1)) * np.roll(x, 1, axis=1) - x + 10
    assert (x[2:] - x[:-2]) / 0.002 == pytest.approx(slopes[1:-1], abs=0.02)
