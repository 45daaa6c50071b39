"""Say what was understood from a table."""

import numpy as np
import pandas as pd

from lfnet.series.clock import label, spacing
from lfnet.series.series import Series


def describe(series: Series) -> str:
    """One sentence with the signals, samples, runs, time step and empty cells."""
    rows, columns = series.values.shape
    signals = f"{columns} signal{'s' * (columns != 1)}"
    if len(series.agents) < columns:
        signals += f" of {len(series.agents)} agents"
    runs = len(np.unique(series.runs))
    parts = [signals, f"{rows:,} samples" + (f" in {runs} runs" if runs > 1 else "")]
    times = series.times
    if times.name is None and times.equals(pd.RangeIndex(rows)):
        parts.append("no time column")
    else:
        name = times.name or "time"
        parts.append(f"{name} from {label(times.min())} to {label(times.max())}")
        parts.append(f"step {spacing(times, series.runs).step}")
    if empty := int(np.isnan(series.values).sum()):
        parts.append(f"{empty:,} empty cell{'s' * (empty > 1)}")
    return ", ".join(parts) + "."
