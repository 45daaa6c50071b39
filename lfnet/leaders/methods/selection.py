"""What a method returns, and the pieces that several methods use."""

from collections.abc import Callable
from dataclasses import dataclass

from lfnet.leaders.options import SOLVERS, LeaderOptions
from lfnet.leaders.problem import Leaders, Problem
from lfnet.leaders.solvers.base import Goal, Solution, Solver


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


def relax_root(problem: Problem, options: LeaderOptions) -> tuple[Solver, Goal, Solution]:
    """Solve the relaxation with only the required leaders pinned, and keep the solver."""
    solver = SOLVERS[options.solver].load()(problem)
    goal = Goal(options.tol, below=options.stop_at, max_iterations=options.max_iterations)
    return solver, goal, solver.solve(goal, problem.required)
