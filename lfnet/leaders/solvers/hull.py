"""The fully corrective step of Algorithms 2 and 3: the best mixture of all atoms so far."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.leaders.problem import MAX_CELLS
from lfnet.leaders.solvers.active_set import complete, remove
from lfnet.leaders.solvers.hull_kernels import truncate_atoms

# (products, penalty, weights, steps, tol) improves the weights in place.
Minimiser = Callable[[Floats, float, Floats, int, float], None]

_INNER_TOL = 1e-7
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

    Near the optimum (9) is so ill-conditioned that gradient methods stall on it. With `finish`, an
    active-set method takes over from there.
    """

    def __init__(
        self,
        shape: tuple[int, int, int],
        start: Atom,
        *,
        minimiser: Minimiser,
        steps: int,
        truncate: bool,
        finish: bool,
    ) -> None:
        self._shape, self._minimiser = shape, minimiser
        self._steps, self._truncate, self._finish = steps, truncate, finish
        self._active: _ActiveSet | None = None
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
                if self._active:
                    self._active.replace(place, count)
                weights[place] = weights[count]
        self._weights = weights[:count]
        self.residual = self._weights @ self._residuals[:count]

    @property
    def full(self) -> bool:
        """Whether more atoms would outgrow the memory allowed. Growing copies the arrays."""
        count = len(self._atoms)
        return count * (count + len(self.residual) + self._atoms[-1].filters.size) > MAX_CELLS / 4

    def filters(self) -> Floats:
        filters = np.zeros(self._shape)
        for weight, atom in zip(self._weights, self._atoms, strict=True):
            filters[:, atom.sources] += weight * atom.filters
        return filters

    def _corrected(self, weights: Floats, value: float, gap: float) -> Floats:
        """Solve (9) on all atoms, and scale its solution back onto the simplex."""
        count = len(weights)
        if not self._active:
            products = self._products[:count, :count]
            # Any penalty gives the same weights. This one adds no curvature beyond the atoms' own.
            penalty = max(products.trace() / count**1.5, 2 * value)
            weights *= penalty / (penalty + 2 * value)
            self._minimiser(self._products, penalty, weights, self._steps, _INNER_TOL)
            weights /= weights.sum()
            if not (self._finish and _stalled(products, weights, value, gap)):
                return weights
            self._active = _ActiveSet(products, penalty, first := int(weights.argmax()))
            weights = np.eye(1, count, first)[0]
        self._active.complete(self._products, weights, len(self.residual) + 1)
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


class _ActiveSet:
    """What `complete` keeps between its calls. It starts from one atom."""

    def __init__(self, products: Floats, penalty: float, first: int) -> None:
        self._penalty, self._used, self._count = penalty, np.array([first]), 1
        self._triangle = np.array([[(products[first, first] + penalty) ** -0.5]])

    def complete(self, products: Floats, weights: Floats, most: int) -> None:
        """No more than `most` atoms are affinely independent."""
        if (room := min(len(products), most) - len(self._used)) > 0:
            self._used, self._triangle = (
                np.pad(a, (0, room)) for a in (self._used, self._triangle)
            )
        state = self._used, self._count, self._triangle
        self._count = complete(products, self._penalty, weights, *state)

    def replace(self, dropped: int, moved: int) -> None:
        """The atom `moved` has taken the place of `dropped`."""
        for place in np.flatnonzero(self._used[: self._count] == dropped).tolist():
            self._count = remove(place, self._used, self._count, self._triangle)
        self._used[self._used == moved] = dropped


def _stalled(products: Floats, weights: Floats, before: float, gap: float) -> bool:
    """Whether a correction gained next to nothing, or left half of the outer `gap` in itself."""
    pull = products @ weights
    square = float(pull @ weights)
    return square / 2 > (1 - _INNER_TOL) * before or float(pull.min()) < (1 - gap / 4) * square
