"""The graph of a fit. A large one is cut down to what can be read, and its caption says so."""

import textwrap
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.report.graphs.draw import draw_graph
from lfnet.report.graphs.layout import Layout, arrange, columns, rows
from lfnet.report.style import GREY, INK, PALETTE, new_figure, plain, styled
from lfnet.words import counted, listed

MOST_NODES = 200
_MOST_LINKS = 600
_MOST_IN_ONE_COLUMN = 45
_MOST_BOLD = 60
_FEW_LINKS = 8


@dataclass(frozen=True, eq=False)
class Drawing:
    layout: Layout
    links: pd.DataFrame
    highlight: dict[str, str]
    caption: list[str]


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
    return figure


def leader_drawing(estimate: LeaderEstimate, signals: list[str]) -> Drawing:
    """Each follower stands near its strongest leader, whose link is the bold one."""
    if not estimate.edges["source"].isin(estimate.leaders).any():
        return _groups(estimate, signals)
    links = estimate.edges.sort_values("strength", ascending=False, kind="stable")
    others = ~links["source"].isin(estimate.leaders)  # a relaxation keeps every source
    links = links[~others]
    main = links.drop_duplicates("target")
    turns = main.groupby("source").cumcount()
    shown = main.loc[turns.sort_values(kind="stable").index[:MOST_NODES]]
    places = {leader: place for place, leader in enumerate(estimate.leaders)}
    shown = shown.sort_values("source", key=lambda names: names.map(places), kind="stable")
    followers = [name for name in shown["target"] if name not in places]
    links = links[links["target"].isin([*followers, *places])]
    hidden = len(links) > _MOST_LINKS
    links = links[(np.arange(len(links)) < _MOST_LINKS) | links.index.isin(shown.index)]

    colours = dict(zip(estimate.leaders, cycle(PALETTE)))
    few = len(links) <= _FEW_LINKS
    bold = links.index.isin(shown.index) | few
    links = links.assign(colour=links["source"].map(colours), faint=~bold, label=_lags(links, bold))
    layout = columns(estimate.leaders, followers, len(followers) > _MOST_IN_ONE_COLUMN, not few)

    caption = ["Arrows run from leaders to followers."]
    if not bold.all():
        caption.append("Each follower's strongest link is bold, and its others are faint.")
    if others.any():
        caption.append("Links from other signals are left out.")
    if hidden:
        caption.append("The weakest are left out.")
    if len(shown) < len(main):
        caption.append(f"Of {len(main):,} followers, the {len(shown)} strongest are drawn.")
    caption += [f"Moving together: {listed(group)}." for group in estimate.together[:3]]
    if estimate.indirect:
        caption.append(f"Further down a chain: {listed(estimate.indirect)}.")
    if estimate.independent:
        caption.append(f"Independent: {listed(estimate.independent)}.")
    return Drawing(layout, links, colours, caption)


def _groups(estimate: LeaderEstimate, signals: list[str]) -> Drawing:
    """Without links, there are only the groups that move together to show."""
    groups = [[leader] for leader in estimate.leaders] + estimate.together
    colours = {name: colour for group, colour in zip(groups, cycle(PALETTE)) for name in group}
    nodes = list(dict.fromkeys([*colours, *signals]))[:MOST_NODES]
    caption = ["No signal is shown to follow another."]
    if estimate.together:
        caption.append("Signals of one colour move together, in no known order.")
    if len(nodes) < len(signals):
        caption.append(f"Of {len(signals):,} signals, {len(nodes)} are drawn.")
    return Drawing(rows(nodes), estimate.edges[:0], colours, caption)


def network_drawing(estimate: NetworkEstimate, signals: list[str]) -> Drawing:
    """Links enter strongest first, and by kind, until the picture is full."""
    directed = estimate.edges.sort_values("strength", ascending=False, kind="stable")
    pairs = estimate.same_time_links.assign(dashed=True, directed=False)
    every = pd.concat(
        [directed.assign(kind=0), pairs.assign(kind=1), estimate.weak_links.assign(kind=2)],
        ignore_index=True,
    ).drop_duplicates(["source", "target"])
    ends = every[["source", "target"]].to_numpy()
    nodes_so_far = (~pd.Series(ends.ravel()).duplicated()).cumsum().to_numpy()[1::2]
    links = every[nodes_so_far <= MOST_NODES].head(_MOST_LINKS)
    linked = set(ends[: len(links)].ravel())
    nodes = [name for name in signals if name in linked or len(signals) <= MOST_NODES]

    tangled = (links["kind"] < 2).sum() > _MOST_BOLD
    bold = ((links["kind"] < 2) & ~(tangled & links["target"].duplicated())).to_numpy()
    arrows = bold & (links["kind"] == 0).to_numpy()
    terse = arrows.sum() > 2 * _FEW_LINKS
    fans = links.loc[arrows, "source"].value_counts()
    hubs = dict(zip(fans.index[fans >= 4], PALETTE[:6], strict=False))
    links = links.assign(
        colour=np.where(
            links["kind"] == 1, GREY, [hubs.get(name, INK) for name in links["source"]]
        ),
        faint=~bold,
        label=_lags(links, arrows & (arrows.sum() <= _MOST_BOLD), "" if terse else "lag "),
    )
    hints = {
        "Arrows run from source to target.": arrows.any(),
        "Numbers are lags.": terse and arrows.sum() <= _MOST_BOLD,
        "No directed link.": not arrows.any(),
        "Coloured signals have the most targets.": bool(hubs),
        "Dashed lines join signals that move together within one sample.": len(pairs) > 0,
        "Each signal's strongest source is bold, and its others are faint.": tangled,
        "Weak links are faint.": not (tangled or bold.all()),
        f"Of {counted(len(every), 'link')}, the {len(links):,} strongest are drawn.": (
            len(links) < len(every)
        ),
    }
    layout = arrange(nodes or signals[:MOST_NODES], links[bold])
    return Drawing(layout, links, hubs, [hint for hint, applies in hints.items() if applies])


def _lags(links: pd.DataFrame, wanted: np.ndarray, word: str = "lag ") -> list[str]:
    return [f"{word}{lag}" if show else "" for lag, show in zip(links["lag"], wanted, strict=True)]
