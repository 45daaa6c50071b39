"""The settings of a network fit, and the tables of methods and solvers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lfnet.errors import InputError, check_number
from lfnet.registry import Entry, Registry


def _entry(path: str, summary: str, folder: str = "methods") -> Entry:
    return Entry(f"lfnet.network.{folder}.{path}", summary)


METHODS = Registry(
    "network method",
    auto=_entry("fit:fit_auto", "Likelihood search over links and jumps; nothing to tune", "auto"),
    reweighted=_entry("algorithms:reweighted", "Algorithm 2: reweighted group lasso, by node"),
    reweighted_global=_entry("algorithms:reweighted_global", "Algorithm 1: all nodes together"),
    group_lasso=_entry("algorithms:group_lasso", "Baseline: one solve, without reweighting"),
    cols=_entry("cols:cols", "Baseline: cyclic orthogonal least squares, blind to inputs"),
)

SOLVERS = Registry(
    "network solver",
    auto=_entry("interior:solve", "A structured interior-point method", "solvers"),
    cvxpy=_entry("reference:solve", "A general conic solver, as the reference", "solvers"),
)


@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """How to look for a sparse network. What is left as None is chosen from the data.

    order: the longest delay of a filter.
    same_time: let links within one sample into the edges and scores. The paper's methods then
        start their filters at lag 0.
    required, forbidden: links, as (source, target), that must be in the graph and that may not.
    stride, difference: the block length to average over, and whether to difference. Only `auto`
        chooses these; the paper's methods take the data as it is unless told.

    For the paper's methods:
    noise_bound: the largest residual allowed, in the data's units.
    jump_penalty: lambda of (7), for standardised signals, or `paper` for the rule of (8).
    prune: refit by least squares, and drop the links and jumps that do not pay their way.
    max_parents: for `cols`, the number of parents of every node.
    tol: the relative duality gap at which (7) counts as solved.
    """

    order: int | None = None
    method: str = "auto"
    solver: str = "auto"
    same_time: bool = False
    required: Sequence[tuple[str, str]] = ()
    forbidden: Sequence[tuple[str, str]] = ()
    stride: int | None = None
    difference: bool | None = None
    noise_bound: float | None = None
    jump_penalty: float | Literal["paper"] = 0.5
    prune: bool = True
    max_parents: int | None = None
    tol: float = 1e-6

    def __post_init__(self) -> None:
        METHODS[self.method], SOLVERS[self.solver]
        check_number("order", self.order, 0 if self.same_time else 1, whole=True)
        check_number("stride", self.stride, 1, whole=True)
        check_number("noise_bound", self.noise_bound, 0)
        check_number("max_parents", self.max_parents, 1, whole=True)
        check_number("tol", self.tol, 1e-9)
        if self.jump_penalty != "paper":
            check_number("jump_penalty", self.jump_penalty, 1e-6)
            if self.jump_penalty > 1e6:
                raise InputError(f"jump_penalty must be at most 1e6, not {self.jump_penalty}")
        for link in (*self.required, *self.forbidden):
            if not isinstance(link, tuple | list) or len(link) != 2:
                raise InputError(f"a link is a pair (source, target), not {link!r}")
