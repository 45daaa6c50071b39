"""Draw a graph from an edge table. An arrow points from the source to its target."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from lfnet.arrays import Floats
from lfnet.report.layout import LABEL_LETTERS, Layout
from lfnet.report.style import GREY, INK, plain

_CLEARANCE = 6.5
_BACKING = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0, "alpha": 0.85}


def draw_graph(
    axes: Axes, edges: pd.DataFrame, layout: Layout, highlight: Mapping[str, str] | None = None
) -> None:
    """Draw the nodes of `layout` and the links between them.

    `edges` has `source` and `target`, and any of: `strength` (the line's width), `label`,
    `colour`, `faint`, `dashed` and `directed`. `highlight` gives some nodes a colour.
    """
    if len(edges):
        _draw_links(axes, edges, layout)
    _draw_nodes(axes, layout, highlight or {})
    (left, bottom), (right, top) = layout.bounds
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()


def _draw_nodes(axes: Axes, layout: Layout, highlight: Mapping[str, str]) -> None:
    colours = [highlight.get(node, GREY) for node in layout.nodes]
    sizes = [110 if node in highlight else 42 for node in layout.nodes]
    axes.scatter(*layout.positions.T, s=sizes, c=colours, edgecolors="white", zorder=4)
    for node, position, outward in zip(layout.nodes, layout.positions, layout.outward, strict=True):
        side, rise = np.sign(outward.round(1)).astype(int)
        axes.text(
            *(position + outward * (9 if node in highlight or side else 6)),
            plain(node, LABEL_LETTERS),
            ha=("center", "left", "right")[side],
            va=("center", "bottom", "top")[rise],
            color=highlight.get(node, INK),
            weight="bold" if node in highlight else "normal",
            bbox=_BACKING if rise else None,
            zorder=5,
        )


def _draw_links(axes: Axes, edges: pd.DataFrame, layout: Layout) -> None:
    defaults = {"strength": 1.0, "label": "", "colour": INK}
    defaults |= {"faint": False, "dashed": False, "directed": True}
    links = edges.reindex(columns=["source", "target", *defaults]).astype(object)
    links = links.where(links.notna(), pd.Series(defaults), axis=1)
    links = links.sort_values("faint", ascending=False, kind="stable")
    faint, directed = links["faint"].to_numpy(bool), links["directed"].to_numpy(bool)
    strengths = np.minimum(links["strength"].to_numpy(float), 1)
    widths = np.where(faint, 0.6, 0.6 + 1.2 * strengths)
    colours = to_rgba_array(links["colour"].tolist())
    colours[:, 3] = np.where(faint, np.clip(12 / max(faint.sum(), 1) ** 0.75, 0.1, 0.3), 0.9)

    curves = _curves(links, layout)
    heads = _heads(curves, 4.5 + 2 * widths)
    curves[directed, -1] = heads[directed, 1:].mean(axis=1)
    styles = ["--" if dashed else "-" for dashed in links["dashed"]]
    axes.add_collection(LineCollection(list(curves), colors=colours, lw=widths, linestyles=styles))
    axes.add_collection(PolyCollection(list(heads[directed]), facecolors=colours[directed], lw=0))
    for curve, label, colour in zip(curves, links["label"], links["colour"], strict=True):
        if label:
            x, y = curve[-3] if layout.bend else 0.13 * curve[0] + 0.87 * curve[-1]
            style = {"size": 7.5, "ha": "center", "va": "center", "bbox": _BACKING | {"alpha": 1}}
            axes.text(x, y, plain(label), color=colour, **style)


def _curves(links: pd.DataFrame, layout: Layout) -> Floats:
    """(links, points, 2). Curves bend to their left, which parts the two directions of a pair."""
    number = pd.Index(layout.nodes).get_indexer
    starts, ends = (layout.positions[number(links[end])] for end in ("source", "target"))
    middles = (starts + ends) / 2 + layout.bend * _left_of(ends - starts)
    starts = starts + _CLEARANCE * _unit(middles - starts)
    ends = ends + _CLEARANCE * _unit(middles - ends)
    along = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.72, 1] if layout.bend else [0, 1])
    weights = np.column_stack([(1 - along) ** 2, 2 * along * (1 - along), along**2])
    return weights @ np.stack([starts, middles, ends], axis=1)


def _heads(curves: Floats, lengths: Floats) -> Floats:
    """(links, 3, 2): a triangle at the end of each curve, tip first."""
    tips = curves[:, -1]
    back = lengths[:, None] * _unit(curves[:, -2] - tips)
    return np.stack([tips, *(tips + back + side * _left_of(back) for side in (-0.38, 0.38))], 1)


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)


def _left_of(vectors: Floats) -> Floats:
    return vectors[:, ::-1] * [-1, 1]
