"""The impulse response of a link, and from it the link's delay and gain.

A search keeps only the taps that pay their price, and may work on block means, so its filter is
too coarse to date a response or to say how sure the date is. Each target is therefore regressed
again on every lag around the fitted ones (an ARX model), at the finest step that dates the peak.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.regression.model import Equation
from lfnet.series.series import Series

LEVEL = 0.9
REACH = NormalDist().inv_cdf((1 + LEVEL) / 2)

_MOST_LAGS = 48  # of one source; a longer filter is taken in blocks
_MOST_OWN_LAGS = 16
_ROWS_A_REGRESSOR = 4
_LONGEST = 2000
_LATEST_PEAK = 4  # times the filter's length
_SETTLED = 1e-3
# A lag this many standard errors below the peak may be the true one. One rival alone would call for
# 1.28, but an interval spans them all, and with this it covers a broad peak 9 times in 10.
_RIVAL_ERRORS = 1.0
# A peak this clear is believed over that of the fitted taps, which are too few to shape it.
_CLEAR_ERRORS = 6.0
# A response has begun when it is this many standard errors from 0, and this share of its peak.
_ONSET_ERRORS, _ONSET_SHARE = 3.0, 0.1


@dataclass(frozen=True, eq=False)
class Response:
    """How one column answers a pulse in another, at lags 0, `stride`, 2 `stride` and so on.

    impulse: the response, summed over the `stride` samples around each lag.
    impulse_errors, step_errors: the standard errors of it and of its running sum.
    onset, lag, lag_lower, lag_upper: where it starts and peaks, and an interval for the peak.
    """

    source: str
    target: str
    stride: int
    impulse: Floats
    impulse_errors: Floats
    step_errors: Floats
    onset: int
    lag: int
    lag_lower: float
    lag_upper: float

    def __post_init__(self) -> None:
        shapes = {each.shape for each in (self.impulse, self.impulse_errors, self.step_errors)}
        if shapes != {(self.impulse.size or 1,)}:
            raise ValueError("a response and its errors differ in length")

    @property
    def gain(self) -> float:
        """Where the target settles after a lasting rise of 1 in the source."""
        return float(self.impulse.sum())

    def scaled(self, factor: float, stride: int = 1) -> Self:
        """In units `factor` times as large, and in samples of which `stride` make one."""
        return replace(
            self,
            stride=self.stride * stride,
            impulse=self.impulse * factor,
            impulse_errors=self.impulse_errors * abs(factor),
            step_errors=self.step_errors * abs(factor),
            onset=self.onset * stride,
            lag=self.lag * stride,
            lag_lower=min(self.lag_lower * stride, max(self.lag * stride - stride // 2, 0)),
            lag_upper=max(self.lag_upper * stride, self.lag * stride + stride // 2),
        )

    def table(self) -> pd.DataFrame:
        """`lag`, and the `impulse` and `step` responses, each with `_lower` and `_upper`."""
        columns: dict[str, np.ndarray] = {"lag": np.arange(len(self.impulse)) * self.stride}
        for name, values, errors in (
            ("impulse", self.impulse / self.stride, self.impulse_errors / self.stride),
            ("step", self.impulse.cumsum(), self.step_errors),
        ):
            lower, upper = values - REACH * errors, values + REACH * errors
            columns |= {name: values, f"{name}_lower": lower, f"{name}_upper": upper}
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class Regressand:
    """A column of a series to explain, given some `others` (regressors, rows).

    stretches: (rows,) a number that rises wherever the column takes a new level.
    """

    series: Series
    target: int
    others: Floats
    stretches: Ints | None


def responses(
    regressand: Regressand, equation: Equation, stride: int, *, refine: bool
) -> dict[int, Response]:
    """The response to each source column of an equation of taps, which are `stride` rows apart.

    refine: whether the regression may replace those taps, or only gives their errors.
    """
    fitted = {
        column: equation.lags[equation.sources == column]
        for column in set(equation.sources.tolist())
    }
    found: dict[int, list[Response]] = {}
    for block, lags in _widened(fitted, equation.target, stride) if refine else ():
        regression = _Arx(regressand, lags, block)
        if regression.rows >= _ROWS_A_REGRESSOR * len(regression.lags):
            for column, response in regression.responses(equation if block == stride else None):
                found.setdefault(column, []).append(response)
    if not found:
        regression = _Arx(regressand, fitted, stride)
        return dict(regression.responses(equation, always=True))
    return {
        column: _sharpest(_delayed(tried) if fitted[column].min() else tried)
        for column, tried in found.items()
    }


def _delayed(tried: list[Response]) -> list[Response]:
    """Of a link without a tap at lag 0, whose blocks can show a short delay there."""
    if later := [each for each in tried if each.lag]:
        return later
    return [replace(each, lag=1, lag_upper=max(each.lag_upper, 1.0)) for each in tried]


def _sharpest(tried: list[Response]) -> Response:
    """Of responses from fine to coarse, the one that dates the peak best.

    A fine one that does not end where the coarsest does has too short a past to be trusted.
    """
    last = tried[-1]
    margin = 3 * last.step_errors[-1] + 0.1 * abs(last.gain)
    agreeing = [each for each in tried if abs(each.gain - last.gain) <= margin] or [last]
    return min(agreeing, key=lambda each: each.lag_upper - each.lag_lower + each.stride)


def _widened(
    fitted: Mapping[int, Ints], target: int, stride: int
) -> Iterator[tuple[int, dict[int, Ints]]]:
    """Each block length worth trying, with every lag around the fitted ones, in blocks."""
    own = int(fitted[target].max()) if target in fitted else 0
    first = min(min(int(lags.min()) for lags in fitted.values()), 1)
    # A target's own past undoes its noise's memory, and the taps that follow a delay undo that.
    spans = {
        column: (max(lags.min() - 2, 0) * stride, (lags.max() + 2 + min(own, 2)) * stride)
        for column, lags in fitted.items()
        if column != target
    }
    block = math.ceil(max(high - low + 1 for low, high in spans.values()) / _MOST_LAGS)
    while True:
        earliest = first if block == 1 else 0  # a delay shorter than a block shows at lag 0
        lags = {
            column: np.arange(max(low // block, earliest), math.ceil(high / block) + 1)
            for column, (low, high) in spans.items()
        }
        order = min(math.ceil(own * stride / block) + bool(own), _MOST_OWN_LAGS)
        yield block, lags | {target: np.arange(1, order + 1)}
        if block >= stride:
            return
        block = min(2 * block, stride)


class _Arx:
    """Least squares of a target on lags of some columns, in means of `block` samples.

    The covariance is White's, which holds when the noise's variance changes.
    """

    def __init__(self, regressand: Regressand, lags: Mapping[int, Ints], block: int) -> None:
        series, stretches = regressand.series, regressand.stretches
        self.names, self.target, self.block = series.names, regressand.target, block
        self.sources = np.repeat(list(lags), [len(each) for each in lags.values()])
        self.lags = np.concatenate(list(lags.values()))
        used, places = np.unique(np.append(self.sources, self.target), return_inverse=True)
        columns = np.vstack([series.by_column[used], regressand.others])
        ends = np.flatnonzero(series.positions % block == block - 1)
        if block > 1:
            columns = columns[:, ends - np.arange(block)[:, None]].mean(axis=1)
        sizes = np.fmax.reduce(np.abs(columns), axis=1, initial=1e-300)
        self.units = sizes[places[-1]] / sizes[places[:-1]]
        columns = columns / sizes[:, None]
        rows = np.flatnonzero(series.positions[ends] // block >= self.lags.max())
        table = columns[places[:, None], rows - np.append(self.lags, 0)[:, None]]
        table = np.vstack([table[:-1], columns[len(used) :, rows], table[-1]])
        complete = ~np.isnan(table.sum(axis=0))
        stretches = None if stretches is None else stretches[ends[rows[complete]]]
        table = centred(table if complete.all() else table[:, complete], stretches)
        self.regressors, self.wanted, self.rows = table[:-1], table[-1], table.shape[1]

    def responses(
        self, equation: Equation | None, always: bool = False
    ) -> Iterator[tuple[int, Response]]:
        """With an `equation`, its taps stand unless the further ones fit clearly better."""
        inverse = inverted(self.regressors @ self.regressors.T)
        weights = inverse @ (self.regressors @ self.wanted)
        residuals = self.wanted - weights @ self.regressors
        count, spare = len(self.lags), max(self.rows - len(weights) - 1, 1)
        scores = self.regressors * residuals
        covariance = (
            inverse[:count] @ (scores @ scores.T) @ inverse[:, :count] * (self.rows / spare)
        )
        estimates = [weights[:count]]
        if equation is not None:
            same = (self.sources[:, None] == equation.sources) & (
                self.lags[:, None] == equation.lags
            )
            taps = same @ equation.coefficients / self.units
            change = taps - weights[:count]
            loss = change @ inverted(inverse[:count, :count]) @ change * spare
            if always or loss <= 2 * (count - len(equation.lags) + 1) * (residuals @ residuals):
                estimates = [taps] if always else [taps, weights[:count]]
        own = self.sources == self.target
        memories = [_Memory(self.lags[own], w[own], self.rows) for w in estimates]
        for column in sorted(set(self.sources.tolist()) - {self.target}):
            its = np.flatnonzero(self.sources == column)
            filters = [
                _Filter(memory, self.lags[its], w[its])
                for memory, w in zip(memories, estimates, strict=True)
            ]
            chosen = np.concatenate([own.nonzero()[0], its])
            response = self._response(
                column, filters[0], filters[-1], covariance[chosen][:, chosen]
            )
            yield column, response.scaled(self.units[chosen[-1]])

    def _response(
        self, column: int, kept: "_Filter", free: "_Filter", covariance: Floats
    ) -> Response:
        """The interval holds the lags whose response is not significantly below the highest, and
        the times between two lags at which a delay would split the response as it is split."""
        slopes = free.slopes(max(len(kept.impulse), len(free.impulse)))

        def errors(of: Floats) -> Floats:
            return np.sqrt(np.maximum(((of @ covariance) * of).sum(axis=-1), 0))

        sizes, top = np.abs(free.impulse), free.peak
        signed = slopes[: len(sizes)] * np.where(free.impulse < 0, -1, 1)[:, None]
        rivals = np.flatnonzero(sizes[top] - sizes <= _RIVAL_ERRORS * errors(signed[top] - signed))
        shift, weights = _shift(free.impulse, top)
        margin = REACH * errors(weights @ slopes[: len(weights)])
        between = [
            top + min(max(float(each), -0.5), 0.5) for each in (shift - margin, shift + margin)
        ]

        if kept.peak != top and sizes[top] > _CLEAR_ERRORS * errors(slopes[top]):
            kept = free
        impulse, peak, block = kept.impulse, kept.peak, self.block
        slopes, sizes = slopes[: len(impulse)], np.abs(impulse)
        spread = errors(slopes)
        begun = (sizes > _ONSET_ERRORS * spread) & (sizes >= _ONSET_SHARE * sizes[peak])
        begun[peak] = True
        lag = max(round(block * (peak + _shift(impulse, peak)[0])), 0) if block > 1 else peak
        blur = block // 2 if len(rivals) > 1 else block // 4
        times = [lag, *(block * each for each in between)]
        times += [block * rivals[0] - blur, block * rivals[-1] + blur]
        return Response(
            self.names[column],
            self.names[self.target],
            block,
            impulse,
            spread,
            errors(slopes.cumsum(axis=0)),
            onset=min(int(begun.argmax()) * block, lag),
            lag=lag,
            lag_lower=round(float(max(min(times), 0)), 2),
            lag_upper=round(float(max(times)), 2),
        )


class _Memory:
    """1 / A(z), of a target's own past."""

    def __init__(self, lags: Ints, weights: Floats, rows: int) -> None:
        self.lags, self.polynomial = lags, memory_of(lags, weights)
        tail, self.fades = echo(self.polynomial, rows)
        self.length = len(tail)
        self._tail = tail

    def tail(self, length: int) -> Floats:
        if length > len(self._tail):
            self._tail = _reciprocal(self.polynomial, 2 * length, self._tail)
        return self._tail[:length]


