"""Find seasonality: the calendar's periods, and other lines in the periodogram."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Mask
from lfnet.errors import InputError
from lfnet.regression.bic import jump_price, naming_price
from lfnet.regression.conditioning.baseline import Baseline
from lfnet.regression.conditioning.misfits import OWN_LAGS, nested_misfits
from lfnet.regression.conditioning.spectrum import Spectrum
from lfnet.regression.terms import Wave, table_of
from lfnet.series.series import Series
from lfnet.series.ticks import DAYS_A_YEAR, usual_step

_DAYS = {"y": DAYS_A_YEAR, "w": 7.0, "d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400}
# The calendar's periods in days, and how many harmonics give each its shape.
_CALENDAR = {1.0: 24, 7.0: 84, DAYS_A_YEAR: 26}
_HARMONICS, _FEWEST_ROWS, _SIDEBAND = 24, 24, 10
# The first harmonics always enter. In a short recording they hide one another.
_ALWAYS = 3
# With few turns the periodogram is too coarse, so the BIC judges the first harmonics.
_FEWEST_TURNS, _MANY_TURNS, _JUDGED = 0.9, 16, 6


@dataclass(frozen=True)
class Cycle:
    """A period as `--cycles` takes it, its harmonics' frequencies, and the columns that show it."""

    name: str
    frequencies: tuple[float, ...]
    columns: tuple[int, ...]


def waves(cycles: Sequence[Cycle]) -> list[Wave]:
    return [Wave(1 / f, phase) for each in cycles for f in each.frequencies for phase in (0, 0.25)]


def find_cycles(series: Series, asked: Sequence[str]) -> list[Cycle]:
    """Of a standardised series without empty cells. `asked` is `auto`, `none` or periods."""
    words = [word.strip() for text in asked for word in text.split(",")]
    periods = {
        _period(word, series): _HARMONICS * 4 for word in words if word not in ("auto", "none")
    }
    automatic = "auto" in words and len(series.values) >= _FEWEST_ROWS
    if not (periods or automatic):
        return []
    spectrum = Spectrum(series, series.by_column)
    cycles: list[Cycle] = []
    dated = automatic and isinstance(series.times, pd.DatetimeIndex)
    for period, harmonics in sorted(((_CALENDAR if dated else {}) | periods).items()):
        cycles += _family(series, spectrum, 1 / period, harmonics, cycles, known=period in periods)
    if automatic:
        if cycles:
            spectrum = Spectrum(series, Baseline(series, waves(cycles)).removed(series.by_column))
        for frequency in [*spectrum.lines(), *spectrum.strongest(_MANY_TURNS)]:
            for found in _unknown(series, spectrum, frequency, cycles):
                cycles = _joined(cycles, found, spectrum.span)
    return cycles


def _unknown(series: Series, spectrum: Spectrum, first: float, taken: list[Cycle]) -> list[Cycle]:
    """The cycle of a peak in the periodogram. One of few turns must pay for that choice too."""
    if first * spectrum.span < _MANY_TURNS:
        tried = _harmonics(spectrum, first, _ALWAYS, taken)
        if not _paying(series, tried, taken, naming_price(len(series.values)))[0].any():
            return []
    return _family(series, spectrum, first, _HARMONICS, taken, known=True)


def _family(
    series: Series, spectrum: Spectrum, first: float, most: int, taken: list[Cycle], *, known: bool
) -> list[Cycle]:
    """The harmonics of a frequency that stand out, if any does clearly or it is `known`."""
    tried, turns = _harmonics(spectrum, first, most, taken), first * spectrum.span
    room = spectrum.room - sum(len(cycle.frequencies) for cycle in taken)
    if not len(tried) or room < 1 or (tried[0] != first if known else turns < _FEWEST_TURNS):
        return []
    ratios = spectrum.at(tried)
    shown, paying = ratios.max(axis=1) > spectrum.bar(len(tried)), 0
    if turns < _MANY_TURNS:
        shown, paying = _paying(series, tried[: min(_JUDGED, room)], taken)
    if not (known or shown.any()):
        return []
    strengths = ratios.max(axis=0) + 1e9 * (tried < (max(_ALWAYS, paying) + 0.5) * first)
    kept = np.argsort(-strengths, kind="stable")[:room]
    kept = np.sort(kept[strengths[kept] > np.log(len(ratios)) + 3])
    columns = np.flatnonzero(shown).tolist()
    return [Cycle(_name(1 / first, series), (*tried[kept].tolist(),), (*columns,))]


