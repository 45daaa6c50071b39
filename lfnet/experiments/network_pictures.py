"""Figures of the first trial of a network experiment: graphs, inputs and events."""

import math
from datetime import date
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pydantic import Field

from lfnet.errors import InputError, unknown
from lfnet.experiments.looks import looks
from lfnet.experiments.network_metrics import pairs
from lfnet.experiments.selection import Selection
from lfnet.experiments.study import Picture
from lfnet.report.graph import draw_graph
from lfnet.report.layout import arrange
from lfnet.report.style import FAINT, GREY, INK, PALETTE, new_figure, plain, styled

if TYPE_CHECKING:
    from lfnet.experiments.results import Results

_WRONG = PALETTE[1]
_TEAM_COLOURS = (PALETTE[0], PALETTE[2], PALETTE[3], PALETTE[7])
_PAGE_INCHES = 9
_INCHES_A_POINT = 0.8 / 72
_MOST_SIGNALS = 6


class _FirstTrial(Selection, Picture):
    """`where`, `only` and `without` choose the settings and methods."""

    def detail(self, results: "Results", name: str) -> pd.DataFrame:
        keys = [*results.axes, "method"]
        return self.select(results, [])[keys].merge(results.detail(name), on=keys)

    def optional(self, results: "Results", name: str) -> pd.DataFrame | None:
        """A table of the truth, which all methods share, at the first setting chosen."""
        if not (results.folder / "details" / f"{name}.csv").exists():
            return None
        table = self.detail(results, name)
        return table.merge(table[["point", "method"]].head(1))

    def settings(self, results: "Results") -> dict[str, int]:
        """How many of the chosen settings each method has finished."""
        nodes = self.detail(results, "nodes")
        if nodes.empty:
            raise InputError("no result of the first trial matches `where`, `only` and `without`")
        return nodes.groupby("method", sort=False)["point"].nunique().to_dict()


