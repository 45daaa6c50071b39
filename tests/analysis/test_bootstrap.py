from functools import partial

import numpy as np
import pandas as pd
import pytest

from lfnet.analysis.bootstrap import bootstrap, draw, resampled_rows
from lfnet.errors import InputError
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.options import LeaderOptions
from lfnet.network.fit import estimate_network
from lfnet.network.options import NetworkOptions
from lfnet.reading.prepare import as_series
from lfnet.series.lagged import usable_rows
from tests.planted import pair

leaders = partial(estimate_leaders, options=LeaderOptions())
network = partial(estimate_network, options=NetworkOptions())


@pytest.mark.parametrize("fit", [leaders, network])
def test_a_planted_link_is_frequent_and_its_interval_is_about_right(fit):
    series = as_series(pair())
    result = bootstrap(series, fit, fit(series), 30)
    assert result.links.iloc[0].tolist() == ["a", "b", 1.0]
    assert (result.links["frequency"][1:] < 0.5).all()
    assert result.leaders[:1].to_numpy().tolist() == ([["a", 1.0]] if fit is leaders else [])
    tap = result.filters.query("source == 'a' and lag == 2").iloc[0]
    assert tap["lower"] < tap["coefficient"] < tap["upper"]
    assert tap["upper"] - tap["lower"] == pytest.approx(2 * 1.645 * 0.05 / 300**0.5, rel=0.5)


def test_draw_7_is_the_same_alone_and_among_20():
    series, seen = as_series(pair()), []
    base = leaders(series)
    filters = base.filters

    def recording(sample):
        seen.append(sample.values)
        return leaders(sample)

    result = bootstrap(series, recording, base, 20, seed=3)
    draw(7, series=series, fit=recording, base=base.model, seed=3, block=result.block)
    np.testing.assert_array_equal(seen[-1], seen[7])
    assert not np.array_equal(seen[7], seen[8])
    pd.testing.assert_frame_equal(base.filters, filters)
    np.testing.assert_array_equal(series.values, pair())


def test_no_lag_crosses_a_block_and_every_row_has_the_same_chance():
    series, counts = as_series([pair(60), pair(40)]), np.zeros(100)
    for number in range(600):
        rows = resampled_rows(100, 10, 2, 0, number)
        used = usable_rows(series.take(rows), 2)
        assert (rows[used] - rows[used - 2] == 2).all()
        counts += np.bincount(rows[used], minlength=100)
    assert not counts[[0, 1, 60, 61]].any()
    np.testing.assert_allclose(counts[usable_rows(series, 2)] / 600, 1, atol=0.2)


def test_independent_series_have_no_frequent_leader():
    for seed in range(4):
        series = as_series(np.random.default_rng(seed).normal(size=(200, 8)))
        assert not (
            bootstrap(series, leaders, leaders(series), 10).leaders["frequency"] > 0.8
        ).any()


def test_refused_draws_are_counted():
    series = as_series(pair())
    base, calls = leaders(series), iter(range(99))

    def moody(sample):
        if next(calls) != 1:
            raise InputError("too few rows")
        return leaders(sample)

    result = bootstrap(series, moody, base, 3)
    assert (result.failed, result.links["frequency"][0]) == (2, 1.0)
    with pytest.raises(InputError, match=r"no bootstrap draw.*too few rows"):
        bootstrap(series, moody, base, 3)
