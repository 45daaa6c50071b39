"""The links and jumps of one agent."""

from dataclasses import dataclass

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.network.auto.design import Design
from lfnet.network.auto.kernels import Factor, Target, settle

K = dict(own=1.0, delay=4.0, open=2.0, jump=3.0, spacing=5, forced=3, tap=1.0)
# Taken off the price of a link that must be chosen.
_REQUIRED = 1e9
_MOST_REGRESSORS = 150


@dataclass(frozen=True, eq=False)
class Node:
    target: Target
    terms: Ints
    surplus: Floats
    gains: Floats
    misfit: float
    settled: bool

    @property
    def size(self):
        return 1 + int((self.terms[:, 2] - self.terms[:, 1]).sum())


def prices(design, agent, order, rows, required, allowed):
    widths = design.regressors.widths
    lags = np.arange(1, design.depth + 1)
    tap = K["tap"] * np.log(rows) * widths[agent] * widths[:, None]
    out = np.stack([tap * lags, tap + K["delay"] * np.log(lags)], axis=1)
    out += K["open"] * np.log(len(widths) - 1)
    out[required] -= _REQUIRED
    out[~allowed] = out[:, :, order:] = np.inf
    out[agent, 0] = K["own"] * tap[agent] * lags - _REQUIRED
    return out


def search(design, target, start, forced=0):
    data, capacity = design.regressors, target.capacity
    lagged, rows = len(data.lags), len(target.rows)
    factor = Factor(
        np.empty((capacity, lagged + rows)),
        np.empty(capacity, dtype=np.intp),
        np.zeros((design.depth * data.widths.max(), lagged)),
        np.zeros(rows),
        np.zeros((data.widths[target.agent], lagged + rows)),
        np.zeros(1, dtype=np.intp),
    )
    terms = np.empty((capacity, 3), dtype=np.intp)
    terms[: len(start)] = start
    surplus, gains = np.empty(capacity), np.empty((capacity, len(data.widths), design.depth))
    count, misfit, settled = settle(data, target, factor, terms, len(start), forced, surplus, gains)
    return Node(target, terms[:count], surplus[:count], gains[: count + 1].copy(), misfit, settled)


def price(design, node):
    data, total = design.regressors, 0.0
    for agent, first, stop in node.terms.tolist():
        if agent < 0:
            total += node.target.jump_price
        else:
            total += node.target.prices[agent, int(data.lags[first] > 1), data.lags[stop - 1] - 1]
    return total


def better(design, new, old):
    rows = len(old.target.rows) - max(new.size, old.size)
    return rows * (old.misfit - new.misfit) > price(design, new) - price(design, old) + 1e-3


def fit_node(design: Design, agent: int, order: int, required: Mask, allowed: Mask, escape=True):
    data = design.regressors
    width = data.widths[agent]
    keep = design.complete(data.starts[agent] + np.arange(2 * width))
    rows = design.rows[keep]
    n = len(rows)
    target = Target(
        agent,
        rows,
        design.rows[~keep],
        prices(design, agent, order, n, required, allowed),
        (K["jump"] + width - 1) * np.log(n),
        K["spacing"],
        min(n // 2 + 1, _MOST_REGRESSORS),
    )
    node = search(design, target, np.empty((0, 3), dtype=np.intp))
    while escape and K["forced"]:
        new = search(design, target, node.terms, K["forced"])
        if not better(design, new, node):
            break
        node = new
    return node
