"""The reweighting loop that both of the paper's algorithms share."""

from collections.abc import Callable, Sequence

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.network.problem import Solution, Weights

DELTA = 1e-3
MAX_ROUNDS = 20
_SETTLED = 1e-4

# Solves (7) for every node, given its weights and its solution of the last round.
Round = Callable[[list[Weights], Sequence[Solution | None]], list[Solution]]


def reweight(
    solve: Round,
    required: Sequence[Mask],
    steps: Sequence[int],
    jump_penalty: float,
    rounds: int = MAX_ROUNDS,
) -> list[list[Solution]]:
    """Procedure ReweightedSparsification: the solutions of the first round and of the last.

    Algorithm 1 passes all nodes, which then share the weights' normalisation and the stopping
    test. Algorithm 2 passes one. Each node has a mask of `required` links, which cost next to
    nothing, and a number of `steps`.
    """

    def weigh(links: list[Floats], jumps: list[Floats]) -> list[Weights]:
        return [
            Weights(np.where(free, DELTA * link, link), jump_penalty * jump)
            for free, link, jump in zip(required, links, jumps, strict=True)
        ]

    weights = weigh([np.ones(len(free)) for free in required], [np.ones(count) for count in steps])
    first = last = solve(weights, [None] * len(steps))
    for _ in range(rounds - 1):
        before = sum(solution.objective for solution in last)
        links = _inverses([solution.norms for solution in last])
        jumps = _inverses([np.abs(solution.steps) for solution in last])
        last = solve(weigh(links, jumps), last)
        value = sum(solution.objective for solution in last)
        if abs(value - before) <= _SETTLED * max(before, DELTA):
            break
    return [first, last]


def _inverses(sizes: list[Floats]) -> list[Floats]:
    """Steps 13 to 16: `1 / (size + delta)`, scaled to a mean of 1 over all nodes."""
    inverses = [1 / (size + DELTA) for size in sizes]
    count, total = sum(map(len, inverses)), sum(inverse.sum() for inverse in inverses)
    return [inverse * (count / total) for inverse in inverses] if count else inverses
