"""Everything that is decided about the data before either search."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.regression.conditioning.baseline import Baseline
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.conditioning.columns import Repairs
from lfnet.regression.conditioning.cycles import Cycle, find_cycles, waves
from lfnet.regression.conditioning.scales import log_stretches
from lfnet.regression.conditioning.timescale import Timescale, choose_timescale
from lfnet.regression.conditioning.trends import Trends
from lfnet.regression.estimate import Choice
from lfnet.regression.options import FitOptions
from lfnet.regression.signals import Signals
from lfnet.regression.terms import Term, Window
from lfnet.regression.whitening import innovations, spreads_of
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series
from lfnet.words import listed

_LONGEST_CONTROL_LAG = 32


@dataclass(frozen=True, eq=False)
class Prepared:
    """A series at the timescale of its fit.

    sampled: what the equations describe, with its empty cells, and the controls as last columns.
    deviations: the other columns, less their baseline and trend, and with empty cells bridged.
    stepped: whether some column plainly changes its level in steps.
    """

    repairs: Repairs
    cycles: list[Cycle]
    timescale: Timescale
    options: FitOptions
    sampled: Series
    baseline: Baseline
    trends: Trends
    deviations: Series
    stepped: bool

    @classmethod
    def of(cls, series: Series, options: FitOptions) -> Self:
        repairs = Repairs.of(series, options)
        rates = repairs.sampling.apply(repairs.series)
        free = rates.columns(np.arange(len(rates.names) - len(set(options.controls))))
        cycles = find_cycles(_standardised(bridged(free)), options.cycles)
        baseline, trends, fine = _decomposed(rates, cycles, options)
        steady = replace(fine, values=fine.values / spreads_of(fine.by_column))
        steady = replace(
            steady,
            values=steady.values
            - trends.steps.T * (spreads_of(free.by_column) / spreads_of(fine.by_column)),
        )
        timescale = choose_timescale(steady, options.stride, options.difference)
        plain = cls(
            repairs,
            cycles,
            timescale,
            options,
            rates,
            baseline,
            trends,
            fine,
            bool(trends.steps.any()),
        )
        return plain if timescale.sampling == Sampling() else plain.at(timescale)

    def bare(self) -> Self | None:
        """Without the cycles, trends and differences that the data alone suggested, if any."""
        options = self.options
        cycles = [] if tuple(options.cycles) == ("auto",) else self.cycles
        timescale = self.timescale
        if options.difference is None and timescale.sampling.differenced:
            timescale = timescale.undifferenced("jumps explain the changes of level")
        if (cycles, timescale) == (self.cycles, self.timescale) and not self.trends.degrees.any():
            return None
        return replace(self, cycles=cycles, options=replace(options, trend=False)).at(timescale)

    def at(self, timescale: Timescale) -> Self:
        moved = replace(self, timescale=timescale)
        sampled = moved.sampling.apply(self.repairs.series)
        baseline, trends, deviations = _decomposed(sampled, self.cycles, self.options)
        return replace(
            moved, sampled=sampled, baseline=baseline, trends=trends, deviations=deviations
        )

    @property
    def sampling(self) -> Sampling:
        first, then = self.repairs.sampling, self.timescale.sampling
        changes = {*first.differenced, *then.differenced}
        differenced = tuple(name for name in self.sampled.names if name in changes)
        return replace(first, stride=then.stride, differenced=differenced)

    @cached_property
    def stretches(self) -> Floats:
        """(columns,): what to add to the log of a variance to put it in the data's units."""
        return log_stretches(self.sampling, self.repairs.series)

    @cached_property
    def signals(self) -> Signals:
        centred = getattr(self.options, "intercept", True)
        return Signals.of(self.deviations, centred=centred, smooth=self.timescale.smooth)

    @property
    def choices(self) -> list[Choice]:
        names, choices = np.array(self.deviations.names), self.repairs.choices
        if self.cycles:
            shown = self._main_cycles
            where = [f"{c.name} in {listed(names[list(c.columns)])}" for c in shown if c.columns]
            why = "; ".join(where) if "auto" in self.options.cycles else "given"
            choices.append(Choice("cycles", ",".join(cycle.name for cycle in shown), why or "weak"))
        if self.trends.degrees.any():
            why = f"a slow trend in {listed(names[self.trends.degrees > 0])}"
            choices.append(Choice("trend", True, why))
        if self.options.controls:
            choices.append(Choice("controls", ",".join(self.options.controls)))
        return [*choices, self.timescale.stride, self.timescale.difference]

    @property
    def notes(self) -> list[str]:
        names = np.array(self.deviations.names)
        return [
            f"{listed(names[list(cycle.columns)])} share a cycle of {cycle.name}. That alone is no "
            "link, so it was allowed for."
            for cycle in self._main_cycles
            if len(cycle.columns) > 1
        ]

    @property
    def _main_cycles(self) -> list[Cycle]:
        return sorted(self.cycles, key=lambda cycle: -len(cycle.frequencies))[:4]


def _standardised(series: Series) -> Series:
    scaled = series.values / spreads_of(series.by_column)
    return replace(series, values=scaled - np.nan_to_num(scaled).mean(axis=0))


def _decomposed(
    sampled: Series, cycles: list[Cycle], options: FitOptions
) -> tuple[Baseline, Trends, Series]:
    """The baseline, the trends in standard deviations of each column, and what both leave."""
    count = len(sampled.names) - len(set(options.controls))
    free, whole = sampled.columns(np.arange(count)), _standardised(bridged(sampled))
    terms: list[Term] = [*waves(cycles)[: len(sampled.values) // 3]]
    terms += _control_terms(Baseline(whole, terms).removed(whole.by_column), whole.positions, count)
    baseline, spreads = Baseline(whole, terms), spreads_of(free.by_column)
    if terms:
        table = free.by_column / spreads[:, None]
        free = replace(free, values=(baseline.removed(table) * spreads[:, None]).T)
    free = bridged(free)
    table = free.by_column / spreads[:, None]
    table -= table.mean(axis=1, keepdims=True)
    trends = Trends.of(table, free, baseline) if options.trend else Trends.none(table)
    if trends.degrees.any():
        free = replace(free, values=free.values - trends.paths.T * spreads)
    return baseline, trends, free


def _control_terms(table: Floats, positions: Ints, count: int) -> list[Window]:
    """The columns from `count` on, each a little beyond the last delay at which it shows."""
    if count == len(table):
        return []
    surprises, rows = innovations(table, positions), table.shape[1]
    longest = max(min(_LONGEST_CONTROL_LAG, rows // (10 * (len(table) - count))), 1)
    last = np.zeros(len(table) - count, np.intp)
    for lag in range(1, longest + 1):
        gains = np.square(surprises[count:, :-lag] @ surprises[:count, lag:].T) / rows
        last[gains.max(axis=1) > np.log(rows) + 2 * np.log(count * lag)] = lag
    reaches = np.minimum(last + 3, longest)
    return [Window(count + c, lag) for c, reach in enumerate(reaches) for lag in range(reach + 1)]
