"""What figures share: their panels, their legend, and the size and font that `style:` asks for."""

import logging
import math
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from lfnet.errors import InputError
from lfnet.experiments.drawing.wording import Wording
from lfnet.experiments.specs.style import Style
from lfnet.report.style import new_figure

_MOST_PANELS = 12
_LEGEND_INCHES, _PANEL_INCHES, _NARROWEST_INCHES = 2.0, 3.4, 1.6
_BASE_POINTS = 9

# STIX comes with matplotlib, matches Times, and has its own mathematics.
_FONTS = {"serif": "STIXGeneral", "sans-serif": "DejaVu Sans"}


def split(rows: pd.DataFrame, keys: list[str], wording: Wording) -> list[tuple[str, pd.DataFrame]]:
    """A title and the rows of a panel, for each value of the keys."""
    if not keys or rows.empty:
        return [("", rows)]
    groups = [group for _, group in rows.groupby(keys, sort=False, dropna=False)]
    if len(groups) > _MOST_PANELS:
        note = "A figure shows %d of %d panels; choose among them with `where:`."
        logging.getLogger("lfnet").warning(note, _MOST_PANELS, len(groups))
    return [(wording.setting(keys, group.iloc[0]), group) for group in groups[:_MOST_PANELS]]


def panel_grid(
    titles: list[str], wording: Wording, height: float | None = None, **sharing: bool
) -> tuple[Figure, list[Axes]]:
    """A figure with a titled panel for each title. `height` is that of one, in inches."""
    count, width = len(titles), wording.style.width
    across = 2 if count == 4 else min(count, 3)
    if width:
        across = max(min(across, int(width // _NARROWEST_INCHES)), 1)
    down = math.ceil(count / across)
    height = height or (min(0.68 * width / across + 0.3 * (across > 1), 2.9) if width else 2.9)
    figure = new_figure(width or _LEGEND_INCHES + _PANEL_INCHES * across, 0.3 + height * down)
    cells = list(figure.subplots(down, across, squeeze=False, **sharing).flat)  # type: ignore[call-overload]
    for position, axes in enumerate(cells):
        if position < count:
            axes.set_title(wording.drawn(titles[position], 70), fontsize=_BASE_POINTS)
        else:
            axes.remove()
            cells[position - across].tick_params(labelbottom=True)
    return figure, cells[:count]


def label_axes(axes: Axes, x: str, y: str, wording: Wording) -> None:
    axes.set_xlabel(wording.drawn(x))
    if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
        axes.set_ylabel(wording.drawn(y))


def log_x_axis(axes: Axes) -> None:
    """Over a decade or so, matplotlib's own labels would run into each other."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high < 50 * low:
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5)) if high > 5 * low else MaxNLocator(4)
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())


def set_limits(axes: Axes, x: list[Any] | None, y: list[Any] | None) -> None:
    """None, for both ends or for one, leaves it to the data."""
    if x:
        axes.set_xlim(*x)
    if y:
        axes.set_ylim(*y)


def add_legend(figure: Figure, style: Style, last: tuple[str, ...] = ()) -> None:
    """One for all panels: to the right, or below where the figure has a width to keep to."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    labels = sorted(entries, key=last.__contains__)
    handles, place = (
        [entries[label] for label in labels],
        style.legend or ("below" if style.width else "right"),
    )
    if not labels:
        return
    if place == "inside":
        figure.axes[0].legend(handles, labels, handlelength=3, labelspacing=0.3)
    elif place == "right":
        columns = math.ceil(len(labels) / 15)
        figure.legend(handles, labels, loc="outside right center", handlelength=3, ncols=columns)
    elif place != "none":
        letter = 0.55 * (style.font_size or _BASE_POINTS) / 72
        fitting = max(int(figure.get_figwidth() / (letter * (max(map(len, labels)) + 8))), 1)
        lines = math.ceil(len(labels) / fitting)
        where: Any = f"outside {'lower' if place == 'below' else 'upper'} center"
        columns = math.ceil(len(labels) / lines)
        figure.legend(handles, labels, loc=where, ncols=columns, handlelength=2.6, columnspacing=1)
        figure.set_figheight(figure.get_figheight() + 3 * letter * lines)


def font_family(name: str) -> str:
    family = _FONTS.get(name, name)
    try:
        findfont(FontProperties(family=[family]), fallback_to_default=False)
    except ValueError:
        raise InputError(
            f"no font {name!r} is installed; serif and sans-serif always are"
        ) from None
    return family


def apply_style(figure: Figure, style: Style) -> None:
    """Give a finished figure of any kind its size and font."""
    width, height = figure.get_size_inches()
    scale = (style.width or width) / width
    figure.set_size_inches(width * scale, style.height or height * scale)
    for legend in figure.legends if style.legend == "none" else []:
        legend.set_visible(False)
    if not (style.font or style.font_size):
        return
    # Ticks that are made later copy the font of the first.
    for text in set(figure.findobj(Text)):
        text.set_fontsize(
            float(text.get_fontsize()) * (style.font_size or _BASE_POINTS) / _BASE_POINTS
        )
        if style.font:
            text.set_fontfamily([font_family(style.font), *text.get_fontfamily()])
            text.set_math_fontfamily("stix" if style.font != "sans-serif" else "dejavusans")
