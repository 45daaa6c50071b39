"""The answer of a leader fit."""

from dataclasses import dataclass, field

from lfnet.regression.estimate import Estimate


@dataclass(frozen=True)
class RunnerUp:
    """Another set of leaders, and its objective."""

    leaders: list[str]
    objective: float


@dataclass(frozen=True, kw_only=True, eq=False)
class LeaderEstimate(Estimate):
    """Who leads, and what the other signals do.

    leaders: their names. Empty when no signal is shown to lead.
    runners_up: the next best sets of leaders, with their objectives.
    objective: half the sum of squared residuals, or the information criterion for `auto`.
    lower_bound: a value that no set of leaders can beat, where the method gives one.
    together: groups of signals that move together with no evidence of direction.
    independent: signals for which no link was found.
    indirect: signals too far down a chain to follow a leader directly, and whom each follows.
    evidence: for `auto`, how strongly the data say that each leader comes first in time.
    """

    leaders: list[str]
    objective: float
    lower_bound: float | None = None
    runners_up: list[RunnerUp] = field(default_factory=list)
    together: list[list[str]] = field(default_factory=list)
    independent: list[str] = field(default_factory=list)
    indirect: dict[str, str] = field(default_factory=dict)
    evidence: dict[str, float] = field(default_factory=dict)
