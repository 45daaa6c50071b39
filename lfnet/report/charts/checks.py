"""Charts of the bootstrap and of the sliding windows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lfnet.analysis.windows import Timeline
from lfnet.report.charts.chart import Axis, Chart, Mark
from lfnet.report.charts.signals import MOST_ROWS, ROW_HEIGHT
from lfnet.report.charts.time_axis import along
from lfnet.words import printable


def confidence_charts(found: pd.DataFrame, sure: float) -> Iterator[Chart]:
    """The most frequent leaders, or links, and the frequency from which one is `sure`."""
    if not (found := found.nlargest(MOST_ROWS, "frequency")).empty:
        ends = found.drop(columns="frequency").to_numpy()
        names = ["→".join(printable(name, 17 // len(row)) for name in row) for row in ends]
        bars = Mark("rods", 0, np.arange(len(found)), x_to=found["frequency"].to_numpy(), size=10)
        x = Axis(
            "share of draws",
            rules=[sure],
            limits=(-0.02, 1.02),
            ticks=[(n / 4, f"{n / 4:.0%}") for n in range(5)],
        )
        yield Chart("", x, Axis.rows(names), [bars], height=ROW_HEIGHT * len(found))


def timeline_charts(timeline: Timeline) -> Iterator[Chart]:
    """A row for each signal that leads in some window, darker where it drives more."""
    totals, windows = timeline.influence.sum(), timeline.windows
    influence = timeline.influence[totals[totals > 0].nlargest(MOST_ROWS).index]
    if influence.empty:
        return
    starts = np.flatnonzero(windows["run"].ne(windows["run"].shift()))
    if len(starts) > 1:
        ticks = [(start, printable(windows["run"].iloc[start], 10)) for start in starts.tolist()]
        x, axis = np.arange(len(windows), dtype=float), Axis("run", ticks, list(starts[1:] - 0.5))
    else:
        x, axis = along(pd.Index(windows["middle"]), "middle of the window")
    shades = np.ceil(4 * influence.to_numpy() / influence.to_numpy().max())
    marks = []
    for shade in range(1, 5):
        places, rows = np.nonzero(shades == shade)
        marks.append(Mark("dots", x[places], rows, size=10, opacity=shade / 4))
    marks.append(Mark("dots", x[[0, -1]], 0, opacity=0))  # windows without a leader have room too
    height = ROW_HEIGHT * influence.shape[1]
    yield Chart("", axis, Axis.rows(list(influence)), marks, wide=True, height=height)
