"""Who is ahead of whom, pair by pair and finer than one sample, and the ranking that follows.

The lag of a pair is the peak of a cross-correlation. Whitening both signals without a change of
phase (Knapp and Carter's smoothed coherence transform) gives a sharp peak and a valid test. Where
one signal is a sluggish response to the other, their innovations match better. Both can lose a
slow, broad match, for which the plain cross-correlation stands in. Tracks are compared by the plain
correlation of their headings, the directional correlation delay of Nagy et al. (2010).
"""

import math
import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd

from lfnet.analysis.correlation import filtered, whitening
from lfnet.analysis.fitted import FittedData
from lfnet.analysis.responses import REACH
from lfnet.arrays import Floats, Ints
from lfnet.regression.tables import table
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series
from lfnet.series.step import Step

MOST_SIGNALS = 100
NOTABLE_LAG = 0.25  # samples
_MOST_WORK = 2e7  # pairs times samples
_FALSE_ALARM = 0.01  # the chance that a table of unrelated signals shows any pair
_ORDER = 8
_CLIP = 4.0  # mean absolute values, past which an innovation is cut
_CAUTION = 3.0  # standard errors taken off a correlation before block lengths are compared
# A plain cross-correlation counts between signals of one group, if it is this clear and this high.
_BROAD_SCORE, _BROAD_CORRELATION = 1.5, 0.5
_COPY_CORRELATION = 0.8
_FILTERED = 1.1  # how much better innovations must match than the signals in their own phase
_UNALIASED = 8  # the power of the cosine that weights the frequencies of a lag's estimate
_AXIS = re.compile(r"(?i)(?:^|[_. :-])(x|y|z|lat|lon|lng|latitude|longitude|east|north)$")


@dataclass(frozen=True, kw_only=True, eq=False)
class Timing:
    """Who is ahead of whom.

    pairs: `first`, `second`, the `lag` between them in samples with its 90% interval
        (`lag_lower`, `lag_upper`), that lag as a `delay` in the time column's units, and the
        `correlation` of the whitened signals at it. Unrelated pairs are left out.
    ranking: each related `signal`, its `lead` in samples over the mean of its `group`, and that
        lead as a `delay`. Leads cannot be compared between groups, which share no related pair.
    headings: whether tracks were compared by their directions of travel.
    """

    pairs: pd.DataFrame = table(file="lead_lag")
    ranking: pd.DataFrame = table(file="ranking")
    headings: bool = False
    notes: tuple[str, ...] = ()

    @property
    def ordered(self) -> bool:
        """Whether any signal is shown to be ahead of another."""
        return bool((self.pairs["lag_lower"] > NOTABLE_LAG).any())


