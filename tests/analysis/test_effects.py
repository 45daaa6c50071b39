import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

import lfnet
from lfnet.analysis.matching import matched, smooth_span
from lfnet.analysis.responses import Regressand, Response, echo, responses
from lfnet.regression.model import Equation
from lfnet.series.series import Series
from tests.planted import pair

both_models = pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])

# A dead time of 3, a peak at 5 and a gain of -2.5.
TAPS, MEMORY = np.array([0, 0, 0, -0.3, -0.4, -0.55]), np.array([1, -0.5])


def furnace(seed=0, rows=1500, noise=0.1):
    gas, shocks = np.random.default_rng(seed).normal(size=(2, rows))
    heat = lfilter(TAPS, MEMORY, gas) + noise * lfilter([1], MEMORY, shocks)
    return pd.DataFrame({"gas": gas, "heat": heat}, pd.Index(np.arange(rows) / 10, name="seconds"))


@both_models
def test_onset_peak_delay_and_gain(fit):
    result = fit(furnace())
    (link,) = result.edges.itertuples()
    assert (link.onset, link.lag, link.delay) == (3, 5, 0.5)
    assert 4.5 <= link.lag_lower <= 5 <= link.lag_upper <= 5.5
    assert link.gain == pytest.approx(-2.5, abs=0.05)
    assert "0.5 seconds" in result.answer and "lowers heat by 2." in result.summary()
    response = result.response("gas", "heat")
    truth = lfilter(TAPS, MEMORY, np.eye(len(response))[0])
    np.testing.assert_allclose(response["impulse"], truth, atol=0.02)
    assert response["step"].iloc[-1] == pytest.approx(link.gain)
    with pytest.raises(lfnet.InputError, match="no link from 'heat' to 'gas'"):
        result.response("heat", "gas")


@both_models
def test_the_gain_follows_the_units_and_nothing_else_does(fit):
    plain, scaled = (fit(furnace() * units).edges.iloc[0] for units in ([1, 1], [1e-60, -1e40]))
    assert scaled["gain"] == pytest.approx(-1e100 * plain["gain"], rel=1e-3)
    assert (scaled["lag"], scaled["adds"]) == (plain["lag"], pytest.approx(plain["adds"], abs=1e-3))


def test_adds_is_the_partial_r_squared():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 4001))
    table = pd.DataFrame({"a": a[1:], "b": b[1:], "c": 2 * a[:-1] + 0.5 * b[:-1] + noise[1:]})
    edges = lfnet.fit_network(table).edges
    assert edges["source"].tolist() == ["a", "b"]
    assert edges["adds"].tolist() == pytest.approx([4 / 5, 0.25 / 1.25], abs=0.025)


def test_the_papers_methods_keep_their_filters():
    settings = {"order": 2, "max_leaders": 1, "domain": lfnet.Box(-0.5, 0.5), "target": "b"}
    fit = lfnet.fit_leaders(pair(), method="rollout", **settings)
    assert fit.response("a", "b")["impulse"][:3].tolist() == pytest.approx(
        fit.filters["coefficient"]
    )
    assert fit.edges["delay"].item() == pd.Timedelta(days=2)


def test_a_response_at_once_is_not_called_lag_0():
    a, noise = np.random.default_rng(0).normal(size=(2, 501))
    table = pd.DataFrame({"a": a[1:], "b": a[1:] + 0.6 * a[:-1] + 0.1 * noise[1:]})
    fit = lfnet.fit_leaders(table, method="swap", order=1, max_leaders=1, target="b")
    assert fit.edges["lag"].item() == 0
    assert "by less than 1 sample" in fit.answer and "lag 0" not in fit.summary()


@pytest.mark.parametrize("memory", [[1], [1, -0.9], [1, -1.2, 0.5], [1, 0, 0, 0.7]])
def test_the_echo_is_the_impulse_response_of_the_own_past(memory):
    tail, fades = echo(np.array(memory, float), 10_000)
    np.testing.assert_allclose(tail, lfilter([1], memory, np.eye(len(tail))[0]), atol=1e-12)
    assert fades and tail.sum() == pytest.approx(1 / sum(memory), rel=0.01)
    assert not echo(np.array([1, -1.5]), 10_000)[1]


@pytest.mark.parametrize("tails", [3, 100])
def test_intervals_and_bands_cover_a_broad_response(tails):
    lags, covered = np.arange(1, 16), []
    bump = 0.25 * np.exp(-(((lags - 8) / 4) ** 2))
    equation = Equation(1, np.zeros(15, np.intp), lags, np.zeros(15))
    for seed in range(300):
        source, noise = np.random.default_rng(seed).standard_t(tails, (2, 1000))
        series = Series.of(np.column_stack([source, lfilter([0, *bump], 1, source) + noise]))
        regressand = Regressand(series, 1, np.empty((0, 1000)), None)
        found = responses(regressand, equation, 1, refine=True)[0]
        table = found.table()
        bounds = [
            (found.lag_lower, 8, found.lag_upper),
            (table["impulse_lower"][8], 0.25, table["impulse_upper"][8]),
            (table["step_lower"].iloc[-1], bump.sum(), table["step_upper"].iloc[-1]),
        ]
        covered.append([lower <= truth <= upper for lower, truth, upper in bounds])
    assert np.mean(covered, axis=0) == pytest.approx([0.91] * 3, abs=0.065)


@both_models
def test_the_gas_furnace(fit, public_data):
    (link,) = fit(lfnet.read_series(public_data / "gas_furnace/series.csv")).edges.itertuples()
    assert (link.onset, link.lag, link.gain) == (3, 5, pytest.approx(-3.2, abs=0.3))


def test_the_delay_between_smooth_signals_is_that_of_their_best_match():
    covered = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        signal = gaussian_filter1d(rng.normal(size=1100), 5)
        lag = rng.uniform(5, 25)
        later = np.interp(np.arange(100, 1100) - lag, np.arange(1100), signal)
        both = np.array([signal[100:], -later + 0.3 * signal.std() * rng.normal(size=1000)])
        vague = Response("a", "b", 1, -np.ones(1), np.ones(1), np.ones(1), 0, 0, 0, 0)
        found = matched(vague, both, np.arange(1000), 4, 60)
        assert found.lag == pytest.approx(lag, abs=1)
        covered.append(found.lag_lower <= lag <= found.lag_upper)
    assert np.mean(covered) >= 0.85
    assert smooth_span(signal, np.arange(1100)) == 1
    assert smooth_span(rng.normal(size=1100).cumsum(), np.arange(1100)) == 0
