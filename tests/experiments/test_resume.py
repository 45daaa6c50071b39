"""Only what is new is computed, and nothing stale is used or lost."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from lfnet.cli.app import main
from tests.experiments.lab import TOYS


def test_only_new_trials_points_and_methods_are_computed(lab):
    assert lab.run(methods=[lab.method("a"), lab.method("b")]) == 0
    assert lab.computed() == 6
    first = pd.read_csv(lab.out / "trials.csv")

    lab.out = lab.out.rename(lab.folder / "moved")
    assert lab.run(methods=[lab.method("b"), lab.method("a", label="renamed")]) == 0
    assert lab.computed() == 0
    assert sorted(pd.read_csv(lab.out / "trials.csv")["seconds"]) == sorted(first["seconds"])

    lab.run("--trials", 5)
    assert lab.computed() == 4
    lab.run(methods=[*lab.spec["methods"], lab.method("trial")])
    assert lab.computed() == 3
    lab.spec["data"]["scale"] = 1.0
    lab.run()
    lab.computed()
    lab.run("--over", "data.scale=1.0,2.0")
    assert lab.computed() == 9
    lab.run("--fresh")
    assert lab.computed() == 9


def test_workers_order_and_resumption_change_nothing(lab):
    methods = [{"heuristic": "vandal"}, lab.method("a"), lab.method("b")]
    lab.run("--jobs", 2, methods=methods, trials=6, sweep={"data.scale": [1, 3]})
    together, lab.out = lab.table(), lab.folder / "pieces"
    lab.run("--trials", 2, "--set", "data.scale=3", methods=methods[::-1])
    lab.run(methods=methods)
    assert_frame_equal(lab.table(), together)
    assert together["mean"].nunique() == 24


def test_summary_is_the_mean_and_standard_error_of_the_trials(lab):
    lab.run(trials=7, methods=[lab.method("a"), lab.method("b")], sweep={"data.scale": [1, 1e6]})
    expected = lab.table().groupby(["data.scale", "method"])["mean"].agg(["mean", "sem", "count"])
    summary = pd.read_csv(lab.out / "summary.csv")
    np.testing.assert_allclose(summary[["mean", "mean_se", "count"]], expected)


def test_another_seed_neither_reuses_nor_destroys(lab):
    lab.run(seed=1)
    first = (lab.out / "trials.csv").read_bytes()
    values = set(lab.table()["mean"])
    lab.run(seed=2)
    assert len(lab.table()) == 3
    assert values.isdisjoint(lab.table()["mean"])
    assert (lab.out / "store/earlier-1/trials.csv").read_bytes() == first
    lab.computed()
    lab.run(seed=1)
    assert lab.computed() == 0
    assert (lab.out / "trials.csv").read_bytes() == first


def test_a_data_file_counts_by_its_content(lab):
    rows = "".join(f"{t},{t * t % 7},{t * t % 5}\n" for t in range(20))
    (lab.folder / "data.csv").write_text("time,a,b\n" + rows)
    lab.run(data={"file": "data.csv"}, trials=1)
    before = lab.table()["mean"].item()
    assert lab.computed() == 1

    (lab.folder / "renamed.csv").write_text("time;a;b\n" + rows.replace(",", ";"))
    lab.run(data={"file": "renamed.csv"})
    assert lab.computed() == 0

    (lab.folder / "data.csv").write_text("time,a,b\n" + rows.replace("19,4,", "19,24,"))
    lab.run(data={"file": "data.csv"})
    assert lab.table()["mean"].item() == pytest.approx(before + 1)
    assert lab.table(lab.out / "store/earlier-1")["mean"].item() == before


def test_an_edited_plugin_is_run_again(lab):
    lab.run()
    lab.edit_plugin(".mean()", ".mean() + 100")
    assert lab.run() == 0
    assert (lab.table()["mean"] > 90).all()


def test_a_folder_without_its_store_runs_again(lab):
    lab.run()
    first = lab.table()
    shutil.rmtree(lab.out / "store")
    assert main(["plot", str(lab.out)]) == 0
    assert lab.run() == 0
    assert_frame_equal(lab.table(), first)


def test_the_resolved_spec_runs_to_the_same_results(lab):
    lab.run("--set", "data.scale=2", "--over", "data.samples=5,6")
    first = lab.table()
    lab.computed()
    again = ["sweep", lab.out / "spec.yaml", "--out", lab.out, "--plugin", TOYS]
    assert main(list(map(str, again))) == 0
    assert lab.computed() == 0
    assert_frame_equal(lab.table(), first)


@pytest.mark.parametrize("name", ["trials.csv", "spec.yaml", "table-1.md", "run.json"])
def test_files_of_others_are_not_overwritten(lab, name):
    lab.out.mkdir()
    (lab.out / name).write_text("mine")
    assert lab.run() == 2
    assert [path.read_text() for path in lab.out.iterdir()] == ["mine"]


def test_a_later_format_is_refused(lab, capsys):
    lab.run()
    record = lab.out / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    assert lab.run() == main(["plot", str(lab.out)]) == 2
    assert capsys.readouterr().err.count("later lfnet") == 2
