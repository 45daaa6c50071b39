"""What a method returns, and the pieces that several methods use."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lfnet.leaders.options import SOLVERS, LeaderOptions
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.center import analytic_center

# As a share of the objective with no leaders.
_NEARLY_PERFECT = 1e-4


@dataclass(frozen=True)
class LeaderSet:
    """A method's leaders, before polishing.

    runners_up: other sets with their objectives, best first.
    relaxed: for the method `relaxation`, the solution that stands in place of polished filters.
    """

    leaders: Leaders
    lower_bound: float | None = None
    status: str = "feasible"
    runners_up: tuple[tuple[Leaders, float], ...] = ()
    relaxed: Solution | None = None

    @classmethod
    def rounded(cls, leaders: Leaders, root: Solution) -> "LeaderSet":
        """Leaders that a heuristic drew from the relaxation `root`, whose bound they inherit."""
        status = "iteration_limit" if root.status == "iteration_limit" else "feasible"
        return cls(leaders, root.lower_bound, status)


Chooser = Callable[[Problem, LeaderOptions], LeaderSet]


class Relaxer:
    """Solves a problem's relaxation for rounding, again and again as leaders are pinned.

    Where the fit is perfect it gives the analytic centre, so that no choice is left to the solver.
    """

    def __init__(self, problem: Problem, options: LeaderOptions) -> None:
        self.problem, self._centers = problem, options.analytic_center
        self.solver: Solver = SOLVERS[options.solver].load()(problem)
        self.goal = Goal(options.tol, below=options.stop_at, max_iterations=options.max_iterations)

    def any_root(self) -> Solution:
        """The solver's own minimiser, with only the required leaders pinned."""
        return self.solver.solve(self.goal, self.problem.required)

    def root(self) -> Solution:
        root = self.any_root()
        return self.center(root.pins, root) or root

    def pin(self, pinned: Leaders, parent: Solution, goal: Goal | None = None) -> Solution:
        """With more leaders pinned than `parent` has."""
        center = self.center(Pins.of(self.problem, pinned, ()), parent)
        return center or self.solver.solve(goal or self.goal, pinned, start=parent)

    def center(self, pins: Pins, parent: Solution) -> Solution | None:
        """Pins only shrink the feasible set, so there is none unless `parent` may be perfect."""
        close = parent.objective <= _NEARLY_PERFECT * self.problem.energy
        if not (self._centers and close and parent.lower_bound == 0):
            return None
        center = analytic_center(self.problem, pins)
        return center and replace(center, iterations=parent.iterations, state=parent.state)
