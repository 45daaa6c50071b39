import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import lfnet
from lfnet.series.series import Series
from lfnet.series.step import Step
from tests.planted import pair

both_models = pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])


@both_models
def test_a_follower_is_known_as_far_ahead_as_its_delay(fit):
    table = pair(303)
    ahead = fit(table[:300]).forecast(table[:300], steps=3, intervals=True)
    assert list(ahead)[:5] == ["a", "b", "c", "a_lower", "a_upper"]
    assert ahead.index.tolist() == table.index[300:].tolist()
    assert ahead["b"][:2].tolist() == pytest.approx(table["b"][300:302].tolist(), abs=0.2)
    widths = (ahead["b_upper"] - ahead["b_lower"]).tolist()
    assert widths == pytest.approx([3.29 * 0.05, 3.29 * 0.05, 3.29 * 0.8], rel=0.25)


def planted(kind, seed, rows=1300):
    rng = np.random.default_rng(seed)
    shocks = rng.standard_t(3 if kind == "heavy tails" else 100, (rows, 3))
    values = lfilter([1], [1, -0.6], shocks, axis=0)
    values[2:, 1] += 0.8 * values[:-2, 0]
    if kind == "cycles":
        values += 3 * np.sin(2 * np.pi * np.arange(rows)[:, None] / 24 + [0, 1, 2])
    values = {"walks": values.cumsum(axis=0), "skewed": np.exp(values / 2)}.get(kind, values)
    return pd.DataFrame(values, pd.date_range("2024-01-01", periods=rows, freq="h"), list("abc"))


@both_models
@pytest.mark.parametrize("kind", ["plain", "heavy tails", "cycles", "walks"])
def test_intervals_cover_what_comes(fit, kind):
    covered = []
    for seed in range(3):
        table = planted(kind, seed)
        fitted = fit(table[:800])
        for end in range(800, 1290, 20):
            ahead, truth = (
                fitted.forecast(table[end - 60 : end], 4, intervals=True),
                table[end : end + 4],
            )
            covered.append(
                [truth[n].between(ahead[f"{n}_lower"], ahead[f"{n}_upper"]) for n in "abc"]
            )
    assert 0.85 <= np.mean(covered) <= 0.97


def test_a_fit_on_block_means_forecasts_every_sample():
    table = pd.DataFrame(lfilter([1], [1, -1.9, 0.905], pair(1000), axis=0), columns=list("abc"))
    ahead = lfnet.fit_leaders(table, stride=4).forecast(table[:900], steps=2)
    assert ahead.index.tolist() == [900, 901]
    assert (ahead - table[900:902]).abs().max().max() < 0.2 * table.std().min()


def test_empty_cells_at_the_end_are_forecast_too():
    table = pair().cumsum()
    fit, gappy = lfnet.fit_leaders(table), table.copy()
    gappy.iloc[-2:, 2] = np.nan
    late, early = (
        fit.forecast(gappy, 1, intervals=True),
        fit.forecast(table[:-2], 3, intervals=True),
    )
    columns = ["c", "c_lower", "c_upper"]
    assert late[columns].iloc[0].tolist() == pytest.approx(early[columns].iloc[2].tolist(), abs=0.5)


@pytest.mark.parametrize(
    ("rows", "steps", "message"),
    [(300, 0, "at least 1"), (300, 10**9, "at most"), (1, 1, "last 2 rows")],
)
def test_refusals(rows, steps, message):
    with pytest.raises(lfnet.InputError, match=message):
        lfnet.fit_leaders(pair()).forecast(pair()[:rows], steps)


@pytest.mark.parametrize(
    "times",
    [
        *(
            pd.date_range("2023-01-01", periods=44, freq=f)
            for f in ("30min", "B", "W", "MS", "ME", "QE", "YS")
        ),
        pd.date_range("2023-02-14", periods=44, tz="Europe/Berlin"),
        pd.timedelta_range(0, periods=44, freq="200ms"),
        pd.Index(np.arange(44) / 10, name="seconds"),
        pd.Index(np.arange(44) * 6, name="frame"),
    ],
)
def test_times_go_on_as_the_calendar_does(times):
    rows = np.zeros(40, np.intp)
    series = Series(np.zeros((40, 1)), ("a",), times[:40], rows, rows, ("a",))
    assert Step.of(series).after(series.times, 4).tolist() == times[40:].tolist()


def test_an_unstable_equation_does_not_explode():
    growth = 1.05 ** np.arange(100.0)[:, None] * [1, -1] + pair(100).to_numpy()[:, :2]
    fit = lfnet.fit_network(growth, scale=["none"], difference=False, trend=False)
    assert fit.forecast(growth, 1000, intervals=True).abs().max().max() < 50 * growth.max()
