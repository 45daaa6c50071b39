"""Which of an equation's jumps are events."""

import numpy as np

from lfnet.arrays import Mask
from lfnet.regression.bic import naming_price
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.fitted import SMALL_SHARE

# A jump of this many standard deviations of the noise is an event, however near the end it comes.
_LARGE = 2.0
_FEW = 5


def minor_jumps(draft: Draft) -> Mask:
    """Which jumps are small, brief or doubtful. A new level at the start of a run is left out."""
    runs, rows = draft.space.prepared.sampled.runs, draft.steps
    if not len(rows):
        return np.zeros(0, dtype=bool)
    sizes = np.square(draft.plain.coefficients[-len(rows) :]).sum(axis=1)
    statistics = draft.jump_statistics()
    small = (statistics < SMALL_SHARE * len(draft.rows)) & (sizes < _LARGE**2)
    # The more signals a table has, the more jumps chance gives it.
    small |= statistics - [*draft.jumps.values()] < naming_price(len(draft.space.agents) / _FEW)
    return (small | ~draft.lasting)[runs[rows] == runs[rows - 1]]
