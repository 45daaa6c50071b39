"""One target's regression, and tests of its terms that heavy tails and bursts do not fool."""

from functools import cached_property
from typing import NamedTuple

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


class GroupTests(NamedTuple):
    """Each is (groups,). statistics: chi-squares on `freedoms`, if the terms have no effect.

    adds: the share of what the other terms leave that these explain.
    """

    statistics: Floats
    freedoms: Ints
    adds: Floats


class Regression:
    """Least squares of `wanted` (columns, rows) on a (terms, rows) table and a constant."""

    def __init__(self, table: Floats, wanted: Floats, weights: Floats | None = None) -> None:
        both = centred(np.concatenate([table, wanted]), weights)
        self.table, wanted, self._rows = both[: len(table)], both[len(table) :], both.shape[1]
        # Each row's leverage on the constant.
        self._of_the_mean = 1 / self._rows if weights is None else weights**2 / (weights @ weights)
        # An estimate of a variance may exceed the truth by this factor, by chance alone.
        self._chance = 1 + 3 / self._rows**0.5
        self.freedom = max(self._rows - len(table) - 1, 1)
        products = self.table @ both.T
        self._inverse = np.linalg.inv(_ridged(products[:, : len(table)], RIDGE * self._rows))
        coefficients = self._inverse @ products[:, len(table) :]
        self.residuals = wanted - coefficients.T @ self.table
        left = _ridged(self.residuals @ self.residuals.T, NOISE_FLOOR * self._rows)
        spread = left / self.freedom
        whitener = spread**-0.5 if len(left) == 1 else np.linalg.inv(np.linalg.cholesky(spread))
        # An exact fit to many different values is no coincidence, however few rows it rests on.
        self._exact = (
            left.trace() < 1e2 * NOISE_FLOOR * self._rows
            and len(np.unique(wanted.round(6))) > _MANY_VALUES
        )
        self._errors, self.coefficients = whitener @ self.residuals, coefficients @ whitener.T

    def test(self, groups: list[list[int]], measured: Mask | None, trusted: Mask) -> GroupTests:
        """Wald tests of groups of terms, as likelihood ratios, with sandwich variances.

        Those are HC3 and HAC. The regressors are winsorised, and count only on their group's
        `measured` (groups, rows). A `trusted` group keeps its classical statistic.
        """
        terms, sizes = np.concatenate(groups), np.array([len(group) for group in groups])
        owners, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
        blocks, width = owners[:, None] == owners, len(self._errors)
        coefficients, dual = self.coefficients[terms], self._dual[terms]
        # The products of each group's terms, given all the other terms.
        partial = np.linalg.inv(self._inverse[terms[:, None], terms] * blocks)
        explained = np.add.reduceat((coefficients * (partial @ coefficients)).sum(axis=1), starts)
        adds = explained.clip(0) / (explained.clip(0) + width * self.freedom)
        classical = -self.freedom * width * np.log1p(-adds)
        if self._exact or trusted.all():
            return GroupTests(classical, sizes * width, adds)
        own = partial @ dual
        probes = winsorised(own) if measured is None else winsorised(own) * measured[owners]
        probes -= probes.mean(axis=1, keepdims=True)
        overlaps, spanned = probes @ own.T * blocks, probes @ self._dual.T
        probes += overlaps @ dual - spanned @ self.table
        sums = probes @ self._errors.T + overlaps @ coefficients
        weights = np.linalg.solve(_ridged(probes @ probes.T * blocks, RIDGE * self._rows), sums)
        walds = np.add.reduceat((weights * sums).sum(axis=1), starts)
        combined = (weights.T[:, None] * blocks[starts]) @ probes
        scores = (combined * self._left_out[:, None]).sum(axis=0)
        spectral = _shared_spectrum(combined, self._errors) / self._chance
        walds = walds / np.maximum(self._inflation(scores, walds), spectral)
        robust = bic.gain(self.freedom, walds, self.freedom)
        return GroupTests(np.where(trusted, classical, robust), sizes * width, adds)

    def likelihood_ratio(self, terms: Ints) -> tuple[float, Floats]:
        """The plain statistic of some terms, and each row's centred part in it."""
        own = (
            np.linalg.solve(self._inverse[terms[:, None], terms], self._inverse[terms]) @ self.table
        )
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
    def _dual(self) -> Floats:
        """(terms, rows): what each row contributes to each coefficient."""
        return self._inverse @ self.table

    @cached_property
    def _left_out(self) -> Floats:
        """Each row's error in a fit that leaves the row out: vast, if no other row can tell."""
        leverages = np.einsum("tr,tr->r", self._dual, self.table) + self._of_the_mean
        return np.where(leverages < 1 - 1e-6, self._errors / np.maximum(1 - leverages, 1e-6), 1e8)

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


def _shared_spectrum(probes: Floats, errors: Floats) -> Floats:
    """(tests,): by how much power at the same frequencies inflates the variance of the products.

    `probes` is (columns, tests, rows), and `errors` is (columns, rows).
    """
    both = np.concatenate([errors[:, None], probes], axis=1, dtype=np.float32)
    power = np.square(
        np.abs(fft.rfft(both, fft.next_fast_len(both.shape[2], real=True))), dtype=float
    )
    totals = power.mean(axis=2)
    shared = np.einsum("cf,ctf->t", power[:, 0], power[:, 1:]) / power.shape[2]
    return shared / (totals[:, 0] @ totals[:, 1:] + 1e-300)


def _ridged(products: Floats, ridge: float) -> Floats:
    """In place."""
    np.einsum("ii->i", products)[:] += ridge
    return products


def centred(table: Floats, weights: Floats | None) -> Floats:
    if weights is None:
        return table - table.mean(axis=1, keepdims=True)
    squares = np.square(weights)
    return (table - (table @ squares / squares.sum())[:, None]) * weights


def variance_weights(residuals: Floats) -> Floats | None:
    """(rows,): one over the local spread of the other rows' residuals, if that is more likely."""
    squares = np.square(residuals).sum(axis=0)
    if len(squares) < 5 * _SPAN or (total := squares.sum()) < 1e3 * NOISE_FLOOR * residuals.size:
        return None
    squares *= len(squares) / total
    local = (_SPAN * uniform_filter1d(squares, _SPAN) - squares) / (_SPAN - 1) + _QUIETEST
    local *= (squares / local).mean()
    if np.log(local).sum() > -_WORTH_WEIGHTING * len(local):
        return None
    return local**-0.5 / np.mean(1 / local) ** 0.5
