"""What `fit_network` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from lfnet.api.fit import PAIR, Fit
from lfnet.network.options import NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.report import charts
from lfnet.report.answers import network_answer
from lfnet.report.links import link_section
from lfnet.report.sections import Section

if TYPE_CHECKING:
    from lfnet.report.graphs.of_fits import Drawing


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
        return network_answer(self, self.origin.step)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            stem: each for stem, each in super().tables().items() if stem != "leader_confidence"
        }

    @cached_property
    def _drawing(self) -> "Drawing":
        from lfnet.report.graphs.of_fits import network_drawing

        return network_drawing(self, self._signals, self.origin.step)

    def _related(self) -> list[tuple[str, str]]:
        others = pd.concat([self.weak_links[PAIR], self.same_time_links[PAIR]])
        return [*super()._related(), *others.itertuples(index=False, name=None)]

    def _findings(self) -> Iterator[Section]:
        weak, data = self._tested(self.weak_links), self._data
        for section in super()._findings():
            if data and section.file == "events":
                section = replace(
                    section, charts=lambda: charts.event_charts(data, self.inputs, self.events)
                )
            yield section
        yield link_section(
            "Weak links", weak, self.origin.step, "weak_links", "Real, but they add little."
        )
