"""`extends:` starts a spec from another."""

import pytest

from lfnet import InputError
from lfnet.experiments.planning.loading import load_plan
from lfnet.experiments.specs.files import read_spec

BASE = """\
description: the base
trials: 5
data: {generator: leader_follower, signals: 8, leaders: 2, samples: 20}
domain: {type: box, radius: 0.5}
methods: [{heuristic: one_shot}, {heuristic: smp}]
sweep: {domain.radius: [0.1, 1]}
"""


@pytest.fixture
def heir(tmp_path):
    def write(text, base=BASE):
        (tmp_path / "bases").mkdir(exist_ok=True)
        (tmp_path / "bases/base.yaml").write_text(base)
        (tmp_path / "heir.yaml").write_text(f"extends: bases/base.yaml\n{text}")
        return str(tmp_path / "heir.yaml")

    return write


def test_mappings_merge_lists_are_replaced_and_null_removes(heir):
    own = "data: {samples: 30}\ndomain: {radius: 2}\nmethods: [{heuristic: smp}]\nsweep: null"
    assert read_spec(heir(own)).content == {
        "name": "heir",
        "trials": 5,
        "data": {"generator": "leader_follower", "signals": 8, "leaders": 2, "samples": 30},
        "domain": {"type": "box", "radius": 2},
        "methods": [{"heuristic": "smp"}],
    }


def test_an_heir_that_changes_nothing_has_the_same_results(heir, tmp_path):
    assert load_plan(heir("")).grid == load_plan(str(tmp_path / "bases/base.yaml")).grid


def test_another_source_replaces_the_data_and_paths_start_at_their_own_file(heir, tmp_path):
    assert read_spec(heir("data: {file: a.csv}")).content["data"] == {
        "file": str(tmp_path / "a.csv")
    }
    inherited = read_spec(heir("data: {target: y}", "data: {file: a.csv}")).content["data"]
    assert inherited == {"file": str(tmp_path / "bases/a.csv"), "target": "y"}


def test_a_bundled_spec_can_be_extended(tmp_path):
    (tmp_path / "radius.yaml").write_text("extends: radius\ntrials: 2")
    assert load_plan(str(tmp_path / "radius.yaml")).grid.keys == load_plan("radius").grid.keys


@pytest.mark.parametrize(
    ("own", "base", "message"),
    [
        ("data: {samples: 9}", BASE.replace("8", "x"), "base.yaml, line 3: data.signals"),
        ("data: {samples: x}", BASE, "heir.yaml, line 2: data.samples"),
        ("", "extends: ../heir.yaml", "in a circle"),
        ("", "extends: radios", "did you mean 'radius'"),
        ("", "extends: [a, b]", "one spec"),
        ("", "extends: gone.yaml", "cannot read"),
    ],
)
def test_an_error_names_the_file_that_holds_it(heir, own, base, message):
    with pytest.raises(InputError, match=message):
        load_plan(heir(own, base))
