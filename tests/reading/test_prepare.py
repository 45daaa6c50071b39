from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from lfnet.errors import InputError
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_frame, as_series
from lfnet.reading.transforms import transform_table
from lfnet.series.describe import describe
from lfnet.series.lagged import usable_rows


def table(index, names="ab"):
    index = range(index) if isinstance(index, int) else index
    values = np.random.default_rng(len(index)).normal(10, 1, (len(index), len(names)))
    return pd.DataFrame(values, index, list(names))


def breaks(data):
    return np.flatnonzero(np.diff(as_series(data).segments)) + 1


def test_arrays_lists_and_mappings_agree():
    values = table(12).to_numpy()
    for data in (values, np.asfortranarray(values), values.tolist(), dict(enumerate(values.T))):
        series = as_series(data)
        assert series.names == ("0", "1")
        np.testing.assert_array_equal(series.values, values)


def test_the_callers_table_is_not_changed():
    data = table(9).assign(run="r", time=np.arange(9.0)[::-1])
    before = data.copy()
    as_series(data)
    pd.testing.assert_frame_equal(data, before)
    assert not data.attrs


@pytest.mark.parametrize("form", ["list", "arrays", "column", "index"])
def test_no_lag_crosses_a_join(form):
    parts = [table(20), table(13)]
    stacked = pd.concat(parts, keys=["x", "y"], names=["run", "step"])
    forms = {"list": parts, "arrays": [part.to_numpy() for part in parts], "index": stacked}
    series = as_series(forms.get(form, stacked.reset_index()))
    assert len(usable_rows(series, 2)) == 29
    assert np.bincount(series.runs).tolist() == [20, 13]
    np.testing.assert_array_equal(series.values, stacked)