def timing(
    data: FittedData,
    step: Step,
    related: Sequence[tuple[str, str]] = (),
    edges: pd.DataFrame | None = None,
) -> Timing:
    """Compare every pair of agents. Of too many, those that come first in `related` are taken.

    related: pairs that a fit has found to be linked, or to move together.
    edges: its links. Where no correlation stands out, as after one manoeuvre, theirs is the lag.
    """
    series, controls = data.adjusted, {data.series.owners[c] for c in data.model.controls}
    most = min(max(int((2 * _MOST_WORK / len(series.values)) ** 0.5), 10), MOST_SIGNALS)
    names = [n for n in dict.fromkeys([*chain(*related), *series.agents]) if n not in controls][
        :most
    ]
    tracks = [_is_track([series.names[c] for c in series.agents[name]]) for name in names]
    views = [
        _view(data, series.agents[name], track) for name, track in zip(names, tracks, strict=True)
    ]
    peaks = _sharp_peaks(series, views)
    known = [(names.index(a), names.index(b)) for a, b in related if a in names and b in names]
    groups = _groups(len(names), [*peaks, *known])
    for (i, j), broad in _Spectra(series, views, order=0).peaks(_BROAD_SCORE / 2):
        clear = broad.score >= _BROAD_SCORE and abs(broad.correlation) >= _BROAD_CORRELATION
        if groups[i] == groups[j] and (clear or broad.alike):
            sharp = peaks.get((i, j))
            if sharp is None or tracks[i] or (broad.alike and not broad.agrees(sharp)):
                peaks[i, j] = broad
    for link in () if edges is None else edges.itertuples():
        if link.source in names and link.target in names:
            i, j = names.index(str(link.source)), names.index(str(link.target))
            peaks.setdefault((min(i, j), max(i, j)), _peak_of(link, 1 if i < j else -1))
    rows = [
        (
            *(names[k] for k in pair[:: 1 if peak.lag >= 0 else -1]),
            abs(peak.lag),
            peak.error,
            peak.correlation,
        )
        for pair, peak in peaks.items()
    ]
    first, second, *numbers = zip(*rows, strict=True) if rows else [()] * 5
    lags, errors, sizes = np.array(numbers, dtype=float)
    columns = {"first": pd.array(first, "str"), "second": pd.array(second, "str"), "lag": lags}
    columns |= {"lag_lower": lags - REACH * errors, "lag_upper": lags + REACH * errors}
    pairs = pd.DataFrame(columns | {"delay": step.delays(lags), "correlation": sizes})
    pairs = pairs.iloc[np.argsort(-np.abs(sizes), kind="stable")].reset_index(drop=True)
    cut = f"Of {len(series.agents):,} signals, the {most} with the strongest links are compared."
    return Timing(
        pairs=pairs,
        ranking=_ranking(pairs, step),
        headings=any(tracks),
        notes=(cut,) * (len(series.agents) > most),
    )


def _is_track(columns: Sequence[str]) -> bool:
    """Whether these are the coordinates of a position, as `ant_x` and `ant_y` are."""
    return len(columns) in (2, 3) and all(map(_AXIS.search, columns))


def _view(data: FittedData, columns: list[int], track: bool) -> Floats:
    """(columns, rows of `adjusted`): what is compared of an agent. For a track, its heading."""
    if not track:
        return data.adjusted.by_column[columns]
    given = data.cleaned
    moves = np.where(given.positions > 0, np.diff(given.by_column[columns], prepend=np.nan), np.nan)
    moves = moves[:, given.positions > 0] if data.model.sampling.differenced else moves
    speeds = np.linalg.norm(moves, axis=0)
    return moves / np.where(speeds > 0, speeds, np.nan)


def _spaced(series: Series, gap: int) -> Ints:
    """(rows,) places on one axis, with `gap` empty ones between segments."""
    return np.arange(len(series.segments)) + gap * (series.segments - series.segments[0])


