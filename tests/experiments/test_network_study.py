"""The network generators, metrics and pictures."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfnet.cli.app import main
from lfnet.experiments.studies import network_metrics as measure
from lfnet.experiments.studies.generators.sparse_network import SparseNetwork
from lfnet.series.series import Series


def true_filter_norms(sample):
    """(sources, targets), by regressing each signal less its true input on the past of all."""
    values = sample.series.values
    past = np.hstack([values[1:-1], values[:-2]])
    taps, misfits, *_ = np.linalg.lstsq(past, (values - sample.extras["inputs"])[2:])
    assert misfits.max() < 1e-18
    return np.linalg.norm(taps.reshape(2, 5, 5), axis=0)


@given(st.integers(0, 10**6))
def test_generated_data_obey_the_model_at_the_stated_connectivity(seed):
    sample = SparseNetwork(weak=0.12).generate(np.random.default_rng(seed), "network", None)
    norms, strong = true_filter_norms(sample), np.zeros((5, 5), dtype=bool)
    strong[tuple(sample.links.map(sample.series.names.index).to_numpy().T)] = True
    assert strong.sum() == 7 and strong.any(axis=0).all() and norms.trace() < 1e-6
    assert norms[~strong].max() / norms[strong].min() == pytest.approx(0.12)
    assert np.count_nonzero(np.diff(sample.extras["inputs"], axis=0)) == 10


def test_link_metrics():
    assert measure.link_metrics([("a", "b"), ("c", "b")], [("a", "b"), ("b", "c"), ("c", "d")]) == {
        "exact": 0,
        "false_links": 1,
        "ppv": 1 / 2,
        "sensitivity": 1 / 3,
        "ppv_undirected": 1,
        "sensitivity_undirected": 2 / 3,
    }
    assert measure.link_metrics([], [("a", "b")])["ppv"] is None


def test_a_true_jump_is_matched_once_and_only_nearby():
    inputs = np.repeat([[0, 0], [1, 0], [1, 1]], 10, axis=0).astype(float)
    events = pd.DataFrame({"signal": ["0", "0", "1", "1"], "time": [9, 11, 10, 23]})
    scores = measure.event_metrics(events, inputs, Series.of(inputs))
    assert scores == {"event_ppv": 1 / 4, "event_sensitivity": 1 / 2}


def test_links_of_agents_without_a_team_are_left_out():
    edges = pd.DataFrame({"source": list("aax"), "target": list("bca"), "strength": [3, 1, 9]})
    scores = measure.team_metrics(edges, {"a": "red", "b": "red", "c": "blue"})
    assert scores == {"across_teams": 1 / 4, "links_across_teams": 1}


SPEC = """
name: small
trials: 2
problem: network
data: {generator: sparse_network}
methods: [{heuristic: reweighted}, {heuristic: cols}]
sweep: {methods.noise_bound: %s}
figures:
  - {kind: graphs, name: graphs}
  - {kind: inputs, name: inputs, signals: [x2], marks: [10]}
  - {kind: events, name: events}
"""


@pytest.mark.parametrize(("bounds", "exact"), [("[null, 0]", 1), ("[1000]", 0)])
def test_a_spec_is_scored_and_drawn(tmp_path, bounds, exact):
    (spec := tmp_path / "spec.yaml").write_text(SPEC % bounds)
    assert main(["sweep", str(spec), "--jobs", "1", "--out", str(tmp_path / "out")]) == 0
    means = pd.read_csv(tmp_path / "out/summary.csv").groupby("method")["exact"].mean()
    assert means.to_dict() == {"reweighted": exact, "cols": 0}
    assert {path.stem for path in tmp_path.glob("out/*.png")} == {"graphs", "inputs", "events"}


def test_a_figure_whose_point_was_not_run_costs_no_other_output(tmp_path, capsys):
    text = (SPEC % "[0, 1]").replace(
        "name: graphs", "name: graphs, where: {methods.noise_bound: 1}"
    )
    (spec := tmp_path / "spec.yaml").write_text(text)
    options = ["--over=methods.noise_bound=0", "--jobs=1", f"--out={tmp_path / 'out'}"]
    assert main(["sweep", str(spec), *options]) == 0
    assert "graphs is not drawn" in capsys.readouterr().err
    assert {path.stem for path in tmp_path.glob("out/*.png")} == {"inputs", "events"}
