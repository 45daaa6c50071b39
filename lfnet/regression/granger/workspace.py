"""The values of any term on the prepared series, and the candidates' prices."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.conditioning.prepared import Prepared
from lfnet.regression.conditioning.trends import trend_terms
from lfnet.regression.terms import Term, Window, reach_of, table_of
from lfnet.regression.whitening import innovations
from lfnet.series.series import Series

# Delays are sought up to this share of the recording, and of its typical unbroken stretch.
_OF_RECORDING, _OF_SEGMENT = 10, 3
_HELD_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Workspace:
    """Columns are standardised deviations. A link may reach `order`, if one is given."""

    prepared: Prepared
    order: int | None
    _held: deque[tuple[int, Callable[[], None]]] = field(default_factory=deque)

    @property
    def table(self) -> Floats:
        """(columns, rows)."""
        return self.prepared.signals.by_column

    @property
    def positions(self) -> Ints:
        return self.prepared.signals.positions

    @cached_property
    def agents(self) -> list[list[int]]:
        return list(self.prepared.deviations.agents.values())

    @cached_property
    def owners(self) -> list[int]:
        """The agent of each column."""
        owners = {c: agent for agent, columns in enumerate(self.agents) for c in columns}
        return [owners[column] for column in range(len(owners))]

    @cached_property
    def reach(self) -> int:
        lengths = np.bincount(segments := self.prepared.deviations.segments)
        typical = min(
            np.median(lengths[segments]) / _OF_SEGMENT, lengths.sum() / np.count_nonzero(lengths)
        )
        return max(int(min(len(segments) / _OF_RECORDING, typical)), 1)

    @property
    def longest(self) -> int:
        """The longest delay of a link."""
        return self.reach if self.order is None else self.order

    @cached_property
    def innovations(self) -> Floats:
        return innovations(self.table, self.positions, min(4, 1 + self.reach // 8))

    @cached_property
    def empty(self) -> Mask:
        """(columns, rows): the cells that were not measured."""
        sampled = self.prepared.sampled
        empty = np.isnan(sampled.by_column)
        return (empty if sampled.guessed is None else empty | sampled.guessed.T)[: len(self.table)]

    @cached_property
    def levels(self) -> Series:
        """The sampled series with its cycles and trends, of which curves are functions."""
        return bridged(self.prepared.sampled)

    def hold(self, cells: int, release: Callable[[], None]) -> None:
        """Count a table of regressors, and release the oldest ones if there are too many."""
        total = self._held[-1][0] if self._held else 0
        while self._held and total - self._held[0][0] > _HELD_CELLS:
            self._held.popleft()[1]()
        self._held.append((total + cells, release))

    def surcharge(self, target: int, source: int) -> float:
        """Of a link between two signals that both wander."""
        surcharges = self.prepared.signals.surcharges
        return float(min(surcharges[target], surcharges[source]))

    @cached_property
    def degrees(self) -> list[int]:
        """Of each agent's trend."""
        degrees = self.prepared.trends.degrees.tolist()
        return [max(degrees[column] for column in columns) for columns in self.agents]

    def trend(self, degree: int) -> list[Term]:
        return [*trend_terms(self.prepared.deviations, degree)]

    def values(self, terms: Sequence[Term], rows: Ints) -> Floats:
        """(terms, rows), with the mean in place of what lies before a segment's start."""
        table, others = np.zeros((len(terms), len(rows))), []
        for place, term in enumerate(terms):
            if not isinstance(term, Window):
                others.append(place)
            elif term.width == 1:
                self.table[term.source].take(rows - term.lag, out=table[place], mode="clip")
            else:
                ends, totals = rows - term.lag + 1, self._totals[term.source]
                sums = totals.take(ends, mode="clip") - totals.take(ends - term.width, mode="clip")
                table[place] = sums / term.width
        early = np.flatnonzero((positions := self.positions[rows]) < reach_of(terms))
        if len(early):
            table[:, early] *= positions[early] >= np.array([[term.reach] for term in terms])
        if others:
            table[others] = self._standardised([terms[at] for at in others]).take(rows, axis=1)
        return table

    def _standardised(self, terms: list[Term]) -> Floats:
        """Curves and trends, less their baseline."""
        table = table_of(terms, self.levels)
        known = ~np.isnan(table)
        table = np.where(known, table, 0.0)
        table -= known * (table.sum(axis=1) / known.sum(axis=1).clip(1))[:, None]
        return self.prepared.baseline.removed(table) / (table.std(axis=1, keepdims=True) + 1e-300)

    def known(self, terms: list[Term]) -> Mask:
        """(rows,): where all of these terms rest on measured cells."""
        known = self.positions >= reach_of(terms)
        for term in terms:
            if any(self._gappy[source] for source in term.sources):
                known &= ~np.isnan(term.values(self._holes))
        return known

    @cached_property
    def _totals(self) -> Floats:
        return np.pad(self.table.cumsum(axis=1), ((0, 0), (1, 0)))

    @cached_property
    def _gappy(self) -> list[bool]:
        return [bool(column.any()) for column in self.empty]

    @cached_property
    def _holes(self) -> Series:
        return replace(self.prepared.deviations, values=np.where(self.empty, np.nan, 0.0).T)
