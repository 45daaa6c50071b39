"""The block means and differences that a fit takes before it regresses."""

from dataclasses import dataclass, replace

import numpy as np

from lfnet.series.series import Series


@dataclass(frozen=True)
class Sampling:
    """Means over blocks of `stride` samples, then first differences of the named columns."""

    stride: int = 1
    differenced: tuple[str, ...] = ()

    def apply(self, series: Series) -> Series:
        """The series that the filters describe. A block takes the time of its last sample."""
        if self.stride > 1:
            series = _block_means(series, self.stride)
        if self.differenced:
            rows = np.flatnonzero(series.positions > 0)
            changes = series.values[rows] - series.values[rows - 1]
            chosen = np.isin(series.names, self.differenced)
            series = series.take(rows)
            series = replace(series, values=np.where(chosen, changes, series.values))
        return series


def _block_means(series: Series, stride: int) -> Series:
    lasts = np.flatnonzero(series.positions % stride == stride - 1)
    total = np.zeros((len(lasts), len(series.names)))
    for back in range(stride):
        total += series.values[lasts - back]
    return replace(series.take(lasts), values=total / stride, segments=series.segments[lasts])
