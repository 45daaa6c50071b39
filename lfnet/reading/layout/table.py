"""Take the table out of a grid of text, and name every line that is not part of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lfnet.arrays import Ints, Mask
from lfnet.errors import InputError
from lfnet.reading.layout.extent import Extent, find_extent
from lfnet.reading.layout.grid import TextGrid
from lfnet.reading.layout.header import column_names
from lfnet.reading.layout.rows import Role
from lfnet.reading.layout.sideways import find_time_header, turned
from lfnet.reading.names import quoted
from lfnet.reading.options import WAY_OUT, ReadOptions


@dataclass(frozen=True, eq=False)
class FoundTable:
    """The samples as text, under names that may repeat. The index is their place in the file.

    blocks: (rows,) rises after each blank line or repeated header.
    time: the column of times, where the layout shows it.
    """

    frame: pd.DataFrame
    blocks: Ints | None = None
    time: str | None = None


def find_table(grid: TextGrid, options: ReadOptions, notes: list[str]) -> FoundTable:
    """Separate the data from the rest, and name the columns."""
    extent = find_extent(grid, options)
    top = find_time_header(grid, extent, options)
    if top or options.transpose:
        body, names, rows = turned(grid, extent, top, options, notes)
        _note_skipped(grid, extent, rows, [top.row] if top else [], notes)
        return FoundTable(_frame(body, names, notes), time=names[0] if top else None)
    _note_skipped(grid, extent, extent.body, extent.header, notes)
    body = grid.take(extent.body)
    names = column_names(grid, extent.header, extent.body[0], extent.pattern.width)
    blocks = np.cumsum(np.diff(extent.body, prepend=extent.body[0]) > 1, dtype=np.intp)
    return FoundTable(_frame(body, names, notes), blocks)


def _note_skipped(
    grid: TextGrid, extent: Extent, body: Ints, header: list[int], notes: list[str]
) -> None:
    skipped = extent.roles > Role.GAP
    skipped[body] = skipped[header] = False
    rows = np.flatnonzero(skipped)
    parts = np.split(rows, np.searchsorted(rows, body[[0, -1]]))
    kinds = ("titles or units", "remarks or repeated headers", "totals or a footer")
    for kind, part in zip(kinds, parts, strict=True):
        if (extent.roles[part] > Role.SLIP).sum() >= 10:
            notes.append(f"Skipped, as another table: {grid.places(part)}. To read it, {WAY_OUT}.")
        elif len(part):
            notes.append(f"Skipped, as {kind}: {grid.places(part)}.")


def _frame(body: TextGrid, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Name the columns that hold something, and refuse rows that are longer than the rest."""
    columns: list[tuple[str, pa.ChunkedArray]] = []
    short, beside = np.zeros(len(body), dtype=bool), []
    last = max((place for place, name in enumerate(names) if name), default=0)
    for place, (name, column) in enumerate(zip(names, body.columns, strict=True)):
        if not name and not _filled(column).any():
            continue
        if not name and column.null_count:
            raise InputError(
                f"{body.places([int(_filled(column).argmax())])} has more cells than the header; "
                f"put quotes around a cell that holds the separator, or {WAY_OUT}"
            )
        if not name and place > last and _filled(column).mean() < 0.5:
            beside.append(f"column {place + 1}")
            continue
        if 0 < column.null_count <= len(body) / 2:
            short |= column.is_null().to_numpy()
        columns.append((name or (f"column {place + 1}" if columns else ""), column))
    if beside:
        notes.append(f"Left out, as remarks beside the table: {quoted(beside, None)}.")
    if short.any():
        places = body.places(np.flatnonzero(short))
        notes.append(f"The last cells are missing, and are taken as empty: {places}.")
    cells = {place: pd.arrays.ArrowExtensionArray(pair[1]) for place, pair in enumerate(columns)}
    frame = pd.DataFrame(cells, index=pd.Index(body.numbers, name=body.unit), copy=False)
    frame.columns = [name for name, _ in columns]
    return frame


def _filled(column: pa.ChunkedArray) -> Mask:
    return pc.not_equal(pc.utf8_trim_whitespace(column), "").fill_null(False).to_numpy()
