"""Shards, merged, are the whole run."""

import itertools

import pytest
from pandas.testing import assert_frame_equal

from lfnet.cli.app import main
from tests.experiments.lab import SMALL


def shards(lab, *names, options=()):
    for name in names:
        lab.out = lab.folder / name.replace("/", "of")
        assert lab.run("--shard", name, *options) == 0
        yield str(lab.out)


def merge(lab, folders, name="merged"):
    lab.out = lab.folder / name
    return main(["merge", *folders, "--out", str(lab.out)])


def test_any_order_and_overlap_give_the_whole_run(lab):
    methods = [
        {"heuristic": "relaxation", "label": "tight", "tol": 1e-6},
        {"heuristic": "relaxation", "label": "loose", "stop": {"within": 0.05, "of": "tight"}},
    ]
    sweep = {"methods.loose.solver": ["fw", "splitting"], "domain.radius": [0.2, 0.3]}
    lab.run(**SMALL, methods=methods, sweep=sweep, metrics=["found_count"], trials=4)
    whole, folders = lab.table(), list(shards(lab, "1/3", "2/3", "3/3", "2/2"))
    assert sum(len(lab.table(lab.folder / name)) for name in folders[:3]) == len(whole)
    for place, order in enumerate(itertools.islice(itertools.permutations(folders), 0, None, 9)):
        assert merge(lab, [*order, order[0]], str(place)) == 0
        assert_frame_equal(lab.table(), whole, check_exact=True)
    assert (lab.out / "table-1.tex").exists()


def test_a_single_trial_is_shared_out_by_its_points(lab):
    lab.spec |= {"trials": 1, "sweep": {"data.scale": [1, 2, 3, 4]}}
    assert [len(lab.table()) for _ in shards(lab, "1/2", "2/2")] == [2, 2]


def test_missing_trials_are_named_and_a_sweep_completes_them(lab, capsys):
    lab.spec["trials"] = 6
    assert merge(lab, list(shards(lab, "1/3", "3/3"))) == 1
    notes = capsys.readouterr().err
    assert "these trials: 1 and 4" in notes
    assert "not given: 2/3" in notes
    lab.computed()
    assert lab.run() == 0
    assert lab.computed() == 2


def test_other_experiments_are_refused(lab, capsys):
    folders = [*shards(lab, "1/2"), *shards(lab, "2/2", options=["--set", "seed=9"])]
    assert merge(lab, folders) == 2
    assert "different experiments" in capsys.readouterr().err
    assert not lab.out.exists()


@pytest.mark.parametrize("shard", ["0/4", "5/4", "2", "a/b", "1/0"])
def test_a_bad_shard_is_refused(lab, shard):
    assert lab.run("--shard", shard) == 2
