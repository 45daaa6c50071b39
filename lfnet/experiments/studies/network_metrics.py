"""How well a network and its inputs were recovered. None stands for a ratio with no cases."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from lfnet.arrays import Floats
from lfnet.network.result import NetworkEstimate
from lfnet.series.lagged import usable_rows
from lfnet.series.series import Series

Metrics = dict[str, float | None]

# A found event counts if it is within this many samples of a true one on the same signal.
EVENT_TOLERANCE = 2


def pairs(links: pd.DataFrame) -> set[tuple[str, str]]:
    """The (source, target) of each row."""
    return set(zip(links["source"], links["target"], strict=True))


def link_metrics(found: Iterable[tuple[str, str]], true: Iterable[tuple[str, str]]) -> Metrics:
    """PPV and sensitivity (11), with and without direction, and whether the graph is exact."""
    found, true = set(found), set(true)
    found_pairs, true_pairs = set(map(frozenset, found)), set(map(frozenset, true))
    return {
        "exact": float(found == true),
        "false_links": len(found - true),
        "ppv": _ratio(len(found & true), len(found)),
        "sensitivity": _ratio(len(found & true), len(true)),
        "ppv_undirected": _ratio(len(found_pairs & true_pairs), len(found_pairs)),
        "sensitivity_undirected": _ratio(len(found_pairs & true_pairs), len(true_pairs)),
    }


def fitting_error(estimate: NetworkEstimate, series: Series) -> float | None:
    """The paper's PFE: the largest residual, as a percentage of the largest value.

    The rows that lack a full past were fitted for no node, not even for one without parents.
    """
    model = estimate.model
    sampled = model.sampling.apply(series)
    intercepts = [equation.intercept for equation in model.equations]
    predicted = model.predict(sampled) - intercepts + estimate.inputs.to_numpy()
    misses = np.abs(sampled.values - predicted)[usable_rows(sampled, estimate.order)]
    if np.isnan(misses).all():
        return None
    return _ratio(100 * np.nanmax(misses), np.nanmax(np.abs(sampled.values)))


def event_metrics(events: pd.DataFrame, true_inputs: Floats, series: Series) -> Metrics:
    """The shares of found and of true jumps that can be paired one to one."""
    matched = total = 0
    for name, true_input in zip(series.names, true_inputs.T, strict=True):
        waiting = list(np.flatnonzero(np.diff(true_input)) + 1)
        total += len(waiting)
        for row in np.sort(series.times.get_indexer(events["time"][events["signal"] == name])):
            if near := [jump for jump in waiting if abs(jump - row) <= EVENT_TOLERANCE]:
                waiting.remove(near[0])
                matched += 1
    return {
        "event_ppv": _ratio(matched, len(events)),
        "event_sensitivity": _ratio(matched, total),
    }


def team_metrics(edges: pd.DataFrame, teams: Mapping[str, str]) -> Metrics:
    """How the links among agents with a team fall: within teams, or across them."""
    edges = edges[edges["source"].isin(teams) & edges["target"].isin(teams)]
    across = edges["source"].map(teams).to_numpy() != edges["target"].map(teams).to_numpy()
    return {
        "across_teams": _ratio(edges["strength"][across].sum(), edges["strength"].sum()),
        "links_across_teams": int(across.sum()),
    }


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
