"""What a method returns, and the pieces that several methods use."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lfnet.leaders.options import SOLVERS, LeaderOptions
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Pins, Solution, Solver
from lfnet.leaders.solvers.center import analytic_center
from lfnet.leaders.solvers.oracle import set_bound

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
        return self.centered(self.any_root())

    def pin(self, pinned: Leaders, parent: Solution, goal: Goal | None = None) -> Solution:
        """With more leaders pinned. After a perfect fit, the centre is sought before any solve."""
        center = self._center(parent, pinned)
        return center or self.centered(self.solver.solve(goal or self.goal, pinned, start=parent))

    def centered(self, solution: Solution) -> Solution:
        return self._center(solution) or solution

    def rounded(self, leaders: Leaders, root: Solution) -> LeaderSet:
        """Leaders drawn from `root`, with the bound that it gives on all sets."""
        problem, bound = self.problem, root.lower_bound
        if problem.required and len(problem.targets) > 1:
            residual = problem.residual(root.filters) * root.pins.open
            gradient = (problem.matrix @ residual).reshape(problem.taps, -1)
            bound = set_bound(problem, root.pins, residual, gradient)
        status = "iteration_limit" if root.status == "iteration_limit" else "feasible"
        return LeaderSet(leaders, bound, status)

    def _center(self, near: Solution, pinned: Leaders | None = None) -> Solution | None:
        """If `near` fits about perfectly, the centre under its own pins, or with these leaders."""
        close = near.objective <= _NEARLY_PERFECT * self.problem.energy and near.lower_bound == 0
        if not (self._centers and close):
            return None
        pins = near.pins if pinned is None else Pins.of(self.problem, pinned, ())
        center = analytic_center(self.problem, pins)
        return center and replace(center, iterations=near.iterations, state=near.state)
