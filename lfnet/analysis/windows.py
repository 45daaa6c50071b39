"""Who leads when: one fit for each of a row of sliding windows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from lfnet.arrays import Ints
from lfnet.errors import InputError, check_number
from lfnet.parallel import parallel_map
from lfnet.reading.prepare import run_labels
from lfnet.reading.redundant import screened
from lfnet.regression.estimate import Estimate
from lfnet.regression.links import LINK_COLUMNS
from lfnet.regression.tables import table
from lfnet.series.series import Series

_FAILED = "failed"


@dataclass(frozen=True, kw_only=True, eq=False)
class Timeline:
    """The fits of windows of `window` samples, each `step` later than the last.

    windows: `window` (its number), `run`, the `start`, `middle` and `end` times, `leaders` (joined
        by commas) and the fit's `status`. In a network, the leaders are the agents that drive
        more than they are driven.
    influence: (windows, agents) the squared strengths of a leader's links, averaged over the other
        agents: roughly the share of their variance that it drives. 0 where it does not lead.
    links: every window's edges.
    changes: `run`, `time`, and the leaders `before` and `after`, for each lasting change.
    """

    window: int
    step: int
    windows: pd.DataFrame = table(file="timeline")
    influence: pd.DataFrame
    links: pd.DataFrame = table(file="timeline_links")
    changes: pd.DataFrame = table(file="timeline_changes")
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Outcome:
    status: str
    influence: dict[str, float] = field(default_factory=dict)
    links: list[tuple] = field(default_factory=list)
    refusal: str = ""

    @property
    def leaders(self) -> str:
        return ", ".join(sorted(self.influence))


def sliding_windows(
    series: Series, fit: Callable[[Series], Estimate], window: int, step: int | None = None
) -> Timeline:
    """Run `fit` on windows of `window` samples. `step` defaults to a quarter of that."""
    check_number("window", window, 4, whole=True)
    check_number("the window step", step, 1, whole=True)
    if window > (longest := int(np.bincount(series.runs).max())):
        raise InputError(f"a window of {window} is longer than the {longest} samples of a run")
    step = step or window // 4
    spans = _spans(series.runs, window, step)
    outcomes = parallel_map(partial(_fit_window, series=series, fit=fit), spans, label="Windows")
    refusals = [outcome.refusal for outcome in outcomes if outcome.status == _FAILED]
    if len(refusals) == len(outcomes):
        raise InputError(f"no window of {window} samples could be fitted: {refusals[0]}")
    starts, stops = np.array(spans).T
    middles = (starts + stops) // 2
    windows = {
        "window": range(len(spans)),
        "run": run_labels(series)[starts],
        "start": series.times[starts],
        "middle": series.times[middles],
        "end": series.times[stops - 1],
        "leaders": [outcome.leaders for outcome in outcomes],
        "status": [outcome.status for outcome in outcomes],
    }
    shares = [[each.influence.get(agent, 0.0) for agent in series.agents] for each in outcomes]
    links = [(number, *link) for number, each in enumerate(outcomes) for link in each.links]
    return Timeline(
        window=window,
        step=step,
        windows=pd.DataFrame(windows),
        influence=pd.DataFrame(shares, columns=list(series.agents)).rename_axis("window"),
        links=pd.DataFrame(links, columns=["window", *LINK_COLUMNS]),
        changes=_changes(series, middles, outcomes, least=1 + window // (2 * step)),
        notes=tuple(f"{len(refusals)} windows could not be fitted: {why}." for why in refusals[:1]),
    )


def _spans(runs: Ints, window: int, step: int) -> list[tuple[int, int]]:
    """Windows stay within a run, and the last one ends where the run does."""
    spans = []
    for first, stop in pairwise([0, *(np.flatnonzero(np.diff(runs)) + 1).tolist(), len(runs)]):
        last = max(stop - window, first)
        spans += [(start, min(start + window, stop)) for start in [*range(first, last, step), last]]
    return spans


def _fit_window(
    span: tuple[int, int], series: Series, fit: Callable[[Series], Estimate]
) -> _Outcome:
    part = series.take(np.arange(*span))
    try:
        varies = np.fmax.reduce(part.values) > np.fmin.reduce(part.values)
        estimate = fit(part if varies.all() else screened(part))
    except InputError as error:
        return _Outcome(_FAILED, refusal=str(error))
    edges = estimate.edges
    power = edges["strength"].astype(float) ** 2
    given, taken = power.groupby(edges["source"]).sum(), power.groupby(edges["target"]).sum()
    net_sources = [name for name, share in given.items() if share > taken.get(name, 0.0)]
    others = max(len(series.agents) - 1, 1)
    influence = {
        name: min(given.get(name, 0.0) / others, 1.0)
        for name in getattr(estimate, "leaders", net_sources)
    }
    links = list(edges[LINK_COLUMNS].itertuples(index=False, name=None))
    return _Outcome(estimate.status, influence, links)


def _changes(series: Series, middles: Ints, outcomes: list[_Outcome], least: int) -> pd.DataFrame:
    """Changes between spells of at least `least` windows with the same leaders.

    Shorter spells are chance, or windows that straddle a change. A change is dated halfway
    between the two spells.
    """
    runs, rows = run_labels(series), []
    states = [
        (runs[middle], outcome.leaders, middle)
        for middle, outcome in zip(middles, outcomes, strict=True)
        if outcome.status != _FAILED
    ]
    spells = [list(spell) for _, spell in groupby(states, key=lambda state: state[:2])]
    for first, second in pairwise(spell for spell in spells if len(spell) >= least):
        (run, before, early), (later_run, after, late) = first[-1], second[0]
        if run == later_run and before != after:
            rows.append((run, series.times[(early + late) // 2], before, after))
    return pd.DataFrame(rows, columns=["run", "time", "before", "after"])
