"""Compressed files, JSON, workbooks, MATLAB files and standard input, and the limits on size."""

import datetime as dt
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from lfnet.errors import InputError
from lfnet.reading.limits import LIMITS
from lfnet.reading.read import read_series

VALUES = np.random.default_rng(6).normal(size=(30, 2)).round(3)
TABLE = pd.DataFrame(VALUES, pd.date_range("2024", periods=30, name="date"), ["pump", "tank"])
FLAT = TABLE.reset_index().astype({"date": str})
RECORDS = FLAT.to_dict("records")


def assert_table(found, note=""):
    assert list(found) == list(TABLE)
    assert list(found.index) == list(TABLE.index)
    np.testing.assert_array_equal(found, VALUES)
    assert note in " ".join(found.attrs["notes"])


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed_files(tmp_path, suffix):
    TABLE.to_csv(text := tmp_path / f"a.csv.{suffix}")
    FLAT.to_json(lines := tmp_path / f"b.jsonl.{suffix}", orient="records", lines=True)
    assert_table(read_series(text))
    assert set(read_series([text, lines])["run"]) == {"a", "b"}
    text.write_bytes(text.read_bytes()[:-40])
    with pytest.raises(InputError, match=f"cannot read it as a .{suffix} file"):
        read_series(text)


def test_an_archive_of_several_files(tmp_path):
    TABLE.to_excel(tmp_path / "b.xlsx")
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.csv", TABLE.to_csv())
        archive.writestr("__MACOSX/._a.csv", "x" * 99_999)
        archive.write(tmp_path / "b.xlsx", "b.xlsx")
    assert_table(read_series(path), "'b.xlsx', not 'a.csv';")
    assert_table(read_series(path, sheet="a.csv"))


@pytest.mark.parametrize("text", [TABLE.to_csv(), json.dumps(RECORDS)], ids=["csv", "json"])
def test_standard_input(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert_table(read_series("-"))


JSON = {
    **{way: TABLE.to_json(orient=way, date_format="iso") for way in ("columns", "index", "split")},
    **{f"flat {way}": FLAT.to_json(orient=way) for way in ("records", "columns", "split", "table")},
    "unix times": json.dumps({str(t.value // 10**6): dict(row) for t, row in TABLE.iterrows()}),
    "lines": "\r\n".join(map(json.dumps, RECORDS)) + "\r\n\r\n",
    "indented": "\ufeff" + json.dumps(RECORDS, indent=2),
    "rows": json.dumps([list(FLAT), *FLAT.to_numpy().tolist()]),
    "lists": json.dumps({"height": 38, "units": {"pump": "l"}, "daily": FLAT.to_dict("list")}),
    "pages": json.dumps([{"page": 1, "total": 30}, RECORDS]),
    "numbers as text": json.dumps({"count": 30, "rows": FLAT.astype(str).to_dict("records")}),
    "under dates": json.dumps({"about": {"a": "b"}, "days": FLAT.set_index("date").T.to_dict()}),
}


@pytest.mark.parametrize("form", JSON)
def test_json(tmp_path, form):
    for name in ("a.json", "a.txt"):
        (tmp_path / name).write_text(JSON[form], encoding="utf-8")
        assert_table(read_series(tmp_path / name))


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"a": 1}\n{"a": 2}\n{"a": }', "line 3"), ('{"a": 1}', "no table"), ("[" * 9999, "as JSON")],
    ids=["damaged", "no table", "too deep"],
)
def test_bad_json(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_series(tmp_path / "a.json")


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.title = "data"
    for row in [["date", *TABLE], *TABLE.itertuples()]:
        book.active.append(list(row))
    return book


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, book, state):
    hidden = book.create_sheet("lookup")
    hidden.sheet_state = state
    for row in np.tile(VALUES, (3, 2)).tolist():
        hidden.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert_table(read_series(path), "lookup (hidden)")
    assert read_series(path, sheet="lookup").shape == (90, 4)


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "B500000", "A40"])
@pytest.mark.parametrize("value", ["x", 7])
def test_a_stray_cell(tmp_path, book, cell, value):
    book.create_sheet("spare")["XFD1048576"] = book["spare"]["A1"] = 1
    book["data"][cell] = value
    book.save(path := tmp_path / "a.xlsx")
    assert_table(read_series(path), "row " + cell.lstrip("ABDFXZ"))


