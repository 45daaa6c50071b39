"""The reweighting loop that both of the paper's algorithms share."""

from collections.abc import Callable, Sequence

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.jit import kernel
from lfnet.network.solvers.problem import NEGLIGIBLE, NodeSolution, Weights

DELTA = 1e-3
MAX_ROUNDS = 20
_SETTLED = 1e-4

# Solves (7) for every node, given its weights and its solution of the last round.
Round = Callable[[list[Weights], Sequence[NodeSolution | None]], list[NodeSolution]]


def reweight(
    solve: Round,
    required: Sequence[Mask],
    steps: Sequence[int],
    jump_penalty: float,
    rounds: int = MAX_ROUNDS,
) -> tuple[list[NodeSolution], list[NodeSolution]]:
    """Procedure ReweightedSparsification: the solutions of the first round and of the last.

    Algorithm 1 passes all nodes, which then share the weights' normalisation and the stopping
    test. Algorithm 2 passes one. Each node has a mask of `required` links, which cost next to
    nothing, and a number of `steps`.
    """
    discounts = [np.where(free, DELTA, 1.0) for free in required]
    weights = list(
        map(Weights, discounts, [np.full(count, float(jump_penalty)) for count in steps])
    )
    first = last = solve(weights, [None] * len(steps))
    value = sum(solution.objective for solution in last)
    for _ in range(rounds - 1):
        links = _inverses([solution.norms for solution in last], 1.0)
        jumps = _inverses([solution.steps for solution in last], jump_penalty)
        last = solve(list(map(Weights, map(np.multiply, discounts, links), jumps)), last)
        before, value = value, sum(solution.objective for solution in last)
        if abs(value - before) <= _SETTLED * max(before, DELTA):
            break
    return first, last


def _inverses(values: list[Floats], mean: float) -> list[Floats]:
    """Steps 13 to 16: `1 / (|value| + delta)`, scaled to this mean over all nodes."""
    inverses, totals = zip(*map(_inverse, values), strict=True)
    scale = mean * sum(map(len, inverses)) / (sum(totals) or 1.0)
    return [scale * inverse for inverse in inverses]


@kernel
def _inverse(values: Floats) -> tuple[Floats, float]:
    """What is left of a zero is the solver's, and would decide between steps that are tied."""
    inverse, total = np.empty(len(values)), 0.0
    for i, value in enumerate(values):
        inverse[i] = 1 / (abs(value) * (abs(value) > NEGLIGIBLE) + DELTA)
        total += inverse[i]
    return inverse, total