def _longest_lag(series: Series) -> int:
    """A tenth of the recording, and no more than a third of a typical segment."""
    rows = len(series.segments)
    segments = int(series.segments[-1] - series.segments[0]) + 1
    return max(min(rows // 10, rows // (3 * segments)), 2)


@dataclass(frozen=True)
class _Peak:
    """A pair's lag in samples, its standard error, the correlation there and its z-score."""

    lag: float
    error: float
    correlation: float
    score: float

    @property
    def assured(self) -> float:
        """A lower confidence bound on the correlation's size."""
        return abs(self.correlation) * (1 - _CAUTION / self.score)

    @property
    def alike(self) -> bool:
        """Whether one signal is nearly a delayed copy of the other, and not a filtered one."""
        return abs(self.correlation) >= _COPY_CORRELATION

    def agrees(self, other: "_Peak") -> bool:
        return abs(self.lag - other.lag) <= 2 * math.hypot(self.error, other.error) + 0.5


def _peak_of(link: Any, direction: int) -> _Peak:
    """A row of `edges`, with its partial correlation."""
    error = max(link.lag_upper - link.lag, link.lag - link.lag_lower) / REACH
    return _Peak(direction * link.lag, error, math.copysign(link.adds**0.5, link.gain), math.inf)


def _sharp_peaks(series: Series, views: list[Floats]) -> dict[tuple[int, int], _Peak]:
    """For each related pair, the second's lag, from the block length that relates them best.

    Long blocks add a filter's slow tail to its delay, so they do not overrule a clearer fine peak.
    """
    names = tuple(map(str, range(sum(map(len, views)))))
    series = replace(series, values=np.concatenate(views).T, names=names, owners=names)
    ends = np.cumsum([len(view) for view in views])[:-1]
    # All block lengths together try twice the lags of the shortest, each in two ways.
    tries = max(math.comb(len(views), 2), 1) * 4 * (2 * _longest_lag(series) + 1)
    bar = -NormalDist().inv_cdf(_FALSE_ALARM / (2 * tries))
    found: dict[tuple[int, int], _Peak] = {}
    block = 1
    while len(series.values) * max(map(len, views)) > bar**2:
        spectra = _Spectra(series, np.split(series.by_column, ends), _ORDER)
        peaks = dict(spectra.peaks(bar))
        for pair, peak in spectra.of_innovations().peaks(bar):
            if pair not in peaks or abs(peak.correlation) > _FILTERED * abs(
                peaks[pair].correlation
            ):
                peaks[pair] = peak
        for pair, peak in peaks.items():
            peak = replace(peak, lag=peak.lag * block, error=peak.error * block)
            finer = found.setdefault(pair, peak)
            refines = peak.agrees(finer) and abs(peak.lag) > block / 2
            stands = finer.score > peak.score and not (peak.alike or refines)
            if peak.assured > finer.assured and not stands:
                found[pair] = peak
        series, block = Sampling(2).apply(series), 2 * block
    return found


class _Spectra:
    """The Fourier transforms of the agents' whitened signals, with their phases as they were."""

    def __init__(self, series: Series, views: list[Floats], order: int) -> None:
        self.reach = _longest_lag(series)
        places = _spaced(series, self.reach)
        self.rows, self.size = len(places), _quick_size(int(places[-1]) + 1 + self.reach)
        self.turns = 2 * np.pi * np.fft.rfftfreq(self.size)
        # The highest frequencies are aliased, and without whitening only roughen a broad peak.
        window = np.abs(np.cos(self.turns / 2)) ** (0.5 if order else 4)
        self.spectra = np.zeros((len(views), max(map(len, views)), len(window)), dtype=complex)
        self.phases = np.zeros((len(views), 1, len(window)), dtype=complex)
        for spectrum, phase, view in zip(self.spectra, self.phases, views, strict=True):
            taps = whitening(view, series.positions, order)
            white = filtered(view, series.positions, taps)
            white = np.where(white, white / (np.abs(white).mean() or 1.0), np.nan)
            white = filtered(white.clip(-_CLIP, _CLIP), series.positions, np.ones(1))
            padded = np.zeros((len(view), self.size))
            padded[:, places] = white * (1 if order else _taper(series))
            phase[:] = np.exp(-1j * np.angle(np.fft.rfft(taps, self.size)))
            spectrum[: len(view)] = np.fft.rfft(padded) * phase * window
        self.spectra /= np.linalg.norm(self.spectra, axis=(1, 2), keepdims=True) + 1e-300

    def of_innovations(self) -> Self:
        """With each signal's own dynamics taken out of its phase too, as Haugh and Box do."""
        other = copy(self)
        other.spectra = self.spectra * self.phases.conj()
        return other

    def peaks(self, bar: float) -> Iterator[tuple[tuple[int, int], _Peak]]:
        """The pairs whose highest cross-correlation is `bar` standard errors from 0."""
        lags = np.arange(-self.reach, self.reach + 1)
        squares = np.fft.irfft(self.spectra, self.size) ** 2 * self.size / 2
        for i, first in enumerate(self.spectra[:-1]):
            parts = first.conj() * self.spectra[i + 1 :]
            crosses = parts.sum(axis=1)
            sizes = np.abs(np.fft.irfft(crosses, self.size)[:, lags]) * self.size / 2
            # Bartlett's standard error, which a shared cycle raises as much as the correlation.
            noise = np.linalg.norm(parts, axis=(1, 2)) * math.sqrt(self.size / self.rows / 2)
            tops, scores = sizes.argmax(axis=1), sizes.max(axis=1) / (noise + 1e-300)
            for k in np.flatnonzero((scores > bar) & (tops > 0) & (tops < len(lags) - 1)).tolist():
                # A few large products, as of two spikes, are less evidence than many small ones.
                both = squares[i] * np.roll(squares[i + 1 + k], -lags[tops[k]], axis=1)
                bunching = max(both.sum() * self.rows * both.any(axis=1).sum(), 1)
                if (score := scores[k] / math.sqrt(bunching)) > bar:
                    yield (i, i + 1 + k), self._refined(crosses[k], float(lags[tops[k]]), score)

    def _refined(self, cross: np.ndarray, start: float, score: float) -> _Peak:
        """Newton's method between samples. The phases left over give the standard error."""
        # Sampling bends the phase of high frequencies, so they count for less here.
        lag, whole, cross = start, cross, cross * np.cos(self.turns / 2) ** _UNALIASED
        for _ in range(3):
            aligned = cross * np.exp(1j * self.turns * lag)
            bend, slopes = self.turns**2 @ aligned.real, self.turns * aligned.imag
            lag = min(max(lag - slopes.sum() / bend, start - 1), start + 1)
        error = math.sqrt(slopes @ slopes * self.size / self.rows) / abs(bend)
        return _Peak(lag, error, float((whole @ np.exp(1j * self.turns * lag)).real), score)


def _taper(series: Series) -> Floats:
    """Fades each segment in and out. Its abrupt ends would pull a broad peak towards lag 0."""
    lengths = np.bincount(series.segments)[series.segments]
    inside = np.minimum(series.positions + 0.5, lengths - series.positions - 0.5) / lengths
    return np.sin(np.pi / 2 * np.minimum(inside / 0.1, 1))


def _groups(count: int, pairs: Sequence[tuple[int, int]]) -> Ints:
    """(count,) the connected component of each node."""
    from scipy.sparse.csgraph import connected_components

    ties = np.zeros((count, count), dtype=bool)
    ties[tuple(np.array(pairs, dtype=np.intp).reshape(-1, 2).T)] = True
    return connected_components(ties, directed=False)[1] if count else np.zeros(0, dtype=np.intp)


def _quick_size(least: int) -> int:
    """A length with small factors only."""
    return min(odd << max(math.ceil(math.log2(least / odd)), 1) for odd in (1, 3, 5, 9, 15))


def _ranking(pairs: pd.DataFrame, step: Step) -> pd.DataFrame:
    """The leads whose differences best match the lags, in weighted absolute error.

    Absolute errors keep a pair that locked on to a wrong peak from moving the rest.
    """
    ends, names = pd.factorize(np.r_[pairs["first"], pairs["second"]])
    first, second = ends.reshape(2, -1)
    lags, sizes = pairs["lag"].to_numpy(), pairs["correlation"].to_numpy() ** 2
    sizes = sizes / np.hypot((pairs["lag_upper"] - pairs["lag_lower"]).to_numpy(), 1)
    leads, weights = np.zeros(len(names)), sizes
    for _ in range(10 * bool(len(pairs))):
        ties = np.zeros((len(names), len(names)))
        ties[first, second] = ties[second, first] = weights
        inverse = np.linalg.pinv(np.diag(ties.sum(axis=1)) - ties, hermitian=True)
        leads = inverse @ np.bincount(ends, np.r_[weights * lags, -weights * lags])
        weights = sizes / np.hypot(leads[first] - leads[second] - lags, 0.1)
    groups = _groups(len(names), list(zip(first, second, strict=True))) + 1
    ranking = {"signal": pd.array(names, "str"), "lead": leads, "delay": step.delays(leads)}
    ordered = np.lexsort([-leads, groups])
    return pd.DataFrame(ranking | {"group": groups}).iloc[ordered].reset_index(drop=True)
