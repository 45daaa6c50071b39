"""Where jumps are looked for: everywhere, or in a long recording coarsely and then finely."""

import numpy as np

from lfnet.arrays import Ints
from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import SPACING, Target

# A grid of about this many places finds a jump, and a finer search near it then places it.
_GRID = 512
_SHARPEST_CHANGES = 128


def first_places(design: Design, agent: int, rows: Ints, joins: Ints) -> Ints:
    """A grid over `rows`, the `joins`, and the sharpest changes, where a pulse would show."""
    stop = len(rows) - SPACING + 1
    grid = np.arange(0, stop, _grid_step(rows))
    if len(grid) == stop:
        return grid
    columns = design.regressors.columns[design.present(agent)]
    changes = np.abs(np.diff(design.regressors.values[columns])).sum(axis=0)[rows[:stop] - 1]
    sharpest = np.argpartition(changes, -_SHARPEST_CHANGES)[-_SHARPEST_CHANGES:]
    return np.unique(np.concatenate([grid, joins, sharpest]))


def finer_places(target: Target, jumps: Ints) -> Ints | None:
    """The target's places and every row near one of `jumps`, or None if they are all there."""
    step = _grid_step(target.rows)
    if step == 1:
        return None

    def around(reach: int) -> Ints:
        near = jumps[:, None] + np.arange(-reach, reach + 1)
        return near.clip(0, len(target.rows) - SPACING)

    if np.isin(around(step), target.places).all():
        return None
    return np.union1d(target.places, around(4 * step))


def _grid_step(rows: Ints) -> int:
    return max(len(rows) // _GRID, 1)
