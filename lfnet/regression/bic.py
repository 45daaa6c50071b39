"""The extended Bayesian information criterion: what a term gains, and what it must pay.

A gain is a likelihood ratio statistic. A price is twice the log of what it takes to name a term:
`ln n` for each coefficient, and `2 ln M` for a choice among M.
"""

import numpy as np

from lfnet.arrays import Floats, Ints

_SPARE_ROWS = 3


def gain(freedom: Floats | float, explained: Floats, left: Floats | float) -> Floats:
    """Of terms that explain this sum of squares, and leave that one."""
    return freedom * np.log1p(explained / left)


def naming_price(candidates: float) -> float:
    return 2 * float(np.log(max(candidates, 1)))


def lag_price(lag: Ints | int) -> Floats:
    """Twice the log of what it takes to name a delay. Short ones are cheap, and all sum to 1."""
    lag = np.maximum(lag, 1)
    return 2 * np.log(2 * lag * (1 + np.log(lag)) ** 2)


def jump_price(rows: int, width: int = 1) -> float:
    """Of a step in each of `width` columns, at any one of the rows."""
    return naming_price(rows) + width * float(np.log(rows))


def regressor_prices(rows: int, centred: bool) -> Floats:
    """(rows + 1,): what 0, 1, ... regressors cost one column."""
    used: Ints = np.arange(rows + 1)
    spare = rows - centred - used
    # The first term makes the variance unbiased, which matters when rows are few.
    prices = rows * np.log(rows / spare.clip(1)) + used * np.log(rows)
    return np.where(spare < _SPARE_ROWS, np.inf, prices)
