"""The page of a fit, and its shorter form for a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from lfnet.arrays import Floats
from lfnet.report.graphs.draw import Strokes
from lfnet.report.graphs.layout import HALF_HEIGHT, LABEL_LETTERS, LABEL_SIZE
from lfnet.report.graphs.of_fits import Drawing
from lfnet.report.html import render
from lfnet.report.sections import Section
from lfnet.words import printable

MOST_PICKED = 500
# Pixels to a point of a graph: the least at which its text is legible, and the most.
_ZOOM = 1.25, 1.6
_PHONE = 350 / _ZOOM[0]


@dataclass(frozen=True, eq=False)
class Page:
    """What a page shows, from the top.

    neighbours: for each signal that a reader can pick, the sentences to show when it is.
    """

    source: str
    answer: str
    details: Sequence[str]
    description: str
    warning: str
    drawing: Drawing
    neighbours: Mapping[str, Sequence[str]]
    sections: Sequence[Section]
    command: str

    def html(self, template: str) -> str:
        """One document that loads nothing and runs no script. Style rules do the picking."""
        numbers = {name: number for number, name in enumerate(self.neighbours)}

        def picks(names: Iterable[str]) -> str:
            return " ".join(str(numbers[name]) for name in dict.fromkeys(names) if name in numbers)

        graphs = [_Graph(self.drawing)]
        if graphs[0].size[0] > _PHONE:
            graphs.append(_Graph(self.drawing.narrowed(_PHONE)))
        parts = [(section, list(section.charts())) for section in self.sections]
        parts = [(section, charts) for section, charts in parts if section or charts]
        return render(
            template, page=self, graphs=graphs, parts=parts, picks=picks, version=version("lfnet")
        )


class _Graph:
    """A drawing in the coordinates of `graph.html`, which run down from the top left."""

    zoom, font, half_height = _ZOOM, LABEL_SIZE, HALF_HEIGHT

    def __init__(self, drawing: Drawing) -> None:
        layout, links = drawing.layout, drawing.links
        self._corner = np.array([layout.bounds[0, 0], layout.bounds[1, 1]])
        self.size = np.ptp(layout.bounds, axis=0).round(1).tolist()
        near = {node: [node] for node in layout.nodes}
        for source, target in zip(links["source"], links["target"], strict=True):
            near[source].append(target)
            near[target].append(source)
        places = self._placed(layout.positions)
        self.nodes = [
            (
                printable(node, LABEL_LETTERS),
                *place,
                round(half, 1),
                drawing.highlight.get(node),
                near[node],
            )
            for node, place, half in zip(
                layout.nodes, places, layout.half_widths.tolist(), strict=True
            )
        ]
        self.links = []
        if len(links):
            strokes = Strokes.of(links, layout)
            curves, heads = (
                map(self._points, shapes) for shapes in (strokes.curves, strokes.heads)
            )
            spots = self._placed(strokes.spots)
            self.links = list(zip(strokes.links.itertuples(), curves, heads, spots, strict=True))

    def _placed(self, points: Floats) -> list[list[float]]:
        return ((points - self._corner) * [1, -1]).round(1).tolist()

    def _points(self, points: Floats) -> str:
        return " ".join(f"{x},{y}" for x, y in self._placed(points))
