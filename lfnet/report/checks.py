"""The sections on how a fit was made, and on the checks that were run on it."""

from collections.abc import Mapping, Sequence

import pandas as pd

from lfnet.analysis.bootstrap import Confidence
from lfnet.analysis.prediction import HeldOut
from lfnet.analysis.windows import Timeline
from lfnet.regression.estimate import Choice
from lfnet.report import charts
from lfnet.report.sections import Section
from lfnet.words import counted, listed

SURE = 0.8
_WORTH_LISTING = 0.25
_LONGEST_VALUE = 24  # letters

STATUS = {
    "optimal": "proven best",
    "feasible": "a good answer, not proven best",
    "converged": "the search settled",
    "time_limit": "stopped at the time limit, so a better answer may exist",
    "iteration_limit": "stopped at the iteration limit, so a better answer may exist",
}


def confidence_section(confidence: Confidence, found: pd.DataFrame, noun: str) -> Section:
    """`found` has the frequency of each leader or link, which `noun` names."""
    sure = counted((found["frequency"] >= SURE).sum(), noun)
    draws = counted(confidence.draws, "bootstrap draw")
    return Section(
        "Confidence",
        [f"{sure} came back in at least {SURE:.0%} of {draws}.", *confidence.notes],
        found[found["frequency"] >= _WORTH_LISTING],
        "Each draw repeats the fit on blocks of the data, taken at random. The frequency is "
        f"the share of draws that found the {noun}; below {SURE}, treat it as doubtful.",
        f"{noun}_confidence",
        lambda: charts.confidence_charts(found, SURE),
    )


def timeline_section(timeline: Timeline) -> Section:
    windows = f"{counted(len(timeline.windows), 'window')} of {timeline.window:,} samples"
    changed = timeline.changes.replace({"before": {"": "none"}, "after": {"": "none"}})
    changes = counted(len(changed), "change")
    return Section(
        "Timeline",
        [f"{windows}, {timeline.step:,} apart, show {changes} of leader.", *timeline.notes],
        changed if timeline.windows["run"].nunique() > 1 else changed.drop(columns="run"),
        "The fit is repeated in each window. A dot marks a leader, darker where it adds more.",
        "timeline_changes",
        lambda: charts.timeline_charts(timeline),
    )


def held_out_section(held_out: HeldOut) -> Section:
    split = f"Fitted on {held_out.train_rows:,} samples, tested on {held_out.test_rows:,}."
    return Section(
        "Held-out error",
        [split, *held_out.notes],
        held_out.errors.sort_values("skill", ascending=False),
        "The baseline predicts each signal without its links. Skill above 0 beats it.",
        "held_out",
    )


def choices_section(status: str, choices: Sequence[Choice], flags: Mapping[str, str]) -> Section:
    """Every choice, with what overrides it: its flag among `flags`, or else its keyword."""
    rows = [
        (choice.name.replace("_", " "), _shown(choice), choice.reason, _override(choice, flags))
        for choice in choices
    ]
    table = pd.DataFrame(rows, columns=["setting", "value", "why", "override"])
    guide = "What was done to the data, and each setting with the option that overrides it."
    return Section("Choices", [f"{status}."], table, guide)


def _shown(choice: Choice) -> str:
    if isinstance(choice.value, bool):
        return "yes" if choice.value else "no"
    if isinstance(choice.value, float):
        return f"{choice.value:.3g}"
    text = str(choice.value)
    return text if len(text) <= _LONGEST_VALUE else listed(text.split(","), 1)


def _override(choice: Choice, flags: Mapping[str, str]) -> str:
    on_and_off = flags.get(choice.name, f"{choice.name}=").split("/")
    return on_and_off[-1 if choice.value is True else 0]
