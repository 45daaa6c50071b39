"""The best few sets of leaders that a search has met."""

from collections.abc import Sequence

import numpy as np

from lfnet.leaders.polish import polished_values
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.selection import Selection

_PLACES = 4


class Standings:
    """Polishes the sets that it is offered, and keeps the winner and the runners-up."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._ranked: list[tuple[Leaders, float]] = []

    @property
    def best(self) -> tuple[Leaders, float]:
        return self._ranked[0]

    @property
    def last_place(self) -> float:
        """The objective that a set must beat to be kept."""
        return self._ranked[-1][1] if len(self._ranked) == _PLACES else np.inf

    def offer(self, candidates: Sequence[Leaders], cutoff: float) -> tuple[Leaders, float]:
        """Enter sets of one size, unless they are above `cutoff`. Returns the best of them."""
        sets = np.sort(np.array(candidates, dtype=np.intp))
        values = polished_values(self._problem, sets, cutoff, keep=_PLACES)
        entries = [(tuple(sets[i].tolist()), float(values[i])) for i in values.argsort()[:_PLACES]]
        finite = {leaders: value for leaders, value in [*self._ranked, *entries] if value < np.inf}
        # Of two sets that fit equally well, the smaller comes first.
        rounding = 1e-13 * self._problem.energy
        ranked = sorted(finite.items(), key=lambda entry: entry[1] + rounding * len(entry[0]))
        self._ranked = ranked[:_PLACES]
        return entries[0]

    def selection(self, lower_bound: float | None, status: str) -> Selection:
        return Selection(self.best[0], lower_bound, status, tuple(self._ranked[1:]))
