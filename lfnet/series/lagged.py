"""The one builder of lagged samples. No lag crosses a join between runs or a gap in time."""

from collections.abc import Sequence

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError
from lfnet.series.series import Series

_CHUNK_ROWS = 1024


def usable_rows(series: Series, depth: int, columns: Sequence[int] | Ints | None = None) -> Ints:
    """The rows that, with the `depth` rows before them, have no empty cell in `columns`."""
    rows = np.flatnonzero(series.positions >= depth)
    empty = np.isnan(series.values if columns is None else series.values[:, columns]).any(axis=1)
    empty_so_far = np.concatenate([[0], np.cumsum(empty)])
    return rows[empty_so_far[rows + 1] == empty_so_far[rows - depth]]


def require_rows(rows: Ints, needed: int, order: int) -> None:
    """Refuse a fit that has fewer than `needed` regression rows."""
    if len(rows) < needed:
        raise InputError(
            f"order {order} leaves {len(rows)} usable rows and the fit needs {needed}; "
            "give more samples or a lower order"
        )


def lagged(values: Floats, rows: Ints, lags: Sequence[int] | Ints) -> Floats:
    """(rows, columns, lags): entry `[r, c, d]` is `values[rows[r] - lags[d], c]`.

    Its transpose is contiguous.
    """
    delayed = np.empty((len(lags), values.shape[1], len(rows)))
    for block, lag in zip(delayed, lags, strict=True):
        block[:] = values[rows - lag].T
    return delayed.T


def delayed(column: Floats, positions: Ints, lag: int) -> Floats:
    """(rows,): the value `lag` rows earlier, and NaN where the position is below `lag`."""
    shifted = np.empty(len(column))
    shifted[lag:] = column[: max(len(column) - lag, 0)]
    shifted[positions < lag] = np.nan
    return shifted


def _rows_of(values: Floats, rows: Ints) -> Floats:
    """These ascending rows, without a copy if they are consecutive."""
    return values[rows[0] : rows[-1] + 1] if rows[-1] - rows[0] < len(rows) else values[rows]


class LaggedProducts:
    """Inner products, over `rows`, of all columns at lags 0 to `depth`.

    The lagged matrix is never held. Only the products with lag 0 are summed over time: the others
    differ from those by the samples at the ends of each stretch of consecutive rows.
    With `centre`, every lagged column has its mean removed, which stands for an intercept.
    Give it standardised values, so that centring loses no digits.
    """

    def __init__(self, values: Floats, rows: Ints, depth: int, *, centre: bool = True) -> None:
        self.count, self.depth = len(rows), depth
        width = values.shape[1]
        lags = range(depth + 1)
        self._base = np.zeros((depth + 1, width, width))
        self.means = np.zeros((width, depth + 1))
        for chunk in np.array_split(rows, 1 + len(rows) // _CHUNK_ROWS):
            present, shares = _rows_of(values, chunk), np.full(len(chunk), 1 / len(rows))
            for lag in lags:
                past = _rows_of(values, chunk - lag) if lag else present
                self._base[lag] += present.T @ past
                if centre:
                    self.means[:, lag] += shares @ past
        breaks = np.flatnonzero(np.diff(rows) != 1)
        firsts, lasts = rows[np.r_[0, breaks + 1]], rows[np.r_[breaks, -1]]
        # Moving both lags back by one gains the row before each stretch and loses its last row.
        self._ends = values[np.r_[firsts - 1, lasts] - np.arange(depth)[:, None]]
        self._signs = np.repeat([1.0, -1.0], len(firsts))[:, None]

    def block(self, left: Sequence[int] | Ints, right: Sequence[int] | Ints) -> Floats:
        """(left, lags, right, lags): the products between two lists of columns."""
        taps = self.depth + 1
        out = np.empty((taps, taps, len(left), len(right)))
        out[0] = self._base[:, np.asarray(left)[:, None], right]
        out[:, 0] = self._base[:, right, np.asarray(left)[:, None]]
        gained = (self._ends[:, :, left] * self._signs).swapaxes(1, 2)
        right_ends = self._ends[:, :, right]
        for lag in range(1, taps):
            out[lag, 1:] = out[lag - 1, :-1] + gained[lag - 1] @ right_ends
        offsets = np.multiply.outer(self.means[left], self.count * self.means[right])
        return out.transpose(2, 0, 3, 1) - offsets
