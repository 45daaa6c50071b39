"""What all solvers of the relaxation share: when to stop, which leaders are fixed, the result."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.leaders.problem import Leaders, Problem


class Goal(NamedTuple):
    """When a solver may stop.

    tol: once `value - bound <= tol * max(bound, floor)`, where `floor` is a millionth of the
        objective with no leaders, so that a perfect fit can be certified.
    above: once it is proven that no set of leaders with these pins is this low. A solver that does
        so gives the status `beaten`.
    below: once the value is this or lower. It is the paper's rule for its timings.
    max_iterations: in place of the solver's own limit.
    """

    tol: float = 1e-4
    above: float = np.inf
    below: float = -np.inf
    max_iterations: int | None = None

    def status(self, value: float, bound: float, energy: float) -> str:
        """Why to stop here. It is `iteration_limit` if there is no other reason."""
        if value - bound <= self.tol * max(bound, 1e-6 * energy):
            return "optimal"
        return "feasible" if value <= self.below else "iteration_limit"


class Pins(NamedTuple):
    """Decisions already made, as masks.

    pinned: (sources,) those with participation 1 in every open target.
    free: (sources,) those that share the `budget` which the pinned ones leave.
    open: (targets,) false for a pinned signal, which fits itself and drops out.
    """

    pinned: Mask
    free: Mask
    open: Mask
    budget: int

    @classmethod
    def of(cls, problem: Problem, pinned: Leaders, excluded: Leaders) -> Self:
        _, sources, targets = problem.shape
        pins = cls(
            np.zeros(sources, bool),
            np.ones(sources, bool),
            np.ones(targets, bool),
            problem.max_leaders - len(pinned),
        )
        for source in pinned:
            pins.pinned[source], pins.free[source] = True, False
            if problem.own_target[source] >= 0:
                pins.open[problem.own_target[source]] = False
        for source in excluded:
            pins.free[source] = False
        return pins


@dataclass(frozen=True, eq=False)
class Solution:
    """A feasible point of the relaxation, and a bound that the optimum cannot be below.

    filters: (taps, sources, targets). Those of targets that are not open mean nothing.
    levels: (sources, targets), a participation that holds each filter, not always the smallest.
    state: whatever the solver needs to resume from here.
    """

    filters: Floats
    levels: Floats
    objective: float
    lower_bound: float
    status: str
    iterations: int
    pins: Pins
    state: Any = None


class Solver(ABC):
    """Solves one problem's relaxation, (5) or (12), again and again under different pins."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.sets = problem, problem.packed

    @abstractmethod
    def solve(
        self,
        goal: Goal,
        pinned: Leaders = (),
        excluded: Leaders = (),
        start: Solution | None = None,
    ) -> Solution:
        """`start` is a nearby solution from this solver, which it may use or ignore."""
