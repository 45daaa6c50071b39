"""The measures of recovery, against their definitions."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfnet.experiments.found import Found
from lfnet.experiments.studies.recovery import average_precision, f1_score, filter_error


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1))
def test_aupr_sums_precision_over_the_steps_of_recall(items):
    scores, true = map(np.array, zip(*items, strict=True))
    area = sum(true[scores == s].sum() * true[scores >= s].mean() for s in set(scores))
    expected = pytest.approx(area / true.sum()) if true.any() else None
    assert average_precision(scores.astype(float), true) == expected


def test_f1_is_the_harmonic_mean():
    assert f1_score({1, 2, 3, 4}, {1, 5}) == pytest.approx(2 / (4 + 2))
    assert (f1_score(set(), set()), f1_score(set(), {1})) == (1, 0)


def found_with(taps):
    sources, targets, lags = taps.nonzero()
    filters = pd.DataFrame({"source": sources, "target": targets, "lag": lags})
    filters["coefficient"] = taps[taps != 0]
    return Found.of("012", None, filters[["source", "target"]].drop_duplicates(), filters)


@given(st.integers(0, 10**6))
def test_filter_error_is_that_of_the_dense_arrays_even_after_storage(seed):
    rng = np.random.default_rng(seed)
    found, true = rng.normal(size=(2, 3, 3, 4)) * (rng.random((2, 3, 3, 4)) < 0.5)
    np.savez(file := io.BytesIO(), **found_with(found).arrays())
    stored = Found.from_arrays(np.load(io.BytesIO(file.getvalue())))
    pd.testing.assert_frame_equal(stored.filters, found_with(found).filters)
    expected = np.linalg.norm(found - true) / np.linalg.norm(true)
    assert filter_error(stored, found_with(true)) == pytest.approx(expected)
