"""One node's share of the convex problem (7).

The input is `u = x - X a + r` with noise `|r| <= bound`. Only its differences cost anything, so
with D for differences and `Z = D X` the problem is

    minimise  sum_j w_j |a_j|_2 + sum_k v_k |D x - Z a + D r|_k,

and its dual is to maximise `y' D x - bound' |D' y|` over prices `|y| <= v` with `|Z_j' y| <= w_j`.
The types here are named tuples, which compiled kernels can take and return.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lfnet.arrays import Floats, Ints

# In standardised units, a filter or a step below this size counts as zero.
NEGLIGIBLE = 1e-4


class Weights(NamedTuple):
    """links: (links,) w, the W1 of (7). steps: (steps,) v, lambda times W2. All are positive."""

    links: Floats
    steps: Floats


class NodeProblem(NamedTuple):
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
    def of(
        cls, target: Floats, design: Floats, widths: Ints, bound: Floats, runs: Ints
    ) -> "NodeProblem":
        """From `x` (rows,) and `X` (rows, coefficients). Each run starts at a level of its own."""
        before = np.flatnonzero(np.diff(runs) == 0)
        regressors = np.ascontiguousarray(design[before + 1] - design[before])
        return cls(target[before + 1] - target[before], regressors, before, bound, widths)


class NodeSolution(NamedTuple):
    """A feasible point of (7), with a certificate.

    coefficients: (coefficients,) a.
    noise: (rows,) r.
    prices: (steps,) y.
    norms: (links,) `|a_j|`.
    steps: (steps,) the input's differences.
    pressure: (links,) `|Z_j' y| / w_j`. At the optimum it is 1 for a link that is not zero.
    lower_bound: proven to be no more than the optimum.
    gap: from there to the objective, as a share of the objective unless that is next to zero.
    """

    coefficients: Floats
    noise: Floats
    prices: Floats
    norms: Floats
    steps: Floats
    pressure: Floats
    objective: float
    lower_bound: float
    gap: float


# Called with the problem, the weights, the gap to reach, and the last round's solution.
NodeSolver = Callable[[NodeProblem, Weights, float, NodeSolution | None], NodeSolution]
