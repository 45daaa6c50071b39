"""The graph of a fit. A large one is cut down to what can be read, and its caption says so."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.report.graphs.draw import draw_graph
from lfnet.report.graphs.layout import Layout, arrange, columns, layers, rows, single_file
from lfnet.report.style import GREY, INK, PALETTE, new_figure, plain, set_fonts, styled
from lfnet.series.step import Step
from lfnet.words import counted, listed

MOST_NODES = 200
_MOST_LINKS = 600
_MOST_IN_ONE_COLUMN = 45
_MOST_BOLD = 60
_FEW_LINKS = 8
_MOST_LABEL_LETTERS = 30  # of all delays with their units; past it they are bare numbers
_MOST_IN_A_LAYER = 7
_WIDTHS = "A wider line adds more."


@dataclass(frozen=True, eq=False)
class Drawing:
    """What `draw_graph` takes, and the sentences of a caption."""

    layout: Layout
    links: pd.DataFrame
    highlight: dict[str, str]
    caption: list[str]

    def narrowed(self, width: float) -> "Drawing":
        """The same in one column, with the signals that drive most at the top."""
        layout, links = self.layout, self.links
        if links.empty:
            return replace(self, layout=rows(layout.nodes, width))
        crowded = (links["label"] != "").sum() > 2 * _FEW_LINKS
        links = links.assign(label="") if crowded else links
        return replace(
            self, layout=single_file(list(_depths(layout.nodes, links)), width), links=links
        )


@styled()
def graph_figure(drawing: Drawing) -> Figure:
    """The graph at its natural size, above a caption that says how to read it."""
    width, height = np.ptp(drawing.layout.bounds, axis=0) / 72
    zoom = np.clip(min(7 / width, 5 / height), 1, 1.35)
    width, height = max(zoom * width, 6), zoom * height
    caption = textwrap.wrap(" ".join(drawing.caption), int(15 * width))
    foot = 0.17 * len(caption) + 0.15
    figure = new_figure(width, height + foot, layout=None)
    axes = figure.add_axes((0, foot / (height + foot), 1, height / (height + foot)))
    draw_graph(axes, drawing.links, drawing.layout, drawing.highlight)
    text = "\n".join(map(plain, caption))
    figure.text(0.12 / width, 0.1 / (height + foot), text, size=8, color=GREY, linespacing=1.4)
    set_fonts([*axes.texts, *figure.texts])
    return figure


def leader_drawing(estimate: LeaderEstimate, signals: list[str], step: Step) -> Drawing:
    """Each follower stands near the leader that adds most, whose link is the bold one."""
    others = ~estimate.edges["source"].isin(estimate.leaders)  # a relaxation keeps every source
    if others.all():
        return _groups(estimate, signals)
    every = estimate.edges[~others]
    main = every.drop_duplicates("target")
    turns = main.groupby("source").cumcount()
    shown = main.loc[turns.sort_values(kind="stable").index[:MOST_NODES]]
    places = {leader: place for place, leader in enumerate(estimate.leaders)}
    shown = shown.assign(place=shown["source"].map(places)).sort_values(["place", "lag"])
    followers = [name for name in shown["target"] if name not in places]
    links = every[every["target"].isin([*followers, *places])]
    links = links[(np.arange(len(links)) < _MOST_LINKS) | links.index.isin(shown.index)]

    colours = dict(zip(estimate.leaders, cycle(PALETTE)))
    few = len(links) <= _FEW_LINKS
    bold = links.index.isin(shown.index) | few
    links = _styled(links, step, bold).assign(colour=links["source"].map(colours), faint=~bold)
    layout = columns(estimate.leaders, followers, len(followers) > _MOST_IN_ONE_COLUMN, not few)

    caption = [f"Arrows run from leaders to followers, which are in order of delay. {_WIDTHS}"]
    if not bold.all():
        caption.append("Each follower's strongest link is bold, and its others are faint.")
    if others.any():
        caption.append("Links from other signals are left out.")
    if len(shown) < len(main):
        caption.append(f"Of {len(main):,} followers, the {len(shown)} strongest are drawn.")
    caption += _left_out(len(every), len(links))
    caption += [f"Moving together: {listed(group)}." for group in estimate.together[:3]]
    if estimate.indirect:
        caption.append(f"Further down a chain: {listed(estimate.indirect)}.")
    if estimate.independent:
        caption.append(f"No link found: {listed(estimate.independent)}.")
    return Drawing(layout, links, colours, caption)


def _groups(estimate: LeaderEstimate, signals: list[str]) -> Drawing:
    """Without links, there are only the groups that move together to show."""
    groups = sorted(estimate.together, key=len, reverse=True)
    colours = {
        name: colour for group, colour in zip(groups, PALETTE, strict=False) for name in group
    }
    unseen = {name for group in groups[len(PALETTE) :] for name in group}
    nodes = [name for name in dict.fromkeys([*colours, *signals]) if name not in unseen][
        :MOST_NODES
    ]
    caption = ["No signal is shown to follow another."]
    if colours:
        caption.append("Signals of one colour move together.")
    if colours and set(nodes) - set(colours):
        caption.append("For those without a colour, no link was found.")
    if len(nodes) < len(signals):
        caption.append(f"Of {len(signals):,} signals, {len(nodes)} are drawn.")
    return Drawing(rows(nodes), estimate.edges[:0], colours, caption)


def network_drawing(estimate: NetworkEstimate, signals: list[str], step: Step) -> Drawing:
    """Links enter by what they add, and by kind, until the picture is full."""
    kinds = estimate.edges, estimate.same_time_links, estimate.weak_links
    every = pd.concat(
        [
            each.reindex(columns=["source", "target", "lag", "adds"]).assign(kind=kind)
            for kind, each in enumerate(kinds)
        ],
        ignore_index=True,
    ).drop_duplicates(["source", "target"])
    ends = every[["source", "target"]].to_numpy()
    nodes_so_far = (~pd.Series(ends.ravel()).duplicated()).cumsum().to_numpy()[1::2]
    links = every[nodes_so_far <= MOST_NODES].head(_MOST_LINKS)
    linked = set(ends[: len(links)].ravel())
    nodes = [name for name in signals if name in linked or len(signals) <= MOST_NODES]

    # Pairs without a direction are bold only where they do not crowd the arrows out.
    directed, pairs = links["kind"] == 0, links["kind"] == 1
    main = directed | pairs & (pairs.sum() > 3 * directed.sum())
    tangled = main.sum() > _MOST_BOLD
    bold = (main & ~(tangled & links["target"].duplicated())).to_numpy()
    arrows = bold & directed.to_numpy()
    terse = arrows.sum() * len(step.words(1, short=True)) > _MOST_LABEL_LETTERS
    lags = links.loc[arrows, "lag"]
    alike = len(lags) > _FEW_LINKS and lags.nunique() == 1 and lags.all()
    labelled = arrows & (arrows.sum() <= _MOST_BOLD and not alike)
    fans = links.loc[arrows, "source"].value_counts()
    hubs = dict(zip(fans.index[fans >= 4], PALETTE[:6], strict=False))
    colours = np.where(pairs, GREY, [hubs.get(name, INK) for name in links["source"]])
    links = _styled(links, step, labelled, terse)
    links = links.assign(colour=colours, faint=~bold, dashed=pairs, directed=~pairs)
    hints = {
        f"Arrows run from source to target. {_WIDTHS}": arrows.any(),
        f"Any numbers are delays in {step.unit}s.": terse and labelled.any(),
        f"Each bold arrow has a delay of {step.words(max(lags, default=0))}.": alike,
        "No directed link found.": not arrows.any(),
        "Coloured signals have the most targets.": bool(hubs),
        "Dashed lines join signals that move together within one sample.": pairs.any(),
        "Each signal's strongest source is bold, and its others are faint.": tangled,
        "Weak links are faint.": not tangled and (links["kind"] == 2).any(),
    }
    caption = [hint for hint, applies in hints.items() if applies]
    depths = _depths(nodes or signals[:MOST_NODES], links)
    widest = max(Counter(depths.values()).values())
    if 0 < arrows.sum() <= 1.7 * len(depths) and widest <= _MOST_IN_A_LAYER >= max(depths.values()):
        layout = layers(depths, links[arrows])
    else:
        layout = arrange(list(depths), links[bold]) if len(links) else rows(list(depths))
    return Drawing(layout, links, hubs, caption + _left_out(len(every), len(links)))


def _styled(
    links: pd.DataFrame, step: Step, labelled: np.ndarray, terse: bool = False
) -> pd.DataFrame:
    """With a width by what each link adds, and its delay as a label."""

    def label(lag: int) -> str:
        if terse:
            return f"{lag * step.size:.4g}"
        return "< " * (not lag) + step.words(lag or 1, short=True)

    labels = [label(lag) if show else "" for lag, show in zip(links["lag"], labelled, strict=True)]
    return links.assign(
        width=0.5 + 2.3 * links["adds"].astype(float).fillna(0.05) ** 0.5, label=labels
    )


def _left_out(count: int, drawn: int) -> list[str]:
    left_out = (
        f"Of {counted(count, 'link')}, the {drawn:,} strongest are drawn; the tables have all."
    )
    return [left_out] * (drawn < count)


def _depths(nodes: Sequence[str], links: pd.DataFrame) -> dict[str, int]:
    """The longest chain of bold arrows into each node, in order. Nodes without arrows are last."""
    arrows = links[~links["faint"] & links.get("directed", True)]
    before: dict[str, set[str]] = {node: set() for node in nodes}
    for source, target in zip(arrows["source"], arrows["target"], strict=True):
        if target not in before[source]:  # the weakest link of a loop is passed over
            for node in (target, *(each for each in nodes if target in before[each])):
                before[node] |= before[source] | {source}
    depths: dict[str, int] = {}
    linked = {*arrows["source"], *arrows["target"]}
    for node in sorted(filter(linked.__contains__, nodes), key=lambda node: len(before[node])):
        depths[node] = max((depths[each] + 1 for each in before[node]), default=0)
    last = max(depths.values(), default=-1) + 1
    return {
        node: depths.get(node, last) for node in sorted(nodes, key=lambda n: depths.get(n, last))
    }
