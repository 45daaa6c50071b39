"""One agent's equation while it is being completed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.special import chdtrc

from lfnet.arrays import Floats, Ints, Mask
from lfnet.regression.bic import lag_price
from lfnet.regression.granger.regression import Regression, centred, variance_weights
from lfnet.regression.granger.stepwise import Stepwise
from lfnet.regression.granger.workspace import Workspace
from lfnet.regression.terms import Product, Term, reach_of

# A long recording makes the faintest term significant, so each must also gain this much a row.
_FAINT = 0.002
_ROWS_A_TERM, LASTING = 3, 5


@dataclass(frozen=True)
class LinkTest:
    """statistic: less the price of choosing its terms.

    lag: that of its strongest term.
    product: whether it acts mainly in products with other signals.
    """

    p_value: float
    statistic: float
    adds: float
    lag: int
    product: bool


@dataclass(frozen=True, eq=False)
class Draft:
    """proposed: the terms from a search, which go only with their whole link.

    added: the terms chosen one at a time since, each with the price of its place.
    jumps: the rows at which the input takes a new level, each with its price.
    trusted: whether the proposed links have passed a robust test already.
    """

    space: Workspace
    agent: int
    proposed: tuple[Term, ...]
    added: dict[Term, float]
    jumps: dict[int, float]
    trusted: bool = False

    @cached_property
    def terms(self) -> list[Term]:
        return [*self.proposed, *self.added]

    @cached_property
    def links(self) -> dict[int, list[int]]:
        """For each source, the places of its terms."""
        links: dict[int, list[int]] = {}
        for place, term in enumerate(self.terms):
            for source in self.sources_of(term):
                links.setdefault(source, []).append(place)
        return links

    @property
    def curves(self) -> list[tuple[int, int]]:
        """The columns of other agents that act through a curve, each with a delay."""
        products = (term for term in self.added if isinstance(term, Product))
        single = (each for each in products if len(each.factors) == 1 and self.sources_of(each))
        return sorted({(each.sources[0], each.reach) for each in single})

    @cached_property
    def trend(self) -> list[Term]:
        """Of the highest degree that any of its columns has."""
        degrees = self.space.degrees
        return self.space.trend(max(degrees[agent] for agent in (self.agent, *self.links)))

    @cached_property
    def rows(self) -> Ints:
        """Those that are complete for its terms or, if they are few, for the agent itself."""
        space = self.space
        measured = ~space.empty[space.agents[self.agent]].any(axis=0)
        needed = _ROWS_A_TERM * (len(self.terms) + 1)
        complete = measured & space.known(self.terms)
        usable = space.positions >= reach_of(self.proposed)
        if complete.sum() >= min(max(needed, measured.sum() / 2), usable.sum()):
            return np.flatnonzero(complete)
        return np.flatnonzero(measured & usable if (measured & usable).sum() >= needed else usable)

    @cached_property
    def residuals(self) -> Floats:
        """(columns, rows): of the fit without weights."""
        return self.plain.residuals

    @cached_property
    def weights(self) -> Floats | None:
        return variance_weights(self.residuals)

    @cached_property
    def regression(self) -> Regression:
        if self.weights is None:
            return self.plain
        return Regression(self.table, self.wanted, self.weights)

    @cached_property
    def errors(self) -> Floats:
        """(columns, all rows): the weighted residuals, and 0 on the rows that were not fitted."""
        errors = np.zeros((len(self.wanted), len(self.space.positions)))
        errors[:, self.rows] = self.regression.residuals
        return errors

    @cached_property
    def tests(self) -> dict[int, LinkTest]:
        links, terms = self.links, self.terms
        if not links:
            return {}
        products = {s: [at for at in links[s] if len(set(terms[at].sources)) > 1] for s in links}
        products = {source: places for source, places in products.items() if places}
        groups, measured = [*links.values(), *products.values()], None
        if not self.space.known(terms)[self.rows].all():
            known = [self.space.known([terms[at] for at in group]) for group in groups]
            measured = np.array(known)[:, self.rows]
        trusted = [self.trusted and group[0] < len(self.proposed) for group in groups]
        found = self.regression.test(groups, measured, np.array(trusted))
        of_products = dict(zip(products, found.statistics[len(links) :], strict=True))
        tests = {}
        for source, statistic, freedom, adds in zip(links, *map(list, found), strict=False):
            product = source in products and bool(3 * of_products[source] > statistic)
            statistic -= self._price(source)
            p_value = float(chdtrc(freedom, max(statistic, 0)))
            tests[source] = LinkTest(p_value, statistic, adds, self._lag(source), product)
        return tests

    @property
    def term_price(self) -> float:
        return len(self.wanted) * max(np.log(len(self.rows)), _FAINT * len(self.rows))

    def sources_of(self, term: Term) -> set[int]:
        return {self.space.owners[column] for column in term.sources} - {self.agent}

    def _price(self, source: int) -> float:
        """Of choosing a link's terms."""
        terms = [self.terms[place] for place in self.links[source]]
        searched = [term.reach for term in terms if term not in self.added]
        price = sum(self.added.get(term, 0.0) for term in terms)
        price += float(lag_price(max(searched))) if searched else 0.0
        return price + self.space.surcharge(self.agent, source)

    def _lag(self, source: int) -> int:
        places = self.links[source]
        sizes = np.square(self.regression.coefficients[places]).sum(axis=1)
        term = self.terms[places[int(sizes.argmax())]]
        return min(tap.lag for tap in getattr(term, "factors", [term]))

    def without(self, terms: Iterable[Term] = (), jumps: Iterable[int] = ()) -> "Draft":
        gone = {*terms, *jumps}
        return replace(
            self,
            proposed=tuple(term for term in self.proposed if term not in gone),
            added={term: price for term, price in self.added.items() if term not in gone},
            jumps={row: price for row, price in self.jumps.items() if row not in gone},
        )

    def unlinked(self, sources: Iterable[int]) -> "Draft":
        gone = [self.terms[place] for source in sources for place in self.links[source]]
        return self.without(gone) if gone else self

    def jump_statistics(self) -> Floats:
        """In a sluggish signal a jump shows in one row, which must then dwarf all the noise."""
        places = np.arange(len(self.table) - len(self.jumps), len(self.table))
        return self.regression.test_each(places, self.lasting & self.plain.towering(places))

    @property
    def steps(self) -> Ints:
        """The rows of the jumps."""
        return np.array(list(self.jumps), dtype=np.intp)

    @property
    def lasting(self) -> Mask:
        """(jumps,): whether the levels on both sides last."""
        lengths = np.diff(self.steps, prepend=0, append=len(self.space.positions))
        return np.minimum(lengths[:-1], lengths[1:]) >= LASTING

    def with_clear_jumps(self) -> "Draft":
        """Less the jumps that do not stand out from the noise around them."""
        draft = self
        while draft.jumps:
            worth = draft.jump_statistics() / list(draft.jumps.values())
            around = np.concatenate([[np.inf], worth, [np.inf]])
            # Two close jumps hide each other, so neighbours never go together.
            weakest = (worth < 1) & (worth <= around[:-2]) & (worth < around[2:])
            if not weakest.any():
                break
            draft = draft.without(jumps=draft.steps[weakest].tolist())
        return draft

    def with_clear_curves(self) -> "Draft":
        """Less the nonlinear terms that rest on a few rows."""
        draft = self
        while curves := [term for term in draft.added if isinstance(term, Product)]:
            places = np.array([draft.terms.index(term) for term in curves])
            worth = draft.regression.test_each(places) / [draft.added[term] for term in curves]
            if worth.min() >= 0.5:
                break
            draft = draft.without([curves[int(worth.argmin())]])
        return draft

    def grown(self, pool: dict[Term, float], newcomers: list[int]) -> "Draft":
        """With the best terms of a pool, and at least one from each of the `newcomers`."""
        present = set(self.terms)
        pool = {term: price for term, price in pool.items() if term not in present}
        offered, fixed = self.added | pool, len(self.table) - len(self.added)
        taken = np.s_[len(self.proposed) : len(self.terms)]
        table = [np.delete(self.table, taken, axis=0), self.table[taken]]
        table += [self.space.values([*pool], self.rows), self.wanted]
        # In a smooth signal, the edge of a stand-in for the unknown past would dwarf all else.
        kept = self.space.positions[self.rows] >= reach_of([*pool])
        kept |= not self.space.prepared.timescale.smooth or kept.sum() < len(kept) / 2
        weights = None if self.weights is None else self.weights[kept]
        compared = centred(np.vstack(table).compress(kept, axis=1), weights)
        stepwise = Stepwise(compared, fixed, len(self.wanted))
        chosen = stepwise.select(
            start=np.arange(len(offered)) < len(self.added),
            prices=np.array([*offered.values()]) + self.term_price,
            needs=[self.sources_of(term) for term in offered],
            sources=set(self.links),
            newcomers=newcomers,
            together=np.array([self._pays_only_with_others(term) for term in offered], dtype=bool),
        )
        added = dict(compress(offered.items(), chosen))
        return self if added == self.added else replace(self, added=added)

    def _pays_only_with_others(self, term: Term) -> bool:
        """A slow source acts through its changes, which takes several of its delays together."""
        if isinstance(term, Product):
            return len(term.factors) > 1 or len(term.factors[0].knots) > 2
        return self.space.prepared.timescale.smooth and getattr(term, "width", 0) == 1

    @cached_property
    def wanted(self) -> Floats:
        return self.space.table[self.space.agents[self.agent]].take(self.rows, axis=1)

    @cached_property
    def table(self) -> Floats:
        """(regressors, rows): the terms, the trend and a step for each jump."""
        terms = [*self.terms, *self.trend]
        self.space.hold((len(terms) + len(self.jumps)) * len(self.rows), self._release)
        table = self.space.values(terms, self.rows)
        if not self.jumps:
            return table
        steps = np.arange(len(self.space.positions)) >= self.steps[:, None]
        levels = self.space.prepared.baseline.removed(steps.astype(float))
        return np.vstack([table, levels.take(self.rows, axis=1)])

    @cached_property
    def plain(self) -> Regression:
        return Regression(self.table, self.wanted)

    def _release(self) -> None:
        """Forget the large tables, which can be made again."""
        for name in ("table", "plain", "regression"):
            vars(self).pop(name, None)
