"""Find slow trends: a line, and cosines up to a degree that the BIC chooses.

A column's own past is allowed for, so that a random walk has no trend. Steps compete with the
trend, so that an event stays an event.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.regression import bic
from lfnet.regression.conditioning.baseline import Baseline
from lfnet.regression.conditioning.misfits import OWN_LAGS, nested_misfits
from lfnet.regression.persistence import PERSISTENT, autocorrelation
from lfnet.regression.terms import Trend, table_of
from lfnet.series.series import Series

_HIGHEST_DEGREE, _ROWS_A_DEGREE = 16, 20
# Persistent noise seems to have a trend more often than the BIC allows.
_CAUTION = 2.0
# A curved trend gets this many degrees more than pay, so that no wiggle is left to pass for a jump.
_SPARE_DEGREES = 2
_MOST_STEPS, _MOST_STEP_SEARCHES = 12, 100


@dataclass(frozen=True, eq=False)
class Trends:
    """degrees: (columns,). paths, steps: (columns, rows), each one's trend and its sudden part."""

    degrees: Ints
    paths: Floats
    steps: Floats

    @classmethod
    def none(cls, table: Floats) -> Self:
        return cls(np.zeros(len(table), np.intp), *[np.broadcast_to(0.0, table.shape)] * 2)

    @classmethod
    def of(cls, table: Floats, series: Series, baseline: Baseline) -> Self:
        """Of a (columns, rows) table that `baseline` has been removed from."""
        shortest = int(np.bincount(series.runs)[series.runs].min())
        highest = min(_HIGHEST_DEGREE, shortest // _ROWS_A_DEGREE)
        rows = np.flatnonzero(series.positions >= OWN_LAGS)
        if highest < 1 or len(rows) < _ROWS_A_DEGREE * highest / 2:
            return cls.none(table)
        shapes = baseline.removed(table_of(trend_terms(series, highest), series))
        sizes = np.r_[0, len(np.unique(series.runs)) * np.arange(2, highest + 2) - 1]
        misfits = nested_misfits(table, shapes, rows)[:, sizes]
        degrees = _degrees(misfits, sizes, _CAUTION * np.log(len(rows)))
        # Where many columns have a curved trend, it takes no caution to believe in another.
        if (degrees > 1).sum() >= max(2, len(degrees) / 3):
            degrees = _degrees(misfits, sizes, np.log(len(rows)))
        found = cls(degrees, np.zeros(table.shape), np.zeros(table.shape))
        # A slow column may have steps and no trend.
        slow = autocorrelation(table.T, series.positions) > PERSISTENT
        slow &= slow.sum() <= _MOST_STEP_SEARCHES
        for column in np.flatnonzero(slow | (found.degrees > 0)):
            values, degree = table[column], found.degrees[column]
            rivals = []
            for tried in {0, min(degree, 1), degree}:
                gain, steps = _paying_steps(values, shapes[: sizes[tried]], rows)
                cost = misfits[column, tried] + sizes[tried] * np.log(len(rows)) - gain
                rivals.append((cost, tried, steps))
            _, degree, steps = min(rivals, key=lambda rival: rival[:2])
            degree = min(degree + _SPARE_DEGREES * (degree > 1), highest)
            design = np.vstack([shapes[: sizes[degree]], steps])
            parts = np.linalg.lstsq(design @ design.T, design @ values)[0][:, None] * design
            found.degrees[column] = degree
            found.paths[column] = parts[: sizes[degree]].sum(axis=0)
            found.steps[column] = parts[sizes[degree] :].sum(axis=0)
        return found


def trend_terms(series: Series, degree: int) -> list[Trend]:
    """Each run has a level and a trend of its own. Lower degrees come first."""
    if degree == 0:
        return []
    runs = np.split(series.ticks, np.flatnonzero(np.diff(series.runs)) + 1)
    spans = [(float(ticks.min()), float(ticks.max())) for ticks in runs]
    return [Trend(*span, each) for each in range(degree + 1) for span in spans][1:]


def _degrees(misfits: Floats, sizes: Ints, price: float) -> Ints:
    """(columns,): the best, at this `price` a coefficient. A line is cheaper than a curve."""
    costs = misfits + price * sizes
    costs[:, 1:] += bic.naming_price(len(misfits)) - price / 2
    costs[:, 2:] += price
    return costs.argmin(axis=1)


def _paying_steps(values: Floats, shapes: Floats, rows: Ints) -> tuple[float, Floats]:
    """What steps gain beyond their price, given the column's own past, and those steps."""
    if not len(steps := _steps(values, shapes)):
        return 0.0, steps
    misfits = nested_misfits(values[None], np.vstack([shapes, steps]), rows)[0, len(shapes) :]
    gains = misfits[0] - misfits - bic.jump_price(len(rows)) * np.arange(len(misfits))
    return float(gains.max()), steps[: gains.argmax()]


def _steps(values: Floats, shapes: Floats) -> Floats:
    """(steps, rows): centred unit steps that add most to the `shapes`, one after another."""
    rows = len(values)
    basis = np.linalg.qr(np.vstack([np.ones(rows), shapes]).T)[0].T
    left = values - basis @ values @ basis
    lengths = np.arange(1, rows + 1) - np.square(basis.cumsum(axis=1)).sum(axis=0)
    places: list[int] = []
    while len(places) < _MOST_STEPS:
        falls = np.square(left.cumsum()) / np.maximum(lengths, 0.1)
        if rows * falls.max() <= bic.jump_price(rows) * (left @ left + 1e-9 * rows):
            break
        places.append(int(falls.argmax()))
        step = (np.arange(rows) <= places[-1]).astype(float)
        step -= basis @ step @ basis
        step /= np.linalg.norm(step)
        basis, left = np.vstack([basis, step]), left - (step @ left) * step
        lengths -= np.square(step.cumsum())
    steps = np.arange(rows) > np.array(places)[:, None]
    return steps - steps.mean(axis=1, keepdims=True)
