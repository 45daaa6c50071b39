"""Regress the terms that every equation has, such as cycles and controls, out of the columns."""

from collections.abc import Sequence

import numpy as np

from lfnet.arrays import Floats
from lfnet.regression.blocks import solve_normal
from lfnet.regression.terms import Term, table_of
from lfnet.series.series import Series


class Baseline:
    """An orthonormal `basis` (directions, rows) of a constant and some terms of a series."""

    def __init__(self, series: Series, terms: Sequence[Term]) -> None:
        self.terms = tuple(terms)
        table = np.vstack([np.ones(len(series.values)), table_of(self.terms, series)])
        table = np.where(np.isnan(table), np.nanmean(table, axis=1, keepdims=True), table)
        sizes, axes = np.linalg.eigh(table @ table.T)
        kept = sizes > 1e-7 * len(series.values)
        self.basis: Floats = (axes[:, kept] / np.sqrt(sizes[kept])).T @ table

    def removed(self, table: Floats) -> Floats:
        """What the terms leave of a (columns, rows) table, fitted to the cells that it has."""
        weights = table @ self.basis.T
        for column in np.flatnonzero(np.isnan(weights[:, 0])):
            empty = np.isnan(table[column])
            missing = self.basis[:, empty]
            gram = (1 + 1e-6) * np.eye(len(missing)) - missing @ missing.T
            cross = self.basis @ np.where(empty, 0, table[column])
            weights[column] = solve_normal(gram, cross[:, None])[:, 0]
        return table - weights @ self.basis
