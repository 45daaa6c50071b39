"""The settings of a leader fit, and the tables of methods and solvers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from lfnet.errors import InputError
from lfnet.options import option, split_names
from lfnet.registry import Entry, Registry
from lfnet.regression.options import FitOptions

if TYPE_CHECKING:
    from lfnet.leaders.domains import Domain


def _method(path: str, summary: str, **needs: bool) -> Entry:
    path = f"lfnet.leaders.methods.{path}"
    return Entry(path, summary, check="lfnet.leaders.fit:check_posed", **needs)


def _solver(path: str, summary: str) -> Entry:
    return Entry(f"lfnet.leaders.solvers.{path}", summary)


_relaxing = partial(_method, needs_domain=True)

METHODS = Registry(
    "leader method",
    auto=Entry(
        "lfnet.leaders.auto.fit:fit_auto",
        "Likelihood search; needs no order, count or domain",
        check="lfnet.leaders.fit:check_auto",
    ),
    one_shot=_relaxing("heuristics:one_shot", "The top participations of one relaxation"),
    iterative_rounding=_relaxing("heuristics:iterative_rounding", "Pin one leader per relaxation"),
    rollout=_relaxing("heuristics:rollout", "Pin the leader whose One-shot completion fits best"),
    swap=_method("swap:swap", "Exchange one leader at a time, from several starts"),
    exact=_method("exact:exact", "Branch and bound: the proven best set, and the runners-up"),
    rxn=_method("baselines:rxn", "Baseline: relaxed norm, blind to the domains"),
    smp=_method("baselines:smp", "Baseline: subspace matching pursuit, blind to the domains"),
    csmp=_method("baselines:csmp", "Baseline: matching pursuit within the domains"),
    quietest=_method("baselines:quietest", "Baseline: the signals of least power"),
    true_leaders=_method("baselines:true_leaders", "Reference: polish leaders that are known"),
    relaxation=_relaxing("baselines:relaxation", "Reference: the convex relaxation, not rounded"),
)

SOLVERS = Registry(
    "leader solver",
    auto=_solver("splitting:Splitting", "The fastest one: splitting"),
    splitting=_solver("splitting:Splitting", "Douglas-Rachford with an exact projection"),
    cvxpy=_solver("reference:Reference", "A general conic solver, as the reference"),
    fw=_solver("frank_wolfe:FrankWolfe", "Frank-Wolfe with exact line search"),
    fcfw_napg=_solver("frank_wolfe:FCFW_NAPG", "Fully corrective, accelerated gradient"),
    fcfw_spg=_solver("frank_wolfe:FCFW_SPG", "Fully corrective, spectral gradient"),
    fcfwt_napg=_solver("frank_wolfe:FCFWT_NAPG", "fcfw_napg with truncation"),
    fcfwt_spg=_solver("frank_wolfe:FCFWT_SPG", "fcfw_spg with truncation"),
)


@dataclass(frozen=True, kw_only=True)
class LeaderOptions(FitOptions):
    """How to look for leaders."""

    methods, solvers = METHODS, SOLVERS
    not_for_auto = (
        *FitOptions.not_for_auto,
        "skip_links",
        "time_limit",
        "max_iterations",
        "analytic_center",
    )

    max_leaders: int | None = option(
        None,
        "The most leaders. The paper's methods return exactly this many.",
        "N",
        least=1,
    )
    target: str | int | None = option(None, "Explain this signal alone.", "NAME")
    domain: "Domain | Any" = option(
        None, "Where each filter must lie: a YAML file, or a Ball, Box or Ellipsoid.", "FILE"
    )
    required: Sequence[str] = option(
        (), "Signals that must lead.", "A,B", flag="--require", parse=split_names
    )
    forbidden: Sequence[str] = option(
        (), "Signals that may not lead.", "A,B", flag="--forbid", parse=split_names
    )
    voting: bool = option(False, "Take the leaders that most signals name as their own.")
    chains: bool = option(True, "For `auto`, replace a leader by the head of its chain.")
    skip_links: bool = option(False, "For `swap` and `exact`, let a leader skip a follower.")
    analytic_center: bool = option(
        True, "Where a relaxation fits perfectly, round the centre of all its minimisers."
    )
    intercept: bool = option(True, "Fit a constant for each follower.")
    max_iterations: int | None = option(None, "When a relaxation gives up.", "N", least=1)
    time_limit: float = option(60.0, "When `exact` returns its best so far.", "SECONDS", least=0)
    stop_at: float = option(-math.inf, "An objective at which a relaxation may stop.", flag="")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.voting and self.method == "auto":
            raise InputError("voting needs one of the paper's methods, swap or exact, not auto")

    @property
    def named(self) -> list[str]:
        return [
            *super().named,
            *self.required,
            *([] if self.target is None else [str(self.target)]),
        ]
