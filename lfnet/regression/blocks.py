"""Least squares, mostly from inner products. Leading axes hold independent problems."""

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


def remove_levels(table: Floats, jumps: Ints) -> tuple[Floats, Floats]:
    """`table` less the mean of each stretch between `jumps`, and those means (stretches, k)."""
    starts = np.concatenate([[0], jumps]).astype(np.intp)
    lengths = np.diff(starts, append=len(table))
    means = np.add.reduceat(table, starts) / lengths[:, None]
    return table - np.repeat(means, lengths, axis=0), means


def least_squares(
    table: Floats, wanted: Floats, jumps: Ints | None = None, *, centred: bool = True
) -> tuple[Floats, Floats]:
    """The coefficients of a (regressors, rows) table, and a level for each stretch between `jumps`.

    Rows with an empty cell are left out. Each stretch needs one that is not.
    """
    rows = np.flatnonzero(~np.isnan(table.sum(axis=0) + wanted))
    both = np.vstack([table, wanted])[:, rows].T
    means: Floats = np.zeros((1, both.shape[1]))
    if centred:
        both, means = remove_levels(both, rows.searchsorted([] if jumps is None else jumps))
    sizes = np.abs(both).max(axis=0)
    both /= (sizes := np.where(sizes > 0, sizes, 1.0))
    products = both.T @ both
    solution = solve_normal(products[:-1, :-1], products[:-1, -1:])[:, 0] * (sizes[-1] / sizes[:-1])
    return solution, means[:, -1] - means[:, :-1] @ solution
