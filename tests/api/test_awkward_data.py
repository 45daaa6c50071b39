"""Tables that break tools of this kind, from end to end and in both models."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import lfnet
from tests.planted import herd, links, pair

both_models = pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])


def taps(result):
    return result.filters.set_index(["source", "target", "lag"])["coefficient"]


@both_models
def test_a_delayed_copy_gives_its_source_lag_and_gain(fit):
    result = fit(pair())
    assert links(result.edges) == {("a", "b", 2)}
    assert taps(result)["a", "b", 2] == pytest.approx(0.8, abs=0.02)
    assert "2 days" in result.answer


def test_copies_of_a_hidden_signal_move_together():
    rng = np.random.default_rng(1)
    result = lfnet.fit_leaders(rng.normal(size=(300, 1)) + 0.3 * rng.normal(size=(300, 10)))
    assert result.leaders == []
    assert result.edges.empty
    assert [len(group) for group in result.together] == [10]
    assert "move together" in result.answer


def test_a_real_table_with_shuffled_rows_has_no_leader(public_data):
    changes = lfnet.read_series(public_data / "us_treasury_yields/series.csv").diff().dropna()
    result = lfnet.fit_leaders(changes.sample(frac=1, random_state=0).reset_index(drop=True))
    assert result.leaders == []
    assert "move together" in result.answer


@both_models
def test_the_order_of_duplicate_columns_does_not_matter(fit):
    table = pair(names=("x", "z")).assign(tenfold=lambda table: 10 * table["x"])
    results = [fit(table[list(order)]) for order in permutations(table)]
    assert len({frozenset(links(result.edges)) for result in results}) == 1
    assert len(results[0].edges) == 1
    assert all("tenfold" in " ".join(result.notes) for result in results)


def test_no_lag_crosses_the_join_between_runs():
    runs = [pair(20, 1).to_numpy()[:, :2], pair(13, 2).to_numpy()[:, :2]]
    result = lfnet.fit_leaders(
        runs, order=2, max_leaders=1, target=1, method="exact", intercept=False
    )
    past = np.vstack([np.column_stack([run[2:, 0], run[1:-1, 0], run[:-2, 0]]) for run in runs])
    assert len(past) == 29
    expected, residual = np.linalg.lstsq(past, np.concatenate([run[2:, 1] for run in runs]))[:2]
    assert result.objective == pytest.approx(residual[0] / 2)
    assert result.filters["coefficient"].to_numpy() == pytest.approx(expected, abs=1e-6)


@both_models
@pytest.mark.parametrize("gap", ["one cell", "scattered cells", "skipped dates"])
def test_gaps_shift_nothing_and_are_reported(fit, gap):
    table = pair() + 100
    if gap == "one cell":
        table.iloc[50, 0] = np.nan
    elif gap == "scattered cells":
        table = table.mask(np.random.default_rng(0).random(table.shape) < 0.1)
    else:
        table = table.drop(table.index[100:140])
    result = fit(table)
    assert links(result.edges) == {("a", "b", 2)}
    assert taps(result)["a", "b", 2] == pytest.approx(0.8, abs=0.03)
    assert any("empty" in note or "gap" in note for note in result.notes)


@both_models
def test_weekends_are_not_gaps(fit):
    table = pair()
    on_weekdays = fit(table.set_axis(pd.bdate_range("2024-01-01", periods=len(table))))
    pd.testing.assert_frame_equal(on_weekdays.filters, fit(table).filters)


@both_models
def test_giving_the_order_that_was_chosen_changes_nothing(fit):
    table = pair().assign(b=lambda table: table["b"].shift(-1)).dropna()
    chosen = fit(table)
    assert {choice.name: choice.value for choice in chosen.choices}["order"] == 1
    pd.testing.assert_frame_equal(chosen.filters, fit(table, order=1).filters)


@both_models
def test_the_bootstrap_repeats_and_leaves_the_fit_alone(fit):
    base = fit(pair())
    first, second = base.with_bootstrap(6), base.with_bootstrap(6)
    pd.testing.assert_frame_equal(first.filters, second.filters)
    pd.testing.assert_frame_equal(first.filters[base.filters.columns], base.filters)
    assert base.confidence is None
    assert first.edges["frequency"].tolist() == [1.0]
    tap = first.filters.query("source == 'a' and target == 'b' and lag == 2").iloc[0]
    assert 0.75 < tap["lower"] < tap["upper"] < 0.85


@both_models
def test_units_and_column_order_do_not_change_the_graph(fit):
    table = herd()
    rescaled = (table * np.logspace(-6, 6, 8) + np.logspace(-5, 7, 8)).iloc[:, ::-1]
    assert links(fit(rescaled).edges) == links(fit(table).edges) != set()


@both_models
def test_rows_are_put_in_time_order(fit):
    table = pair()
    pd.testing.assert_frame_equal(
        fit(table.sample(frac=1, random_state=0)).filters, fit(table).filters
    )
