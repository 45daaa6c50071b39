"""A chart that takes the width of its page while its text keeps its size.

A scaled picture cannot be read on a phone. Here marks are placed by their share of each axis, and
the template `chart.html` stretches only those.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from matplotlib.ticker import MaxNLocator

from lfnet.arrays import Floats
from lfnet.report.style import PALETTE
from lfnet.words import printable

_MOST_TICK_LETTERS = 36  # which fit under the narrowest chart
_ROW_LETTERS = 18


@dataclass(frozen=True, eq=False)
class Mark:
    """A `line` or `dots` at (x, y), a `band` from y to `to`, or `rods` from there to (x_to, to).

    NaN breaks a line. `size` is in pixels, and a `label` puts the mark in the legend.
    """

    kind: Literal["line", "dots", "band", "rods"]
    x: Any
    y: Any
    to: Any = None
    x_to: Any = None
    colour: str = PALETTE[0]
    size: float = 1.5
    opacity: float = 1.0
    label: str = ""


@dataclass(frozen=True)
class Axis:
    """`ticks` are pairs of a value and its label. `rules` are lines across the chart."""

    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None
    rules: Sequence[float] = ()
    limits: tuple[float, float] | None = None

    @classmethod
    def rows(cls, names: Sequence[object]) -> Self:
        """One row for each name, numbered from the top."""
        ticks = [(row, printable(name, _ROW_LETTERS)) for row, name in enumerate(names)]
        return cls(ticks=ticks, limits=(len(names) - 0.5, -0.5))


@dataclass(frozen=True, eq=False)
class Chart:
    """`signals` are those that the chart is about. A `wide` one has a row of the page to itself."""

    title: str
    x: Axis
    y: Axis
    marks: list[Mark]
    signals: Sequence[str] = ()
    wide: bool = False
    height: int = 130

    @cached_property
    def across(self) -> "_Scale":
        return _Scale(self.x, [part for mark in self.marks for part in (mark.x, mark.x_to)], 5)

    @cached_property
    def up(self) -> "_Scale":
        return _Scale(self.y, [part for mark in self.marks for part in (mark.y, mark.to)], 4)

    def path(self, mark: Mark) -> str:
        """SVG path data, in a square of side 1000."""
        ends = (mark.y if mark.to is None else mark.to, mark.x if mark.x_to is None else mark.x_to)
        x, y, to, x_to = np.broadcast_arrays(mark.x, mark.y, *ends)
        known = np.isfinite(x + y + to + x_to)
        firsts, seconds = (
            [f"{a:.1f} {b:.0f}" for a, b in zip(*points, strict=True)]
            for points in (self._placed(x[known], y[known]), self._placed(x_to[known], to[known]))
        )
        if mark.kind == "band":
            return f"M{'L'.join(firsts + seconds[::-1])}Z" if firsts else ""
        if mark.kind == "line":
            starts = (known & ~np.r_[False, known[:-1]])[known]
            return "".join("LM"[new] + p for new, p in zip(starts.tolist(), firsts, strict=True))
        return "".join(f"M{first}L{second}" for first, second in zip(firsts, seconds, strict=True))

    def _placed(self, x: Floats, y: Floats) -> tuple[list[float], list[float]]:
        return (1000 * self.across.share(x)).tolist(), (1000 - 1000 * self.up.share(y)).tolist()


class _Scale:
    """An axis with its limits and ticks settled."""

    def __init__(self, axis: Axis, parts: list[Any], bins: int) -> None:
        values = np.concatenate([np.ravel(part) for part in parts if part is not None])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        margin = 0.03 * (high - low) or abs(high) or 1
        self.low, self.high = axis.limits or (low - margin, high + margin)
        ticks = axis.ticks
        if ticks is None:
            whole = bool((values == values.round()).all())
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole)
            ticks = [(x, f"{x:z.10g}") for x in locator.tick_values(self.low, self.high)]
        self.ticks = [(self.share(x), text) for x, text in ticks if 0 <= self.share(x) <= 1]
        self.rules = [self.share(x) for x in axis.rules if 0 <= self.share(x) <= 1]

    def share(self, values: Any) -> Any:
        return (values - self.low) / (self.high - self.low)

    @property
    def widest(self) -> float:
        """Of the labels, in letters. One beyond the Latin scripts counts as two."""
        return max((sum(1 + (c > "\u2e7f") for c in text) for _, text in self.ticks), default=0)

    @property
    def spaced(self) -> list[tuple[float, str]]:
        """The ticks that have room side by side."""
        return self.ticks[
            :: 1 + int(len(self.ticks) * (self.widest + 1) // (_MOST_TICK_LETTERS + 1))
        ]
