"""How a kind of problem or a source of data plugs into the runner.

Each is a subclass of one of the classes here, and one line in a table of `catalog.py`. The
fields of a `Settings` subclass are the keys that a spec may give.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from lfnet.errors import InputError
from lfnet.experiments.found import Found, Table
from lfnet.experiments.metrics import Metric
from lfnet.registry import Registry
from lfnet.series.series import Series
from lfnet.settings import Settings

FILE_NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


Names = Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])]


class DomainSettings(Settings):
    """Where each filter lies. `radius` is the longest semi-axis, or a box's half-width."""

    type: Literal["ball", "box", "ellipsoid"] = "ball"
    radius: float = Field(ge=0, le=1e100)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """One trial's data, and whatever is known of the truth.

    links: the true graph (`source`, `target`, and any other columns), written as `truth.csv`.
    domain: the filters' domains, as the methods take them.
    target: the one signal to explain, in a single-output problem.
    filters: the true coefficients (`source`, `target`, `lag`, `coefficient`).
    extras: anything else that a study wants from its sources, such as the true inputs.
    """

    series: Series
    links: pd.DataFrame | None = None
    leaders: list[str] | None = None
    order: int | None = None
    domain: Any = None
    target: str | None = None
    filters: pd.DataFrame | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)

    def truth(self) -> Found:
        """As metrics see it. With one target, only the links and filters onto that count."""
        tables = (self._onto_target(table) for table in (self.links, self.filters))
        return Found.of(self.series.agents, self.leaders, next(tables), next(tables))

    def _onto_target(self, table: pd.DataFrame | None) -> Table | None:
        if table is None or self.target is None:
            return table
        kept = np.asarray(table["target"]) == self.target
        return {key: np.asarray(column)[kept] for key, column in table.items()}


class Generator(Settings, ABC):
    """`data: {generator: NAME, ...}`: fresh data for each trial, made on the worker."""

    @abstractmethod
    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample: ...

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        """Raise `InputError`, before any work starts, if the rest of the spec does not suit."""

    def load(self) -> None:
        """Import any further code, before any clock runs."""

    def memory(self) -> int:
        """Roughly the bytes that a trial needs: a few copies of its lagged samples and filters."""
        signals = getattr(self, "signals", None) or getattr(self, "nodes", 1)
        taps = getattr(self, "order", 0) + 1
        return 32 * signals * taps * (getattr(self, "samples", 1) + signals)


class Recording(Settings, ABC):
    """`data: {file: ...}` and the like: read once, before the run, and sent to the workers."""

    @abstractmethod
    def read(self, folder: Path, problem: str, domain: DomainSettings | None) -> Sample:
        """`folder` holds the spec. Raise `Unavailable` for public data that cannot be had."""


class Unavailable(InputError):
    """Public data that are not on this machine. The message says how to get them."""


class Stop(Settings):
    """Stop at an objective `within` this share above that of the method labelled `of`."""

    within: float = Field(gt=0)
    of: str


class Method(Settings):
    """An entry of `methods:`. A study's subclass adds its own settings."""

    heuristic: str
    solver: str = "auto"
    label: str | None = Field(None, min_length=1, max_length=100)
    stop: Stop | None = None


@dataclass(frozen=True)
class Outcome:
    """What is stored of one method on one trial.

    metrics: columns of `trials.csv`. Leave out, or give None for, what does not apply.
    status: the estimate's. `iteration_limit` and `time_limit` are marked in tables, and all
        others are recorded as `ok`.
    found: what the method found, which is kept for metrics that are added later.
    details: tables for pictures. Those of trial 0 are written to `details/NAME.csv`.
    """

    metrics: Mapping[str, float | None]
    status: str = "ok"
    found: Found | None = None
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)


class Progress(NamedTuple):
    """Where a solver stands after so many iterations."""

    iterations: int
    seconds: float
    objective: float
    lower_bound: float


class Study(ABC):
    """A kind of problem. `reference` is the same trial's outcome of the method in `stop.of`."""

    method: ClassVar[type[Method]]
    heuristics: ClassVar[Registry]
    solvers: ClassVar[Registry]
    metrics: ClassVar[Mapping[str, Metric]]

    @property
    def version(self) -> str | None:
        """Changes with any code of the user's that runs, but that the method does not name."""
        return None

    def check(self, method: Any, problem: str) -> None:  # noqa: B027
        """Raise `InputError`, before any work starts, if the method does not suit the problem."""

    def check_data(self, method: Any, sample: Sample) -> None:  # noqa: B027
        """Likewise if it cannot run on data of this shape. Must take far less time than a fit."""

    def load(self, method: Any) -> None:
        """Import the method's code, before any clock runs."""
        self.heuristics[method.heuristic].load()
        self.solvers[method.solver].load()

    @abstractmethod
    def prepare(
        self, method: Any, sample: Sample, reference: Outcome | None, rng: np.random.Generator
    ) -> Callable[[], Any]:
        """The call that applies the method. That call alone is timed."""

    @abstractmethod
    def score(self, method: Any, sample: Sample, answer: Any, reference: Outcome | None) -> Outcome:
        """Judge what the call returned."""

    def convergence(self, method: Any, sample: Sample, now: Callable[[], float]) -> list[Progress]:
        """How the method's solver nears the optimum, if it has one. `now` tells the time."""
        return []
