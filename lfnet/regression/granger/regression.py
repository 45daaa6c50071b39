"""One target's regression, and tests of its terms that heavy tails and bursts do not fool."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression import bic
from lfnet.regression.whitening import winsorised

# Shares of a signal's variance. The first keeps collinear regressors solvable; the second is the
# least noise believed, which keeps rounding errors from being explained.
RIDGE, NOISE_FLOOR = 1e-11, 1e-9
_BLOCKS, _MANY_VALUES, _TOWERING = 100, 8, 1.5
# A row's variance is that of this many rows around it, plus this share of the overall variance.
# Weights are used if they gain this much log likelihood a row.
_SPAN, _QUIETEST, _WORTH_WEIGHTING = 21, 0.1, 0.1


@dataclass(frozen=True)
class TermTest:
    """statistic: a chi-square on `freedom` degrees, if the terms have no effect.

    adds: the share of what the other terms leave that these explain.
    """

    statistic: float
    freedom: int
    adds: float


class Regression:
    """Least squares of `wanted` (columns, rows) on a (terms, rows) table and a constant."""

    def __init__(self, table: Floats, wanted: Floats, weights: Floats | None = None) -> None:
        self.table, self._rows = centred(table, weights), wanted.shape[1]
        wanted = centred(wanted, weights)
        # An estimate of a variance may exceed the truth by this factor, by chance alone.
        self._chance = 1 + 3 / self._rows**0.5
        self.freedom = max(self._rows - len(table) - 1, 1)
        self._inverse = np.linalg.inv(
            self.table @ self.table.T + RIDGE * self._rows * np.eye(len(table))
        )
        self._dual = self._inverse @ self.table
        coefficients = self._dual @ wanted.T
        self.residuals = wanted - coefficients.T @ self.table
        left = self.residuals @ self.residuals.T + NOISE_FLOOR * self._rows * np.eye(len(wanted))
        whitener = np.linalg.inv(np.linalg.cholesky(left / self.freedom))
        # An exact fit to many different values is no coincidence, however few rows it rests on.
        self._exact = (
            left.trace() < 1e2 * NOISE_FLOOR * self._rows
            and len(np.unique(wanted.round(6))) > _MANY_VALUES
        )
        self._errors, self.coefficients = whitener @ self.residuals, coefficients @ whitener.T

    def test(self, terms: Ints, measured: Mask | None = None, *, trusted: bool = False) -> TermTest:
        """A Wald test of some terms, as a likelihood ratio, with a sandwich (HC3 and HAC) variance.

        The regressors are winsorised, and count only on the `measured` rows.
        """
        own = np.linalg.solve(self._inverse[terms[:, None], terms], self._dual[terms])
        effect = self.coefficients[terms].T @ own
        explained = float(np.square(effect).sum()) / len(effect)
        adds = explained / (explained + self.freedom)
        if trusted or self._exact:
            return TermTest(
                -self.freedom * len(effect) * np.log1p(-adds), len(terms) * len(effect), adds
            )
        probes = winsorised(own) if measured is None else winsorised(own) * measured
        probes = probes - probes.mean(axis=1, keepdims=True)
        probes += (probes @ own.T) @ self._dual[terms] - (probes @ self._dual.T) @ self.table
        sums = probes @ (self._errors + effect).T
        weights = np.linalg.solve(probes @ probes.T + RIDGE * self._rows * np.eye(len(terms)), sums)
        wald = float((weights * sums).sum())
        scores = ((weights.T @ probes) * self._left_out).sum(axis=0)
        spectral = _shared_spectrum(weights.T @ probes, self._errors) / self._chance
        wald /= max(float(self._inflation(scores[None], np.array([wald]))[0]), spectral)
        statistic = float(bic.gain(self.freedom, np.array(wald), self.freedom))
        return TermTest(statistic, sums.size, adds)

    def likelihood_ratio(self, terms: Ints) -> tuple[float, Floats]:
        """The plain statistic of some terms, and each row's centred part in it."""
        own = np.linalg.solve(self._inverse[terms[:, None], terms], self._dual[terms])
        full, null = np.square([self._errors, self._errors + self.coefficients[terms].T @ own])
        sizes = [each.mean(axis=1, keepdims=True) + NOISE_FLOOR for each in (full, null)]
        ratio = self._rows * np.log(sizes[1] / sizes[0]).sum()
        return max(float(ratio), 0.0), (null / sizes[1] - full / sizes[0]).sum(axis=0)

    def test_each(self, terms: Ints, trusted: Mask | bool = False) -> Floats:
        """(terms,): the same for single terms, with as many degrees of freedom as rows bear them.

        A `trusted` term keeps its classical statistic.
        """
        weights = self.coefficients[terms] / self._inverse[terms, terms][:, None]
        walds = (weights * self.coefficients[terms]).sum(axis=1)
        scores = self._dual[terms] * (weights @ self._left_out)
        freedom = np.minimum(_bearing_rows(self._dual[terms]), self.freedom)
        robust = bic.gain(freedom, walds / self._inflation(scores, walds), freedom)
        return np.where(trusted | self._exact, bic.gain(self.freedom, walds, self.freedom), robust)

    def towering(self, terms: Ints) -> Mask:
        """(terms,): whether each one's coefficient is far above even the largest residual."""
        sizes = np.linalg.norm(self.coefficients[terms], axis=1)
        return sizes > _TOWERING * np.linalg.norm(self._errors, axis=0).max()

    @cached_property
    def _left_out(self) -> Floats:
        """Each row's error in a fit that leaves the row out."""
        leverages = np.einsum("tr,tr->r", self._dual, self.table) + 1 / self._rows
        return np.where(leverages < 1 - 1e-6, self._errors / np.maximum(1 - leverages, 1e-6), 1e4)

    def _inflation(self, scores: Floats, walds: Floats) -> Floats:
        """How far the (tests, rows) scores vary beyond the classical theory and beyond chance."""
        variances = np.square(scores).sum(axis=1)
        if self._rows >= 2 * _BLOCKS:
            blocks = np.add.reduceat(
                scores, np.arange(0, self._rows, self._rows // _BLOCKS), axis=1
            )
            variances = np.maximum(variances, np.square(blocks).sum(axis=1))
        chance = self._chance * self._rows / self.freedom
        return np.maximum(variances / (chance * walds + 1e-300), 1)


def _bearing_rows(table: Floats) -> Floats:
    """(terms,): the effective number of rows on which each is estimated."""
    squares = np.square(table)
    return np.square(squares.sum(axis=1)) / (np.square(squares).sum(axis=1) + 1e-300) + 1e-9


def _shared_spectrum(first: Floats, second: Floats) -> float:
    """By how much the power at the same frequencies inflates the variance of a sum of products."""
    length = fft.next_fast_len(first.shape[1], real=True)
    one, other = (np.square(np.abs(fft.rfft(table, length))) for table in (first, second))
    return float((one * other).mean() / ((one.mean(axis=1) * other.mean(axis=1)).mean() + 1e-300))


def centred(table: Floats, weights: Floats | None) -> Floats:
    if weights is None:
        return table - table.mean(axis=1, keepdims=True)
    squares = np.square(weights)
    return (table - (table @ squares / squares.sum())[:, None]) * weights


def variance_weights(residuals: Floats) -> Floats | None:
    """(rows,): one over the local spread of the other rows' residuals, if that is more likely."""
    squares = np.square(residuals).mean(axis=0)
    squares = squares / (squares.mean() + 1e-300)
    local = (_SPAN * uniform_filter1d(squares, _SPAN) - squares) / (_SPAN - 1) + _QUIETEST
    local *= np.mean(squares / local) + 1e-300
    if (
        len(squares) < 5 * _SPAN
        or np.log(local).mean() > -_WORTH_WEIGHTING
        or residuals.var() < 1e3 * NOISE_FLOOR
    ):
        return None
    return local**-0.5 / np.mean(1 / local) ** 0.5
