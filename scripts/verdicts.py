"""From trials to a verdict on a claim, by 95% intervals. A tie supports nothing."""

from itertools import product

import numpy as np
from scipy.stats import binomtest

from lfnet.experiments.results.paired import paired_difference

HOLDS, UNDECIDED, FAILS = 1, 0, -1
NOT_REPRODUCED = "**not reproduced**"


def above(first, second):
    """Whether the mean of `first` is above that of `second`, on the same trials."""
    difference = paired_difference(*np.broadcast_arrays(first, second))
    if not difference.p_value < 0.05:
        return UNDECIDED
    return HOLDS if difference.mean > 0 else FAILS


def all_above(table, higher, lower):
    """Every pair must hold for the claim to hold, and one that fails refutes it."""
    return min(above(table[a], table[b]) for a, b in product(higher, lower) if a != b)


def row(outcomes):
    """Four cells: where a claim holds, is undecided and fails, and the verdict."""
    holds, undecided, fails = (
        [
            f"{case:g}" if isinstance(case, float) else str(case)
            for case in outcomes
            if outcomes[case] == kind
        ]
        for kind in (HOLDS, UNDECIDED, FAILS)
    )
    if not holds:
        verdict = NOT_REPRODUCED if fails else "undecided"
    else:
        verdict = "reproduced" if len(holds) >= 0.75 * len(outcomes) and not fails else "partly"
    return " | ".join([*map(", ".join, (holds, undecided, fails)), verdict])


def difference(first, second):
    """A paired difference with its interval."""
    mean, lower, upper, *_ = paired_difference(*np.broadcast_arrays(first, second))
    return f"{mean:+.2f} [{lower:+.2f}, {upper:+.2f}]" if lower == lower else "too few pairs"


def higher(first, second):
    """The cell of the claim that `first` is the higher."""
    words = {HOLDS: "reproduced", UNDECIDED: "undecided", FAILS: NOT_REPRODUCED}
    return f"{difference(first, second)}: {words[above(first, second)]}"


def usually(holds):
    """The cell of a claim that is true or false in each case, by an exact binomial interval."""
    share, (lower, upper) = holds.mean(), binomtest(int(holds.sum()), len(holds)).proportion_ci()
    if share >= 0.75 and lower > 0.5:
        verdict = "reproduced"
    elif share <= 0.25 and upper < 0.5:
        verdict = NOT_REPRODUCED
    else:
        verdict = "partly" if lower > 0.1 and upper < 0.9 else "undecided"
    return f"{holds.sum()} of {len(holds)}: {verdict}"
