"""Where a graph's nodes go, so that no two labels overlap. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lfnet.arrays import Floats

LABEL_LETTERS = 26
_LETTER_WIDTH = 6.0
_MOST_ON_A_RING = 12


@dataclass(frozen=True, eq=False)
class Layout:
    """Nodes, their (nodes, 2) positions, and the (nodes, 2) unit directions of their labels."""

    nodes: list[str]
    positions: Floats
    outward: Floats
    bend: float = 0.12

    @property
    def bounds(self) -> Floats:
        """(2, 2): the lower left and upper right corners of the drawing, labels included."""
        halves = np.array([[_label_width(node) / 2, 7.0] for node in self.nodes])
        centres = self.positions + self.outward * (halves + 9)
        corners = np.vstack([self.positions, centres - halves, centres + halves])
        return np.array([corners.min(axis=0) - 14, corners.max(axis=0) + 14])


def arrange(nodes: Sequence[str], edges: pd.DataFrame) -> Layout:
    """A ring for a few nodes. Otherwise linked nodes lie close, each in its own cell of a grid."""
    return ring(nodes) if len(nodes) <= _MOST_ON_A_RING else _grid(list(nodes), edges)


def ring(nodes: Sequence[str]) -> Layout:
    """Clockwise from the top, in the order given."""
    angles = 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    outward = np.column_stack([np.sin(angles), np.cos(angles)])
    return Layout(list(nodes), outward * (60 + 7 * len(nodes)), outward)


def columns(leaders: Sequence[str], followers: Sequence[str], both_sides: bool) -> Layout:
    """Leaders in one column. Followers in order to their right, or in turn on both sides."""
    rows = np.arange(len(followers)) // (1 + both_sides)
    sides = np.where(np.arange(len(followers)) % (1 + both_sides), -1.0, 1.0)
    pitch = np.clip(220 / (rows.max(initial=0) + 1), 12.5, 40)
    height = max(pitch * (rows.max(initial=0) + 1), 30 * len(leaders))
    across = np.clip(0.7 * height, 200, 290)
    left = [(0, -height * (row + 0.5) / len(leaders)) for row in range(len(leaders))]
    right = np.column_stack([across * sides, -height * (rows + 0.5) / (rows.max(initial=0) + 1)])
    outward = [(0, 1) if both_sides else (-1, 0)] * len(leaders) + [(side, 0) for side in sides]
    return Layout([*leaders, *followers], np.vstack([left, right]), np.array(outward), bend=0.0)


def _grid(nodes: list[str], edges: pd.DataFrame) -> Layout:
    from scipy.optimize import linear_sum_assignment

    cell = np.array([max(max(map(_label_width, nodes)) + 8, 46), 34])
    room = (2.0 if len(nodes) > 60 else 3.5) * len(nodes)
    wide = int(np.clip(np.sqrt(room * cell[1] / cell[0] * 1.3), 3, max(900 // cell[0], 3)))
    across, down = np.meshgrid(np.arange(wide), np.arange(np.ceil(room / wide)))
    cells = np.column_stack([(across + down % 2 / 2).ravel(), down.ravel()]) * cell
    spread = _stress_layout(_hops(nodes, edges))
    wanted = (spread - spread.min(axis=0)) / np.ptp(spread, axis=0) * cells.max(axis=0)
    _, taken = linear_sum_assignment(((wanted[:, None] - cells) ** 2).sum(axis=2))
    return Layout(nodes, cells[taken], np.tile([0.0, 1.0], (len(nodes), 1)))


def _hops(nodes: list[str], edges: pd.DataFrame) -> Floats:
    """(nodes, nodes): links on the shortest path, and a little more than any where none exists."""
    from scipy.sparse.csgraph import shortest_path

    number = pd.Index(nodes).get_indexer
    linked = np.zeros((len(nodes), len(nodes)))
    linked[number(edges["source"]), number(edges["target"])] = 1
    hops = shortest_path(linked, directed=False, unweighted=True)
    return np.minimum(hops, max(0.7 * hops[np.isfinite(hops)].max() + 1, 4))


def _stress_layout(hops: Floats) -> Floats:
    """(nodes, 2): points whose distances resemble `hops`, by stress majorisation."""
    squares = hops**2 - (hops**2).mean(axis=0)
    sizes, axes = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    points = axes[:, :-3:-1] * np.sqrt(np.abs(sizes[:-3:-1]) / 2)
    points += np.random.default_rng(0).normal(scale=0.1, size=points.shape)
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(80):
        across, down = points.T[:, :, None] - points.T[:, None, :]
        pulls = weights * hops / (np.hypot(across, down) + 1e-9)
        points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    return points


def _label_width(node: str) -> float:
    return _LETTER_WIDTH * min(len(str(node)), LABEL_LETTERS)