def test_rows_of_a_sheet_count_from_its_top(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="blank")
        TABLE.to_excel(book, startrow=4, startcol=2)
    assert_table(read_series(path, header_line=5, first_line=6, last_line=35), "'blank'")


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize("style", ["h:mm", "[h]:mm"])
def test_a_spreadsheets_clock_passes_midnight(tmp_path, wraps, style):
    book, hours = openpyxl.Workbook(), np.arange(20, 50)
    book.active.append(["time", "pump", "tank"])
    for row, hour in enumerate(hours):
        book.active.append([(hour % 24 if wraps else hour) / 24, *VALUES[row]])
        book.active.cell(row + 2, 1).number_format = style
    book.save(path := tmp_path / "a.xlsx")
    assert list(read_series(path).index) == [dt.timedelta(hours=int(hour)) for hour in hours]


def cells(*items):
    array = np.empty(len(items), object)
    array[:] = list(items)
    return array


@pytest.mark.parametrize("others", [{"units": ["l/s", "m"]}, {"a": ["V", "V"]}, {"z": ["x", "y"]}])
def test_names_are_preferred_to_units(tmp_path, others):
    for content in (others | {"names": list(TABLE)}, {"names": list(TABLE)} | others):
        savemat(path := tmp_path / "a.mat", {"y": VALUES, **content})
        found = read_series(path)
        assert list(found) == list(TABLE)
        assert repr(*others) in found.attrs["notes"][0]


def test_trials_are_runs(tmp_path):
    first, second, names = VALUES[:18], VALUES[18:], cells(*TABLE)
    fields = [(part[:, 0], part[:, 1]) for part in (first, second)]
    clocks = cells(np.arange(18) / 4, np.arange(12) / 4)
    forms = [
        ({"trials": cells(first, second), "names": names}, None),
        ({"trials": np.array(fields, [("pump", object), ("tank", object)])}, None),
        ({"data": {"trial": cells(first.T, second.T), "time": clocks, "label": names}}, True),
    ]
    for content, transpose in forms:
        savemat(path := tmp_path / "a.mat", content)
        found = read_series(path, transpose=transpose)
        assert found["run"].tolist() == [1] * 18 + [2] * 12
        np.testing.assert_array_equal(found[list(TABLE)], VALUES)
    assert found.index[-1] == 11 / 4
    with pytest.raises(InputError, match="--transpose"):
        read_series(path)


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        *(("bytes", name) for name in ("a.csv", "a.csv.gz", "a.csv.zip", "a.xlsx", "a.npz")),
        *(("cells", name) for name in ("a.csv", "a.parquet", "a.mat", "a.npz", "a.json")),
        ("rows", "a.csv"),
        ("columns", "a.csv"),
        ("bytes of JSON", "a.json"),
        ("cells in a sheet", "a.xlsx"),
        ("bytes in lines of unusual width", "titled.csv.gz"),
    ],
)
def test_each_limit_is_named(tmp_path, monkeypatch, limit, name):
    writers = {
        ".xlsx": TABLE.to_excel,
        ".parquet": TABLE.to_parquet,
        ".json": FLAT.to_json,
        ".npz": lambda path: np.savez_compressed(path, VALUES),
        ".mat": lambda path: savemat(path, {"y": VALUES}),
    }
    path = tmp_path / name
    writers.get(path.suffix, TABLE.to_csv)(path)
    if name.startswith("titled"):
        path.write_bytes(gzip.compress(b"A title\n" + TABLE.to_csv().encode()))
    monkeypatch.setitem(LIMITS, limit, 2)
    with pytest.raises(InputError, match=f"limit of 2 {limit};"):
        read_series(path)


def test_a_pattern_names_several_files_unless_it_names_one(tmp_path):
    for name in ("day2.csv", "day1.csv", "day[1].txt", "day1.txt"):
        (tmp_path / name).write_text(f"a,b\n{len(name)},5\n3,1\n")
    assert list(read_series(tmp_path / "day*.csv")["run"].unique()) == ["day1", "day2"]
    assert read_series(tmp_path / "day[1].txt")["a"].iloc[0] == len("day[1].txt")
    with pytest.raises(InputError, match="no such file"):
        read_series(tmp_path / "night*.csv")
