"""What `fit_leaders` returns."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from lfnet.analysis.bootstrap import Confidence
from lfnet.api.fit import PAIR, Fit
from lfnet.leaders.options import LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.regression.tables import derived
from lfnet.report.answers import leader_answer
from lfnet.report.checks import confidence_section
from lfnet.report.sections import Section
from lfnet.words import listed, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LeaderFit(Fit, LeaderEstimate):
    """A few leaders, and the filters through which the other signals follow them."""

    kind, estimate_type, options_type = "leaders", LeaderEstimate, LeaderOptions

    @property
    def answer(self) -> str:
        """The result in a sentence."""
        return leader_answer(self)

    def plot(self) -> "Figure":
        from lfnet.report.graphs.of_fits import graph_figure, leader_drawing

        return graph_figure(leader_drawing(self, list(self.origin.signals)))

    @derived(
        "Leaders",
        "Strength is the spread of what a link adds, as a share of its target's spread; this is "
        "the mean over a leader's links. Lags count the data's own samples. Lag 0 means that the "
        "largest tap is immediate, though the filter may have others. Evidence, in standard "
        "deviations, is how clearly the leader comes first in time.",
        file="leaders",
    )
    def leader_table(self) -> pd.DataFrame:
        """One row per leader: how many signals follow it, how strongly and at what usual lag."""
        links = self.edges.astype({"strength": float, "lag": int}).groupby("source")
        table = pd.DataFrame(
            {
                "followers": links.size().reindex(self.leaders, fill_value=0),
                "strength": links["strength"].mean().reindex(self.leaders, fill_value=0.0),
                "lag": links["lag"].quantile(0.5, "lower").reindex(self.leaders, fill_value=0),
            }
        )
        if self.evidence:
            table["evidence"] = pd.Series(self.evidence)
        if self.confidence is not None:
            frequencies = self.confidence.leaders.set_index("leader")["frequency"]
            table["frequency"] = frequencies.reindex(self.leaders, fill_value=0.0)
        return table.rename_axis("leader").reset_index()

    @derived(
        "Followers",
        "Explained is the share of variance that the follower's equation accounts for, with its "
        "own past if that is used. Its strongest leader comes first.",
        shown=lambda followers: followers.rename(columns={"led_by": "led by"}),
    )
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

    def _findings(self) -> Iterator[Section]:
        yield from super()._findings()
        yield Section(
            "Further down a chain",
            table=pd.DataFrame(self.indirect.items(), columns=["signal", "follows"]),
            guide="These follow a follower. The network model draws such chains in full.",
        )
        yield Section(
            "Moving together",
            [listed(group, 40) for group in self.together],
            guide="The signals of a line share their movements, but none comes first in time. "
            "A cause that was not measured may drive them all.",
        )
        if self.independent:
            yield Section("Independent", [listed(self.independent, 40)])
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

    def _figures(self) -> dict[str, Any]:
        from lfnet.report.figures import together_figure

        sampled = self.series and self.model.sampling.apply(self.series)
        return super()._figures() | {"Moving together": sampled and together_figure(self, sampled)}
