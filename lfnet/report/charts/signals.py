"""Charts of signals over time, and of their order."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lfnet.analysis.fitted import FittedData
from lfnet.report.charts.chart import Axis, Chart, Mark
from lfnet.report.charts.time_axis import TimeAxis
from lfnet.report.columns import form_of
from lfnet.report.style import FAINT, PALETTE
from lfnet.series.step import Step
from lfnet.words import listed, percent, printable

MOST_ROWS = 25
ROW_HEIGHT = 20
_MOST_TRACES = 3
_TRACE_SAMPLES = 250


def quantity(data: FittedData, column: int, *, adjusted: bool = False, scaled: bool = True) -> str:
    """What a column of the fitted data measures, such as `change in log demand`."""
    name = data.series.names[column]
    words = form_of(data.model.sampling, name, scaled=scaled)
    removed = ["cycles"] * bool(data.waves) + ["trend"] * (len(data.baseline) > len(data.waves))
    removed += ["controls"] * bool(data.model.controls)
    without = f", less {listed(removed)}" if adjusted and removed else ""
    return " ".join([*words, printable(name, 30)]) + without


def trace_charts(data: FittedData, explained: pd.Series) -> Iterator[Chart]:
    """The fit over the latest data, for the best, the middle and the worst of these signals."""
    if explained.empty:
        yield from _data_charts(data)
        return
    series, ranked = data.sampled, explained.sort_values(ascending=False)
    equations = {equation.target: equation for equation in data.model.equations}
    time = TimeAxis(series, np.arange(len(series.values))[-_TRACE_SAMPLES:])
    for pick in np.unique(
        np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_TRACES)).astype(int)
    ):
        agent = ranked.index[pick]
        column = next(column for column in series.agents[agent] if column in equations)
        observed, fitted = series.by_column[column], data.predicted(equations[column])
        marks = [
            Mark(
                "line",
                *time.line(observed[time.rows]),
                colour=FAINT,
                size=2.5,
                label=quantity(data, column),
            ),
            Mark("line", *time.line(fitted[time.rows]), size=1, label="fit"),
        ]
        title = f"{printable(agent, 40)}: {percent(ranked.iloc[pick])} of the variance"
        yield Chart(title, time.axis, Axis(), marks, [agent], wide=True, height=100)


def together_charts(data: FittedData, groups: Sequence[Sequence[str]]) -> Iterator[Chart]:
    """A few members of the largest group that moves together, on one scale."""
    if not groups:
        return
    series, members = data.adjusted, max(groups, key=len)[:5]
    time = TimeAxis(series, np.arange(len(series.values))[-_TRACE_SAMPLES:])
    marks = []
    for agent, colour in zip(members, PALETTE, strict=False):
        values = pd.Series(series.values[time.rows, column := series.agents[agent][0]])
        scaled = ((values - values.mean()) / values.std()).to_numpy()
        label = quantity(data, column, adjusted=True)
        marks.append(Mark("line", *time.line(scaled), colour=colour, size=1, label=label))
    yield Chart("", time.axis, Axis("standard deviations"), marks, members, wide=True)


def _data_charts(data: FittedData) -> Iterator[Chart]:
    """The first few columns as they were given, for a fit that has nothing else to show."""
    series = data.series
    time = TimeAxis(series, np.arange(len(series.values)))
    for column, name in enumerate(series.names[: _MOST_TRACES * 2]):
        line = Mark("line", *time.line(series.by_column[column]), size=1)
        yield Chart(
            printable(name, 40), time.axis, Axis(), [line], [series.owners[column]], height=80
        )


def event_charts(data: FittedData, inputs: pd.DataFrame, events: pd.DataFrame) -> Iterator[Chart]:
    """The signals with the fewest, and so the clearest, events, each with a rule at its events."""
    series = data.sampled
    time = TimeAxis(series, np.arange(len(series.values)))
    for name in events["signal"].value_counts(ascending=True).index[:_MOST_TRACES]:
        column = series.names.index(name)
        levels, values = inputs[name].to_numpy(), series.by_column[column]
        rows = np.flatnonzero((np.diff(levels) != 0) & (np.diff(series.runs) == 0)) + 1
        marks = [
            Mark("line", *time.line(values), size=1, label=quantity(data, column)),
            Mark(
                "rods",
                time.x[rows],
                np.nanmin(values),
                np.nanmax(values),
                colour=PALETTE[1],
                label="jump of its input",
            ),
        ]
        yield Chart(
            printable(name, 40), time.axis, Axis(), marks, [series.owners[column]], True, 100
        )


def ranking_charts(ranking: pd.DataFrame, step: Step) -> Iterator[Chart]:
    """How far each signal of the largest groups is behind the first of its group."""
    for number in ranking["group"].value_counts().index[:2]:
        group = ranking[ranking["group"] == number].head(MOST_ROWS)
        behind = group["lead"].max() - group["lead"].to_numpy()
        size, unit = step.scale(behind.max())
        rows = np.arange(len(group))
        marks = [
            Mark("rods", 0, rows, x_to=behind * size, colour=FAINT, size=2),
            Mark("dots", behind * size, rows, size=9),
        ]
        x = Axis(f"{unit}s behind {printable(group['signal'].iloc[0], 30)}")
        yield Chart("", x, Axis.rows(list(group["signal"])), marks, height=ROW_HEIGHT * len(rows))
