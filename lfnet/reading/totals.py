"""Totals that nothing labels, in a table without times."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.reading.cells.columns import Columns
from lfnet.reading.layout.grid import places

_STATISTICS: list[Any] = [np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax]
_MOST_TOTALS, _FEWEST_SAMPLES = 6, 8


def without_totals(table: pd.DataFrame, columns: Columns, blocks: Ints) -> pd.DataFrame:
    """Drop the rows at either end that sum up the others. `blocks` rises after each blank line."""
    values, rows = table.to_numpy(), columns.frame.index
    stop = len(values) - _count_totals(values, blocks)
    start = int(stop > _FEWEST_SAMPLES and _sum_up(values[:1], values[1:stop], apart=False))
    if len(totals := np.r_[:start, stop : len(values)]):
        lines = rows[totals[~np.isnan(values[totals]).all(axis=1)]].to_numpy()
        columns.notes.append(f"Skipped, as totals: {places(lines, rows.name)}.")
    return table.iloc[start:stop].set_axis(table.index[: stop - start])


def _count_totals(values: Floats, blocks: Ints) -> int:
    """How many of the last rows are totals: a few that are set apart, or else one of sums."""
    last = np.arange(max(len(values) - _MOST_TOTALS - 1, _FEWEST_SAMPLES), len(values))
    apart = last[(blocks[last] != blocks[last - 1]) | np.isnan(values[last]).all(axis=1)]
    stop = apart[0] if len(apart) else len(values) - 1
    found = len(last) and _sum_up(values[stop:], values[:stop], apart=len(apart) > 0)
    return len(values) - stop if found else 0


def _sum_up(rows: Floats, samples: Floats, *, apart: bool) -> bool:
    """Whether some row is a statistic of the samples, or is `apart` and far from them all."""
    lowest, highest = np.fmin.reduce(samples), np.fmax.reduce(samples)
    spread, given = highest - lowest, np.isfinite(rows).sum(axis=1)
    if not (apart or ((rows < lowest) | (rows > highest)).any()):
        return False
    with warnings.catch_warnings(action="ignore"):  # about columns that are empty
        statistics = [function(samples, axis=0) for function in _STATISTICS[: None if apart else 1]]
    for statistic in statistics:
        rounding = 0.005 * spread + 0.002 * np.abs(statistic - np.clip(statistic, lowest, highest))
        close = (np.abs(rows - statistic) <= rounding).sum(axis=1)
        if ((close == given) & (given >= min(2, len(spread)))).any():
            return True
    far = (rows < lowest - spread) | (rows > highest + spread)
    return apart and bool((2 * far.sum(axis=1) > given).any())
