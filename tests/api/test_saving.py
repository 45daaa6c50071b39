import json
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dateutil.tz import tzoffset
from hypothesis import given
from hypothesis import strategies as st

import lfnet
from lfnet.api.fit import file_names
from lfnet.api.json_values import from_plain, table_from_plain, to_plain
from lfnet.arrays import Floats
from lfnet.writing import replacing
from tests.planted import links, pair

SAMPLES = Path(__file__).parent / "saved"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_a_loaded_fit_is_the_saved_one(fit, tmp_path):
    table = pair().cumsum().tz_localize("Europe/Berlin")
    table.iloc[7, 2] = None
    saved = fit(table).with_bootstrap(3).with_windows(150).with_holdout()
    loaded = lfnet.load_fit(saved.save(tmp_path / "first"))
    assert repr(loaded) == repr(saved)
    pd.testing.assert_frame_equal(loaded.predict(table), saved.predict(table), check_exact=True)
    first, second = contents(tmp_path / "first"), contents(loaded.save(tmp_path / "second"))
    assert {name for name in first if not name.startswith(".")} <= set(file_names())
    assert all(first[name] == second[name] for name in second if name.endswith(".csv"))
    pd.testing.assert_frame_equal(loaded.forecast(table, 2), saved.forecast(table, 2))
    pd.testing.assert_frame_equal(loaded.response("a", "b"), saved.response("a", "b"))
    with pytest.raises(lfnet.InputError, match="does not hold its data"):
        loaded.with_bootstrap(3)


@pytest.mark.parametrize("model", ["leaders", "network"])
def test_format_version_1_still_opens(model, tmp_path):
    fit = lfnet.load_fit(SAMPLES / f"{model}-1.json")
    assert links(fit.edges) == {("a", "b", 2)}
    assert fit.edges["frequency"].tolist() == [1.0]
    assert (fit.timeline.window, fit.held_out.errors["skill"].max() > 0.8) == (40, True)
    new = pair(seed=5)
    assert (fit.predict(new)["b"] - new["b"]).abs().mean() < 0.06
    assert (fit.save(tmp_path) / "report.html").exists()
    assert lfnet.load_fit(tmp_path).answer == fit.answer and "2 days" in fit.answer
    with pytest.raises(lfnet.InputError, match="fit the data again"):
        fit.forecast(new)


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_any_damage_to_a_saved_fit_is_refused_or_harmless(fit, tmp_path):
    table = pair(60)
    text = (fit(table).save(tmp_path) / "fit.json").read_text()

    def places(part, path=()):
        items = part.items() if isinstance(part, dict) else enumerate(part[:2])
        for key, value in items:
            yield (*path, key)
            if isinstance(value, dict | list):
                yield from places(value, (*path, key))

    every, random = list(places(json.loads(text))), np.random.default_rng(0)
    for place in random.permutation(len(every))[:120]:
        saved = json.loads(text)
        *path, key = every[place]
        reduce(getitem, path, saved)[key] = [None, "x", [], -7, 10**12][random.integers(5)]
        (tmp_path / "fit.json").write_text(json.dumps(saved))
        with suppress(lfnet.InputError):
            loaded = lfnet.load_fit(tmp_path)
            loaded.predict(table), loaded.forecast(table), loaded.response("a", "b")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.update(version=3), "upgrade lfnet"),
        (lambda saved: saved.pop("format"), "not a saved fit"),
        (lambda saved: saved["estimate"].pop("edges"), "damaged"),
        (lambda saved: saved["estimate"]["model"]["equations"][0].update(target=9), "damaged"),
    ],
)
def test_a_bad_saved_fit_gets_a_message(change, message, tmp_path):
    saved = json.loads((SAMPLES / "leaders-1.json").read_text())
    change(saved)
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    with pytest.raises(lfnet.InputError, match=message):
        lfnet.load_fit(tmp_path)


@dataclass(frozen=True)
class Wave:
    period: float
    weights: Floats


@dataclass(frozen=True)
class Ramp:
    ends: tuple[float, float]


@dataclass(frozen=True)
class Terms:
    name: str
    parts: tuple[Wave | Ramp, ...] = ()
    bound: float | None = None


def test_any_dataclass_survives_json_and_new_fields_take_their_defaults():
    terms = Terms("a", (Ramp((-np.inf, 1.0)), Wave(np.nan, np.array([[1.0, np.nan]]))))
    restored = from_plain(Terms, json.loads(json.dumps(to_plain(terms), allow_nan=False)))
    assert repr(restored) == repr(terms)
    assert from_plain(Terms, {"name": "a"}) == Terms("a")


@given(
    st.lists(st.tuples(st.floats(allow_infinity=False), st.text(), st.integers(1, 9)), min_size=1)
)
def test_tables_survive_json(rows):
    table = pd.DataFrame(rows, columns=["number", "text", "repeats"])
    table = table.loc[table.index.repeat(table["repeats"])]
    restored = table_from_plain(json.loads(json.dumps(to_plain(table), allow_nan=False)))
    pd.testing.assert_frame_equal(restored, table, check_exact=True)


@pytest.mark.parametrize(
    "times",
    [
        pd.to_timedelta([0, 1.5], unit="s"),
        pd.date_range("2024-03-31", periods=2, freq="2h", tz="Europe/Berlin"),
        pd.date_range("2024-03-31", periods=2, freq="1ns", tz="UTC+05:30"),
        pd.date_range("2024-03-31", periods=2, tz=tzoffset("CET", 3600)),
    ],
)
def test_times_survive_json(times):
    plain = json.loads(json.dumps(to_plain(pd.DataFrame({"level": [1.0, 2.0]}, times))))
    assert list(table_from_plain(plain).index) == list(times)


@pytest.mark.filterwarnings("error")
def test_a_wide_table_of_two_runs_is_filled_quietly():
    runs = list(np.random.default_rng(0).normal(size=(2, 40, 110)))
    runs[1][5, 3] = np.nan
    mask = lfnet.fit_leaders(runs, order=1).tables()["filled_mask"]
    assert mask.loc[mask["3"] == 1, ["time", "run"]].astype(int).to_numpy().tolist() == [[5, 2]]


def test_an_earlier_result_that_is_now_the_input_is_not_replaced(tmp_path):
    with replacing(tmp_path) as scratch:
        pair().to_csv(scratch / "filled.csv")
    fit = lfnet.fit_leaders(lfnet.read_series(tmp_path / "filled.csv"))
    with pytest.raises(lfnet.InputError, match="would replace the input"):
        fit.save(tmp_path)


def test_a_failure_while_writing_keeps_the_earlier_fit(tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    with replacing(tmp_path) as scratch:
        (scratch / "edges.csv").write_text("earlier")
    before = contents(tmp_path)
    monkeypatch.setattr("lfnet.report.graphs.graphml.write_graphml", full_disk)
    with pytest.raises(OSError, match="No space"):
        lfnet.fit_leaders(pair()).save(tmp_path)
    assert contents(tmp_path) == before