class Graphs(_FirstTrial):
    """The true graph, if it is known, beside each method's.

    With several settings, a link's width is the share of them in which it is found.
    """

    @styled()
    def draw(self, results: "Results") -> Figure:
        settings, edges = self.settings(results), self.detail(results, "edges")
        nodes = self.detail(results, "nodes").drop_duplicates("node").astype({"node": str})
        truth = self.optional(results, "truth")
        title = "Truth (simulated)" if "generator" in results.spec.data else "Truth"
        panels = {} if truth is None else {title: truth.rename(columns={"weak": "faint"})}
        for method, count in settings.items():
            links = _consensus(edges[edges["method"] == method], count)
            panels[method] = links if truth is None else _judged(links, truth[~truth["weak"]])
        first = next(iter(panels.values()))
        layout = arrange(nodes["node"].tolist(), first[~first["faint"].astype(bool)])
        width, height = np.ptp(layout.bounds, axis=0) * _INCHES_A_POINT
        down = math.ceil(len(panels) / max(int(_PAGE_INCHES // width), 2))
        across = math.ceil(len(panels) / down)
        figure = new_figure(across * width, down * (height + 0.3) + 0.4)
        numbers, _ = pd.factorize(nodes["team"])
        colours = np.take(_TEAM_COLOURS, numbers, mode="wrap")
        teams = dict(zip(nodes["node"][numbers >= 0], colours[numbers >= 0], strict=True))
        for place, (title, links) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(down, across, place)
            draw_graph(axes, links, layout, highlight=teams)
            axes.set_title(plain(title, 60))
        _key(figure, truth is not None, max(settings.values()))
        return figure


def _consensus(edges: pd.DataFrame, settings: int) -> pd.DataFrame:
    if settings == 1:
        return edges[["source", "target", "strength"]].assign(faint=False)
    shares = edges.groupby(["source", "target"]).size() / settings
    return shares.to_frame("strength").assign(faint=shares < 0.5).reset_index()


def _judged(links: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """False links in colour, and the missed ones added with dashes."""
    true = pairs(truth)
    found = zip(links["source"], links["target"], strict=True)
    links = links.assign(colour=[INK if pair in true else _WRONG for pair in found])
    missed = pd.DataFrame(sorted(true - pairs(links)), columns=["source", "target"])
    return pd.concat([links, missed.assign(colour=GREY, dashed=True, faint=False, strength=0.0)])


def _key(figure: Figure, judged: bool, settings: int) -> None:
    lines = []
    if judged:
        lines.append(Line2D([], [], color=_WRONG, label="false link"))
        lines.append(Line2D([], [], color=GREY, linestyle="--", linewidth=0.8, label="missed link"))
    if settings > 1:
        lines.append(Line2D([], [], color=INK, label=f"in half or more of {settings} settings"))
        lines.append(Line2D([], [], color=FAINT, linewidth=0.8, label="in fewer"))
    if lines:
        figure.legend(handles=lines, loc="outside lower center", ncols=len(lines))


class _OverTime(_FirstTrial):
    signals: list[str] = Field([], description="The signals to show.")
    marks: list[float | date] = Field([], description="Times to mark with a vertical line.")

    def levels(self, results: "Results") -> pd.DataFrame:
        levels = self.detail(results, "levels")
        known = levels["signal"].unique()
        for name in sorted(set(self.signals) - set(known)):
            raise unknown("signal", name, known)
        if levels["time"].dtype.kind not in "iuf":
            levels["time"] = pd.to_datetime(levels["time"], format="ISO8601", utc=True)
        return levels[levels["signal"].isin(self.signals or known)]

    def mark(self, axes: Axes) -> None:
        for time in self.marks:
            axes.axvline(time, color=INK, linestyle=":", linewidth=0.8)  # type: ignore[arg-type]


class Inputs(_OverTime):
    """Each method's input, a line a setting, with the signal and its true input if simulated."""

    @styled()
    def draw(self, results: "Results") -> Figure:
        settings, levels = self.settings(results), self.levels(results)
        truth, styles = self.optional(results, "signals"), looks(results.spec.methods)
        names = self.signals or list(levels["signal"].unique()[:_MOST_SIGNALS])
        figure = new_figure(7.5, 1.0 + 1.2 * len(names))
        cells = figure.subplots(len(names), squeeze=False, sharex=True)[:, 0]
        for axes, name in zip(cells, names, strict=True):
            if truth is not None:
                known = truth[truth["signal"] == name]
                axes.plot(known["time"], known["value"], color=GREY, lw=0.8, label="signal")
                style = {"color": FAINT, "lw": 4, "label": "true input"}
                axes.step(known["time"], known["input"], where="post", **style)
            for (method, _), line in levels[levels["signal"] == name].groupby(["method", "point"]):
                look, alpha = styles[str(method)], max(settings[str(method)] ** -0.5, 0.2)
                style = {"color": look.color, "ls": look.linestyle, "lw": 1.1, "alpha": alpha}
                axes.step(line["time"], line["level"], where="post", label=plain(method), **style)
            axes.set_ylabel(plain(name, 20))
            self.mark(axes)
        handles = {line.get_label(): line for line in cells[0].get_legend_handles_labels()[0]}
        figure.legend(handles=list(handles.values()), loc="outside lower center", ncols=4)
        return figure


class Events(_OverTime):
    """When each signal's input jumps. A dot's area is the share of settings that find the jump."""

    @styled()
    def draw(self, results: "Results") -> Figure:
        settings, levels = self.settings(results), self.levels(results)
        names, styles = pd.Index(levels["signal"].unique()), looks(results.spec.methods)
        steps = levels.groupby(["method", "point", "signal"])["level"].diff()
        counts = levels[steps.abs() > 0].groupby(["method", "signal", "time"]).size()
        counts = counts.rename("count").reset_index()
        figure = new_figure(1.0 + 4.0 * len(settings), 1.0 + 0.18 * len(names))
        cells = figure.subplots(1, len(settings), squeeze=False, sharex=True, sharey=True)[0]
        for axes, (method, total) in zip(cells, settings.items(), strict=True):
            own = counts[counts["method"] == method]
            size, rows = 45 * own["count"] / total, names.get_indexer(own["signal"])
            axes.scatter(own["time"], rows, size, styles[method].color, linewidths=0)
            axes.set_yticks(range(len(names)), [plain(name, 20) for name in names])
            axes.set(title=plain(method, 60), ylim=(len(names) - 0.5, -0.5), axisbelow=True)
            axes.set_xlim(levels["time"].min(), levels["time"].max())
            axes.grid(axis="y")
            self.mark(axes)
        return figure
