"""How often each leader and link comes back when blocks of time are resampled."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lfnet.analysis.responses import LEVEL
from lfnet.arrays import Floats, Ints
from lfnet.errors import InputError, check_number
from lfnet.parallel import parallel_map
from lfnet.regression.estimate import Estimate
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.tables import table
from lfnet.series.series import Series

MOST_DRAWS = 100_000
_MOST_COEFFICIENTS = 10**8  # of all draws together, which are held until the last is done
_FEWEST_BLOCKS = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Confidence:
    """The outcome of a block bootstrap.

    draws, failed: how many were asked for, and how many the method refused. Frequencies are
        shares of the rest.
    block: the length of a block, in samples.
    leaders: `leader`, `frequency`, for every leader of any draw. Empty for a network.
    links: `source`, `target`, `frequency`, likewise.
    filters: the base fit's filters, with the `lower` and `upper` ends of intervals of probability
        `level`. A term that a draw leaves out counts as 0.
    """

    draws: int
    failed: int
    block: int
    level: float
    leaders: pd.DataFrame = table(file="leader_confidence")
    links: pd.DataFrame = table(file="link_confidence")
    filters: pd.DataFrame
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Draw:
    """What one resampled fit found. `coefficients` line up with the base fit's filters."""

    leaders: list[str]
    links: list[tuple[str, str]]
    coefficients: Floats


def bootstrap(
    series: Series,
    fit: Callable[[Series], Estimate],
    base: Estimate,
    draws: int,
    *,
    seed: int = 0,
    block: int | None = None,
) -> Confidence:
    """Repeat `fit`, which gave `base`, on `draws` resamplings of `series`."""
    check_number("the number of bootstrap draws", draws, 1, whole=True)
    check_number("seed", seed, 0, whole=True)
    check_number("block", block, 1, whole=True)
    taps = sum(len(equation.lags) for equation in base.model.equations)
    if draws > (most := min(MOST_DRAWS, _MOST_COEFFICIENTS // max(taps, 1))):
        raise InputError(f"this fit allows at most {most:,} bootstrap draws, not {draws:,}")
    rows = len(series.values)
    block = block or default_block(rows, base.model.reach)
    if block > rows / 2:
        raise InputError(f"blocks of {block} cannot resample {rows} samples; give shorter blocks")
    task = partial(draw, series=series, fit=fit, base=base.model, seed=seed, block=block)
    outcomes = parallel_map(task, range(draws), label="Bootstrap")
    found = [outcome for outcome in outcomes if isinstance(outcome, Draw)]
    refusals = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if not found:
        raise InputError(f"no bootstrap draw could be fitted: {refusals[0]}")
    tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    lower, upper = np.quantile([each.coefficients for each in found], tails, axis=0)
    leaders = [[(name,) for name in each.leaders] for each in found]
    return Confidence(
        draws=draws,
        failed=len(refusals),
        block=block,
        level=LEVEL,
        leaders=_frequencies(leaders, [(name,) for name in _leaders(base)], ["leader"]),
        links=_frequencies([each.links for each in found], _links(base), ["source", "target"]),
        filters=base.filters.assign(lower=lower, upper=upper),
        notes=tuple(f"{len(refusals)} bootstrap draws failed: {why}." for why in refusals[:1]),
    )


def default_block(rows: int, reach: int) -> int:
    """Long beside the filters' `reach`, but short enough that there are several blocks."""
    return max(min(max(round(rows**0.5), 8 * (reach + 1)), rows // _FEWEST_BLOCKS), 1)


def resampled_rows(rows: int, block: int, reach: int, seed: int, number: int) -> Ints:
    """The rows of draw `number`, which depend on no other draw.

    Each block comes with the `reach` rows before it, so that a draw has about as many regression
    rows as the data. Blocks may hang over either end, which gives every row the same chance, and
    they stay in time order, so that slow changes of level stay slow.
    """
    random = np.random.default_rng([seed, number])
    starts = np.sort(random.integers(1 - block, rows, size=round((rows + block - 1) / block)))
    chosen = (starts[:, None] + np.arange(-reach, block)).ravel()
    return chosen[(chosen >= 0) & (chosen < rows)]


def draw(
    number: int,
    *,
    series: Series,
    fit: Callable[[Series], Estimate],
    base: LinearModel,
    seed: int,
    block: int,
) -> Draw | str:
    """Fit one resampling, or say why the method refused it."""
    sample = series.take(resampled_rows(len(series.values), block, base.reach, seed, number))
    try:
        estimate = fit(sample)
    except InputError as error:
        return str(error)
    return Draw(_leaders(estimate), _links(estimate), _aligned(estimate.model, base, sample))


def _aligned(model: LinearModel, base: LinearModel, sample: Series) -> Floats:
    """A draw's value for each term of `base`.

    Filters under another stride or differencing mean something else, so such a draw gives the
    least-squares values of the base's terms.
    """
    equations = model.equations
    if model.sampling != base.sampling:
        sampled = base.sampling.apply(sample)
        equations = tuple(each.refit(sampled) for each in base.equations)
    values = _coefficients(equations)
    return np.array([values.get(term, 0.0) for term in _coefficients(base.equations)])


def _coefficients(equations: tuple[Equation, ...]) -> dict[tuple[int, int, int], float]:
    return {
        (each.target, source, lag): value
        for each in equations
        for source, lag, value in zip(each.sources, each.lags, each.coefficients, strict=True)
    }


def _leaders(estimate: Estimate) -> list[str]:
    return list(getattr(estimate, "leaders", []))


def _links(estimate: Estimate) -> list[tuple[str, str]]:
    return list(zip(estimate.edges["source"], estimate.edges["target"], strict=True))


def _frequencies(found: list[list], base: list, columns: list[str]) -> pd.DataFrame:
    """Most frequent first. What only the base fit found is listed with 0."""
    counts = Counter(dict.fromkeys(base, 0))
    for items in found:
        counts.update(set(items))
    ranked = sorted(counts, key=lambda item: (-counts[item], item))
    rows = [(*item, counts[item] / len(found)) for item in ranked]
    return pd.DataFrame(rows, columns=[*columns, "frequency"]).astype({"frequency": float})
