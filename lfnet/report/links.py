"""The sections on links and on who is ahead, with delays in the data's units of time."""

import math
from collections import defaultdict

import pandas as pd

from lfnet.analysis.lead_lag import NOTABLE_LAG, Timing
from lfnet.report import charts
from lfnet.report.answers import delay
from lfnet.report.sections import Section
from lfnet.series.step import Step
from lfnet.words import listed, percent, printable

_GUIDE = (
    "The delay is the peak of the target's response, and the onset its start. The gain is where "
    "the target settles after a lasting rise of 1 in the source, in the data's units. A link adds "
    "the share that it removes of the variance which the rest of the target's equation leaves."
)


def link_section(
    title: str, links: pd.DataFrame, step: Step, file: str, guide: str = _GUIDE
) -> Section:
    """A table of links with the columns of `edges`. Those that a fit lacks are left out."""
    size, unit = step.scale(links["lag"].quantile(0.5, "lower") if len(links) else 0)

    def times(*columns: str) -> list[str]:
        spans = links[list(columns)].to_numpy(float) * size
        return [
            " to ".join(dict.fromkeys(f"{x:.0f}" if x >= 100 else f"{x:.3g}" for x in span))
            for span in spans
        ]

    shown = links[["source", "target"]].assign(**{f"delay ({unit}s)": times("lag")})
    if links["adds"].notna().all():
        shown["90% interval"], shown["onset"] = times("lag_lower", "lag_upper"), times("onset")
        shown["gain"], shown["adds"] = links["gain"], links["adds"].map(percent)
    if "p_value" in links and links["p_value"].notna().any():
        shown["p"] = [
            "< 0.0001" if p < 1e-4 else f"{p:.2g}" if p == p else "" for p in links["p_value"]
        ]
    if "shape" in links and (links["shape"] == "nonlinear").any():
        shown["shape"] = links["shape"]
    if "frequency" in links:
        shown["frequency"] = links["frequency"]
    return Section(title, table=shown, guide=guide, file=file)


def ranking_section(timing: Timing, step: Step) -> Section:
    ranking = timing.ranking
    if len(ranking) and not timing.ordered:
        least = step.words(NOTABLE_LAG)
        return Section("Who is ahead", [f"No signal is shown to be {least} ahead of another."])
    behind = ranking.groupby("group")["lead"].transform("max") - ranking["lead"]
    size, unit = step.scale(behind.max() if len(ranking) else 0)
    longest = max(behind.max(), 1) * size if len(ranking) else 1
    digits = max(2 - math.floor(math.log10(longest)), 0)
    times = [f"{each:,.{digits}f}" for each in behind * size]
    shown = ranking[["signal"]].assign(**{f"{unit}s behind the first": times})
    if ranking["group"].nunique() > 1:
        shown["group"] = ranking["group"]
    what = "headings" if timing.headings else "movements"
    return Section(
        "Who is ahead",
        timing.notes if len(ranking) else (),
        shown,
        f"From the delay at which each pair's {what} match best; lead_lag.csv has the pairs, with "
        "intervals. Being ahead does not make a signal the cause.",
        "ranking",
        lambda: charts.ranking_charts(ranking, step),
    )


def neighbours(edges: pd.DataFrame, signals: list[str], step: Step) -> dict[str, list[str]]:
    """For each of `signals`, a sentence on what drives it and one on what it drives."""
    sources, targets = defaultdict(list), defaultdict(list)
    for source, target, lag in edges[["source", "target", "lag"]].itertuples(index=False):
        sources[target].append(f"{source} ({delay(step, lag)})")
        targets[source].append(f"{target} ({delay(step, lag)})")
    return {
        name: [
            f"{printable(name)} is driven by {listed(sources[name], 30)}."
            if sources[name]
            else f"No link found into {printable(name)}.",
            f"It drives {listed(targets[name], 30)}."
            if targets[name]
            else "No link found out of it.",
        ]
        for name in signals
    }
