"""Leave out the columns that carry nothing of their own."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.reading.names import quoted
from lfnet.series.series import Series

# Two columns are one signal when they differ, after a change of units, by less than this share of
# their spread. It allows for a file's rounding to six digits.
_SAME = 2e-5
_FEWEST_SHARED_ROWS = 6
_COMPARED_ROWS = 256


def screened(series: Series, keep: Collection[str] = ()) -> Series:
    """Drop empty, constant and duplicate columns, and name them in the notes.

    Which of two duplicates stays never depends on their order: one in `keep` comes first, then
    the more complete one, then the shorter name.
    """
    values, names = series.values, series.names
    highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
    varies = highest - lowest > 1e-15 * np.abs(highest)
    notes = []
    for kind, dropped in (("empty", np.isnan(highest)), ("constant", ~varies & ~np.isnan(highest))):
        if dropped.any():
            notes.append(f"Left out, as {kind}: {quoted(np.array(names)[dropped], None)}.")
    empties = np.isnan(values).sum(axis=0)
    ranked = sorted(
        np.flatnonzero(varies).tolist(),
        key=lambda c: (names[c] not in keep, empties[c], len(names[c]), names[c]),
    )
    scaled = (values[:, ranked] - lowest[ranked]) / (highest - lowest)[ranked]
    copies: dict[str, list[str]] = {}
    for copy, original in sorted(_duplicates(scaled).items()):
        copies.setdefault(names[ranked[original]], []).append(names[ranked[copy]])
        varies[ranked[copy]] = False
    for name, others in copies.items():
        notes.append(f"Left out, as a duplicate of {name!r}: {quoted(others, None)}.")
    kept = np.flatnonzero(varies)
    if len(kept) < 2:
        reasons = f" ({' '.join(notes)})" if notes else ""
        raise InputError(
            f"a fit needs two different signals that vary, and the data have {len(kept)}"
            f"{reasons}; give more columns or rows"
        )
    if not notes:
        return series
    return replace(
        series,
        values=np.ascontiguousarray(values[:, kept]),
        names=tuple(names[column] for column in kept),
        owners=tuple(series.owners[column] for column in kept),
        notes=(*series.notes, *notes),
    )


def _duplicates(values: Floats) -> dict[int, int]:
    """Each column that repeats an earlier one in other units, and that earlier one."""
    originals: dict[int, int] = {}
    if len(values) < _FEWEST_SHARED_ROWS or not values.size:
        return originals
    suspects = set(_alike_projections(values))
    if np.isnan(values).any():
        suspects.update(_alike_where_shared(values[:: 1 + len(values) // _COMPARED_ROWS]))
    for first, second in sorted(suspects):
        unclaimed = first not in originals and second not in originals
        if unclaimed and _same_signal(values[:, [first, second]]):
            originals[second] = first
    return originals


def _standardised(values: Floats) -> Floats:
    """Columns of mean 0 and length 1, with 0 in empty cells."""
    present = ~np.isnan(values)
    centred = np.where(present, values, 0.0)
    centred -= present * (centred.sum(axis=0) / np.maximum(present.sum(axis=0), 1))
    return centred / np.maximum(np.sqrt(np.einsum("rc,rc->c", centred, centred)), 1e-300)


def _alike_projections(values: Floats) -> Iterator[tuple[int, int]]:
    """Duplicates have equal projections, so sorting finds them without comparing all pairs."""
    directions = np.random.default_rng(0).standard_normal((4, len(values)))
    marks = np.abs(directions @ _standardised(values))
    order = np.argsort(marks[0])
    ends = np.searchsorted(marks[0, order], marks[0, order] + 6 * _SAME, side="right")
    for start in np.flatnonzero(ends > np.arange(len(order)) + 1):
        column, near = order[start], order[start + 1 : ends[start]]
        for other in near[np.abs(marks[:, near] - marks[:, [column]]).max(axis=0) < 6 * _SAME]:
            yield min(column, other), max(column, other)


def _alike_where_shared(values: Floats) -> Iterator[tuple[int, int]]:
    """The pairs that correlate almost perfectly on the rows that both have."""
    present, values = (~np.isnan(values)).astype(float), _standardised(values)
    for start in range(0, values.shape[1], _COMPARED_ROWS):
        left, right = slice(start, start + _COMPARED_ROWS), slice(start, None)
        shared = np.maximum(present[:, left].T @ present[:, right], 1)
        sums = values[:, left].T @ present[:, right], present[:, left].T @ values[:, right]
        cross = values[:, left].T @ values[:, right] - sums[0] * sums[1] / shared
        spreads = (values[:, left].T ** 2 @ present[:, right] - sums[0] ** 2 / shared) * (
            present[:, left].T @ values[:, right] ** 2 - sums[1] ** 2 / shared
        )
        alike = (cross**2 > (1 - 1e-7) * spreads) & (spreads > 1e-12)
        pairs = np.argwhere(np.triu(alike & (shared >= _FEWEST_SHARED_ROWS), 1)) + start
        yield from map(tuple, pairs.tolist())


def _same_signal(pair: Floats) -> bool:
    pair = pair[~np.isnan(pair).any(axis=1)]
    if len(pair) < _FEWEST_SHARED_ROWS:
        return False
    first, second = _standardised(pair).T
    return bool(np.linalg.norm(first - np.sign(first @ second) * second) < _SAME and first.any())
