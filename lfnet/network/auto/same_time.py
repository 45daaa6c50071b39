"""Pairs whose residuals move together within one sample. Such a link has no direction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lfnet.arrays import Floats
from lfnet.core.links import LINK_COLUMNS
from lfnet.network.auto.kernels import NOISE_FLOOR
from lfnet.network.auto.criterion import K
from lfnet.series.series import Series

_MOST_NEIGHBOURS = 30


@dataclass(frozen=True, eq=False)
class SameTime:
    """Symmetric tables over agents.

    evidence: the likelihood ratio statistic less its price; a link is where it is positive.
    strength: the size of the partial correlation.
    """

    evidence: Floats
    strength: Floats

    @classmethod
    def of(cls, residuals: Floats, series: Series) -> Self:
        """`residuals` is (columns, samples), standardised, and NaN where there is none."""
        known = ~np.isnan(residuals)
        residuals = np.where(known, residuals, 0.0)
        rows = known.astype(float) @ known.T.astype(float)
        # Where a fit is exact, the floor keeps rounding errors from correlating.
        spreads = np.sqrt((residuals**2).sum(axis=1) + 1e3 * NOISE_FLOOR * rows.diagonal())
        correlations = residuals @ residuals.T / np.outer(spreads, spreads)
        np.fill_diagonal(correlations, 1.0)
        rows = np.maximum(rows, 2.0)
        shares = _direct_shares(correlations, rows)
        members = np.array(series.owners) == np.array(list(series.agents))[:, None]
        members = members.astype(float)
        net = -(rows - 3) * np.log1p(-shares) - np.log(rows)
        evidence = members @ net @ members.T - 2 * np.log(max((len(members) - 1) / 2, 1))
        np.fill_diagonal(evidence, -np.inf)
        widths = members.sum(axis=1)
        return cls(
            evidence, np.sqrt(members @ shares @ members.T / np.maximum.outer(widths, widths))
        )

    def table(self, names: list[str]) -> pd.DataFrame:
        """Each pair once, in alphabetical order, strongest first."""
        rows = [
            (names[one], names[other], self.strength[one, other], 0)
            for one, other in np.argwhere(self.evidence > 0).tolist()
            if names[one] < names[other]
        ]
        return pd.DataFrame(sorted(rows, key=lambda row: -row[2]), columns=LINK_COLUMNS)


def _direct_shares(correlations: Floats, rows: Floats) -> Floats:
    """Squared partial correlations, given each column's closest neighbours.

    None may exceed the plain one: two causes of one effect correlate only once it is given.
    """
    plain = np.minimum(correlations**2, 1 - 1e-9)
    np.fill_diagonal(plain, 0.0)
    partial = np.empty_like(plain)
    for column, row in enumerate(plain):
        close = np.flatnonzero(row * rows[column] > K["st"] * np.log(rows[column]))
        most = min(K["cap"], int(rows[column, column]) // 8)
        close = close[np.argsort(-row[close])[:most]]
        given = correlations[close]
        inverse = np.linalg.inv(given[:, close] + 1e-6 * np.eye(len(close)))
        weights = inverse @ given
        unexplained = np.maximum(1 - np.einsum("kc,kc->c", weights, given), 1e-9)
        cross = correlations[column] - given[:, column] @ weights
        partial[column] = cross**2 / (unexplained * unexplained[column])
        added = weights[:, column] ** 2 / inverse.diagonal()
        partial[column, close] = added / (added + unexplained[column])
    return np.minimum((partial + partial.T) / 2, plain)
