"""The options that both fits have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from lfnet.options import Options, option
from lfnet.registry import Registry


@dataclass(frozen=True, kw_only=True)
class FitOptions(Options):
    """What is left as None is chosen from the data."""

    methods: ClassVar[Registry]
    solvers: ClassVar[Registry]
    not_for_auto: ClassVar[tuple[str, ...]] = ("solver", "tol")

    method: str = option("auto", "A method that `lfnet list` shows.", "NAME")
    solver: str = option("auto", "A solver that `lfnet list` shows.", "NAME")
    order: int | None = option(None, "The longest delay of a filter.", "N", least=0)
    stride: int | None = option(None, "Fit the means of blocks of this many samples.", "N", least=1)
    difference: bool | None = option(None, "Fit changes in place of levels.")
    gaps: Literal["auto", "complete", "fill", "interpolate", "drop"] = option(
        "auto", "How to treat empty cells: complete, fill, interpolate or drop.", "HOW"
    )
    groups: Sequence[str] | Mapping[str, Sequence[str]] | None = option(
        None,
        "Agents of several columns: NAME=A,B, or `prefix` to join ant_x and ant_y.",
        "RULE",
        flag="--group",
    )
    tol: float = option(1e-4, "The relative duality gap at which a solver stops.", "X", least=1e-12)

    def __post_init__(self) -> None:
        self.methods[self.method], self.solvers[self.solver]
        super().__post_init__()

    @property
    def named(self) -> list[str]:
        """The signals that the options ask for, which are kept whatever their values."""
        return []
