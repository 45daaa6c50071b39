"""Where a fit came from: its data, without the values, and how to make it again."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lfnet.analysis.extent import Clock, Ranges
from lfnet.errors import InputError
from lfnet.regression.estimate import Estimate
from lfnet.series.series import Series
from lfnet.series.step import Step


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The data behind a fit.

    signals: the graph's nodes, each with its columns. A group of columns is one signal.
    files, reading: the names of the files, and the options that they were read with.
    checksums: of each column's first values, by which the same recording is known again.
    """

    description: str
    signals: dict[str, list[str]]
    samples: int
    files: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    step: Step = field(default_factory=Step)
    checksums: dict[str, int] = field(default_factory=dict)
    clock: Clock = field(default_factory=Clock)
    ranges: Ranges = field(default_factory=Ranges)

    def step_for(self, series: Series) -> Step:
        """The step of new data, which is refused unless it agrees with the fitted one."""
        step = Step.of(series)
        if len(series.values) < 3 and self.step.dated == (series.times.dtype.kind in "mM"):
            return self.step
        if not self.step.agrees(step):
            raise InputError(
                f"the fit has a time step of {self.step.words(1)} and these data {step.words(1)}; "
                "bring both to one step with --resample"
            )
        return self.step if self.step.dated and step.dated else step

    def shares_clock(self, series: Series) -> bool:
        """Whether a time in `series` is the same moment as that time in the fitted data.

        Row numbers, and times that start again in each run, are so only in the fitted recording.
        """
        kind = Clock.of(series.times, series.ticks).kind
        return kind == self.clock.kind and (self.clock.absolute or self.starts_as(series))

    def starts_as(self, series: Series) -> bool:
        """Whether this is the fitted recording, or its beginning, or goes on from it."""
        known = checksums(series).items()
        return all(self.checksums.get(name, checksum) == checksum for name, checksum in known)


def checksums(series: Series) -> dict[str, int]:
    starts = zip(series.names, series.values[:8].T, strict=True)
    return {
        name: zlib.crc32(" ".join(f"{x:.5g}" for x in start).encode()) for name, start in starts
    }


def described_step(description: str) -> Step:
    """The step of a fit saved in format version 1, which has it only in words."""
    found = re.search(r", ([^,]+) from .+, step ([^,]+?)(?:,|\.$)", description)
    return Step.parsed(found[2], found[1]) if found else Step()


@dataclass(frozen=True, eq=False)
class Recipe:
    """What it takes to repeat a fit on other samples, and the files that saving must spare.

    fit_part: the same, told of the cycles that were found, which a part may be too short to show.
    command: the call or the command line that made the fit.
    """

    series: Series
    fit: Callable[[Series], Estimate]
    fit_part: Callable[[Series], Estimate]
    files: tuple[Path, ...]
    command: str
