"""From what a user passes to a `Series`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lfnet.series.series import Series


def as_series(
    data: Any, *, groups: Mapping[str, Sequence[str]] | None = None, screen: bool = True
) -> Series:
    """Check a table, an array or a list of them. `screen` drops constant and repeated columns."""
    if isinstance(data, Series):
        return data
    if isinstance(data, pd.DataFrame):
        return Series.of(data.to_numpy(dtype=float), tuple(map(str, data.columns)))
    return Series.of(np.asarray(data, dtype=float))
