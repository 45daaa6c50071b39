"""The answer of a network fit."""

from dataclasses import dataclass

import pandas as pd

from lfnet.regression.estimate import Estimate


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkEstimate(Estimate):
    """A sparse graph, and the inputs that act on it.

    scores: square, sources down the rows. It ranks every ordered pair; higher is more likely.
    inputs: each column's piecewise constant input, indexed by time. It includes the intercept.
        An equation's own intercept is the input's last level, which is what a forecast needs.
    events: the inputs' jumps (`signal`, `time`, `jump`).
    minor_events: jumps that are real but small, with the same columns.
    weak_links: links that are real but small, with the columns of `edges`.
    same_time_links: pairs that move together within one sample, with the columns of `edges`.
        They have no direction, and each pair is listed once.
    """

    scores: pd.DataFrame
    inputs: pd.DataFrame
    events: pd.DataFrame
    minor_events: pd.DataFrame
    weak_links: pd.DataFrame
    same_time_links: pd.DataFrame
