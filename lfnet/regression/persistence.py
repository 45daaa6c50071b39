"""How well a signal remembers its past, and whether it wanders like a random walk."""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask

# Above this autocorrelation, a signal's changes vary less than the signal does.
PERSISTENT = 0.5


def autocorrelation(values: Floats, positions: Ints, lag: int = 1) -> Floats:
    """(columns,): from the mean square change within segments; 0 for a column that never changes.

    Unlike the usual estimate, it is not biased downwards by the ends of a short recording.
    """
    changes, usable = values[lag:] - values[:-lag], positions[lag:] >= lag
    changes[~usable] = 0
    squares = np.einsum("rc,rc->c", changes, changes) / max(usable.sum(), 1)
    moving = squares > 0
    return np.where(moving, 1 - squares / np.where(moving, 2 * values.var(axis=0), 1), 0)


def wanders(values: Floats) -> Mask:
    """Which of these centred (columns, samples) remember their past and move further with time.

    The second test spares a signal that sits still between a few jumps.
    """
    shift, span = 1 + values.shape[1] // 50, max(values.shape[1] // 100, 1)
    memory = np.einsum("ct,ct->c", values[:, shift:], values[:, :-shift])
    found = memory > PERSISTENT * np.einsum("ct,ct->c", values, values)
    if found.any():
        slow = values[found]
        near, far = (
            np.median(np.abs(slow[:, k:] - slow[:, :-k]), axis=1) for k in (span, 4 * span)
        )
        found[found] = far > 1.3 * near
    return found
