"""Whether a link is stronger forwards than backwards in time: time-reversed Granger causality.

Noisy records of one hidden signal help to predict each other, and a follower helps to predict its
noisy leader. But the first looks the same backwards, and the second looks stronger.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from lfnet.arrays import Floats
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.regression import Regression
from lfnet.regression.terms import Product, Term, Window, reach_of

_BLOCKS, _DENSE = 100, 6
_DECISIVE = 5.0


def direction_p_value(draft: Draft, source: int) -> float:
    """The best of three tests: in the whole equation, in the pair alone, and Sims's.

    The link gets all its short delays, since those that were chosen favour the forward fit. So
    would its curves, which count only if the link is nothing without them.
    """
    space, test, columns = draft.space, draft.tests[source], draft.space.agents[source]
    link = [draft.terms[place] for place in draft.links[source]]
    lags = range(1, min(reach_of(link) + 1, _DENSE, space.reach) + 1)
    link = list(dict.fromkeys([*link, *(Window(c, lag) for c in columns for lag in lags)]))
    rest = [term for term in draft.terms if term not in link and isinstance(term, Window)]
    own = [term for term in rest if not draft.sources_of(term)]
    lines: list[Term] = [term for term in link if isinstance(term, Window)]
    if len(lines) < len(link) and 3 * _ratios(draft, lines, rest)[0][0] > test.statistic:
        link = lines
    best = -np.inf
    for given in (rest, own, [Window(column, 0) for column in columns]):
        if best < _DECISIVE:
            best = max(best, _evidence(_ratios(draft, link, given), test.lag))
    return min(3 * float(ndtr(-best)), 1.0)


def _ratios(
    draft: Draft, link: Sequence[Term], given: Sequence[Term]
) -> list[tuple[float, Floats]]:
    """Forwards and backwards: the link's likelihood ratio, and each row's part in it."""
    space, terms = draft.space, [*link, *given]
    reach, positions = reach_of(terms), space.positions
    ahead = np.append(positions, np.zeros(reach, np.intp))[draft.rows + reach]
    kept = (ahead == positions[draft.rows] + reach) & (positions[draft.rows] >= reach)
    rows, fixed = draft.rows[kept], draft.table[len(draft.terms) :].compress(kept, axis=1)
    values, wanted = space.values(terms, np.arange(len(positions))), draft.wanted[:, kept]
    ratios: list[tuple[float, Floats]] = []
    for turned in (0, 1):
        ratio, parts = 0.0, np.zeros(len(positions))
        if len(rows) > 2 * (len(terms) + len(fixed)):
            table = np.empty((len(terms), len(rows)))
            for row, each, term in zip(table, values, terms, strict=True):
                each.take(rows + turned * _turn(term), out=row, mode="wrap")
            regression = Regression(np.vstack([table, fixed]), wanted)
            ratio, parts[rows] = regression.likelihood_ratio(np.arange(len(link)))
        ratios.append((ratio, parts))
    return ratios


def _evidence(ratios: list[tuple[float, Floats]], lag: int) -> float:
    """The difference of the roots of the two ratios, in standard errors."""
    forwards, backwards = (parts / (2 * max(ratio, 1) ** 0.5) for ratio, parts in ratios)
    scores = forwards - np.roll(backwards, lag)
    blocks = np.add.reduceat(scores, np.arange(0, len(scores), 2 + len(scores) // _BLOCKS))
    return (ratios[0][0] ** 0.5 - ratios[1][0] ** 0.5) / (float(np.linalg.norm(blocks)) + 1e-9)


def _turn(term: Term) -> int:
    """How far to advance a term's values, so that its lags become leads."""
    if isinstance(term, Product):
        return term.reach + min(factor.lag for factor in term.factors)
    return term.reach + term.lag if isinstance(term, Window) else 0
