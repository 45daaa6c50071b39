"""The evidence for a link: the two signals overlaid, their cross-correlation and the response."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from lfnet.analysis.correlation import prewhitened_correlation
from lfnet.analysis.curves import Scatter, contributions, main_contribution
from lfnet.analysis.fitted import FittedData
from lfnet.analysis.responses import Response
from lfnet.arrays import Floats, Ints
from lfnet.report.charts.chart import Axis, Chart, Mark
from lfnet.report.charts.signals import quantity
from lfnet.report.charts.time_axis import TimeAxis
from lfnet.report.style import FAINT, GREY, PALETTE
from lfnet.series.lagged import delayed
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series
from lfnet.series.step import Step
from lfnet.words import printable

_BLUE, _ORANGE = PALETTE[:2]
_MOST_DOTS = 600


def link_charts(
    data: FittedData | None, response: Response, link: tuple[str, str], step: Step
) -> Iterator[Chart]:
    """Without the data, as in a loaded fit, there is only the response."""
    if data is None:
        yield replace(_step_chart(response, step), signals=link)
        return
    equation, source = data.link(response.source, response.target)
    series, stride = data.adjusted, data.model.sampling.stride
    name, lag = quantity(data, source), response.lag
    if any(source in term.sources for term in equation.terms):
        series, last = data.adjusted_blocks, curve_chart(data, response, link, step)
        drive, name = (
            main_contribution(contributions(equation, source, data.sampled))[1],
            f"the curve of {name}",
        )
        step, lag, stride = replace(step, size=step.size * stride), round(lag / stride), 1
        flipped = False
    else:
        drive, last = series.by_column[source], _step_chart(response, step)
        flipped = bool(response.impulse[np.abs(response.impulse).argmax()] < 0)
    pair = np.array([drive, series.by_column[equation.target]])
    labels = (
        name + f", {step.words(lag)} later" * bool(lag) + ", scaled" + " and inverted" * flipped,
        quantity(data, equation.target, adjusted=True),
    )
    shifted = delayed(drive, series.positions, lag) * (-1 if flipped else 1)
    overlay = replace(
        _overlay(series, shifted, pair[1], max(lag, stride), *labels), title=_title(link)
    )
    correlation = _correlation_chart(series, pair, lag, min(stride, max(lag // 6, 1)), step)
    yield from (replace(chart, signals=link) for chart in (overlay, correlation, last))


def _title(link: tuple[str, str]) -> str:
    return " → ".join(printable(end, 30) for end in link)


def _overlay(
    series: Series, source: Floats, target: Floats, lag: int, label: str, unit: str
) -> Chart:
    """Over the stretch in which the source moves most, long enough to show the delay."""
    length = max(25 * lag, 100)
    within = series.positions >= min(length // 2, series.positions.max())
    activity = pd.Series(source).rolling(min(length // 2, len(source)), min_periods=1).std()
    busiest = int(np.where(within, activity.fillna(0), -1).argmax())
    rows = np.flatnonzero(series.runs == series.runs[busiest])
    if len(rows) < length // 2:  # runs this short are shown side by side
        rows = np.arange(len(source))
    first = max(min(busiest - rows[0] - 3 * length // 4, len(rows) - length), 0)
    rows = rows[first : first + length]
    time, known = TimeAxis(series, rows), ~np.isnan(source + target)
    known = rows[known[rows]] if known[rows].sum() > 2 else np.flatnonzero(known)
    scale = target[known].std() / (source[known].std() or 1)
    scaled = (source[rows] - source[known].mean()) * scale + target[known].mean()
    marks = [
        Mark("line", *time.line(scaled), colour=_ORANGE, label=label),
        Mark("line", *time.line(target[rows]), label=unit),
    ]
    return Chart("", time.axis, Axis(), marks)


def _correlation_chart(series: Series, pair: Floats, lag: int, block: int, step: Step) -> Chart:
    two = ("source", "target")
    blocks = Sampling(block).apply(replace(series, values=pair.T, names=two, owners=two))
    reach = max(
        min(max(2 * lag // block + 2, 10), int(blocks.positions.max()) // 2), lag // block + 1
    )
    lags = np.arange(-reach // 2, reach + 1)
    values, rows = prewhitened_correlation(blocks.by_column, blocks.positions, lags)
    x, axis = _delays(lags * block, step)
    chance = 1.96 / rows**0.5
    marks = [
        Mark("band", x[[0, -1]], -chance, chance, colour=FAINT, opacity=0.5, label="95% of chance"),
        Mark("rods", x, 0, values, size=3 if len(x) < 50 else 1),
    ]
    axis = replace(axis, rules=[lag * step.scale(reach * block)[0]])
    return Chart("Prewhitened cross-correlation", axis, Axis(rules=[0]), marks)


def _step_chart(response: Response, step: Step) -> Chart:
    table = response.table()
    moving = np.abs(table["step"] - response.gain) > 0.05 * np.abs(table["step"]).max()
    table = table[: max(np.flatnonzero(moving).max(initial=0), response.lag // response.stride) + 5]
    x, axis = _delays(table["lag"].to_numpy(), step)
    marks = [
        Mark("band", x, table["step_lower"], table["step_upper"], opacity=0.2),
        Mark(
            "line",
            x,
            table["step"],
            size=2,
            label=f"{printable(response.target, 30)}, with its 90% band",
        ),
    ]
    title = f"After a lasting rise of 1 in {printable(response.source, 30)}"
    return Chart(title, axis, Axis(rules=[0]), marks)


def curve_chart(data: FittedData, response: Response, link: tuple[str, str], step: Step) -> Chart:
    """The adjusted target against its delayed source, and the fitted curve."""
    scatter = Scatter.of(data, response)
    source, target = (
        quantity(data, data.series.names.index(name), scaled=False)
        for name in (response.source, response.target)
    )
    every = 1 + len(scatter.x) // _MOST_DOTS
    dots = scatter.x[::every], scatter.y[::every]
    marks = [
        Mark("dots", *dots, colour=GREY, size=3, opacity=0.4, label=f"{target}, adjusted"),
        Mark("line", scatter.values, scatter.expected, size=2.5, label="fitted curve"),
    ]
    if (scatter.with_trend != scatter.expected).any():
        line = scatter.values, scatter.with_trend
        marks.append(Mark("line", *line, colour=_ORANGE, size=2, label="with the slow trend"))
    earlier = f", {step.words(response.lag)} earlier" * bool(response.lag)
    return Chart(f"The curve of {_title(link)}", Axis(source + earlier), Axis(), marks, link)


def _delays(lags: Ints, step: Step) -> tuple[Floats, Axis]:
    size, unit = step.scale(lags.max())
    return lags * size, Axis(f"delay ({unit}s)")
