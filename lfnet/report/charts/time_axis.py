"""Some rows of a series along a chart's horizontal axis."""

import numpy as np
import pandas as pd
from matplotlib import dates

from lfnet.arrays import Floats, Ints
from lfnet.reading.prepare import run_labels
from lfnet.report.charts.chart import Axis
from lfnet.series.series import Series
from lfnet.words import printable

_MOST_POINTS = 600


class TimeAxis:
    """Runs stand side by side between rules. No line crosses a rule, or a gap in time."""

    def __init__(self, series: Series, rows: Ints) -> None:
        runs, times = series.runs[rows], series.times[rows]
        self.rows, self.joins = rows, np.flatnonzero(np.diff(series.segments[rows])) + 1
        names = run_labels(series)[rows]
        label = printable(times.name or "sample", 40)
        if runs[0] != runs[-1]:
            starts = np.flatnonzero(np.diff(runs, prepend=-1))
            middles = (starts + np.r_[starts[1:], len(rows)] - 1) / 2
            ticks = [
                (x, printable(name, 10)) for x, name in zip(middles, names[starts], strict=True)
            ]
            self.x: Floats = np.arange(len(rows), dtype=float)
            self.axis = Axis("run", ticks, list(starts[1:] - 0.5))
            return
        within = f" in run {printable(names[0], 20)}" if series.runs.any() else ""
        self.x, self.axis = along(times, label + within)

    def line(self, values: Floats) -> tuple[Floats, Floats]:
        """The points of a line through `values`, one for each row. Too many are averaged."""
        every = 1 + (len(self.rows) - 1) // _MOST_POINTS
        starts = np.union1d(np.arange(0, len(self.rows), every), self.joins)
        counts = np.diff(starts, append=len(self.rows))
        x, y = (np.add.reduceat(each, starts) / counts for each in (self.x, values))
        breaks = starts.searchsorted(self.joins)
        return np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)


def along(times: pd.Index, label: str) -> tuple[Floats, Axis]:
    """Rising times as numbers, and their axis."""
    if isinstance(times, pd.TimedeltaIndex):
        return times.total_seconds().to_numpy(), Axis(f"{label} (seconds)")
    if not isinstance(times, pd.DatetimeIndex):
        return times.to_numpy(float), Axis(label)
    x = dates.date2num(times.tz_localize(None).to_numpy())
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    values = locator.tick_values(*dates.num2date([x.min(), x.max() + 1e-8]))
    formatter = dates.ConciseDateFormatter(locator)
    ticks = list(zip(values, formatter.format_ticks(values), strict=True))
    first, last = (f"{time:%Y-%m-%d}" for time in times[[0, -1]])
    return x, Axis(f"{label}, {first}" + f" to {last}" * (first != last), ticks)
