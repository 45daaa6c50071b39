"""Figures of the first trial of a network experiment: graphs, inputs and events."""

import math
from datetime import date
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pydantic import Field

from lfnet.errors import InputError, unknown
from lfnet.experiments.drawing.looks import looks
from lfnet.experiments.drawing.matrix import draw_matrix
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import NothingToDraw
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.drawing.wording import as_text
from lfnet.experiments.results.reader import Results
from lfnet.experiments.studies.network_metrics import pairs
from lfnet.report.graphs.draw import draw_graph
from lfnet.report.graphs.layout import arrange, ring
from lfnet.report.style import FAINT, GREY, INK, PALETTE, new_figure, plain, styled

_WRONG, _MISSED = PALETTE[1], PALETTE[5]
_TEAM_COLOURS = (PALETTE[0], PALETTE[2], PALETTE[3], PALETTE[7])
_PAGE_INCHES = 10.5
_INCHES_A_POINT = 0.8 / 72
_DOT_AREA = 45
_MOST_SIGNALS = 6
_MOST_FAINT_LINKS = 60


class _FirstTrial(Picture):
    """`where`, `only` and `without` choose the settings and methods."""

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        if "pfe_percent" not in vocabulary.metrics:
            raise InputError("this kind of figure needs `problem: network`")

    def detail(self, results: Results, name: str) -> pd.DataFrame:
        keys = [*results.axes, "method"]
        return self.select(results, [])[keys].merge(results.detail(name), on=keys)

    def optional(self, results: Results, name: str) -> pd.DataFrame | None:
        """A table of the truth, which all methods share, at the first setting chosen."""
        if not (results.folder / "details" / f"{name}.csv").exists():
            return None
        table = self.detail(results, name)
        return table.merge(table[["point", "method"]].head(1))

    def settings(self, results: Results) -> dict[str, int]:
        """How many of the chosen settings each method has finished."""
        nodes = self.detail(results, "nodes")
        if nodes.empty:
            raise NothingToDraw("no result of the first trial matches `where` and `only`")
        return nodes.groupby("method", sort=False)["point"].nunique().to_dict()


class Graphs(_FirstTrial):
    """The true graph, if it is known, beside each method's.

    With several settings, a link's width is the share of them in which it is found. Links
    found in under half are faint, or left out where they would hide the rest. A truth with weak
    links is also shown as its connectivity matrix.
    """

    matrix: bool = Field(False, description="Draw each method's mean strengths as a matrix.")
    separate_teams: bool = Field(False, description="The truth is that no link joins two teams.")

    @styled()
    def draw(self, results: Results) -> Figure:
        settings, edges = self.settings(results), self.detail(results, "edges")
        nodes = self.detail(results, "nodes").drop_duplicates("node").astype({"node": str})
        found = {
            title: (edges[edges["method"] == method], count)
            for title, (method, count) in zip(self._titles(results), settings.items(), strict=True)
        }
        if self.matrix:
            return _matrices(found, nodes)
        truth, panels = self.optional(results, "truth"), {}
        if truth is not None:
            title = "Truth (simulated)" if "generator" in results.spec.data else "Truth"
            panels[title] = truth.rename(columns={"weak": "faint"})
        elif self.separate_teams:
            mates = nodes.merge(nodes, on="team").query("node_x < node_y")
            mates = mates.rename(columns={"node_x": "source", "node_y": "target"})
            panels["Truth: any link lies within a group"] = mates.assign(
                directed=False, faint=False
            )
        for title, (own, count) in found.items():
            links = _consensus(own, count)
            panels[title] = links if truth is None else _judged(links, truth[~truth["weak"]])
        return _graphs(panels, nodes, truth, max(settings.values()))

    def _titles(self, results: Results) -> list[str]:
        """Each method with its fitting error, or the median of its settings'."""
        keys = [*results.axes, "method"]
        first = self.select(results, [])[keys].merge(results.trials.query("trial == 0"), on=keys)
        errors = first.reindex(columns=["method", "pfe_percent"]).groupby("method")["pfe_percent"]
        titles = []
        for method, count in self.settings(results).items():
            error, name = errors.median()[method], "median PFE" if count > 1 else "PFE"
            titles.append(plain(method, 60) + (f"\n{name} {error:.2f}%" if error >= 0 else ""))
        return titles


def _matrices(found: dict[str, tuple[pd.DataFrame, int]], nodes: pd.DataFrame) -> Figure:
    across = min(len(found), 3)
    down = math.ceil(len(found) / across)
    figure = new_figure(4.9 * across, 4.6 * down)
    for place, (title, (edges, count)) in enumerate(found.items(), 1):
        axes = figure.add_subplot(down, across, place, title=title)
        strengths = edges.groupby(["source", "target"])["strength"].sum() / count
        draw_matrix(axes, strengths, nodes, "Mean strength" if count > 1 else "Strength")
    return figure


