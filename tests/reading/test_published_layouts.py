"""Times and headers as loggers, agencies and trackers write them."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from lfnet.errors import InputError
from lfnet.reading.read import read_series

ROWS = 60
VALUES = np.random.default_rng(2).normal(10, 3, (ROWS, 2)).round(2)
JITTER = np.random.default_rng(3).uniform(0, 0.04, ROWS)


@pytest.fixture
def read(tmp_path):
    def read(header, starts, **options):
        lines = [f"{start},{a},{b}" for start, (a, b) in zip(starts, VALUES, strict=True)]
        (tmp_path / "data.csv").write_text("\n".join([header, *lines]))
        return read_series(tmp_path / "data.csv", **options)

    return read


def assert_signals(table):
    assert list(table.columns) == ["a", "b"]
    np.testing.assert_array_equal(table.to_numpy(), VALUES)


@pytest.mark.parametrize(
    ("header", "layout", "start", "step"),
    [
        ("", "%Y%m", "1990", "MS"),
        ("", "%Y%m%d", "2024", "B"),
        ("MESS_DATUM", "%Y%m%d%H", "2024", "h"),
        ("TIMESTAMP_START", "%Y%m%d%H%M", "2024", "30min"),
        ("timestamp", "%Y%m%d%H%M%S", "2024", "10s"),
        ("time", "%Y%m%d:%H%M", "2024", "h"),
        ("Date", "%Y_%m_%d", "2024", "D"),
        ("Title", "%Y %b", "1990", "MS"),
        ("time", "%Y-%m-%d %H:%M EST", "2024", "h"),
        ("date", "%m/%d/%y", "1957", "ME"),
        ("Month", "%b-%y", "1949", "MS"),
        ("Month", "%b-%y", "1966", "MS"),
        ("YEAR,MO,DY", "%Y,%m,%d", "2024", "D"),
        ("#YY,MM,DD,hh,mm", "%Y,%m,%d,%H,%M", "2024", "10min"),
        ("YEAR,DOY", "%Y,%j", "2023-12-01", "D"),
        ("Year,Month", "%Y,%B", "1990", "MS"),
        ("year,week", "%G,%V", "2020", "W-MON"),
        ("date,year,month", "%Y-%m-%d,%Y,%m", "2023-12-01", "D"),
    ],
)
def test_dates(read, header, layout, start, step):
    times = pd.date_range(start, periods=ROWS, freq=step)
    table = read(f"{header},a,b", times.strftime(layout))
    assert_signals(table)
    assert list(table.index) == list(times)


def test_year_and_quarter(read):
    table = read("year,quarter,a,b", [f"{1990 + n // 4},Q{n % 4 + 1}" for n in range(ROWS)])
    assert list(table.index) == list(pd.date_range("1990", periods=ROWS, freq="QS"))


@pytest.mark.parametrize(("header", "between"), [("Date,Time", ","), ("Date", " ")])
def test_a_day_may_end_at_24(read, header, between):
    hours = pd.date_range("2024", periods=ROWS, freq="h")
    table = read(f"{header},a,b", [f"{t:%Y-%m-%d}{between}{t.hour + 1:02}:00" for t in hours])
    assert_signals(table)
    assert list(table.index) == list(hours + pd.Timedelta("1h"))


@pytest.mark.parametrize(
    ("header", "start"),
    [
        ("Temps", lambda n: f"{n / 30:.3f}"),
        ("millis", lambda n: round(100 * (n + JITTER[n]))),
        ("Elapsed time (s)", lambda n: n + 5 * JITTER[n]),
        ("%time,seq", lambda n: f"{n + JITTER[n]},{n + 5}"),
        ("TIMESTAMP,RECORD", lambda n: f"2024-01-01 00:{n:02},{n + 100}"),
        ('"#","Date Time, GMT",', lambda n: f"{n + 1},2024-01-01 00:{n:02},"),
        ("time", lambda n: f"10:00:{n // 10:02}:{n % 10}00"),
    ],
)
def test_clocks_and_counters_are_not_signals(read, header, start):
    table = read(f"{header},a,b", map(start, range(ROWS)))
    assert_signals(table)
    assert "no time column" not in table.attrs["summary"]


@pytest.mark.parametrize("name", ["n", "ID", "step"])
def test_a_switch_is_not_a_counter(read, name):
    assert list(read(f"{name},a,b", (JITTER > 0.02).astype(int))) == [name, "a", "b"]


def test_three_header_rows(read):
    header = "scorer,net,net,net,net\nanimal,ant,ant,bee,bee\npart,head,head,head,head\nof,x,y,x,y"
    table = read(header, [f"{n},{JITTER[n]},{JITTER[-n]}" for n in range(ROWS)])
    assert list(table) == ["ant_head_x", "ant_head_y", "bee_head_x", "bee_head_y"]


def test_decimals_as_names_over_an_unnamed_index(read):
    assert list(read(",0.5,2.0", pd.date_range("2024", periods=ROWS))) == ["0.5", "2.0"]


def test_tables_side_by_side_must_share_their_dates(read):
    days = pd.date_range("2024", periods=ROWS + 3).strftime("%Y-%m-%d")
    with pytest.raises(InputError, match=r"line 2, column 'date2'.*side by side"):
        read("date,c,date2,a,b", [f"{days[n]},{JITTER[n]},{days[n + 3]}" for n in range(ROWS)])
    table = read("date,c,date2,a,b", [f"{days[n]},{JITTER[n]},{days[n]}" for n in range(ROWS)])
    assert list(table) == ["c", "a", "b"]


def test_a_long_table_of_numbered_agents_is_recognised(read):
    with pytest.raises(InputError, match="--long 'id'"):
        read("frame,id,a,b", [f"{n // 6},{n % 6}" for n in range(ROWS)])


def test_a_point_that_could_mark_thousands_is_asked_about(tmp_path):
    (path := tmp_path / "data.csv").write_text("a;b\n1.038;869\n960;1.204\n1.192;733\n")
    with pytest.raises(InputError, match=r"'1\.038' may mark.*--decimal"):
        read_series(path)
    assert read_series(path, decimal=",")["a"].tolist() == [1038, 960, 1192]


def test_vectors_keep_their_dates_and_ignore_a_small_matrix(tmp_path):
    a, b = VALUES.T
    days = pd.date_range("2024", periods=ROWS).to_numpy()
    np.savez(tmp_path / "a.npz", a=a[::-1], b=b[::-1], when=days[::-1])
    savemat(tmp_path / "a.mat", {"a": a, "b": b, "gains": np.eye(2)})
    assert_signals(read_series(tmp_path / "a.npz"))
    assert_signals(read_series(tmp_path / "a.mat"))


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
def test_unix_times_are_dates_so_weekends_are_not_gaps(read, unit):
    days = pd.bdate_range("2024", periods=ROWS)
    table = read("timestamp,a,b", days.as_unit(unit).astype("int64"))
    assert list(table.index) == list(days)
    assert table.attrs["summary"].endswith("1 business day.")


def test_a_signal_named_like_an_hour_stays_a_signal(read):
    days = pd.date_range("2024", periods=ROWS)
    pulse = (60 + 900 * JITTER).astype(int)
    table = read("year,month,day,hr,a,b", days.strftime("%Y,%m,%d,") + pulse.astype(str))
    assert list(table.index) == list(days)
    assert table["hr"].tolist() == pulse.tolist()


def test_faults_in_columns_that_were_not_chosen_do_not_matter(read):
    starts = [f"{x},{x}" for x in JITTER]
    starts[9] = "broken,broken"
    assert_signals(read("x,y,a,b", starts, columns="a,b"))


def test_python_arguments_of_the_wrong_type(read):
    assert read("0,a,b", range(ROWS), time=0).index.name == "0"
    with pytest.raises(InputError, match="not this DataFrame"):
        read_series(pd.DataFrame(VALUES))
