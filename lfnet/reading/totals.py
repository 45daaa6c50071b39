"""Totals that nothing labels, under a table without times."""

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.reading.cells.columns import Columns
from lfnet.reading.layout.grid import places

_MOST_TOTALS, _FEWEST_SAMPLES = 6, 8


def without_totals(table: pd.DataFrame, columns: Columns, blocks: Ints) -> pd.DataFrame:
    """Drop the last few rows if they are set apart and sum up the others, or the last if it adds.

    `blocks` rises after each blank line.
    """
    values = table.to_numpy()
    last = np.arange(max(len(values) - _MOST_TOTALS - 1, _FEWEST_SAMPLES), len(values))
    apart = last[(blocks[last] != blocks[last - 1]) | np.isnan(values[last]).all(axis=1)]
    stop = apart[0] if len(apart) else len(values) - 1
    if not (len(last) and _sum_up(values[stop:], table[:stop], apart=len(apart) > 0)):
        return table
    rows = columns.frame.index
    lines = rows[stop:][~np.isnan(values[stop:]).all(axis=1)].to_numpy()
    columns.notes.append(f"Skipped, as totals or a footer: {places(lines, rows.name)}.")
    return table[:stop]


def _sum_up(rows: Floats, samples: pd.DataFrame, *, apart: bool) -> bool:
    """Whether some row is a statistic of the samples, or is `apart` and far from them all."""
    values = samples.to_numpy()
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    spread = highest - lowest
    if not apart:
        beyond = ((rows < lowest) | (rows > highest)).any()
        return bool(beyond) and _agree(rows[0], np.nansum(values, axis=0), spread)
    statistics = samples.agg(["sum", "mean", "median", "std", "min", "max"]).to_numpy()
    far = (rows < lowest - spread) | (rows > highest + spread)
    alike = (_agree(row, statistic, spread) for row in rows for statistic in statistics)
    return any(alike) or bool((2 * far.sum(axis=1) > np.isfinite(rows).sum(axis=1)).any())


def _agree(row: Floats, statistic: Floats, spread: Floats) -> bool:
    """But for rounding, in all of its cells, which are at least two."""
    close = np.abs(row - statistic) <= 0.005 * spread + 1e-5 * np.abs(statistic)
    return bool(close.sum() == np.isfinite(row).sum() >= min(2, len(row)))
