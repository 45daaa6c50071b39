"""Least squares from inner products. Leading axes hold independent problems."""

import numpy as np

from lfnet.arrays import Floats, Ints

# Keeps collinear regressors solvable without moving a well-posed answer.
_RIDGE = 1e-11


def solve_normal(gram: Floats, cross: Floats) -> Floats:
    """Coefficients (..., k, m) from the products `X'X` (..., k, k) and `X'Y` (..., k, m)."""
    ridge = _RIDGE * np.abs(np.einsum("...ii->...i", gram)) + 1e-200
    return np.linalg.solve(gram + ridge[..., None] * np.eye(gram.shape[-1]), cross)


def explained(gram: Floats, cross: Floats) -> Floats:
    """(..., m): the sum of squares of each target that its regressors account for."""
    return np.einsum("...km,...km->...m", cross, solve_normal(gram, cross))


def partial_out(gram: Floats, given: Ints) -> Floats:
    """The products (..., k, k) that remain once the `given` columns are regressed out of all."""
    cross = gram[..., given, :]
    return gram - cross.swapaxes(-1, -2) @ solve_normal(cross[..., given], cross)
