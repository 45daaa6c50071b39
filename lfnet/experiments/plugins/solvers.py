"""A user's function as a solver of the leaders' relaxation, under any heuristic that takes one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.plugins.loading import Plugin
from lfnet.experiments.plugins.returned import unexpected
from lfnet.experiments.studies.leaders import LeaderStudy
from lfnet.leaders.methods.participation import participation
from lfnet.leaders.options import SOLVERS
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.oracle import best_atom, lower_bound
from lfnet.registry import Entry

_MOST_ITERATIONS = 100_000
_SLACK = 1e-4


@dataclass(frozen=True)
class ConvexProblem:
    """What a user's solver gets: minimise `objective` over the hull of all that `vertex` returns.

    Filters have the shape (taps, sources, targets).
    """

    problem: Problem
    pins: Pins

    def residual(self, filters: Floats) -> Floats:
        """(rows, targets): fitted values less outputs. It is affine in the filters."""
        return self.problem.residual(filters) * self.pins.open

    def objective(self, filters: Floats) -> float:
        return float(np.square(self.residual(filters)).sum()) / 2

    def gradient(self, filters: Floats) -> Floats:
        return (self.problem.matrix @ self.residual(filters)).reshape(self.problem.shape)

    def vertex(self, direction: Floats) -> Floats:
        """The feasible filters whose inner product with `direction` is least."""
        problem, pins = self.problem, self.pins
        flat = np.ascontiguousarray(direction, float).reshape(problem.taps, -1)
        data = problem.design, problem.outputs, *problem.packed
        sources, values, _ = best_atom(flat, *data, *pins[:3], pins.budget)
        filters = np.zeros(problem.shape)
        filters[:, sources] = values
        return filters

    @property
    def start(self) -> Floats:
        """Feasible filters to start from."""
        return self.vertex(np.zeros(self.problem.shape))


class _Iterates(Solver):
    """Draws a function's iterates, bounds the optimum from each, and stops by the usual goal."""

    def __init__(self, plugin: Plugin, problem: Problem) -> None:
        super().__init__(problem)
        self._plugin = plugin

    def solve(
        self,
        goal: Goal,
        pinned: Leaders = (),
        excluded: Leaders = (),
        start: Solution | None = None,
    ) -> Solution:
        problem, pins = self.problem, Pins.of(self.problem, pinned, excluded)
        posed, bound = ConvexProblem(problem, pins), 0.0
        for done, filters in enumerate(self._iterates(posed), 1):
            residual = posed.residual(filters)
            gradient = (problem.matrix @ residual).reshape(problem.taps, -1)
            data = problem.outputs, *self.sets, *pins[:2], pins.budget
            bound = max(bound, lower_bound(residual, gradient, *data))
            value = float(np.vdot(residual, residual)) / 2
            status = goal.status(value, bound, problem.energy)
            if status != "iteration_limit" or done == (goal.max_iterations or _MOST_ITERATIONS):
                break
        else:
            status = "feasible"
        levels = np.ones(problem.shape[1:])
        solution = Solution(filters, levels, value, min(bound, value), status, done, pins)
        used = participation(problem, replace(solution, levels=2 * levels))
        if used.max() > 1 + _SLACK or used.sum() > problem.max_leaders * (1 + _SLACK):
            raise InputError(f"{self._plugin.name} gave filters outside the feasible set")
        return solution

    def _iterates(self, posed: ConvexProblem) -> Iterator[Floats]:
        made, shape = self._plugin.load()(posed), self.problem.shape
        steps = made if isinstance(made, Iterator) else iter([made])
        filters: Any = next(steps, None)
        while True:
            if getattr(filters, "shape", None) != shape or not np.isfinite(filters).all():
                expected = f"or yield finite filters of shape {shape}"
                raise unexpected(self._plugin.name, filters, expected)
            yield np.array(filters, float, order="C")
            if (filters := next(steps, None)) is None:
                return


@dataclass(frozen=True)
class _PluginEntry(Entry):
    plugin: Any = None

    def load(self) -> Any:
        return partial(_Iterates, self.plugin)


@dataclass(frozen=True)
class SolverStudy(LeaderStudy):
    """The leader study, with one more solver in the table for the length of each call."""

    plugin: Plugin

    @property
    def version(self) -> str:
        return self.plugin.version

    @contextmanager
    def _offered(self) -> Iterator[None]:
        SOLVERS[self.plugin.name] = _PluginEntry(self.plugin.origin, "", plugin=self.plugin)
        try:
            yield
        finally:
            del SOLVERS[self.plugin.name]

    def load(self, method: Any) -> None:
        self.plugin.load()
        self.heuristics[method.heuristic].load()

    def check(self, *arguments: Any) -> None:
        self._offered()(super().check)(*arguments)

    def check_data(self, *arguments: Any) -> None:
        self._offered()(super().check_data)(*arguments)

    def prepare(self, *arguments: Any) -> Callable[[], Any]:
        return self._offered()(self._offered()(super().prepare)(*arguments))

    def convergence(self, *arguments: Any) -> Any:
        return self._offered()(super().convergence)(*arguments)
