"""The compiled search against plain least squares."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import SPACING
from lfnet.network.auto.prices import Prices
from lfnet.network.auto.search import fit_node
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.signals import Signals
from lfnet.series.series import Series

ORDER = 3


def searched(seed, grouped, gappy):
    """The first agent of two runs with links and a jump."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(120, 6))
    values[2:, 0] += values[:-2, 2] + 0.6 * values[1:-1, 4] + 0.6 * values[:-2, 4]
    values[rng.integers(20, 100) :, 0] += 3
    if gappy:
        values[rng.integers(120, size=4), [0, 0, 2, 5]] = np.nan
    runs = (np.arange(120) >= 70).astype(np.intp)
    owners = tuple("aabcbd" if grouped else "abcdef")
    series = replace(Series.of(values), runs=runs, segments=runs, owners=owners)
    signals = Signals.of(bridged(series))
    others = ~np.eye(len(set(owners)), dtype=bool)
    design = Design.of(series, signals, ORDER)
    return design, fit_node(design, Prices.of(series, signals, others & False, others), 0)


def misfit(design, node, regressors):
    """The log determinant of the residuals on an intercept and some of the kernel's regressors."""
    data, rows = design.regressors, node.target.rows
    lagged = data.values[data.columns[:, None], rows - data.lags[:, None]]
    steps = np.arange(len(rows)) >= node.target.places[:, None]
    table = np.vstack([lagged, steps])[[len(lagged), *regressors]].T
    wanted = lagged[design.present(0)].T
    residuals = wanted - table @ np.linalg.lstsq(table, wanted)[0]
    return np.linalg.slogdet(residuals.T @ residuals)[1]


def gain(design, node, rest, added):
    ratio = misfit(design, node, rest) - misfit(design, node, [*rest, *added])
    return (len(node.target.rows) - 1 - len(rest) - len(added)) * ratio


cases = given(st.integers(0, 1000), st.booleans(), st.booleans())


@cases
def test_every_chosen_term_gains_what_least_squares_says(seed, grouped, gappy):
    design, node = searched(seed, grouped, gappy)
    assert node.settled
    for (_, first, stop), price, surplus in zip(node.terms, node.prices, node.surplus, strict=True):
        rest = [pivot for pivot in node.pivots[1:] if not first <= pivot < stop]
        assert surplus > 0
        expected = gain(design, node, rest, range(first, stop))
        assert surplus + price == pytest.approx(expected, abs=1e-3)


@cases
def test_no_further_link_or_jump_pays(seed, grouped, gappy):
    design, node = searched(seed, grouped, gappy)
    data, target, chosen = design.regressors, node.target, list(node.pivots[1:])
    for source in set(range(len(data.widths))) - set(node.terms[:, 0]):
        for last in range(1, ORDER + 1):
            ours = (data.owners == source) & (data.lags > 0) & (data.lags <= last)
            shapes = np.flatnonzero(ours), np.flatnonzero(ours & (data.lags == last))
            gains = [gain(design, node, chosen, shape) for shape in shapes]
            best = max(gains - target.prices[source, :, last - 1])
            assert best <= 0
            assert node.gains[-1, source, last - 1] == pytest.approx(best, abs=1e-3)
    for place in target.places[::5]:
        if np.abs(np.append(node.jumps, 0) - place).min() >= SPACING:
            assert gain(design, node, chosen, [len(data.lags) + place]) <= target.jump_price
