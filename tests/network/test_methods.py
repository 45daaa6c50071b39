"""The paper's algorithms and baselines, on planted networks."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import lfnet
from lfnet.errors import InputError
from lfnet.experiments.studies.generators.doubles_rally import DoublesRally
from lfnet.experiments.studies.generators.sparse_network import SparseNetwork
from lfnet.experiments.studies.network_metrics import fitting_error, pairs
from lfnet.network.fit import estimate_network
from lfnet.network.options import NetworkOptions
from lfnet.network.solvers import interior
from lfnet.reading.prepare import as_series
from lfnet.series.series import Series

CONVEX = ["reweighted", "reweighted_global", "group_lasso"]
ALL = [*CONVEX, "cols"]


def planted(seed, **settings):
    return SparseNetwork(**settings).generate(np.random.default_rng(seed), "network", None)


def fit(data, method="reweighted", **options):
    series = as_series(data, screen=False)
    return estimate_network(series, NetworkOptions(method=method, **{"order": 2} | options))


def delayed_pair(seed, rows=120, level=0.0, noise=0.02):
    """b(t) = 0.8 a(t - 2) + level, and an unrelated c."""
    a, c, error = np.random.default_rng(seed).normal(size=(3, rows + 2))
    return pd.DataFrame({"a": a[2:], "b": 0.8 * a[:-2] + level + noise * error[2:], "c": c[2:]})


@pytest.mark.parametrize("method", ["reweighted", "reweighted_global"])
def test_noiseless_graphs_come_out_exactly(method):
    samples = [planted(seed) for seed in range(100)]
    assert sum(pairs(fit(s.series, method).edges) == pairs(s.links) for s in samples) >= 95


@pytest.mark.parametrize("noise", [0, 1e-3, 0.1])
def test_the_noise_of_a_long_recording_is_measured_despite_its_jumps(noise):
    sample = planted(1, samples=800, jumps=20, disturbance=noise)
    estimate = fit(sample.series)
    (bound,) = (choice.value for choice in estimate.choices if choice.name == "noise_bound")
    assert bound == pytest.approx(1.2 * noise * np.sqrt(np.log(798)), rel=0.15, abs=1e-6)
    assert pairs(estimate.edges) == pairs(sample.links)


@pytest.mark.parametrize("samples", [50, 250])
def test_white_noise_gives_under_one_link(samples):
    noises = np.random.default_rng(0).normal(size=(8, samples, 22))
    assert np.mean([len(fit(noise).edges) for noise in noises]) < 1


@pytest.mark.parametrize("prune", [True, False])
def test_noiseless_inputs_come_out_exactly(prune):
    sample = planted(0)
    estimate = fit(sample.series, prune=prune)
    np.testing.assert_allclose(estimate.inputs, sample.extras["inputs"], atol=1e-5)
    assert len(estimate.events) == 10


@pytest.mark.parametrize("method", CONVEX)
def test_both_solvers_find_the_same_graph(method):
    series = planted(1, noise=0.02).series
    ours, theirs = (fit(series, method, solver=s, noise_bound=0.1) for s in ("auto", "cvxpy"))
    assert ours.status == theirs.status == "converged"
    pd.testing.assert_frame_equal(ours.filters, theirs.filters)


@pytest.mark.parametrize("method", ALL)
def test_source_target_lag_and_units(method):
    estimate = fit(delayed_pair(0, level=3.0) * [1e-4, 1e3, 1], method)
    assert estimate.edges[["source", "target", "lag"]].values.tolist() == [["a", "b", 2]]
    assert estimate.filters["coefficient"].max() == pytest.approx(0.8e7, rel=0.01)
    np.testing.assert_allclose(estimate.inputs["b"], 3e3, rtol=0.01)
    assert estimate.scores.stack().idxmax() == ("a", "b")
    assert estimate.explained["b"] > 0.99


def test_events_carry_the_data_s_dates():
    table = delayed_pair(1, level=2.0 * (np.arange(120) >= 70))
    table.index = pd.date_range("2020-01-01", periods=120)
    [event] = lfnet.fit_network(table, order=2, method="reweighted").events.itertuples()
    assert (event.signal, event.time) == ("b", table.index[70])
    assert event.jump == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize("method", ALL)
def test_each_run_has_its_own_level_and_no_event(method, prune):
    runs = [delayed_pair(seed, 40, level, noise=0) for seed, level in enumerate([0.0, 5.0, -2.0])]
    estimate = fit(runs, method, prune=prune)
    assert ("a", "b") in pairs(estimate.edges)
    np.testing.assert_allclose(estimate.inputs["b"], np.repeat([0, 5, -2], 40), atol=1e-5)
    assert "b" not in set(estimate.events["signal"])


@pytest.mark.parametrize("method", CONVEX)
def test_gaps_and_empty_cells_shift_nothing(method):
    table = delayed_pair(2, level=1.0 * (np.arange(120) >= 90), noise=0)
    table.iloc[[10, 33], 0] = table.iloc[20, 1] = np.nan
    estimate = fit(as_series(table).take(np.r_[:50, 60:120]), method)
    np.testing.assert_allclose(estimate.filters["coefficient"], [0, 0.8], atol=1e-9)
    assert estimate.events[["signal", "time"]].values.tolist() == [["b", 90]]


@pytest.mark.parametrize("method", ALL)
def test_an_agent_of_two_columns_is_one_node(method):
    sample = DoublesRally().generate(np.random.default_rng(0), "network", None)
    estimate = fit(sample.series, method, max_parents=2)
    assert pairs(estimate.edges) == pairs(sample.links)
    assert len(estimate.filters) == 8 * 2 * 2 * 2
    assert estimate.scores.shape == (4, 4)


def test_agents_may_differ_in_width_and_interleave():
    table = delayed_pair(3).assign(d=np.random.default_rng(9).normal(size=120))
    estimate = fit(replace(as_series(table), owners=("p", "b", "p", "d")))
    assert pairs(estimate.edges) == {("p", "b")}
    assert estimate.filters.set_index(["source", "lag"])["coefficient"].idxmax() == ("a", 2)


def test_the_raw_solution_keeps_to_a_bound_in_the_data_s_units():
    series = Series.of(100 * planted(4, noise=0.1).series.values)
    worst = fitting_error(fit(series, noise_bound=5.0, prune=False), series) / 100
    assert worst * np.abs(series.values).max() == pytest.approx(5.0, rel=0.01)


@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize("method", CONVEX)
def test_extreme_bounds_give_an_empty_or_an_exact_fit(method, prune):
    series = planted(5).series
    empty, exact = (fit(series, method, noise_bound=bound, prune=prune) for bound in (1e300, 0))
    assert empty.status == exact.status == "converged"
    assert empty.edges.empty and empty.events.empty
    assert np.isfinite(empty.inputs).all(axis=None) and np.isfinite(empty.scores).all(axis=None)
    assert fitting_error(exact, series) < 1e-3


@pytest.mark.parametrize("method", ALL)
def test_a_column_of_zeros_has_no_links(method):
    estimate = fit(delayed_pair(6).assign(c=0.0), method)
    assert pairs(estimate.edges) == {("a", "b")}
    assert (estimate.inputs["c"] == 0).all()


def test_an_iteration_limit_is_reported_with_its_gap(monkeypatch):
    monkeypatch.setattr(interior, "MAX_ITERATIONS", 2)
    estimate = fit(planted(7, noise=0.1).series)
    assert estimate.status == "iteration_limit"
    assert "relative gap" in estimate.notes[0]


@pytest.mark.parametrize("solver", ["auto", "cvxpy"])
@pytest.mark.parametrize("method", ALL)
def test_required_and_forbidden_links(method, solver):
    rules = {"required": [("a", "c")], "forbidden": [("a", "b"), ("c", "b")]}
    found = pairs(fit(delayed_pair(8, 60), method, solver=solver, **rules).edges)
    assert found >= set(rules["required"]) and found.isdisjoint(rules["forbidden"])


def test_filters_start_at_lag_0_only_when_asked():
    table = delayed_pair(9).assign(b=lambda t: t["a"] + 0.1 * t["b"].shift(5, fill_value=0))
    assert fit(table).edges.empty
    assert fit(table, same_time=True, order=0).edges["lag"].tolist() == [0, 0]


def test_reweighting_is_sparser_than_group_lasso():
    series = planted(10, noise=0.1).series
    sparse, dense = (fit(series, m, prune=False).edges for m in ("reweighted", "group_lasso"))
    assert len(sparse) < len(dense)


def test_the_paper_s_penalty_loses_links():
    sample = planted(11)
    assert pairs(sample.links) - pairs(fit(sample.series, jump_penalty="paper").edges)


def test_cols_ends_where_no_exchange_helps():
    values = planted(12, nodes=7, links=20, disturbance=1.0, samples=80).series.values
    edges = fit(values, "cols", order=1, max_parents=3).edges

    def misfit(parents):
        design = np.column_stack([values[:-1, list(parents)], np.ones(79)])
        return np.linalg.lstsq(design, values[1:, 0])[1][0]

    found = {int(source) for source, target in pairs(edges) if target == "0"}
    rivals = [other for other in combinations(range(1, 7), 3) if len(found & set(other)) == 2]
    assert len(found) == 3
    assert misfit(found) <= min(map(misfit, rivals))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 118}, "order 118 leaves 2 usable rows"),
        ({"order": 10**12}, "leaves 0 usable rows"),
        ({"order": 0}, "order must be"),
        ({"noise_bound": -1}, "noise_bound must be"),
        ({"jump_penalty": np.inf}, "jump_penalty must be"),
        ({"jump_penalty": "papre"}, "jump_penalty must be"),
        ({"solver": "cvx"}, "did you mean 'cvxpy'"),
        ({"required": ["ab"]}, "a link is a pair"),
        ({"required": [("a", "a")]}, "to itself"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "also forbidden"),
        ({"forbidden": [("a", "z")]}, "unknown signal 'z'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        fit(delayed_pair(0), **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_the_reference_solver_settles_quietly_under_a_bound_above_the_signal(seed):
    estimate = fit(planted(seed, noise=0.05).series, solver="cvxpy", noise_bound=1000)
    assert estimate.status == "converged" and estimate.edges.empty


@pytest.mark.parametrize("prune", [False, True])
def test_a_table_with_many_optimal_inputs_gives_one_graph(prune):
    table = pd.read_csv(Path(__file__).with_name("solvers_disagree.csv"))
    ours, theirs = (fit(table, solver=solver, prune=prune) for solver in ("auto", "cvxpy"))
    assert pairs(ours.edges) == pairs(theirs.edges)
    assert ours.events["time"].tolist() == theirs.events["time"].tolist()


def raw_regression(table, target):
    others = table.drop(columns=target)
    terms = pd.concat([others[name].shift(lag) for name in others for lag in (1, 2)], axis=1)
    return terms[2:].to_numpy(), table[target][2:].to_numpy()


@pytest.mark.parametrize("penalty", [0.3, "paper"])
@pytest.mark.parametrize(("rows", "bound"), [(40, 0.5), (6, 0.05), (40, 50.0)])
def test_without_standardising_the_problem_is_7_as_printed(penalty, rows, bound):
    table = delayed_pair(0, rows, level=2.0, noise=0.5) * [0.5, 4, 2]
    settings = {"standardize": False, "prune": False, "noise_bound": bound}
    estimate = fit(table, "group_lasso", jump_penalty=penalty, **settings)
    terms, target = raw_regression(table, "b")
    taps, level = cp.Variable(4), cp.Variable(len(target))
    if penalty == "paper":
        misfit = cp.norm_inf(terms @ taps - target)
        if cp.Problem(cp.Minimize(misfit)).solve(cp.CLARABEL) <= bound:
            cp.Problem(cp.Minimize(cp.norm(taps)), [misfit <= bound]).solve(cp.CLARABEL)
        penalty = np.linalg.norm(taps.value) / np.abs(np.diff(target)).sum()
    cost = cp.norm(taps[:2]) + cp.norm(taps[2:]) + penalty * cp.norm1(cp.diff(level))
    within = cp.abs(terms @ taps + level - target) <= bound
    optimum = cp.Problem(cp.Minimize(cost), [within]).solve(cp.CLARABEL)
    filters = estimate.filters.query("target == 'b'").groupby("source")["coefficient"]
    ours = filters.agg(np.linalg.norm).sum() + penalty * estimate.inputs["b"].diff().abs().sum()
    assert ours == pytest.approx(optimum, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("method", ALL)
def test_a_tiny_source_changes_no_link(method):
    assert pairs(fit(delayed_pair(0) * [1e-200, 1, 1], method).edges) == {("a", "b")}


def test_sizes_that_would_exhaust_memory_are_refused():
    with pytest.raises(InputError, match="GB a core"):
        fit(np.random.default_rng(0).normal(size=(30, 5000)))
