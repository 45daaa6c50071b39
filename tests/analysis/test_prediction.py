from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import lfnet
from lfnet.analysis.prediction import held_out, predict
from lfnet.errors import InputError
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.options import LeaderOptions
from lfnet.reading.prepare import as_series
from lfnet.regression.model import Equation, LinearModel
from lfnet.series.sampling import Sampling
from tests.planted import pair

leaders = partial(estimate_leaders, options=LeaderOptions())

# b(t) = 1 + 2 a(t - 1) + 0.5 b(t - 1), which TABLE obeys exactly.
EQUATION = Equation(1, np.array([0, 1]), np.array([1, 1]), np.array([2.0, 0.5]), 1.0)
DRIVE = np.random.default_rng(0).normal(size=60)
TABLE = pd.DataFrame({"a": DRIVE, "b": 2 + lfilter([0, 2], [1, -0.5], DRIVE)})


def predicted(table, **sampling):
    model = LinearModel(("a", "b"), (EQUATION,), Sampling(**sampling))
    return predict(model, as_series(table, screen=False))


def test_columns_are_matched_by_name():
    result = predicted(TABLE.assign(other=1)[["other", "b", "a"]])
    assert list(result) == ["b"] and np.isnan(result["b"][0])
    np.testing.assert_allclose(result["b"][1:], TABLE["b"][1:])
    with pytest.raises(InputError, match="predicts from 'a'"):
        predicted(TABLE[["b"]])


def test_predictions_stand_in_for_a_past_that_is_not_given():
    np.testing.assert_allclose(predicted(TABLE[["a"]])["b"][30:], TABLE["b"][30:], atol=1e-6)
    np.testing.assert_allclose(predicted(TABLE.assign(b=TABLE["b"][:9]))["b"][1:], TABLE["b"][1:])


def test_a_sluggish_follower_starts_near_its_level_whatever_the_first_input():
    sluggish = Equation(1, np.array([0, 1]), np.array([1, 1]), np.array([1.0, 0.95]), 0.0)
    model = LinearModel(("a", "b"), (sluggish,), Sampling())
    table = pd.DataFrame({"a": np.tile([3.0, -3.0], 50)})
    assert predict(model, as_series(table, screen=False))["b"].abs().max() < 5


def test_a_model_of_differences_predicts_levels():
    levels, both = 100 + TABLE.cumsum(), {"differenced": ("a", "b")}
    for given in (levels, levels.assign(b=levels["b"][:9])):
        np.testing.assert_allclose(predicted(given, **both)["b"][2:], levels["b"][2:])
    changes = predicted(levels[["a"]], **both)["b (change)"]
    np.testing.assert_allclose(changes[30:], TABLE["b"][30:], atol=1e-6)


def test_a_model_with_a_stride_predicts_block_means():
    result = predicted(TABLE.loc[TABLE.index.repeat(3)].reset_index(drop=True), stride=3)
    assert result.index[:2].tolist() == [2, 5]
    np.testing.assert_allclose(result["b"].iloc[1:], TABLE["b"][1:])


def test_errors_on_new_data():
    row = lfnet.fit_leaders(pair()).errors(pair(seed=5)).set_index("signal").loc["b"]
    assert row["rmse"] == pytest.approx(0.05, rel=0.2) and row["explained"] > 0.99


def test_held_out_error_beside_the_own_past():
    result = held_out(as_series(pair(800)), leaders)
    assert (result.train_rows, result.test_rows) == (600, 200)
    (row,) = result.errors.itertuples()
    assert (row.signal, row.rows) == ("b", 200)
    assert (row.rmse, row.baseline_rmse) == pytest.approx((0.05, 0.8), rel=0.15)


def test_a_link_that_ends_with_the_training_rows_has_no_skill():
    table = pair(800)
    table.iloc[600:, 1] = table.iloc[600:, 2]
    assert held_out(as_series(table), leaders).errors["skill"].item() < 0


def stepped(seed=0):
    table = pair(seed=seed)
    table.iloc[150:, 1] += 5
    return table


@pytest.mark.parametrize("clock", ["dates", "none", "runs"])
def test_after_an_event_prediction_agrees_with_the_fit(clock):
    table, later = stepped(), pair(seed=1).shift(400, "D").add([0, 5, 0])
    if clock != "dates":
        table, later = table.reset_index(drop=True), later.reset_index(drop=True)
    given = (
        [table, pair(seed=2).reset_index(drop=True).add([0, 5, 0])] if clock == "runs" else table
    )
    fit = lfnet.fit_network(given)
    assert fit.errors(given).set_index("signal").loc["b", "rmse"] < 0.06
    assert (fit.predict(later)["b"] - later["b"]).abs().max() < 0.3
    if clock != "runs":
        assert (fit.predict(table[:100])["b"] - table["b"]).abs().max() < 0.3


def test_another_time_step_is_refused():
    fit, hourly = lfnet.fit_leaders(pair()), pd.date_range("2025-01-01", periods=300, freq="h")
    for use in (fit.predict, fit.forecast):
        with pytest.raises(InputError, match=r"1 day and these data 1 hour.*--resample"):
            use(pair().set_axis(hourly))
    assert len(fit.predict(pair().reset_index(drop=True))) == 300
