"""Choose the stride and the columns to difference, so that one sample is one step of the action."""

from dataclasses import dataclass, replace

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.regression.bic import naming_price
from lfnet.regression.cross_correlation import Scan
from lfnet.regression.estimate import Choice
from lfnet.regression.gains import Criterion
from lfnet.regression.persistence import PERSISTENT, autocorrelation, wanders
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.regression.whitening import innovations, tamed
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series

# Signals with this autocorrelation may be oversampled.
_SLOW = 0.9
_STRIDES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_BLOCKS_TO_JUDGE, _BLOCKS_TO_FIT = 100, 50
_TRIAL_ORDER, _TRIAL_AGENTS = 3, 48
# Of strides that tell about as much, the coarser needs fewer terms. Chance alone gains this much.
_COARSER, _BEYOND_CHANCE = 0.25, 12.0


@dataclass(frozen=True)
class Timescale:
    """A sampling, the reasons for it, and whether the data are smooth from sample to sample."""

    sampling: Sampling
    stride: Choice
    difference: Choice
    smooth: bool

    def undifferenced(self, reason: str) -> "Timescale":
        choice = Choice("difference", False, reason)
        return replace(self, sampling=Sampling(self.sampling.stride), difference=choice)


def choose_timescale(series: Series, blocks: int | None, changes: bool | None) -> Timescale:
    """Leave rates alone, difference levels that wander, and average what is oversampled."""
    memories = autocorrelation(series.values, series.positions)
    persistent = memories > PERSISTENT
    slow = bool(persistent.any() and np.median(memories[persistent]) > _SLOW)
    smooth = slow and _is_smooth(series, persistent)
    walks = wanders(series.values, series.positions)

    stride = Choice("stride", 1, "the signals are not oversampled")
    if blocks:
        stride = Choice("stride", blocks)
    elif slow and (smooth or not walks.any()) and (best := _telling_stride(series, memories)) > 1:
        why = "the signals are slow, and tell as much about one another at this step"
        stride = Choice("stride", best, why)

    names = series.names if changes else ()
    difference = Choice("difference", False, "the signals are not random walks")
    if changes is not None:
        difference = Choice("difference", changes)
    elif stride.value == 1 and walks.any():
        names = tuple(np.array(series.names)[walks].tolist())
        why = f"{len(names)} of {len(series.names)} columns wander like random walks"
        difference = Choice("difference", True, why)
    return Timescale(Sampling(int(stride.value), names), stride, difference, smooth)


def _is_smooth(series: Series, columns: Mask) -> bool:
    """Whether the changes persist too, at some stride. Those of a random walk never do."""
    series = series.columns(np.flatnonzero(columns)[:_TRIAL_AGENTS])
    parts = (
        Sampling(stride, series.names).apply(series)
        for stride in _strides(series, _BLOCKS_TO_JUDGE)
    )
    return any(
        np.median(autocorrelation(part.values, part.positions)) > PERSISTENT for part in parts
    )


def _telling_stride(series: Series, memories: Floats) -> int:
    """The stride at which signals gain most from their best source's past.

    That gain stays level, or rises, until blocks outgrow the delay. What a source gains from its
    target is taken off, since noisy records of one signal all gain from one another.
    """
    agents = sorted(series.agents.values(), key=lambda columns: -memories[columns].mean())
    series = series.columns(np.concatenate(agents[:_TRIAL_AGENTS]))
    everyone, totals = np.arange(len(series.agents)), {}
    signals = Signals.of(series)
    bars, telling = _BEYOND_CHANCE + naming_price(len(everyone)) + signals.surcharges, False
    for stride in _strides(series, _BLOCKS_TO_FIT):
        products = Products(Signals.of(Sampling(stride).apply(series)), _TRIAL_ORDER)
        gains = Criterion(products, _TRIAL_ORDER, first=1).pairs(everyone, everyone).clip(0)
        best = (gains - gains.T).max(axis=0)
        totals[stride], telling = (best - _BEYOND_CHANCE).clip(0).sum(), telling or any(best > bars)
        if totals[stride] < max(totals.values()) / 3:
            break
    if not telling:
        return 1
    # A sharp response after a long delay needs no stride.
    surprises = tamed(innovations(signals.by_column, series.positions))
    scan = Scan(surprises, series.positions, 1 + series.positions.max() // 10)
    gains = scan.best(surprises).evidence
    np.fill_diagonal(gains, 0)
    ratios = -len(series.values) * np.log1p(-(gains / len(series.values)).clip(0, 0.3) * 3)
    totals[1] = max(totals[1], (ratios.max(axis=1) - 3 * _BEYOND_CHANCE).clip(0).sum())
    return max(totals, key=lambda stride: totals[stride] * stride**_COARSER)


def _strides(series: Series, blocks: int) -> list[int]:
    """Those that leave about this many blocks, and 1."""
    lengths = np.bincount(series.segments)
    return [
        stride
        for stride in _STRIDES
        if stride == 1 or (lengths // stride - _TRIAL_ORDER).clip(0).sum() >= blocks - _TRIAL_ORDER
    ]
