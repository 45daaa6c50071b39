"""Everything that is known about one fit, and the tables derived from it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from lfnet.leaders.result import LeaderEstimate
from lfnet.regression.estimate import Choice, Estimate
from lfnet.report.text import printable
from lfnet.series.series import Series

if TYPE_CHECKING:
    from lfnet.analysis.bootstrap import Confidence
    from lfnet.analysis.prediction import HeldOut
    from lfnet.analysis.windows import Timeline

_PAIR = ["source", "target"]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The data behind a fit, without its values.

    signals: the graph's nodes, each with its columns. A group of columns is one signal.
    files, reading: the names of the files, and the options that they were read with.
    """

    description: str
    signals: dict[str, list[str]]
    samples: int
    files: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Findings:
    """An estimate, its data and any analyses of it.

    series: what the estimate was fitted on. A loaded fit has none.
    filled, filled_mask: where cells were empty, the completed table and which cells those were.
    """

    estimate: Estimate
    origin: Origin
    series: Series | None = None
    filled: pd.DataFrame | None = None
    filled_mask: pd.DataFrame | None = None
    confidence: "Confidence | None" = None
    timeline: "Timeline | None" = None
    held_out: "HeldOut | None" = None

    @property
    def kind(self) -> str:
        """The model: `leaders` or `network`."""
        return "leaders" if isinstance(self.estimate, LeaderEstimate) else "network"

    @property
    def edges(self) -> pd.DataFrame:
        """The directed links: `source`, `target`, `strength`, `lag`, and `frequency` if drawn.

        `strength` is the spread of what the link adds, as a share of the target's spread.
        `lag` is the delay of the filter's largest tap, in the data's own samples.
        """
        if self.confidence is None:
            return self.estimate.edges
        return _joined(self.estimate.edges, self.confidence.links, _PAIR, ["frequency"]).fillna(0)

    @property
    def filters(self) -> pd.DataFrame:
        """Every tap: `source`, `target`, `lag`, `coefficient`, and `lower`, `upper` if drawn."""
        filters = self.estimate.filters
        if self.confidence is None:
            return filters
        return _joined(filters, self.confidence.filters, [*_PAIR, "lag"], ["lower", "upper"])

    @property
    def choices(self) -> tuple[Choice, ...]:
        """Each setting that the fit used, with the reason. Its name is the overriding option."""
        return self.estimate.choices

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, repaired or doubtful, as sentences."""
        return tuple(dict.fromkeys([*self.origin.notes, *self.estimate.notes]))


def leader_table(findings: Findings, estimate: LeaderEstimate) -> pd.DataFrame:
    """One row per leader: how many signals follow it, how strongly and at what usual lag."""
    links = estimate.edges.astype({"strength": float, "lag": int}).groupby("source")
    table = pd.DataFrame(
        {
            "followers": links.size().reindex(estimate.leaders, fill_value=0),
            "strength": links["strength"].mean().reindex(estimate.leaders, fill_value=0.0),
            "lag": links["lag"].quantile(0.5, "lower").reindex(estimate.leaders, fill_value=0),
        }
    )
    if estimate.evidence:
        table["evidence"] = pd.Series(estimate.evidence)
    if findings.confidence is not None:
        frequencies = findings.confidence.leaders.set_index("leader")["frequency"]
        table["frequency"] = frequencies.reindex(estimate.leaders, fill_value=0.0)
    return table.rename_axis("leader").reset_index()


def follower_table(estimate: Estimate) -> pd.DataFrame:
    """One row per signal that has a source: the share explained and its sources, best first."""
    sources = defaultdict(list)
    for source, target, lag in estimate.edges[[*_PAIR, "lag"]].itertuples(index=False):
        sources[target].append(f"{printable(source)} (lag {lag})")
    rows = [(name, estimate.explained[name], ", ".join(led)) for name, led in sources.items()]
    rows.sort(key=lambda row: -row[1])
    return pd.DataFrame(rows, columns=["follower", "explained", "led by"])


def _joined(
    table: pd.DataFrame, more: pd.DataFrame, keys: list[str], wanted: list[str]
) -> pd.DataFrame:
    added = more.set_index(keys)[wanted].reindex(pd.MultiIndex.from_frame(table[keys]))
    return table.assign(**{name: added[name].to_numpy(float) for name in wanted})
