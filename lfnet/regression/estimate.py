"""What every method of either model returns."""

from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from lfnet.regression.model import LinearModel
from lfnet.regression.tables import derived, table


@dataclass(frozen=True)
class Choice:
    """A setting that the fit used. `name` is the option that overrides it."""

    name: str
    value: int | float | str | bool
    reason: str = "given"


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimate:
    """A fitted graph.

    edges: the directed, established links (`source`, `target`, `strength`, `lag`).
    tests: for the default fits, a `p_value` and a `q_value` for every ordered pair considered.
    choices: each setting that the fit used, with the reason.
    notes: what was left out, repaired or doubtful, as sentences.
    explained: the share of each modelled signal's variance that the fit accounts for.
    status: `optimal` only when proven, `feasible` for a heuristic's answer, `converged` for a
        search or iteration that settled, or the limit that ended it (`time_limit`,
        `iteration_limit`).
    """

    method: str
    model: LinearModel
    edges: pd.DataFrame = table()
    tests: pd.DataFrame = table(columns=["source", "target", "p_value", "q_value"])
    explained: dict[str, float]
    status: str
    choices: tuple[Choice, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def order(self) -> int:
        """The filters' longest delay, in samples after any stride."""
        return next(int(choice.value) for choice in self.choices if choice.name == "order")

    @derived()
    def filters(self) -> pd.DataFrame:
        """Every coefficient (`source`, `target`, `lag`, `coefficient`), in the data's units."""
        return self.model.filter_table()


Result = TypeVar("Result", bound=Estimate)
