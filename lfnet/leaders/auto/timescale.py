"""Choose the stride and the columns to difference, so that one sample is one step of the action."""

import numpy as np

from lfnet.arrays import Floats
from lfnet.core.estimate import Choice
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series

_LEVELS = 0.95
# Above this autocorrelation a signal's changes vary less than the signal does.
_PERSISTENT = 0.5
# The 5% point of the Dickey-Fuller statistic n (1 - autocorrelation).
_UNIT_ROOT = 14
_SMOOTH = 0.8
_FEWEST_BLOCKS = 100
_STRIDES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)


def autocorrelation(series: Series) -> Floats:
    """(columns,): at lag 1, from the mean square change; 0 for a column that never changes."""
    changes = np.diff(series.values, axis=0)[series.positions[1:] > 0]
    variances = series.values.var(axis=0)
    moving = variances > 0
    squares = np.einsum("rc,rc->c", changes, changes) / max(len(changes), 1)
    return np.where(moving, 1 - squares / np.where(moving, 2 * variances, 1), 0)


def choose_sampling(
    series: Series, stride: int | None, difference: bool | None
) -> tuple[Sampling, list[Choice]]:
    """Leave rates alone, difference levels that wander, and average signals that are smooth."""
    correlations = autocorrelation(series)
    persistent = correlations > _PERSISTENT
    bar = np.clip(1 - _UNIT_ROOT / len(series.values), 0.7, _LEVELS)
    levels = bool(persistent.any() and np.median(correlations[persistent]) > bar)
    natural = _smooth_stride(series, persistent) if levels else None
    if stride is None:
        why = "the signals change little from sample to sample" if natural else "every sample tells"
        stride_choice = Choice("stride", natural or 1, why)
    else:
        stride_choice = Choice("stride", stride)
    if difference is None:
        wander = levels and natural is None
        names = tuple(np.array(series.names)[persistent & wander].tolist())
        why = f"{len(names)} of {len(series.names)} columns wander like random walks"
        choice = Choice("difference", wander, why if wander else "no signal is a random walk")
    else:
        names, choice = series.names if difference else (), Choice("difference", difference)
    return Sampling(int(stride_choice.value), names), [stride_choice, choice]


def _smooth_stride(series: Series, columns: np.ndarray) -> int | None:
    strides = [s for s in _STRIDES if s == 1 or len(series.values) // s >= _FEWEST_BLOCKS]
    smoothness = [
        np.median(autocorrelation(Sampling(stride, series.names).apply(series))[columns])
        for stride in strides
    ]
    peak = int(np.argmax(smoothness))
    if smoothness[peak] < _PERSISTENT:
        return None
    falls = (s for s, value in zip(strides[peak:], smoothness[peak:]) if value <= _SMOOTH)
    return next(falls, strides[-1])
