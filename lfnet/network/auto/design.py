"""The standardised, lagged form of a series that the search works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.network.auto.kernels import Regressors
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.series.series import Series

# Their Gram matrix takes 2 GB.
MOST_LAGGED_COLUMNS = 16_000


@dataclass(frozen=True, eq=False)
class Design:
    """Every column at lags 0 to `depth`, over `rows`. That is the `order`, and at least 1."""

    series: Series
    signals: Signals
    regressors: Regressors
    rows: Ints
    order: int
    depth: int

    @classmethod
    def of(cls, series: Series, signals: Signals, order: int) -> Self:
        agents, depth = list(series.agents.values()), max(order, 1)
        if (count := len(series.names) * (depth + 1)) > MOST_LAGGED_COLUMNS:
            raise InputError(
                f"{len(series.names):,} signals at order {order} make {count:,} lagged columns "
                f"and the limit is {MOST_LAGGED_COLUMNS:,}; give fewer signals or a lower order"
            )
        layout = [
            (agent, column, lag)
            for agent, columns in enumerate(agents)
            for lag in range(depth + 1)
            for column in columns
        ]
        owners, columns, lags = np.array(layout).T.copy()
        widths = np.array([len(columns) for columns in agents])
        starts = (np.cumsum(widths) - widths) * (depth + 1)
        gram = Products(signals, depth, centred=False).matrix(columns, lags)
        values = signals.by_column
        totals = np.zeros((len(values), len(series.values) + 1))
        np.cumsum(values, axis=1, out=totals[:, 1:])
        regressors = Regressors(gram, values, totals, owners, columns, lags, starts, widths)
        return cls(series, signals, regressors, signals.rows(depth), order, depth)

    def present(self, agent: int, lags: int = 1) -> Ints:
        """The numbers of an agent's lagged columns, for its first `lags` lags from 0."""
        return self.regressors.starts[agent] + np.arange(lags * self.regressors.widths[agent])

    def centred(self, chosen: Ints) -> Floats:
        """The products of the `chosen` lagged columns, with their means removed."""
        means = self._means[chosen]
        products = self.regressors.gram[chosen[:, None], chosen]
        return products - len(self.rows) * np.outer(means, means)

    @cached_property
    def _means(self) -> Floats:
        data = self.regressors
        weights = np.zeros((self.depth + 1, data.values.shape[1]))
        for lag, row in enumerate(weights):
            row[self.rows - lag] = 1 / len(self.rows)
        return (weights @ data.values.T)[data.lags, data.columns]
