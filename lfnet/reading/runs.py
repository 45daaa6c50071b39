"""Join tidy tables as separate recordings."""

from collections.abc import Sequence

import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.cells.zones import on_one_clock
from lfnet.reading.names import quoted
from lfnet.reading.options import ReadOptions
from lfnet.reading.tidy import RUN, with_notes


def stack_runs(
    tables: Sequence[pd.DataFrame], names: Sequence[str], options: ReadOptions
) -> pd.DataFrame:
    """Join tidy tables of the same signals as separate recordings."""
    if len(tables) == 1:
        return tables[0]
    if len(set(names)) < len(names):
        names = [f"{place} {name}" for place, name in enumerate(names, 1)]
    signals = [name for name in tables[0] if name != RUN]
    parts = []
    for table, name in zip(tables, names, strict=True):
        if odd := sorted(set(signals) ^ (set(table.columns) - {RUN})):
            raise InputError(
                f"the recordings {names[0]!r} and {name!r} do not both have {quoted(odd)}; "
                "choose the signals that all have with --columns"
            )
        if _clock_kind(table.index) != _clock_kind(tables[0].index):
            raise InputError(
                f"the recordings {names[0]!r} and {name!r} give their times in different ways; "
                "write both alike"
            )
        runs = f"{name} " + table[RUN].astype(str).to_numpy() if RUN in table else name
        part = table[signals].copy()
        part.insert(0, RUN, runs)
        parts.append(part)
    notes = [note for table in tables for note in table.attrs["notes"]]
    if len({str(getattr(part.index, "tz", None)) for part in parts}) == 1:
        return with_notes(pd.concat(parts), notes)
    local = pd.concat([part[[]].tz_localize(None) for part in parts]).index
    joined = pd.concat([part.tz_convert("UTC") for part in parts])
    joined.index = on_one_clock(local, joined.index, options, notes)
    return with_notes(joined, notes)


def _clock_kind(times: pd.Index) -> tuple[str, bool]:
    return times.dtype.kind if times.dtype.kind in "Mm" else "", not getattr(times, "tz", None)
