"""What is done to the columns before a fit, and the options that override it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import lfnet
from lfnet import memory
from lfnet.experiments.studies.generators.habits import Habits
from lfnet.experiments.studies.network_metrics import pairs
from lfnet.network.options import NetworkOptions
from lfnet.reading.prepare import as_series
from lfnet.regression.conditioning.prepared import Prepared

FITS = pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])


def prepared(values, **options):
    return Prepared.of(as_series(values), NetworkOptions(**options))


def noise(rows, columns, seed=0, memory=0.5):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(rows, columns)), 0)


@given(st.floats(5, 60), st.integers(0, 1000))
def test_a_period_is_found_without_a_clock(period, seed):
    waves = 3 * np.sin(2 * np.pi * np.arange(800)[:, None] / period + [0, 1, 2])
    cycle = prepared(noise(800, 3, seed) + waves).cycles[0]
    assert 1 / cycle.frequencies[0] == pytest.approx(period, rel=0.01)


@pytest.mark.parametrize(("habit", "samples"), [("annual_cycle", 130), ("daily_cycles", 300)])
def test_two_turns_of_a_calendar_cycle_make_no_links(habit, samples):
    generator, links = Habits(habit=habit, samples=samples, followers=0), 0
    for seed in range(10):
        series = generator.generate(np.random.default_rng(seed), "network", None).series
        links += len(lfnet.fit_network(pd.DataFrame(series.values, series.times)).edges)
    assert links <= 3


def test_plain_noise_is_left_alone():
    touched = [len(prepared(noise(400, 6, seed)).choices) > 2 for seed in range(60)]
    assert np.mean(touched) <= 0.1


def test_each_column_gets_its_own_scale():
    a, b, c, d = noise(600, 4).T
    table = pd.DataFrame(
        {"plain": a + 50, "skewed": np.exp(b), "total": (c + 9).cumsum() % 900, "d": d}
    )
    sampling = prepared(table).sampling
    assert [(scale.name, scale.transform) for scale in sampling.scales] == [("skewed", "log")]
    assert sampling.counters == ("total",)
    assert prepared(table, scale=["none"]).sampling.scales == ()
    assert prepared(table, scale=["none,plain=sqrt"]).sampling.scales[0].name == "plain"


def test_a_decay_between_showers_is_no_counter():
    rng = np.random.default_rng(0)
    showers = rng.gamma(1, size=(1000, 4)) * (rng.random((1000, 4)) < 0.03)
    assert prepared(lfilter([1], [1, -0.6], showers, 0)).sampling.counters == ()


def test_none_stands_for_an_options_default():
    assert NetworkOptions(cycles=None, scale=None, fdr=None).given() == {}


def test_a_spike_is_an_outlier_only_if_nothing_answers_it():
    values = noise(500, 3)
    values[100, 0] = values[300, 1] = values[302, 2] = 80
    values[400:460, 0] = values[400, 0]
    repairs = prepared(values).repairs
    assert (repairs.outliers, repairs.stuck) == ([(0, 100, 101)], [(0, 401, 460)])
    assert prepared(values, clean=False).repairs.outliers == []


def test_a_step_is_no_trend_and_a_slope_is_no_event():
    events = []
    for seed in range(10):
        values = (
            noise(600, 2, seed, memory=0)
            + np.c_[2.0 * (np.arange(600) >= 250), np.arange(600) / 90]
        )
        events.append(lfnet.fit_network(values).events["signal"].tolist())
    assert events.count(["0"]) >= 8


@FITS
def test_a_control_explains_a_common_cause_away(fit):
    weather, early, late = noise(600, 3, memory=0).T
    table = pd.DataFrame({"weather": weather, "a": np.roll(weather, 1) + early / 2})
    table["b"] = np.roll(weather, 3) + late / 2
    assert pairs(fit(table[["a", "b"]]).edges) == {("a", "b")}
    controlled = fit(table, controls=["weather"])
    assert controlled.edges.empty
    assert pairs(controlled.tests) == {("a", "b"), ("b", "a")}


@FITS
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cycles": ["fortnightly"]}, "is no cycle"),
        ({"cycles": ["24h"]}, "needs dates"),
        ({"cycles": ["1"]}, "shorter than two samples"),
        ({"scale": ["0=log"]}, "both signs"),
        ({"scale": ["cube"]}, "unknown scale"),
        ({"controls": ["0", "1"]}, "fewer than two signals"),
    ],
)
def test_refusals(fit, options, message):
    with pytest.raises(lfnet.InputError, match=message):
        fit(noise(100, 3), **options)


@FITS
def test_a_table_too_large_for_the_memory_is_refused(fit, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1.1e9)
    with pytest.raises(lfnet.InputError, match="GB of memory"):
        fit(noise(30, 1500), cycles=["none"])
