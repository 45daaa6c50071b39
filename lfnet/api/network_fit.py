"""What `fit_network` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from lfnet.api.fit import Fit
from lfnet.network.options import NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.report.answers import network_answer
from lfnet.report.sections import Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NetworkFit(Fit, NetworkEstimate):
    """A sparse graph, and the unknown inputs that act on it."""

    kind, estimate_type, options_type = "network", NetworkEstimate, NetworkOptions

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scores.columns.name = "target"

    @property
    def answer(self) -> str:
        """The result in a sentence."""
        return network_answer(self)

    def plot(self) -> "Figure":
        from lfnet.report.graphs.of_fits import graph_figure, network_drawing

        return graph_figure(network_drawing(self, list(self.origin.signals)))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            stem: each for stem, each in super().tables().items() if stem != "leader_confidence"
        }

    def _findings(self) -> Iterator[Section]:
        yield Section(
            "Links",
            table=self.edges.assign(explained=self.edges["target"].map(self.explained)),
            guide="Strength is the spread of what a link adds, as a share of its target's spread. "
            "Lags count the data's own samples. Explained is the share of the target's variance "
            "that its whole equation accounts for.",
        )
        yield from super()._findings()

    def _figures(self) -> dict[str, "Figure | None"]:
        from lfnet.report.figures import input_figure

        return super()._figures() | {"Events": input_figure(self)}
