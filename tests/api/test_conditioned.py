"""What is built on a fit holds in the data's own units, whatever was done to the columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import lfnet
from lfnet.analysis import effects
from tests.planted import links

both_models = pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
ROWS, NOISE = 1000, 0.3
TIMES = np.arange(ROWS)[:, None]


def planted(shape=lambda x: 0.8 * x, seed=0):
    """`b` is a `shape` of `a` two samples before, and `c` is noise."""
    shocks = np.random.default_rng(seed).normal(size=(ROWS + 2, 3))
    a = lfilter([0.87], [1, -0.5], shocks[:, 0])
    values = {"a": a[2:], "b": shape(a[:-2]) + NOISE * shocks[2:, 1], "c": shocks[2:, 2]}
    return pd.DataFrame(values)


def cycles(period=24):
    return 3 * np.sin(2 * np.pi * TIMES / period + [0, 1, 2])


def hourly(table):
    return table.set_axis(pd.date_range("2024-01-01", periods=len(table), freq="h"))


def rms(errors):
    return float(np.sqrt(np.nanmean(np.square(errors))))


# Each gives a table, and the function that turns it into units in which the noise is `NOISE`.
HABITS = {
    "cycles": lambda: (hourly(planted() + cycles()), np.asarray),
    "trends": lambda: (planted() + TIMES * [0.02, -0.01, 0.03], np.asarray),
    "skew": lambda: (np.exp(planted()), np.log),
    "counters": lambda: ((planted() + 6).cumsum() % 2000, np.asarray),
    "curve": lambda: (planted(np.square), np.asarray),
}


@both_models
@pytest.mark.parametrize("habit", HABITS)
def test_a_saved_fit_predicts_later_rows(fit, habit, tmp_path):
    table, units = HABITS[habit]()
    fitted = fit(table[:800])
    assert links(fitted.edges) == {("a", "b", 2)}
    loaded = lfnet.load_fit(fitted.save(tmp_path))
    assert loaded.summary() == fitted.summary()
    pd.testing.assert_frame_equal(loaded.predict(table), fitted.predict(table))
    errors = np.abs(units(loaded.predict(table)["b"][800:]) - units(table["b"][800:]))
    assert np.median(errors) < 1.25 * 0.674 * NOISE

    ahead = pd.concat(loaded.forecast(table[:end], 2, intervals=True) for end in range(800, 990, 8))
    truth = table.loc[ahead.index, "b"]
    assert truth.between(ahead["b_lower"], ahead["b_upper"]).mean() > 0.75
    assert np.median(np.abs(units(ahead["b"]) - units(truth))) < 2 * 0.674 * NOISE


@pytest.mark.parametrize("habit", HABITS)
def test_the_checks_find_the_link_again(habit):
    fitted = lfnet.fit_network(HABITS[habit]()[0])
    fitted = fitted.with_bootstrap(4).with_windows(500, 500).with_holdout()
    assert fitted.edges["frequency"].tolist() == [1]
    assert fitted.timeline.windows["leaders"].tolist() == ["a", "a"]
    assert fitted.held_out.errors["skill"].item() > 0.5


def test_windows_shorter_than_a_cycle_allow_for_it():
    noise = lfilter([0.7], [1, -0.7], np.random.default_rng(0).normal(size=(ROWS, 3)), axis=0)
    timeline = lfnet.fit_network(noise + 4 * cycles(100)).with_windows(120, 60).timeline
    assert len(timeline.links) <= 2


@both_models
@pytest.mark.parametrize("dated", [False, True])
def test_data_without_the_fitted_clock_finds_its_place_in_the_cycle(fit, dated):
    table = planted() + cycles(24 if dated else 37.3)
    fitted, later = fit(hourly(table[:800]) if dated else table[:800]), table[811:]
    anew = later.reset_index(drop=True)
    assert rms(fitted.predict(anew)["b"] - anew["b"]) < 1.3 * NOISE
    assert np.abs(fitted.forecast(anew[:100], 2)["b"] - anew["b"][100:102]).max() < 4 * NOISE


@both_models
def test_a_control_is_allowed_for_wherever_its_column_stands(fit, tmp_path):
    table = planted()
    weather = np.random.default_rng(1).normal(size=ROWS + 3)
    table += np.column_stack([weather[2:-1], 2 * weather[3:], weather[:-3]])
    table.insert(0, "weather", weather[3:])
    fitted = fit(table, controls=["weather"]).with_holdout().with_bootstrap(2)
    assert links(fitted.edges) == {("a", "b", 2)}
    assert fitted.edges["gain"].item() == pytest.approx(0.8, abs=0.1)
    assert "weather" not in {*fitted.ranking["signal"], *fitted.tests["source"]}
    assert fitted.held_out.errors["rmse"].item() == pytest.approx(NOISE, rel=0.2)
    loaded = lfnet.load_fit(fitted.save(tmp_path))
    assert rms(loaded.predict(table)["b"] - table["b"]) == pytest.approx(NOISE, rel=0.1)
    assert list(loaded.forecast(table)) == list(table)
    assert "weather  value, as a control" in loaded.summary()


@both_models
def test_the_curve_is_the_planted_one(fit, tmp_path):
    fitted = fit(planted(np.square))
    inner = fitted.curves.query("abs(value) < 2")
    assert inner["expected"].tolist() == pytest.approx((inner["value"] ** 2).tolist(), abs=0.2)
    assert "b falls by" in fitted.summary() and "and rises by" in fitted.summary()
    assert "The curve of a → b" in (fitted.save(tmp_path) / "report.html").read_text("utf-8")


@both_models
def test_predictions_far_outside_the_data_do_not_explode(fit):
    curved = planted(np.square)
    assert fit(curved).predict(curved * [100, 1, 1])["b"].abs().max() < 100 * curved["b"].max()
    skewed = planted().assign(b=lambda table: np.exp(2 * table["b"]))
    fitted = fit(skewed, scale=["b=log"])
    far = fitted.predict(skewed * [100, 1, 1])["b"]
    assert far.min() >= 0 and far.max() < 1e4 * skewed["b"].max()
    assert fitted.predict(skewed.assign(b=0.0))["b"][50:].notna().all()


def test_a_typo_is_named_and_spoils_no_score():
    table = planted()
    table.loc[900, "a"] = 123.45
    fitted = lfnet.fit_leaders(table).with_holdout()
    assert fitted.treatments.iloc[0].tolist() == ["a", "value", 1, "901"]
    for errors in (fitted.errors(table), fitted.held_out.errors):
        assert errors["rmse"].item() == pytest.approx(NOISE, rel=0.15)


def test_links_are_measured_once_and_only_when_read(monkeypatch):
    calls, measure = [], effects.responses
    monkeypatch.setattr(effects, "responses", lambda *a, **k: calls.append(a) or measure(*a, **k))
    fitted = lfnet.fit_leaders(planted())
    copy = pickle.loads(pickle.dumps(fitted))
    assert (fitted.leaders, len(calls)) == (["a"], 0)
    assert (len(fitted.edges), len(fitted.responses), len(calls)) == (1, 1, 1)
    pd.testing.assert_frame_equal(copy.edges, fitted.edges)
