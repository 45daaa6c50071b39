"""From the data as given to the series that a fit regresses, and back."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lfnet.arrays import Floats
from lfnet.series.series import Series


@dataclass(frozen=True)
class Scale:
    """The logarithm or square root of `sign * x + shift`, for the column `name`."""

    name: str
    transform: Literal["log", "sqrt"]
    shift: float = 0.0
    sign: float = 1.0

    def apply(self, column: Floats) -> Floats:
        """NaN for a value outside the transform's range."""
        shifted = self.sign * column + self.shift
        shifted = np.where(shifted > 0, shifted, np.nan)
        return self.sign * (np.log(shifted) if self.transform == "log" else np.sqrt(shifted))

    def invert(self, column: Floats) -> Floats:
        column = self.sign * column
        shifted = np.exp(column.clip(max=700)) if self.transform == "log" else column.clip(0) ** 2
        return self.sign * (shifted - self.shift)


@dataclass(frozen=True)
class Sampling:
    """In this order: unwrap the `counters`, apply the `scales`, take the means of blocks of
    `stride` samples, and take first differences of the `differenced` columns.
    """

    stride: int = 1
    differenced: tuple[str, ...] = ()
    scales: tuple[Scale, ...] = ()
    counters: tuple[str, ...] = ()

    def apply(self, series: Series) -> Series:
        """The series that the filters describe. A block takes the time of its last sample."""
        if self.scales or self.counters:
            values = series.values + self._resets(series)
            for scale in self.scales:
                column = series.names.index(scale.name)
                values[:, column] = scale.apply(values[:, column])
            series = replace(series, values=values)
        if self.stride > 1:
            series = _block_means(series, self.stride)
        if self.differenced:
            rows = np.flatnonzero(series.positions > 0)
            changes = series.values[rows] - series.values[rows - 1]
            chosen = np.isin(series.names, self.differenced)
            series = series.take(rows)
            series = replace(series, values=np.where(chosen, changes, series.values))
        return series

    def restore(self, levels: Floats, series: Series) -> Floats:
        """Predicted `levels` in the data's units.

        Their rows are those of `series` once sampled but not differenced, and may go on beyond.
        """
        levels = levels.copy()
        for scale in self.scales:
            column = series.names.index(scale.name)
            levels[:, column] = scale.invert(levels[:, column])
        if self.counters:
            resets = (
                Sampling(self.stride).apply(replace(series, values=self._resets(series))).values
            )
            levels -= resets[(np.arange(len(levels)) - 1).clip(0, len(resets) - 1)]
        return levels

    def _resets(self, series: Series) -> Floats:
        """(rows, columns): what each counter has lost by wrapping or being reset so far.

        The increment over a reset is not known, so it is taken to be the median one.
        """
        lost = np.zeros(series.values.shape)
        for column in map(series.names.index, self.counters):
            known = np.flatnonzero(~np.isnan(series.values[:, column]))
            changes, spans = np.diff(series.values[known, column]), np.diff(known)
            within = np.diff(series.segments[known]) == 0
            if within.any():
                usual = np.median((changes / spans)[within])
                resets = within & (changes * np.sign(np.sign(changes).sum()) < 0)
                lost[known[1:][resets], column] = (usual * spans - changes)[resets]
        return lost.cumsum(axis=0)


def _block_means(series: Series, stride: int) -> Series:
    lasts = np.flatnonzero(series.positions % stride == stride - 1)
    total = np.zeros((len(lasts), len(series.names)))
    for back in range(stride):
        total += series.values[lasts - back]
    return replace(series.take(lasts), values=total / stride, segments=series.segments[lasts])