def test_interleaved_runs_keep_their_labels():
    data = table(8).assign(run=["y", "x"] * 4, time=np.arange(8) // 2)
    frame = as_frame(as_series(data))
    assert frame["run"].tolist() == ["y"] * 4 + ["x"] * 4
    assert frame["a"].tolist() == [*data["a"][::2], *data["a"][1::2]]


def test_rows_are_sorted_by_time_but_not_by_row_label():
    dated = table(pd.date_range("2024-01-01", periods=30))
    as_text = dated.rename_axis("date").reset_index().astype({"date": str})
    for data in (dated, as_text):
        series = as_series(data.sample(frac=1, random_state=0))
        np.testing.assert_array_equal(series.values, dated)
        assert "sorted" in series.notes[0]
    shuffled = table(30).sample(frac=1, random_state=0)
    np.testing.assert_array_equal(as_series(shuffled).values, shuffled)
    assert not len(breaks(shuffled))


def test_signals_with_names_like_times_stay_signals():
    data = table(40, ["T", "a", "t", "n"]).assign(step=np.arange(40) // 20)
    assert as_series(data).names == ("T", "a", "t", "n", "step")
    assert as_series(table(40, ["MS", "day"])).names == ("MS", "day")


@pytest.mark.parametrize("frequency", ["D", "B", "MS", "ME", "QE", "YE", "W", "h", "100ms"])
def test_only_a_skipped_stretch_is_a_gap(frequency):
    times = pd.date_range("2023-03-01", periods=60, freq=frequency, tz="Europe/London")
    assert not len(breaks(table(times)))
    data = table(times.delete(range(30, 35)))
    assert breaks(data).tolist() == [30]
    assert "Time skips" in as_series(data).notes[0]


def test_holidays_are_not_gaps_in_market_data():
    data = table(pd.bdate_range("2024-03-01", periods=60))
    easter = pd.to_datetime(["2024-03-29", "2024-04-01"])
    assert not len(breaks(data.drop(easter)))
    data.loc[easter] = np.nan
    for form in (data, data.asfreq("D")):
        series = as_series(form)
        np.testing.assert_array_equal(series.values, data.dropna())
        assert not series.segments.any()


def test_one_missing_day_is_a_gap_in_calendar_data():
    assert breaks(table(pd.date_range("2024-03-01", periods=60).delete(9))).tolist() == [9]
    assert breaks(table(30).drop([4, 5])).tolist() == [4]


def test_jitter_is_no_gap_and_uneven_steps_are_reported():
    random = np.random.default_rng(0)
    assert not as_series(table(np.arange(99) + random.uniform(-0.1, 0.1, 99))).notes
    assert "uneven" in as_series(table(random.uniform(0.2, 3, 99).cumsum())).notes[0]


def test_constant_and_empty_columns_are_named_and_left_out():
    data = table(20).assign(fives=5, zeros=0.0, blank=np.nan)
    series = as_series(data)
    assert series.names == ("a", "b")
    assert all(name in " ".join(series.notes) for name in ("fives", "zeros", "blank"))
    assert len(as_series(data, screen=False).names) == 5


@pytest.mark.parametrize("holes", [False, True])
def test_the_same_duplicate_goes_in_every_order(holes):
    data = table(40, "xz")
    data["10x"] = (32 - 10 * data["x"]).round(5)
    if holes:
        data.loc[3, "x"] = data.loc[[5, 8], "10x"] = np.nan
    for order in permutations(data):
        series = as_series(data[list(order)])
        assert sorted(series.names) == ["x", "z"]
        assert series.notes == ("Left out, as a duplicate of 'x': '10x'.",)
    assert as_series(data, keep=["10x"]).names == ("z", "10x")


def test_a_close_follower_is_no_duplicate():
    data = table(200, "xz")
    assert len(as_series(data.assign(y=data["x"] + 1e-3 * data["z"])).names) == 3


def test_groups(tmp_path):
    data = table(20, ["ant_1_x", "bee_x", "ant_1_y", "bee_y", "wind_speed"])
    agents = {"ant_1": [0, 2], "bee": [1, 3], "wind_speed": [4]}
    rows = [f"{name},{name[:-2]}" for name in data.columns[:4]]
    (tmp_path / "groups.csv").write_text("\n".join(["signal,group", *rows]))
    mapping = {"ant_1": ["ant_1_x", "ant_1_y"], "bee": "bee*"}
    for groups in ("prefix", mapping, ["ant_1=ant*", "bee=bee_x,bee_y"], tmp_path / "groups.csv"):
        assert as_series(data, groups).agents == agents
    with pytest.raises(InputError, match="'bee_x' is in the groups"):
        as_series(data, {"p": ["bee_x"], "q": ["bee*"]})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.array([[1, 2], [3, np.inf]]), "row 1, column '1': 'inf' is infinite"),
        (
            pd.DataFrame({"a": [1, 2, 4], "b": [1, "x", 3]}),
            "row 1, column 'b': 'x' is not a number",
        ),
        (table(5, "aba"), "'a' is repeated"),
        (table([0.0, 1.0, 1.0]), "timestamp 1 is repeated"),
        ([table(np.arange(20) / 10), table(20)], "step of run 2 is 10 times that of run 1"),
        (table(5).assign(b=1), "two different signals"),
        (np.zeros((2, 3, 4)), r"shape \(2, 3, 4\)"),
        (np.zeros((0, 3)), "no rows"),
        (np.ones((4, 2), dtype=complex), "complex"),
        ([[1, 2], [3]], "differ in length"),
        ("prices.csv", "read_series"),
        (None, "no rows"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(InputError, match=message):
        as_series(data)


def test_description():
    data = table(pd.bdate_range("2024-01-01", periods=10, name="day"))
    data.iloc[3, 0] = np.nan
    assert describe(as_series(data)) == (
        "2 signals, 10 samples, day from 2024-01-01 to 2024-01-12, step 1 business day, "
        "1 empty cell."
    )


def transform(data, **options):
    return transform_table(data, ReadOptions(**options))


def test_differences_stop_at_runs_and_gaps():
    first, second = table(20).drop(range(8, 12)), table(13)
    changes = transform([first, second], transform="log_returns")
    parts = [np.log(part).diff().dropna() for part in (first[:8], first[8:], second)]
    np.testing.assert_allclose(changes[["a", "b"]], pd.concat(parts))
    assert breaks(changes).tolist() == [7, 14]
    with pytest.raises(InputError, match=r"'a' is -.* at 0, and a logarithm"):
        transform(-first, transform="log")


@pytest.mark.parametrize(("period", "rule"), [("6h", "6h"), ("W", "W"), ("month", "ME")])
def test_resampling_matches_pandas(period, rule):
    data = table(pd.date_range("2024-01-03 05:00", periods=2000, freq="h"))
    expected = data.resample(rule).mean()
    pd.testing.assert_frame_equal(transform(data, resample=period), expected, check_freq=False)


def test_resampling_by_number_averages_repeats_within_each_run():
    data = pd.DataFrame({"run": [1, 1, 1, 2, 2], "time": [0, 0, 2, 0, 1], "a": [1, 3, 5, 7, 9]})
    assert transform(data, resample=2)["a"].tolist() == [2, 5, 8]


def test_time_range_takes_in_the_whole_last_period():
    data = table(pd.date_range("2023-12-30", periods=200, freq="6h"))
    assert transform(data, start=2024, end="2024-01").index.equals(data.loc["2024-01"].index)
    assert transform(table(9), start="2", end=4).index.tolist() == [2, 3, 4]
    with pytest.raises(InputError, match="no row lies between"):
        transform(data, start="2030")


def test_a_groups_file_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "groups.csv"
    path.write_text("Agents\n\nGroup ;Signal\nant;a\n \nant; c\n")
    assert as_series(table(20, "abc"), path).agents == {"ant": [0, 2], "b": [1]}
    for text, message in {"": "names no group", "signal,group\nz,ant": "unknown column"}.items():
        path.write_text(text)
        with pytest.raises(InputError, match=rf"groups\.csv.* {message}"):
            as_series(table(20, "abc"), path)
