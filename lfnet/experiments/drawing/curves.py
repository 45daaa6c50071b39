"""The default kind of figure: a metric's mean against a swept key, with a line for each method."""

import math
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, Transform
from pydantic import Field

from lfnet.experiments.drawing.looks import Look, looks
from lfnet.experiments.drawing.panels import (
    add_legend,
    label_axes,
    log_x_axis,
    panel_grid,
    set_limits,
    split,
)
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import Comparing, free_axes
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.drawing.wording import Wording, as_text
from lfnet.experiments.results.comparisons import LEVEL
from lfnet.experiments.results.reader import Results
from lfnet.report.style import GREY, INK, styled

_MOST_TICKS = 8
_LONGEST_LABEL = 40
_DODGE_INCHES, _MOST_DODGE_INCHES = 3 / 72, 18 / 72  # between two curves, and over all
_LIMITED, _SIGNIFICANT = "reached its limit", f"p < {LEVEL} (Holm)"
_PLAIN = Look(INK, ".", "-")  # for a method that is in the results but not in the spec


class Curves(Comparing, Picture):
    """Bands reach one standard error each way, or with `against` span the 95% interval.

    Other swept keys get a panel for each value. Where `x` is not swept, the methods are set side
    by side. Where it is a metric, such as `seconds`, each line runs through the swept points.
    """

    x: str = Field("method", description="A swept key, or a metric such as `seconds`.")
    y: str = Field(description="A metric.")
    panels: str | None = Field(None, description="A swept key, with a panel for each value.")
    log_x: bool | None = Field(None, description="By default, only for `seconds`.")
    log_y: bool = False
    x_label: str | None = None
    y_label: str | None = None
    dodge: bool = Field(False, description="Shift the lines a little apart, where they coincide.")

    @property
    def compared(self) -> list[str]:
        return [self.y]

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        if "." in self.x or self.x in vocabulary.keys:
            vocabulary.check_keys("x", [self.x])
        else:
            vocabulary.check_metrics("x", [self.x])
        vocabulary.check_keys("panels", [self.panels])
        vocabulary.check_metrics("y", [self.y])

    @styled()
    def draw(self, results: Results) -> Figure:
        rows, wording = self._measured(results), self.wording(results)
        keys = [self.panels] if self.panels in results.axes and self.panels != self.x else []
        if self.x not in results.metrics:
            keys += free_axes(rows, results.axes, [key for key in (self.x, *keys) if key in rows])
        panels = split(rows, keys, wording)
        lines = self.x in (*results.axes, *results.metrics)
        height = None if lines else 0.8 + 0.3 * max(rows.dropna(subset="_y")["method"].nunique(), 2)
        titles = [title for title, _ in panels]
        figure, cells = panel_grid(titles, wording, height, sharey=lines, sharex=not lines)
        for axes, (_, panel) in zip(cells, panels, strict=True):
            (self._lines if lines else self._dots)(axes, panel.dropna(subset="_y"), wording)
        for axes in cells:
            style = wording.style
            set_limits(
                axes, *((style.x_limits, style.y_limits) if lines else (style.y_limits, None))
            )
        add_legend(figure, wording.style, last=(_LIMITED, _SIGNIFICANT))
        return figure

    def _measured(self, results: Results) -> pd.DataFrame:
        """The chosen rows, with the value to draw, its band, and whether it is significant."""
        rows = self.select(results, [self.y])
        if self.against:
            found = self.comparisons(results).reindex(rows.index)
            band = {"_low": found["lower"], "_high": found["upper"]}
            return rows.assign(_y=found["difference"], _sure=found["p_holm"] < LEVEL, **band)
        mean, error = rows[self.y], rows[f"{self.y}_se"]
        return rows.assign(_y=mean, _low=mean - error, _high=mean + error, _sure=False)

    def _y_label(self, wording: Wording) -> str:
        return self.y_label or wording.measure(self.y, self.against)

    def _lines(self, axes: Axes, rows: pd.DataFrame, wording: Wording) -> None:
        numeric, swept = rows[self.x].dtype.kind in "iuf", self.x in wording.results.axes
        values, styles = (
            rows[self.x].drop_duplicates().tolist(),
            looks(wording.results.spec.methods),
        )
        curves = rows.groupby("method", sort=False)
        for position, (label, curve) in enumerate(curves):
            curve = curve.sort_values(self.x) if numeric and swept else curve
            x = curve[self.x] if numeric else curve[self.x].map(values.index)
            style = styles.get(label, _PLAIN).style()
            band, colour = (curve["_low"], curve["_high"]), style["color"]
            errors: Artist = (
                axes.fill_between(x, *band, color=colour, alpha=0.15, linewidth=0)
                if numeric and swept and len(curve) > 1
                else axes.vlines(x, *band, color=colour, linewidth=1)
            )
            if not swept:
                error = curve[f"{self.x}_se"]
                axes.hlines(curve["_y"], x - error, x + error, color=colour, linewidth=1)
            if not numeric or len(curve) == 1:
                style["linestyle"] = "none"
            name = wording.drawn(wording.method(label), _LONGEST_LABEL)
            (line,) = axes.plot(x, curve["_y"], label=name, **style)
            apart = self.dodge * min(_DODGE_INCHES, _MOST_DODGE_INCHES / len(curves))
            shift = apart * (position - (len(curves) - 1) / 2)
            for artist in line, errors:
                artist.set_transform(_shifted(axes, shift, 0))
            _mark(axes, x, curve["_y"], curve, shift)
        if self.against:
            axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
        elif self.log_y and (rows["_y"] > 0).any():
            axes.set_yscale("log")
        log_x = self.x == "seconds" if self.log_x is None else self.log_x
        if log_x and numeric and values and min(values) > 0:
            log_x_axis(axes)
        if not numeric:
            axes.set_xticks(range(len(values)), [wording.drawn(str(value), 20) for value in values])
            axes.set_xlim(-0.5, max(len(values), 1) - 0.5)
        elif swept and _well_spaced(values, axes.get_xscale() == "log"):
            axes.set_xticks(values, list(map(as_text, values)))
            axes.set_xticks([], minor=True)
        label_axes(axes, self.x_label or wording.label(self.x), self._y_label(wording), wording)
        axes.grid()
        axes.set_axisbelow(True)

    def _dots(self, axes: Axes, rows: pd.DataFrame, wording: Wording) -> None:
        styles, places = (
            looks(wording.results.spec.methods),
            pd.Series(range(len(rows)), rows.index),
        )
        for position, row in enumerate(rows.to_dict("records")):
            style = styles.get(row["method"], _PLAIN)._replace(linestyle="none").style()
            axes.errorbar(row["_y"], position, xerr=row["_high"] - row["_y"], capsize=3, **style)
        _mark(axes, rows["_y"], places, rows)
        names = [wording.drawn(wording.method(name), _LONGEST_LABEL) for name in rows["method"]]
        axes.set_yticks(range(len(rows)), names)
        axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
        if self.against:
            axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        elif self.log_y and (rows["_y"] > 0).any():
            log_x_axis(axes)
        axes.set_xlabel(wording.drawn(self._y_label(wording)))
        axes.grid(axis="x")


