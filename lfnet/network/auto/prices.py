"""What a link, a lag and a jump must gain to be chosen, by the extended BIC."""

from dataclasses import dataclass
from math import log
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.network.auto.design import Design
from lfnet.network.auto.jump_grid import first_places
from lfnet.network.auto.kernels import JUMP, NOISE_FLOOR, SPACING, Target
from lfnet.regression import bic
from lfnet.regression.blocks import remove_levels
from lfnet.regression.granger.draft import LASTING
from lfnet.regression.signals import Signals
from lfnet.series.series import Series

MOST_REGRESSORS = 150
# Heavy tails make endless jumps pay, so more than these are sought only if most of them are real.
FEW_JUMPS = 10
# Taken off the price of a link that must be chosen.
_REBATE = 1e9
# Of a step that is expected, at a known place: Akaike's price for one coefficient.
_JOIN_PRICE = 2.0


@dataclass(frozen=True, eq=False)
class Prices:
    """The user's rules as (sources, targets) masks, and four things about each agent.

    compulsory: the agents whose past it always uses, which are itself and its required sources.
    wandering: its surcharge for behaving like a random walk.
    shifting: whether its runs lie at different levels, so that a step between them is expected.
    varying: on how many rows it is off its median. A level that lasts needs several of them.
    """

    required: Mask
    allowed: Mask
    compulsory: list[list[int]]
    wandering: Floats
    shifting: list[bool]
    varying: list[int]
    most_jumps: int = FEW_JUMPS

    @classmethod
    def of(cls, series: Series, signals: Signals, required: Mask, allowed: Mask) -> Self:
        compulsory = [[agent] for agent in range(len(required))]
        for source, target in np.argwhere(required).tolist():
            compulsory[target].append(source)
        agents = series.agents.values()
        shifts = _shifts_between_runs(series, signals)
        shifting = [bool(shifts[columns].any()) for columns in agents]
        table = signals.by_column
        off = (table != np.median(table, axis=1, keepdims=True)).sum(axis=1).tolist()
        varying = [max(off[column] for column in columns) for columns in agents]
        return cls(required, allowed, compulsory, signals.surcharges, shifting, varying)

    def target(self, design: Design, agent: int) -> Target:
        """One agent's problem."""
        rows, widths = design.rows, design.regressors.widths
        lags, coefficient = np.arange(1, design.depth + 1), log(len(rows))
        per_lag = coefficient * widths[agent] * widths[:, None]
        opening = np.minimum(self.wandering, self.wandering[agent])
        opening += bic.naming_price(len(widths) - 1)
        opening[self.compulsory[agent]] = -_REBATE
        prices = np.empty((len(widths), 2, design.depth))
        prices[:, 0], prices[:, 1] = per_lag * lags, per_lag + 4 * np.log(lags)
        prices += opening[:, None, None]
        own = prices[agent, 0].copy()
        prices[~self.allowed[:, agent] | (design.order == 0)] = np.inf
        prices[agent, 0] = own
        most = MOST_REGRESSORS + widths[self.compulsory[agent]].sum()
        joins = rows[:0]
        if self.shifting[agent]:
            joins = np.flatnonzero(np.diff(design.series.runs[rows[: 1 - SPACING]])) + 1
        return Target(
            agent=agent,
            rows=rows,
            places=first_places(design, agent, rows, joins),
            joins=joins,
            prices=prices,
            jump_price=bic.jump_price(len(rows), widths[agent]) + self.wandering[agent],
            join_price=_JOIN_PRICE * widths[agent],
            most_jumps=min(self.most_jumps, self.varying[agent] // LASTING) + len(joins),
            capacity=min(len(rows) // 2 + 1, int(most)),
        )


def term_prices(target: Target, terms: Ints, lags: Ints) -> list[float]:
    """The price of each of the kernel's `terms`. `lags` is the lag of each lagged column."""
    joins = (len(lags) + target.places.searchsorted(target.joins)).tolist()
    return [
        (target.join_price if first in joins else target.jump_price)
        if agent == JUMP
        else target.prices[agent, int(lags[first] > 1), lags[stop - 1] - 1]
        for agent, first, stop in terms.tolist()
    ]


def _shifts_between_runs(series: Series, signals: Signals) -> Mask:
    """(columns,): whether an intercept for each run pays, given the column's last value."""
    rows = np.flatnonzero(series.positions)
    starts = np.flatnonzero(np.diff(series.runs[rows], prepend=-1))
    if len(starts) < 2:
        return np.zeros(len(signals.by_column), dtype=bool)
    pair = np.hstack([signals.by_column.T[rows], signals.by_column.T[rows - 1]])

    def misfit(starts: Ints) -> Floats:
        centred = remove_levels(pair, starts[1:])[0].reshape(len(rows), 2, -1)
        products = np.einsum("rac,rbc->abc", centred, centred) + NOISE_FLOOR * np.eye(2)[..., None]
        return np.log(products[0, 0] - products[0, 1] ** 2 / products[1, 1])

    gains = (len(rows) - len(starts)) * (misfit(starts[:1]) - misfit(starts))
    return gains > 3 * (len(starts) - 1) + log(len(rows))
