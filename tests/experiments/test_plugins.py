"""Users' methods, solvers, generators and metrics are the equals of those built in."""

import numpy as np
import pandas as pd
import pytest

from lfnet.experiments.planning.loading import load_plan
from lfnet.experiments.plugins.code import relevant_code
from tests.experiments.lab import SMALL


def by_method(lab, metric):
    return lab.table().pivot(index="trial", columns="method", values=metric)


def answering(value, **more):
    return {"heuristic": "answer", "value": value} | more


@pytest.mark.parametrize("problem", ["single", "shared"])
def test_the_same_leaders_get_the_same_metrics(lab, problem):
    lab.arguments(**SMALL | {"problem": problem}, methods=[{"heuristic": "exact"}], trials=1)
    leaders = load_plan(str(lab.path)).arms[0].setup.sample(0).leaders
    assert lab.run(methods=[{"heuristic": "rollout"}, answering(leaders)]) == 0
    rollout, mine = (
        lab.table().drop(columns=["method", "status", "leaders_found", "error"]).to_dict("records")
    )
    assert mine == pytest.approx(rollout, rel=1e-3)
    assert mine["exact"] == 1
    assert mine["objective"] > mine["lower_bound"] > 0


def test_no_leaders_leave_all_of_the_target_unexplained(lab):
    assert lab.run(**SMALL, methods=[answering([])], trials=1) == 0
    sample = load_plan(str(lab.path), plugins=[lab.plugin]).arms[0].setup.sample(0)
    target = sample.series.values[2:, sample.series.names.index(sample.target)]
    assert lab.table()["objective"].item() == pytest.approx(target @ target / 2)


@pytest.mark.parametrize(
    ("problem", "values", "expected"),
    [
        (
            "shared",
            [None, 3, "a", [["a", "b"]], {"leaders": ["a"]}],
            "a list of the leaders' names",
        ),
        ("shared", [[0], ["z"]], "names of the table's columns"),
        ("network", [None, ["a"], [["a", "b", "a"]]], "(source, target) pairs"),
    ],
)
def test_a_wrong_answer_is_told_what_is_expected(lab, problem, values, expected):
    methods = [answering(value, label=str(place)) for place, value in enumerate(values)]
    assert lab.run(problem=problem, methods=methods, trials=1) == 1
    assert all(expected in error for error in lab.table()["error"])


def test_the_rng_is_seeded_by_the_trial_and_apart_from_the_data(lab):
    lab.run(methods=[{"heuristic": "draw"}])
    first = lab.table()
    lab.run("--fresh")
    pd.testing.assert_frame_equal(lab.table(), first)
    assert len({*first["draw"], *first["first"]}) == 6


def test_tables_hold_numbers_alone_and_lfnet_reads_their_runs(lab):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["a", "b"])
    table["b"] += 3 * table["a"].shift()
    table.assign(run=np.repeat(["x", "y"], 60)).to_csv(lab.folder / "runs.csv", index=False)
    (lab.folder / "truth.csv").write_text("source,target\na,b")
    methods = [
        {"heuristic": "cleanliness"},
        {"heuristic": "cleanliness", "gaps": "keep"},
        {"heuristic": "whole_fit"},
    ]
    assert lab.run(data={"file": "runs.csv", "truth": "truth.csv"}, methods=methods, trials=1) == 0
    found = lab.table()
    assert found[["empty", "columns"]][:2].to_numpy().tolist() == [[0, 2], [1, 2]]
    assert found[["exact", "aupr"]].iloc[2].tolist() == [1, 1]


def test_a_solver_runs_inside_the_heuristics_and_converges(lab):
    methods = [
        {
            "heuristic": heuristic,
            "label": f"{heuristic} {solver}",
            "solver": solver,
            "max_iterations": limit,
        }
        for heuristic in ("relaxation", "iterative_rounding")
        for solver, limit in [("fw", 30), ("frank_wolfe", 31)]  # its start counts as an iterate
    ]
    assert lab.run(**SMALL, methods=methods, figures=[{"kind": "convergence"}]) == 0
    objectives = by_method(lab, "objective")
    for heuristic in ("relaxation", "iterative_rounding"):
        mine, built_in = (objectives[f"{heuristic} {name}"] for name in ("frank_wolfe", "fw"))
        np.testing.assert_allclose(mine, built_in, rtol=1e-6)
    steps = pd.read_csv(lab.out / "convergence.csv").query("method == 'relaxation frank_wolfe'")
    ends = steps.groupby("trial")["objective"].agg(["first", "last"])
    np.testing.assert_allclose(ends["last"], objectives["relaxation frank_wolfe"])
    assert (ends["first"] > ends["last"]).all()
    assert (lab.out / "figure-1.pdf").exists()


