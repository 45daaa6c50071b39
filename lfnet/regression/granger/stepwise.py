"""Forward and backward selection of single terms by the BIC, from one Gram matrix."""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.regression.granger.regression import NOISE_FLOOR, RIDGE

_MOST_MOVES, _ROWS_A_TERM = 200, 3


class Stepwise:
    """`table` is centred. Its rows are `fixed` regressors, the terms, and `width` target columns.

    The Gram matrix is kept swept on the chosen terms (Goodnight, 1979), so that a term enters or
    leaves by one update of rank one.
    """

    def __init__(self, table: Floats, fixed: int, width: int) -> None:
        self._rows, self._fixed = table.shape[1], fixed
        self._count = len(table) - fixed - width
        gram = table @ table.T
        gram += self._rows * np.diag([RIDGE] * (len(table) - width) + [NOISE_FLOOR] * width)
        solved = np.linalg.solve(gram[:fixed, :fixed], gram[:fixed, fixed:])
        self._gram = gram[fixed:, fixed:] - gram[fixed:, :fixed] @ solved
        self._swept, self._chosen = self._gram.copy(), np.zeros(self._count, dtype=bool)

    def select(
        self,
        start: Mask,
        prices: Floats,
        needs: list[set[int]],
        sources: set[int],
        newcomers: list[int],
        together: Mask,
    ) -> Mask:
        """The terms that pay their prices, and one for each of the `newcomers`, to be tested.

        A term `needs` its sources. The present `sources` grow first, so that a sibling cannot stand
        in for a coarse filter. A second search starts with all the terms of `together` in.
        """
        self._restart(start)
        self._settle(np.where([each <= sources for each in needs], prices, np.inf))
        for source in newcomers:
            sources = sources | {source}
            own = np.array([source in each and each <= sources for each in needs])
            if own.any() and not self._chosen[own].any():
                self._toggle(int(np.where(own, self._gains() - prices, -np.inf).argmax()))
        entered = self._chosen.copy()
        cost, chosen = self._settle(prices), self._chosen.copy()
        if together.any() and _ROWS_A_TERM * (self._fixed + (chosen | together).sum()) < self._rows:
            self._restart(chosen | together)
            chosen = self._chosen if self._settle(prices) < cost - 1e-3 else chosen
        for source in sources.difference(*(needs[at] for at in np.flatnonzero(chosen))):
            chosen |= entered & [each == {source} for each in needs]
        return chosen

    def _settle(self, prices: Floats) -> float:
        """Follow single changes to their end, and give the BIC there."""
        chosen = self._chosen
        for _ in range(_MOST_MOVES):
            profits = self._gains() - prices
            profits[chosen] *= -1e3  # leaving comes first
            if 2 * (self._fixed + chosen.sum()) >= self._rows:
                profits[~chosen] = 0
            if profits.max(initial=0) <= 1e-3:
                break
            self._toggle(int(profits.argmax()))
        left = self._swept[self._count :, self._count :]
        return self._rows * float(np.linalg.slogdet(left)[1]) + float(prices[chosen].sum())

    def _gains(self) -> Floats:
        """(terms,): what each gains, given the other chosen ones."""
        swept, count, chosen = self._swept, self._count, self._chosen
        cross, lengths = swept[count:, :count], swept.diagonal()[:count]
        spread = swept[count:, count:]
        solved = cross / abs(spread) if len(spread) == 1 else np.linalg.solve(spread, cross)
        lengths = np.where(chosen, lengths, lengths.clip(0) + 1e3 * RIDGE * self._rows)
        # A chosen term's swept length is negative.
        shares = np.minimum((cross * solved).sum(axis=0) / lengths, 1 - 1e-12)
        return max(self._rows - self._fixed - chosen.sum() - 2, 0) * np.abs(np.log1p(-shares))

    def _toggle(self, term: int) -> None:
        swept = self._swept
        row, pivot = swept[term].copy(), swept[term, term]
        swept -= row[:, None] * (row / pivot)
        swept[term] = swept[:, term] = row / abs(pivot)
        swept[term, term] = -1 / pivot
        self._chosen[term] ^= True

    def _restart(self, chosen: Mask) -> None:
        """Terms that the others already span stay out."""
        self._swept[:], self._chosen[:] = self._gram, False
        for term in np.flatnonzero(chosen).tolist():
            if self._swept[term, term] > 1e2 * RIDGE * self._rows:
                self._toggle(term)
