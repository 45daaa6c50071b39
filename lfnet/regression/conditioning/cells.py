"""Find what is not a measurement of the process: stuck sensors, counters' resets and outliers."""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.whitening import autoregression
from lfnet.series.series import Series

Stretch = tuple[int, int, int]  # column, first row, stop

# A value is stuck if it lasts this many times as long as the column's values usually do.
_STUCK = 20
_FEWEST_INCREMENTS, _MOST_RESETS, _PROPORTIONAL = 20, 0.06, 0.8
# An outlier lies this many robust standard deviations from its neighbours. Where more than this
# share of the cells do, they are the column's nature.
_FAR, _MOST_OUTLIERS = 6.0, 0.02
_NEIGHBOURHOOD, _ANSWER_WITHIN = 15, 10


def stuck_stretches(series: Series) -> list[Stretch]:
    """Long repeats of one value. At the column's lowest or highest, they are a real state."""
    stretches = []
    changed = np.diff(series.by_column, prepend=np.nan) != 0
    for column in np.flatnonzero((~changed).sum(axis=1) >= _STUCK).tolist():
        values, starts = series.by_column[column], np.flatnonzero(changed[column])
        lengths, held = np.diff(starts, append=len(values)), values[starts]
        usual = np.quantile(lengths[~np.isnan(held)], 0.9)
        inside = (np.nanmin(values) < held) & (held < np.nanmax(values))
        for at in np.flatnonzero(inside & (lengths > _STUCK * usual)).tolist():
            stretches.append((column, int(starts[at]) + 1, int(starts[at] + lengths[at])))
    return stretches


def counters(series: Series) -> Mask:
    """(columns,): which only ever move one way, but for a few large falls back towards a start.

    A decay between bursts does that too, but its steps are in proportion to its level.
    """
    within = series.positions[1:] > 0
    changes = np.diff(series.by_column)[:, within]
    rises, falls = (changes > 0).sum(axis=1), (changes < 0).sum(axis=1)
    most = np.maximum(rises, falls)
    found = (most >= _FEWEST_INCREMENTS) & (np.minimum(rises, falls) <= _MOST_RESETS * most)
    for column in np.flatnonzero(found):
        signed = changes[column] * np.sign(rises[column] - falls[column])
        steps, resets = signed[signed > 0], -signed[signed < 0]
        if len(resets):
            levels = series.by_column[column, 1:][within][signed > 0]
            with np.errstate(all="ignore"):  # steps that are all alike have no correlation
                decays = abs(np.corrcoef(steps, levels)[0, 1]) > _PROPORTIONAL
            found[column] = np.median(resets) > 10 * np.median(steps) and not decays
    return found


def outliers(table: Floats, positions: Ints) -> list[Stretch]:
    """Cells of a (columns, rows) table that stand far from their neighbours, unanswered.

    A spike that its own column or another one responds to is the signal.
    """
    spikes = _spikes(table)
    if not spikes:
        return []
    surprises = np.abs(autoregression(table, positions, 1)[1])
    surprises /= (
        1.48 * np.median(surprises, axis=1, keepdims=True)
        + 0.1 * surprises.mean(axis=1, keepdims=True)
        + 1e-12
    )
    return [
        (column, row, row + 1)
        for column, rows in spikes.items()
        if not _answered(surprises, column, rows)
        for row in rows.tolist()
    ]


def _spikes(table: Floats) -> dict[int, Ints]:
    """The rows, by column, that lie far from the median of the five around them."""
    steps, rows = np.abs(np.diff(table)), table.shape[1]
    found: dict[int, Ints] = {}
    if rows < 2 * _NEIGHBOURHOOD:
        return found
    # For Gaussian noise, the median step is about one standard deviation.
    usual = np.median(steps[:, :: 1 + rows // 500], axis=1)
    for column in np.flatnonzero((usual > 0) & (steps.max(axis=1) > _FAR * usual)).tolist():
        steep = np.flatnonzero(steps[column] > _FAR * usual[column])
        tried = np.union1d(steep, steep + 1)
        five = (tried[:, None] - 2).clip(0, rows - 5) + np.arange(5)
        near = (tried[:, None] - _NEIGHBOURHOOD).clip(0, rows - 2 * _NEIGHBOURHOOD)
        local = np.median(steps[column, near + np.arange(2 * _NEIGHBOURHOOD - 1)], axis=1)
        around = table[column, five]
        middle = np.median(around, axis=1)
        # A decay after a spike, or a steep slope, spreads the other neighbours too.
        spread = np.sort(np.abs(around - middle[:, None]), axis=1)[:, 2]
        scale = np.maximum(np.maximum(local, usual[column]), spread)
        far = tried[np.abs(table[column, tried] - middle) > _FAR * scale]
        if 0 < len(far) <= max(_MOST_OUTLIERS * rows, 1):
            found[column] = far
    return found


def _answered(surprises: Floats, column: int, rows: Ints) -> bool:
    """Whether another column is surprised at one distance from most of these rows."""
    rows = rows[:: 1 + len(rows) // 30]
    distances = np.arange(-_ANSWER_WITHIN, _ANSWER_WITHIN + 1)
    around = surprises[:, (rows[:, None] + distances).clip(0, surprises.shape[1] - 1)]
    typical = np.sort(around, axis=1)[:, (len(rows) - 1) // 2]
    typical[column] = 0
    return bool(typical.max() > max(_FAR / len(rows) ** 0.5, 2.5))
