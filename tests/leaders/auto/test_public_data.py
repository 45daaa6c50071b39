"""The default fit on recordings whose leader is known."""

import numpy as np
import pytest

import lfnet
from lfnet.reading.read import read_series

ANTS = {"leader": ["leader_x", "leader_y"], "follower": ["follower_x", "follower_y"]}


@pytest.fixture(scope="module")
def yields(public_data):
    return read_series(public_data / "us_treasury_yields/series.csv")


def test_the_lead_car_of_every_platoon(public_data):
    files = [public_data / "platoon_6cars/series.csv", *public_data.glob("platoon_more/*.csv")]
    assert len(files) == 7
    for file in files:
        found = lfnet.fit_leaders(read_series(file))
        assert found.leaders == ["car1"], file.name
        assert 8 <= found.edges.set_index("target").lag["car2"] <= 35, file.name


def test_the_leading_ant_in_all_runs_and_in_each(fit, public_data):
    table = read_series(public_data / "ant_tandem/series.csv")
    for part in [table, *(run for _, run in table.groupby("run"))]:
        assert fit(part, groups=ANTS).leaders == ["leader"]


def test_yields_only_move_together(fit, yields):
    found = fit(yields)
    assert (found.leaders, found.together) == ([], [list(yields)])


@pytest.mark.parametrize("name", ["M1", "M6", "Y2", "Y7", "Y30"])
def test_a_yield_leads_its_delayed_copies(fit, yields, name):
    noise = 0.02 * np.random.default_rng(0).normal(size=(2, len(yields)))
    table = yields.assign(a=yields[name].shift(1) + noise[0], b=yields[name].shift(4) + noise[1])
    found = fit(table)
    assert found.leaders == [name]
    assert dict(zip(found.edges.target, found.edges.lag, strict=True)) == {"a": 1, "b": 4}


def test_shuffled_changes_have_no_leader(fit, yields):
    changes = np.random.default_rng(0).permutation(yields.diff().dropna().to_numpy())
    assert fit(changes).leaders == fit(changes.cumsum(axis=0)).leaders == []
