"""Draw a graph from an edge table. An arrow points from the source to its target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from lfnet.arrays import Floats
from lfnet.report.graphs.layout import HALF_HEIGHT, LABEL_LETTERS, LABEL_SIZE, Layout
from lfnet.report.graphs.routes import ROUTES, arrowheads, label_spots
from lfnet.report.style import GREY, INK, plain

_DEFAULTS = {"label": "", "colour": INK, "faint": False, "dashed": False, "directed": True}
_BACKING = {"boxstyle": "square,pad=0.1", "facecolor": "white", "linewidth": 0}


@dataclass(frozen=True, eq=False)
class Strokes:
    """Links as shapes, the faint ones first.

    links: the table of `draw_graph` with every column, and `opacity`.
    curves, heads, spots: (links, points, 2), (links, 3, 2), and (links, 2) for the labels.
    """

    links: pd.DataFrame
    curves: Floats
    heads: Floats
    spots: Floats

    @classmethod
    def of(cls, edges: pd.DataFrame, layout: Layout) -> Self:
        defaults = _DEFAULTS | {"width": 0.6 + np.minimum(edges.get("strength", 0.7), 1)}
        links = edges.assign(
            **{name: value for name, value in defaults.items() if name not in edges}
        )
        links = links.fillna(_DEFAULTS | {"width": 1.3}).sort_values(
            "faint", ascending=False, kind="stable"
        )
        faint, directed = links["faint"].to_numpy(bool), links["directed"].to_numpy(bool)
        links["width"] = widths = np.where(faint, 0.6, links["width"].to_numpy(float))
        links["opacity"] = np.where(faint, np.clip(3 / max(faint.sum(), 1) ** 0.5, 0.15, 0.4), 1)
        number = pd.Index(layout.nodes).get_indexer
        curves = ROUTES[layout.routing](layout, number(links["source"]), number(links["target"]))
        heads = arrowheads(curves, 4 + 1.6 * widths)
        curves[directed, -1] = heads[directed, 1:].mean(axis=1)
        return cls(
            links, curves, heads, label_spots(curves, np.array([*map(len, links["label"])]), layout)
        )


def draw_graph(
    axes: Axes, edges: pd.DataFrame, layout: Layout, highlight: Mapping[str, str] | None = None
) -> None:
    """Draw the nodes of `layout` and the links between them, scaled to fit the axes.

    `edges` has `source` and `target`, and any of: `width` (or a `strength` up to 1 that sets it),
    `label`, `colour`, `faint`, `dashed` and `directed`. `highlight` gives some nodes a colour.
    A link that cannot avoid a node crosses over it, so that it is not taken to end there.
    """
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi
    scale = min(*(room / np.ptp(layout.bounds, axis=0)), 1.4)
    if len(edges):
        _draw_links(axes, Strokes.of(edges, layout), scale)
    _draw_nodes(axes, layout, highlight or {}, scale)
    (left, bottom), (right, top) = layout.bounds
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()


def _draw_nodes(axes: Axes, layout: Layout, highlight: Mapping[str, str], scale: float) -> None:
    angles = np.linspace(-np.pi / 2, np.pi / 2, 9)
    cap = HALF_HEIGHT * np.column_stack([np.cos(angles) - 1, np.sin(angles)])
    caps = cap + layout.half_widths[:, None, None] * [1, 0]
    outlines = layout.positions[:, None] + np.concatenate([caps, -caps], axis=1)
    fills = [highlight.get(node, "white") for node in layout.nodes]
    rims = [highlight.get(node, GREY) for node in layout.nodes]
    axes.add_collection(PolyCollection(list(outlines), fc=fills, ec=rims, lw=0.7, zorder=1))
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


def _draw_links(axes: Axes, strokes: Strokes, scale: float) -> None:
    links, directed = strokes.links, strokes.links["directed"].to_numpy(bool)
    colours = to_rgba_array(links["colour"].tolist(), links["opacity"].to_numpy())
    widths, dashes = links["width"] * scale, ["--" if dashed else "-" for dashed in links["dashed"]]
    axes.add_collection(LineCollection(list(strokes.curves), colors=colours, lw=widths, ls=dashes))
    heads = list(strokes.heads[directed])
    axes.add_collection(PolyCollection(heads, fc=colours[directed], lw=0, zorder=2))
    style: dict[str, Any] = {"size": 7.5 * scale, "ha": "center", "va": "center", "bbox": _BACKING}
    for (x, y), label, colour in zip(strokes.spots, links["label"], links["colour"], strict=True):
        if label:
            axes.text(x, y, plain(label), color=colour, **style)
