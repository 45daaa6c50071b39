import datetime as dt
import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from lfnet.errors import InputError
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_series
from lfnet.reading.read import read_series

DATES = pd.date_range("2024-01-05", periods=16)
VALUES = np.random.default_rng(1).normal([0, 1500], [1, 400], (16, 2)).round(2)
TABLE = pd.DataFrame(VALUES, DATES.rename("date"), ["pump", "tank"])
CLEAN = TABLE.to_csv()
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "data.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_series(tmp_path / "data.csv", **options)

    return read


def assert_same(table, expected=TABLE):
    assert list(table.columns) == list(expected.columns)
    assert list(table.index) == list(expected.index)
    np.testing.assert_array_equal(table.to_numpy(), expected.to_numpy())


def spelt(number, separator=";"):
    return TABLE.map(number).to_csv(sep=separator)


SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": TABLE.reset_index().to_string(index=False),
    "padded": CLEAN.replace(",", " , "),
    "quoted": TABLE.to_csv(quoting=1).replace(",", ", "),
    "decimal comma": TABLE.to_csv(sep=";", decimal=","),
    "quoted decimal comma": TABLE.to_csv(decimal=","),
    "thousands": spelt("{:,.2f}".format, ","),
    "german": spelt(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,"))),
    "french": spelt(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", "\u202f,"))),
    "accounts": spelt(lambda x: f"${x}" if x > 0 else f"({-x})"),
    "titles": "Plant report\nExported:,2024-02-01\nRows,16\n\n" + CLEAN,
    "comments": "# made by a logger, v2\n" + CLEAN.replace("2024-01-09", "# pause\n2024-01-09"),
    "commented header": "# " + CLEAN,
    "units": f"{HEADER}\n,m3/s,litres\n{BODY}",
    "bracketed units": f"{HEADER}\n[date],[bar],[l]\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-\n{BODY}",
    "group row": ",inlet,inlet\n" + CLEAN,
    "empty rows": CLEAN.replace("2024-01-09", "\n,,\n2024-01-09") + ",,\n\n",
    "repeated header": CLEAN.replace("2024-01-09", HEADER + "\n2024-01-09"),
    "footer": CLEAN + "Total,1.5,2.5\nSource: the plant, 2024\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "index column": TABLE.reset_index().to_csv(),
    "r row names": TABLE.reset_index().to_csv(index_label=False),
    "text column": TABLE.assign(state="ok, so far").to_csv(),
    "date last": TABLE.assign(date=DATES).to_csv(index=False),
    "newest first": TABLE[::-1].to_csv(),
    "shuffled": TABLE.sample(frac=1, random_state=0).to_csv(),
    "calendar": TABLE.assign(year=2024, month=1, day=DATES.day).to_csv(index=False),
    "serial dates": TABLE.set_axis(pd.RangeIndex(45296, 45312, name="Date")).to_csv(),
    **{
        layout: TABLE.to_csv(date_format=layout)
        for layout in (
            *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%Y/%m/%d"),
            *("%Y%m%d", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%d%b%Y"),
            *("%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%Y年%m月%d日"),
        )
    },
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(read, form):
    assert_same(read(SAME_TABLE[form]))


@pytest.mark.parametrize(
    ("first", "second", "third", "step"),
    [
        ("2020-01", "2020-02", "2020-03", "1 month"),
        ("Jan 2020", "Feb 2020", "Mar 2020", "1 month"),
        ("Jan-20", "Feb-20", "Mar-20", "1 month"),
        ("2020M01", "2020M02", "2020M03", "1 month"),
        ("01/2020", "02/2020", "03/2020", "1 month"),
        ("2020Q1", "2020Q2", "2020Q3", "3 months"),
        ("Q4 2020", "Q1 2021", "Q2 2021", "3 months"),
        ("2020-W52", "2020-W53", "2021-W01", "1 week"),
        ("23:59:58", "23:59:59", "00:00:00", "1 second"),
        ("11:50 AM", "12:00 PM", "12:10 PM", "10 minutes"),
        ("2024-03-31T01:00+01:00", "2024-03-31T03:00+02:00", "2024-03-31T04:00+02:00", "1 hour"),
    ],
)
def test_time_spellings(read, first, second, third, step):
    table = read(f"when,a,b\n{first},1.5,7\n{second},2.5,3\n{third},0.5,4\n")
    assert table["a"].tolist() == [1.5, 2.5, 0.5]
    assert table.attrs["summary"].endswith(f"step {step}.")
    assert not as_series(table).segments.any()


def test_date_and_clock_in_two_columns(read):
    table = read("Date;Time;a;b\n31.12.2023;23:30;1;2\n01.01.2024;00:00;3;5\n")
    assert list(table.index) == [dt.datetime(2023, 12, 31, 23, 30), dt.datetime(2024, 1, 1)]


def test_day_or_month_first_is_settled_by_even_steps_or_asked(read):
    monthly = TABLE.set_axis(pd.date_range("2020-01-01", periods=16, freq="MS", name="date"))
    assert_same(read(monthly.to_csv(date_format="%d/%m/%Y")), monthly)
    few = TABLE[:5].to_csv(date_format="%d/%m/%Y")
    with pytest.raises(InputError, match=r"05/01/2024.*--dayfirst"):
        read(few)
    assert_same(read(few, dayfirst=True), TABLE[:5])


def test_a_comma_that_could_be_either_is_asked_about(read):
    text = "a\tb\n1,234\t5,678\n2,345\t1,100\n"
    with pytest.raises(InputError, match="--decimal"):
        read(text)
    assert read(text, decimal=",").iloc[0].tolist() == [1.234, 5.678]
    assert read(text, decimal=".").iloc[0].tolist() == [1234, 5678]
    assert read("a;b\n1.200;0,5\n13.450;1,25\n")["a"].tolist() == [1200, 13450]


@pytest.mark.parametrize(
    "marker", ["", "ND", "n/a", "NaN", "#DIV/0!", "-", ".", "-9999", "9999.9", "lost"]
)
def test_markers_are_empty_cells(read, marker):
    expected = TABLE.copy()
    expected.iloc[[0, 7], 1] = np.nan
    assert_same(read(expected.to_csv(na_rep=marker), missing=["lost"]), expected)


def test_an_empty_sample_without_times_shifts_nothing(read):
    table = read("a,b\n1.5,2\n,\n3.5,4\n\n0.5,1\n")
    np.testing.assert_array_equal(table["a"], [1.5, np.nan, 3.5, 0.5])


def test_tables_without_names_or_with_numbers_for_names(read):
    bare = pd.DataFrame(VALUES, columns=["0", "1"])
    assert_same(read(bare.to_csv(index=False, header=False)), bare)
    assert_same(read(bare.to_csv(index=False)), bare)
    assert_same(read(bare.to_csv()), bare)
    tenors = TABLE.set_axis(["2", "10"], axis=1)
    assert_same(read(tenors.to_csv()), tenors)


def test_two_header_rows_are_joined_when_one_is_not_enough(read):
    table = read("frame,ant,,bee,\n,x,y,x,y\n0,1.5,2,3,4\n1,2.5,1,5,2\n2,0.5,7,1,9\n")
    assert list(table.columns) == ["ant_x", "ant_y", "bee_x", "bee_y"]


def test_odd_names_stay_as_they_are(read):
    odd = pd.DataFrame(np.tile(VALUES, 2), DATES, ["<b>", "$x_", "50%", "=1+1"])
    assert_same(read(odd.to_csv()), odd)


def test_typed_formats(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["Plant data"]}).to_excel(book, sheet_name="notes", index=False)
        TABLE.to_excel(book, sheet_name="data", startrow=2, startcol=1)
    TABLE.to_parquet(tmp_path / "a.parquet")
    assert_same(read_series(tmp_path / "a.xlsx"))
    assert_same(read_series(tmp_path / "a.parquet"))
    with pytest.raises(InputError, match="did you mean 'data'"):
        read_series(tmp_path / "a.xlsx", sheet="Data")
    np.save(tmp_path / "a.npy", VALUES)
    assert_same(read_series(tmp_path / "a.npy"), pd.DataFrame(VALUES, columns=["0", "1"]))
    seconds = np.arange(16) / 2
    np.save(tmp_path / "b.npy", np.c_[seconds, VALUES])
    assert read_series(tmp_path / "b.npy").index.tolist() == seconds.tolist()
    savemat(tmp_path / "a.mat", {"y": VALUES.T, "t": seconds, "names": ["pump", "tank"]})
    savemat(tmp_path / "b.mat", {"log": {"t": seconds, "pump": VALUES[:, 0], "tank": VALUES[:, 1]}})
    with pytest.raises(InputError, match="--transpose"):
        read_series(tmp_path / "a.mat")
    assert_same(read_series(tmp_path / "a.mat", transpose=True), TABLE.set_axis(seconds))
    assert_same(read_series(tmp_path / "b.mat"), TABLE.set_axis(seconds))


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    with pytest.raises(InputError, match="without Python objects"):
        read_series(tmp_path / "a.npy")


def test_signals_along_rows(read):
    text = "Plant report\n" + TABLE.T.to_csv()
    assert_same(read(text))
    assert_same(read(text, transpose=True))
    undated = TABLE.reset_index(drop=True)
    with pytest.raises(InputError, match="--transpose"):
        read(undated.T.to_csv())
    assert_same(read(undated.T.to_csv(), transpose=True), undated)
    assert_same(read(undated.T.to_csv(header=False), transpose=True), undated)


def test_long_table(read):
    long = TABLE.melt(var_name="sensor", ignore_index=False)
    with pytest.raises(InputError, match="--long 'sensor'"):
        read(long.to_csv())
    assert_same(read(long.to_csv(), long="sensor"))
    both = read(long.assign(twice=2 * long["value"]).to_csv(), long="sensor")
    assert sorted(both) == ["pump_twice", "pump_value", "tank_twice", "tank_value"]


def test_choice_of_columns(read):
    assert_same(read(CLEAN, columns="tank,p*"), TABLE[["tank", "pump"]])
    assert_same(read(TABLE.assign(bad=[np.inf] * 16).to_csv(), columns=["date", "pump", "tank"]))


def test_files_and_blocks_are_separate_runs(tmp_path, read):
    TABLE.to_csv(tmp_path / "one.csv")
    TABLE[["tank", "pump"]][:9].to_csv(tmp_path / "two.csv")
    table = read_series([tmp_path / "one.csv", tmp_path / "two.csv"])
    assert table["run"].tolist() == ["one"] * 16 + ["two"] * 9
    assert_same(table[16:].drop(columns="run"), TABLE[:9])
    assert read(CLEAN + "\n" + BODY)["run"].tolist() == [1] * 16 + [2] * 16
    TABLE[["tank"]].to_csv(tmp_path / "two.csv")
    with pytest.raises(InputError, match="do not both have 'pump'"):
        read_series([tmp_path / "one.csv", tmp_path / "two.csv"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2\n3,oops\n5,6\n", {}, "line 3, column 'b': 'oops' is not a number"),
        ("a,b\noops,2\n3,4\n5,7\n9,1\n", {}, "line 2, column 'a': 'oops'"),
        ("a,b\n1,2\n3,4\n9,7\noops,1\n", {}, "line 5, column 'a': 'oops'"),
        ("a,b\n1,2\n3,inf\n", {}, "line 3, column 'b': 'inf' is infinite"),
        ("a,b,a\n1,2,3\n", {}, r"'a' is repeated \(columns 1 and 3\)"),
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "line 3 has more cells"),
        ('a,b\n1,2\n3,"4\n5,6\n7,8\n', {}, "never closed"),
        (CLEAN.replace("01-09", "01-08"), {}, "line 6: the timestamp 2024-01-08 is repeated"),
        (CLEAN.replace("01-09", "01-49"), {}, "line 6, column 'date': '2024-01-49' is not a time"),
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows of numbers"),
        (CLEAN.encode("utf-16"), {}, "--encoding"),
        (CLEAN, {"columns": ["pumps"]}, "did you mean 'pump'"),
    ],
)
def test_bad_files_get_a_message_with_the_place(read, text, options, message):
    with pytest.raises(InputError, match=rf"data\.csv: .*{message}"):
        read(text, **options)


def test_another_encoding(read):
    assert_same(read(CLEAN.encode("utf-16"), encoding="utf-16"))


@pytest.mark.parametrize(
    ("file", "shape", "name", "first", "runs", "step"),
    [
        ("FRB_H10.csv", (3549, 2), "RXI$US_N.B.EU", 1.0155, 1, "1 business day"),
        ("gkd_kempten.csv", (1095, 3), "Mittelwert", 12.2, 1, "1 day"),
        ("gnw_dream4_timeseries.tsv", (210, 10), "G1", 0.0892839, 10, "50"),
        ("openacc_dynamic_part2.csv", (131, 41), "Speed1", 11.068283155855038, 1, "0.1"),
    ],
)
def test_files_as_published(public_data, file, shape, name, first, runs, step):
    table = read_series(public_data / "as_published" / file)
    series = as_series(table, screen=False)
    assert (series.values.shape, series.names[0], series.values[0, 0]) == (shape, name, first)
    assert series.segments[-1] + 1 == series.runs[-1] + 1 == runs
    assert table.attrs["summary"].endswith(f"step {step}.")


CELLS = st.sampled_from(
    [
        *("", " ", "a", "b", "run", "time", "date", "year", "month", "hour", "#", '"', "ND", "{}"),
        *("0", "1", "2", "3", "-1.5", "1,5", "1.234,5", "1e999", "1e200", "(2)", "²", "٣", "\x00"),
        *("2024-01-02", "2024-01-03", "01/02/2024", "31.02.24", "12:30", "99:99 pm", "2020Q1"),
        *("2024-01-02T03:00+01:00", "0001-01-01", "9999-12-31", "Jan 5", "20240102", "2020-W99"),
        *("1990", "1991", "1992", "Q1", "Total", "2024-01-02 03:00 EDT", "2024-07-02T03:00+02:00"),
    ]
) | st.text(max_size=3)
GRIDS = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)).encode(),
    st.integers(1, 4).flatmap(
        lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width + 1), max_size=8)
    ),
    st.sampled_from(",;\t "),
)
OPTIONS = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "transpose": st.booleans(),
        "header_line": st.integers(0, 3),
        "first_line": st.integers(1, 5),
        "last_line": st.integers(1, 9),
        "long": st.sampled_from(["a", "0"]),
        "time": st.sampled_from(["a", "0", "none"]),
        "start": CELLS,
        "resample": st.sampled_from(["2", "1h", "W", "0", "x"]),
        "transform": st.sampled_from(["difference", "log_returns"]),
    },
)


@settings(max_examples=200)
@given(
    content=GRIDS | st.binary(max_size=30),
    suffix=st.sampled_from([".csv"] * 12 + [".xlsx", ".parquet", ".npy", ".mat"]),
    options=OPTIONS,
)
@example(content=b"\n", suffix=".csv", options={"transpose": True})
def test_any_input_gives_a_table_or_an_input_error(tmp_path_factory, content, suffix, options):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_bytes(content)
    try:
        series = as_series(read_series(path, **options), screen=False)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert series.values.size
        assert not np.isinf(series.values).any()


def test_the_keywords_are_the_reading_options():
    keywords = inspect.signature(read_series).parameters
    assert list(keywords) == ["paths", *inspect.signature(ReadOptions).parameters]
