"""The options that both fits have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from lfnet.errors import InputError
from lfnet.options import Options, option, split_names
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
    fdr: float = option(
        0.05, "The false discovery rate at which links are reported.", "RATE", least=1e-12, most=0.5
    )
    cycles: Sequence[str] = option(
        ("auto",),
        "Periods to allow for: auto, none, or such as 24h,7d or 12 samples as 12.",
        "PERIODS",
    )
    trend: bool = option(True, "Allow for slow trends.")
    controls: Sequence[str] = option(
        (),
        "Columns that enter every equation, and are neither sources nor targets.",
        "A,B",
        flag="--control",
        parse=split_names,
    )
    scale: Sequence[str] = option(
        ("auto",),
        "Fit columns as they are (none), by sqrt or log, or by rate: HOW or NAME=HOW.",
        "RULE",
    )
    clean: bool = option(True, "Leave out outliers and stuck stretches.")
    nonlinear: bool = option(
        True, "Try curves and products as well as linear links.", flag="--nonlinear/--linear"
    )
    tol: float = option(1e-4, "The relative duality gap at which a solver stops.", "X", least=1e-12)

    def __post_init__(self) -> None:
        self.methods[self.method], self.solvers[self.solver]
        super().__post_init__()
        if self.method != "auto":
            for name in self.given().keys() & {"fdr", "controls"}:
                raise InputError(f"only the method auto takes {name}; leave out one of the two")

    @property
    def named(self) -> list[str]:
        """The signals that the options ask for, which are kept whatever their values."""
        return list(self.controls)
