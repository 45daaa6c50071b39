"""The settings of a leader fit, and the tables of methods and solvers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lfnet.errors import InputError, check_number
from lfnet.registry import Entry, Registry

if TYPE_CHECKING:
    from lfnet.leaders.domains import Domain


def _entry(path: str, summary: str, folder: str = "methods") -> Entry:
    return Entry(f"lfnet.leaders.{folder}.{path}", summary)


METHODS = Registry(
    "leader method",
    auto=_entry("fit:fit_auto", "Likelihood search; needs no order, count or domain", "auto"),
    one_shot=_entry("heuristics:one_shot", "The top participations of one relaxation"),
    iterative_rounding=_entry("heuristics:iterative_rounding", "Pin one leader per relaxation"),
    rollout=_entry("heuristics:rollout", "Pin the leader whose One-shot completion fits best"),
    swap=_entry("swap:swap", "Exchange one leader at a time, from several starts"),
    exact=_entry("exact:exact", "Branch and bound: the proven best set, and the runners-up"),
    rxn=_entry("baselines:rxn", "Baseline: relaxed norm, blind to the domains"),
    smp=_entry("baselines:smp", "Baseline: subspace matching pursuit, blind to the domains"),
    csmp=_entry("baselines:csmp", "Baseline: matching pursuit within the domains"),
    true_leaders=_entry("baselines:true_leaders", "Reference: polish leaders that are known"),
    relaxation=_entry("baselines:relaxation", "Reference: the convex relaxation, not rounded"),
)

SOLVERS = Registry(
    "leader solver",
    auto=_entry("splitting:Splitting", "The fastest one: splitting", "solvers"),
    splitting=_entry("splitting:Splitting", "Douglas-Rachford with an exact projection", "solvers"),
    cvxpy=_entry("reference:Reference", "A general conic solver, as the reference", "solvers"),
    fw=_entry("frank_wolfe:FrankWolfe", "Frank-Wolfe with exact line search", "solvers"),
    fcfw_napg=_entry("frank_wolfe:FCFW_NAPG", "Fully corrective, accelerated gradient", "solvers"),
    fcfw_spg=_entry("frank_wolfe:FCFW_SPG", "Fully corrective, spectral gradient", "solvers"),
    fcfwt_napg=_entry("frank_wolfe:FCFWT_NAPG", "fcfw_napg with truncation", "solvers"),
    fcfwt_spg=_entry("frank_wolfe:FCFWT_SPG", "fcfw_spg with truncation", "solvers"),
)


def check_voting(method: str, voting: bool) -> None:
    if voting and method == "auto":
        raise InputError("voting needs one of the paper's methods, swap or exact, not auto")


@dataclass(frozen=True, kw_only=True)
class LeaderOptions:
    """How to look for leaders. What is left as None is chosen from the data.

    order: the longest delay of a filter.
    max_leaders: the most leaders allowed. The paper's methods return exactly this many.
    domain: where each filter must lie.
    target: explain this signal alone. Without it, all signals share the leaders.
    voting: find each signal's own leaders, and take those named most often.
    required, forbidden: signals that must lead, and that may not.
    stride, difference: for `auto`, the block length to average over and whether to difference.
    chains: for `auto`, replace a leader by the head of the chain that it sits in.
    skip_links: for `swap` and `exact`, let a leader skip a follower, as (10) does.
    time_limit: seconds after which `exact` returns the best set so far.
    tol: the relative duality gap at which a relaxation counts as solved.
    max_iterations: for a relaxation, in place of the solver's own limit.
    stop_at: an objective that is good enough for a relaxation, whatever its gap.
    """

    order: int | None = None
    max_leaders: int | None = None
    domain: "Domain | None" = None
    target: str | int | None = None
    method: str = "auto"
    solver: str = "auto"
    voting: bool = False
    intercept: bool = True
    required: Sequence[str] = ()
    forbidden: Sequence[str] = ()
    stride: int | None = None
    difference: bool | None = None
    chains: bool = True
    skip_links: bool = False
    time_limit: float = 60.0
    tol: float = 1e-4
    max_iterations: int | None = None
    stop_at: float = -math.inf

    def __post_init__(self) -> None:
        METHODS[self.method], SOLVERS[self.solver]
        check_number("order", self.order, 0, whole=True)
        check_number("max_leaders", self.max_leaders, 1, whole=True)
        check_number("stride", self.stride, 1, whole=True)
        check_number("time_limit", self.time_limit, 0)
        check_number("tol", self.tol, 1e-12)
        check_number("max_iterations", self.max_iterations, 1, whole=True)
