"""Which methods differ, by paired tests on the trials that they share."""

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Mask
from lfnet.experiments.metrics import Best
from lfnet.experiments.results.paired import Difference, holm, paired_difference
from lfnet.experiments.results.reader import Results

LEVEL = 0.05


def differences(results: Results, rows: pd.DataFrame, metric: str, against: str) -> pd.DataFrame:
    """For each of the summary's `rows`, its method less the reference. They are one Holm family."""
    rows = rows[rows["method"] != against]
    values, points = results.values(metric), results.points(rows)
    own = values[:, points, results.methods(rows["method"])]
    found = compare(results, own, values[:, points, results.methods([against])[0]])
    table = pd.DataFrame(found._asdict(), rows.index).rename(columns={"mean": "difference"})
    table.insert(4, "p_holm", holm(found.p_value))
    return table[table["count"] > 0]


def compare(results: Results, first: Floats, second: Floats) -> Difference:
    """A difference that repeats on one data set is one measurement, and proves nothing."""
    found = paired_difference(first, second)
    repeated = results.spec.recorded & np.isclose(found.lower, found.upper, rtol=1e-9, atol=0)
    lower, upper, p_value = np.where(repeated, np.nan, found[1:4])
    return found._replace(lower=lower, upper=upper, p_value=p_value)


def among_best(results: Results, rows: pd.DataFrame, metric: str, best: Best) -> pd.Series:
    """Whether each row is the best of its point, or cannot be told apart from that."""
    marked = pd.Series(False, rows.index)
    rows = contenders(results, rows, metric)
    if rows["method"].nunique() > 1:
        values = tested(results.values(metric), metric)
        for point, group in rows.groupby(results.points(rows)):
            if len(group) > 1:
                own = values[:, point, results.methods(group["method"])]
                marked[group.index] = level_with_best(results, own, group[metric].to_numpy(), best)
    return marked


def tested(values: Floats, metric: str) -> Floats:
    """What a ranking tests. Times vary by factors, so they are compared by their ratios."""
    return np.log(values.clip(min=1e-7)) if metric == "seconds" else values


def level_with_best(results: Results, values: Floats, means: Floats, best: Best) -> Mask:
    """values: (trials, methods). The best is chosen after the fact, so all pairs are one family."""
    count, top = len(means), means.argmax() if best == "highest" else means.argmin()
    p_values = np.full((count, count), np.nan)
    for first in range(count - 1):
        later = values[:, first + 1 :]
        p_values[first, first + 1 :] = compare(results, values[:, [first]], later).p_value
    adjusted = holm(p_values)
    tied = np.isclose(means, means[top], rtol=1e-9, atol=0)
    return tied | (np.fmax(adjusted[top], adjusted[:, top]) >= LEVEL)


def contenders(results: Results, rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Rows that have the metric, but for references, and objectives of another kind."""
    rows = rows.dropna(subset=metric)
    kinds = rows["method"].map({m["label"]: m.get("heuristic") for m in results.spec.methods})
    others = ["true_leaders", "relaxation", *(["auto"] if metric == "objective" else [])]
    return rows if kinds.nunique() == 1 else rows[~kinds.isin(others)]
