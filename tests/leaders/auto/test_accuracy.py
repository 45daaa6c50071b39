"""Planted leaders are found, and none are invented."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, lfilter

import lfnet
from lfnet.experiments.studies.generators.scenarios import Scenario
from lfnet.experiments.studies.leader_metrics import jaccard

KINDS = ["smooth", "delayed", "inertia", "bystanders", "mixed_units", "levels", "some_levels"]
CASES = [{"samples": 30, "snr_db": 20}, {"snr_db": 5}, *({"kind": kind} for kind in KINDS)]


def samples(count, **settings):
    scenario = Scenario(**settings)
    return [scenario.generate(np.random.default_rng(seed), "shared", None) for seed in range(count)]


@pytest.mark.parametrize("noise", ["followers", "all"])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_planted_leaders_are_found(fit, case, noise):
    scores = [jaccard(fit(s.series).leaders, s.leaders) for s in samples(5, noise=noise, **case)]
    assert np.mean(scores) >= 0.95


@pytest.mark.parametrize("kind", ["independent", "random_walks", "hidden_factor"])
def test_no_leader_is_invented(fit, kind):
    assert sum(bool(fit(sample.series).leaders) for sample in samples(20, kind=kind)) <= 1


@pytest.mark.parametrize("order", range(1, 9))
def test_the_order_is_found(fit, order):
    (sample,) = samples(1, order=order)
    found = fit(sample.series)
    assert (found.order, set(found.leaders)) == (order, set(sample.leaders))


def test_a_long_recording_of_noisy_leaders_keeps_the_order(fit):
    (sample,) = samples(1, samples=20_000, signals=12, noise="all")
    assert fit(sample.series).order == 2


def test_noisy_smooth_leaders_survive_chains_and_a_lower_order(fit):
    scores = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        leaders = lfilter(*butter(4, 0.2), rng.normal(size=(400, 4)), axis=0)
        followers = sum(np.roll(leaders, lag, 0) @ rng.normal(size=(4, 26)) for lag in range(3))
        clean = np.hstack([leaders, followers])[100:]
        found = fit(clean + 0.3 * clean.std(axis=0) * rng.normal(size=clean.shape))
        scores.append(jaccard(found.leaders, "0123"))
    assert np.mean(scores) >= 0.9


def test_followers_keep_only_their_own_leader(fit):
    (sample,) = samples(1, kind="groups", leaders=8, signals=40, snr_db=20)
    found = fit(sample.series)
    assert set(found.leaders) == set(sample.leaders)
    true = set(map(tuple, sample.links.to_numpy()))
    links = set(map(tuple, found.edges[["source", "target"]].to_numpy()))
    assert links <= true
    assert len(links) >= 0.9 * len(true)


@pytest.mark.parametrize(("noise", "least"), [("followers", 1), ("all", 0.9)])
def test_a_follower_that_resembles_its_leader_does_not_replace_it(fit, noise, least):
    cases = samples(20, kind="groups", noise=noise)
    assert np.mean([jaccard(fit(s.series).leaders, s.leaders) for s in cases]) >= least


def test_a_table_too_wide_to_try_every_candidate(fit):
    (sample,) = samples(1, signals=520, leaders=8, samples=120)
    assert set(fit(sample.series).leaders) == set(sample.leaders)


def test_bystanders_are_independent(fit):
    (sample,) = samples(1, kind="bystanders")
    involved = {*sample.links.source, *sample.links.target}
    assert set(fit(sample.series).independent) == set(sample.series.names) - involved


def test_copies_of_a_hidden_signal_move_together(fit):
    rng = np.random.default_rng(0)
    hidden = lfilter([1], [1, -0.9], rng.normal(size=500))
    found = fit(hidden[:, None] + rng.normal(size=(500, 10)) * np.linspace(0.1, 2, 10))
    assert (found.leaders, found.edges.empty) == ([], True)
    assert found.together == [list(map(str, range(10)))]


def test_chance_spikes_are_no_lead(fit):
    tables = [np.exp(1.3 * np.random.default_rng(s).normal(size=(300, 30))) for s in range(10)]
    assert sum(bool(fit(table).leaders) for table in tables) <= 1


def test_a_same_sample_crowd_does_not_outvote_a_lead(fit):
    rng = np.random.default_rng(0)
    crowd = rng.normal(size=(600, 1)) + rng.normal(size=(600, 12)) * np.linspace(0.05, 0.5, 12)
    table = pd.DataFrame(crowd).add_prefix("c")
    table["late"] = table["c9"].shift(2) + 0.2 * rng.normal(size=600)
    found = fit(table.dropna())
    assert found.edges[["source", "target", "lag"]].to_numpy().tolist() == [["c9", "late", 2]]


SHAPES = {
    "white": lambda noise: noise,
    "persistent": lambda noise: lfilter([1], [1, -0.9], noise),
    "walk": np.cumsum,
    "smooth": lambda noise: gaussian_filter1d(noise, 5),
}


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("lag", [2, 7, 20])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_delayed_copy(shape, lag, noise):
    rng = np.random.default_rng(0)
    a = pd.Series(SHAPES[shape](rng.normal(size=500)))
    b = 0.8 * a.shift(lag) + noise * a.std() * rng.normal(size=500)
    found = lfnet.fit_leaders(pd.DataFrame({"b": b, "a": a}).dropna())
    assert found.leaders == ["a"]
    assert found.edges[["source", "target", "lag"]].to_numpy().tolist() == [["a", "b", lag]]


def chain(length=9, rows=500):
    rng = np.random.default_rng(0)
    links = [rng.normal(size=rows)]
    for _ in range(length - 1):
        links.append(np.roll(links[-1], 1) + 0.5 * rng.normal(size=rows))
    return pd.DataFrame(np.transpose(links)).add_prefix("s")


def test_a_chain_is_traced_to_its_head(fit):
    found = fit(chain(), order=2)
    assert found.leaders == ["s0"]
    assert set(found.edges.target) == {"s1", "s2"}
    assert found.indirect == {f"s{k}": f"s{k - 1}" for k in range(3, 9)}
    assert len(fit(chain(), order=2, chains=False).leaders) > 1


def test_agents_of_different_widths(fit):
    rng = np.random.default_rng(0)
    lead = rng.normal(size=(300, 2))
    turned = np.roll(lead, 2, axis=0) @ [[0, 1], [-1, 0]] + 0.3 * rng.normal(size=(300, 2))
    speed = np.roll(lead.sum(axis=1), 1) + 0.3 * rng.normal(size=300)
    table = pd.DataFrame(np.c_[turned, speed, lead], columns=["bx", "by", "c", "ax", "ay"])
    found = fit(table, groups={"a": ["ax", "ay"], "b": ["bx", "by"]})
    assert found.leaders == ["a"]
    assert dict(zip(found.edges.target, found.edges.lag, strict=True)) == {"b": 2, "c": 1}
    taps = found.filters.set_index(["source", "target", "lag"]).coefficient
    assert taps["ay", "bx", 2] == pytest.approx(-1, abs=0.06)


def test_a_long_delay_in_a_recording_too_long_to_scan_whole(fit):
    lead, noise = np.random.default_rng(0).normal(size=(2, 45_000))
    found = fit(pd.DataFrame({"a": lead, "b": np.roll(lead, 25) + noise}))
    assert found.edges[["source", "target", "lag"]].to_numpy().tolist() == [["a", "b", 25]]
