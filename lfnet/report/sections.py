"""What a fit has to say, section by section. The terminal and the page both show these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.regression.estimate import Choice
from lfnet.report.findings import Findings, follower_table, leader_table
from lfnet.report.text import counted, listed

SURE = 0.8
_WORTH_LISTING = 0.25

_STATUS = {
    "optimal": "proven best",
    "feasible": "a good answer, not proven best",
    "converged": "the search settled",
    "time_limit": "stopped at the time limit, so a better answer may exist",
    "iteration_limit": "stopped at the iteration limit, so a better answer may exist",
}


@dataclass(frozen=True, eq=False)
class Section:
    """A title over sentences and a table. `guide` tells a newcomer how to read them."""

    title: str
    lines: Sequence[str] = ()
    table: pd.DataFrame | None = None
    guide: str = ""


def result_sections(findings: Findings) -> list[Section]:
    """The graph, in words and tables."""
    estimate = findings.estimate
    if isinstance(estimate, LeaderEstimate):
        return list(_leader_sections(findings, estimate))
    assert isinstance(estimate, NetworkEstimate)
    return list(_network_sections(findings, estimate))


def analysis_sections(findings: Findings) -> Iterator[Section]:
    """The bootstrap, the windows and the held-out error, where they were run."""
    if (confidence := findings.confidence) is not None:
        noun = "leader" if findings.kind == "leaders" else "link"
        found = confidence.leaders if findings.kind == "leaders" else confidence.links
        sure = counted((found["frequency"] >= SURE).sum(), noun)
        draws = counted(confidence.draws, "bootstrap draw")
        yield Section(
            "Confidence",
            [f"{sure} came back in at least {SURE:.0%} of {draws}.", *confidence.notes],
            found[found["frequency"] >= _WORTH_LISTING],
            "Each draw repeats the fit on blocks of the data, taken at random. The frequency is "
            f"the share of draws that found the {noun}; below {SURE}, treat it as doubtful.",
        )
    if (timeline := findings.timeline) is not None:
        windows = f"{counted(len(timeline.windows), 'window')} of {timeline.window:,} samples"
        changed = timeline.changes.replace({"before": {"": "none"}, "after": {"": "none"}})
        changes = counted(len(changed), "change")
        yield Section(
            "Timeline",
            [f"{windows}, {timeline.step:,} apart, show {changes} of leader.", *timeline.notes],
            _exact_times(
                changed if timeline.windows["run"].nunique() > 1 else changed.drop(columns="run")
            ),
            "The fit is repeated in each window.",
        )
    if (held_out := findings.held_out) is not None:
        split = f"Fitted on {held_out.train_rows:,} samples, tested on {held_out.test_rows:,}."
        yield Section(
            "Held-out error",
            [split, *held_out.notes],
            held_out.errors.sort_values("skill", ascending=False),
            "The baseline predicts each signal from its own past. Skill above 0 beats it.",
        )


def settings_section(findings: Findings, *, flags: bool) -> Section:
    """The status and every choice, with the flag or the keyword that overrides it."""
    estimate = findings.estimate
    status = f"Method {estimate.method}; status {estimate.status}"
    if estimate.status in _STATUS:
        status += f" ({_STATUS[estimate.status]})"
    if isinstance(estimate, LeaderEstimate):
        status += f"; objective {estimate.objective:z.6g}"
        if estimate.lower_bound is not None:
            gap = max(estimate.objective - estimate.lower_bound, 0)
            status += f", lower bound {estimate.lower_bound:.6g}, gap {gap:.2g}"
    rows = [
        (choice.name.replace("_", " "), _shown(choice), choice.reason, _option(choice, flags))
        for choice in findings.choices
    ]
    table = pd.DataFrame(rows, columns=["setting", "value", "why", "override"])
    return Section("Choices", [f"{status}."], table)


def _leader_sections(findings: Findings, estimate: LeaderEstimate) -> Iterator[Section]:
    if estimate.leaders:
        yield Section(
            "Leaders",
            table=leader_table(findings, estimate),
            guide="Strength is the spread of what a link adds, as a share of its target's spread; "
            "this is the mean over a leader's links. Lags count the data's own samples. "
            "Lag 0 means that the largest tap is immediate, though the filter may have others. "
            "Evidence, in standard deviations, is how clearly the leader comes first in time.",
        )
    if len(estimate.edges):
        yield Section(
            "Followers",
            table=follower_table(estimate),
            guide="Explained is the share of variance that the follower's equation accounts for, "
            "with its own past if that is used. Its strongest leader comes first.",
        )
    if estimate.indirect:
        yield Section(
            "Further down a chain",
            table=pd.DataFrame(estimate.indirect.items(), columns=["signal", "follows"]),
            guide="These follow a follower. The network model draws such chains in full.",
        )
    if estimate.together:
        yield Section(
            "Moving together",
            [listed(group, 40) for group in estimate.together],
            guide="The signals of a line share their movements, but none comes first in time. "
            "A cause that was not measured may drive them all.",
        )
    if estimate.independent:
        yield Section("Independent", [listed(estimate.independent, 40)])
    if estimate.runners_up:
        rows = [
            (listed(other.leaders, 20) or "none", other.objective - estimate.objective)
            for other in estimate.runners_up
        ]
        yield Section(
            "Runners-up",
            table=pd.DataFrame(rows, columns=["leaders", "objective above the best"]),
            guide="Other sets of leaders. One that is nearly as good makes the answer ambiguous.",
        )


def _network_sections(findings: Findings, estimate: NetworkEstimate) -> Iterator[Section]:
    pairs = estimate.same_time_links[["source", "target", "strength"]]
    candidates = [
        Section(
            "Links",
            table=findings.edges.assign(explained=findings.edges["target"].map(estimate.explained)),
            guide="Strength is the spread of what a link adds, as a share of its target's spread. "
            "Lags count the data's own samples. Explained is the share of the target's variance "
            "that its whole equation accounts for.",
        ),
        Section("Weak links", table=estimate.weak_links, guide="Real, but they add little."),
        Section(
            "Moving together",
            table=pairs.rename(columns={"source": "signal", "target": "with"}),
            guide="These pairs move within one sample, so the data cannot give a direction.",
        ),
        Section(
            "Events",
            table=_exact_times(estimate.events.sort_values("time", kind="stable")),
            guide="Lasting jumps in a signal's input, which no other signal explains.",
        ),
        Section(
            "Minor events", table=_exact_times(estimate.minor_events), guide="Real, but small."
        ),
    ]
    return (part for part in candidates if part.table is not None and len(part.table))


def _exact_times(table: pd.DataFrame) -> pd.DataFrame:
    """Tables round their numbers, which must not happen to a time in seconds."""
    if table["time"].dtype.kind != "f":
        return table
    return table.assign(time=[f"{time:.15g}" for time in table["time"]])


def _shown(choice: Choice) -> str:
    if isinstance(choice.value, bool):
        return "yes" if choice.value else "no"
    return f"{choice.value:.3g}" if isinstance(choice.value, float) else str(choice.value)


def _option(choice: Choice, flags: bool) -> str:
    if not flags:
        return f"{choice.name}="
    return f"--{'no-' if choice.value is True else ''}{choice.name.replace('_', '-')}"
