"""Refit a node by least squares, and drop the links and jumps that do not pay their way.

The test is the extended BIC: a link costs `ln n` a coefficient plus `2 ln(candidates)`, and a
jump `3 ln n`. The likelihood ratio counts degrees of freedom in place of rows, so that a model
with as many parameters as rows is no evidence for any of them.
"""

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.core.blocks import explained, solve_normal
from lfnet.network.assemble import remove_levels
from lfnet.network.node import Node, Structure

# A residual variance, in standardised units, below which a fit counts as exact.
EXACT = 1e-10


def prune(node: Node, links: Mask, jumps: list[Ints]) -> Structure:
    """Backward elimination, least worthy first, from the given links and each column's jumps."""
    rows, terms, targets = node.samples()
    terms, links = terms[:, links.repeat(node.widths)], links.copy()
    columns = [
        _Regression(terms, target, starts, node.run_starts(rows))
        for target, starts in zip(targets.T, jumps, strict=True)
    ]
    choice_penalty, log_rows = 2 * np.log(max(len(links), 1)), np.log(len(rows))
    while True:
        widths = node.widths[links]
        link_worth = sum(column.link_evidence(widths) for column in columns)
        link_worth /= widths * len(columns) * log_rows + choice_penalty
        link_worth = np.where(node.required[links], np.inf, link_worth)
        jump_worth = [column.jump_evidence() / (3 * log_rows) for column in columns]
        least_link, least_jump = link_worth.min(initial=1), np.concatenate([[1], *jump_worth]).min()
        if min(least_link, least_jump) >= 1:
            break
        if least_link <= least_jump:
            stay = np.arange(len(widths)) != link_worth.argmin()
            links[links] = stay
            for column in columns:
                column.keep_terms(stay.repeat(widths))
        else:
            for column, worth in zip(columns, jump_worth, strict=True):
                column.keep_jumps(~_weakest(worth))
    return refit(terms[:, columns[0].terms], targets, links, [column.jumps for column in columns])


def refit(terms: Floats, targets: Floats, links: Mask, jumps: list[Ints]) -> Structure:
    """Least squares of each target column on the `terms` of these links, and a level a stretch."""
    coefficients, levels = np.empty((terms.shape[1], targets.shape[1])), []
    for column, starts in enumerate(jumps):
        centred, means = remove_levels(np.column_stack([terms, targets[:, column]]), starts)
        coefficients[:, column] = np.linalg.lstsq(centred[:, :-1], centred[:, -1], 1e-9)[0]
        levels.append(means[:, -1] - means[:, :-1] @ coefficients[:, column])
    return Structure(links, coefficients, jumps, levels)


def _weakest(worth: Floats) -> Mask:
    """Unworthy jumps that can go together: at most a quarter of all, and no two neighbours."""
    ranks = np.concatenate([[np.inf], worth.argsort().argsort(), [np.inf]])
    own = ranks[1:-1]
    return (worth < 1) & (own <= len(worth) // 4) & (own < ranks[:-2]) & (own < ranks[2:])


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
        return self.freedom * np.log1p(np.abs(loss) / self.misfit)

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
