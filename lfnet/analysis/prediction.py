"""Predict signals from a fitted model, and measure the error on data that the fit has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lfnet.analysis.extent import Ranges
from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.reading.names import quoted
from lfnet.reading.prepare import as_frame
from lfnet.regression.estimate import Estimate
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.tables import table
from lfnet.regression.terms import Trend
from lfnet.series.lagged import usable_rows
from lfnet.series.series import Series, emptied

_BASELINE_ORDER, _LONGEST_BASELINE = 2, 50
_LEVEL_MEMORY = 0.2  # the weight of the latest error in a level that follows the data


@dataclass(frozen=True, kw_only=True, eq=False)
class HeldOut:
    """One-step errors on the last `test_rows` samples, of a fit to the `train_rows` before them.

    errors: for each `signal` that has a link into it, the `rows` compared, the `rmse`, the
        `baseline_rmse` of a fit to its own past alone, and the `skill`, which is the share of the
        baseline's squared error that the links remove.
    """

    train_rows: int
    test_rows: int
    errors: pd.DataFrame = table(file="held_out")
    notes: tuple[str, ...] = ()


def predict(
    model: LinearModel,
    series: Series,
    inputs: pd.DataFrame | None = None,
    ranges: Ranges | None = None,
) -> pd.DataFrame:
    """Each modelled signal, one step at a time, in the data's own units and levels.

    Where a signal's own past is empty or not given, its earlier predictions stand in. A model of
    differences cannot know the level of a signal that is never given, so that column holds its
    changes, as `NAME (change)`. A model with a stride predicts block means.

    inputs: a network's levels by time. After their last time the last level holds.
    """
    ranges = ranges or Ranges()
    given = ranges.admitted(aligned(model, series), model.sampling)
    sampled = model.sampling.apply(given)
    levels = replace(model.sampling, differenced=()).apply(given)
    kept = levels.positions > 0 if model.sampling.differenced else slice(None)
    predicted, names = np.full(levels.values.shape, np.nan), list(model.names)
    offsets, unanchored = _offsets(inputs, sampled), []
    for equation in model.equations:
        column = equation.target
        offset = offsets[:, column] + _level(equation, sampled, offsets[:, column])
        predicted[kept, column] = _run_on(equation, sampled, offset)
        if names[column] not in model.sampling.differenced:
            continue
        if np.isnan(known := levels.values[:, column]).all():
            unanchored.append(column)
            names[column] += " (change)"
        else:
            predicted[:, column] = _accumulated(predicted[:, column], known)
    restored = model.sampling.restore(ranges.tempered(predicted, levels, model.sampling), given)
    restored[:, unanchored] = predicted[:, unanchored]
    targets = [equation.target for equation in model.equations]
    return as_frame(levels, restored[:, targets], [names[column] for column in targets])


def prediction_errors(predicted: pd.DataFrame, model: LinearModel, series: Series) -> pd.DataFrame:
    """`signal`, `rows`, `rmse` and the share of variance `explained`, where the truth is given.

    `predicted` is what `predict` gave. Of a differenced column, the variance is its changes'.
    """
    actual, rows = _actual(model, series), []
    for name in (name for name in predicted if name in model.names):
        values = actual.by_column[model.names.index(name)]
        errors = values - predicted[name].to_numpy()
        if name in model.sampling.differenced:
            values = np.diff(values, prepend=np.nan)
        if (scored := ~np.isnan(errors + values)).any():
            error, spread = _rms(errors[scored]), _rms(values[scored] - values[scored].mean())
            rows.append((name, scored.sum(), error, _gain(error, spread)))
    return pd.DataFrame(rows, columns=["signal", "rows", "rmse", "explained"])


def held_out(
    series: Series,
    fit: Callable[[Series], Estimate],
    share: float = 0.25,
    ignored: Sequence[tuple[int, int, int]] = (),
) -> HeldOut:
    """Fit all but the last `share` of the rows, and predict those, but for `ignored` stretches."""
    if not 0 < share < 1:
        raise InputError(f"the held-out share must lie between 0 and 1, not {share!r}")
    cut = int(len(series.values) * (1 - share))
    train = series.take(np.arange(cut))
    try:
        model = fit(train).model
    except InputError as refusal:
        raise InputError(f"with the last {share:.0%} of rows held out, {refusal}") from None
    linked = [
        equation
        for equation in model.equations
        if {series.owners[s] for s in equation.inputs if s not in model.controls}
        - {series.owners[equation.target]}
    ]
    seen, ranges = model.sampling.apply(model.cleaned(train)), Ranges.of(train, model.sampling)
    series, first = emptied(series, ignored), len(_actual(model, train).values)
    predictions = [
        predict(replace(model, equations=tuple(equations)), series, ranges=ranges)
        for equations in (linked, [_own_past(model, equation, seen) for equation in linked])
    ]
    actual, rows = _actual(model, series), []
    for column in (equation.target for equation in linked):
        name = series.names[column]
        errors = (actual.by_column[column] - [each[name] for each in predictions])[:, first:]
        errors = errors[:, ~np.isnan(errors).any(axis=0)]
        if errors.size:
            error, baseline = map(_rms, errors)
            rows.append((name, errors.shape[1], error, baseline, _gain(error, baseline)))
    return HeldOut(
        train_rows=cut,
        test_rows=len(series.values) - cut,
        errors=pd.DataFrame(rows, columns=["signal", "rows", "rmse", "baseline_rmse", "skill"]),
        notes=() if rows else ("The fit to the earlier rows has no link to test on the later.",),
    )


def _actual(model: LinearModel, series: Series) -> Series:
    """What `predict` aims at: the data in its own units, in blocks of the stride.

    A counter goes on for one block past its reset, which no model foresees.
    """
    sampling = replace(model.sampling, differenced=())
    given = aligned(model, series)
    levels = sampling.apply(given)
    return replace(levels, values=sampling.restore(levels.values, given))


def aligned(model: LinearModel, series: Series) -> Series:
    """The series with the model's columns. Those that are not given are empty."""
    places = {name: place for place, name in enumerate(series.names)}
    needed = {model.names[s] for e in model.equations for s in e.inputs if s != e.target}
    if absent := sorted(needed - places.keys()):
        raise InputError(f"the fit predicts from {quoted(absent)}, which the new data do not have")
    values = np.full((len(series.values), len(model.names)), np.nan)
    for column, name in enumerate(model.names):
        if name in places:
            values[:, column] = series.values[:, places[name]]
    return replace(series, values=values, names=model.names, owners=model.names)


