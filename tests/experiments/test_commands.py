"""The commands end to end, with lfnet's own methods and with users'."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lfnet.cli.app import main
from lfnet.experiments.drawing.looks import looks
from lfnet.experiments.drawing.publish import named_outputs
from lfnet.experiments.planning.loading import load_plan
from lfnet.experiments.results.reader import open_results
from lfnet.leaders.options import METHODS, SOLVERS
from tests.experiments.lab import SMALL

SAMPLE = Path(__file__).with_name("format-1")


def test_run_does_the_base_point_and_draws_a_figure(lab, capsys):
    assert lab.run(command="run", sweep={"data.scale": [1, 2]}, tables=[]) == 0
    printed = capsys.readouterr()
    assert "also varies data.scale" in printed.err
    assert f"{lab.table()['mean'].mean():.3g}" in printed.out
    assert len(lab.table()) == 3
    assert (lab.out / "figure-1.png").read_bytes().startswith(b"\x89PNG")
    assert (lab.out / "figure-1.pdf").read_bytes().startswith(b"%PDF")


def test_a_method_added_later_stops_by_the_stored_reference(lab):
    reference = {"heuristic": "relaxation", "label": "tight", "tol": 1e-6}
    loose = {"heuristic": "relaxation", "label": "loose", "stop": {"within": 0.05, "of": "tight"}}
    assert lab.run(methods=[reference], **SMALL) == 0
    assert lab.run(methods=[loose, reference]) == 0
    later, lab.out = lab.table(), lab.folder / "at-once"
    assert lab.run() == 0
    pd.testing.assert_frame_equal(later, lab.table())
    objective = later.pivot(index="trial", columns="method", values="objective")
    assert (objective["loose"] / objective["tight"]).between(1 - 1e-5, 1.05).all()
    assert later.query("method == 'loose'")["nmse_percent"].notna().all()


def test_simulate_writes_the_data_of_a_trial(lab):
    lab.arguments(methods=[{"heuristic": "one_shot"}], **SMALL)
    command = ["simulate", str(lab.path), "--out", str(lab.out), "--trial", "2"]
    assert main(command) == main(command) == 0
    sample = load_plan(str(lab.path)).arms[0].setup.sample(2)
    np.testing.assert_allclose(
        pd.read_csv(lab.out / "series.csv", index_col=0), sample.series.values
    )
    assert set(pd.read_csv(lab.out / "truth.csv")["source"]) == set(sample.leaders)
    (lab.out / "truth.csv").write_text("mine")
    assert main(command) == 2
    assert (lab.out / "truth.csv").read_text() == "mine"


def test_a_file_with_its_truth_is_scored(lab):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 4)), columns=["NO", "ON", "y", "unused"])
    table["y"] = 0.1 * table["y"] + table["NO"].shift(fill_value=0)
    table.to_csv(lab.folder / "data.csv", index=False)
    (lab.folder / "truth.csv").write_text("source,target\nNO,y\n")
    data = {"file": "data.csv", "truth": "truth.csv"}
    options = ["--set", "data.columns=[NO, ON, y]"]
    assert lab.run(*options, data=data, methods=[{"heuristic": "auto"}], trials=1) == 0
    assert lab.table()["exact"].item() == 1


def test_a_users_answers_are_scored_against_the_truth(lab):
    lab.run(methods=[{"heuristic": "all_links"}])
    assert lab.table()[["ppv", "sensitivity"]].mean().tolist() == [0.5, 1]
    lab.run(methods=[{"heuristic": "first_signal"}], problem="shared")
    assert set(lab.table()["jaccard"]) == {1}


def test_plugins_load_only_on_request_and_their_settings_are_checked(lab, capsys):
    lab.arguments()
    assert main(["run", str(lab.path), "--out", str(lab.out)]) == 2
    assert lab.run(methods=[{"heuristic": "mean", "colum": "a"}]) == 2
    assert lab.run(methods=[{"heuristic": "unreliable"}]) == 2
    lines = capsys.readouterr().err.splitlines()
    assert "--plugin" in lines[0]
    assert "did you mean 'column'" in lines[1]
    assert "methods[0].fault: this key is required" in lines[2]


def test_an_entry_point_needs_no_option(lab, monkeypatch):
    record = lab.folder / "extra-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[lfnet.plugins]\nmine = tests.experiments.toys:mean\n"
    )
    monkeypatch.syspath_prepend(lab.folder)
    assert lab.run(methods=[{"heuristic": "mine"}, {"heuristic": "mean"}]) == 0
    assert lab.table()["mean"].nunique() == 3


def test_labels_stay_text_everywhere(lab):
    names = ["<b>", "$x_", "50%|", "=1+1", "NA"]
    methods = [lab.method("a", label=name) for name in names]
    figures = [{"x": "data.scale", "y": "mean", "without": "NA", "log_x": True}]
    assert lab.run(methods=methods, sweep={"data.scale": [1, 10]}, figures=figures) == 0
    text = {path.name: path.read_text("utf-8") for path in lab.out.glob("[!.]*.[cmth]*")}
    assert ",'=1+1," in text["trials.csv"]
    assert "<b>" not in text["report.html"] + text["table-1.md"]
    assert r"50%\|" in text["table-1.md"]
    assert r"\$x\_" in text["table-1.tex"]
    assert r"50\%" in text["table-1.tex"]
    with open_results(lab.out) as results:
        assert results.summary["method"].tolist() == names * 2
        (axes,) = named_outputs(results.spec)[0]["figure-1"].draw(results).axes
        assert len(axes.lines) == len(axes.collections) == 4
        assert axes.get_xscale() == "log"
        drawn = results.summary.query("method == '<b>'")["mean"]
        np.testing.assert_array_equal(axes.lines[0].get_ydata(), drawn)


@pytest.fixture
def sample(tmp_path):
    """A folder as the first release wrote it. It must open in every later one."""
    return Path(shutil.copytree(SAMPLE, tmp_path / "sample"))


def test_the_sample_folder_opens(sample):
    assert main(["plot", str(sample)]) == 0
    assert (sample / "accuracy.png").exists()
    assert "one_shot" in (sample / "objectives.md").read_text("utf-8")


def test_results_of_the_first_release_are_kept_but_never_reused(sample, capsys):
    earlier = (sample / "trials.csv").read_bytes()
    (sample / "objectives.md").write_text("as it was")
    assert main(["plot", str(sample)]) == 0
    assert (sample / "store/earlier-1/objectives.md").read_text() == "as it was"
    assert main(["sweep", str(sample / "spec.yaml"), "--out", str(sample), "--jobs=1"]) == 0
    notes = capsys.readouterr().err
    assert "already in the store" not in notes
    assert "from lfnet 0.1.0" in notes
    assert (sample / "store/earlier-2/trials.csv").read_bytes() == earlier
    assert pd.read_csv(sample / "trials.csv")["f1"].count() == 12


def test_a_table_holds_the_means_and_marks_limits(sample):
    summary = pd.read_csv(sample / "summary.csv")
    summary.assign(objective=[1, 2, 0.03, 4000], limited=[0, 0, 0, 1]).to_csv(
        sample / "summary.csv"
    )
    with open_results(sample) as results:
        table = named_outputs(results.spec)[1]["objectives"].lay_out(results)
    assert table.body == [["one_shot", "1.00", "0.0300"], ["rollout", "2.00", "4000†"]]
    assert [heading.count("Domain size R") for heading in table.header] == [0, 1, 0]
    assert "limit" in table.notes[0]


def test_a_method_looks_the_same_in_any_company():
    methods = [{"heuristic": name, "label": name} for name in METHODS]
    methods += [
        {"heuristic": "relaxation", "solver": name, "label": f"/{name}"} for name in SOLVERS
    ]
    together = looks(methods)
    assert len(set(together.values())) == len(methods)
    for method in methods:
        if method["label"] != "/auto":
            assert looks([method])[method["label"]] == together[method["label"]]


def test_list_names_specs_methods_solvers_and_data(capsys):
    assert main(["list"]) == 0
    assert {"rollout", "fcfwt_spg", "reweighted", "irma"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize("data", [{"file": "a\0.csv"}, {"file": "a.csv", "truth": "b\0.csv"}])
def test_a_path_with_a_nul_is_bad_input(lab, capsys, data):
    assert lab.run(data=data) == 2
    assert "NUL" in capsys.readouterr().err
