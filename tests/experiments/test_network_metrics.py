"""Each metric of the second paper against a computation that shares nothing with it."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lfnet
from lfnet.experiments.studies import network_metrics as measure
from lfnet.experiments.studies.generators.leader_follower import LeaderFollower
from lfnet.experiments.studies.generators.sparse_network import SparseNetwork
from lfnet.experiments.study import DomainSettings
from lfnet.series.series import Series

SEEDS = st.integers(0, 10**6)


def filtered(table, filters):
    """What the filters' rows add to each column. NaN before a term's first sample."""
    total = 0.0 * table
    for term in filters.itertuples():
        total[term.target] += term.coefficient * table[term.source].shift(term.lag)
    return total


@pytest.mark.parametrize("method", ["reweighted", "group_lasso", "cols"])
@pytest.mark.parametrize("prune", [False, True])
def test_pfe_is_the_largest_residual_of_the_fitted_rows(method, prune):
    series = SparseNetwork(links=3, noise=0.01).generate(np.random.default_rng(0), "", None).series
    table = pd.DataFrame(series.values, columns=series.names)
    fit = lfnet.fit_network(table, method=method, order=2, prune=prune, noise_bound=0.03)
    worst = (table - filtered(table, fit.filters) - fit.inputs)[2:].abs().max(axis=None)
    found = measure.fitting_error(fit, series)
    assert found == pytest.approx(100 * worst / table.abs().max(axis=None))
    if method != "cols" and not prune:
        assert worst <= 0.03 * 1.01


def test_pfe_ignores_the_first_rows_of_a_node_without_parents():
    sample = SparseNetwork(links=2).generate(np.random.default_rng(0), "", None)
    fit = lfnet.fit_network(sample.series, method="reweighted", order=2)
    assert fit.edges["target"].nunique() < 5
    assert measure.fitting_error(fit, sample.series) < 1e-3


@given(seed=SEEDS)
def test_link_metrics_count_the_cells_of_adjacency_matrices(seed):
    found, true = (np.random.default_rng(seed).random((2, 4, 4)) < 0.2) & ~np.eye(4, dtype=bool)
    metrics = measure.link_metrics(*(map(tuple, np.argwhere(links)) for links in (found, true)))
    assert metrics["exact"] == (found == true).all()
    assert metrics["false_links"] == (found & ~true).sum()
    for suffix, a, b in ("", found, true), ("_undirected", found | found.T, true | true.T):
        assert metrics["ppv" + suffix] == (b[a].mean() if a.any() else None)
        assert metrics["sensitivity" + suffix] == (a[b].mean() if b.any() else None)


@given(seed=SEEDS)
def test_events_are_paired_as_a_maximum_matching_pairs_them(seed):
    found, true = np.random.default_rng(seed).random((2, 30, 2)) < 0.2
    found[5] = true[20] = True
    true[0] = False
    series = Series.of(np.zeros((30, 2)), ("a", "b"))
    rows, columns = np.nonzero(found)
    events = pd.DataFrame({"signal": np.take(series.names, columns), "time": rows})
    near = nx.Graph(
        (("found", *one), ("true", *other))
        for one in np.argwhere(found).tolist()
        for other in np.argwhere(true).tolist()
        if one[1] == other[1] and abs(one[0] - other[0]) <= 2
    )
    pairs = len(nx.max_weight_matching(near, maxcardinality=True))
    assert measure.event_metrics(events, true.cumsum(axis=0), series) == {
        "event_ppv": pairs / found.sum(),
        "event_sensitivity": pairs / true.sum(),
    }


def test_team_metrics_leave_out_nodes_without_a_team():
    edges = pd.DataFrame({"source": [*"aacx"], "target": [*"bcba"], "strength": [5, 1, 2, 9]})
    assert measure.team_metrics(edges, {"a": "red", "b": "red", "c": "blue"}) == {
        "across_teams": 3 / 8,
        "links_across_teams": 2,
    }


@pytest.mark.parametrize("kind", ["ball", "box", "ellipsoid"])
@pytest.mark.parametrize("problem", ["single", "shared"])
@pytest.mark.parametrize("equal_power", [False, True])
def test_generated_followers_obey_their_filters_and_domains(kind, problem, equal_power):
    generator = LeaderFollower(signals=7, leaders=2, snr_db=300, equal_power=equal_power)
    sample = generator.generate(
        np.random.default_rng(0), problem, DomainSettings(type=kind, radius=1)
    )
    table = pd.DataFrame(sample.series.values, columns=sample.series.names)
    misses = (table - filtered(table, sample.filters)).drop(columns=sample.leaders)
    assert misses.abs().max(axis=None) < 1e-9
    assert np.allclose((table**2).mean(), 1) == equal_power
    told = {"required": sample.leaders, "domain": sample.domain, "target": sample.target}
    assert lfnet.fit_leaders(table, method="true_leaders", order=2, **told).objective < 1e-6


def test_a_generated_network_obeys_its_filters():
    sample = SparseNetwork(weak=0.1).generate(np.random.default_rng(0), "", None)
    table = pd.DataFrame(sample.series.values, columns=sample.series.names)
    inputs = table - filtered(table, sample.filters)
    np.testing.assert_allclose(inputs[2:], sample.extras["inputs"][2:], atol=1e-9)
