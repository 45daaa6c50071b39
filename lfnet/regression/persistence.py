"""How well a signal remembers its past, and whether it wanders like a random walk."""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask

# Above this autocorrelation, a signal's changes vary less than the signal does.
PERSISTENT = 0.5
_LONGER, _FURTHER = 4, 1.55
# Levels have an autocorrelation of 0.95 or more. In a short table it looks lower, and the bar is
# the 5% point of the Dickey-Fuller statistic, n (1 - autocorrelation).
_LEVELS, _UNIT_ROOT = (0.7, 0.95), 14


def autocorrelation(values: Floats, positions: Ints, lag: int = 1) -> Floats:
    """(columns,): from the mean square change within segments; 0 for a column that never changes.

    Unlike the usual estimate, it is not biased downwards by the ends of a short recording.
    """
    changes, usable = values[lag:] - values[:-lag], positions[lag:] >= lag
    changes[~usable] = 0
    squares = np.einsum("rc,rc->c", changes, changes) / max(usable.sum(), 1)
    moving = squares > 0
    return np.where(moving, 1 - squares / np.where(moving, 2 * values.var(axis=0), 1), 0)


def wanders(values: Floats, positions: Ints) -> Mask:
    """(columns,): which do not return to a level, as random walks do not.

    A random walk typically moves twice as far in four times as long, and a signal that sits still
    between jumps does not. That is judged on all persistent columns, since one says little.
    """
    memories = autocorrelation(values, positions)
    persistent = np.minimum(memories, autocorrelation(values, positions, _LONGER)) > PERSISTENT
    length = 2 * int(np.median(positions)) + 1
    span = max(length // 100, 1)
    rows = np.flatnonzero(positions >= _LONGER * span)[::span]
    if not (persistent.any() and len(rows)):
        return np.zeros_like(persistent)
    slow = values[:, persistent]
    near, far = (
        np.median(np.abs(slow[rows] - slow[rows - lag]), axis=0) for lag in (span, _LONGER * span)
    )
    unit_root = np.median(memories[persistent]) > np.clip(1 - _UNIT_ROOT / len(values), *_LEVELS)
    return persistent & bool(unit_root and np.median(far / (near + 1e-300)) > _FURTHER)
