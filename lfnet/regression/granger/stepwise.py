"""Forward and backward selection of single terms by the BIC, from one Gram matrix."""

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.regression.blocks import partial_out
from lfnet.regression.granger.regression import NOISE_FLOOR, RIDGE

_MOST_MOVES = 60


class Stepwise:
    """`table` is centred, and has the terms and then the target's `width` columns as its rows."""

    def __init__(self, table: Floats, width: int) -> None:
        self._rows, self._count = table.shape[1], len(table) - width
        self._gram = table @ table.T
        self._gram += self._rows * np.diag([RIDGE] * self._count + [NOISE_FLOOR] * width)

    def gains(self, chosen: Mask) -> Floats:
        """(terms,): what each gains, given the other chosen ones."""
        gram, count, inside = self._gram, self._count, np.flatnonzero(chosen)
        inverse = np.linalg.inv(gram[inside[:, None], inside])
        solved = inverse @ gram[inside]
        left = gram[count:] - gram[count:, inside] @ solved
        lengths = (gram.diagonal() - np.einsum("ik,ik->k", gram[inside], solved))[:count]
        cross = left[:, :count]
        cross[:, inside], lengths[inside] = solved[:, count:].T, inverse.diagonal()
        spread = left[:, count:] + NOISE_FLOOR * self._rows * np.eye(len(left))
        shares = (cross * np.linalg.solve(spread, cross)).sum(axis=0)
        shares /= np.where(chosen, lengths, lengths.clip(0) + 1e3 * RIDGE * self._rows)
        ratios = np.where(chosen, np.log1p(np.abs(shares)), -np.log1p(-shares.clip(0, 1 - 1e-12)))
        return max(self._rows - len(inside) - 2, 0) * ratios

    def cost(self, chosen: Mask, prices: Floats) -> float:
        left = partial_out(self._gram, np.flatnonzero(chosen))[self._count :, self._count :]
        return self._rows * float(np.linalg.slogdet(left)[1]) + float(prices[chosen].clip(0).sum())

    def settled(self, chosen: Mask, prices: Floats) -> Mask:
        """Where single changes lead. A term with a price of minus infinity always stays."""
        chosen = chosen.copy()
        for _ in range(_MOST_MOVES):
            profits = (self.gains(chosen) - prices) * np.where(chosen, -1, 1)
            profits[chosen] *= 1e3  # leaving comes first
            if 2 * chosen.sum() >= self._rows:
                profits[~chosen] = 0
            if profits.max() <= 1e-3:
                break
            chosen[profits.argmax()] ^= True
        return chosen
