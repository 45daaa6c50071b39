"""The paper's Algorithms 1 to 3: one Frank-Wolfe loop, and the corrections that plug into it."""

from functools import partial
from typing import Protocol

import numpy as np

from lfnet.arrays import Floats
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.hull import Atom, Hull, Minimiser
from lfnet.leaders.solvers.hull_kernels import napg, spg
from lfnet.leaders.solvers.oracle import best_atom, bound_from


class Correction(Protocol):
    """Holds the iterate, and moves it towards each new atom.

    residual: (rows * targets,) of the iterate.
    """

    residual: Floats

    @property
    def full(self) -> bool: ...

    def add(self, atom: Atom) -> None: ...

    def filters(self) -> Floats: ...


class LineSearch:
    """Step 4 of Algorithm 1: the best point between the iterate and the atom."""

    full = False

    def __init__(self, shape: tuple[int, int, int], start: Atom) -> None:
        self.residual, self._filters = start.residual, np.zeros(shape)
        self._filters[:, start.sources] = start.filters

    def add(self, atom: Atom) -> None:
        direction = atom.residual - self.residual
        fall, curvature = -float(direction @ self.residual), float(direction @ direction)
        if fall > 0:
            step = min(fall / curvature, 1.0)
            self.residual = self.residual + step * direction
            self._filters *= 1 - step
            self._filters[:, atom.sources] += step * atom.filters

    def filters(self) -> Floats:
        return self._filters


class FrankWolfe(Solver):
    """Fully corrective if it has a `minimiser` for (9).

    Under the paper's stopping rule, the limits and the inner solves are the paper's too.
    """

    def __init__(
        self, problem: Problem, minimiser: Minimiser | None = None, truncate: bool = False
    ) -> None:
        super().__init__(problem)
        self._minimiser, self._truncate = minimiser, truncate

    def _begin(self, start: Atom, as_published: bool) -> tuple[Correction, int]:
        """The first iterate, and the limit on iterations."""
        shape, coupled = self.problem.shape, len(self.problem.targets) > 1
        if self._minimiser is None:
            return LineSearch(shape, start), 10**6 if coupled else 10**5
        hull = Hull(
            shape,
            start,
            minimiser=self._minimiser,
            steps=100 if coupled else 500,
            truncate=self._truncate,
            finish=not as_published,
        )
        return hull, (5000 if coupled else 1000) if as_published else 50_000

    def solve(
        self,
        goal: Goal,
        pinned: Leaders = (),
        excluded: Leaders = (),
        start: Solution | None = None,
    ) -> Solution:
        problem = self.problem
        pins = Pins.of(problem, pinned, excluded)
        # With no gradient the oracle gives zero filters, but for the pinned leaders' centres.
        first = self._atom(np.zeros(problem.outputs.size), pins)
        iterate, limit = self._begin(first, as_published=goal.below > -np.inf)
        limit, done, bound = goal.max_iterations or limit, 0, 0.0
        while True:
            atom = self._atom(iterate.residual, pins)
            square = float(iterate.residual @ iterate.residual)
            bound = max(bound, bound_from(float(iterate.residual @ atom.residual), square))
            status = goal.status(square / 2, bound, problem.energy)
            if status != "iteration_limit" or done == limit or iterate.full:
                break
            iterate.add(atom)
            done += 1
        value, levels = square / 2, np.ones(problem.shape[1:])
        return Solution(iterate.filters(), levels, value, min(bound, value), status, done, pins)

    def _atom(self, residual: Floats, pins: Pins) -> Atom:
        """Step 3: the feasible point furthest along the negative gradient."""
        problem = self.problem
        gradient = problem.matrix @ residual.reshape(problem.outputs.shape)
        gradient = gradient.reshape(self.sets.center.shape)
        data = problem.design, problem.outputs, *self.sets
        return Atom(*best_atom(gradient, *data, *pins[:3], pins.budget))


FCFW_NAPG = partial(FrankWolfe, minimiser=napg)
FCFW_SPG = partial(FrankWolfe, minimiser=spg)
FCFWT_NAPG = partial(FrankWolfe, minimiser=napg, truncate=True)
FCFWT_SPG = partial(FrankWolfe, minimiser=spg, truncate=True)
