"""Tables as people type them, and as terminals and dashboards print them."""

import json
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from lfnet.errors import InputError
from lfnet.reading.read import read_series

ROWS = 60
VALUES = np.random.default_rng(4).normal(20, 9, (ROWS, 2)).round(2)
DAYS = pd.date_range("2023-01-02", periods=ROWS)
HOURS = pd.date_range("2023-01-02", periods=ROWS, freq="h")
MONTHS = pd.date_range("2015", periods=ROWS, freq="MS")


@pytest.fixture
def read(tmp_path):
    def read(header, lines, **options):
        (tmp_path / "data.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
        return read_series(tmp_path / "data.csv", **options)

    return read


def rows(starts, separator=","):
    pairs = zip(starts, VALUES, strict=True)
    return [separator.join(map(str, [start, *values])) for start, values in pairs]


def assert_read(table, times, values=VALUES):
    assert list(table.index) == list(times)
    np.testing.assert_array_equal(table.to_numpy(), values)


@pytest.mark.parametrize("layout", ["{:>9}", "{:<9}"])
@pytest.mark.parametrize("share", [0.1, 0.7])
def test_an_empty_cell_among_aligned_columns_shifts_nothing(read, layout, share):
    values = np.c_[VALUES, VALUES.prod(axis=1).round(1)]
    values[:, :2][np.random.default_rng(0).random((ROWS, 2)) < share] = np.nan
    lines = [
        f"{day:%Y-%m-%d}  " + "".join(map(layout.format, row)).replace("nan", "   ")
        for day, row in zip(DAYS, values, strict=True)
    ]
    table = read("date a b c", lines)
    assert list(table) == ["a", "b", "c"]
    assert_read(table, DAYS, values)


def test_afternoons_in_a_file_split_at_spaces(read):
    table = read("date time a b", rows(HOURS.strftime("%Y-%m-%d %I:%M:%S %p"), " "))
    assert_read(table, HOURS)


def test_a_year_or_a_date_written_once_holds_for_the_rows_below(read):
    months = [f"{month.year if month.month == 1 else ''},{month:%b}" for month in MONTHS]
    assert_read(read("Year,Month,a,b", rows(months)), MONTHS)
    hours = [f"{'' if hour.hour else hour.date()},{hour:%H:%M}" for hour in HOURS]
    assert_read(read("Date,Time,a,b", rows(hours)), HOURS)


def test_dates_that_a_spreadsheet_converted_only_in_part(read):
    typed = [f"{day:%d/%m/%Y}" if day.day % 2 else f"{day:%Y-%m-%d}" for day in DAYS]
    assert_read(read("date,a,b", rows(typed)), DAYS)


@pytest.mark.parametrize(
    ("spelling", "step"),
    [
        (lambda time: f"{time.year}m{time.month}", "MS"),
        (lambda time: f"{time.year}:Q{time.quarter}", "QS"),
        (lambda time: f"{time.year}-{(time.year + 1) % 100:02}", "YS"),
    ],
)
def test_periods(read, spelling, step):
    times = pd.date_range("1960", periods=ROWS, freq=step)
    assert_read(read("period,a,b", rows(map(spelling, times))), times)


def test_unreadable_dates_that_fall_are_refused(read):
    spoken = [f"mois {month.month} de {month.year}" for month in MONTHS]
    assert_read(read("Mois,a,b", rows(spoken)), range(ROWS))
    with pytest.raises(InputError, match=r"from new to old.*'Mois'"):
        read("Mois,a,b", rows(spoken[::-1]))


def test_a_year_beside_unreadable_months_is_no_signal(read):
    table = read("Jahr,Monat,a,b", rows(f"{month.year},Mo{month:%b}" for month in MONTHS))
    assert_read(table, range(ROWS))


def test_the_date_of_the_export_is_not_the_time(read):
    table = read("updated,year,a,b", rows(f"2024-03-12,{1950 + row}" for row in range(ROWS)))
    assert_read(table, range(1950, 1950 + ROWS))


def test_a_sunrise_is_not_the_time_of_its_row(read):
    table = read("date,sunrise,a,b", rows(f"{day:%Y-%m-%d},07:{day.day:02}" for day in DAYS))
    assert_read(table, DAYS)


@pytest.mark.parametrize(
    ("zone", "start"),
    [("Europe/Paris", "2023-10-28"), ("Europe/Dublin", "2023-10-28"), ("EST5EDT", "2023-11-04")],
)
def test_the_hour_that_repeats_when_summer_time_ends(read, zone, start):
    times = pd.date_range(start, periods=ROWS, freq="30min", tz=zone)
    assert_read(read("time,a,b", rows(times.tz_localize(None))), times)
    with pytest.raises(InputError, match="is repeated"):
        read("time,a,b", rows(times.tz_localize(None) + pd.Timedelta(weeks=2)))


@pytest.mark.parametrize("label", ["Total {}", "{} Total"])
def test_subtotals_between_dates_are_skipped_and_named(read, label):
    lines = rows(MONTHS.date)
    lines.insert(12, label.format(2015) + ",240,250")
    table = read("month,a,b", lines)
    assert_read(table, MONTHS)
    assert "line 14" in " ".join(table.attrs["notes"])


def test_sums_beside_the_table_are_no_signal(read):
    lines = [line + (",,mean,20.5" if n < 2 else ",,,") for n, line in enumerate(rows(DAYS.date))]
    table = read("date,a,b,,,", lines)
    assert_read(table, DAYS)
    assert "'column 6'" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize("copies", [1, 200])
def test_units_and_switches(read, copies):
    values = np.tile(np.c_[VALUES, VALUES[:, 0] > 20], (copies, 1))
    days = pd.date_range("1990", periods=len(values))
    lines = [
        f"{day.date()},{a}°C,{b} kW,{'ON' if on else 'OFF'},{'NO' if on else 'SE'},2 {'kM'[a > 9]}B"
        for day, (a, b, on) in zip(days, values.tolist(), strict=True)
    ]
    assert_read(read("date,a,b,pump,country,size", lines), days, values)


def test_records_that_nest_only_after_the_first(tmp_path):
    records = [{"state": "boot"}, *({"air": {"a": a, "b": b}} for a, b in VALUES)]
    (tmp_path / "log.json").write_text(json.dumps(records))
    np.testing.assert_array_equal(read_series(tmp_path / "log.json")[1:], VALUES)


def test_a_refusal_names_the_part_that_was_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", "\n".join(rows(DAYS)))
        archive.writestr("manual.pdf", b"\xff" * 9000)
    with pytest.raises(InputError, match=r"'manual.pdf', not 'data.csv'; choose with --sheet"):
        read_series(tmp_path / "data.zip")


def test_a_tar_archive_is_refused(tmp_path):
    with tarfile.open(tmp_path / "data.tar.gz", "w:gz") as archive:
        archive.add(__file__, "data.csv")
    with pytest.raises(InputError, match="unpack it"):
        read_series(tmp_path / "data.tar.gz")


def test_a_title_is_not_the_header_of_a_table_with_one_full_column(read):
    table = read("Plant report\na,b", [f"{a},{b if b > 35 else ''}" for a, b in VALUES])
    assert list(table) == ["a", "b"]
