"""What a link, a lag and a jump must gain to be chosen, and to be reported as established.

Gains are likelihood ratio statistics: the rows times the fall in the residuals' log determinant.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.network.auto.design import Design, Signals
from lfnet.network.auto.kernels import Target

K = dict(
    own=1.0,
    delay=4.0,
    open=2.0,
    jump=3.0,
    spacing=3,
    forced=3,
    wander=2.0,
    wj=1.0,
    margin=6,
    dense=1.0,
    ridge=0.3,
    share=0.03,
    cap=30,
    same=1.0,
    st=1.0,
)
# A term that gains less than this per row is real but small: it explains under 4% of what is left.
SMALL_GAIN = 0.04
# Taken off the price of a link that must be chosen.
REBATE = 1e9
MOST_REGRESSORS = 150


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

    def target(self, design: Design, agent: int, kept: Mask) -> Target:
        """One agent's problem, on the `kept` ones of the design's rows."""
        rows, widths = design.rows[kept], design.regressors.widths
        lags = np.arange(1, design.depth + 1)
        per_lag = np.log(len(rows)) * widths[agent] * widths[:, None]
        prices = np.stack([per_lag * lags, per_lag + K["delay"] * np.log(lags)], axis=1)
        opening = K["open"] * np.log(len(widths) - 1) + np.minimum(
            self.wandering, self.wandering[agent]
        )
        prices += (opening - REBATE * self.required[:, agent])[:, None, None]
        prices[~self.allowed[:, agent]] = prices[:, :, design.order :] = np.inf
        prices[agent, 0] = K["own"] * per_lag[agent] * lags - REBATE
        return Target(
            agent=agent,
            rows=rows,
            dropped=design.rows[~kept],
            prices=prices,
            jump_price=(K["jump"] - 1 + widths[agent]) * np.log(len(rows))
            + K["wj"] * self.wandering[agent],
            spacing=K["spacing"],
            capacity=min(len(rows) // 2 + 1, MOST_REGRESSORS),
        )


def total_price(target: Target, terms: Ints, lags: Ints) -> float:
    """The price of the kernel's `terms`. `lags` is the lag of each lagged column."""
    return sum(
        target.prices[agent, int(lags[first] > 1), lags[stop - 1] - 1]
        if agent >= 0
        else target.jump_price
        for agent, first, stop in terms.tolist()
    )


def _wandering(signals: Signals) -> Floats:
    """(columns,): a surcharge for columns that, like random walks, do not return to a mean.

    Two such columns seem related by chance far more often than the chi-square law allows, as do
    one and a step. A column counts if it is still correlated by a half with its value a fiftieth
    of the recording earlier.
    """
    values, segments = signals.values, signals.series.segments
    shift = 1 + values.shape[1] // 50
    memory = np.einsum("ct,ct->c", values[:, shift:], values[:, :-shift]) / values.shape[1]
    length = values.shape[1] / (signals.series.runs.max() + 1)
    return K["wander"] * np.log(max(length / 20, 1)) * (memory > 0.5)
