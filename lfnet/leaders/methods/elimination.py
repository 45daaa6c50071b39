"""Free least squares for many sets at once, by eliminating one source's taps at a time.

`gram` (sources * taps, the same) and `cross` (targets, sources * taps) hold each source's taps
together. A tap that the eliminated ones already explain is passed over.
"""

import numpy as np

from lfnet.arrays import Floats
from lfnet.jit import kernel

_DEPENDENT = 1e-12


@kernel
def eliminate(gram: Floats, cross: Floats, place: int, taps: int) -> tuple[Floats, Floats, float]:
    """Regress the source at `place` out of those after it.

    Returns their products, and the fall in half the sum of squared residuals.
    """
    along, fitted, fall = _orthonormal(gram, cross, place, taps)
    return _less(gram[(place + 1) * taps :], along, along), _less(cross, fitted, along), fall


@kernel
def pair_residuals(gram: Floats, cross: Floats, residual: float, taps: int) -> Floats:
    """(sources, sources): the residual with sources `i <= j` added; infinity below the diagonal."""
    sources = len(gram) // taps
    residuals = np.full((sources, sources), np.inf)
    squares = _block_squares(cross, taps)
    small, reach = np.empty((taps, taps)), np.empty((taps, taps))
    for first in range(sources):
        along, fitted, fall = _orthonormal(gram, cross, first, taps)
        residuals[first, first] = residual - fall
        shift = (first + 1) * taps
        # With C the cross products, (C - fitted' along)'(C - fitted' along) needs only this more.
        mixed = np.dot(np.dot(fitted, fitted.T), along) / 2
        for k in range(taps):
            for target in range(len(cross)):
                weight, row = fitted[k, target], cross[target, shift:]
                for column in range(len(row)):
                    mixed[k, column] -= weight * row[column]
        for second in range(first + 1, sources):
            start = second * taps - shift
            for i in range(taps):
                for j in range(taps):
                    product = gram[shift + start + i, shift + start + j]
                    square = squares[second, i, j]
                    for k in range(taps):
                        left, right = along[k, start + i], along[k, start + j]
                        product -= left * right
                        square += left * mixed[k, start + j] + mixed[k, start + i] * right
                    small[i, j], reach[i, j] = product, square
            taken = 0.0
            for i in range(taps):
                if small[i, i] <= _DEPENDENT * abs(gram[shift + start + i, shift + start + i]):
                    continue
                inverse = 1 / small[i, i]
                taken += reach[i, i] * inverse
                for j in range(i + 1, taps):
                    for k in range(j, taps):
                        one, other = small[i, j] * inverse, small[i, k] * inverse
                        small[j, k] -= one * small[i, k]
                        reach[j, k] += (
                            one * (other * reach[i, i] - reach[i, k]) - other * reach[i, j]
                        )
            residuals[first, second] = residual - fall - taken / 2
    return residuals


@kernel
def _orthonormal(
    gram: Floats, cross: Floats, place: int, taps: int
) -> tuple[Floats, Floats, float]:
    """On an orthonormal basis of one source: the later columns (taps, later), the targets (taps,
    targets), and half the targets' squared norm."""
    start, stop = place * taps, (place + 1) * taps
    own, along = np.zeros((taps, taps)), np.zeros((taps, len(gram) - stop))
    fitted, fall = np.zeros((taps, len(cross))), 0.0
    for i in range(taps):
        pivot = gram[start + i, start + i]
        for k in range(i):
            pivot -= own[k, i] ** 2
        if pivot <= _DEPENDENT * abs(gram[start + i, start + i]):
            continue
        scale = 1 / np.sqrt(pivot)
        _reduce(own, i, gram[start + i, start:stop], own, scale)
        _reduce(along, i, gram[start + i, stop:], own, scale)
        _reduce(fitted, i, cross[:, start + i].copy(), own, scale)
        for target in range(len(cross)):
            fall += fitted[i, target] ** 2 / 2
    return along, fitted, fall


@kernel
def _reduce(rows: Floats, i: int, products: Floats, own: Floats, scale: float) -> None:
    """One step of Gram-Schmidt: write row `i` from its products and the rows before it."""
    for column in range(len(products)):
        rows[i, column] = products[column] * scale
    for k in range(i):
        weight = own[k, i] * scale
        for column in range(len(products)):
            rows[i, column] -= weight * rows[k, column]


@kernel
def _less(matrix: Floats, left: Floats, right: Floats) -> Floats:
    """The last columns of `matrix`, less `left' right`."""
    out = np.dot(left.T, right)
    for i in range(len(matrix)):
        row = matrix[i, matrix.shape[1] - right.shape[1] :]
        for j in range(len(row)):
            out[i, j] = row[j] - out[i, j]
    return out


@kernel
def _block_squares(cross: Floats, taps: int) -> Floats:
    """(sources, taps, taps): the diagonal blocks of `cross' cross`."""
    columns = cross.T.copy()
    squares = np.empty((len(columns) // taps, taps, taps))
    for source in range(len(squares)):
        for i in range(taps):
            for j in range(taps):
                total = 0.0
                for target in range(len(cross)):
                    total += columns[source * taps + i, target] * columns[source * taps + j, target]
                squares[source, i, j] = total
    return squares
