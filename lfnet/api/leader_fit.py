"""What `fit_leaders` returns."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import pandas as pd

from lfnet.analysis.bootstrap import Confidence
from lfnet.api.fit import PAIR, Fit
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.regression.tables import derived
from lfnet.report import charts
from lfnet.report.answers import delay, leader_answer
from lfnet.report.checks import confidence_section
from lfnet.report.sections import Section
from lfnet.words import listed, percent, printable

if TYPE_CHECKING:
    from lfnet.report.graphs.of_fits import Drawing


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LeaderFit(Fit, LeaderEstimate):
    """A few leaders, and the filters through which the other signals follow them."""

    kind, estimate_type, options_type = "leaders", LeaderEstimate, LeaderOptions

    @property
    def answer(self) -> str:
        """The result in a sentence."""
        return leader_answer(self, self.origin.step)

    @derived(file="leaders")
    def leader_table(self) -> pd.DataFrame:
        """One row per leader: how many signals follow it, what it adds and at what usual lag."""
        links = self.edges.astype({"strength": float, "adds": float, "lag": int}).groupby("source")
        table = pd.DataFrame(
            {
                "followers": links.size().reindex(self.leaders, fill_value=0),
                "strength": links["strength"].mean().reindex(self.leaders, fill_value=0.0),
                "lag": links["lag"].quantile(0.5, "lower").reindex(self.leaders, fill_value=0),
            }
        )
        table["delay"] = self.origin.step.delays(table["lag"])
        table["adds"] = links["adds"].mean().reindex(self.leaders, fill_value=0.0)
        if self.evidence:
            table["evidence"] = pd.Series(self.evidence)
        if self.confidence is not None:
            frequencies = self.confidence.leaders.set_index("leader")["frequency"]
            table["frequency"] = frequencies.reindex(self.leaders, fill_value=0.0)
        return table.rename_axis("leader").reset_index()

    @derived()
    def followers(self) -> pd.DataFrame:
        """One row per signal that has a source: the share explained and its sources, best first."""
        sources = defaultdict(list)
        for source, target, lag in self.edges[[*PAIR, "lag"]].itertuples(index=False):
            sources[target].append(f"{printable(source)} (lag {lag})")
        rows = [(name, self.explained[name], ", ".join(led)) for name, led in sources.items()]
        rows.sort(key=lambda row: -row[1])
        return pd.DataFrame(rows, columns=["follower", "explained", "led_by"])

    @derived(file="together")
    def together_table(self) -> pd.DataFrame:
        """`together` as `signal` and `group`."""
        groups = enumerate(self.together, 1)
        members = [(name, number) for number, group in groups for name in group]
        return pd.DataFrame(members, columns=["signal", "group"])

    @cached_property
    def _drawing(self) -> "Drawing":
        from lfnet.report.graphs.of_fits import leader_drawing

        return leader_drawing(self, self._signals, self.origin.step)

    def _related(self) -> list[tuple[str, str]]:
        together = (pair for group in self.together for pair in pairwise(group))
        return [*super()._related(), *self.indirect.items(), *together]

    def _main_links(self) -> pd.DataFrame:
        """A relaxation keeps links from signals that do not lead, which are passed over."""
        led = self.edges[self.edges["source"].isin(self.leaders)]
        return self._tested(led.drop_duplicates("target"))

    def _findings(self) -> Iterator[Section]:
        leaders, data = self.leader_table.drop(columns=["strength", "delay"]), self._data
        leaders["lag"] = [delay(self.origin.step, lag) for lag in leaders["lag"]]
        leaders["adds"] = leaders["adds"].map(percent, na_action="ignore")
        yield Section(
            "Leaders",
            table=leaders.rename(columns={"lag": "median delay", "adds": "adds on average"}),
            guide="Evidence, in standard deviations, is how clearly the leader comes first.",
            file="leaders",
        )
        yield from super()._findings()
        yield Section(
            "Further down a chain",
            table=pd.DataFrame(self.indirect.items(), columns=["signal", "follows"]),
            guide="These follow a follower. The network model draws such chains in full.",
        )
        yield Section(
            "Moving together",
            [listed(group, 40) for group in self.together],
            guide="The signals of a line share their movements, but none is shown to drive the "
            "others. A cause that was not measured may drive them all.",
            charts=lambda: charts.together_charts(data, self.together) if data else (),
        )
        if self.independent:
            yield Section("No link found", [listed(self.independent, 40)])
        rows = [
            (listed(other.leaders, 20) or "none", other.objective - self.objective)
            for other in self.runners_up
        ]
        yield Section(
            "Runners-up",
            table=pd.DataFrame(rows, columns=["leaders", "objective above the best"]),
            guide="Other sets of leaders. One that is nearly as good makes the answer ambiguous.",
        )

    def _recurring(self, confidence: Confidence) -> Section:
        return confidence_section(confidence, confidence.leaders, "leader")

    def _status(self) -> str:
        status = f"{super()._status()}; objective {self.objective:z.6g}"
        if self.lower_bound is None:
            return status
        gap = max(self.objective - self.lower_bound, 0)
        return f"{status}, lower bound {self.lower_bound:.6g}, gap {gap:.2g}"

    def _nodes(self) -> dict[str, dict[str, Any]]:
        nodes = super()._nodes().items()
        return {name: known | {"leader": name in self.leaders} for name, known in nodes}

    def _facts(self) -> dict[str, Any]:
        names = ["leaders", "objective", "lower_bound", "runners_up"]
        names += ["together", "indirect", "independent"]
        return super()._facts() | {name: getattr(self, name) for name in names}
