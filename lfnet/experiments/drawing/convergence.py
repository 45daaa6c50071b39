"""How fast each solver nears the optimum of the relaxation."""

from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.drawing.looks import Look, looks
from lfnet.experiments.drawing.panels import (
    add_legend,
    label_axes,
    log_x_axis,
    panel_grid,
    set_limits,
    split,
)
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import NothingToDraw, free_axes
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.results.reader import Results
from lfnet.experiments.results.store import CONVERGENCE
from lfnet.report.style import INK, styled

_SMALLEST_GAP = 1e-12
_POINTS = 40


class Convergence(Picture):
    """The median over trials of each solver's relative gap, with a band between the quartiles."""

    x: Literal["seconds", "iterations"] = "seconds"
    gap: Literal["optimum", "duality"] = Field(
        "optimum", description="From any solver's best lower bound, or from the solver's own."
    )
    x_label: str | None = None
    y_label: str | None = None

    def check(self, vocabulary: Vocabulary) -> None:
        super().check(vocabulary)
        if "lower_bound" not in vocabulary.metrics:
            raise InputError("this kind of figure needs `problem: single` or `problem: shared`")

    @styled()
    def draw(self, results: Results) -> Figure:
        if CONVERGENCE not in results.run.grid.extras:
            raise NothingToDraw("convergence was not recorded; run the spec with this figure in it")
        steps, wording = self._gaps(results), self.wording(results)
        rows = self.select(results, [])
        rows = rows[rows["method"].isin(steps["method"])]
        if rows.empty:
            raise NothingToDraw("none of the methods that it selects solves the relaxation")
        panels = split(rows, free_axes(rows, results.axes, []), wording)
        figure, cells = panel_grid([title for title, _ in panels], wording, sharey=True)
        styles = looks(results.spec.methods)
        for axes, (_, panel) in zip(cells, panels, strict=True):
            for point, label in zip(results.points(panel), panel["method"], strict=True):
                own = steps[(steps["point"] == point) & (steps["method"] == label)]
                if len(own):
                    x, (low, median, high) = _quartiles(own, self.x)
                    style = styles.get(label, Look(INK, ".", "-")).style()
                    axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
                    name = wording.drawn(wording.method(label), 40)
                    axes.plot(x, median, label=name, markevery=[len(x) - 1], **style)
            axes.set(yscale="log", axisbelow=True)
            log_x_axis(axes)
            axes.grid()
            gap = "Relative duality gap" if self.gap == "duality" else "Relative gap to the optimum"
            label_axes(axes, self.x_label or wording.label(self.x), self.y_label or gap, wording)
        for axes in cells:
            set_limits(axes, wording.style.x_limits, wording.style.y_limits)
        add_legend(figure, wording.style)
        return figure

    def _gaps(self, results: Results) -> pd.DataFrame:
        """Where the fit is perfect and the optimum 0, gaps are relative to the start."""
        steps = results.convergence.assign(point=results.points(results.convergence))
        trials = steps.groupby(["point", "trial"])
        best, worst = trials["lower_bound"].transform("max"), trials["objective"].transform("max")
        bound = best if self.gap == "optimum" else steps["lower_bound"]
        gap = (steps["objective"] - bound) / best.where(best > 1e-6 * worst, worst)
        return steps.assign(gap=gap.fillna(0).clip(lower=_SMALLEST_GAP))


def _quartiles(steps: pd.DataFrame, along: str) -> tuple[Floats, Floats]:
    """From the median trial's first step to its last. A trial that has ended keeps its last gap."""
    trials = []
    for _, own in steps.groupby("trial"):
        # Noise only adds time, so no step took longer than a later one.
        x = own[along].clip(lower=1e-7 if along == "seconds" else 1)[::-1].cummin()[::-1]
        trials.append(np.log([x, own["gap"].cummin()]))
    first, last = np.median([(x[0], x[-1]) for x, _ in trials], axis=0)
    grid = np.linspace(first, last, _POINTS)
    gaps = [np.interp(grid, x, gap) for x, gap in trials]
    return np.exp(grid), np.exp(np.percentile(gaps, [25, 50, 75], axis=0))
