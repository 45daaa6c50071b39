"""The settings of a network fit, and the tables of methods and solvers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lfnet.errors import InputError, check_number
from lfnet.options import option, split_names
from lfnet.registry import Entry, Registry
from lfnet.regression.options import FitOptions

PENALTY_RANGE = 1e-6, 1e6


def _method(path: str, summary: str) -> Entry:
    folder = "lfnet.network.methods"
    return Entry(f"{folder}.{path}", summary, check=f"{folder}.nodewise:Nodewise")


def _solver(path: str, summary: str) -> Entry:
    return Entry(f"lfnet.network.solvers.{path}", summary)


METHODS = Registry(
    "network method",
    auto=Entry(
        "lfnet.network.auto.fit:fit_auto",
        "Likelihood search over links and jumps; nothing to tune",
        check="lfnet.network.fit:check_auto",
    ),
    reweighted=_method("algorithms:reweighted", "Algorithm 2: reweighted group lasso, by node"),
    reweighted_global=_method("algorithms:reweighted_global", "Algorithm 1: all nodes together"),
    group_lasso=_method("algorithms:group_lasso", "Baseline: one solve, without reweighting"),
    cols=_method("cols:cols", "Baseline: cyclic orthogonal least squares, blind to inputs"),
)

SOLVERS = Registry(
    "network solver",
    auto=_solver("interior:solve", "A structured interior-point method"),
    cvxpy=_solver("reference:solve", "A general conic solver, as the reference"),
)


def _links(texts: list[str]) -> list[list[str]]:
    return [split_names([text]) for text in texts]


def _penalty(text: str) -> float | str:
    return text if text == "paper" else float(text)


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(FitOptions):
    """How to look for a sparse network."""

    methods, solvers = METHODS, SOLVERS
    not_for_auto = (
        *FitOptions.not_for_auto,
        "noise_bound",
        "jump_penalty",
        "prune",
        "max_parents",
        "standardize",
    )

    tol: float = option(1e-6, "The relative duality gap at which (7) is solved.", "X", least=1e-9)
    same_time: bool = option(False, "Let links within one sample into the edges and scores.")
    required: Sequence[tuple[str, str]] = option(
        (), "Links that must exist.", "FROM,TO", flag="--require-link", parse=_links
    )
    forbidden: Sequence[tuple[str, str]] = option(
        (), "Links that may not exist.", "FROM,TO", flag="--forbid-link", parse=_links
    )
    noise_bound: float | None = option(
        None, "For the paper's methods, the largest residual, in the data's units.", "X", least=0
    )
    jump_penalty: float | Literal["paper"] = option(
        0.5,
        "The weight of the inputs' jumps, or `paper` for the published rule.",
        "X",
        parse=_penalty,
        least=PENALTY_RANGE[0],
        most=PENALTY_RANGE[1],
    )
    standardize: bool = option(True, "For the paper's methods, give every signal unit variance.")
    prune: bool = option(True, "Refit, and drop the links and jumps that do not pay their way.")
    max_parents: int | None = option(None, "For `cols`, the parents of every node.", "N", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("order", self.order, 0 if self.same_time else 1, whole=True)
        for name in ("required", "forbidden"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for link in (*self.required, *self.forbidden):
            if not isinstance(link, tuple | list) or len(link) != 2:
                raise InputError(f"a link is a pair (source, target), not {link!r}")

    @property
    def named(self) -> list[str]:
        return [*super().named, *(str(name) for link in self.required for name in link)]