def _graphs(
    panels: dict[str, pd.DataFrame], nodes: pd.DataFrame, truth: pd.DataFrame | None, settings: int
) -> Figure:
    if settings > 1 and any(links["faint"].sum() > _MOST_FAINT_LINKS for links in panels.values()):
        panels = {
            f"{name}\n{links['faint'].sum()} rarer links left out": links[~links["faint"]]
            for name, links in panels.items()
        }
    first = next(iter(panels.values()))
    if nodes["team"].notna().any():  # teammates sit together
        layout = ring(nodes.sort_values("team", kind="stable")["node"].tolist())
    else:
        layout = arrange(nodes["node"].tolist(), first[~first["faint"].astype(bool)])
    with_matrix = truth is not None and "norm" in truth and bool(truth["weak"].any())
    width, height = np.ptp(layout.bounds, axis=0) * _INCHES_A_POINT
    count = len(panels) + with_matrix
    down = math.ceil(count / max(int(_PAGE_INCHES // width), 2))
    across = math.ceil(count / down)
    figure = new_figure(across * width, down * (height + 0.55) + 0.6)
    cells = [figure.add_subplot(down, across, place + 1) for place in range(count)]
    if with_matrix:
        cells[1].set_title("Its connectivity matrix")
        draw_matrix(
            cells.pop(1), first.set_index(["source", "target"])["norm"], nodes, "Filter's norm"
        )
    numbers, team_names = pd.factorize(nodes["team"])
    colours = np.take(_TEAM_COLOURS, numbers, mode="wrap")
    teams = dict(zip(nodes["node"][numbers >= 0], colours[numbers >= 0], strict=True))
    for axes, (title, links) in zip(cells, panels.items(), strict=True):
        draw_graph(axes, links, layout, highlight=teams)
        axes.set_title(title, fontsize=9)
    key = _key(list(panels.values()), truth is not None, settings)
    for name, colour in zip(team_names, cycle(_TEAM_COLOURS), strict=False):
        key.append(Line2D([], [], color=colour, marker="o", ls="", label=plain(name, 30)))
    _legend(figure, key)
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
    return pd.concat([links, missed.assign(colour=_MISSED, dashed=True, faint=False)])


def _key(panels: list[pd.DataFrame], judged: bool, settings: int) -> list[Line2D]:
    """An entry for each kind of line that the panels hold."""
    links, pooled = pd.concat(panels), settings > 1
    colours, faint = set(links.get("colour", [])), links["faint"].any()
    kinds = [
        (judged, "true link", INK, "-"),
        (_WRONG in colours, "false link", _WRONG, "-"),
        (_MISSED in colours, "missed link", _MISSED, "--"),
        (pooled and not judged, f"in half or more of {settings} settings", INK, "-"),
        (faint, f"in under half of {settings} settings" if pooled else "weak link", FAINT, "-"),
    ]
    return [Line2D([], [], color=c, ls=ls, label=label) for shown, label, c, ls in kinds if shown]


def _legend(figure: Figure, handles: list[Line2D]) -> None:
    if handles:
        inches = 0.7 + 0.07 * max(len(str(handle.get_label())) for handle in handles)
        columns = math.ceil(len(handles) / math.ceil(len(handles) * inches / figure.get_figwidth()))
        legend = figure.legend(handles=handles, loc="outside lower center", ncols=columns)
        for line in legend.get_lines():
            line.set_alpha(1)


class _OverTime(_FirstTrial):
    signals: list[str] = Field([], description="The signals to show.")
    marks: list[float | date] = Field([], description="Times to mark with a vertical line.")

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        vocabulary.check_signals("signals", self.signals)

    def levels(self, results: Results) -> pd.DataFrame:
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

    def time_label(self, levels: pd.DataFrame) -> str:
        marked = f" (dotted: {', '.join(map(as_text, self.marks))})" if self.marks else ""
        return ("Time" if levels["time"].dtype.kind in "iuf" else "Date") + marked


class Inputs(_OverTime):
    """Each method's input, a line a setting, with the signal and its true input if simulated."""

    @styled()
    def draw(self, results: Results) -> Figure:
        settings, levels = self.settings(results), self.levels(results)
        truth, styles = self.optional(results, "signals"), looks(results.spec.methods)
        names = self.signals or list(levels["signal"].unique()[:_MOST_SIGNALS])
        figure = new_figure(7.5, 1.3 + 1.2 * len(names))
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
        cells[-1].set_xlabel(self.time_label(levels))
        figure.align_ylabels()
        lines = {str(line.get_label()): line for line in cells[0].lines}
        _legend(figure, [line for label, line in lines.items() if not label.startswith("_")])
        return figure


class Events(_OverTime):
    """When each signal's input jumps. A dot's area is the share of settings that find the jump."""

    @styled()
    def draw(self, results: Results) -> Figure:
        settings, levels = self.settings(results), self.levels(results)
        names, styles = pd.Index(levels["signal"].unique()), looks(results.spec.methods)
        steps = levels.groupby(["method", "point", "signal"])["level"].diff()
        counts = levels[steps.abs() > 0].groupby(["method", "signal", "time"]).size()
        counts = counts.rename("count").reset_index()
        figure = new_figure(1.0 + 4.0 * len(settings), 1.4 + 0.18 * len(names))
        cells = figure.subplots(1, len(settings), squeeze=False, sharex=True, sharey=True)[0]
        for axes, (method, total) in zip(cells, settings.items(), strict=True):
            own = counts[counts["method"] == method]
            size, rows = _DOT_AREA * own["count"] / total, names.get_indexer(own["signal"])
            axes.scatter(own["time"], rows, size, styles[method].color, linewidths=0)
            axes.set_yticks(range(len(names)), [plain(name, 20) for name in names])
            axes.set(title=plain(method, 60), ylim=(len(names) - 0.5, -0.5), axisbelow=True)
            axes.set_xlim(levels["time"].min(), levels["time"].max())
            axes.set_xlabel(self.time_label(levels))
            axes.grid(axis="y")
            self.mark(axes)
        if (total := max(settings.values())) > 1:
            dot: dict[str, Any] = {"color": GREY, "marker": "o", "ls": "", "mew": 0}
            words = {1: f"a jump in 1 of {total} settings", total: "in all"}
            sizes = {text: (_DOT_AREA * count / total) ** 0.5 for count, text in words.items()}
            _legend(
                figure, [Line2D([], [], ms=ms, label=text, **dot) for text, ms in sizes.items()]
            )
        return figure
