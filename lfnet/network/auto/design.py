"""The standardised, lagged form of a series that the search works on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.network.auto.kernels import Regressors
from lfnet.series.lagged import LaggedProducts
from lfnet.series.series import Series


@dataclass(frozen=True, eq=False)
class Design:
    """Every column at lags 0 to `depth`, over `rows`. `empty` is (columns, samples).

    An empty cell holds its column's last value, so that a candidate can be tried on all rows.
    """

    regressors: Regressors
    rows: Ints
    depth: int
    empty: np.ndarray

    @classmethod
    def of(cls, series: Series, depth: int) -> Self:
        empty = np.isnan(series.values)
        values = standardised(series.values)
        rows = np.flatnonzero(series.positions >= depth)
        widths = np.array([len(columns) for columns in series.agents.values()])
        layout = [
            (agent, column, lag)
            for agent, columns in enumerate(series.agents.values())
            for lag in range(depth + 1)
            for column in columns
        ]
        owners, columns, lags = np.array(layout).T.copy()
        everything = np.arange(values.shape[1])
        gram = LaggedProducts(values, rows, depth, centre=False).block(everything, everything)
        gram = gram.reshape(len(lags), len(lags))
        places = columns * (depth + 1) + lags
        if (np.diff(places) != 1).any():
            gram = gram[np.ix_(places, places)]
        by_column = np.ascontiguousarray(values.T)
        totals = np.zeros((len(by_column), len(values) + 1))
        np.cumsum(by_column, axis=1, out=totals[:, 1:])
        starts = (np.cumsum(widths) - widths) * (depth + 1)
        regressors = Regressors(
            np.ascontiguousarray(gram), by_column, totals, owners, columns, lags, starts, widths
        )
        return cls(regressors, rows, depth, empty.T)

    def complete(self, chosen: Ints) -> np.ndarray:
        """Which of `rows` have no empty cell among the `chosen` lagged columns."""
        columns, lags = self.regressors.columns[chosen], self.regressors.lags[chosen]
        return ~self.empty[columns[:, None], self.rows - lags[:, None]].any(axis=0)


def standardised(values: Floats) -> Floats:
    """Columns of mean 0 and variance 1, with each empty cell given the last value before it."""
    empty = np.isnan(values)
    mean, spread = (np.nanmean, np.nanstd) if empty.any() else (np.mean, np.std)
    spreads = spread(values, axis=0)
    values = (values - mean(values, axis=0)) / np.where(spreads > 0, spreads, 1.0)
    if empty.any():
        latest = np.maximum.accumulate(np.where(empty, 0, np.arange(len(values))[:, None]))
        values = np.nan_to_num(np.take_along_axis(values, latest, axis=0))
    return values
