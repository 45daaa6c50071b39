"""What `fit_leaders`, `fit_network` and `load_fit` return."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from lfnet.api.saved import read_saved
from lfnet.errors import InputError
from lfnet.leaders.result import LeaderEstimate, RunnerUp
from lfnet.network.result import NetworkEstimate
from lfnet.reading.prepare import as_series
from lfnet.regression.estimate import Estimate
from lfnet.report.answer import answer
from lfnet.report.findings import Findings
from lfnet.report.summary import summary
from lfnet.series.series import Series

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Recipe:
    """What it takes to repeat a fit on other samples, and the files that saving must spare."""

    series: Series
    fit: Callable[[Series], Estimate]
    files: tuple[Path, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Findings):
    """A fit of either model. It never changes: each `with_` method returns a new one."""

    recipe: Recipe | None = None

    @property
    def answer(self) -> str:
        """The result in a sentence."""
        return answer(self.estimate)

    @property
    def status(self) -> str:
        """`optimal` only when proven; else `feasible`, `converged` or the limit that ended it."""
        return self.estimate.status

    @property
    def order(self) -> int:
        """The longest delay of a link, in blocks if there is a stride."""
        return self.estimate.order

    @property
    def explained(self) -> pd.Series:
        """The share of each modelled signal's variance that the fit accounts for."""
        return pd.Series(self.estimate.explained, dtype=float, name="explained")

    def summary(self) -> str:
        """The answer, its tables, every choice and the notes, as text."""
        return summary(self)

    def __repr__(self) -> str:
        return self.summary()

    def plot(self) -> "Figure":
        """The graph, as a matplotlib figure that pyplot does not know of."""
        from lfnet.report.fit_graph import graph_figure

        return graph_figure(self)

    def save(self, folder: str | Path) -> Path:
        """Write the tables, the graph, `report.html` and what `load_fit` reads.

        The files of an earlier fit are replaced. Any other file is left alone.
        """
        from lfnet.api.outputs import write_outputs

        write_outputs(self, Path(folder), self.recipe.files if self.recipe else ())
        return Path(folder)

    def predict(self, data: Any) -> pd.DataFrame:
        """Each modelled signal at each time, from its sources and its own past in `data`.

        `data` is a table like the one fitted, with columns matched by name. A prediction is
        empty where a value that it needs is missing, as in the first rows.
        """
        from lfnet.analysis.prediction import predict

        return predict(self.estimate.model, as_series(data, screen=False))

    def with_bootstrap(self, draws: int = 200, *, seed: int = 0, block: int | None = None) -> Self:
        """Add `confidence`: how often each leader and link recurs, and intervals for filters.

        Each of the `draws` repeats the fit on random blocks of `block` samples.
        """
        from lfnet.analysis.bootstrap import bootstrap

        recipe = self._repeatable()
        confidence = bootstrap(
            recipe.series, recipe.fit, self.estimate, draws, seed=seed, block=block
        )
        return replace(self, confidence=confidence)

    def with_windows(self, window: int, step: int | None = None) -> Self:
        """Add `timeline`: who leads in windows of `window` samples, `step` samples apart."""
        from lfnet.analysis.windows import sliding_windows

        recipe = self._repeatable()
        return replace(self, timeline=sliding_windows(recipe.series, recipe.fit, window, step))

    def with_holdout(self, share: float = 0.25) -> Self:
        """Add `held_out`: the error on the last `share` of the samples, of a fit on the rest."""
        from lfnet.analysis.prediction import held_out

        recipe = self._repeatable()
        return replace(self, held_out=held_out(recipe.series, recipe.fit, share))

    def _repeatable(self) -> Recipe:
        if self.recipe is None:
            raise InputError("a saved fit does not hold its data; fit the data again first")
        return self.recipe


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LeaderFit(Fit):
    """A few leaders, and the filters through which the other signals follow them."""

    estimate: LeaderEstimate

    @property
    def leaders(self) -> list[str]:
        """The leaders' names. Empty when no signal is shown to lead."""
        return self.estimate.leaders

    @property
    def objective(self) -> float:
        """Half the sum of squared residuals, or the information criterion for `auto`."""
        return self.estimate.objective

    @property
    def lower_bound(self) -> float | None:
        """An objective that no set of leaders can beat, where the method gives one."""
        return self.estimate.lower_bound

    @property
    def runners_up(self) -> list[RunnerUp]:
        """The next best sets of leaders, with their objectives."""
        return self.estimate.runners_up

    @property
    def together(self) -> list[list[str]]:
        """Groups of signals that move together, with no evidence of direction."""
        return self.estimate.together

    @property
    def indirect(self) -> dict[str, str]:
        """Signals that follow a leader only through a chain, and whom each follows."""
        return self.estimate.indirect

    @property
    def independent(self) -> list[str]:
        """Signals that neither lead, follow nor move with others."""
        return self.estimate.independent


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NetworkFit(Fit):
    """A sparse graph, and the unknown inputs that act on it."""

    estimate: NetworkEstimate

    @property
    def scores(self) -> pd.DataFrame:
        """A score for every ordered pair, with sources down the rows. Higher is more likely."""
        return self.estimate.scores

    @property
    def inputs(self) -> pd.DataFrame:
        """Each column's piecewise constant input, by time."""
        return self.estimate.inputs

    @property
    def events(self) -> pd.DataFrame:
        """The inputs' jumps: `signal`, `time`, `jump`."""
        return self.estimate.events

    @property
    def minor_events(self) -> pd.DataFrame:
        """Jumps that are real but small."""
        return self.estimate.minor_events

    @property
    def weak_links(self) -> pd.DataFrame:
        """Links that are real but small."""
        return self.estimate.weak_links

    @property
    def same_time_links(self) -> pd.DataFrame:
        """Pairs that move together within one sample. They have no direction."""
        return self.estimate.same_time_links


def load_fit(path: str | Path) -> LeaderFit | NetworkFit:
    """Open the folder that `save` or `lfnet fit` wrote, or its `fit.json`."""
    parts = read_saved(Path(path))
    return (LeaderFit if isinstance(parts["estimate"], LeaderEstimate) else NetworkFit)(**parts)
