"""Both default fits on tables with the habits of real recordings, and on the recordings."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest

import lfnet
from lfnet.experiments.studies.generators.habits import Habit, Habits
from lfnet.experiments.studies.network_metrics import pairs
from lfnet.experiments.studies.recovery import average_precision

TABLES = 3


def outcomes(**settings):
    for seed in range(TABLES):
        sample = Habits(signals=5, **settings).generate(
            np.random.default_rng(seed), "network", None
        )
        table = pd.DataFrame(sample.series.values, sample.series.times)
        network, true = lfnet.fit_network(table), pairs(sample.links)
        lags = network.edges.merge(sample.links, on=["source", "target"], suffixes=("", "_true"))
        yield {
            "right_leaders": lfnet.fit_leaders(table).leaders == sample.leaders,
            "false_links": len(pairs(network.edges) - true),
            "recall": len(lags) / max(len(true), 1),
            "right_lags": (abs(lags["lag"] - lags["lag_true"]) <= lags["lag_true"] / 5).mean(),
            "nonlinear": (lags["shape"] == "nonlinear").mean(),
            "events": len(network.events),
            "significant": (network.tests["p_value"] < 0.05).mean(),
        }


def scorecard(**settings):
    rows = (pd.DataFrame(outcomes(habit=habit, **settings)).mean() for habit in get_args(Habit))
    return pd.DataFrame(rows, index=get_args(Habit))


def test_unrelated_signals_stay_unrelated():
    card = scorecard(followers=0)
    assert card["right_leaders"].mean() >= 0.95
    assert card["significant"].mean() <= 0.07
    assert card[["false_links", "events"]].mean().max() <= 0.15
    assert card[["false_links", "events"]].max(axis=None) <= 1


def test_links_show_through_every_habit():
    card = scorecard(followers=2)
    rates = card[["right_leaders", "recall", "right_lags"]]
    assert rates.mean().min() >= 0.95
    assert rates.min(axis=None) >= 0.6
    assert card[["false_links", "events"]].mean().max() <= 0.2


@pytest.mark.parametrize("shape", ["u", "wave", "dead_band"])
def test_links_through_curves(shape):
    means = pd.DataFrame(outcomes(shape=shape, followers=3)).mean()
    assert means[["right_leaders", "recall", "right_lags", "nonlinear"]].min() >= 0.6
    assert means["false_links"] <= 1


def fits(folder):
    table = lfnet.read_series(folder / "series.csv")
    return lfnet.fit_leaders(table), lfnet.fit_network(table)


@pytest.mark.parametrize("name", ["unrelated_hourly", "unrelated_monthly"])
def test_recordings_that_share_only_the_calendar(public_data, name):
    leaders, network = fits(public_data / name)
    assert (leaders.leaders, len(network.edges)) == ([], 0)
    assert any("share a cycle" in note for note in network.notes)


@pytest.mark.parametrize(
    "name", ["electricity_demand", "indoor_outdoor", "gas_furnace", "us_macro", "platoon_6cars"]
)
def test_recordings_with_a_known_direction(public_data, name):
    leaders, network = fits(public_data / name)
    truth = pd.read_csv(public_data / name / "truth.csv")
    assert pairs(network.edges) == pairs(truth)
    assert set(leaders.leaders) == set(truth["source"]) - set(truth["target"])


def test_gauges_are_ranked_along_their_rivers(public_data):
    scores = lfnet.fit_network(lfnet.read_series(public_data / "danube_gauges/series.csv")).scores
    truth = pairs(pd.read_csv(public_data / "danube_gauges/truth.csv"))
    scores = scores.stack()
    assert average_precision(scores.to_numpy(), scores.index.isin(truth)) >= 0.75


def test_a_plant_has_no_events_before_its_fault(public_data):
    table = lfnet.read_series(public_data / "plant_fault/series.csv")
    assert len(lfnet.fit_network(table.iloc[:160]).events) <= 3
