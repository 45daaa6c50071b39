"""One node's share of the convex problem (7), with its value and its dual bound.

The input is `u = x - X a + r` with noise `|r| <= bound`. Only its differences cost anything, so
with D for differences and `Z = D X` the problem is

    minimise  sum_j w_j |a_j|_2 + sum_k v_k |D x - Z a + D r|_k,

and its dual is to maximise `y' D x - bound' |D' y|` over `|y| <= v` and `|Z_j' y|_2 <= w_j`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lfnet.arrays import Floats, Ints, Mask

# In standardised units, a filter or a step below this size counts as zero.
NEGLIGIBLE = 1e-4


class Weights(NamedTuple):
    """links: (links,) w, the W1 of (7). steps: (steps,) v, lambda times W2. All are positive."""

    links: Floats
    steps: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """The data of (7). A step is a pair of consecutive rows between which the input may jump.

    changes: (steps,) the target's differences, `D x`.
    regressors: (steps, coefficients) the lagged sources' differences, Z.
    before: (steps,) the first row of each step, ascending.
    bound: (rows,) the largest noise allowed.
    widths: (links,) how many consecutive coefficients each link has.
    """

    changes: Floats
    regressors: Floats
    before: Ints
    bound: Floats
    widths: Ints

    @classmethod
    def of(cls, target: Floats, design: Floats, widths: Ints, bound: Floats, runs: Ints) -> Self:
        """From `x` (rows,) and `X` (rows, coefficients). Each run starts at a level of its own."""
        before = np.flatnonzero(np.diff(runs) == 0)
        regressors = np.ascontiguousarray(design[before + 1] - design[before])
        return cls(target[before + 1] - target[before], regressors, before, bound, widths)

    def only(self, links: Mask) -> Self:
        """The problem with the other links held at zero."""
        regressors = self.regressors.compress(links.repeat(self.widths), axis=1)
        return replace(self, regressors=regressors, widths=self.widths[links])

    def link_norms(self, coefficients: Floats) -> Floats:
        """(links,) the Euclidean norm of each link's block."""
        return np.sqrt(np.add.reduceat(coefficients**2, self.widths.cumsum() - self.widths))

    def solution(self, weights: Weights, coefficients: Floats, noise: Floats) -> "Solution":
        """A feasible point with its value, not yet certified."""
        noise = np.minimum(np.maximum(noise, -self.bound), self.bound)
        steps = self.changes - self.regressors @ coefficients
        steps += (noise[1:] - noise[:-1])[self.before]
        norms = self.link_norms(coefficients)
        objective = float(weights.links @ norms + weights.steps @ np.abs(steps))
        return Solution(coefficients, norms, steps, noise, objective)

    def pressure(self, weights: Weights, prices: Floats) -> Floats:
        """(links,) `|Z_j' y| / w_j` for dual `prices` y. A link above 1 should not be zero."""
        return self.link_norms(prices @ self.regressors) / weights.links

    def lower_bound(self, weights: Weights, prices: Floats) -> float:
        """The dual value of any `prices` (steps,), once they are scaled to be feasible."""
        prices = np.minimum(np.maximum(prices, -weights.steps), weights.steps)
        on_rows = np.zeros(len(self.bound) + 1)
        on_rows[1:][self.before] = prices
        value = prices @ self.changes - self.bound @ np.abs(on_rows[1:] - on_rows[:-1])
        return max(0.0, float(value / self.pressure(weights, prices).max(initial=1.0)))


@dataclass(eq=False)
class Solution:
    """A feasible point of (7).

    coefficients: (coefficients,) a.
    norms: (links,) the norm of each link's coefficients.
    steps: (steps,) the input's differences.
    noise: (rows,) r.
    lower_bound: proven to be no more than the optimum.
    status: `converged`, or `iteration_limit` if the gap is still above the tolerance.
    """

    coefficients: Floats
    norms: Floats
    steps: Floats
    noise: Floats
    objective: float
    lower_bound: float = 0.0
    status: str = "converged"

    @property
    def gap(self) -> float:
        """The duality gap, as a share of the objective unless that is next to zero."""
        return (self.objective - self.lower_bound) / max(self.objective, NEGLIGIBLE)


# Called with the problem, the weights, the relative gap to reach, and the last round's solution.
Solver = Callable[[Problem, Weights, float, Solution | None], Solution]
