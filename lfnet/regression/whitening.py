"""Standardising, prewhitening and winsorising. Tables are (columns, rows)."""

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.regression.blocks import solve_normal

_CHUNK_CELLS = 2**18
# The share of values that winsorising draws in.
_TAIL = 0.02


def spreads_of(table: Floats, *, centred: bool = True) -> Floats:
    """(columns,): standard deviations without empty cells, whatever the units; 1 for none."""
    sizes = np.fmax.reduce(np.abs(table), axis=1, initial=1e-300)
    scaled, known = table / sizes[:, None], ~np.isnan(table)
    counts = np.maximum(known.sum(axis=1), 1)
    scaled -= centred * (scaled.sum(axis=1, where=known) / counts)[:, None]
    spreads = np.sqrt(np.square(scaled).sum(axis=1, where=known) / counts)
    return np.where(spreads > 1e-13, spreads * sizes, 1.0)


def autoregression(table: Floats, positions: Ints, order: int) -> tuple[Floats, Floats]:
    """Each column's coefficients on its own past (columns, order), and its residuals.

    The residuals are 0 on the rows that have too short a past.
    """
    coefficients, residuals = np.zeros((len(table), order)), np.zeros(table.shape)
    rows = np.flatnonzero(positions >= order)
    if not len(rows):
        return coefficients, residuals
    whole, step = len(rows) == len(positions) - order, 1 + _CHUNK_CELLS // len(rows)
    for first in range(0, len(table), step):
        part = table[first : first + step]
        lags = [part[:, order - k : len(positions) - k] for k in range(order + 1)]
        lagged = np.stack(lags, axis=1)
        lagged = lagged if whole else lagged[..., rows - order]
        lagged -= lagged.mean(axis=2, keepdims=True)
        gram = lagged @ lagged.swapaxes(1, 2)
        taps = solve_normal(gram[:, 1:, 1:], gram[:, 1:, :1]).swapaxes(1, 2)
        coefficients[first : first + step] = taps[:, 0]
        residuals[first : first + step, rows] = lagged[:, 0] - (taps @ lagged[:, 1:])[:, 0]
    return coefficients, residuals


def innovations(table: Floats, positions: Ints, order: int = 2) -> Floats:
    """What `order` lags of its own past leave of each standardised column, with unit variance."""
    residuals = autoregression(table, positions, order)[1]
    return residuals / (residuals.std(axis=1, keepdims=True) + 1e-6)


def winsorised(table: Floats) -> Floats:
    """The most extreme values of each centred column drawn in, so that no few rows dominate."""
    place = max(table.shape[1] - 1 - int(_TAIL * table.shape[1]), 0)
    limit = np.partition(np.abs(table), place, axis=1)[:, place, None]
    return np.where(limit > 0, table.clip(-limit, limit), table)


def tamed(table: Floats) -> Floats:
    """Winsorised, centred and of unit variance. Zeros, which stand for no value, stay zero."""
    table, known = winsorised(table), table != 0
    table -= known * (table.sum(axis=1) / known.sum(axis=1).clip(1))[:, None]
    return table / (table.std(axis=1, keepdims=True) + 1e-12)
