"""Fill empty cells from a linear model of the table.

Each column is its own past, plus the terms of its links, plus noise that may be shared with other
columns in the same sample. That makes the empty cells jointly Gaussian given the others, past and
future, so their mean solves one least-squares problem, and a draw solves the same problem with
noise added to its right-hand side.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.blocks import solve_normal
from lfnet.regression.model import LinearModel
from lfnet.regression.whitening import spreads_of
from lfnet.series.series import Series

Terms = list[list[tuple[int, int]]]  # for each column, the (source, lag) pairs that explain it

_SEED = int.from_bytes(b"lfnet fills gaps")  # one that simulated data will not share
_OWN_ORDER = 3
_LEAST_NOISE = 1e-5  # as a share of a column's spread; keeps exact relations solvable
_MOST_SWEEPS = 12
_SETTLED = 0.01  # the change in the log of the noise levels at which sweeps stop


def link_terms(series: Series, *models: LinearModel) -> Terms:
    """Each column's own past and its links in `models`, as lags of the series' own samples."""
    own_order = int(np.clip(len(series.values) // 15, 1, _OWN_ORDER))
    terms = [{(c, lag) for lag in range(1, own_order + 1)} for c in range(len(series.names))]
    for model in models:
        stride, differenced = model.sampling.stride, set(model.sampling.differenced)
        for equation in model.equations:
            for source, lag in zip(equation.sources.tolist(), equation.lags.tolist(), strict=True):
                if source != equation.target or stride == 1:
                    lags = (lag, lag + 1) if series.names[source] in differenced else (lag,)
                    terms[equation.target].update((source, stride * each) for each in lags)
    return [sorted(pairs) for pairs in terms]


def fill(
    series: Series, start: Floats, terms: Terms, *, draw: bool = False, alone: bool = False
) -> Floats:
    """Alternate between estimating `terms` and filling the empty cells, beginning at `start`.

    With `draw` the cells get the noise that the model expects of them, so that a later fit sees
    them as no more predictable than real ones. With `alone`, noise that columns share is ignored.
    """
    table = _Padded.of(series, start, depth=max(lag for pairs in terms for _, lag in pairs))
    noise = _noise(series, table.values.shape)
    levels = np.full(len(terms), np.inf)
    for _ in range(_MOST_SWEEPS):
        law = _Law.fit(table, terms, alone)
        law.fill(table, noise)
        change, levels = np.abs(np.log(law.spreads) - levels), np.log(law.spreads)
        if np.mean(change) < _SETTLED and change.max() < 5 * _SETTLED:
            break
    if not draw:
        law.fill(table, np.zeros_like(noise))
    return np.where(np.isnan(series.values), table.restored(), series.values)


def _noise(series: Series, shape: tuple[int, ...]) -> Floats:
    """Fixed draws, dealt out by the columns' own values, so that no name, order or unit matters."""
    rng, table = np.random.default_rng(_SEED), series.by_column
    scaled = table / spreads_of(table)[:, None]
    known = ~np.isnan(scaled)
    means = scaled.sum(axis=1, where=known, keepdims=True) / known.sum(axis=1, keepdims=True).clip(
        1
    )
    marks = np.where(known, scaled - means, 0) @ rng.standard_normal(table.shape[1])
    return rng.standard_normal(shape)[np.abs(marks).argsort().argsort()] * np.sign(marks)[:, None]


@dataclass(frozen=True, eq=False)
class _Padded:
    """Standardised signals along the rows, with `depth` unknown samples before each segment.

    The padding gives every real sample a full equation, and keeps lags from crossing joins.
    """

    values: Floats
    unknown: Mask
    real: Mask
    depth: int
    centres: Floats
    scales: Floats

    @classmethod
    def of(cls, series: Series, start: Floats, depth: int) -> Self:
        repeats = np.where(series.positions == 0, depth + 1, 1)
        rows = np.repeat(np.arange(len(start)), repeats)
        real = np.diff(rows, append=len(start)) > 0
        centres, scales = start.mean(axis=0), start.std(axis=0)
        scales[scales == 0] = 1.0
        values = np.ascontiguousarray(((start - centres) / scales)[rows].T)
        unknown = np.ascontiguousarray(np.isnan(series.values)[rows].T) | ~real
        return cls(values, unknown, real, depth, centres, scales)

    def restored(self) -> Floats:
        return self.values[:, self.real].T * self.scales + self.centres


