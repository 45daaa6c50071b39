"""The simplest way to fill empty cells."""

from itertools import pairwise

import numpy as np

from lfnet.arrays import Floats
from lfnet.series.series import Series


def interpolated(series: Series) -> Floats:
    """The values with straight lines across empty cells, within each segment."""
    values = series.values.copy()
    given = ~np.isnan(values)
    means = np.nansum(values, axis=0) / np.maximum(given.sum(axis=0), 1)
    for start, stop in pairwise([*np.flatnonzero(series.positions == 0), len(values)]):
        part, known = values[start:stop], given[start:stop]
        for column in np.flatnonzero(~known.all(axis=0)):
            rows, gaps = np.flatnonzero(known[:, column]), np.flatnonzero(~known[:, column])
            line = np.interp(gaps, rows, part[rows, column]) if len(rows) else means[column]
            part[gaps, column] = line
    return values
