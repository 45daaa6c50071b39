"""The default network fit on planted graphs, on data with no graph, and on public sets."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from lfnet.errors import InputError
from lfnet.experiments.studies.generators.sparse_network import SparseNetwork
from lfnet.experiments.studies.network_metrics import event_metrics, link_metrics
from lfnet.network.fit import estimate_network
from lfnet.network.options import NetworkOptions
from lfnet.reading.prepare import as_series
from lfnet.reading.read import read_series
from tests.planted import links, pair


def fit(data, groups=None, **options):
    return estimate_network(as_series(data, groups=groups), NetworkOptions(**options))


def pairs(table):
    return set(zip(table["source"], table["target"], strict=True))


def order_of(estimate):
    return {choice.name: choice.value for choice in estimate.choices}["order"]


def planted(seed, **settings):
    sample = SparseNetwork(**settings).generate(np.random.default_rng(seed), "network", None)
    return pd.DataFrame(sample.series.values, columns=sample.series.names), sample


def noise(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def coefficient(estimate, source, target, lag):
    return estimate.filters.set_index(["source", "target", "lag"])["coefficient"][
        source, target, lag
    ]


@pytest.mark.parametrize("delay", [1, 2, 5, 8])
def test_a_delayed_copy_gives_its_source_target_and_lag(delay):
    values = noise(300, 4)
    values[delay:, 1] = 0.8 * values[:-delay, 0] + 0.1 * values[delay:, 1]
    found = fit(values * [10, 1, 1, 1] + 5)
    assert links(found.edges) == {("0", "1", delay)}
    assert order_of(found) == delay
    assert coefficient(found, "0", "1", delay) == pytest.approx(0.08, rel=0.05)
    assert found.scores.stack().idxmax() == ("0", "1")
    assert found.status == "converged"


def test_links_and_jumps_are_found_together():
    scores = []
    for seed in range(10):
        table, sample = planted(seed, nodes=12, samples=400, disturbance=0.03)
        found, inputs = fit(table), sample.extras["inputs"]
        metrics = event_metrics(found.events, inputs, sample.series)
        scores.append(metrics | link_metrics(pairs(found.edges), pairs(sample.links)))
        assert np.median(np.abs(found.inputs.to_numpy() - inputs)) < 0.05
    means = pd.DataFrame(scores).mean()
    assert means[["ppv", "sensitivity", "event_ppv", "event_sensitivity"]].min() >= 0.95


def test_noiseless_graphs_come_out_exactly():
    exact = 0
    for seed in range(40):
        table, sample = planted(seed)
        found = fit(table)
        exact += pairs(found.edges) == pairs(sample.links)
        assert np.isfinite(found.scores.to_numpy()).all()
    assert exact >= 38


def test_noiseless_filters_are_exact_in_spite_of_an_empty_cell():
    table, sample = planted(0, samples=120)
    whole = fit(table)
    table.iloc[60, 2] = np.nan
    found = fit(table)
    assert pairs(found.edges) == pairs(sample.links)
    assert found.same_time_links.empty
    pd.testing.assert_frame_equal(found.filters, whole.filters, atol=1e-6)


@pytest.mark.parametrize(("rows", "sums"), [(50, 0), (250, 0), (100, 1), (1000, 1), (250, 2)])
def test_independent_signals_give_under_one_link(rows, sums):
    """White noise, random walks, and sums of random walks."""
    count = 0
    for seed in range(12):
        values = noise(rows, 22, seed)
        for _ in range(sums):
            values = values.cumsum(axis=0)
        found = fit(values)
        count += len(found.edges) + len(found.weak_links)
    assert count < 12


def test_a_link_between_random_walks_is_found():
    steps = noise(300, 6)
    steps[2:, 1] += 0.8 * steps[:-2, 0]
    assert pairs(fit(steps.cumsum(axis=0)).edges) == {("0", "1")}
    assert links(fit(steps.cumsum(axis=0), difference=True).edges) == {("0", "1", 2)}


@pytest.mark.parametrize("memory", [0, 0.8])
def test_views_of_a_hidden_signal_move_together_without_edges(memory):
    linked = 0
    for seed in range(15):
        hidden = lfilter([1], [1, -memory], noise(400, 1, seed=100 + seed), axis=0)
        found = fit(hidden / hidden.std() + 0.5 * noise(400, 10, seed))
        linked += len(found.edges) > 0
        assert {name for link in pairs(found.same_time_links) for name in link} == set(found.scores)
    assert linked <= 2


def test_same_sample_links_are_direct_and_join_the_edges_only_if_asked():
    values = noise(500, 5)
    values[:, 1] += values[:, 0]
    values[:, 2] += values[:, 1] + values[:, 3]
    apart, joined = fit(values), fit(values, same_time=True, forbidden=[("1", "0")])
    assert pairs(apart.same_time_links) == {("0", "1"), ("1", "2"), ("2", "3")}
    assert apart.edges.empty
    both_ways = {("0", "1"), ("1", "2"), ("2", "1"), ("2", "3"), ("3", "2")}
    assert links(joined.edges) == {(*link, 0) for link in both_ways}
    assert set(joined.scores.stack().nlargest(5).index) == both_ways
    assert len(fit(values, same_time=True, order=0).edges) == 6


def test_small_links_and_jumps_are_listed_apart():
    values = noise(20_000, 4)
    values[1:, 1] += 0.7 * values[:-1, 0] + 0.08 * values[:-1, 2]
    values[7_001:, 3] += 0.2
    values[19_900:, 3] += 8
    values[5_003:5_011, 2] += 12
    found = fit(values)
    assert pairs(found.edges) == {("0", "1")}
    assert ("2", "1") in pairs(found.weak_links)
    assert found.events[["signal", "time"]].to_numpy().tolist() == [
        ["2", 5_003],
        ["2", 5_011],
        ["3", 19_900],
    ]
    assert found.minor_events["time"].tolist() == pytest.approx([7_001], abs=300)


def test_a_long_recording_places_a_gentle_jump_exactly():
    source = noise(30_001, 1)[:, 0]
    target = source[:-1] + 0.01 * (np.arange(30_000) >= 12_345)
    found = fit(np.column_stack([source[1:], target]))
    assert found.events["time"].tolist() == [12_345]
    assert found.minor_events.empty


def test_many_jumps_in_a_long_recording_are_not_taken_for_memory():
    rng = np.random.default_rng(0)
    steps = np.zeros((4000, 4))
    steps[np.arange(200, 4000, 400)] = rng.choice([-3, 3], size=(10, 4))
    found = fit(rng.normal(size=steps.shape) + steps.cumsum(axis=0))
    assert (len(found.events), len(found.edges)) == (40, 0)


def test_required_and_forbidden_links():
    found = fit(pair(), required=[("c", "a")], forbidden=[("a", "b")])
    assert pairs(found.edges) == {("c", "a")}
    assert found.weak_links.empty
    assert found.scores.loc["a", "b"] == 0
    assert found.scores.stack().idxmax() == ("c", "a")


def test_an_agent_of_several_columns_is_one_node_in_any_frame():
    values = noise(300, 5)
    values[2:, 2:4] += values[:-2, 0:2] @ [[0.0, 0.8], [-0.8, 0.0]]
    groups = {"cat": ["cx", "cy"], "dog": ["dx", "dy"]}
    table = pd.DataFrame(values, columns=["cx", "cy", "dx", "dy", "wind"])
    found = fit(table[["dx", "cx", "wind", "dy", "cy"]], groups)
    assert links(found.edges) == {("cat", "dog", 2)}
    assert set(found.scores) == {"cat", "dog", "wind"}
    assert coefficient(found, "cx", "dy", 2) == pytest.approx(0.8, abs=0.15)
    table[["cx", "cy"]] = values[:, :2] @ [[1.0, 3.0], [1.0, 2.0]]
    assert links(fit(table, groups).edges) == links(found.edges)


def test_no_lag_crosses_the_join_between_runs():
    runs = [pair(20, seed=1), pair(13, seed=2)]
    found = fit(runs, order=2)
    equation = found.model.equations[1]
    rows = [(run.to_numpy(), row) for run in runs for row in range(2, len(run))]
    table = [[*values[row - equation.lags, equation.sources], 1] for values, row in rows]
    expected = np.linalg.lstsq(table, [values[row, 1] for values, row in rows])[0]
    assert len(rows) == 29
    assert ("a", "b", 2) in links(found.edges)
    assert [*equation.coefficients, equation.intercept] == pytest.approx(expected)


def test_a_new_level_in_a_new_run_is_not_an_event():
    found = fit([pair(80, seed=1), pair(80, seed=2) + np.array([0, 5, 0])])
    assert links(found.edges) == {("a", "b", 2)}
    assert found.events.empty
    assert found.minor_events.empty


def test_runs_at_different_levels_make_no_links_or_events():
    levels = np.random.default_rng(0).normal(size=(10, 20))
    found = fit([noise(50, 20, seed) + level for seed, level in enumerate(levels)])
    assert len(found.edges) + len(found.events) <= 2


def test_empty_cells_in_a_bystander_cost_the_others_nothing():
    table = pair()
    whole = fit(table, order=2)
    table.iloc[::4, 2] = np.nan
    found = fit(table, order=2)
    assert links(found.edges) == {("a", "b", 2)}
    assert coefficient(found, "a", "b", 2) == pytest.approx(coefficient(whole, "a", "b", 2), 1e-9)


def test_empty_cells_in_every_row_leave_the_graph():
    table, sample = planted(3, nodes=30, samples=600, disturbance=0.3, jumps=0)
    table = table.mask(np.arange(30) == np.random.default_rng(0).integers(30, size=(600, 1)))
    assert len(pairs(fit(table).edges) ^ pairs(sample.links)) <= 1


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([0.0, 0.3]))
def test_an_automatic_order_equals_that_order_given(seed, disturbance):
    table, _ = planted(seed, samples=100, order=1 + seed % 3, disturbance=disturbance)
    automatic = fit(table)
    again = fit(table, order=order_of(automatic))
    for name in ("edges", "filters", "events", "weak_links", "same_time_links"):
        pd.testing.assert_frame_equal(getattr(automatic, name), getattr(again, name))


@settings(max_examples=15)
@given(st.integers(0, 1000), st.permutations(range(5)))
def test_units_and_column_order_change_nothing(seed, order):
    table, _ = planted(seed, samples=100, disturbance=0.3)
    plain = fit(table)
    moved = fit((table * [1e-9, -1, 1e9, 3, 0.1] + [0, 1e4, 0, -7, 0]).iloc[:, list(order)])
    assert links(moved.edges) == links(plain.edges)
    assert len(moved.events) == len(plain.events)
    pd.testing.assert_frame_equal(moved.scores.reindex_like(plain.scores), plain.scores, atol=0.2)


def test_a_rescaled_duplicate_gives_one_result_in_every_order():
    table = pair().rename(columns={"c": "ten_a"}).assign(ten_a=lambda table: 10 * table["a"])
    found = {frozenset(links(fit(table[list(names)]).edges)) for names in permutations(table)}
    assert found == {frozenset({("a", "b", 2)})}


def test_lags_count_the_original_samples_under_a_stride():
    found = fit(pair().reset_index(drop=True).iloc[np.arange(300).repeat(3)].to_numpy(), stride=3)
    assert links(found.edges) == {("0", "1", 6)}


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (noise(5, 3), {}, "leaves 4 usable rows"),
        (noise(30, 3), {"order": 28}, "order 28 leaves 2 usable rows"),
        (noise(600, 100), {"order": 200}, "limit is 16,000"),
        (noise(50, 3), {"order": 0, "same_time": True, "required": [("0", "1")]}, "order of at"),
        (noise(9, 7), {"required": [(str(at), "0") for at in range(1, 7)]}, "'0' and its links"),
    ],
)
def test_what_cannot_be_fitted_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        fit(values, **options)


@given(st.integers(7, 40), st.integers(2, 12), st.integers(0, 100))
def test_tiny_and_degenerate_tables_give_finite_results(rows, columns, seed):
    values = noise(rows, columns, seed).round()
    values[:, 0] = np.arange(rows) % (2 + seed % 40)
    values[:, 1] = np.arange(rows) >= 1 + seed % (rows - 1)
    found = fit(values)
    for table in (
        found.scores,
        found.inputs,
        found.filters["coefficient"],
        found.edges["strength"],
    ):
        assert np.isfinite(table.to_numpy(float)).all()


@pytest.mark.parametrize(
    ("name", "least"),
    [("dream4_size10_1", 0.5), ("finance_cpt_20_1A", 0.75), ("platoon_6cars", 0.75)],
)
def test_f1_on_public_sets(public_data, name, least):
    found = pairs(fit(pd.read_csv(public_data / name / "series.csv", index_col=0)).edges)
    truth = pairs(pd.read_csv(public_data / name / "truth.csv"))
    assert 2 * len(found & truth) / (len(found) + len(truth)) >= least


def test_close_jumps_do_not_keep_the_search_from_settling(public_data):
    assert fit(read_series(public_data / "as_published/FRB_H10.csv")).status == "converged"
