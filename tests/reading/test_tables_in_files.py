"""Where the table lies, in made-up files laid out as agencies and loggers do it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lfnet.errors import InputError
from lfnet.reading.prepare import as_series
from lfnet.reading.read import read_series
from lfnet.series.describe import describe

FILES = Path(__file__).parent / "files"
ROWS = 48
VALUES = np.random.default_rng(4).normal(10, 3, (ROWS, 3)).round(2)
HOURS = pd.date_range("2023-03-01", periods=ROWS, freq="h")
MONTHS = pd.date_range("2001", periods=ROWS, freq="MS")
NAMES = ["pump", "tank", "pipe"]


def body(layout, rows=range(ROWS), times=HOURS):
    """Lines from a format with the row `n`, its time `t`, and its values `a`, `b` and `c`."""
    lines = (dict(zip("abc", VALUES[n], strict=True), n=n, t=times[n]) for n in rows)
    return "".join(layout.format(**fields) + "\n" for fields in lines)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "data.txt").write_text(text, encoding="utf-8")
        return read_series(tmp_path / "data.txt", **options)

    return read


BARE, DATED, HEADER = "{a},{b},{c}", "{t},{a},{b},{c}", "time,pump,tank,pipe\n"
PLAIN = "pump,tank,pipe\n" + body(BARE)
SUMS = ",".join(f"{x:.2f}" for x in VALUES.sum(axis=0))
MEANS = ",".join(f"{x:.2f}" for x in VALUES.mean(axis=0))
STATION = '"TOA5","Hut","CR6","7","Std","CPU:a.CR6","1","Hour"\n"TIMESTAMP","RECORD",'
STATION += '"pump","tank","pipe"\n"TS","RN","V","m","bar"\n"","","Avg","Avg","Smp"\n'
SEGMENT = "Channels\t3\t\t\t\nSamples\t24\t24\t24\t\nX0\t0.0E+0\t0.0E+0\t0.0E+0\t\n"
SEGMENT += (
    "Delta_X\t0.5\t0.5\t0.5\t\n***End_of_Header***\t\t\t\t\nX_Value\tpump\ttank\tpipe\tNote\n"
)
FIRST, SECOND = range(24), range(24, ROWS)

# The text, and what the notes must say.
LAYOUTS = {
    "sums after a blank line": (f"{PLAIN}\n{SUMS}\n", "line 51"),
    "sums with nothing between": (f"{PLAIN}{SUMS}\n", "line 50"),
    "statistics after an empty row": (f"{PLAIN},,\n{MEANS}\n3.1,2.9,3\n", "lines 51-52"),
    "sums without a time": (f"{HEADER}{body(DATED)},{SUMS}\n", "line 50"),
    "sums of the times too": (HEADER + body("{n},{a},{b},{c}") + f"\n1128,{SUMS}\n", "line 51"),
    "labelled sums": (
        "site,pump,tank,pipe\n" + body("x,{a},{b},{c}") + f"Total,{SUMS}\nMean,1,2,3\n",
        "lines 50-51",
    ),
    "sums at the top": (PLAIN.replace("\n", f"\n{SUMS}\n\n", 1), "line 2"),
    "sums under uneven times": (HEADER + body("{n}.{n}{n},{a},{b},{c}") + f",{SUMS}\n", "line 50"),
    "particulars as wide as the table": (
        "Samples\t48\t48\t48\nTime\t10:00:01\t10:00:02\t10:00:03\nDimension\tTime\tx\ty\n"
        + "***End***\nX_Value\tpump\ttank\tpipe\n"
        + body("{n}\t{a}\t{b}\t{c}"),
        "lines 1-4",
    ),
    "a marked header under a glossary": (
        "~Curves\npump : flow\ntank : level\n~A pump tank pipe\n" + body("{a} {b} {c}"),
        "lines 1-3",
    ),
    "subtotals": (
        f"{HEADER}{body(DATED, FIRST)}Subtotal,1,2,3\n{body(DATED, SECOND)}Summe,1,2,3\n",
        "line 26",
    ),
    "a message from the logger": (
        f"{HEADER}{body(DATED, FIRST)}Battery changed\n{body(DATED, SECOND)}",
        "line 26",
    ),
    "a small table of particulars above": (
        f"lat,lon,height,offset\n52.5,13.4,38.0,0\n\n{HEADER}{body(DATED)}",
        "lines 1-2",
    ),
    "particulars above, without a blank line": (
        f"lat,lon,height,offset\n52.5,13.4,38.0,0\n{HEADER}{body(DATED)}",
        "lines 1-2",
    ),
    "particulars above a table without times": (f"x,y,z\n1,2,3.5\n\n{PLAIN}", "lines 1-2"),
    "a line of particulars": (f'690150,"HILL TOP",CA,-8.0,34.3,-116.1,626\n{PLAIN}', "line 1"),
    "a shorter table above": (
        f"Forces\n1000\nFx,Fy\n{body('{b},{a}', FIRST)}\nPaths\n100\n{PLAIN}",
        "another table: lines 1-27, 29-30",
    ),
    "a shorter table of the same width below": (
        f"{PLAIN}\nCalibration\nlow,middle,high\n{body(BARE, FIRST)}",
        "another table: lines 51-76",
    ),
    "annual figures under monthly ones": (
        "Made from the 202312 database.\n\n,pump,tank,pipe\n"
        + body("{t:%Y%m}, {a}, {b}, {c}", times=MONTHS)
        + "\n Annual: January-December \n,pump,tank,pipe\n"
        + "  2001, 1.5, 2, 3\n  2002, 4, 5.5, 6\n  2003, 4, 5.5, 7\n\nCopyright 2024\n",
        "lines 53-57, 59",
    ),
    "two downloads pasted together": (
        "".join(STATION + body('"{t}",{n},{a},{b},{c}', rows) for rows in (FIRST, SECOND)),
        "lines 29-32",
    ),
    "a counter that restarts": (
        STATION
        + body('"{t}",{n},{a},{b},{c}', FIRST)
        + "".join(body(f'"{{t}}",{n - 24},{{a}},{{b}},{{c}}', [n]) for n in SECOND),
        "'RECORD'",
    ),
    "segments, each under its own particulars": (
        "Measurement\t\nVersion\t2\n\t\n"
        + "\t\n".join(SEGMENT + body("\t{a}\t{b}\t{c}", rows) for rows in (FIRST, SECOND)),
        "lines 35-40",
    ),
    "segments with times": (
        "\n".join(SEGMENT + body("{n}\t{a}\t{b}\t{c}", rows) for rows in (FIRST, SECOND)),
        "lines 32-37",
    ),
    "column formats under the header": (
        "# Provisional data\n#\nagency\tdatetime\tpump\ttank\tpipe\n5s\t20d\t14n\t14n\t14n\n"
        + body("GOV\t{t:%Y-%m-%d %H:%M}\t{a}\t{b}\t{c}"),
        "lines 1, 4",
    ),
    "rates under the header": (f"{HEADER},1000,1000,500\n{body(DATED)}", "line 2"),
    "a long preamble": ("".join(f"gain_{n}: auto\n" for n in range(900)) + PLAIN, "lines 1-900"),
    "a long footer": (PLAIN + "\n" + "Note: see the manual, page 4\n" * 300, "lines 51-350"),
    "a title over two lines": (f'"Plant\nreport"\nSource: us\n{PLAIN}End\n', "line 53"),
    "a dated title, padded": (f"2024-02-01,Report,1,\n{HEADER}{body(DATED)}", "line 1"),
    "a line of dashes": (
        f"pump tank pipe\n---- ---- ----\n{body('{a} {b} {c}')}(48 rows)\n",
        "line 51",
    ),
    "commented units": (f"#pump tank pipe\n#m/s m/s m\n{body('{a} {b} {c}')}", "line 2"),
    "flag columns of one name": (
        "pump,flag,tank,flag,pipe,flag\n" + body("{a},ok,{b},ok,{c},low"),
        "'flag', 'flag (4)', 'flag (6)'",
    ),
    "flags on the numbers": (PLAIN.replace("\n", " p\n", 9).replace("pipe p", "pipe"), "Flags"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_is_found_and_the_rest_is_named(read, layout):
    text, named = LAYOUTS[layout]
    table = read(text)
    assert list(table) == NAMES
    np.testing.assert_array_equal(table, VALUES)
    assert named in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    "titles",
    [
        "48 3\n",
        "PLACE,Hill,12.5,45.25\nDESIGN,1,Own,2.5,2.5,2.5,2.5,2.5\n",
        "DESIGN,1,Own,2.5,3.5,4.5,5.5,6.5,7.5\n",
        "Station,12.5\n",
        "GROUND,1,.5,2.5,3.5\nHOLIDAYS,No,0\n",
    ],
)
def test_titles_do_not_name_the_columns(read, titles):
    table = read(titles + body("{a},{b},{c},{b},{a}"))
    assert list(table) == list("01234")
    np.testing.assert_array_equal(table.iloc[:, :3], VALUES)


def test_sentences_do_not_name_columns_between_spaces(read):
    titles = '@ xaxis label\n@ s0 legend "Potential"\n'
    assert list(read(titles + body("{a} {b} {c}"))) == list("012")


def test_a_header_with_gaps_is_completed_from_above(read):
    text = "Rate,Frames,Markers,Units\n100,48,1,9\nFrame,Time,Hip,\n,,X,Y\n\n"
    assert list(read(text + body("{n},{n}.5,{a},{b}"))) == ["Hip_X", "Hip_Y"]


def test_units_stay_with_their_names_between_spaces(read):
    table = read("Time (s) pump (l/s) tank [m] pipe\n" + body("{n} {a} {b} {c}"))
    assert [table.index.name, *table] == ["Time (s)", "pump (l/s)", "tank [m]", "pipe"]


def test_rows_near_the_ends_are_kept_however_sparse(read):
    expected = np.tile(VALUES, 3)
    expected[:5, :8] = expected[-5:, 1:] = np.nan
    text = pd.DataFrame(expected, columns=list("abcdefghj")).to_csv(index=False)
    for form in (text, text.replace("\n", "\n\n")):
        np.testing.assert_array_equal(read(form), expected)


def test_a_last_sample_after_a_blank_line_is_kept(read):
    for header, layout in ((HEADER, DATED), (HEADER, "{n}," + BARE), (HEADER[5:], BARE)):
        text = f"{header}{body(layout, range(47))}\n{body(layout, [47])}"
        np.testing.assert_array_equal(read(text), VALUES)


@pytest.mark.parametrize("line", ["ERR,ERR,ERR", "tank,pump,pipe", "ERROR"])
def test_words_in_place_of_a_sample_are_refused(read, line):
    with pytest.raises(InputError, match=r"line 26, .* is not a number.*--first-line"):
        read(f"pump,tank,pipe\n{body(BARE, FIRST)}{line}\n{body(BARE, SECOND)}")


def test_naming_the_lines_reads_any_layout(read):
    text = f'"An open quote\n1;2;3;4\n{PLAIN}\nlow,high\n{body("{b},{a}", FIRST)}'
    with pytest.raises(InputError, match="--header-line"):
        read(text)
    np.testing.assert_array_equal(read(text, header_line=3), VALUES)
    assert list(read(text, header_line=53)) == ["low", "high"]
    part = read(text, header_line=3, first_line=6, last_line=20)
    np.testing.assert_array_equal(part, VALUES[2:17])
    assert "lines 1-2, 4-5" in part.attrs["notes"][0]
    assert list(read(text, header_line=0, first_line=4)) == ["0", "1", "2"]
    assert list(read(f"1.5,2.5,3.5\n{body(BARE)}", header_line=1)) == ["1.5", "2.5", "3.5"]
    assert len(read(f"{PLAIN}{SUMS}\n", last_line=50)) == len(read(f"{PLAIN}\n1,2,3", last_line=51))
    for lines in ({"header_line": 99}, {"first_line": 99}, {"header_line": 5, "first_line": 5}):
        with pytest.raises(InputError, match="-line"):
            read(text, **lines)


YEARS = [str(year) for year in range(1971, 1971 + ROWS)]


def across(labels, times, rows, separator=",", end=""):
    lines = [[*labels, *times], *([*row, *map(str, VALUES[:, n])] for n, row in enumerate(rows))]
    return "".join(separator.join(line) + end + "\n" for line in lines)


PLACES = [[name, name[:2].upper(), "Yield"] for name in NAMES]
WIDE = across(["Name", "Code", "Measure"], YEARS, PLACES)
SIDEWAYS = {
    "titles and a trailing comma": (
        '"Data Source","Indicators",\n\n"Last Updated","2024-06-28",\n\n'
        + across(["Name", "Code", "Measure"], YEARS, PLACES, end=",")
    ),
    "years with codes, and a footer": (
        across(["Name", "Code", "Measure"], [f"{y} [YR{y}]" for y in YEARS], PLACES)
        + ",,,\n,,,\nData from: Indicators,,,\nLast Updated: 06/28/2024,,,\n"
    ),
    "a letter before the years": across(["Name", "Code", "Item"], [f"Y{y}" for y in YEARS], PLACES),
    "split years": across(["", "", ""], [f"{y}/{int(y) % 100 + 1:02}"[:7] for y in YEARS], PLACES),
    "tabs and padding": across(["unit,geo\\time"], [y + " " for y in YEARS], zip(NAMES), "\t"),
    "a measure that varies": across(
        ["Place", "Measure"], YEARS, [["Norland", name] for name in NAMES]
    ),
    "numbers among the labels": across(
        ["Id", "Rank", "Name", "Lat"],
        YEARS,
        [[str(90 - n), str(n), NAMES[n], "1.5"] for n in range(3)],
    ),
    "a last column that is no year": WIDE.replace("\n", ",2019\n").replace(
        "8,2019", "8,Estimated", 1
    ),
    "a total, a caption and an empty row": (
        WIDE.replace("tank,", "Europe\nSudia,SU,Yield" + "," * ROWS + "\ntank,")
        + "Total,,,"
        + ",".join(["7"] * ROWS)
    ),
    "another table below": WIDE + "\nPrices\n" + WIDE[: WIDE.index("tank")].replace(",19", ",18"),
    "a date among the labels": across(
        ["Year", "Updated"], YEARS, [[name, f"2024-01-0{n + 1}"] for n, name in enumerate(NAMES)]
    ),
    "the years again": WIDE.replace("tank,", WIDE.split("\n")[0] + "\ntank,"),
}


@pytest.mark.parametrize("transpose", [None, True])
@pytest.mark.parametrize("layout", SIDEWAYS)
def test_years_across_the_top_are_time(read, layout, transpose):
    table = read(SIDEWAYS[layout], transpose=transpose)
    assert list(table) == NAMES
    assert list(table.index) == list(map(int, YEARS))
    np.testing.assert_array_equal(table, VALUES)


@pytest.mark.parametrize("layout", ["%Y-%m", "%YM%m", "%b %Y", "%m/%d/%y", "X%Y.%m.%d", "%Y%m"])
def test_dates_across_the_top_are_time(read, layout):
    table = read(across(["Name"], MONTHS.strftime(layout), zip(NAMES)))
    assert list(table.index) == list(MONTHS)
    np.testing.assert_array_equal(table, VALUES)


def test_quarters_under_their_years(read):
    years = ",".join(["Line,", *(f"{2001 + n // 4}" * (n % 4 == 0) for n in range(ROWS))])
    rows = [[str(n), name] for n, name in enumerate(NAMES)]
    table = read(years + "\n" + across(["", ""], ["Q1", "Q2", "Q3", "Q4"] * 12, rows))
    assert list(table) == NAMES
    assert list(table.index) == list(pd.date_range("2001", periods=ROWS, freq="QS"))


def test_numbers_like_years_over_a_table_with_times_are_names(read):
    for time, layout in (("date", DATED), ("frame", "{n},{a},{b},{c}"), ("", DATED)):
        assert list(read(f"{time},2001,2002,2003\n{body(layout)}")) == ["2001", "2002", "2003"]
    with pytest.raises(InputError, match="--no-transpose"):
        read("2001,2002,2003\n" + body(BARE))
    assert len(read("2001,2002,2003\n" + body(BARE), transpose=False)) == ROWS
    assert len(read("a,b,c\n1801,1802,1803\n" + body(BARE))) == ROWS + 1


@pytest.mark.parametrize("periods", [[f"Day {n}" for n in range(12)], MONTHS[:12].strftime("%b")])
def test_named_rows_under_periods_are_asked_about(read, periods):
    frame = pd.DataFrame(np.tile(VALUES, 4), [f"shop {n}" for n in range(ROWS)], periods)
    with pytest.raises(InputError, match="--transpose"):
        read(frame.to_csv())
    np.testing.assert_array_equal(read(frame.to_csv(), transpose=True), frame.T)


def test_a_typed_table_with_years_across_the_top(tmp_path):
    frame = pd.DataFrame(VALUES.T, pd.Index(NAMES, name="place"), YEARS)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.reset_index().to_json(tmp_path / "a.json", orient="records")
    frame.rename(columns=int).to_excel(tmp_path / "a.xlsx")
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read_series(path)[NAMES], VALUES)
    with pytest.raises(InputError, match="along the columns"):
        as_series(frame.reset_index())


@pytest.mark.parametrize(
    ("file", "options", "summary", "names"),
    [
        ("wide_years.csv", {}, "50 signals, 40 samples, year from 1981 to 2020", None),
        ("transpose_drops_late_row.csv", {"transpose": True}, "4 signals.* 30 empty cells", None),
        (
            "transpose_two_label_columns.csv",
            {"transpose": True},
            "5 signals, 20 samples",
            "Norland Sudia Ferry_Estmark Barge_Estmark Westra",
        ),
        ("logger_record_restart.dat", {}, "3 signals, 120 samples", "Pump Tank Pipe"),
        ("unlabelled_total.csv", {}, "5 signals, 500 samples", None),
        ("records.json", {}, "2 signals, 40 samples.* 1 day", "pump tank"),
        ("wide_header_short_titles.epw", {}, "10 signals, 48 samples", "0 1 2 3 4 6 7 8 9 10"),
        ("date_and_hour.txt", {}, ".* 336 samples.* 1 hour", "STN pump tank"),
        ("date_and_hour.txt", {"time": "none"}, ".* no time column", "STN pump tank"),
        ("year_doy_hhmm.csv", {}, ".* 72 samples.* 1 minute", "pump tank"),
        ("year_doy_hhmm.csv", {"time": "none"}, ".* 72 samples, no time column", "pump tank"),
        ("two_block_header.lvm", {}, "2 signals, 40 samples", "pump tank"),
        ("repeated_spare_name.csv", {"columns": "pump,tank"}, "2 signals", "pump tank"),
        ("long_repeat.csv", {"long": "boat", "resample": "1h"}, ".* 40 samples", "Alba Brisa"),
        ("batched_stamps.csv", {"time": "none"}, ".* 64 samples, no time column", "pump tank"),
    ],
)
def test_sample_files(file, options, summary, names):
    table = read_series(FILES / file, **options)
    assert re.match(summary, table.attrs["summary"])
    assert describe(as_series(table, screen=False)) == table.attrs["summary"]
    assert names in (None, " ".join(table))


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("batched_stamps.csv", {}, "^(?!.*--long).*--time none"),
        ("repeated_spare_name.csv", {}, "'Spare' is repeated"),
        ("repeated_spare_name.csv", {"columns": "pump,Spare"}, "'Spare' is repeated"),
        ("long_repeat.csv", {"long": "boat"}, "two readings.*--resample"),
        ("records.json", {"resample": "5m"}, "5min for minutes, or 5M for months"),
    ],
)
def test_sample_files_that_are_refused(file, options, message):
    with pytest.raises(InputError, match=message):
        read_series(FILES / file, **options)