class _Filter:
    """B(z) / A(z), of a source's taps."""

    def __init__(self, memory: _Memory, lags: Ints, weights: Floats) -> None:
        self.memory, self.lags, self.taps = memory, lags, np.bincount(lags, weights).astype(float)
        self.impulse = self._passed(self.taps, memory.length + len(self.taps))
        # A response that never dies away has no peak, so the largest tap stands for it.
        self.peak = int(np.abs(self.impulse).argmax())
        latest = _LATEST_PEAK * (len(self.taps) + len(memory.polynomial))
        if not memory.fades or self.peak > latest:
            self.peak = int(np.abs(self.taps).argmax())

    def _passed(self, taps: Floats, length: int) -> Floats:
        return np.convolve(taps, self.memory.tail(length))[:length]

    def slopes(self, length: int) -> Floats:
        """(length, weights): the impulse response's derivatives, by the own past and the taps."""
        twice = self._passed(self._passed(self.taps, length), length)
        shapes = ((twice, self.memory.lags), (self.memory.tail(length), self.lags))
        times = np.arange(1, length + 1)[:, None]
        return np.hstack([np.append(0, x)[np.maximum(times - lags, 0)] for x, lags in shapes])


def memory_of(lags: Ints, weights: Floats) -> Floats:
    """A(z), from the taps of a column's own past."""
    return np.bincount(np.append(lags, 0), np.append(-weights, 1)).astype(float)