def _shifted(axes: Axes, right: float, up: float) -> Transform:
    """The data's coordinates, moved by so many inches."""
    return axes.transData + ScaledTranslation(right, up, axes.figure.dpi_scale_trans)


def _mark(axes: Axes, x: pd.Series, y: pd.Series, rows: pd.DataFrame, shift: float = 0) -> None:
    """Ring the values that met a limit, and star those that are significant."""
    marks: list[tuple[pd.Series, str, float, dict[str, Any]]] = [
        (rows["limited"] > 0, _LIMITED, 0, {"marker": "o", "ms": 11.5, "mfc": "none"}),
        (rows["_sure"], _SIGNIFICANT, 0.1, {"marker": (6, 2, 0), "ms": 5}),
    ]
    for chosen, label, up, look in marks:
        if chosen.any():
            look |= {"transform": _shifted(axes, shift, up), "ls": "", "color": INK, "mew": 0.7}
            axes.plot(x[chosen], y[chosen], label=label, **look)


def _well_spaced(values: list[float], log: bool) -> bool:
    """Whether labels at the swept values themselves would stay clear of each other."""
    places = pd.Series([math.log(value) if log else value for value in values]).sort_values()
    close = places.diff() < 0.115 * (places.max() - places.min())
    return len(values) <= _MOST_TICKS and not close.any()
