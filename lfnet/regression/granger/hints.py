"""What the screens suggest for one equation: sources to try, and terms for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import erfc

from lfnet.arrays import Floats, Mask
from lfnet.regression.bic import lag_price, naming_price
from lfnet.regression.cross_correlation import Peaks
from lfnet.regression.granger.curves import CURVE_PRICE, CurveScreen
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.interactions import FAINT_PRODUCT, ProductHint, ProductScreen
from lfnet.regression.granger.lines import WINDOWS, LinearScreen
from lfnet.regression.granger.regression import NOISE_FLOOR
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Product, Term, Window
from lfnet.regression.whitening import tamed

_NEARBY, _CHUNK_CELLS = 2, 2**20
# The screens understate what an exact regression finds, so this share of a price is a hint.
_PROMISING = 0.7


@dataclass(frozen=True, eq=False)
class Screens:
    """The linear screen and, if `nonlinear`, those for curves and products."""

    space: Workspace
    nonlinear: bool

    def hints(self, drafts: list[Draft], allowed: Mask) -> Iterator["Hints"]:
        """`allowed` is (source agents, target agents)."""
        step = 1 + _CHUNK_CELLS // max(self.space.table.shape)
        for first in range(0, len(drafts), step):
            yield from self._hints(drafts[first : first + step], allowed)

    def _hints(self, drafts: list[Draft], allowed: Mask) -> Iterator["Hints"]:
        space, owners = self.space, np.array(self.space.owners)
        errors = np.vstack([draft.errors for draft in drafts])
        errors = tamed(errors * (errors.var(axis=1, keepdims=True) > 10 * NOISE_FLOOR))
        widths = [len(draft.errors) for draft in drafts]
        targets = np.repeat([draft.agent for draft in drafts], widths)
        open_ = (targets[:, None] == owners) | allowed[:, targets][owners].T
        limits = open_ * min(space.longest, space.reach)
        linear = self._linear.peaks(errors)
        curved = self.curves.peaks(errors) if self.nonlinear else None
        for draft, stop, width in zip(drafts, np.cumsum(widths), widths, strict=True):
            lines, products = slice(stop - width, stop), {}
            if self.nonlinear and errors[lines.start].any():
                products = self.products.likeliest(
                    errors[lines.start], draft.terms, limits[lines.start]
                )
            peaks = linear.best_of(lines), curved and curved.best_of(lines)
            yield Hints(self, draft, *peaks, products)

    @cached_property
    def curves(self) -> CurveScreen:
        return CurveScreen(self.space)

    @cached_property
    def _linear(self) -> LinearScreen:
        return LinearScreen(self.space)

    @cached_property
    def products(self) -> ProductScreen:
        return ProductScreen(self.space, self.curves)


@dataclass(frozen=True, eq=False)
class Hints:
    """linear, curved: (source columns,)."""

    screens: Screens
    draft: Draft
    linear: Peaks
    curved: Peaks | None
    products: dict[Product, ProductHint]

    @property
    def p_values(self) -> Floats:
        """(source agents,): Sidak's correction of the best of all that was tried."""
        space = self.draft.space
        best = self.linear.or_better(self.curved) if self.curved else self.linear
        chances = np.full(len(space.agents), np.inf)
        np.minimum.at(chances, space.owners, _chance(best.statistics, best.prices))
        for term, (statistic, price, _) in self.products.items():
            sources = list(self.draft.sources_of(term))
            chances[sources] = chances[sources].clip(max=_chance(statistic, price))
        return -np.expm1(-chances * space.prepared.signals.widths * len(self.draft.errors))

    def pool(
        self, newcomers: list[int], expected: dict[int, int], settled: int
    ) -> dict[Term, float]:
        """Terms for these new sources, and for the present ones that promise to grow.

        Some have an `expected` delay. A search has settled its own links up to the delay `settled`.
        """
        draft = self.draft
        pool: dict[Term, float] = {}
        bar = _PROMISING * draft.term_price / len(draft.errors)
        evidence = np.maximum(self.linear.evidence, (self.curved or self.linear).evidence)
        searched = set().union(*map(draft.sources_of, draft.proposed))
        for source in [draft.agent, *draft.links, *newcomers]:
            columns = draft.space.agents[source]
            # A search has chosen its links' delays, and among many links some always seem longer.
            surcharge = naming_price(len(evidence)) * (source in searched)
            if source in (*newcomers, *expected) or evidence[columns].max() > bar + surcharge:
                for column in columns:
                    terms = self._terms(column, expected.get(source, 1))
                    pool |= {term: price + surcharge for term, price in terms.items()}
        for column, lag in draft.curves:
            pool |= dict.fromkeys(self.screens.curves.steps(column, lag), CURVE_PRICE)
        present = {*draft.links, *newcomers}
        for term, (statistic, price, rows) in self.products.items():
            sources, share = draft.sources_of(term), rows / len(draft.space.positions)
            if sources <= present and statistic - price > bar * share * sources.isdisjoint(
                newcomers
            ):
                pool[term] = max(price, FAINT_PRODUCT * len(draft.rows))
        return {
            term: price
            for term, price in pool.items()
            if not (
                isinstance(term, Window)
                and term.lag <= settled
                and draft.sources_of(term) & searched
            )
        }

    def _terms(self, column: int, expected: int) -> dict[Term, float]:
        """A column's short delays, those near its hints, windows, and curves if one is hinted."""
        draft, space, hinted = self.draft, self.draft.space, int(self.linear.lags[column])
        longest = space.reach if space.owners[column] == draft.agent else space.longest
        centres = [1, hinted, expected]
        centres += [t.lag for t in draft.terms if isinstance(t, Window) and t.source == column]
        pool: dict[Term, float] = {}
        if self.curved and self.curved.evidence[column] > 0:
            centres.append(lag := int(self.curved.lags[column]))
            for near in range(max(lag - 1, 1), min(lag + 1, longest) + 1):
                price = float(lag_price(near)) + CURVE_PRICE
                pool |= dict.fromkeys(self.screens.curves.terms(column, near), price)
        windows = [Window(column, lag, width) for lag, width in WINDOWS]
        steps = range(-_NEARBY, _NEARBY + 1)
        windows += [Window(column, lag + step) for lag in centres for step in steps]
        windows += [Window(column, c - c // 8, 2 * (c // 8) + 1) for c in (hinted, expected)]
        windows = [window for window in windows if window.lag > 0 and window.reach <= longest]
        prices = lag_price(np.array([window.lag for window in windows], np.intp))
        return pool | dict(zip(windows, prices.tolist(), strict=True))


def _chance(statistics: Floats | float, prices: Floats | float) -> Floats:
    """Bonferroni's bound, for a chi-square on one degree of freedom whose place cost `prices`."""
    return erfc(np.sqrt(statistics / 2, dtype=float)) * np.exp(prices / 2)