def echo(memory: Floats, rows: int) -> tuple[Floats, bool]:
    """1 / A(z) until it is negligible, for at most a quarter of `rows`, and whether it fades."""
    length, most = 4 * len(memory), min(max(rows // 4, 8), _LONGEST)
    tail: Floats = np.ones(1)
    while True:
        sizes = np.abs(tail := _reciprocal(memory, min(length, most), tail))
        last = int(np.flatnonzero(sizes > _SETTLED * sizes.max())[-1])
        if last + len(memory) < len(tail):
            return tail[: last + 1], True
        if length >= most or sizes.max() > 1e6:
            fades = sizes[-len(memory) :].max() < 0.9 * sizes.max()
            return (tail if fades else tail[: 4 * len(memory)]), bool(fades)
        length *= 4


def _reciprocal(polynomial: Floats, length: int, series: Floats) -> Floats:
    """The power series of 1 / polynomial, from its first terms, which double at each step."""
    while len(series) < length:
        excess = np.convolve(polynomial, series)[len(series) : 2 * len(series)]
        more = -np.convolve(series, excess)[: len(series)] if len(excess) else 0 * series
        series = np.concatenate([series, more])
    return series[:length]


def _shift(impulse: Floats, peak: int) -> tuple[float, Floats]:
    """How far the centre of the peak and its neighbours lies from it, and the derivatives."""
    offsets = np.arange(min(peak + 2, len(impulse))) - peak
    near = offsets >= -1
    top, total = float(impulse[peak]), float(impulse[: len(near)] @ near)
    total = total if total * top > top**2 else top or 1.0
    shift = float(impulse[: len(near)] @ (offsets * near) / total)
    return min(max(shift, -0.5), 0.5), (offsets - shift) * near / total


def centred(table: Floats, stretches: Ints | None = None) -> Floats:
    """(columns, rows), less each column's mean, or its means within ascending `stretches`."""
    if not table.size:
        return table
    if stretches is None:
        return table - table.mean(axis=1, keepdims=True)
    _, starts, lengths = np.unique(stretches, return_index=True, return_counts=True)
    return table - np.repeat(np.add.reduceat(table, starts, axis=1) / lengths, lengths, axis=1)


def inverted(gram: Floats) -> Floats:
    """The inverse of a Gram matrix in any units, which a small ridge keeps finite."""
    norms = np.sqrt(gram.diagonal())
    norms[norms == 0] = 1.0
    scale = norms[:, None] * norms
    scaled = gram / scale
    scaled.flat[:: len(gram) + 1] += 1e-12
    return np.linalg.inv(scaled) / scale
