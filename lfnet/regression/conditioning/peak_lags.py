"""The lag of a link between smooth signals.

Their filters have large taps that nearly cancel, and step by whole blocks, so the largest tap
says little about the delay.
"""

import numpy as np
import pandas as pd

from lfnet.arrays import Ints
from lfnet.series.series import Series

_BEYOND_ORDER = 4


def peak_lags(series: Series, edges: pd.DataFrame, stride: int, order: int) -> Ints:
    """(edges,): the delay, in samples, at which the source best matches the target.

    The match is the correlation of the changes times that of the levels. The first is sharp, and
    the second rules out the delay at which a rise lines up with a fall.
    """
    reach = min(stride * (order + _BEYOND_ORDER), series.positions.max() // 2)
    rows = np.flatnonzero(series.positions >= stride)
    views = np.stack([series.values - series.values.mean(axis=0), np.zeros_like(series.values)])
    views[1, rows] = series.values[rows] - series.values[rows - stride]
    views /= np.linalg.norm(views, axis=1, keepdims=True) + 1e-300
    rows = rows[:: max(stride // 4, 1)]

    lags = np.empty(len(edges), dtype=np.intp)
    for source, places in edges.groupby("source").indices.items():
        targets = [series.agents[name] for name in edges["target"].iloc[places]]
        present = views[:, rows[:, None], np.concatenate(targets)]
        driver, matches = views[..., series.agents[source]], []
        for lag in range(reach + 1):
            past = driver[:, rows - lag] * (series.positions[rows, None] >= lag)
            matches.append((past.swapaxes(1, 2) @ present).prod(axis=0).sum(axis=0))
        starts = np.cumsum([0, *map(len, targets[:-1])])
        lags[places] = np.add.reduceat(np.array(matches), starts, axis=1).argmax(axis=0)
    return lags
