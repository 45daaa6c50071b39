"""Draw a graph from an edge table. An arrow points from the source to its target."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from lfnet.report.graphs.layout import HALF_HEIGHT, LABEL_LETTERS, LABEL_SIZE, Layout
from lfnet.report.graphs.routes import arrowheads, clear_spots, dodging_curves, sideways_curves
from lfnet.report.style import FAINT, INK, plain

_DEFAULTS = {
    "strength": 0.7,
    "label": "",
    "colour": INK,
    "faint": False,
    "dashed": False,
    "directed": True,
}
_BACKING = {"boxstyle": "square,pad=0.1", "facecolor": "white", "linewidth": 0}


def draw_graph(
    axes: Axes, edges: pd.DataFrame, layout: Layout, highlight: Mapping[str, str] | None = None
) -> None:
    """Draw the nodes of `layout` and the links between them, scaled to fit the axes.

    `edges` has `source` and `target`, and any of: `strength` (the line's width), `label`,
    `colour`, `faint`, `dashed` and `directed`. `highlight` gives some nodes a colour.
    """
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi
    scale = min(*(room / np.ptp(layout.bounds, axis=0)), 1.4)
    if len(edges):
        _draw_links(axes, edges, layout, scale)
    _draw_nodes(axes, layout, highlight or {}, scale)
    (left, bottom), (right, top) = layout.bounds
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()


def _draw_nodes(axes: Axes, layout: Layout, highlight: Mapping[str, str], scale: float) -> None:
    angles = np.linspace(-np.pi / 2, np.pi / 2, 9)
    cap = HALF_HEIGHT * np.column_stack([np.cos(angles) - 1, np.sin(angles)])
    caps = cap + layout.half_widths[:, None, None] * [1, 0]
    outlines = layout.positions[:, None] + np.concatenate([caps, -caps], axis=1)
    fills = [highlight.get(node, "#F3F5F7") for node in layout.nodes]
    rims = [highlight.get(node, FAINT) for node in layout.nodes]
    axes.add_collection(PolyCollection(list(outlines), fc=fills, ec=rims, lw=0.7, zorder=4))
    for node, (x, y) in zip(layout.nodes, layout.positions, strict=True):
        axes.text(
            x,
            y - 0.35 * LABEL_SIZE,
            plain(node, LABEL_LETTERS),
            ha="center",
            size=LABEL_SIZE * scale,
            color="white" if node in highlight else INK,
            weight="bold" if node in highlight else "normal",
            zorder=5,
        )


def _draw_links(axes: Axes, edges: pd.DataFrame, layout: Layout, scale: float) -> None:
    links = edges.reindex(columns=["source", "target", *_DEFAULTS]).astype(object)
    links = links.where(links.notna(), pd.Series(_DEFAULTS), axis=1)
    links = links.sort_values("faint", ascending=False, kind="stable")
    faint, directed = links["faint"].to_numpy(bool), links["directed"].to_numpy(bool)
    widths = np.where(faint, 0.6, 0.6 + np.minimum(links["strength"].to_numpy(float), 1))
    colours = to_rgba_array(links["colour"].tolist())
    colours[:, 3] = np.where(faint, np.clip(2.5 / max(faint.sum(), 1) ** 0.5, 0.08, 0.35), 1)

    number = pd.Index(layout.nodes).get_indexer
    ends = number(links["source"]), number(links["target"])
    curves = (
        sideways_curves(layout, *ends) if layout.sideways else dodging_curves(layout, *ends, faint)
    )
    heads = arrowheads(curves, 4 + 2 * widths)[directed]
    curves[directed, -1] = heads[:, 1:].mean(axis=1)
    dashes = ["--" if dashed else "-" for dashed in links["dashed"]]
    axes.add_collection(LineCollection(list(curves), colors=colours, lw=widths * scale, ls=dashes))
    axes.add_collection(PolyCollection(list(heads), fc=colours[directed], lw=0, zorder=2))

    spots = (
        curves[:, -2:].mean(axis=1)
        if layout.sideways
        else clear_spots(curves, links["label"].to_numpy(bool), layout)
    )
    style: dict[str, Any] = {"size": 7.5 * scale, "ha": "center", "va": "center", "bbox": _BACKING}
    for (x, y), label, colour in zip(spots, links["label"], links["colour"], strict=True):
        if label:
            axes.text(x, y, plain(label), color=colour, **style)
