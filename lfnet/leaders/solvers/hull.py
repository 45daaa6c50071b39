"""The fully corrective step of Algorithms 2 and 3: the best mixture of all atoms so far."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from lfnet.arrays import Floats, Ints
from lfnet.leaders.solvers.hull_kernels import promising_atoms, truncate_atoms

# (products, penalty, weights, steps, tol) improves the weights in place.
Minimiser = Callable[[Floats, float, Floats, int, float], None]

_INNER_TOL = 1e-7
_MOST_RESCUED = 200
_TRUNCATION = 0.5


class Atom(NamedTuple):
    """A vertex of the feasible set: its few sources, their filters and its residual.

    filters: (taps, sources, targets). residual: (rows * targets,).
    """

    sources: Ints
    filters: Floats
    residual: Floats


class Hull:
    """The atoms' weights. The inner products of their residuals are kept, and are all (9) needs.

    Near the optimum (9) is so ill-conditioned that gradient methods stall on it. With `rescue`, an
    active-set method then finishes it.
    """

    def __init__(
        self,
        shape: tuple[int, int, int],
        start: Atom,
        *,
        minimiser: Minimiser,
        steps: int,
        truncate: bool,
        rescue: bool,
    ) -> None:
        self._shape, self._minimiser = shape, minimiser
        self._steps, self._truncate, self._rescue = steps, truncate, rescue
        self._atoms: list[Atom] = []
        self._residuals, self._products = np.empty((0, len(start.residual))), np.empty((0, 0))
        self._append(start)
        self._weights: Floats = np.ones(1)
        self.residual = start.residual

    def add(self, atom: Atom) -> None:
        before = float(self.residual @ self.residual) / 2
        self._append(atom)
        count = len(self._atoms)
        gap = 2 - float(self.residual @ atom.residual) / before
        weights = self._corrected(np.append(self._weights, 0.0), before, gap)
        if self._truncate:
            dropped = truncate_atoms(self._products, weights, before, _TRUNCATION)
            for place in dropped.nonzero()[0][::-1]:
                count -= 1
                self._move_last_to(place)
                weights[place] = weights[count]
        self._weights = weights[:count]
        self.residual = self._weights @ self._residuals[:count]

    def filters(self) -> Floats:
        filters = np.zeros(self._shape)
        for weight, atom in zip(self._weights, self._atoms, strict=True):
            filters[:, atom.sources] += weight * atom.filters
        return filters

    def _corrected(self, weights: Floats, value: float, gap: float) -> Floats:
        """Solve (9) on the atoms that can help, and scale its solution back onto the simplex."""
        places, products = promising_atoms(self._products, weights, value)
        # Any penalty gives the same weights. This one adds no curvature beyond the atoms' own.
        penalty = max(products.trace() / len(places) ** 1.5, 2 * value)
        found = weights[places] * (penalty / (penalty + 2 * value))
        self._minimiser(products, penalty, found, self._steps, _INNER_TOL)
        found /= found.sum()
        if self._rescue and len(places) <= _MOST_RESCUED and _stalled(products, found, value, gap):
            system = np.vstack([self._residuals[places].T / penalty**0.5, np.ones(len(places))])
            wanted = np.r_[np.zeros(len(system) - 1), 1]
            found = nnls(system, wanted, maxiter=30 * len(places))[0]
            found /= found.sum()
        weights[places] = found
        return weights

    def _append(self, atom: Atom) -> None:
        count = len(self._atoms)
        if count == len(self._residuals):
            room = 16 + count // 2
            self._residuals = np.pad(self._residuals, [(0, room), (0, 0)])
            self._products = np.pad(self._products, (0, room))
        self._atoms.append(atom._replace(residual=np.empty(0)))
        self._residuals[count] = atom.residual
        products = self._residuals[: count + 1] @ atom.residual
        self._products[count, : count + 1] = self._products[: count + 1, count] = products

    def _move_last_to(self, place: int) -> None:
        last = len(self._atoms) - 1
        self._atoms[place], self._residuals[place] = self._atoms[last], self._residuals[last]
        self._products[place] = self._products[last]
        self._products[: last + 1, place] = self._products[: last + 1, last]
        self._atoms.pop()


def _stalled(products: Floats, weights: Floats, before: float, gap: float) -> bool:
    """Whether a correction gained next to nothing, or left half of the outer `gap` in itself."""
    pull = products @ weights
    square = float(pull @ weights)
    return square / 2 > (1 - _INNER_TOL) * before or float(pull.min()) < (1 - gap / 4) * square
