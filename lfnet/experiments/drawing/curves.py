"""The default kind of figure: a metric's mean against a swept key, with a line for each method."""

import logging
import math

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pydantic import Field

from lfnet.experiments.drawing.looks import Look, looks
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import Vocabulary, as_text, free_axes
from lfnet.experiments.results.reader import Results
from lfnet.report.style import GREY, INK, new_figure, plain, styled

_MOST_PANELS = 12
_MOST_TICKS = 8
_LONGEST_LABEL = 40
_LIMITED = "reached its limit"
_PLAIN = Look(INK, ".", "-")  # for a method that is in the results but not in the spec


class Curves(Picture):
    """Bands reach one standard error each way. Other swept keys get a panel for each value.

    Where `x` is not swept, the methods are set side by side.
    """

    x: str = Field("method", description="A swept key.")
    y: str = Field(description="A metric.")
    panels: str | None = Field(None, description="A swept key, with a panel for each value.")
    log_x: bool = False
    log_y: bool = False
    x_label: str | None = None
    y_label: str | None = None

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        vocabulary.check_keys("x", [self.x])
        vocabulary.check_keys("panels", [self.panels])
        vocabulary.check_metrics("y", [self.y])

    @styled()
    def draw(self, results: Results) -> Figure:
        rows = self.select(results, [self.y])
        swept = self.x in results.axes
        panels = self._panels(rows, results)
        rows = rows.dropna(subset=self.y)
        across = 2 if len(panels) == 4 else min(len(panels), 3)
        down = math.ceil(len(panels) / across)
        height = 2.9 if swept else 0.8 + 0.3 * max(rows["method"].nunique(), 2)
        figure = new_figure(2.0 + 3.4 * across, 0.3 + height * down)
        cells = figure.subplots(down, across, squeeze=False, sharey=swept, sharex=not swept)
        styles = looks(results.spec.methods)
        for axes, (title, panel) in zip(cells.flat, panels, strict=False):
            draw = self._lines if swept else self._dots
            draw(axes, panel.dropna(subset=self.y), styles, results)
            axes.set_title(plain(title), fontsize=9)
        for axes in cells.flat[len(panels) :]:
            axes.remove()
        _legend(figure)
        if results.partial:
            figure.suptitle(results.partial, fontsize=8, color=GREY)
        return figure

    def _panels(self, rows: pd.DataFrame, results: Results) -> list[tuple[str, pd.DataFrame]]:
        shown = [key for key in (self.x, self.panels) if key in results.axes]
        keys = [key for key in shown if key != self.x] + free_axes(rows, results.axes, shown)
        if not keys or rows.empty:
            return [("", rows)]
        panels = [
            ("\n".join(f"{results.label(k)} = {as_text(p[k].iloc[0])}" for k in keys), p)
            for _, p in rows.groupby(keys, sort=False, dropna=False)
        ]
        if len(panels) > _MOST_PANELS:
            logging.getLogger("lfnet").warning(
                "The figure of %s shows %d of %d panels; choose among them with `where:`.",
                *(self.y, _MOST_PANELS, len(panels)),
            )
        return [(title.replace("\n", ", "), panel) for title, panel in panels[:_MOST_PANELS]]

    def _lines(
        self, axes: Axes, rows: pd.DataFrame, styles: dict[str, Look], results: Results
    ) -> None:
        numeric = rows[self.x].dtype.kind in "iuf"
        values = rows[self.x].drop_duplicates().tolist()
        for label, curve in rows.groupby("method", sort=False):
            curve = curve.sort_values(self.x) if numeric else curve
            x = curve[self.x] if numeric else curve[self.x].map(values.index)
            mean, error = curve[self.y], curve[f"{self.y}_se"].fillna(0)
            style = styles.get(label, _PLAIN).style()
            if numeric and len(curve) > 1:
                band = mean - error, mean + error
                axes.fill_between(x, *band, color=style["color"], alpha=0.15, linewidth=0)
            else:
                axes.vlines(x, mean - error, mean + error, color=style["color"], linewidth=1)
                style["linestyle"] = "none"
            axes.plot(x, mean, label=plain(label, _LONGEST_LABEL), **style)
            _ring_limited(axes, x, mean, curve)
        if self.log_y and (rows[self.y] > 0).any():
            axes.set_yscale("log")
        if self.log_x and numeric and values and min(values) > 0:
            axes.set_xscale("log")
        if not numeric:
            axes.set_xticks(range(len(values)), [plain(value, 20) for value in values])
            axes.set_xlim(-0.5, max(len(values), 1) - 0.5)
        elif len(values) <= _MOST_TICKS and _well_spaced(values, axes.get_xscale() == "log"):
            axes.set_xticks(values, list(map(as_text, values)))
            axes.set_xticks([], minor=True)
        axes.set_xlabel(plain(self.x_label or results.label(self.x)))
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(plain(self.y_label or results.label(self.y)))
        axes.grid()
        axes.set_axisbelow(True)

    def _dots(
        self, axes: Axes, rows: pd.DataFrame, styles: dict[str, Look], results: Results
    ) -> None:
        for position, row in enumerate(rows.to_dict("records")):
            style = styles.get(row["method"], _PLAIN)._replace(linestyle="none").style()
            axes.errorbar(row[self.y], position, xerr=row[f"{self.y}_se"], capsize=3, **style)
        _ring_limited(axes, rows[self.y], pd.Series(range(len(rows)), rows.index), rows)
        axes.set_yticks(range(len(rows)), [plain(name, _LONGEST_LABEL) for name in rows["method"]])
        axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
        if self.log_y and (rows[self.y] > 0).any():
            axes.set_xscale("log")
        axes.set_xlabel(plain(self.y_label or results.label(self.y)))
        axes.grid(axis="x")


def _ring_limited(axes: Axes, x: pd.Series, y: pd.Series, rows: pd.DataFrame) -> None:
    if (limited := rows["limited"] > 0).any():
        ring = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.7}
        axes.scatter(x[limited], y[limited], s=130, label=_LIMITED, **ring)  # type: ignore[arg-type]


def _well_spaced(values: list[float], log: bool) -> bool:
    """Whether labels at the swept values themselves would stay clear of each other."""
    places = pd.Series([math.log(value) if log else value for value in values]).sort_values()
    return not (places.diff() < 0.115 * (places.max() - places.min())).any()


def _legend(figure: Figure) -> None:
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if labels := sorted(entries, key=_LIMITED.__eq__):
        handles = [entries[label] for label in labels]
        columns = math.ceil(len(labels) / 15)
        figure.legend(handles, labels, loc="outside right center", handlelength=3, ncols=columns)
