"""Choose the stride and the columns to difference, so that one sample is one step of the action."""

from dataclasses import dataclass, replace

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.regression.estimate import Choice
from lfnet.regression.gains import Criterion
from lfnet.regression.persistence import PERSISTENT, autocorrelation
from lfnet.regression.products import Products
from lfnet.regression.signals import Signals
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series

# A noisy level stays persistent at a further lag too, and a sluggish rate does not.
_FURTHER = 4
# Levels have an autocorrelation of 0.95 or more. In a short table it looks lower, and the bar is
# the 5% point of the Dickey-Fuller statistic, n (1 - autocorrelation).
_LEVELS, _UNIT_ROOT = (0.7, 0.95), 14
_STRIDES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_BLOCKS_TO_JUDGE, _BLOCKS_TO_FIT = 100, 30
_TRIAL_ORDER, _TRIAL_AGENTS = 3, 48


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


def choose_timescale(series: Series, stride: Choice | None, difference: Choice | None) -> Timescale:
    """Leave rates alone, difference levels that wander, and average signals that are smooth."""
    correlations = _autocorrelation(series)
    persistent = np.minimum(correlations, _autocorrelation(series, _FURTHER)) > PERSISTENT
    bar = np.clip(1 - _UNIT_ROOT / len(series.values), *_LEVELS)
    levels = bool(persistent.any() and np.median(correlations[persistent]) > bar)
    smooth = levels and _is_smooth(series, persistent)

    if stride is None and smooth:
        why = "the signals are smooth, and at this step they tell most about one another"
        stride = Choice("stride", _telling_stride(series, correlations), why)
    stride = stride or Choice("stride", 1, "the signals are not oversampled")

    names = series.names if difference and difference.value else ()
    if difference is None and levels and not smooth:
        names = tuple(np.array(series.names)[persistent].tolist())
        why = f"{len(names)} of {len(series.names)} columns wander like random walks"
        difference = Choice("difference", True, why)
    difference = difference or Choice("difference", False, "the signals are not random walks")
    return Timescale(Sampling(int(stride.value), names), stride, difference, smooth)


def _autocorrelation(series: Series, lag: int = 1) -> Floats:
    return autocorrelation(series.values, series.positions, lag)


def _is_smooth(series: Series, columns: Mask) -> bool:
    """Whether the changes persist too, at some stride. Those of a random walk never do."""
    changes = (
        Sampling(stride, series.names).apply(series)
        for stride in _strides(series, _BLOCKS_TO_JUDGE)
    )
    return any(np.median(_autocorrelation(part)[columns]) > PERSISTENT for part in changes)


def _telling_stride(series: Series, correlations: Floats) -> int:
    """The stride at which signals gain most from a few samples of their best source's past.

    The total gain stays level until blocks outgrow the delay, and the gain per block rises until
    there is nothing left to tell. Their geometric mean peaks where a block is about one delay.
    """
    agents = sorted(series.agents.values(), key=lambda columns: -correlations[columns].mean())
    columns = np.concatenate(agents[:_TRIAL_AGENTS])
    names, owners = (tuple(labels[c] for c in columns) for labels in (series.names, series.owners))
    series = replace(series, values=series.values[:, columns], names=names, owners=owners)
    everyone, gains = np.arange(len(series.agents)), {1: 0.0}
    if len(strides := _strides(series, _BLOCKS_TO_FIT)) > 1:
        for stride in strides:
            products = Products(Signals.of(Sampling(stride).apply(series)), _TRIAL_ORDER)
            pairs = Criterion(products, _TRIAL_ORDER, first=1).pairs(everyone, everyone)
            gains[stride] = pairs.max(axis=0).clip(0).sum() * stride**0.5
    return max(gains, key=gains.__getitem__)


def _strides(series: Series, blocks: int) -> list[int]:
    """Those that leave about this many blocks, and 1."""
    lengths = np.bincount(series.segments)
    return [
        stride
        for stride in _STRIDES
        if stride == 1 or (lengths // stride - _TRIAL_ORDER).clip(0).sum() >= blocks - _TRIAL_ORDER
    ]
