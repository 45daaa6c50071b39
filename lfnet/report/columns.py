"""What was done to each column before it was fitted."""

from collections import defaultdict

import pandas as pd

from lfnet.regression.model import LinearModel
from lfnet.report.sections import Section
from lfnet.series.sampling import Sampling
from lfnet.words import listed


def form_of(sampling: Sampling, name: str, *, scaled: bool = True) -> list[str]:
    """The words before a column's name that say what was fitted, such as `change in log`."""
    changing = name in sampling.differenced
    scales = [scale.transform for scale in sampling.scales if scale.name == name]
    return ["change in"] * changing + scales * (scaled or changing)


def column_table(model: LinearModel) -> pd.DataFrame:
    """Each `column`, what it was `fitted_as`, and the cells `left_out`, with their `rows`."""
    ignored, rows = defaultdict(list), []
    for column, first, stop in sorted(model.ignored):
        ignored[column].append((first, stop))
    for column, name in enumerate(model.names):
        form = " ".join([*form_of(model.sampling, name), "value"])
        form = "increments of a counter" if name in model.sampling.counters else form
        spans = [f"{a + 1}" + f" to {b}" * (b > a + 1) for a, b in ignored[column]]
        count = sum(stop - first for first, stop in ignored[column])
        form += ", as a control" * (column in model.controls)
        rows.append((name, form, count, listed(spans, 6) if spans else "none"))
    return pd.DataFrame(rows, columns=["column", "fitted_as", "left_out", "rows"])


def column_section(columns: pd.DataFrame) -> Section:
    """The columns that were not simply fitted as they are, unless all were only differenced."""
    usual = "change in value" if (columns["fitted_as"] == "change in value").all() else "value"
    shown = columns[(columns["fitted_as"] != usual) | (columns["left_out"] > 0)]
    shown = shown if shown["left_out"].any() else shown[["column", "fitted_as"]]
    return Section(
        "What was done to each column",
        table=shown.rename(columns=lambda name: name.replace("_", " ")),
        guide="Outliers and stuck stretches are left out; their rows are counted from 1. "
        "The cycles and trends of each column are under Choices.",
        file="columns",
    )
