"""What a link, a lag and a jump must gain to be chosen.

Gains are likelihood ratio statistics: the rows times the fall in the residuals' log determinant.
A price is twice the log of what it takes to name the term: its coefficients, and its place.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.network.auto.design import Design, Signals
from lfnet.network.auto.kernels import JUMP, Target

MOST_REGRESSORS = 150
# Taken off the price of a link that must be chosen.
_REBATE = 1e9
_JUMP_SPACING = 3


@dataclass(frozen=True, eq=False)
class Criterion:
    """required, allowed: (sources, targets). wandering: each agent's surcharge."""

    required: Mask
    allowed: Mask
    wandering: Floats

    @classmethod
    def of(cls, signals: Signals, required: Mask, allowed: Mask) -> Self:
        by_column = _wandering(signals)
        agents = signals.series.agents.values()
        return cls(required, allowed, np.array([by_column[columns].max() for columns in agents]))

    def compulsory(self, agent: int) -> Ints:
        """The agents whose past this one always uses: itself, and its required sources."""
        return np.append(agent, np.flatnonzero(self.required[:, agent]))

    def target(self, design: Design, agent: int, kept: Mask) -> Target:
        """One agent's problem, on the `kept` ones of the design's rows."""
        rows, widths = design.rows[kept], design.regressors.widths
        lags, coefficient = np.arange(1, design.depth + 1), np.log(len(rows))
        per_lag = coefficient * widths[agent] * widths[:, None]
        prices = np.stack([per_lag * lags, per_lag + 4 * np.log(lags)], axis=1)
        # With fewer rows than pairs, the second term holds false links to under one a graph.
        naming = 2 * np.log(len(widths) - 1)
        naming += max(naming - coefficient, 0) + np.minimum(self.wandering, self.wandering[agent])
        prices += (naming - _REBATE * self.required[:, agent])[:, None, None]
        prices[~self.allowed[:, agent]] = prices[:, :, design.order :] = np.inf
        prices[agent, 0] = per_lag[agent] * lags - _REBATE
        most = MOST_REGRESSORS + widths[self.compulsory(agent)].sum()
        return Target(
            agent=agent,
            rows=rows,
            dropped=design.rows[~kept],
            prices=prices,
            jump_price=(2 + widths[agent]) * coefficient + self.wandering[agent],
            spacing=_JUMP_SPACING,
            capacity=min(len(rows) // 2 + 1, int(most)),
        )


def term_prices(target: Target, terms: Ints, lags: Ints) -> list[float]:
    """The price of each of the kernel's `terms`. `lags` is the lag of each lagged column."""
    return [
        target.jump_price
        if agent == JUMP
        else target.prices[agent, int(lags[first] > 1), lags[stop - 1] - 1]
        for agent, first, stop in terms.tolist()
    ]


def _wandering(signals: Signals) -> Floats:
    """(columns,): a surcharge for columns that, like random walks, do not return to a level.

    Two such columns seem related by chance far more often than the chi-square law allows, as do
    one and a step. It is doubled where the changes wander too, and waived for short runs.
    """
    series = signals.series
    degrees = _wanders(signals.values).astype(float)
    changes = np.diff(signals.values[degrees > 0]) * (series.positions[1:] > 0)
    degrees[degrees > 0] += _wanders(changes - changes.mean(axis=1, keepdims=True))
    run_length = len(series.runs) / (series.runs.max() + 1)
    return degrees * np.clip(3 * np.log(run_length / 20), 0, 8)


def _wanders(values: Floats) -> Mask:
    """Which rows remember their past, and move further in a longer time.

    The second test spares a signal that sits still between a few jumps.
    """
    shift, span = 1 + values.shape[1] // 50, max(values.shape[1] // 100, 1)
    memory = np.einsum("ct,ct->c", values[:, shift:], values[:, :-shift])
    found = memory > 0.5 * np.einsum("ct,ct->c", values, values)
    if found.any():
        slow = values[found]
        near, far = (
            np.median(np.abs(slow[:, k:] - slow[:, :-k]), axis=1) for k in (span, 4 * span)
        )
        found[found] = far > 1.3 * near
    return found
