"""Fill empty cells from their own column, so that one Gram matrix can serve a whole search."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.series.series import Series


def bridged(series: Series) -> Series:
    """Each empty cell at its expected value, given the nearest filled ones of its own column.

    The rule is the same backwards in time, so it cannot make a signal lead.
    """
    empty = np.isnan(series.values)
    if not empty.any():
        return series
    values = series.values.copy()
    for column in np.flatnonzero(empty.any(axis=0)):
        values[empty[:, column], column] = _expected(values[:, column], series.segments)
    return replace(series, values=values)


def _expected(column: Floats, segments: Ints) -> Floats:
    """The missing values of a first-order autoregression, which is near a line when smooth."""
    missing, known = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
    mean = column[known].mean() if len(known) else 0.0
    within = np.diff(segments[known]) == 0
    changes, steps = np.diff(column[known])[within], np.diff(known)[within]
    if not changes.any():
        return np.full(len(missing), mean)
    nearest = steps <= np.median(steps)
    correlation = 1 - np.mean(changes[nearest] ** 2) / (2 * column[known].var())
    memory = np.clip(correlation, 0, 1 - 1e-9) ** (1 / steps[nearest].mean())
    after = np.searchsorted(known, missing)
    places = np.array([after - 1, after])
    sides = known[places.clip(0, len(known) - 1)]
    exists = (places >= 0) & (places < len(known)) & (segments[sides] == segments[missing])
    pull = memory ** np.abs(sides - missing) * exists
    weights = pull * (1 - pull[::-1] ** 2) / (1 - pull.prod(axis=0) ** 2)
    return mean + (weights * (column[sides] - mean)).sum(axis=0)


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
