"""The most that is read. Each is checked before the memory for it is taken."""

from lfnet.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,  # of text or of a workbook's parts, once unpacked
    "bytes of JSON": 100_000_000,
    "bytes in lines of unusual width": 100_000_000,
    "cells": 120_000_000,
    "cells in a sheet": 20_000_000,
    "characters in a line": 30_000_000,
    "columns": 200_000,
    "rows": 20_000_000,
}


def require_within(count: int, what: str) -> None:
    """Refuse more of `what` than `LIMITS` allows."""
    if count > LIMITS[what]:
        raise InputError(
            f"it passes the limit of {LIMITS[what]:,} {what}; save a part of the table, "
            "or load it in Python and pass the DataFrame"
        )


def require_room(rows: int, columns: int) -> None:
    """Refuse a table that is too large."""
    require_within(columns, "columns")
    require_within(rows, "rows")
    require_within(rows * columns, "cells")