def test_a_solver_that_leaves_the_feasible_set_is_caught(lab):
    assert lab.run(**SMALL, methods=[{"heuristic": "one_shot", "solver": "cheat"}]) == 1
    assert set(lab.table()["error"]) == {"cheat gave filters outside the feasible set"}


def test_the_specs_domain_applies_to_a_sample_or_its_axis_is_refused(lab, capsys):
    spec = SMALL | {"methods": [{"heuristic": "exact"}], "sweep": {"domain.radius": [0.5, 3]}}
    assert lab.run(**spec | {"data": {"generator": "pair"}}, metrics=["largest_tap"]) == 0
    means = lab.table().groupby("domain.radius")[["largest_tap", "filter_error"]].mean()
    np.testing.assert_allclose(means, [[0.5, 0.75], [2, 0]], atol=0.02)
    assert lab.run("--set", "data.own_domain=true") == 2
    assert "a domain of its own" in capsys.readouterr().err


def test_a_metric_that_is_added_or_edited_needs_no_refit(lab):
    methods = [{"heuristic": "logged_leaders", "log": str(lab.log)}, {"heuristic": "one_shot"}]
    lab.run(**SMALL, methods=methods)
    seconds = pd.read_csv(lab.out / "trials.csv")["seconds"]
    assert lab.computed() == 3
    assert lab.run(metrics=["found_count", "jaccard"]) == 0
    assert set(lab.table()["found_count"]) == {2}
    assert "Leaders found." in (lab.out / "report.html").read_text("utf-8")
    lab.edit_plugin("len(found.leaders)", "len(found.leaders) + len(truth.edges)")
    assert lab.run() == 0
    assert set(lab.table()["found_count"]) == {4}
    assert lab.computed() == 0
    assert pd.read_csv(lab.out / "trials.csv")["seconds"].equals(seconds)


@pytest.mark.parametrize(("metric", "cause"), [("wordy", "one number"), ("fatal", "status 3")])
def test_a_failing_metric_costs_no_result(lab, capsys, metric, cause):
    assert lab.run(methods=[{"heuristic": "all_links"}], metrics=[metric], trials=1) == 1
    assert cause in capsys.readouterr().err
    assert lab.table()["ppv"].item() == 0.5
    assert lab.run(metrics=[]) == 0
    assert "0 to compute" in capsys.readouterr().err


def test_an_unknown_or_misshapen_metric_is_refused(lab, capsys):
    assert lab.run(metrics=["found_cont"]) == lab.run(metrics=["all_links"]) == 2
    notes = capsys.readouterr().err
    assert "did you mean 'found_count'" in notes
    assert "all_links(found, truth)" in notes


def test_editing_one_function_recomputes_that_alone(lab):
    lab.run(methods=[lab.method("a"), {"heuristic": "all_links"}])
    lab.computed()
    lab.edit_plugin('[("a", "b"), ("b", "a")]', '[("a", "b")]')
    lab.run()
    assert lab.computed() == 0
    assert lab.table()["ppv"].mean() == 1


CODE = """
import numpy as np
import json
LIMIT = 1
OTHER = 2
TABLE = {}
TABLE["k"] = 3
def register(f): return f
def helper(): return np.abs(LIMIT) + TABLE["k"]  # why
def mine(): return helper()
def other(): return OTHER + 4
@register
def registered(): return 5
if __name__ == "__main__":
    print(6)
"""


@pytest.mark.parametrize(
    ("old", "matters"),
    [
        *((old, True) for old in ("numpy", "1", "3", "abs", "5")),
        *((old, False) for old in ("json", "2", "4", "why", "6")),
    ],
)
def test_a_function_depends_on_what_it_uses_and_on_what_may_act_on_that(old, matters):
    edited = CODE.replace(old, old * 2)
    assert (
        relevant_code(CODE.encode(), "mine") != relevant_code(edited.encode(), "mine")
    ) == matters
