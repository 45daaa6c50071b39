"""The figures of a fit's page, other than its graph."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lfnet.analysis.bootstrap import LEVEL, Confidence
from lfnet.analysis.windows import Timeline
from lfnet.arrays import Ints
from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.regression.estimate import Estimate
from lfnet.report.checks import SURE
from lfnet.report.sections import Section
from lfnet.report.style import FAINT, GREY, PALETTE, new_figure, plain, styled
from lfnet.series.series import Series
from lfnet.words import percent

_WIDTH = 10.0
_MOST_FILTERS = 4
_MOST_TRACES = 3
_TRACE_SAMPLES = 250
_MOST_ROWS = 25


@styled()
def filter_figure(estimate: Estimate, signals: dict[str, list[str]]) -> Figure | None:
    """The taps of the strongest links, with their intervals if there was a bootstrap."""
    filters = estimate.filters
    strongest = estimate.edges.sort_values("strength", ascending=False).head(_MOST_FILTERS)
    chosen = []
    for source, target in zip(strongest["source"], strongest["target"], strict=True):
        mine = filters["source"].isin(signals[source]) & filters["target"].isin(signals[target])
        chosen += list(filters[mine].groupby(["source", "target"], sort=False))
    if not chosen:
        return None
    stride = estimate.model.sampling.stride
    lags = range(0, max(taps["lag"].max() for _, taps in chosen) + 1, stride)
    figure, panels = _panels(1, _MOST_FILTERS, height=1.5, count=len(chosen))
    for axes, ((source, target), taps) in zip(panels, chosen, strict=False):
        axes.axhline(0, color=FAINT, lw=0.8)
        axes.vlines(taps["lag"], 0, taps["coefficient"], lw=2.5)
        axes.plot(taps["lag"], taps["coefficient"], "o", ms=5)
        if "lower" in taps:
            axes.vlines(taps["lag"] + 0.15 * stride, taps["lower"], taps["upper"], PALETTE[1])
        axes.set(xticks=lags[:: 1 + len(lags) // 7], xlim=(-0.6 * stride, lags[-1] + 0.6 * stride))
        _title(axes, f"{plain(source, 14)} → {plain(target, 14)}")
    return figure


@styled()
def trace_figure(estimate: Estimate, sampled: Series) -> Figure | None:
    """The fit over the data, for the best, the middle and the worst follower."""
    followers = sorted(
        dict.fromkeys(estimate.edges["target"]) or estimate.explained.keys(),
        key=lambda name: -estimate.explained[name],
    )
    if not followers:
        return None
    equations = {equation.target: equation for equation in estimate.model.equations}
    picks = np.unique(np.linspace(0, len(followers) - 1, _MOST_TRACES).astype(int))
    run = _latest_rows(sampled)
    figure, panels = _panels(len(picks), 1, height=1.15)
    for axes, pick in zip(panels, picks, strict=True):
        agent = followers[pick]
        column = next(column for column in sampled.agents[agent] if column in equations)
        fitted = equations[column].predict(sampled)
        if isinstance(estimate, NetworkEstimate):
            fitted += estimate.inputs.iloc[:, column].to_numpy() - equations[column].intercept
        times = _plottable(sampled.times[run])
        axes.plot(times, sampled.values[run, column], color=GREY, lw=1.6, alpha=0.55)
        axes.plot(times, fitted[run], color=PALETTE[0], lw=1)
        name = plain(sampled.names[column], 60)
        _title(axes, f"{name}: {percent(estimate.explained[agent])} explained")
    return figure


@styled()
def together_figure(estimate: LeaderEstimate, sampled: Series) -> Figure | None:
    """A few members of the largest group that moves together, on one scale."""
    if not estimate.together:
        return None
    run = _latest_rows(sampled)
    figure, (axes,) = _panels(1, 1, height=1.8)
    members = max(estimate.together, key=len)[:5]
    for agent in members:
        values = pd.Series(sampled.values[run, sampled.agents[agent][0]])
        scaled = (values - values.mean()) / values.std()
        axes.plot(_plottable(sampled.times[run]), scaled, lw=0.9, label=plain(agent, 18))
    axes.set_ylabel("Standardised")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=len(members))
    return figure


@styled()
def input_figure(estimate: NetworkEstimate) -> Figure | None:
    """The recovered inputs of the signals with the fewest, and so the clearest, events."""
    signals = estimate.events["signal"].value_counts(ascending=True).index[:_MOST_TRACES]
    if signals.empty:
        return None
    figure, panels = _panels(len(signals), 1, height=0.8)
    times = _plottable(estimate.inputs.index)
    for axes, signal in zip(panels, signals, strict=True):
        levels = estimate.inputs[signal].to_numpy()
        corners = np.r_[0, np.flatnonzero(np.diff(levels)) + 1, len(levels) - 1]
        axes.step(times[corners], levels[corners], where="post", color=PALETTE[1])
        _title(axes, f"Input of {plain(signal, 60)}")
    return figure


@styled()
def confidence_figure(confidence: Confidence) -> Figure | None:
    """The most frequent leaders, or links."""
    if len(confidence.leaders):
        found = confidence.leaders.nlargest(_MOST_ROWS, "frequency")
        names = [plain(leader, 30) for leader in found["leader"]]
    elif len(confidence.links):
        found = confidence.links.nlargest(_MOST_ROWS, "frequency")
        ends = zip(found["source"], found["target"], strict=True)
        names = [f"{plain(source, 20)} → {plain(target, 20)}" for source, target in ends]
    else:
        return None
    figure = new_figure(0.7 * _WIDTH, 0.7 + 0.22 * len(found))
    axes = figure.add_subplot(xlim=(0, 1), xlabel="Share of draws")
    axes.barh(range(len(found)), found["frequency"], height=0.65, tick_label=names)
    axes.axvline(SURE, color=GREY, ls=":")
    axes.invert_yaxis()
    return figure


@styled()
def timeline_figure(timeline: Timeline) -> Figure | None:
    """A band for each signal that leads in some window, darker where it drives more."""
    influence = timeline.influence.fillna(0)
    totals = influence.sum()
    influence = influence[totals[totals > 0].nlargest(_MOST_ROWS).index]
    if influence.empty or len(influence) < 2:
        return None
    figure = new_figure(_WIDTH, 1.2 + 0.24 * influence.shape[1])
    axes = figure.add_subplot(xlabel="Middle of the window")
    middles = _plottable(pd.Index(timeline.windows["middle"]))
    bands = np.arange(influence.shape[1])
    # Each band is drawn in two halves, because a mesh of one row has no height.
    halves, shades = np.add.outer(bands, [-0.25, 0.25]).ravel(), influence.to_numpy().T.repeat(2, 0)
    mesh = axes.pcolormesh(middles, halves, shades, cmap="Blues", vmin=0, rasterized=True)
    axes.set_yticks(bands, [plain(name, 30) for name in influence.columns])
    axes.invert_yaxis()
    figure.colorbar(mesh, label="Influence", aspect=10, pad=0.02)
    return figure


def _latest_rows(series: Series) -> Ints:
    """The end of the longest run."""
    return np.flatnonzero(series.runs == np.bincount(series.runs).argmax())[-_TRACE_SAMPLES:]


def _panels(down: int, across: int, height: float, count: int = 99) -> tuple[Figure, list[Axes]]:
    """Panels with fixed margins, which draw in half the time of a computed layout."""
    tall, wide = height + 0.65, _WIDTH / across
    figure = new_figure(_WIDTH, tall * down, layout=None)
    panels = []
    for place in range(min(down * across, count)):
        row, column = divmod(place, across)
        box = np.array([column * wide + 0.7, (down - row - 1) * tall + 0.35, wide - 0.85, height])
        panels.append(figure.add_axes(tuple(box / np.tile([_WIDTH, tall * down], 2))))
        panels[-1].yaxis.set_major_locator(MaxNLocator(3))
    return figure, panels


def _title(axes: Axes, text: str) -> None:
    axes.set_title(text, y=1.0)  # a given height spares matplotlib a search for one


def _plottable(times: pd.Index) -> np.ndarray:
    """Dates or numbers where they rise throughout, and otherwise positions."""
    if isinstance(times, pd.DatetimeIndex):
        times = times.tz_localize(None)
    if times.dtype.kind in "iufM" and times.is_monotonic_increasing and times.is_unique:
        return times.to_numpy()
    return np.arange(len(times))


def figure_sections(estimate: Estimate) -> list[Section]:
    """The sections that consist of a figure."""
    filters = "The coefficients of the strongest links against lag, in the data's own units."
    if "lower" in estimate.filters:
        filters += f" Orange lines are {LEVEL:.0%} intervals."
    traces = "The data (grey) and the fit (blue) for the best, middle and worst explained signal, "
    traces += "over the latest samples."
    sampling = estimate.model.sampling
    if sampling.stride > 1:
        traces += f" Each point is the mean of {sampling.stride} samples."
    if sampling.differenced:
        traces += " Differenced signals are shown as changes from one point to the next."
    return [
        Section("Filters", table=estimate.filters, guide=filters),
        Section("Fit against data", guide=traces),
    ]