@dataclass(frozen=True, eq=False)
class _Law:
    """Equations scaled so that their residuals have unit variance.

    taps: for each lag in use, a sparse (columns, columns) matrix. The residuals at time t are
        `sum(taps[lag] @ values[:, t - lag]) - offsets`.
    directions, variances: the residuals' principal axes that stand out from the rest, whose
        variance is `bulk`.
    """

    taps: dict[int, sparse.csr_array]
    offsets: Floats
    spreads: Floats
    directions: Floats
    variances: Floats
    bulk: float

    @classmethod
    def fit(cls, table: _Padded, terms: Terms, alone: bool) -> Self:
        values, rows = table.values, np.flatnonzero(table.real)
        residuals, offsets = np.empty((len(terms), len(rows))), np.empty(len(terms))
        entries = []
        for column, pairs in enumerate(terms):
            sources, lags = np.array(pairs).T
            regressors = np.stack([values[source].take(rows - lag) for source, lag in pairs])
            target, means = values[column, rows], regressors.mean(axis=1)
            regressors -= means[:, None]
            gram = regressors @ regressors.T + _LEAST_NOISE**2 * np.eye(len(pairs))
            weights = solve_normal(gram, regressors @ target[:, None])[:, 0]
            offsets[column] = target.mean() - means @ weights
            residuals[column] = target - target.mean() - weights @ regressors
            own = np.full(len(pairs) + 1, column)
            entries.append([np.r_[0, lags], own, np.r_[column, sources], np.r_[1, -weights]])
        freedom = np.maximum(len(rows) - 1 - np.array([len(pairs) for pairs in terms]), 1)
        spreads = np.maximum(np.sqrt((residuals**2).sum(axis=1) / freedom), _LEAST_NOISE)
        lags, targets, sources, weights = map(np.concatenate, zip(*entries, strict=True))
        taps = _tap_matrices(lags, targets, sources, weights / spreads[targets])
        if alone:
            return cls(
                taps, offsets / spreads, spreads, np.empty((len(terms), 0)), np.empty(0), 1.0
            )
        return cls(taps, offsets / spreads, spreads, *_shared_noise(residuals / spreads[:, None]))

    def fill(self, table: _Padded, noise: Floats) -> None:
        """Move the unknown cells to their conditional mean, plus the effect of standard `noise`."""
        values, unknown, depth = table.values, table.unknown, table.depth
        cells, length = np.flatnonzero(unknown), values.shape[1]
        padding = ~table.real[cells % length]  # held only by a standard normal prior
        adjoints = {lag: matrix.T.tocsr() for lag, matrix in self.taps.items()}

        def residuals(signals: Floats) -> Floats:
            parts = ((m @ signals)[:, depth - lag : length - lag] for lag, m in self.taps.items())
            return reduce(np.add, parts)

        def pull(weighted: Floats) -> Floats:
            weighted, forces = weighted * table.real[depth:], np.zeros(values.shape)
            for lag, matrix in adjoints.items():
                forces[:, depth - lag : length - lag] += matrix @ weighted
            return forces.take(cells)

        def curvature(step: Floats) -> Floats:
            signals = np.zeros(values.shape)
            signals.put(cells, step)
            return pull(self._weighted(residuals(signals), -1)) + padding * step

        misfit = self._weighted(self.offsets[:, None] - residuals(values), -1)
        gradient = pull(misfit + self._weighted(noise[:, depth:], -0.5))
        gradient += padding * (noise.take(cells) - values.take(cells))
        diagonal = np.sum([matrix.power(2).sum(axis=0) for matrix in self.taps.values()], axis=0)
        scales = 1 / np.sqrt(diagonal[cells // length] / self.bulk + padding)
        system = LinearOperator(
            (len(cells), len(cells)), lambda step: scales * curvature(scales * step), dtype=float
        )
        step, _ = cg(system, scales * gradient, atol=0.02 * len(cells) ** 0.5, maxiter=300)
        values.put(cells, values.take(cells) + scales * step)

    def _weighted(self, residuals: Floats, power: float) -> Floats:
        """A power of the residuals' covariance, times `residuals`."""
        weighted = self.bulk**power * residuals
        if len(self.variances):
            gains = self.variances**power - self.bulk**power
            weighted += (self.directions * gains) @ (self.directions.T @ residuals)
        return weighted


def _tap_matrices(
    lags: Ints, targets: Ints, sources: Ints, weights: Floats
) -> dict[int, sparse.csr_array]:
    shape = (targets.max() + 1,) * 2
    chosen = {lag: lags == lag for lag in np.unique(lags).tolist()}
    return {
        lag: sparse.csr_array((weights[used], (targets[used], sources[used])), shape)
        for lag, used in chosen.items()
    }


def _shared_noise(residuals: Floats) -> tuple[Floats, Floats, float]:
    """The principal axes whose variance lies outside what independent noise gives.

    Without them a shock common to all signals would be smeared in time wherever one signal is
    empty, and the others would seem to lead it. The limits are Marchenko and Pastur's.
    """
    columns, rows = residuals.shape
    variances, directions = np.linalg.eigh(residuals @ residuals.T / rows)
    root = (columns / rows) ** 0.5
    typical = np.median(variances[-rows:]) * min(1, rows / columns)
    apart = variances > 1.1 * typical * (1 + root) ** 2
    if root < 0.7:
        apart |= variances < 0.9 * typical * (1 - root) ** 2
    variances = np.maximum(variances, 1e-6)
    bulk = float(variances[~apart].mean()) if not apart.all() else 1.0
    return directions[:, apart], variances[apart], bulk
