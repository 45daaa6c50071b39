import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest

from lfnet.cli.app import main
from tests.planted import herd, links, pair

both_models = pytest.mark.parametrize("model", ["leaders", "network"])


@pytest.fixture
def fit(tmp_path, monkeypatch, capsys):
    """Run `lfnet fit data.csv --out out` on a table or text. Gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(table, options="", status=0):
        Path("data.csv").write_text(table if isinstance(table, str) else table.to_csv(), "utf-8")
        returned = main(["fit", "data.csv", "--out", "out", *options.split()])
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return run


def written(name):
    return Path("out", name).read_text("utf-8")


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.texts = set(), {}
        self.feed(written("report.html"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            assert not name.endswith(("href", "src")) or value.startswith(("#", "data:"))

    def handle_data(self, text):
        self.texts.setdefault(self.lasttag, set()).add(text)


@both_models
def test_every_output_says_source_target_and_lag(fit, model):
    printed = fit(pair(), f"--model {model}")
    sentence = {"leaders": "a leads b by 2 days", "network": "a drives b after 2 days"}[model]
    assert "3 signals, 300 samples" in printed.out
    assert sentence in printed.out
    assert sentence in json.loads(written("summary.json"))["answer"]
    assert sentence in written("report.html")
    assert written("edges.csv").startswith("source,target,strength,lag,")
    assert links(pd.read_csv("out/edges.csv")) == {("a", "b", 2)}
    assert re.search(r"^a,b,2,0\.(79|80)", written("filters.csv"), re.MULTILINE)
    assert list(networkx.read_graphml("out/graph.graphml").edges(data="lag")) == [("a", "b", 2)]
    assert "2 days" in Page().texts["text"]
    assert Path("out/graph.png").read_bytes().startswith(b"\x89PNG")
    own = {"leaders": "leader,", "network": "signal,time,jump"}[model]
    assert written({"leaders": "leaders.csv", "network": "events.csv"}[model]).startswith(own)


@both_models
def test_constant_columns_are_named_and_nothing_is_nan(fit, model):
    printed = fit(pair().assign(fives=5, zeros=0), f"--model {model}")
    assert "fives" in printed.err and "zeros" in printed.err
    for path in Path("out").glob("*.csv"):
        assert not pd.read_csv(path).isna().any(axis=None), path
    for name in ("summary.json", "report.html", "graph.graphml"):
        assert not re.search(r"\b(nan|NaN|Infinity)\b", written(name))


@both_models
def test_names_stay_text(fit, model):
    names = ["=1+1", "<u>", "$x_", "50%", "$a$</svg><script>", "東京"]
    table = herd().iloc[:, :6].set_axis(names, axis=1)
    fit(table, f"--model {model} --bootstrap 2 --window 150 --holdout 0.25")
    page = Page()
    assert not page.tags & {"u", "script"}
    assert set(names) <= page.texts["text"]
    assert {"Confidence", "Timeline", "Held-out error", "Fit against data"} <= page.texts["h2"]
    assert set(networkx.read_graphml("out/graph.graphml")) == set(names)
    for path in Path("out").glob("*.csv"):
        cells = [cell for row in csv.reader(written(path.name).splitlines()) for cell in row]
        assert not any(cell.startswith("=") for cell in cells), path
    assert "'=1+1" in written("edges.csv")


@both_models
def test_nothing_found_is_an_answer(fit, model):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("wxyz"))
    assert re.search("[Nn]o link found", fit(noise, f"--model {model} --bootstrap 2").out)
    assert pd.read_csv("out/edges.csv").empty


def test_the_filled_table_marks_its_cells(fit):
    table = pair()
    table.iloc[50, 1] = None
    fit(table)
    filled = pd.read_csv("out/filled.csv", index_col=0)
    assert filled.iloc[50, 1] == pytest.approx(pair().iloc[50, 1], abs=0.2)
    assert np.argwhere(pd.read_csv("out/filled_mask.csv", index_col=0)).tolist() == [[50, 1]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--target x3 --order 2", lambda edges: set(edges["target"]) == {"x3"}),
        ("--columns x0,x2,x3", lambda edges: set(edges["target"]) == {"x2", "x3"}),
        ("--forbid x0,x1 --require x4", lambda edges: not {"x0", "x1"} & set(edges["source"])),
        (
            "--model network --forbid-link x0,x2",
            lambda edges: "x0x2" not in {*edges.source + edges.target},
        ),
        (
            "--model network --require-link x7,x0",
            lambda edges: "x7x0" in {*edges.source + edges.target},
        ),
    ],
)
def test_options_reach_the_fit(fit, options, expected):
    fit(herd(), options)
    assert expected(pd.read_csv("out/edges.csv"))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--method swap --order 2 --max-leaders 1",
        "--model network",
        "--model network --method reweighted",
        "--model network --method cols",
    ],
)
def test_each_choice_names_an_option_that_exists(fit, options, capsys, monkeypatch):
    table = pair(100)
    table.iloc[5, 0] = None
    flags = re.findall(r"--[a-z-]+$", fit(table, options).out, re.MULTILINE)
    assert flags
    for flag in flags:
        main(["fit", flag, "--help"])
        assert "No such option" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pair(4), "--order 5", r"data\.csv.*(order|samples)"),
        (pair(), "--max-leaders 4", r"data\.csv.*leaders"),
        (pair(), "--target bb", "did you mean 'b'"),
        (pair(), "--method rolout", "did you mean 'rollout'"),
        (pair(), "--domain absent.yaml", r"absent\.yaml"),
        (pair(), "--noise-bound 1", "--noise-bound applies only with --model network"),
        (pair(), "--model network --voting", "--voting applies only with --model leaders"),
        (pair(), "--window-step 5", "only with --window"),
        (pair(), "--model network --require-link a", "pair"),
        (pair(), "--bootstrap 1000000000", "at most 100,000"),
        (pair(), "--order two", "--order"),
        (pair().replace(pair().iloc[9, 1], np.inf), "", r"data\.csv.*'b'"),
        (pair().astype(object).replace(pair().iloc[9, 1], "oops"), "", r"data\.csv.*oops"),
        (pair(names=("a", "b", "a")), "", r"data\.csv.*'a'"),
        (pair().iloc[[*range(50), 49, *range(50, 99)]], "", r"data\.csv.*2024-02-19"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_no_folder(fit, table, options, message):
    printed = fit(table, options, status=2)
    assert re.fullmatch(f"error: .*{message}.*\n", printed.err)
    assert not printed.out
    assert not Path("out").exists()


def test_without_out_no_earlier_result_is_touched(fit):
    pair().to_csv("data.csv")
    Path("data-leaders").mkdir()
    assert main(["fit", "data.csv"]) == 0
    assert Path("data-leaders-2/report.html").exists()


def test_predict_reads_new_data_as_the_fit_did(fit, capsys):
    fit(np.exp(pair().cumsum() / 100), "--transform log_returns --end 2024-08-01")
    new = pair(seed=1)
    np.exp(new.cumsum() / 100)[["c", "b", "a"]].to_csv("new.csv")
    assert main(["predict", "out", "new.csv", "--out", "predicted.csv"]) == 0
    predicted = pd.read_csv("predicted.csv", index_col=0, parse_dates=True)
    assert predicted.index[-1] == new.index[-1]
    assert (100 * predicted["b"] - new["b"]).abs().mean() < 0.06
    assert main(["predict", "out", "new.csv"]) == 0
    assert capsys.readouterr().out == Path("predicted.csv").read_text()
    assert main(["predict", "out", "new.csv", "--out", "new.csv"]) == 2
    assert main(["predict", "out", "new.csv", "--columns", "b,c"]) == 2
    assert "'a'" in capsys.readouterr().err


def test_predict_needs_only_the_leaders_among_the_chosen_columns(fit):
    fit(pair(), "--columns a,b")
    pair(seed=1)[["a"]].to_csv("new.csv")
    assert main(["predict", "out", "new.csv", "--out", "predicted.csv"]) == 0
    assert pd.read_csv("predicted.csv")["b"][10:].notna().all()


def test_predict_with_steps_writes_a_forecast_and_its_intervals(fit):
    fit(pair())
    assert main(["predict", "out", "data.csv", "--steps", "3", "--out", "next.csv"]) == 0
    ahead = pd.read_csv("next.csv", index_col="date")
    assert ahead.index.tolist() == ["2024-10-27", "2024-10-28", "2024-10-29"]
    assert (ahead["b_lower"] < ahead["b"]).all() and (ahead["b"] < ahead["b_upper"]).all()


def test_a_failed_write_leaves_no_file_in_the_way(fit, monkeypatch):
    def full_disk(table, path):
        path.write_text("date,b")
        raise OSError("No space left on device")

    fit(pair())
    monkeypatch.setattr("lfnet.report.csv.write_csv", full_disk)
    assert main(["predict", "out", "data.csv", "--out", "predicted.csv"]) == 1
    assert not Path("predicted.csv").exists()


def test_the_page_has_the_command_and_the_terminal_a_short_list(fit):
    source, *noise = np.random.default_rng(0).normal(size=(41, 200))
    printed = fit(
        pd.DataFrame([source, *(np.roll(source, 1) + np.array(noise) / 2)]).T.add_prefix("x"),
        "--order 1",
    )
    assert "... and 28 more in edges.csv" in printed.out
    assert "lfnet fit data.csv --out out --order 1" in Page().texts["pre"]
