from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest

import lfnet
from lfnet.report.graphs.layout import HALF_HEIGHT, arrange, columns
from lfnet.report.graphs.of_fits import MOST_NODES
from tests.planted import pair


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_the_arrow_points_from_source_to_target(fit):
    before = dict(matplotlib.rcParams.copy())
    (axes,) = fit(pair()).plot().axes
    places = {text.get_text(): np.array(text.get_position()) for text in axes.texts}
    (head,) = axes.collections[1].get_paths()
    tip, base = head.vertices[0], head.vertices[1:3].mean(axis=0)
    assert np.linalg.norm(tip - places["b"]) < 20
    assert (tip - base) @ (places["b"] - places["a"]) > 0
    assert "2 days" in places
    assert dict(matplotlib.rcParams.copy()) == before


@pytest.mark.parametrize("count", [2, 5, 10, 11, 30, 200])
@pytest.mark.parametrize("stem", ["", "the temperature of the tank "])
def test_no_two_nodes_overlap(count, stem):
    nodes = [f"{stem}{number}" for number in range(count)]
    ends = np.random.default_rng(count).choice(nodes, (count, 2))
    edges = pd.DataFrame(ends, columns=["source", "target"]).query("source != target")
    for layout in (
        arrange(nodes, edges),
        arrange(nodes, edges.iloc[:0]),
        columns(nodes[:1], nodes[1:], count > 30, True),
    ):
        first, second = np.array(list(combinations(range(count), 2))).T
        across, down = np.abs(layout.positions[first] - layout.positions[second]).T
        beside = across >= layout.half_widths[first] + layout.half_widths[second]
        assert (beside | (down >= 2 * HALF_HEIGHT)).all()


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_a_large_graph_is_cut_down_and_says_so(fit):
    values = np.random.default_rng(0).normal(size=(120, MOST_NODES + 20))
    values[1:, 1:] += 3 * values[:-1, :1]
    figure = fit(values, order=1).plot()
    assert (
        sum(text.get_text().isdigit() and text.get_zorder() == 5 for text in figure.axes[0].texts)
        <= MOST_NODES + 1
    )
    assert "strongest are drawn" in figure.texts[0].get_text().replace("\n", " ")
