"""The links and jumps that the search proposes, as equations that are ready to be tested."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.memory import require_memory
from lfnet.network.auto.design import MOST_LAGGED_COLUMNS, Design
from lfnet.network.auto.order import fit_at_best_order, fit_at_order, longest_order
from lfnet.network.auto.prices import MOST_REGRESSORS, Prices
from lfnet.network.auto.scores import search_evidence
from lfnet.network.auto.search import FEW_ROWS, FEWEST_ROWS, NodeTerms, fit_node
from lfnet.regression.conditioning.prepared import Prepared
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.rivals import cost
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.signals import Signals
from lfnet.regression.terms import Window
from lfnet.series.lagged import require_rows

_RARE, _STANDING_OUT = 20, 5
_BYTES_A_PAIR, _BYTES_A_CELL = 200, 400


@dataclass(frozen=True, eq=False)
class Proposal:
    """evidence: (sources, targets), twice the log odds of each link. full: agents out of room."""

    order: int
    settled: bool
    full: list[int]
    evidence: Floats | None
    space: Workspace
    drafts: dict[int, Draft]

    @classmethod
    def best(cls, prepared: Prepared, required: Mask, allowed: Mask) -> Self:
        """Jumps that pass through a network can look like trends, cycles or random walks.

        So where there may be jumps, the bare data are searched too.
        """
        found = cls._of(prepared, required, allowed)
        rows = len(prepared.sampled.values)
        if (rows <= FEW_ROWS or prepared.stepped) and (bare := prepared.bare()):
            rivals = found, cls._of(bare, required, allowed)
            return min(rivals, key=lambda rival: sum(cost(d, rows) for d in rival.drafts.values()))
        return found

    @classmethod
    def _of(cls, prepared: Prepared, required: Mask, allowed: Mask) -> Self:
        require_rows(np.flatnonzero(prepared.sampled.positions), FEWEST_ROWS, 1)
        series, signals, order = prepared.deviations, prepared.signals, prepared.options.order
        _require_memory(signals, order)
        prices = Prices.of(series, signals, required, allowed)
        if order is None:
            design, nodes = fit_at_best_order(series, signals, prices)
        else:
            design, nodes = fit_at_order(series, signals, prices, order)
        space, drafts = Workspace(prepared, order), {}
        for agent, node in enumerate(nodes):
            drafts[agent], found = _draft(space, design, node), len(node.jumps)
            if found >= node.target.most_jumps and 2 * len(drafts[agent].jumps) > found:
                nodes[agent] = fit_node(design, replace(prices, most_jumps=MOST_REGRESSORS), agent)
                drafts[agent] = _rare(_draft(space, design, nodes[agent]))
        full = [agent for agent, node in enumerate(nodes) if len(node.pivots) >= MOST_REGRESSORS]
        settled = all(node.settled for node in nodes)
        return cls(design.order, settled, full, search_evidence(design, nodes), space, drafts)


def _require_memory(signals: Signals, order: int | None) -> None:
    columns, rows = signals.by_column.shape
    lagged = min(columns * (1 + (order or longest_order(signals))), MOST_LAGGED_COLUMNS)
    searching, testing = 8 * lagged**2 + 40 * columns * lagged, _BYTES_A_PAIR * columns**2
    require_memory(
        max(searching, testing) + _BYTES_A_CELL * columns * rows,
        f"a network of {columns:,} signals by {rows:,} samples",
        "give fewer signals or samples",
    )


def _rare(draft: Draft) -> Draft:
    """Jumps that come every few rows are noise, as in a held reading, unless they stand out."""
    if _RARE * len(draft.jumps) <= len(draft.rows):
        return draft
    sizes = np.linalg.norm(draft.plain.coefficients[-len(draft.jumps) :], axis=1)
    usual = draft.steps[sizes < _STANDING_OUT * np.median(sizes)]
    return draft.without(jumps=usual.tolist()).with_clear_jumps()


def _draft(space: Workspace, design: Design, node: NodeTerms) -> Draft:
    data, target, runs = design.regressors, node.target, design.series.runs
    taps = map(Window, data.columns[node.taps].tolist(), data.lags[node.taps].tolist())
    prices = np.where(np.isin(node.jumps, target.joins), target.join_price, target.jump_price)
    # A jump between the fitted rows of two runs is a new level from the later run's start.
    before, after = target.rows[node.jumps - 1], target.rows[node.jumps]
    rows = np.where(runs[before] == runs[after], after, np.searchsorted(runs, runs[after]))
    jumps = dict(zip(rows.tolist(), prices.tolist(), strict=True))
    return Draft(space, target.agent, tuple(taps), {}, jumps).with_clear_jumps()
