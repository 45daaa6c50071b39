"""The answer of a network fit."""

from dataclasses import dataclass

import pandas as pd

from lfnet.regression.estimate import Estimate
from lfnet.regression.tables import table


def _levels(inputs: pd.DataFrame) -> pd.DataFrame:
    """Each input's level, where it changes."""
    columns, rows = inputs.ne(inputs.shift()).to_numpy().T.nonzero()
    levels = {"signal": inputs.columns[columns], "time": inputs.index[rows]}
    return pd.DataFrame(levels | {"level": inputs.to_numpy()[rows, columns]})


def _pairs(links: pd.DataFrame) -> pd.DataFrame:
    return links[["source", "target", "strength"]].set_axis(["signal", "with", "strength"], axis=1)


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkEstimate(Estimate):
    """A sparse graph, and the inputs that act on it.

    scores: square, sources down the rows. It ranks every ordered pair; higher is more likely.
    inputs: each column's piecewise constant input, indexed by time. It includes the intercept.
        An equation's own intercept is the input's last level, which is what a forecast needs.
    events: the inputs' jumps (`signal`, `time`, `jump`).
    minor_events: jumps that are real but small, with the same columns.
    weak_links: links that are real but add little, with the columns of `edges`.
    same_time_links: pairs that move together within one sample (`source`, `target`, `strength`,
        and a `lag` of 0). They have no direction, and each pair is listed once.
    """

    scores: pd.DataFrame = table(written=lambda scores: scores.reset_index(allow_duplicates=True))
    inputs: pd.DataFrame = table(written=_levels)
    weak_links: pd.DataFrame = table()
    same_time_links: pd.DataFrame = table(
        "Moving together",
        "These pairs move within one sample, so the data cannot give a direction.",
        shown=_pairs,
    )
    events: pd.DataFrame = table(
        "Events",
        "Lasting jumps in a signal's input, which no other signal explains.",
        shown=lambda events: events.sort_values("time", kind="stable"),
    )
    minor_events: pd.DataFrame = table("Minor events", "Real, but small.")
