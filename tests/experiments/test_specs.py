"""Specs are checked in full before any work, and a bad one gets one line."""

import copy
import json
from contextlib import suppress

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lfnet import InputError
from lfnet.cli.app import main
from lfnet.experiments.catalog import bundled_specs
from lfnet.experiments.planning.loading import load_plan
from lfnet.experiments.planning.schema import spec_schema
from lfnet.experiments.specs.files import read_spec
from lfnet.experiments.specs.spec import labels
from lfnet.experiments.study import Unavailable
from lfnet.yaml_file import dump_yaml, parse_yaml, read_yaml

SPEC = """\
trials: 5
data: {generator: leader_follower, signals: 8, leaders: 2, samples: 20}
domain: {type: ball, radius: 0.5}
methods:
  - {heuristic: relaxation, solver: fw, stop: {within: 0.05, of: CVX}}
  - {heuristic: relaxation, solver: cvxpy, label: CVX, tol: 1e-7}
points:
  - {data.signals: 9, data.samples: 10}
  - {data.signals: 12, data.samples: 30}
sweep:
  domain.radius: [0.1, 1]
figures:
  - {x: domain.radius, y: objective, without: CVX}
tables:
  - {rows: method, columns: data.samples, value: seconds}
quick: {trials: 2, points: [{data.signals: 5}]}
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("specs") / "my spec.yaml"


def planned(path, text=SPEC, **options):
    path.write_text(text, encoding="utf-8")
    return load_plan(str(path), **options)


@pytest.mark.parametrize(
    ("options", "points", "trials"),
    [
        ({}, [[9, 10, 0.1], [9, 10, 1], [12, 30, 0.1], [12, 30, 1]], 5),
        ({"sweep": False}, [[]], 5),
        ({"quick": True}, [[5, 0.1], [5, 1]], 2),
        ({"quick": True, "settings": {"trials": 4, "domain.radius": 2}}, [[5]], 4),
        ({"settings": {"data.signals": 7, "data.samples": 9}}, [[0.1], [1]], 5),
        ({"over": {"domain.radius": [3], "data.samples": [8]}}, [[9, 3, 8], [12, 3, 8]], 5),
    ],
)
def test_the_grid(path, options, points, trials):
    plan = planned(path, **options)
    assert (plan.grid.points, plan.grid.trials, plan.spec.name) == (points, trials, "my-spec")


def test_method_settings_by_dotted_key(path):
    def tolerances(key):
        return [arm.setup.method.tol for arm in planned(path, settings={key: 0.5}).arms[:2]]

    assert tolerances("methods.tol") == [0.5, 0.5]
    assert tolerances("methods.relaxation.tol") == [0.5, 1e-7]


def test_keys_follow_meaning_and_not_spelling(path):
    keys = planned(path).grid.keys
    respelt = SPEC.replace("CVX", "other").replace("[0.1, 1]", "[1e-1, 1.0]")
    assert planned(path, respelt.replace("leaders: 2", "order: 2, leaders: 2")).grid.keys == keys
    # A change to the reference is a change to the method that stops by it.
    assert set(planned(path, SPEC.replace("1e-7", "1e-6")).grid.keys[0]).isdisjoint(keys[0])


def test_a_label_that_looks_like_a_number_stays_as_typed(path):
    assert planned(path, SPEC.replace("CVX", "47e91820")).grid.methods[1] == "47e91820"


def test_default_labels_say_only_what_differs():
    methods = [
        {"heuristic": "one_shot", "solver": "fw"},
        {"heuristic": "rollout", "solver": "fw"},
        {"heuristic": "rollout"},
        {"heuristic": "rollout", "voting": True},
    ]
    assert labels(methods) == ["one_shot", "rollout fw", "rollout", "rollout voting"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("trials: 5", "trails: 5", "line 1: trails: unknown key 'trails'; did you mean 'trials'?"),
        ("trials: 5", "trials: 0", "line 1: trials: should be greater than or equal to 1, not 0"),
        ("trials: 5", "trials: 5\ntrials: 6", "line 2: the key 'trials' is given twice"),
        ("trials: 5", "trials: 99999999999", "pass the limit of 100,000,000"),
        ("trials: 5", "name: ../up", "line 1: name: "),
        ("trials: 5", "format: 2", "upgrade lfnet"),
        ("leaders: 2", "leader: 2", "line 2: data.leader: unknown key 'leader'; did you mean"),
        ("leader_follower", "os:getcwd", "your own needs --plugin"),
        ("type: ball", "type: cube", "line 3: domain.type"),
        ("solver: fw", "solver: fww", "line 5: methods[0].solver"),
        ("of: CVX", "of: cvx2", "line 5: methods[0].stop.of: unknown method label"),
        ("of: CVX", "of: relaxation", "would wait for itself"),
        ("solver: fw", "solver: fw, label: CVX", "line 6: methods[1]: two methods are labelled"),
        ("data.signals: 12", "data.signals: many", "line 9: points[1].data.signals: should be"),
        ("[0.1, 1]", "[0.1, -1]", "line 11: sweep.domain.radius: should be greater"),
        ("  domain.radius: [", "  domain.radios: [", "did you mean 'radius'?"),
        ("  domain.radius: [", "  trials: [", "line 11: sweep.trials: only data.KEY"),
        ("[0.1, 1]", str(list(range(20_000))), "40,000 points by 2 methods pass the limit"),
        ("y: objective", "y: objectiv", "line 13: figures[0].y: unknown metric"),
        ("y: objective", "y: objective, name: /tmp/x", "line 13: figures[0].name"),
        ("without: CVX", "without: CVY", "figures[0].without: unknown method label"),
        ("label: CVX", "label: CVX, max_leaders: 9", "line 6: methods[1]: with data.signals = 9,"),
        ("label: CVX", "label: CVX, order: 1", "the generated domains have order 2"),
        ("leaders: 2", "snr_db: -5000", "line 2: data.snr_db"),
        ("{x: domain.radius, y: objective,", "{kind: graphs,", "needs `problem: network`"),
        ("signals: 12", "signals: 12000000", "one trial needs about"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_spec_gets_one_line_and_no_output(path, capsys, old, new, message):
    path.write_text(SPEC.replace(old, new, 1))
    assert main(["sweep", str(path), "--out", str(path.parent / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (path.parent / "out").exists()


LEADERS = "data: {generator: leader_follower, signals: 12, samples: 20}"
NETWORK = "problem: network\ndata: {generator: sparse_network}"


@pytest.mark.parametrize(
    ("start", "method", "message"),
    [
        (LEADERS, "rollout", "rollout needs a domain"),
        (LEADERS, "auto, max_leaders: 50", "only 12 signals"),
        (LEADERS, "auto, order: 18", "2 usable rows"),
        (LEADERS, "smp, order: 25", "more than the data's 20 samples"),
        (LEADERS, "smp, stride: 10", "0 usable rows"),
        (LEADERS, "smp, skip_links: true", "skip_links needs"),
        (NETWORK, "reweighted, order: 49", "1 usable rows"),
        (NETWORK, "auto, required: [[a, b]]", "unknown signal 'a'"),
        (NETWORK + "\nfigures: [{kind: inputs, signals: [a]}]", "cols", "unknown signal 'a'"),
        ("data: {generator: sparse_network}", "reweighted", "add `problem: network`"),
    ],
)
def test_settings_that_the_data_cannot_meet_are_refused(path, start, method, message):
    with pytest.raises(InputError, match=message):
        planned(path, f"{start}\nmethods: [{{heuristic: {method}}}]")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=data.leaders=x", "--set data.leaders: should be a valid integer"),
        ("--set=dat.leaders=1", "--set dat.leaders: unknown key 'dat'"),
        ("--set=seed", "write KEY=VALUE"),
        ("--over=domain.radius=1,x", "--over domain.radius: should be a valid number"),
        ("--jobs=0", "jobs must be"),
    ],
)
def test_a_bad_option_is_named(path, capsys, option, message):
    path.write_text(SPEC)
    assert main(["sweep", str(path), option]) == 2
    assert message in capsys.readouterr().err


def _places(content, place=()):
    yield place
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(len(content)):
            yield from _places(content[key], (*place, key))


CONTENT = parse_yaml(SPEC, "spec").content
PLACES = list(_places(CONTENT))[1:]
OTHER_WORDS = {"file", "problem", "network", "kind", "where", "methods.label", "methods.CVX.stop"}
KEYS = sorted({str(place[-1]) for place in PLACES} | OTHER_WORDS)
WORDS = st.text(max_size=5) | st.sampled_from(KEYS)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.sampled_from(PLACES), st.none() | WORDS, ANYTHING, st.booleans(), st.booleans())
def test_any_spec_gives_a_plan_or_an_input_error(path, place, new_key, value, sweep, quick):
    parent = content = copy.deepcopy(CONTENT)
    for step in place[:-1]:
        parent = parent[step]
    parent[new_key if new_key and isinstance(parent, dict) else place[-1]] = value
    with suppress(InputError):
        assert planned(path, dump_yaml(content), sweep=sweep, quick=quick).arms


@settings(max_examples=100)
@given(st.lists(WORDS, min_size=1, max_size=3).map(".".join), ANYTHING, st.booleans())
def test_any_option_gives_a_plan_or_an_input_error(path, key, value, as_axis):
    options = {"over": {key: [value]}} if as_axis else {"settings": {key: value}}
    with suppress(InputError):
        assert planned(path, **options).arms


@pytest.mark.parametrize("name", bundled_specs())
def test_bundled_specs_suit_the_schema_and_load_by_name(name):
    content = read_yaml(bundled_specs()[name]).content
    jsonschema.Draft202012Validator(spec_schema()).validate(content)
    if "dataset" not in read_spec(name).content["data"]:
        assert load_plan(name).spec.name == load_plan(name, quick=True).spec.name == name


def test_the_schema_tells_good_from_bad(capsys):
    assert main(["schema"]) == 0
    validator = jsonschema.Draft202012Validator(json.loads(capsys.readouterr().out))
    validator.validate(CONTENT)
    for old, new in [("trials: 5", "trails: 5"), ("fw", "fx"), ("leaders", "leader")]:
        assert not validator.is_valid(parse_yaml(SPEC.replace(old, new), "spec").content)


def test_missing_public_data_can_be_skipped(path, monkeypatch, capsys):
    def unavailable(*_, **__):
        raise Unavailable("get it by hand")

    monkeypatch.setattr("lfnet.experiments.planning.loading.make_plan", unavailable)
    path.write_text(SPEC)
    name = str(path)
    assert main(["sweep", name]) == 2
    assert main(["sweep", name, "--skip-missing"]) == 0
    assert f"Skipped {name}: get it by hand" in capsys.readouterr().err
