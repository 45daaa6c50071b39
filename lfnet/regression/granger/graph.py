"""Complete the equations, and keep the links that pass at a false discovery rate.

Rounds alternate between a screen of all pairs against the residuals, and exact regressions for
the targets that the screen points to.
"""

from functools import cached_property
from typing import Self

import numpy as np

from lfnet.arrays import Floats, Mask
from lfnet.regression.bic import naming_price
from lfnet.regression.granger.asymmetry import direction_p_value
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.echoes import echoes
from lfnet.regression.granger.hints import Hints, Screens
from lfnet.regression.terms import Term
from lfnet.regression.whitening import tamed

_MOST_ROUNDS, _NEWCOMERS = 8, 3
# The searches compare all sources up to about this delay.
_SEARCHED = 8
# The screen understates what an exact test finds, so it proposes at this multiple of the cutoff.
_LENIENCE = 3
# A link's direction is in doubt if the pair's residuals correlate within a sample: significantly,
# and with this share of the link's own statistic.
_SHARED = 3.8
_TOGETHER, _ALIKE = 6.6, 0.15


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment."""
    order = np.argsort(-p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return adjusted


class Graph:
    """Masks and tables are (source agents, target agents).

    allowed: the links that may be made. considered: those, and any that an earlier graph tested.
    required: the links that stay whatever their test says.
    directed: those whose direction needs no test, since a search has shown it.
    p_values: of each pair, given the target's other terms.
    predictive: the same before the test of direction.
    """

    def __init__(
        self,
        screens: Screens,
        drafts: dict[int, Draft],
        allowed: Mask,
        required: Mask,
        directed: Mask,
        fdr: float,
    ) -> None:
        self.screens, self.space, self.fdr = screens, screens.space, fdr
        self.allowed = self.considered = allowed
        self.required, self.directed = required, directed
        self.drafts = dict(drafts)
        self.p_values, self._tested = np.ones(allowed.shape), np.zeros_like(allowed)
        self._hints: dict[int, Hints] = {}
        self._entered: dict[int, set[int]] = {agent: set() for agent in drafts}
        self._tried: dict[int, set[Term]] = {agent: set() for agent in drafts}
        self._failed: dict[int, dict[int, float]] = {agent: {} for agent in drafts}
        self._routes: set[tuple[int, int, int]] = set()

    def after(self, earlier: "Graph") -> Self:
        """Count an earlier graph's tests among these."""
        self.p_values, self.considered = earlier.p_values.copy(), self.allowed | earlier.considered
        return self

    def settle(self, *, grow: bool = True, settled: int = 0, sceptical: bool = False) -> Self:
        self._settled = settled
        changed = list(self.drafts)
        for _ in range(_MOST_ROUNDS):
            self._screen(changed)
            cutoff = self._cutoff()
            changed = [agent for agent in self.drafts if self._improve(agent, cutoff, grow)]
            if not changed:
                break
        self._hints.clear()
        while self._pruned_any(self._cutoff()):
            pass
        self.drafts = {agent: draft.with_clear_jumps() for agent, draft in self.drafts.items()}
        self.predictive = self.p_values.copy()
        self._test_directions(sceptical)
        return self

    @property
    def adds(self) -> Floats:
        """The share of what the target's other terms leave that each link explains."""
        return self._of_links("adds", np.float64)

    @cached_property
    def established(self) -> Mask:
        """The links that pass every test. The others only help their equations to predict."""
        passed = self.linked & ((self.p_values <= self._cutoff(more=0)) | self.required)
        curved = self._of_links("product") > 0
        found = echoes(
            self._of_links("lag") * (passed & ~curved),
            self.adds,
            self._together > _SHARED,
            self._together > self._of_links("statistic"),
            self.space.prepared.sampling.stride > 1,
        )
        return passed & (~found | self.required | self.directed)

    @property
    def linked(self) -> Mask:
        linked = np.zeros_like(self.allowed)
        for agent, draft in self.drafts.items():
            linked[list(draft.links), agent] = True
        return linked

    @property
    def order(self) -> int:
        """The longest delay of a link."""
        terms = ((draft, term) for draft in self.drafts.values() for term in draft.terms)
        return max((term.reach for draft, term in terms if draft.sources_of(term)), default=0)

    def unlink(self, gone: Mask) -> None:
        """Take links out of the equations. Their tests stay as they are."""
        for agent in np.flatnonzero((gone := gone & self.linked).any(axis=0)).tolist():
            self.drafts[agent] = self.drafts[agent].unlinked(
                np.flatnonzero(gone[:, agent]).tolist()
            )

    def _cutoff(self, more: int = 1) -> float:
        """The p-value under which a pair is a discovery, if there were `more` of them."""
        pairs = max(int(np.count_nonzero(self.considered)), 1)
        small = np.sort(self.p_values[self.p_values <= self.fdr])
        ranks = np.flatnonzero(small <= self.fdr * np.arange(1, len(small) + 1) / pairs)
        return self.fdr * max(ranks.max(initial=-1) + 1, more) / pairs

    def _screen(self, agents: list[int]) -> None:
        drafts = [self.drafts[agent] for agent in agents]
        for hints in self.screens.hints(drafts, self.allowed):
            agent = hints.draft.agent
            self._hints[agent], untested = hints, self.allowed[:, agent] & ~self._tested[:, agent]
            self.p_values[untested, agent] = hints.p_values[untested]
            for source, p_value in self._failed[agent].items():
                self.p_values[source, agent] = min(self.p_values[source, agent], p_value)
            self._record(agent)

    def _improve(self, agent: int, cutoff: float, grow: bool) -> bool:
        """Give an equation its promising terms and sources, and say whether it changed."""
        before, p_values = self.drafts[agent], self.p_values[:, agent]
        hopeful = np.flatnonzero(
            (p_values <= _LENIENCE * cutoff) & self.allowed[:, agent] & ~self._tested[:, agent]
        )
        fresh = hopeful[np.argsort(p_values[hopeful])][:_NEWCOMERS].tolist()
        causes = self._common_causes(before)
        fresh += [cause for cause in causes if cause not in (*fresh, *before.links)]
        pool = self._hints[agent].pool(fresh, causes, self._settled) if grow else {}
        if pool and (fresh or pool.keys() - self._tried[agent]):
            self._tried[agent] |= pool.keys()
            self._tested[fresh, agent] = True
            self._entered[agent].update(fresh)
            self.drafts[agent] = before.grown(pool, fresh).with_clear_curves().with_clear_jumps()
        self._prune(agent, cutoff)
        return self.drafts[agent] is not before

    def _common_causes(self, draft: Draft) -> dict[int, int]:
        """The drivers of an equation's sources, each with the delay at which it would act here.

        A sibling hides its driver from the screen, if the search has not compared them.
        """
        causes, agent = {}, draft.agent
        for source in draft.links.keys() & self.drafts.keys():
            for cause, test in self.drafts[source].tests.items():
                lag = test.lag + draft.tests[source].lag
                untried = (cause, agent, lag) not in self._routes
                if untried and self.allowed[cause, agent] and _SEARCHED < lag <= self.space.longest:
                    causes[cause] = lag
                    self._routes.add((cause, agent, lag))
        return causes

    def _prune(self, agent: int, cutoff: float) -> bool:
        """Drop the links that fail, the weakest first, and say whether any did."""
        before = draft = self.drafts[agent]
        while True:
            self._record(agent)
            tests, required = draft.tests, self.required[:, agent]
            failed = [s for s in draft.links if tests[s].p_value > cutoff and not required[s]]
            if not failed:
                return draft is not before
            # Two links may hide each other, so only the weaker half go at once.
            failed.sort(key=lambda source: tests[source].statistic)
            weakest = failed[: max(len(failed) // 2, 1)]
            # A search's dense filter can fail where a few chosen terms would pass.
            self._tested[weakest, agent] = [source in self._entered[agent] for source in weakest]
            self._failed[agent] |= {source: tests[source].p_value for source in weakest}
            draft = self.drafts[agent] = draft.unlinked(weakest)

    def _pruned_any(self, cutoff: float) -> bool:
        return sum(self._prune(agent, cutoff) for agent in self.drafts) > 0

    def _record(self, agent: int) -> None:
        """Put the exact tests of an equation's links in the table."""
        for source, test in self.drafts[agent].tests.items():
            self.p_values[source, agent], self._tested[source, agent] = test.p_value, True

    def _test_directions(self, sceptical: bool) -> None:
        """Where noise could have made a link, its p-value becomes that of its direction too."""
        statistics, linked, together = self._of_links("statistic"), self.linked, self._together
        averaged = self.space.prepared.sampling.stride > 1
        doubted = together > np.maximum(_TOGETHER, _ALIKE * statistics)
        doubted |= (2 * statistics < statistics.T) & ((together > _SHARED) | averaged)
        doubted |= linked & sceptical
        crowd = (together * ~np.eye(len(together), dtype=bool)).max(axis=1, keepdims=True)
        doubted |= linked & (crowd > np.maximum(statistics, _TOGETHER + naming_price(len(crowd))))
        doubted &= self.allowed & ~self.directed & ~self.required & (self._of_links("product") == 0)
        self.p_values[doubted & ~linked & (self.p_values < max(self.fdr, 0.05))] = 1.0
        for source, agent in np.argwhere(doubted & linked).tolist():
            self.p_values[source, agent] = max(
                self.p_values[source, agent], direction_p_value(self.drafts[agent], source)
            )

    def _of_links(self, name: str, kind: type = np.float32) -> Floats:
        table: Floats = np.zeros(self.allowed.shape, kind)
        for agent, draft in self.drafts.items():
            table[list(draft.tests), agent] = [getattr(test, name) for test in draft.tests.values()]
        return table

    @cached_property
    def _together(self) -> Floats:
        """The chi-square of the correlation of two agents' residuals within a sample."""
        space, errors = self.space, self.space.innovations.copy()
        for agent, draft in self.drafts.items():
            errors[space.agents[agent]] = draft.errors
        errors = np.pad(tamed(errors).astype(np.float32), ((0, 1), (0, 0)))
        squares = np.square(errors @ errors.T) / errors.shape[1]
        slots = space.prepared.signals.slots
        return squares[slots].max(axis=1)[:, slots].max(axis=2)
