"""Overrides, invariances, empty cells, domains and refusals."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lfnet.errors import InputError
from lfnet.experiments.studies.generators.leader_follower import LeaderFollower
from lfnet.experiments.studies.generators.scenarios import Scenario
from lfnet.experiments.study import DomainSettings
from lfnet.leaders.auto.fit import fit_auto
from lfnet.leaders.domains import Ball, Box
from lfnet.leaders.options import LeaderOptions
from lfnet.regression.gains import Criterion
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.series.series import Series


def planted(seed=0, **settings):
    scenario = Scenario(**{"signals": 12, "leaders": 3} | settings)
    sample = scenario.generate(np.random.default_rng(seed), "shared", None)
    return pd.DataFrame(sample.series.values, columns=sample.series.names), sorted(sample.leaders)


def pair(noise=0.1, rows=200):
    rng = np.random.default_rng(0)
    a = pd.Series(rng.normal(size=rows + 2))
    b = 5 + 0.8 * a.shift(2) + noise * rng.normal(size=rows + 2)
    return pd.DataFrame({"a": a, "b": b}).dropna().reset_index(drop=True)


def choices(estimate):
    return {choice.name: choice.value for choice in estimate.choices}


def test_gains_equal_those_of_plain_regressions():
    values = planted(kind="inertia")[0].to_numpy()
    rows = np.arange(2, len(values))

    def cost(sources, target):
        costs, count = [], len(rows)
        for own_lags in range(3):
            terms = [values[rows - lag, source] for source in sources for lag in range(3)]
            terms += [values[rows - lag - 1, target] for lag in range(own_lags)]
            design = np.transpose([np.ones(count), *terms])
            left = np.linalg.lstsq(design, values[rows, target])[1][0]
            costs.append(
                count * np.log(left / (count - len(terms) - 1)) + len(terms) * np.log(count)
            )
        return min(costs)

    criterion = Criterion(Products(Signals.of(Series.of(values)), 2), 2)
    targets = np.arange(5, 12)

    def gains(sets):
        return np.array([[cost([], t) - cost(sources, t) for t in targets] for sources in sets])

    added = criterion.added([0, 1], [2, 3], targets)
    assert added == pytest.approx(gains([[0, 1, 2], [0, 1, 3]]), abs=1e-4)
    without = criterion.without_each([0, 1, 2], targets)
    assert without == pytest.approx(gains([[1, 2], [0, 2], [0, 1]]), abs=1e-4)


@given(seed=st.integers(0, 10**6), kind=st.sampled_from(["plain", "levels", "bystanders"]))
def test_units_and_column_order_change_nothing(seed, kind):
    table, _ = planted(seed, kind=kind, signals=8, leaders=2, samples=120)
    rng = np.random.default_rng(seed)
    other = (table + rng.normal(size=8)) * rng.choice([-1, 1], 8) * 10 ** rng.uniform(-6, 6, 8)
    other = other.sample(frac=1, axis=1, random_state=seed)
    first, second = (
        fit_auto(Series.of(each.to_numpy(), tuple(each)), LeaderOptions())
        for each in (table, other)
    )
    assert first.evidence == pytest.approx(second.evidence, rel=1e-4)
    pd.testing.assert_frame_equal(first.edges, second.edges, rtol=1e-5)


@pytest.mark.parametrize("settings", [{"order": 1}, {"order": 4}, {"kind": "levels"}], ids=str)
def test_giving_the_automatic_choices_gives_the_same_fit(fit, settings):
    table, _ = planted(**settings)
    automatic = fit(table)
    for options in (choices(automatic), {"order": automatic.order}):
        pd.testing.assert_frame_equal(fit(table, **options).filters, automatic.filters)


def test_overrides_are_used_and_recorded(fit):
    found = fit(planted(samples=900)[0], stride=2, difference=True, order=3)
    assert found.model.sampling.stride == 2
    assert len(found.model.sampling.differenced) == 12
    given = {choice.name for choice in found.choices if choice.reason == "given"}
    assert given == {"stride", "difference", "order"}
    assert found.filters.lag.max() == 6


def test_only_levels_are_differenced(fit):
    table, _ = planted(kind="some_levels")
    assert set(fit(table).model.sampling.differenced) == set(table.columns[table.mean().abs() > 5])


def test_noiseless_filters_are_exact(fit):
    (equation,) = fit(pair(noise=0)).model.equations
    assert equation.coefficients == pytest.approx([0, 0, 0.8], abs=1e-8)
    assert equation.intercept == pytest.approx(5)


@pytest.mark.parametrize("leaders", [1, 3])
def test_noiseless_leaders_are_found(fit, leaders):
    table, truth = planted(snr_db=400, leaders=leaders)
    assert sorted(fit(table).leaders) == truth


def test_without_an_intercept(fit):
    table = pair() + np.array([1, -4.2])
    (equation,) = fit(table, intercept=False, order=2).model.equations
    terms = np.transpose([table.a.shift(lag)[2:] for lag in range(3)])
    assert equation.intercept == 0
    assert equation.coefficients == pytest.approx(np.linalg.lstsq(terms, table.b[2:])[0])


def test_empty_cells_cost_only_their_own_rows(fit):
    table = pair()
    table["other"] = np.where(np.arange(200) % 2, np.nan, np.random.default_rng(1).normal(size=200))
    table.loc[50, "a"] = table.loc[120, "b"] = np.nan
    (equation,) = fit(table, order=2).model.equations
    rows = pd.concat([table.a.shift(lag) for lag in range(3)] + [table.b], axis=1).dropna().values
    assert len(rows) == 198 - 4
    expected = np.linalg.lstsq(np.c_[rows[:, :3], np.ones(len(rows))], rows[:, 3])[0]
    assert [*equation.coefficients, equation.intercept] == pytest.approx(expected)


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_scattered_empty_cells(fit, share):
    table, truth = planted(signals=30, leaders=4)
    found = fit(table.mask(np.random.default_rng(0).random(table.shape) < share))
    assert sorted(found.leaders) == truth
    assert np.isfinite([*found.edges.strength, *found.explained.values()]).all()
    assert any("bridged" in note for note in found.notes) == (share > 0.1)


def test_no_lag_crosses_a_join(fit):
    runs = np.arange(200) // 10
    series = replace(Series.of(pair(0).to_numpy(copy=True)), runs=runs, segments=runs)
    series.values[series.positions < 2, 1] += 3
    (equation,) = fit(series, order=2, cycles=["none"]).model.equations
    assert equation.coefficients == pytest.approx([0, 0, 0.8], abs=1e-8)


def test_required_forbidden_and_limited_leaders(fit):
    table, truth = planted(kind="bystanders")
    bystander = fit(table).independent[0]
    assert set(fit(table, required=[bystander]).leaders) == {*truth, bystander}
    without = set(fit(table, forbidden=truth[:1]).leaders)
    assert truth[0] not in without
    assert without >= set(truth[1:])
    two = fit(table, max_leaders=2).leaders
    assert len(two) == 2
    assert set(two) < set(truth)


def test_one_target(fit):
    table, truth = planted(snr_db=30)
    target = next(name for name in table if name not in truth)
    found = fit(table, target=target)
    assert sorted(found.leaders) == truth
    assert set(found.edges.target) == {target}


@pytest.mark.parametrize("kind", ["ball", "box", "ellipsoid"])
def test_leaders_within_domains(fit, kind):
    domain = DomainSettings(type=kind, radius=0.3)
    sample = LeaderFollower(signals=15).generate(np.random.default_rng(0), "shared", domain)
    assert fit(sample.series, domain=sample.domain).leaders == sample.leaders


def test_a_constrained_filter_equals_the_reference(fit):
    table, center = pair() * [1, 10], np.array([0, 1, 6])
    (equation,) = fit(table, domain=Ball(center, 1)).model.equations
    terms = np.transpose([table.a.shift(lag)[2:] for lag in range(3)])
    taps, offset = cp.Variable(3), cp.Variable()
    loss = cp.norm(terms @ taps + offset - table.b[2:].to_numpy())
    cp.Problem(cp.Minimize(loss), [cp.norm(taps - center) <= 1]).solve()
    assert equation.coefficients == pytest.approx(taps.value, abs=1e-3)


def test_a_domain_can_rule_a_link_out(fit):
    assert fit(pair(), domain=Box(0, 1)).leaders == ["a"]
    assert fit(pair(), domain=Box(-1, 0)).leaders == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 150}, "usable rows"),
        ({"stride": 100}, "usable rows"),
        ({"max_leaders": 3}, "only 2 signals"),
        ({"target": "c"}, "unknown signal"),
        ({"required": ["a"], "forbidden": ["a"]}, "required leader and forbidden"),
        ({"required": ["a"], "target": "a"}, "required leader and the target"),
        ({"required": ["a", "b"], "max_leaders": 1}, "raise max_leaders"),
        ({"forbidden": ["a", "b"]}, "forbid fewer"),
        ({"order": 1, "domain": Ball([0, 0, 1], 1)}, "shape"),
    ],
)
def test_refusals(fit, options, message):
    with pytest.raises(InputError, match=message):
        fit(pair(), **options)


@pytest.mark.filterwarnings("error")
@given(
    values=arrays(
        float,
        st.tuples(st.integers(1, 60), st.integers(1, 5)),
        elements=st.sampled_from([0, 1, -2.5, 1e9, 1e-9, np.nan]),
    ),
    order=st.sampled_from([None, 0, 1, 3]),
    summed=st.booleans(),
)
def test_any_table_gives_a_finite_fit_or_a_message(values, order, summed):
    values = np.nancumsum(values, axis=0) if summed else values
    try:
        found = fit_auto(Series.of(values), LeaderOptions(order=order))
    except InputError:
        return
    assert np.isfinite([found.objective, *found.filters.coefficient, *found.edges.strength]).all()
