"""Refit a node by least squares, and drop the links and jumps that do not pay their way.

The test is the extended BIC. The likelihood ratio counts degrees of freedom in place of rows, so
that a model with as many parameters as rows is no evidence for any of them.
"""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.network.node import NodeModel, Structure
from lfnet.regression import bic
from lfnet.regression.blocks import explained, remove_levels, solve_normal

# A residual variance, in standardised units, below which a fit counts as exact.
EXACT = 1e-10


def prune(node: NodeModel, links: Mask, jumps: list[Ints]) -> Structure:
    """The best model on the way down from the given links and each column's jumps.

    The way leads on past the first model whose every part pays. In short data the parts of an
    overfitted model vouch for each other, and only dropping them all shows it.
    """
    rows, (terms, targets) = node.rows, node.samples(links)
    columns = [
        _Regression(terms, target, starts, node.run_starts)
        for target, starts in zip(targets.T, jumps, strict=True)
    ]
    link_prices = node.widths * len(columns) * np.log(len(rows)) + bic.naming_price(len(links))
    jump_price, best, left, regret = bic.jump_price(len(rows)), (links, jumps), links.copy(), 0.0
    while regret < link_prices[left].sum() + jump_price * sum(len(c.jumps) for c in columns):
        regret += _drop_weakest(node, left, columns, link_prices, jump_price)
        if regret <= 0:
            best, regret = (left.copy(), [column.jumps for column in columns]), 0.0
    return refit(*node.samples(best[0]), *best)


def _drop_weakest(
    node: NodeModel,
    links: Mask,
    columns: list["_Regression"],
    link_prices: Floats,
    jump_price: float,
) -> float:
    """Drop one link or some jumps, in place. Returns the evidence lost less the price saved."""
    widths, prices = node.widths[links], link_prices[links]
    link_worth = sum(column.link_evidence(widths) for column in columns) / prices
    link_worth[node.required[links]] = np.inf
    jump_worth = [column.jump_evidence() / jump_price for column in columns]
    least_jump = min(worth.min(initial=np.inf) for worth in jump_worth)
    if link_worth.min(initial=np.inf) < least_jump:
        weakest = link_worth.argmin()
        links[links] = stay = np.arange(len(widths)) != weakest
        for column in columns:
            column.keep_terms(stay.repeat(widths))
        return (link_worth[weakest] - 1) * prices[weakest]
    if least_jump == np.inf:
        return np.inf
    regret = 0.0
    for column, worth in zip(columns, jump_worth, strict=True):
        dropped = _apart(worth) & (worth < (1 if least_jump < 1 else 2 * least_jump))
        column.keep_jumps(~dropped)
        regret += (worth[dropped] - 1).sum() * jump_price
    return regret


def refit(terms: Floats, targets: Floats, links: Mask, jumps: list[Ints]) -> Structure:
    """Least squares of each target column on the `terms` of these links, and a level a stretch."""
    coefficients = np.empty((terms.shape[1], targets.shape[1]))
    levels: list[Floats] = []
    for column, starts in enumerate(jumps):
        centred, means = remove_levels(np.column_stack([terms, targets[:, column]]), starts)
        coefficients[:, column] = np.linalg.lstsq(centred[:, :-1], centred[:, -1], 1e-9)[0]
        levels.append(means[:, -1] - means[:, :-1] @ coefficients[:, column])
    return Structure(links, coefficients, jumps, levels)


def _apart(worth: Floats) -> Mask:
    """Jumps that can go together: from the least worthy quarter, and no two neighbours."""
    ranks = np.concatenate([[np.inf], worth.argsort().argsort(), [np.inf]])
    own = ranks[1:-1]
    return (own <= len(worth) // 4) & (own < ranks[:-2]) & (own < ranks[2:])


class _Regression:
    """One column's fit, and what it would lose without each link or jump, all else refitted."""

    def __init__(self, terms: Floats, target: Floats, jumps: Ints, run_starts: Ints) -> None:
        self.table, self.run_starts = np.column_stack([terms, target]), run_starts
        self.terms, self.jumps = np.arange(terms.shape[1]), jumps
        self.keep_jumps(np.ones(len(jumps), dtype=bool))

    def keep_jumps(self, kept: Mask) -> None:
        self.jumps = self.jumps[kept]
        centred, means = remove_levels(self.table[:, np.append(self.terms, -1)], self.jumps)
        self.gram, self.shifts = centred.T @ centred, means[1:] - means[:-1]
        self._solve()

    def keep_terms(self, kept: Mask) -> None:
        self.terms, kept = self.terms[kept], np.append(kept, True)
        self.gram, self.shifts = self.gram[kept][:, kept], self.shifts[:, kept]
        self._solve()

    def _solve(self) -> None:
        rows, unit = len(self.table), np.eye(len(self.terms))
        # A term that the levels explain in full must count as worthless, not as infinitely sure.
        self.inverse = solve_normal(self.gram[:-1, :-1] + EXACT * unit, unit)
        self.taps = self.inverse @ self.gram[:-1, -1]
        residual = np.append(-self.taps, 1.0)
        self.misfit = max(residual @ self.gram @ residual, EXACT * rows)
        self.freedom = max(rows - len(self.terms) - len(self.jumps) - 1, 1e-3)

    def _evidence(self, loss: Floats) -> Floats:
        return bic.gain(self.freedom, np.abs(loss), self.misfit)

    def link_evidence(self, widths: Ints) -> Floats:
        """(links,) for links with these numbers of terms."""
        loss, starts = np.empty(len(widths)), widths.cumsum() - widths
        for width in set(widths.tolist()):
            terms = starts[widths == width, None] + np.arange(width)
            covariances = self.inverse[terms[:, :, None], terms[:, None, :]]
            loss[widths == width] = explained(covariances, self.taps[terms, None])[:, 0]
        return self._evidence(loss)

    def jump_evidence(self) -> Floats:
        """(jumps,) infinite at the start of a run."""
        edges = np.concatenate([[0], self.jumps, [len(self.table)]])
        shifts, shares = self.shifts[:, :-1], 1 / (edges[1:] - edges[:-1])
        variances = shares[1:] + shares[:-1] + ((shifts @ self.inverse) * shifts).sum(axis=1)
        evidence = self._evidence((self.shifts[:, -1] - shifts @ self.taps) ** 2 / variances)
        evidence[np.searchsorted(self.jumps, self.run_starts)] = np.inf
        return evidence
