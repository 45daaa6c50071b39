"""Pairs whose residuals move together within one sample. Such a link has no direction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import minimum_spanning_tree

from lfnet.arrays import Floats
from lfnet.network.auto.kernels import NOISE_FLOOR
from lfnet.regression.links import LINK_COLUMNS
from lfnet.series.series import Series

_MOST_NEIGHBOURS = 30
# Evidence beyond doubt.
_PLAINLY = 10.0


@dataclass(frozen=True, eq=False)
class SameTime:
    """Symmetric tables over agents.

    evidence: the likelihood ratio statistic less its price; a link is where it is positive.
    statistics: the statistic itself.
    strength: the size of the plain correlation.
    """

    evidence: Floats
    statistics: Floats
    strength: Floats

    @classmethod
    def of(cls, residuals: Floats, series: Series) -> Self:
        """`residuals` is (columns, samples), standardised, and NaN where there is none."""
        rows = _products(np.isfinite(residuals).astype(float))
        products = _products(np.nan_to_num(residuals))
        # Where a fit is exact, the floor keeps rounding errors from correlating.
        spreads = np.sqrt(products.diagonal() + 1e3 * NOISE_FLOOR * rows.diagonal())
        correlations = products / np.outer(spreads, spreads)
        np.fill_diagonal(correlations, 1.0)
        rows = np.maximum(rows, 3.0)
        members = np.equal.outer(list(series.agents), series.owners).astype(float)
        shares = np.minimum(correlations**2, 1 - 1e-9)
        np.fill_diagonal(shares, 0.0)
        plain = _evidence(shares, rows, members)
        # Two causes of one effect correlate only once it is given, so the plain share is a cap.
        direct = np.minimum(_partial_shares(correlations, shares, rows), shares)
        widths = members.sum(axis=1)
        strength = np.sqrt(members @ shares @ members.T / np.maximum.outer(widths, widths))
        statistics = members @ (rows * direct) @ members.T
        return cls(_connected(_evidence(direct, rows, members), plain), statistics, strength)

    def table(self, names: list[str]) -> pd.DataFrame:
        """Each pair once, in alphabetical order, strongest first."""
        rows = [
            (names[one], names[other], self.strength[one, other], 0, "linear")
            for one, other in np.argwhere(self.evidence > 0).tolist()
            if names[one] < names[other]
        ]
        return pd.DataFrame(sorted(rows, key=lambda row: -row[2]), columns=LINK_COLUMNS)


def _products(table: Floats) -> Floats:
    return table @ table.T


def _evidence(shares: Floats, rows: Floats, members: Floats) -> Floats:
    """From squared correlations of columns to evidence for pairs of agents.

    The price of naming a pair follows a step-up rule, as for a false discovery rate: the more
    pairs pass, the less each pays.
    """
    gains = members @ (-(rows - 3) * np.log1p(-shares) - np.log(rows)) @ members.T
    ranked = np.sort(gains[np.tri(len(gains), k=-1, dtype=bool)])[::-1]
    prices = 2 * np.log(np.maximum(len(ranked) / (3 * np.arange(1, len(ranked) + 1)), 1))
    np.fill_diagonal(gains, -np.inf)
    return gains - prices[ranked > prices].min(initial=prices[0])


def _connected(direct: Floats, plain: Floats) -> Floats:
    """`direct`, with the fewest links added to join up the agents that plainly move together.

    Among many views of one hidden signal, no single pair stands out once the rest are given.
    """
    lengths = np.where(direct > 0, 1.0, (plain > _PLAINLY) * (1 + 1 / np.maximum(plain, _PLAINLY)))
    tree = minimum_spanning_tree(lengths).toarray() > 0
    return np.where(tree | tree.T, np.maximum(direct, 1e-6), direct)


def _partial_shares(correlations: Floats, plain: Floats, rows: Floats) -> Floats:
    """Squared partial correlations of each column with the rest, given its closest neighbours."""
    partial = np.empty_like(plain)
    for column, row in enumerate(plain):
        close = np.flatnonzero(row * rows[column] > np.log(rows[column]))
        most = min(_MOST_NEIGHBOURS, int(rows[column, column]) // 8)
        close = close[np.argsort(-row[close])[:most]]
        given = correlations[close]
        inverse = np.linalg.inv(given[:, close] + 1e-6 * np.eye(len(close)))
        weights = inverse @ given
        unexplained = np.maximum(1 - np.einsum("kc,kc->c", weights, given), 1e-9)
        cross = correlations[column] - given[:, column] @ weights
        partial[column] = cross**2 / (unexplained * unexplained[column])
        added = weights[:, column] ** 2 / inverse.diagonal()
        partial[column, close] = added / (added + unexplained[column])
    return (partial + partial.T) / 2