def _offsets(inputs: pd.DataFrame | None, sampled: Series) -> Floats:
    """(rows, columns): how far each input lies from its last level, which is the intercept."""
    if inputs is None:
        return np.zeros(sampled.values.shape)
    fitted, times = inputs.index, sampled.times
    if fitted.is_monotonic_increasing and fitted.is_unique:
        rows = fitted.searchsorted(times).clip(max=len(fitted) - 1)
    else:  # runs whose times start again are told apart by their order
        fitted, times = (
            pd.MultiIndex.from_arrays([t, t.to_series().groupby(level=0).cumcount()])
            for t in (fitted, times)
        )
        rows = fitted.get_indexer(times)
    levels = inputs.reindex(columns=sampled.names, fill_value=0.0).to_numpy()
    return levels[rows] - levels[-1]


def _level(equation: Equation, sampled: Series, offsets: Floats | float = 0.0) -> Floats:
    """(rows,): an intercept correction where the fitted trend has ended, and 0 elsewhere.

    A trend cannot be extrapolated safely, so the level follows the errors made since its end.
    """
    ends = [term.stop for term in equation.terms if isinstance(term, Trend) and term.degree]
    if not ends:
        return np.zeros(len(sampled.values))
    errors = sampled.by_column[equation.target] - equation.predict(sampled) - offsets
    errors = pd.Series(np.where(sampled.ticks > max(ends), errors, np.nan))
    return errors.ewm(alpha=_LEVEL_MEMORY, ignore_na=True).mean().shift().fillna(0).to_numpy()


def _run_on(equation: Equation, sampled: Series, offsets: Floats) -> Floats:
    """Predict, feeding predictions back where the target is empty.

    It starts at the equilibrium of its first inputs, averaged over a few times its memory.
    """
    own = equation.sources == equation.target
    known = sampled.values[:, equation.target].copy()
    if equation.target not in equation.inputs or not np.isnan(known).any():
        return equation.predict(sampled) + offsets
    parts = equation.regressors(sampled) * np.append(equation.coefficients, equation.weights)
    # A curve of the own past counts as 0 where that past is not given.
    curved = [*(0 * own), *(equation.target in term.sources for term in equation.terms)]
    parts = np.where(np.isnan(parts) & np.array(curved, bool), 0, parts)
    drive = np.delete(parts, np.flatnonzero(own), axis=1).sum(axis=1) + equation.intercept + offsets
    lags, weights = equation.lags[own], equation.coefficients[own]
    gain = 1 / (1 - weights.sum()) if weights.sum() < 0.99 else np.nan
    empty = np.isnan(known)
    for row in np.flatnonzero(empty & ~np.isnan(drive)):
        past = np.where(lags <= sampled.positions[row], known[np.maximum(row - lags, 0)], np.nan)
        if np.isnan(past).any() and np.isfinite(gain):
            past[np.isnan(past)] = gain * np.nanmean(drive[row : row + 1 + int(4 * gain)])
        known[row] = drive[row] + weights @ past
    past_only = Equation(0, np.zeros_like(lags), lags, weights)
    predicted = drive + past_only.predict(replace(sampled, values=known[:, None]))
    return np.where(empty, known, predicted)


def _accumulated(changes: Floats, known: Floats) -> Floats:
    """Levels: each predicted change added to the last level, given or predicted."""
    known = known.copy()
    for row in np.flatnonzero(np.isnan(known[1:])) + 1:
        known[row] = known[row - 1] + changes[row]
    return np.r_[np.nan, known[:-1]] + changes


def _own_past(model: LinearModel, equation: Equation, train: Series) -> Equation:
    """The baseline: the equation without links, and with its own past as far back as it looks."""
    for order in range(min(max(equation.reach, _BASELINE_ORDER), _LONGEST_BASELINE), 0, -1):
        if len(usable_rows(train, order, [equation.target])) > 2 * (order + 1):
            break
    else:
        order = 0
    kept = np.isin(equation.sources, model.controls)
    kept |= (equation.sources == equation.target) & (equation.lags > order)
    sources = np.r_[np.full(order, equation.target), equation.sources[kept]]
    lags = np.r_[1 : order + 1, equation.lags[kept]]
    terms = tuple(term for term in equation.terms if set(term.sources) <= {equation.target})
    return replace(equation, sources=sources, lags=lags, terms=terms).refit(train)


def _rms(errors: Floats) -> float:
    size = np.abs(errors).max() or 1.0
    return float(size * np.sqrt(np.mean((errors / size) ** 2)))


def _gain(error: float, reference: float) -> float:
    return 1 - (error / reference) ** 2 if reference else 0.0
