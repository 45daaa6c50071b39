"""One numeric time axis, on which cycles and trends are defined."""

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints

DAYS_A_YEAR = 365.2425


def ticks(times: pd.Index, runs: Ints) -> Floats:
    """(rows,): days on the local clock for dates and durations, and numbers as they are.

    Months count as equally long. Runs whose times overlap are laid end to end, unless they are
    dates.
    """
    if isinstance(times, pd.DatetimeIndex):
        times = times.tz_localize(None)
        if (times.day == times.day[0]).all() or times.is_month_end.all():
            months = (12 * (times.year - 1970) + times.month - 1).to_numpy(float)
            if len(np.unique(months)) == len(times.unique()) > 1:
                return months * DAYS_A_YEAR / 12
        return ((times - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
    if isinstance(times, pd.TimedeltaIndex):
        values = (times / pd.Timedelta(days=1)).to_numpy()
    elif pd.api.types.is_numeric_dtype(times):
        values = times.to_numpy(dtype=float)
    else:
        return np.arange(len(times), dtype=float)
    steps = np.diff(values)
    restarts = (np.diff(runs) != 0) & (steps <= 0)
    if not restarts.any():
        return values
    return values + np.r_[0, np.cumsum(restarts * (usual_step(values) - steps))]


def usual_step(ticks: Floats) -> float:
    steps = np.diff(ticks)
    return float(np.quantile(steps[steps > 0], 0.5, method="lower")) if (steps > 0).any() else 1.0
