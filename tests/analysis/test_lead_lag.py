import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import lfnet
from lfnet.analysis.fitted import FittedData
from lfnet.analysis.lead_lag import MOST_SIGNALS, timing
from lfnet.reading.prepare import as_series
from lfnet.regression.model import LinearModel
from lfnet.series.step import Step


def compared(values):
    series = as_series(values)
    return timing(FittedData(LinearModel(series.names, ()), series), Step())


def shifted(signal, lags):
    """Copies delayed by fractions of a sample, without the rows that wrapped around."""
    turns = 2j * np.pi * np.fft.rfftfreq(len(signal))
    return np.fft.irfft(np.fft.rfft(signal) * np.exp(-np.outer(lags, turns))).T[50:-50]


@pytest.mark.parametrize("tails", [3, 100])
def test_intervals_cover_a_fractional_lag(tails):
    covered = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        signal, *noise = lfilter([1], [1, -0.6], rng.standard_t(tails, (3, 700)))
        lag = rng.uniform(1, 5)
        (pair,) = compared(
            shifted(signal, [0, lag]) + 0.7 * np.transpose(noise)[100:]
        ).pairs.itertuples()
        assert (pair.first, pair.second, pair.lag) == ("0", "1", pytest.approx(lag, abs=0.5))
        covered.append(pair.lag_lower <= lag <= pair.lag_upper)
    assert 0.85 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=(300, 8)).cumsum(axis=0),
        lambda rng: rng.lognormal(0, 2, (300, 8)),
        lambda rng: rng.normal(size=(300, 8)) + 3 * np.sin(np.arange(300)[:, None] / 4 + range(8)),
    ],
    ids=["walks", "spikes", "a shared cycle"],
)
def test_unrelated_signals_make_no_pairs(make):
    assert (
        sum(len(compared(make(np.random.default_rng(seed))).pairs) > 0 for seed in range(40)) <= 2
    )


def test_the_ranking_has_the_planted_leads_and_keeps_groups_apart():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 1100))
    values = np.hstack([shifted(first, [2.5, 0, 0.5]) * [1, 1, -1], shifted(second, [0, 4])])
    ranking = compared(values + 0.3 * rng.normal(size=values.shape)).ranking
    groups = {tuple(group["signal"]): list(group["lead"]) for _, group in ranking.groupby("group")}
    assert groups[("1", "2", "0")] == pytest.approx([1, 0.5, -1.5], abs=0.06)
    assert groups[("3", "4")] == pytest.approx([2, -2], abs=0.06)


def test_too_many_signals_are_cut_down_with_a_note():
    result = compared(np.random.default_rng(0).normal(size=(60, MOST_SIGNALS + 5)))
    assert f"the {MOST_SIGNALS} " in result.notes[0]


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_tracks_are_ranked_by_their_headings(fit):
    rng = np.random.default_rng(0)
    turning = lfilter([0.1], [1, -1.7, 0.71], rng.normal(size=900))
    angles = shifted(turning, [3, 0, 1.5]) + 0.1 * rng.normal(size=(800, 3))
    moves = {
        f"{n}_{axis}": f(angles[:, k])
        for k, n in enumerate("abc")
        for axis, f in (("x", np.cos), ("y", np.sin))
    }
    table = pd.DataFrame(moves).cumsum()
    ranking = fit(table, groups="prefix").ranking
    assert ranking["signal"].tolist() == ["b", "c", "a"]
    assert ranking["lead"].tolist() == pytest.approx([1.5, 0, -1.5], abs=0.5)
    assert any("--group prefix" in note for note in fit(table[:200]).notes)


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_the_pigeons_and_the_platoon(fit, public_data):
    flock = fit(lfnet.read_series(public_data / "pigeon_flock/series.csv"), groups="prefix")
    assert set(flock.ranking["signal"][:3]) == {"A", "M", "G"}
    platoon = fit(lfnet.read_series(public_data / "platoon_6cars/series.csv"))
    assert platoon.ranking["signal"].tolist() == [f"car{number}" for number in range(1, 7)]


def test_a_sluggish_response_to_showers_is_dated_by_its_start():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        rain = (rng.random(3000) < 0.05) * rng.lognormal(0, 1.2, 3000)
        soil = lfilter([1], [1, -0.97], np.roll(rain, 3) + 0.2 * rng.normal(size=3000))
        (pair,) = compared(np.column_stack([rain, soil])).pairs.itertuples()
        assert (pair.first, pair.lag) == ("0", pytest.approx(3, abs=0.2))


def test_intervals_cover_the_lag_of_a_signal_that_is_sampled_coarsely():
    covered = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        fine, lag = lfilter([0.2], [1, -1.45, 0.51], rng.normal(size=3100)), rng.integers(10, 40)
        later = np.roll(fine, lag)[100::5] + 0.5 * rng.normal(size=600)
        (pair,) = compared(np.column_stack([fine[100::5], later])).pairs.itertuples()
        covered.append(pair.lag_lower <= lag / 5 <= pair.lag_upper)
    assert 0.82 <= np.mean(covered) <= 0.97
