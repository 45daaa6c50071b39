from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from lfnet.analysis.filling import fill, link_terms
from lfnet.analysis.missing import fit_with_gaps
from lfnet.errors import InputError
from lfnet.experiments.studies.generators.leader_follower import LeaderFollower
from lfnet.experiments.studies.leader_metrics import jaccard
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.options import LeaderOptions
from lfnet.network.fit import estimate_network
from lfnet.network.options import NetworkOptions
from lfnet.reading.prepare import as_series
from lfnet.regression.conditioning.bridging import interpolated
from tests.planted import herd, links, pair

leaders = partial(estimate_leaders, options=LeaderOptions())
network = partial(estimate_network, options=NetworkOptions())


def holes(shape, share, seed=0):
    return np.random.default_rng([seed, 9]).random(shape) < share


def test_a_full_table_is_fitted_as_it_is():
    series = as_series(pair())
    result = fit_with_gaps(series, leaders)
    assert result.series is series
    assert result.filled is None and result.mask is None


@pytest.mark.parametrize("rows", [[100], range(100, 160)])
@pytest.mark.parametrize("fit", [leaders, network])
def test_few_gaps_cost_only_their_rows_and_shift_nothing(fit, rows):
    table = pair()
    table.iloc[list(rows), 0] = np.nan
    result = fit_with_gaps(as_series(table), fit)
    assert result.strategy == "complete"
    assert links(result.estimate.edges) == {("a", "b", 2)}
    assert "empty" in result.estimate.notes[-1]
    np.testing.assert_allclose(result.filled["a"], pair()["a"], atol=0.3)


@pytest.mark.parametrize("fit", [leaders, network])
def test_scattered_gaps_are_filled_and_marked(fit):
    truth = pair()
    empty = holes(truth.shape, 0.2)
    result = fit_with_gaps(as_series(truth.mask(empty)), fit)
    assert result.strategy == "fill"
    assert links(result.estimate.edges) == {("a", "b", 2)}
    tap = result.estimate.filters.query("source == 'a' and target == 'b' and lag == 2")
    assert tap["coefficient"].item() == pytest.approx(0.8, abs=0.02)
    np.testing.assert_array_equal(result.mask, empty)
    np.testing.assert_array_equal(result.filled.to_numpy()[~empty], truth.to_numpy()[~empty])
    assert result.filled.index.equals(truth.index)
    assert np.median(np.abs(result.filled - truth).to_numpy()[empty[:, 1], 1]) < 0.1


@pytest.mark.parametrize(("share", "least"), [(0.1, 0.95), (0.3, 0.85)])
def test_accuracy_with_cells_missing_at_random(share, least):
    generator = LeaderFollower(signals=30, leaders=4, samples=300, snr_db=10, missing=share)
    samples = [generator.generate(np.random.default_rng(n), "shared", None) for n in range(4)]
    found = [fit_with_gaps(sample.series, leaders).estimate.leaders for sample in samples]
    assert np.mean([jaccard(f, s.leaders) for f, s in zip(found, samples, strict=True)]) >= least


@pytest.mark.parametrize("kind", ["noise", "walks", "shared shocks"])
def test_filling_invents_nothing(kind):
    false_links = 0
    for seed in range(3):
        values = np.random.default_rng(seed).normal(size=(300, 7))
        values = 0.4 * values[:, 1:] + values[:, :1] if kind == "shared shocks" else values[:, 1:]
        values = values if kind == "noise" else values.cumsum(axis=0)
        series = as_series(np.where(holes(values.shape, [0, 0.4] * 3, seed), np.nan, values))
        assert not fit_with_gaps(series, leaders).estimate.leaders
        false_links += len(fit_with_gaps(series, network).estimate.edges)
    assert false_links <= 1


def test_a_random_walk_is_filled_as_a_brownian_bridge():
    values = np.random.default_rng(3).normal(size=(4000, 2)).cumsum(axis=0)
    values[1::4] = np.nan
    series = as_series(values)
    line, empty = interpolated(series), np.isnan(values)
    mean, drawn = (fill(series, line, link_terms(series), draw=draw) for draw in (False, True))
    assert np.std((mean - line)[empty]) < 0.1
    assert np.var((drawn - line)[empty]) == pytest.approx(0.5, rel=0.15)


def test_filling_ignores_units_and_column_order():
    table = herd().mask(holes((300, 8), 0.2))
    first = fit_with_gaps(as_series(table), leaders)
    second = fit_with_gaps(as_series(1000 * table.iloc[:, ::-1] + 5), leaders)
    assert links(first.estimate.edges) == links(second.estimate.edges)
    np.testing.assert_allclose((second.filled[table.columns] - 5) / 1000, first.filled, atol=1e-4)


def test_interpolation_stays_within_a_run():
    series = as_series([np.array([[0, 1], [np.nan, 2]]), np.array([[8, 3], [np.nan, 5], [4, 4]])])
    assert interpolated(series)[:, 0].tolist() == [0, 0, 8, 6, 4]


def test_refusals():
    series = as_series(pair())
    with pytest.raises(InputError, match="did you mean 'fill'"):
        fit_with_gaps(series, leaders, "fil")
    with pytest.raises(InputError, match="every row has an empty cell"):
        fit_with_gaps(replace(series, values=series.values * [1, 1, np.nan]), leaders, "drop")
