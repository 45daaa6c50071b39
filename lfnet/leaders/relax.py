"""The convex relaxation on a user's data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from lfnet.arrays import Floats
from lfnet.leaders.domains import Domain
from lfnet.leaders.methods.answer import pose, with_own_copies
from lfnet.leaders.methods.participation import participation
from lfnet.leaders.methods.selection import Relaxer
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.solvers.base import Solution
from lfnet.reading.prepare import as_series


@dataclass(frozen=True, eq=False)
class Relaxation:
    """A feasible point of (5) or (12), and a proof of how far it is from the optimum.

    Without `required`, `lower_bound` also bounds what any set of leaders can reach. `status` is
    `optimal` within `tol`, and otherwise `iteration_limit`, or `feasible` if CVXPY ended short.
    Where the fit is perfect, `participation` and `filters` are those of the analytic centre of all
    perfect fits, which is found when they are first read.
    """

    objective: float
    lower_bound: float
    status: str
    iterations: int
    _names: tuple[str, ...] = field(repr=False)
    _relaxer: Relaxer = field(repr=False)
    _root: Solution = field(repr=False)

    @cached_property
    def _solution(self) -> Solution:
        return self._relaxer.centered(self._root)

    @cached_property
    def participation(self) -> pd.Series:
        """Each candidate's level in [0, 1]: the smallest that holds all of its filters."""
        names = [self._names[source] for source in self._relaxer.problem.sources]
        return pd.Series(
            participation(self._relaxer.problem, self._solution), names, name="participation"
        )

    @cached_property
    def filters(self) -> Floats:
        """(candidates, targets, taps), the candidates as in `participation`."""
        return with_own_copies(self._relaxer.problem, self._solution).transpose(1, 2, 0)


def relax(
    data: Any,
    *,
    order: int,
    max_leaders: int,
    domain: Domain,
    target: str | int | None = None,
    solver: str = "auto",
    tol: float = 1e-4,
    required: Sequence[str] = (),
    forbidden: Sequence[str] = (),
    max_iterations: int | None = None,
) -> Relaxation:
    """Solve the relaxation on the data as given: (5) for one `target`, or else (12).

    `required` signals are pinned as leaders, and `forbidden` ones may not take part. The solver
    stops when `objective - lower_bound <= tol * max(lower_bound, 1e-6 * |Y|^2 / 2)`.
    """
    options = LeaderOptions(
        method="relaxation",
        order=order,
        max_leaders=max_leaders,
        domain=domain,
        target=target,
        solver=solver,
        tol=tol,
        required=required,
        forbidden=forbidden,
        max_iterations=max_iterations,
        intercept=False,
    )
    series = as_series(data, screen=False)
    relaxer = Relaxer(pose(series, options), options)
    root = relaxer.any_root()
    return Relaxation(
        root.objective, root.lower_bound, root.status, root.iterations, series.names, relaxer, root
    )
