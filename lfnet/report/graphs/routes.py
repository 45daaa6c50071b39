"""The paths that a graph's links take between its nodes. Lengths are in points."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.report.graphs.layout import HALF_HEIGHT, Layout

_BENDS = np.array([0.08, -0.08, 0.16, -0.16, 0.25, -0.25, 0.35, -0.35, 0.48, -0.48])
_STRAIGHT_END = 64
_ALONG = np.linspace(0, 1, 17)[:, None]


def _dodging_curves(layout: Layout, sources: Ints, targets: Ints) -> Floats:
    """(links, points, 2). Each link takes the least bend that crosses no other node.

    The two directions of a pair both bend to their left, which parts them.
    """
    options = np.stack([_bent_curves(layout, sources, targets, bend) for bend in _BENDS], axis=1)
    pairs = set(zip(sources, targets, strict=True))
    halves = np.column_stack([layout.half_widths, np.full(len(layout.nodes), HALF_HEIGHT)]) + 3
    chosen = np.zeros(len(sources), dtype=int)
    for link in range(len(sources)):
        low, high = options[link].min(axis=(0, 1)), options[link].max(axis=(0, 1))
        near = ((layout.positions + halves > low) & (layout.positions - halves < high)).all(axis=1)
        near[[sources[link], targets[link]]] = False
        under = np.abs(options[link, :, :, None] - layout.positions[near]) < halves[near]
        costs = under.all(axis=3).any(axis=1).sum(axis=1) + np.abs(_BENDS)
        costs += 99 * (_BENDS < 0) * ((targets[link], sources[link]) in pairs)
        outside = (options[link] < layout.bounds[0]) | (options[link] > layout.bounds[1])
        chosen[link] = (costs + 9 * outside.any(axis=(1, 2))).argmin()
    return options[np.arange(len(sources)), chosen]


def _bent_curves(layout: Layout, sources: Ints, targets: Ints, bend: float) -> Floats:
    """(links, points, 2): arcs from rim to rim, bent to their left by a share of their length."""
    starts, ends = layout.positions[sources], layout.positions[targets]
    middles = (starts + ends) / 2 + bend * _left_of(ends - starts)
    starts, ends = _rim(layout, sources, middles), _rim(layout, targets, middles)
    middles = (starts + ends) / 2 + bend * _left_of(ends - starts)
    along = np.minimum(_ALONG, 1 - 9 / np.linalg.norm(ends - starts, axis=1)[:, None, None].clip(9))
    along[:, -1] = 1  # the last stretch is longer than the arrow's head
    weights = np.concatenate([(1 - along) ** 2, 2 * along * (1 - along), along**2], axis=2)
    return weights @ np.stack([starts, middles, ends], axis=1)


def _sideways_curves(layout: Layout, sources: Ints, targets: Ints) -> Floats:
    """(links, points, 2): an S from side to side, with a level end that has room for a label."""
    starts, ends = layout.positions[sources], layout.positions[targets]
    heading = np.where(ends[:, :1] > starts[:, :1], 1, -1) * [1, 0]
    starts = starts + heading * layout.half_widths[sources, None]
    ends = ends - heading * (layout.half_widths[targets, None] + 1)
    level = ends - heading * _STRAIGHT_END
    eased = np.hstack([_ALONG, 0.5 * _ALONG + 0.5 * np.sin(_ALONG * np.pi / 2)])
    return np.concatenate([starts[:, None] + eased * (level - starts)[:, None], ends[:, None]], 1)


def _arcs(layout: Layout, sources: Ints, targets: Ints) -> Floats:
    """(links, points, 2): half ellipses beside one column, on its right if they run down."""
    starts, ends = layout.positions[sources], layout.positions[targets]
    drops = starts[:, 1] - ends[:, 1]
    sides, half = np.sign(drops)[:, None], layout.half_widths.max() + 1
    bulges = layout.margin * (0.3 + 0.62 * np.abs(drops) / np.abs(drops).max())[:, None]
    angles = np.pi * _ALONG[:, 0]
    angles[-2] = np.pi - 0.3  # the last stretch is about as long as the arrow's head
    down = starts[:, 1:] - 3 * sides - (drops[:, None] - 6 * sides) * (1 - np.cos(angles)) / 2
    return np.stack([sides * (half + bulges * np.sin(angles)), down], axis=2)


ROUTES = {"dodging": _dodging_curves, "sideways": _sideways_curves, "arcs": _arcs}


def label_spots(curves: Floats, letters: Ints, layout: Layout) -> Floats:
    """(links, 2): for each label, the point of its curve that lies clearest of all else."""
    if layout.routing == "sideways":
        return curves[:, -2:].mean(axis=1)
    spots, taken = curves[:, 8].copy(), layout.positions
    for link in np.flatnonzero(letters):
        candidates = curves[link, [8, 9, 7, 10, 6, 11, 5, 4]]
        offsets = np.abs(candidates[:, None] - taken) / [2.2, 1]
        spots[link] = candidates[offsets.max(axis=2).min(axis=1).clip(max=16).argmax()]
        spots[link, 0] = spots[link, 0].clip(*layout.bounds[:, 0] + [3, -3] * letters[[link]])
        taken = np.vstack([taken, spots[link]])
    return spots


def _rim(layout: Layout, nodes: Ints, towards: Floats) -> Floats:
    """(links, 2): where the line from each node's centre to a point leaves the node."""
    heading = _unit(towards - layout.positions[nodes])
    across, up = np.abs(heading).T
    reach = ((across / layout.half_widths[nodes]) ** 4 + (up / HALF_HEIGHT) ** 4) ** -0.25
    return layout.positions[nodes] + heading * (reach[:, None] + 1)


def arrowheads(curves: Floats, lengths: Floats) -> Floats:
    """(links, 3, 2): a triangle at the end of each curve, tip first."""
    tips = curves[:, -1]
    back = lengths[:, None] * _unit(curves[:, -2] - tips)
    return np.stack([tips, *(tips + back + side * _left_of(back) for side in (-0.38, 0.38))], 1)


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)


def _left_of(vectors: Floats) -> Floats:
    return vectors[:, ::-1] * [-1, 1]
