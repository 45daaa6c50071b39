from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lfnet.series.lagged import LaggedProducts, lagged, usable_rows
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series


def two_runs(values, first):
    runs = (np.arange(len(values)) >= first).astype(np.intp)
    return replace(Series.of(values), runs=runs, segments=runs)


def test_no_lag_crosses_the_join_between_runs():
    series = two_runs(np.arange(33.0)[:, None], 20)
    rows = usable_rows(series, 2)
    assert len(rows) == 29
    assert set(range(33)) - set(rows) == {0, 1, 20, 21}


def test_an_empty_cell_costs_only_the_rows_and_columns_it_touches():
    values = np.ones((12, 2))
    values[5, 1] = np.nan
    assert set(range(2, 12)) - set(usable_rows(Series.of(values), 2)) == {5, 6, 7}
    assert len(usable_rows(Series.of(values), 2, columns=[0])) == 10


@given(seed=st.integers(0, 999), depth=st.integers(0, 4), centre=st.booleans())
def test_products_equal_those_of_the_lagged_matrix(seed, depth, centre):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(60, 4))
    values[rng.integers(60, size=3), rng.integers(4, size=3)] = np.nan
    rows = usable_rows(two_runs(values, 25), depth)
    matrix = lagged(values, rows, range(depth + 1))
    matrix -= centre * matrix.mean(axis=0)
    expected = np.einsum("tia,tjb->iajb", matrix, matrix)
    products = LaggedProducts(values, rows, depth, centre=centre)
    block = products.block([3, 1], [0, 1, 2])
    np.testing.assert_allclose(block, expected[[3, 1]][:, :, :3], atol=1e-10)


def test_block_means_and_differences_stay_within_a_run():
    series = two_runs(np.arange(13.0)[:, None] ** 2, 7)
    sampled = Sampling(stride=2, differenced=("0",)).apply(series)
    assert sampled.values.ravel().tolist() == [6, 14, 34, 42]
    assert sampled.times.tolist() == [3, 5, 10, 12]
    assert sampled.positions.tolist() == [0, 1, 0, 1]
