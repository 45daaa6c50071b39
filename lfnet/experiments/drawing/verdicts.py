"""An experiment's outcome in sentences: who wins, how surely, and whose curves coincide."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lfnet.arrays import Floats
from lfnet.experiments.drawing.wording import Wording
from lfnet.experiments.metrics import Best
from lfnet.experiments.results.comparisons import among_best, contenders, level_with_best, tested
from lfnet.report.typeset import significant
from lfnet.words import listed

# Curves that stay this close, as a share of the range of all, cannot be told apart in a figure.
_UNSEEN = 0.01


def verdict(wording: Wording, metric: str, best: Best | None) -> list[str]:
    """Nothing, if there are not two methods to compare."""
    results = wording.results
    rows = contenders(results, results.summary, metric)
    sentences = (
        _winner(wording, rows, metric, best) if best and rows["method"].nunique() > 1 else []
    )
    if sentences and len(limited := rows["method"][rows["limited"] > 0].unique()):
        sentences.append(f"{listed(map(wording.method, limited))} met a limit in some trials.")
    return sentences + _coinciding(wording, results.summary.dropna(subset=metric), metric)


def _winner(wording: Wording, rows: pd.DataFrame, metric: str, best: Best) -> list[str]:
    """Points share their random streams, so the units of the test are each trial's averages."""
    results, labels = wording.results, rows["method"].unique()
    values = results.values(metric)[:, :-1, results.methods(labels)]
    shared = np.isfinite(values).all(axis=2, keepdims=True)
    if not (kept := shared.sum(axis=(1, 2)) > 0).any():
        return []
    trials = np.where(shared, values, 0).sum(axis=1)[kept] / shared.sum(axis=1)[kept]
    means, names = trials.mean(axis=0), np.array([wording.method(label) for label in labels])
    order = np.argsort(-means if best == "highest" else means, kind="stable")
    level = level_with_best(results, tested(trials, metric), means, best)[order]
    names, means, points = names[order], means[order], int(shared.any(axis=0).sum())
    tied = int(np.isclose(means, means[0], rtol=1e-9, atol=0).sum())
    over = f"On average over the {points} settings, " if points > 1 else ""
    if tied == len(names):
        return [
            f"{over}{'no' if over else 'No'} method wins: all score {significant(means[0], 3)}."
        ]
    sentences = [
        f"{over}{listed(names[:tied])} {'is' if tied == 1 else 'are'} best, with "
        f"{significant(means[0], 3)} against {significant(means[tied], 3)} for {names[tied]}."
    ]
    if len(trials) == 1 or results.spec.recorded:
        return [*sentences, "That is on one data set, so it says little of others."]
    close, beaten = names[tied:][level[tied:]], names[~level]
    if len(beaten):
        sentences.append(f"The lead over {listed(beaten)} is significant.")
    if len(close):
        sentences.append(
            f"The lead over {listed(close)} is not significant in {len(trials):,} trials."
        )
    if points > 1:
        marked = among_best(results, rows, metric, best)[rows.index]
        if lost := int((~marked[rows["method"] == labels[order[0]]]).sum()):
            sentences.append(f"At {lost} of the settings, {names[0]} is significantly beaten.")
    return sentences


def _coinciding(wording: Wording, rows: pd.DataFrame, metric: str) -> list[str]:
    results, labels = wording.results, rows["method"].unique()
    if len(labels) < 2:
        return []
    values = results.values(metric)[:, :, results.methods(labels)]
    curves = rows.assign(point=results.points(rows)).pivot_table(metric, "point", "method")
    means = curves.reindex(columns=labels).to_numpy()
    unseen = _UNSEEN * np.ptp(means[np.isfinite(means)]) if np.isfinite(means).any() else 0
    same = _groups(values, partial(np.allclose, rtol=1e-9, atol=0, equal_nan=True))

    def hidden(first: Floats, second: Floats) -> bool:
        """On a linear scale, and on a logarithmic one too."""
        tolerances = (0, unseen), (5 * _UNSEEN, 0)
        return all(np.allclose(first, second, rtol, atol, True) for rtol, atol in tolerances)

    near = [group for group in _groups(means, hidden) if group not in same and len(means) > 1]

    def names(group: list[int]) -> str:
        return listed(wording.method(labels[position]) for position in group)

    return [
        f"{names(group)} coincide: they have the same value in every trial." for group in same
    ] + [f"The curves of {names(group)} nearly coincide." for group in near]


def _groups(values: Floats, close: Callable[[Floats, Floats], bool]) -> list[list[int]]:
    """The sets of two or more methods, along the last axis, that are close to their first."""
    groups: list[list[int]] = []
    for method in range(values.shape[-1]):
        found = (group for group in groups if close(values[..., group[0]], values[..., method]))
        if group := next(found, None):
            group.append(method)
        else:
            groups.append([method])
    return [group for group in groups if len(group) > 1]