def _harmonics(spectrum: Spectrum, first: float, most: int, taken: list[Cycle]) -> Floats:
    """Those that the sampling can show, and that no cycle has yet."""
    old = np.array([0.0, *(f for cycle in taken for f in cycle.frequencies)])
    tried = first * np.arange(1, most + 1)
    fresh = np.abs(tried[:, None] - old).min(axis=1) > 0.5 / spectrum.span
    return tried[fresh & (tried * spectrum.step < 0.505)]


def _paying(
    series: Series, frequencies: Floats, taken: list[Cycle], price: float = 0.0
) -> tuple[Mask, int]:
    """The columns in which the first of some harmonics pay by the BIC, and how many those are.

    The columns' gains are pooled, since a cycle that several share is the one that misleads.
    """
    rows, before = np.flatnonzero(series.positions >= OWN_LAGS), waves(taken)
    terms = [*before, *waves([Cycle("", (*frequencies.tolist(),), ())])]
    if not len(frequencies) or len(rows) < 2 * (len(terms) + OWN_LAGS):
        return np.zeros(len(series.names), dtype=bool), 0
    misfits = nested_misfits(series.by_column, table_of(terms, series), rows)[:, len(before) :: 2]
    gains = misfits[:, :1] - misfits - 2 * np.log(len(rows)) * np.arange(misfits.shape[1])
    gains = (gains - naming_price(len(gains)) - price).clip(0)
    best = int(gains.sum(axis=0).argmax())
    return (gains[:, best] > 0) & (gains[:, best].sum() > jump_price(len(rows))), best


def _joined(cycles: list[Cycle], found: Cycle, span: float) -> list[Cycle]:
    """A line close to a cycle's harmonic is that cycle, changing with the season."""
    first = found.frequencies[0]
    for place, cycle in enumerate(cycles):
        if np.abs(np.array(cycle.frequencies) - first).min() < min(_SIDEBAND / span, first / 20):
            wider = replace(cycle, frequencies=(*cycle.frequencies, *found.frequencies))
            return [*cycles[:place], wider, *cycles[place + 1 :]]
    return [*cycles, found]


def _name(period: float, series: Series) -> str:
    if not _is_dated(series):
        return f"{period / usual_step(series.ticks):.4g}"
    shortest = {"y": 365.0} | {unit: 2 * _DAYS[unit] for unit in ("d", "h", "min")}
    unit = next((unit for unit, least in shortest.items() if period >= least), "s")
    return f"{period / _DAYS[unit]:.4g}{unit}"


def _is_dated(series: Series) -> bool:
    return isinstance(series.times, pd.DatetimeIndex | pd.TimedeltaIndex)


def _period(word: str, series: Series) -> float:
    """In ticks, from a number of samples or a duration."""
    match = re.fullmatch(rf"(\d+\.?\d*(?:e[+-]?\d+)?) ?({'|'.join(_DAYS)})?", word, re.IGNORECASE)
    if not match:
        raise InputError(
            f"{word!r} is no cycle; give auto, none, a number of samples, or durations such as "
            f"24h,7d in {', '.join(_DAYS)}"
        )
    if match[2] and not _is_dated(series):
        raise InputError(f"the cycle {word} needs dates or clock times; give a number of samples")
    step = usual_step(series.ticks)
    period = float(match[1]) * (_DAYS[match[2].lower()] if match[2] else step)
    if period < 1.99 * step:
        raise InputError(f"the cycle {word} is shorter than two samples; give a longer one")
    return period
