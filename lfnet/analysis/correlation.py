"""Prewhitening, and the cross-correlation of a source and its target."""

import math

import numpy as np

from lfnet.analysis.responses import inverted
from lfnet.arrays import Floats, Ints


def prewhitened_correlation(pair: Floats, positions: Ints, lags: Ints) -> tuple[Floats, int]:
    """Box and Jenkins's: both rows of `pair` go through the filter that whitens the first.

    Gives the correlation with the second `lags` later, and the number of rows behind it.
    """
    source, target = filtered(pair, positions, whitening(pair[:1], positions))
    sums = []
    for lag in lags.tolist():
        early, late = (source, target) if lag >= 0 else (target, source)
        within = late * (positions >= abs(lag))
        sums.append(early[: max(len(early) - abs(lag), 0)] @ within[abs(lag) :])
    norm = np.linalg.norm(source) * np.linalg.norm(target) or 1.0
    return np.array(sums) / norm, int(np.count_nonzero(source * target)) or 1


def whitening(values: Floats, positions: Ints, order: int = 8) -> Floats:
    """The taps, from lag 0, of the autoregression that whitens these (columns, rows), by BIC."""
    order = min(order, int(positions.max()) // 4)
    rows = np.flatnonzero(positions >= order)
    lagged = values[:, rows - np.arange(order + 1)[:, None]]
    complete = ~np.isnan(lagged.sum(axis=(0, 1)))
    if complete.sum() < 4 * (order + 1):
        return whitening(values, positions, order // 2) if order else np.ones(1)
    lagged = lagged[..., complete]
    lagged = (lagged - lagged.mean(axis=2, keepdims=True)).swapaxes(0, 1).reshape(order + 1, -1)
    gram, count = lagged @ lagged.T, lagged.shape[1]
    # With the present last, a Cholesky factor holds what each further lag explains of it.
    turned = np.roll(gram / (gram.max() or 1.0), -1, axis=(0, 1)) + 1e-12 * np.eye(order + 1)
    left = np.cumsum(np.linalg.cholesky(turned)[-1, ::-1] ** 2)[::-1]
    size = 1 + int(np.argmin(np.arange(order + 1) * math.log(count) + count * np.log(left)))
    best = inverted(gram[:size, :size])[0]
    return best / best[0]


def filtered(values: Floats, positions: Ints, taps: Floats) -> Floats:
    """(columns, rows): centred and filtered, with 0 where a value is unknown."""
    out = np.array([np.convolve(column, taps)[: len(column)] for column in values])
    known = np.isfinite(out) & (positions >= len(taps) - 1)
    out = np.where(known, out, 0)
    return np.where(known, out - out.sum(1, keepdims=True) / known.sum(1, keepdims=True).clip(1), 0)
