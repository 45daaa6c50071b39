import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import lfnet
from lfnet.leaders.options import LeaderOptions
from lfnet.network.options import NetworkOptions
from tests.planted import herd, links, pair


def test_every_public_name_loads_and_is_documented():
    assert {"fit_leaders", "fit_network", "relax", "read_series", "load_fit"} <= set(lfnet.__all__)
    assert all(getattr(lfnet, name).__doc__ for name in lfnet.__all__)


@pytest.mark.parametrize(
    ("fit", "options"), [(lfnet.fit_leaders, LeaderOptions), (lfnet.fit_network, NetworkOptions)]
)
def test_every_option_is_a_documented_keyword_with_the_same_default(fit, options):
    keywords = inspect.signature(fit).parameters
    for option in fields(options):
        assert keywords[option.name].default == option.default
        assert option.name in fit.__doc__


def test_the_papers_method_lies_above_its_relaxation():
    settings = {"order": 2, "max_leaders": 2, "domain": lfnet.Box(-1, 1)}
    fit = lfnet.fit_leaders(herd(), method="exact", intercept=False, **settings)
    assert (fit.leaders, fit.status) == (["x0", "x1"], "optimal")
    assert lfnet.relax(herd(), **settings).lower_bound <= fit.objective
    assert fit.lower_bound == pytest.approx(fit.objective)
    assert fit.runners_up[0].objective > fit.objective
    assert "Runners-up" in repr(fit)
    residuals = (herd() - fit.predict(herd())).drop(columns=fit.leaders)
    assert fit.objective == pytest.approx((residuals**2).sum().sum() / 2)


def test_one_name_needs_no_list():
    assert "x5" in lfnet.fit_leaders(herd(), required="x5").leaders
    assert "0" not in lfnet.fit_leaders(herd().to_numpy(), forbidden=0).leaders


def test_a_setting_that_auto_does_not_use_is_named():
    assert "noise_bound" in lfnet.fit_network(pair(), noise_bound=0.1).notes[0]


def test_a_group_is_one_node():
    table = pd.concat(
        [pair(names=("ant_x", "bee_x")), pair(seed=1, names=("ant_y", "bee_y"))], axis=1
    )
    fit = lfnet.fit_leaders(table, groups="prefix")
    assert links(fit.edges) == {("ant", "bee", 2)}
    assert list(fit.predict(table)) == ["bee_x", "bee_y"]


def test_a_network_has_scores_inputs_and_dated_events():
    table = pair()
    table.loc["2024-06-01":, "c"] += 5
    net = lfnet.fit_network(table)
    assert net.scores.stack().idxmax() == ("a", "b")
    assert net.events[["signal", "time"]].to_numpy().tolist() == [["c", pd.Timestamp("2024-06-01")]]
    assert np.ptp(net.inputs["c"]) == pytest.approx(5, abs=1)


def test_the_timeline_shows_a_change_of_leader():
    halves = [pair(names=("a", "b")), pair(seed=1, names=("b", "a"))]
    timeline = lfnet.fit_leaders(pd.concat(halves, ignore_index=True)).with_windows(100).timeline
    assert timeline.windows["leaders"].iloc[[0, -1]].tolist() == ["a", "b"]


def test_held_out_error_beats_the_own_past():
    errors = lfnet.fit_leaders(pair()).with_holdout().held_out.errors.set_index("signal")
    assert errors.loc["b", "rmse"] < 0.1 < 0.6 < errors.loc["b", "baseline_rmse"]


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_too_few_signals_is_refused_with_the_name_of_the_file(fit, tmp_path):
    (tmp_path / "flat.csv").write_text("a,b\n1.5,5\n0.5,5\n4.5,5\n")
    with pytest.raises(lfnet.InputError, match=r"^flat\.csv: a fit needs two"):
        fit(lfnet.read_series(tmp_path / "flat.csv"))


@pytest.mark.filterwarnings("error")
def test_a_relaxation_is_told_and_drawn_by_the_links_of_its_leaders():
    a, noise, c = np.random.default_rng(0).normal(size=(3, 102))
    table = pd.DataFrame({"a": a[2:], "b": 0.8 * a[:-2] + 0.1 * noise[2:], "c": c[2:]})
    settings = {"order": 2, "max_leaders": 1, "domain": lfnet.Ball(0, 1), "target": "b"}
    fit = lfnet.fit_leaders(table, method="relaxation", **settings)
    assert fit.answer.startswith("a leads b by 2 samples,")
    assert "other signals are left out" in fit.plot().texts[0].get_text()
