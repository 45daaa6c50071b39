import io
import re
import warnings
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest

import lfnet
from lfnet.reading.prepare import as_series
from lfnet.report.charts.time_axis import TimeAxis
from lfnet.report.graphs.layout import HALF_HEIGHT, arrange, columns
from lfnet.report.graphs.of_fits import MOST_NODES
from lfnet.report.style import families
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


def test_followers_stand_in_order_of_delay():
    source, *noise = np.random.default_rng(0).normal(size=(4, 400))
    lags = {"late": 3, "early": 1, "middle": 2}
    table = {
        name: np.roll(source, lag) + n / 2
        for (name, lag), n in zip(lags.items(), noise, strict=True)
    }
    (axes,) = lfnet.fit_leaders(pd.DataFrame({"source": source} | table)).plot().axes
    heights = {text.get_text(): text.get_position()[1] for text in axes.texts}
    assert heights["early"] > heights["middle"] > heights["late"]


def test_a_link_is_drawn_over_any_node_that_it_crosses():
    lines, _, nodes = lfnet.fit_network(pair()).plot().axes[0].collections
    assert lines.get_zorder() > nodes.get_zorder()


def test_chinese_and_japanese_names_get_a_font():
    names = ("東京", "ひらがな", "c")
    if len(families("".join(names))) == len(families("")):
        pytest.skip("the system has no font for them")
    with warnings.catch_warnings(action="error"):
        lfnet.fit_leaders(pair(names=names)).plot().savefig(io.BytesIO())


def test_no_line_joins_two_runs():
    series = as_series([pair(50), pair(50, seed=1)])
    time = TimeAxis(series, np.arange(100))
    assert np.flatnonzero(np.isnan(time.line(series.values[:, 0])[1])).tolist() == [50]
    assert time.axis.rules == [49.5]


@pytest.mark.parametrize("fit", [lfnet.fit_leaders, lfnet.fit_network])
def test_a_notebook_shows_the_answer_and_the_graph(fit):
    shown = fit(pair(names=("<u>", "b", "c")))._repr_html_()
    assert "2 days" in shown and "<svg" in shown and "&lt;u&gt;" in shown
    assert not re.search("<(u|style|script|html)", shown)
