"""Where a graph's nodes go, so that no two overlap. Lengths are in points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from lfnet.arrays import Floats
from lfnet.report.style import families, styled
from lfnet.words import printable

LABEL_LETTERS = 30
LABEL_SIZE = 9
HALF_HEIGHT = 7.5
_MOST_ON_A_RING = 10
_WIDEST = 860


@dataclass(frozen=True, eq=False)
class Layout:
    """Nodes, their (nodes, 2) centres and their half widths.

    routing: how links run, as a key of `routes.ROUTES`.
    margin: the room for them on the left and right.
    """

    nodes: list[str]
    positions: Floats
    half_widths: Floats
    routing: str = "dodging"
    margin: float = 0.0

    @cached_property
    def bounds(self) -> Floats:
        """(2, 2): the lower left and upper right corners of the drawing."""
        halves = np.column_stack([self.half_widths, np.full(len(self.nodes), HALF_HEIGHT)])
        halves += [max(self.margin + 2, 10), 10]
        return np.array([(self.positions - halves).min(0), (self.positions + halves).max(0)])


def arrange(nodes: Sequence[str], edges: pd.DataFrame) -> Layout:
    """A ring for a few nodes. Otherwise linked nodes lie close, each in its own cell of a grid."""
    return ring(nodes) if len(nodes) <= _MOST_ON_A_RING else _grid(list(nodes), edges)


def ring(nodes: Sequence[str]) -> Layout:
    """Clockwise from the left, in the order given."""
    halves = _half_widths(nodes)
    angles = 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    radius = 45 + 9 * len(nodes)
    across = max(radius + halves.max(), halves.max() * len(nodes) / 2.6)
    positions = np.column_stack([-across * np.cos(angles), radius * np.sin(angles)])
    return Layout(list(nodes), positions, halves)


def layers(depths: Mapping[str, int], edges: pd.DataFrame) -> Layout:
    """Each node in the row of its depth, as near as may be below its sources."""
    nodes = list(depths)
    halves, places = _half_widths(nodes), dict.fromkeys(nodes, 0.0)
    sources = edges.groupby("target")["source"].agg(list)
    for depth in sorted(set(depths.values())):
        row = [node for node in nodes if depths[node] == depth]
        above = {n: [places[s] for s in sources.get(n, ()) if depths[s] < depth] for n in row}
        wanted = {node: float(np.mean(above[node] or [0])) for node in row}
        middle = np.mean(list(wanted.values())) + 0.25 * (-1) ** depth
        for place, node in enumerate(sorted(row, key=wanted.__getitem__)):
            places[node] = middle + place - (len(row) - 1) / 2
    positions = np.array([(places[node], -depths[node]) for node in nodes])
    return Layout(nodes, positions * [max(2 * halves.max() + 30, 64), 62], halves, margin=25)


def rows(nodes: Sequence[str], width: float = 0.6 * _WIDEST) -> Layout:
    """In reading order, for nodes without links."""
    halves = _half_widths(nodes)
    cell = np.array([2 * halves.max() + 8, -22])
    down, across = np.divmod(np.arange(len(nodes)), max(int((width - 12) / cell[0]), 1))
    return Layout(list(nodes), np.column_stack([across, down]) * cell, halves)


def columns(
    leaders: Sequence[str], followers: Sequence[str], both_sides: bool, sideways: bool
) -> Layout:
    """Leaders in one column. Followers in order to their right, or in turn on both sides."""
    levels, flipped = np.divmod(np.arange(len(followers)), 1 + both_sides)
    count = levels.max(initial=0) + 1
    height = max(np.clip(200 / count, 2 * HALF_HEIGHT + 1.5, 40) * count, 24 * len(leaders))
    inner, outer = _half_widths(leaders).max(), _half_widths(followers).max(initial=0)
    across = inner + outer + np.clip(0.7 * height, 170, 280)
    left = [(0, -height * (row + 0.5) / len(leaders)) for row in range(len(leaders))]
    right = np.column_stack([across * (1 - 2 * flipped), -height * (levels + 0.5) / count])
    halves = np.repeat([inner, outer], [len(leaders), len(followers)])
    return Layout(
        [*leaders, *followers],
        np.vstack([left, right]),
        halves,
        "sideways" if sideways else "dodging",
    )


def single_file(nodes: Sequence[str], width: float) -> Layout:
    """One column of this width, which suits a phone whatever the number of nodes."""
    half = _half_widths(nodes).max()
    positions = np.column_stack([np.zeros(len(nodes)), -24.0 * np.arange(len(nodes))])
    margin = max(width / 2 - half - 2, 30)
    return Layout(list(nodes), positions, np.full(len(nodes), half), "arcs", margin)


def _grid(nodes: list[str], edges: pd.DataFrame) -> Layout:
    """Rows are staggered like bricks. Nodes without links fill rows of their own at the bottom."""
    halves = _half_widths(nodes)
    crowded = len(nodes) > 60
    cell = np.array([2 * halves.max() + 20, 36] if crowded else [2 * halves.max() + 40, 54])
    linked = np.isin(nodes, edges[["source", "target"]].to_numpy(str))
    room = 1.8 * linked.sum()
    square = np.sqrt(1.4 * max(room, len(nodes)) * cell[1] / cell[0])
    wide = max(int(min(square, _WIDEST / cell[0])), 3)
    tall = int(np.ceil(room / wide))
    positions = np.empty((len(nodes), 2))
    if linked.any():
        down, across = np.divmod(np.arange(wide * tall), wide)
        cells = np.column_stack([across + down % 2 / 2, -down]) * cell
        positions[linked] = _seated(_hops(pd.Index(nodes)[linked], edges), cells)
    down, across = np.divmod(np.arange((~linked).sum()), wide)
    positions[~linked] = np.column_stack([across, -tall - down / 2]) * cell
    return Layout(nodes, positions, halves)


def _seated(hops: Floats, cells: Floats) -> Floats:
    """(nodes, 2): a cell for each node. Nodes then edge towards their neighbours, a few times."""
    from scipy.optimize import linear_sum_assignment

    wanted = cells.min(axis=0) + _evened(_stress_layout(hops)) * np.ptp(cells, axis=0)
    neighbours = (hops == 1) / (hops == 1).sum(axis=1, keepdims=True)
    for _ in range(3):
        _, taken = linear_sum_assignment(((wanted[:, None] - cells) ** 2).sum(axis=2))
        wanted = 0.6 * cells[taken] + 0.4 * neighbours @ cells[taken]
    return cells[taken]


def _hops(nodes: pd.Index, edges: pd.DataFrame) -> Floats:
    """(nodes, nodes): links on the shortest path. Far and unconnected pairs count alike."""
    from scipy.sparse.csgraph import shortest_path

    linked = np.zeros((len(nodes), len(nodes)))
    linked[nodes.get_indexer(edges["source"]), nodes.get_indexer(edges["target"])] = 1
    hops = shortest_path(linked, directed=False, unweighted=True)
    return np.minimum(hops, max(np.sqrt(len(nodes)), 3))


def _stress_layout(hops: Floats) -> Floats:
    """(nodes, 2): points whose distances resemble `hops`, by stress majorisation."""
    squares = hops**2 - (hops**2).mean(axis=0)
    sizes, axes = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    points = axes[:, :-3:-1] * np.sqrt(np.abs(sizes[:-3:-1]) / 2)
    points += np.random.default_rng(0).normal(scale=0.1, size=points.shape)
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(120):
        across, down = points.T[:, :, None] - points.T[:, None, :]
        pulls = weights * hops / (np.sqrt(across**2 + down**2) + 1e-9)
        points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    return points


def _evened(points: Floats) -> Floats:
    """The points within the unit square, moved most of the way to an even spread."""
    ranks = points.argsort(axis=0).argsort(axis=0) / (len(points) - 1)
    return 0.7 * ranks + 0.3 * (points - points.min(axis=0)) / np.ptp(points, axis=0)


@styled()
def _half_widths(nodes: Sequence[str]) -> Floats:
    labels = [printable(node, LABEL_LETTERS) for node in nodes]
    font = FontProperties(family=families("".join(labels)), size=LABEL_SIZE)
    measure = text_to_path.get_text_width_height_descent
    widths = np.array([measure(label, font, False)[0] for label in labels])
    return np.maximum(0.55 * widths + 4, HALF_HEIGHT + 2)
