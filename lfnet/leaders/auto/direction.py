"""Evidence that leaders come first in time.

Signals that share a hidden cause, or rows in a shuffled table, look the same backwards. So the
leaders' past has to explain a follower better than their future does. The difference of the two
likelihood ratios is divided by a standard error that allows for bursts, serial correlation and
followers that err together.
"""

import numpy as np
from scipy.special import stdtrit

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.bic import gain
from lfnet.regression.gains import SOURCE_RIDGE, TARGET_RIDGE
from lfnet.regression.signals import Agents, Signals
from lfnet.series.lagged import lagged

_FALSE_ALARM = 0.01


def threshold(tests: int, spare_rows: float = 1e9) -> float:
    """The evidence that chance reaches in one of `tests` only once in a hundred tables."""
    return -float(stdtrit(spare_rows, _FALSE_ALARM / max(tests, 2)))


class Direction:
    """Regressions of `targets` on `leaders`, forwards and backwards in time."""

    def __init__(self, signals: Signals, leaders: Agents, targets: Agents, order: int) -> None:
        self._signals, self._order, self._rows = signals, order, signals.rows(order)
        sources = signals.values[:, signals.slots[leaders].ravel()]
        outputs = signals.values[:, signals.slots[targets].ravel()]
        design = self._centre(lagged(sources, self._rows, range(order + 1)))
        design = design.reshape(len(self._rows), -1)
        self._inverse = np.linalg.inv(
            design.T @ design + SOURCE_RIDGE * len(design) * np.eye(design.shape[1])
        )
        self._dual = design @ self._inverse
        self._terms = np.arange(design.shape[1]).reshape(len(leaders), -1, order + 1)
        self.spare_rows = max(len(design) - signals.widths[leaders].sum() * (order + 1) - 1, 1)
        self._fits = []
        # Backwards, the oldest sample of each window is the present, and the rest its future.
        for present in (0, order):
            residual = self._centre(outputs[self._rows - present])
            coefficients = self._dual.T @ residual
            residual -= design @ coefficients
            self._fits.append((present, coefficients, residual))

    def of_followers(self) -> Floats:
        """(targets,): the evidence, in standard errors, that each comes after the leaders."""
        width, columns = self._signals.width, self._fits[0][2].shape[1]
        ratios, scores = np.zeros(columns), self._blank(columns)
        for sign, (present, coefficients, residual) in zip((1, -1), self._fits, strict=True):
            terms = np.delete(self._terms, present, axis=-1).ravel()
            ratio, weights = self._ratio(terms, coefficients, residual)
            ratios += sign * ratio
            scores[self._rows - present] += sign * (self._dual[:, terms] @ weights) * residual
        scores = scores.reshape(len(scores), -1, width).sum(axis=-1)
        return np.reshape(ratios, (-1, width)).sum(axis=-1) / self._standard_error(scores)

    def of_leaders(self, links: Mask) -> Floats:
        """(leaders,): the evidence that each precedes its targets in `links` (leaders, targets)."""
        ratios, scores = np.zeros(len(links)), self._blank(len(links))
        counted = np.repeat(links, self._signals.width, axis=1)
        for sign, (present, coefficients, residual) in zip((1, -1), self._fits, strict=True):
            terms = np.delete(self._terms, present, axis=-1).reshape(len(links), -1)
            ratio, weights = self._ratio(terms, coefficients, residual)
            ratios += sign * (ratio * counted).sum(axis=1)
            errors = residual @ (weights * counted[:, None]).reshape(terms.size, -1).T
            parts = self._dual[:, terms] * errors.reshape(-1, *terms.shape)
            scores[self._rows - present] += sign * parts.sum(axis=-1)
        return ratios / self._standard_error(scores)

    def _ratio(self, terms: Ints, coefficients: Floats, residual: Floats) -> tuple[Floats, Floats]:
        """The likelihood ratio (..., columns) of some `terms` (..., k), and its score's weights."""
        block = self._inverse[terms[..., None], terms[..., None, :]]
        weights = np.linalg.solve(block, coefficients[terms])
        explained = (weights * coefficients[terms]).sum(axis=-2).clip(0)
        left = np.einsum("rc,rc->c", residual, residual) + TARGET_RIDGE * len(residual)
        scale = 2 * len(residual) / (left + explained)
        return gain(len(residual), explained, left), weights * scale[..., None, :]

    def _standard_error(self, scores: Floats) -> Floats:
        """Of each column's sum: Newey-West, but never below that of uncorrelated rows."""
        span = min(self._order + round(len(scores) ** (1 / 3)), len(scores) - 1)
        running = scores.cumsum(axis=0)
        windows = np.vstack([running[:span], running[span:] - running[:-span]])
        variance = np.maximum(np.square(windows).sum(axis=0) / span, np.square(scores).sum(axis=0))
        return np.sqrt(variance * len(self._rows) / self.spare_rows + 1)

    def _centre(self, array: Floats) -> Floats:
        return array - array.mean(axis=0) if self._signals.centred else array

    def _blank(self, columns: int) -> Floats:
        return np.zeros((len(self._signals.values), columns))
