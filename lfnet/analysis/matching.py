"""The delay of a link between smooth signals.

A smooth source holds no evidence on the fine shape of a response, so its impulse response peaks
wherever noise puts it. What the data do fix is the delay at which the two signals match best.
"""

from dataclasses import replace

import numpy as np

from lfnet.analysis.responses import Response
from lfnet.arrays import Floats, Ints
from lfnet.series.lagged import delayed

_SPANS = (1, 2, 4, 8, 16)
_SMOOTH = 0.8  # the correlation of one change with the next. A random walk's is 0
_ALIKE, _COPY = 0.7, 0.95  # correlations from which a match counts, and is a pure delay
_MOST_ROWS, _MOST_LAGS, _BATCHES = 2000, 1000, 8
_REACH = 1.895  # of Student's t for a 90% interval from those batches


def smooth_span(values: Floats, positions: Ints) -> int:
    """The shortest span of samples over which a column's changes persist, or 0 if none does."""
    values, positions = values[-4 * _MOST_ROWS :], positions[-4 * _MOST_ROWS :]
    for span in (span for span in _SPANS if 20 * span < len(values)):
        changes = values[span:] - values[:-span]
        pair = np.array([changes[span:], changes[:-span]])
        pair = pair[:, (positions[2 * span :] >= 2 * span) & ~np.isnan(pair.sum(axis=0))]
        if pair.size:
            pair = (pair - pair.mean()) / (np.abs(pair).max() or 1.0)
            if pair[0] @ pair[1] > _SMOOTH * pair[0] @ pair[0]:
                return span
    return 0


def matched(response: Response, pair: Floats, positions: Ints, span: int, reach: int) -> Response:
    """The response, dated by the best match of (source, target) if they are alike.

    The match is the correlation of the changes over `span`, which is sharp, times that of the
    levels, which keeps a rise from lining up with a fall. The interval is a jackknife's.
    """
    reach = min(reach, int(positions.max()) // 4, _MOST_LAGS)
    pair = pair / np.fmax.reduce(np.abs(pair), axis=1, keepdims=True, initial=1e-300)
    changes = pair - [delayed(each, positions, span) for each in pair]
    rows = np.flatnonzero((positions >= reach + span) & ~np.isnan(changes[1]))
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    if len(rows) < 8 * _BATCHES or reach < 2:
        return response
    levels, sharp = (_correlations(view, rows, reach) for view in (pair, changes))
    sign = np.sign(response.gain)
    if (sign * levels[0]).max() < _ALIKE:
        return response
    lag, *others = map(_summit, (sign * levels).clip(0) * sign * sharp)
    margin, whole = _REACH * np.std(others) * (_BATCHES - 1) ** 0.5, round(lag)
    if not max(margin, 0.5) < lag < reach:  # the match shows no delay
        return response
    return replace(
        response,
        onset=whole if abs(sharp[0, whole]) > _COPY else min(response.onset, whole),
        lag=whole,
        lag_lower=round(float(min(lag - margin, whole)), 2),
        lag_upper=round(float(max(lag + margin, whole)), 2),
    )


def _correlations(pair: Floats, rows: Ints, reach: int) -> Floats:
    """(1 + batches, lags): on all the rows, and then without each batch of them."""
    x, y = pair[0][rows - np.arange(reach + 1)[:, None]], pair[1][rows]
    known = ~np.isnan(x)
    x, y = np.where(known, x, 0), y * known
    starts = np.arange(_BATCHES) * len(rows) // _BATCHES
    parts = (known.astype(float), x, y, x * x, y * y, x * y)
    sums = np.array([np.add.reduceat(part, starts, axis=1).T for part in parts])
    total = sums.sum(axis=1, keepdims=True)
    count, x, y, xx, yy, xy = np.concatenate([total, total - sums], axis=1)
    spreads = (count * xx - x * x) * (count * yy - y * y)
    return (count * xy - x * y) / np.sqrt(spreads.clip(1e-300))


def _summit(values: Floats) -> float:
    """Where a parabola through the highest value and its neighbours peaks."""
    top = int(values.argmax())
    if not 0 < top < len(values) - 1:
        return top
    before, middle, after = values[top - 1 : top + 2].tolist()
    return top + (after - before) / (2 * (2 * middle - before - after) or 1.0)
