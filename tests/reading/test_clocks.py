"""Times of day in columns of their own, and clocks that change in summer."""

import numpy as np
import pandas as pd
import pytest

from lfnet.errors import InputError
from lfnet.reading.prepare import as_series
from lfnet.reading.read import read_series

ZONES = ["Europe/Paris", "Europe/London", "America/Chicago", "Australia/Adelaide", "Asia/Jerusalem"]


def table(times):
    values = np.random.default_rng(5).normal(size=(len(times), 2)).round(3)
    return pd.DataFrame(values, times.rename("time"), ["a", "b"])


@pytest.fixture
def read(tmp_path):
    def read(header, starts, **options):
        values = table(pd.RangeIndex(len(starts))).to_numpy()
        lines = [f"{start},{a},{b}" for start, (a, b) in zip(starts, values, strict=True)]
        (tmp_path / "data.csv").write_text("\n".join([f"{header},a,b", *lines]))
        return read_series(tmp_path / "data.csv", **options)

    return read


@pytest.mark.parametrize(
    ("header", "layout", "step"),
    [
        ("Date,Hour", "%Y-%m-%d,%H", "h"),
        ("Datum,Stunde", "%d.%m.%Y,%H", "h"),
        ("day,slot", "%Y-%m-%d,%H", "h"),
        ("YYYYMMDD,HH", "%Y%m%d,%H", "h"),
        ("DATE,HOUR,MINUTE", "%Y%m%d,%H,%M", "10min"),
        ("LST_DATE,LST_TIME", "%Y%m%d,%H%M", "h"),
        ("Date,Time", "%m/%d/%Y,%H%M", "15min"),
        ("Date,Time", "%Y%m%d,%H%M%S", "90s"),
        ("Date,Time", "%Y%m%d,%H:%M", "30min"),
        ("Year,DOY,PST", "%Y,%j,%H%M", "5min"),
        ("Year,Day,Hour_Minute", "%Y,%j,%H%M", "30min"),
        ("year,jday,when", "%Y,%j,%H%M", "20min"),
        ("Year,DOY,Clock", "%Y,%j,%H:%M", "h"),
        ("Year,Month,Day,Hour,Minute", "%Y,%m,%d,%H,%M", "h"),
        ("YEAR,MO,DY,HR", "%Y,%m,%d,%H", "3h"),
    ],
)
def test_a_day_and_a_time_of_day(read, header, layout, step):
    times = pd.date_range("2023-12-31 06:00", periods=1000 if step == "90s" else 300, freq=step)
    found = read(header, times.strftime(layout))
    assert list(found) == ["a", "b"]
    assert list(found.index) == list(times)
    counted = read(header, times.strftime(layout), time="none")
    assert list(counted) == ["a", "b"]
    assert as_series(counted).times.equals(pd.RangeIndex(len(times)))


@pytest.mark.parametrize(("name", "scale"), [("Hour Ending", 1), ("hhmm", 100), ("Hour", 1.0)])
def test_hours_from_1_to_24(read, name, scale):
    times = pd.date_range("2024", periods=72, freq="h")
    found = read(f"Date,{name}", [f"{t:%Y-%m-%d},{(t.hour + 1) * scale}" for t in times])
    assert list(found.index) == list(times + pd.Timedelta("1h"))


@pytest.mark.parametrize("sites", [range(1, 7), range(101, 131), range(100, 900, 100)])
def test_numbered_sites_are_not_times_of_day(read, sites):
    starts = [f"{day.date()},{site}" for day in pd.date_range("2024", periods=9) for site in sites]
    with pytest.raises(InputError, match="--long 'site'"):
        read("date,site", starts)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize(("step", "period"), [("MS", "MS"), ("D", "ME"), ("h", "D")])
def test_calendar_periods_follow_the_local_clock(tmp_path, zone, step, period):
    data = table(pd.date_range("2015", "2021" if step != "h" else "2016", freq=step, tz=zone))
    data.to_csv(path := tmp_path / "data.csv")
    means, expected = read_series(path, resample=period), data.resample(period).mean()
    assert list(map(str, means.index)) == list(map(str, expected.index))
    np.testing.assert_allclose(means, expected)
    june = read_series(path, start="2015-06", end="2015-06")
    np.testing.assert_array_equal(june, data.loc["2015-06"])
    assert not as_series(read_series(path)).segments.any()


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d %H:%M %Z",
        "%Y-%m-%dT%H:%M:%S%z",
        "%m/%d/%Y %I:%M %p %Z",
        "%a %b %d %H:%M:%S %Z %Y",
        "%Y-%m-%d %H:%M,%Z",
    ],
)
def test_the_hour_that_comes_twice(read, zone, layout):
    times = pd.date_range("2024-03-01", "2024-11-10", freq="h", tz=zone)
    times = times[(times.month == times[times.tz_localize(None).duplicated()][0].month)]
    found = read("time,tz" if "," in layout else "time", times.strftime(layout))
    assert list(map(str, found.index)) == list(map(str, times))


def test_offsets_of_no_zone(read):
    hours = pd.date_range("2024-05-05", periods=96, freq="h")
    starts = [f"{t}+01:00" for t in hours[:30]] + [f"{t}+02:00" for t in hours[31:]]
    assert read("time", starts).index.diff()[1:].nunique() == 1
    local = table(hours.delete(30))
    np.testing.assert_allclose(read("time", starts, resample="D"), local.resample("D").mean())
    assert len(read("time", starts, start="2024-05-07", end="2024-05-07")) == 24


def test_unknown_zone_names_are_the_cause(read):
    starts = [f"2024-10-27 0{hour}:00 {'XYST' if hour < 5 else 'XYT'}" for hour in range(9)]
    with pytest.raises(InputError, match="marked 'XYST', 'XYT'"):
        read("time", starts)


def test_files_from_winter_and_summer_keep_their_days(tmp_path):
    parts = [table(pd.date_range(day, periods=20, tz=ZONES[0])) for day in ("2024-01", "2024-07")]
    for number, part in enumerate(parts):
        part.to_csv(tmp_path / f"{number}.csv")
    found = read_series(sorted(tmp_path.iterdir()))
    assert list(map(str, found.index)) == list(map(str, pd.concat(parts).index))


def test_a_long_table_weighs_each_reading_alike(read):
    starts = [
        "x,2024-01-01 00:00",
        "x,2024-01-01 00:00",
        "x,2024-01-01 00:30",
        "y,2024-01-01 00:10",
    ]
    found = read("name,time", starts, long="name", resample="1h")
    assert found["x_a"].item() == pytest.approx(table(pd.RangeIndex(4))["a"][:3].mean())
