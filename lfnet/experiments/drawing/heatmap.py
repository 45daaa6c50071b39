"""A metric over two swept keys, as for a phase transition."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from pydantic import Field

from lfnet.errors import InputError
from lfnet.experiments.drawing.panels import label_axes, panel_grid, split
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import Comparing, NothingToDraw, free_axes
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.drawing.wording import Wording
from lfnet.experiments.results.reader import Results
from lfnet.report.style import styled

_MOST_TICKS = 8


class Heatmap(Comparing, Picture):
    """A panel for each method, on one scale. With `against`, the differences from that method."""

    x: str = Field(description="A swept key.")
    y: str = Field(description="Another swept key.")
    value: str = Field(description="A metric.")
    log: bool = Field(False, description="Colour by the logarithm.")
    contour: float | None = Field(None, description="Draw a line where the value crosses this.")
    x_label: str | None = None
    y_label: str | None = None
    value_label: str | None = None

    @property
    def compared(self) -> list[str]:
        return [self.value]

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        vocabulary.check_keys("x", [self.x])
        vocabulary.check_keys("y", [self.y])
        vocabulary.check_metrics("value", [self.value])
        if self.x == self.y:
            raise InputError("a heat map needs two different keys as `x` and `y`")

    @styled()
    def draw(self, results: Results) -> Figure:
        rows, wording = self.select(results, [self.value]), self.wording(results)
        if not {self.x, self.y} <= {*results.axes, "method"}:
            raise NothingToDraw(f"a heat map needs both {self.x} and {self.y} to be swept")
        shown = self.comparisons(results)["difference"] if self.against else rows[self.value]
        places = [_in_order(rows[key]) for key in (self.y, self.x)]
        rows = rows.assign(_value=shown.replace([np.inf, -np.inf], np.nan)).dropna(subset="_value")
        if rows.empty:
            raise NothingToDraw(f"no result that it selects has {self.value}")
        keys = [] if "method" in (self.x, self.y) else ["method"]
        panels = split(rows, keys + free_axes(rows, results.axes, [self.x, self.y]), wording)
        figure, cells = panel_grid(
            [title for title, _ in panels], wording, sharex=True, sharey=True
        )
        colours = {
            "norm": self._scale(rows["_value"]),
            "cmap": "RdBu" if self.against else "viridis",
        }
        for axes, (_, panel) in zip(cells, panels, strict=True):
            table = panel.pivot_table("_value", self.y, self.x).reindex(
                places[0], columns=places[1]
            )
            mesh = self._panel(axes, table, colours, wording)
        label = self.value_label or wording.measure(self.value, self.against)
        figure.colorbar(mesh, ax=cells, label=wording.drawn(label), pad=0.02).outline.set_linewidth(
            0
        )
        return figure

    def _scale(self, values: pd.Series) -> Normalize:
        if self.against:
            return CenteredNorm(halfrange=values.abs().max() or 1)
        if self.log and (values > 0).any():
            return LogNorm(values[values > 0].min(), values.max())
        share = values.between(0, 1).all() and self.value != "seconds" and values.max() > 0.1
        return Normalize(0, 1) if share else Normalize(values.min(), values.max())

    def _panel(
        self, axes: Axes, table: pd.DataFrame, colours: dict[str, Any], wording: Wording
    ) -> Any:
        values = table.to_numpy(float)
        edges = [np.arange(size + 1) - 0.5 for size in values.shape[::-1]]
        mesh = axes.pcolormesh(*edges, values, edgecolors="face", linewidth=0.2, **colours)
        crosses = self.contour is not None and np.nanmin(values) < self.contour < np.nanmax(values)
        if crosses and min(values.shape) > 1:
            colour = "black" if self.against else "white"
            places = [np.r_[edge[0], edge[:-1] + 0.5, edge[-1]] for edge in edges]
            to_the_edges = np.pad(values, 1, "edge")
            axes.contour(*places, to_the_edges, [self.contour], colors=colour, linewidths=1.2)
        for axis, key, names in (
            (axes.xaxis, self.x, table.columns),
            (axes.yaxis, self.y, table.index),
        ):
            ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
            axis.set_ticks(ticks, [wording.drawn(wording.value(key, names[i]), 20) for i in ticks])
        axes.spines[:].set_visible(False)
        labels = self.x_label or wording.label(self.x), self.y_label or wording.label(self.y)
        label_axes(axes, *labels, wording)
        return mesh


def _in_order(column: pd.Series) -> list[Any]:
    values = column.drop_duplicates().tolist()
    return sorted(values) if column.dtype.kind in "iuf" else values
