from functools import partial

import numpy as np
import pytest

from lfnet.analysis.windows import sliding_windows
from lfnet.errors import InputError
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.options import LeaderOptions
from lfnet.network.fit import estimate_network
from lfnet.network.options import NetworkOptions
from lfnet.reading.prepare import as_series
from tests.planted import pair

leaders = partial(estimate_leaders, options=LeaderOptions())
network = partial(estimate_network, options=NetworkOptions())


@pytest.mark.parametrize("fit", [leaders, network])
def test_a_change_of_leader_shows_within_one_window(fit):
    values = np.vstack([pair(300, seed=1), pair(300, seed=2)[["b", "a", "c"]]])
    timeline = sliding_windows(as_series(values), fit, 100)
    windows = timeline.windows
    assert (windows.query("end < 300")["leaders"] == "0").mean() >= 0.8
    assert (windows.query("start >= 300")["leaders"] == "1").mean() >= 0.8
    (change,) = timeline.changes.itertuples()
    assert (change.before, change.after) == ("0", "1") and abs(change.time - 300) <= 50
    assert timeline.influence.iloc[[0, -1]].idxmax(axis=1).tolist() == ["0", "1"]


def test_windows_cover_each_run_and_cross_none():
    first, second = pair(130), pair(70)
    windows = sliding_windows(as_series([first, second]), leaders, 80, 40).windows
    assert windows["run"].tolist() == ["1", "1", "1", "2"]
    assert windows["start"].tolist() == list(first.index[[0, 40, 50, 0]])
    assert windows["end"].tolist() == list(first.index[[79, 119, 129, 69]])


def test_a_stuck_sensor_costs_only_what_it_must():
    table = pair()
    table.iloc[:100, 2] = 0.0
    table.iloc[200:] = 1.0
    timeline = sliding_windows(as_series(table), leaders, 100, 100)
    assert timeline.windows["leaders"].tolist() == ["a", "a", ""]
    assert timeline.windows["status"].iloc[-1] == "failed"
    assert timeline.changes.empty and timeline.notes


@pytest.mark.parametrize(("window", "message"), [(400, "longer than"), (4, "no window of 4")])
def test_windows_that_cannot_work(window, message):
    with pytest.raises(InputError, match=message):
        sliding_windows(as_series(pair(40)), leaders, window)
