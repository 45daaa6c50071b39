"""The standardised, lagged form of a series that the search works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import InputError
from lfnet.network.auto.kernels import Regressors
from lfnet.series.lagged import LaggedProducts
from lfnet.series.series import Series

# Their Gram matrix takes 2 GB.
MOST_LAGGED_COLUMNS = 16_000
_SLAB_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class Signals:
    """A series with columns of mean 0 and variance 1, which are `(raw - means) / spreads`.

    values: (columns, samples). An empty cell holds the last value before it, so that a candidate
        can be tried on every row; a chosen link is fitted on complete rows only.
    totals: (columns, samples + 1), the running sums of `values`.
    """

    series: Series
    values: Floats
    totals: Floats
    empty: Mask
    means: Floats
    spreads: Floats

    @classmethod
    def of(cls, series: Series) -> Self:
        values = np.array(series.values.T, order="C")
        empty = np.isnan(values)
        counts = np.maximum((~empty).sum(axis=1), 1)
        values[empty] = 0.0
        means = values.sum(axis=1) / counts
        values -= means[:, None]
        values[empty] = 0.0
        spreads = np.sqrt(np.einsum("ct,ct->c", values, values) / counts)
        spreads[spreads == 0] = 1.0
        values /= spreads[:, None]
        samples = np.arange(values.shape[1])
        for column in np.flatnonzero(empty.any(axis=1)):
            latest = np.maximum.accumulate(np.where(empty[column], 0, samples))
            values[column] = values[column, latest]
        totals = np.zeros((len(values), len(samples) + 1))
        np.cumsum(values, axis=1, out=totals[:, 1:])
        return cls(series, values, totals, empty, means, spreads)

    @cached_property
    def gappy(self) -> Mask:
        """(columns,): which have an empty cell."""
        return self.empty.sum(axis=1) > 0


@dataclass(frozen=True, eq=False)
class Design:
    """Every column at lags 0 to `depth`, over `rows`. Links between agents reach `order`."""

    signals: Signals
    regressors: Regressors
    rows: Ints
    order: int
    depth: int

    @classmethod
    def of(cls, signals: Signals, order: int, depth: int) -> Self:
        agents = list(signals.series.agents.values())
        if (count := len(signals.values) * (depth + 1)) > MOST_LAGGED_COLUMNS:
            raise InputError(
                f"{len(signals.values):,} signals at order {order} make {count:,} lagged columns "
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
        rows = np.flatnonzero(signals.series.positions >= depth)
        gram = _gram(signals.values, rows, depth, columns * (depth + 1) + lags)
        regressors = Regressors(
            gram, signals.values, signals.totals, owners, columns, lags, starts, widths
        )
        return cls(signals, regressors, rows, order, depth)

    def present(self, agent: int, lags: int = 1) -> Ints:
        """The numbers of an agent's lagged columns, for its first `lags` lags from 0."""
        return self.regressors.starts[agent] + np.arange(lags * self.regressors.widths[agent])

    def at(self, table: np.ndarray, chosen: Ints, rows: Ints) -> np.ndarray:
        """(chosen, rows): the entries of a (columns, samples) table under some lagged columns."""
        columns, lags = self.regressors.columns[chosen], self.regressors.lags[chosen]
        return table.take((columns * table.shape[1] - lags)[:, None] + rows)

    def complete(self, chosen: Ints) -> Mask:
        """Which of `rows` have no empty cell in the `chosen` lagged columns."""
        gappy = chosen[self.signals.gappy[self.regressors.columns[chosen]]]
        if len(gappy) == 0:
            return np.ones(len(self.rows), dtype=bool)
        return self.at(self.signals.empty, gappy, self.rows).sum(axis=0) == 0

    def centred(self, chosen: Ints) -> Floats:
        """The products of the `chosen` lagged columns, with their means removed."""
        means = self._means[chosen]
        return self.regressors.gram[chosen[:, None], chosen] - len(self.rows) * np.outer(
            means, means
        )

    @cached_property
    def _means(self) -> Floats:
        data = self.regressors
        weights = np.zeros((self.depth + 1, data.values.shape[1]))
        for lag, row in enumerate(weights):
            row[self.rows - lag] = 1 / len(self.rows)
        return (weights @ data.values.T)[data.lags, data.columns]


def _gram(values: Floats, rows: Ints, depth: int, places: Ints) -> Floats:
    """The products of the lagged columns `places`, built in slabs so that it is held once."""
    products = LaggedProducts(np.ascontiguousarray(values.T), rows, depth, centre=False)
    everything, size = np.arange(len(values)), len(places)
    gram, homes = np.empty((size, size)), np.argsort(places).reshape(len(values), -1)
    for slab in np.array_split(everything, 1 + size**2 // _SLAB_CELLS):
        gram[homes[slab].ravel()] = products.block(slab, everything).reshape(-1, size)[:, places]
    return gram
