"""Choose a square root or a logarithm for skewed and growing columns, as Box and Cox do."""

from typing import Literal

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.whitening import autoregression, winsorised
from lfnet.series.sampling import Sampling, Scale
from lfnet.series.series import Series

# A transform changes the filters' units, so it must gain this much a run, and this much a row.
_PRICE, _PRICE_A_ROW = 15.0, 0.1
# A column that is mostly at zero has no density for a transform to improve.
_MOST_ZEROS = 0.7


def scale_for(name: str, values: Floats, transform: Literal["log", "sqrt"]) -> Scale | None:
    """None for values of both signs. Zeros are shifted by the least step, which is 1 in counts."""
    sign = 1.0 if np.nanmax(values) > 0 else -1.0
    sizes = sign * values[~np.isnan(values)]
    if sizes.min() < 0 or not sizes.any():
        return None
    step = 0.0 if sizes.all() else float(sizes[sizes > 0].min())
    return Scale(name, transform, step * (1 if transform == "log" else 3 / 8), sign)


def choose_scales(series: Series, eligible: Mask) -> list[Scale]:
    """The transforms under which a column's autoregression is clearly more likely."""
    sizes = np.abs(series.by_column)
    low, high = np.fmin.reduce(sizes, axis=1), np.fmax.reduce(sizes, axis=1)
    one_sign = ~((series.by_column > 0).any(axis=1) & (series.by_column < 0).any(axis=1))
    varied = (high > 2 * low) & ((sizes == 0).mean(axis=1) < _MOST_ZEROS)
    chosen, run = [], np.median(np.bincount(series.runs)[series.runs])
    for column in np.flatnonzero(eligible & one_sign & varied):
        name, values = series.names[column], series.by_column[column]
        scales = [scale_for(name, values, "sqrt"), scale_for(name, values, "log")]
        known = ~np.isnan(values)
        forms = np.column_stack([values / high[column], *(s.apply(values) for s in scales if s)])
        names = ("as given", "sqrt", "log")
        table = bridged(Series(forms, names, series.times, series.runs, series.segments, names))
        errors = autoregression(table.by_column, series.positions, 2)[1][:, known]
        # Absolute errors, with the largest drawn in, so that a few outliers do not decide.
        costs = 2 * np.log(np.abs(winsorised(errors)).mean(axis=1) + 1e-12)
        costs += [2 * np.log(high[column]), *(log_stretch(s, values) for s in scales if s)]
        if costs[0] - costs.min() > _PRICE_A_ROW + _PRICE / run:
            chosen.append(scales[int(costs.argmin()) - 1])
    return [scale for scale in chosen if scale]


def log_stretch(scale: Scale, values: Floats) -> float:
    """The Jacobian: what to add to the log of a variance to put it in the data's units."""
    logs = float(np.nanmean(np.log((scale.sign * values + scale.shift).clip(1e-300))))
    return 2 * logs if scale.transform == "log" else logs + np.log(4)


def log_stretches(sampling: Sampling, series: Series) -> Floats:
    """(columns,): the same for every column."""
    stretches = np.zeros(len(series.names))
    for scale in sampling.scales:
        column = series.names.index(scale.name)
        stretches[column] = log_stretch(scale, series.by_column[column])
    return stretches
