"""Reading what a user's function returned, and saying what is expected if it is something else."""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lfnet.errors import InputError


def unexpected(name: str, value: Any, expected: str) -> InputError:
    shape = getattr(value, "shape", ())
    shown = f"a {type(value).__name__} of shape {shape}" if shape else reprlib.repr(value)
    return InputError(f"{name} returned {shown}; it should return {expected}")


def as_items(value: Any) -> list[Any] | None:
    """The members of a list, a set, an array or the like."""
    listed = isinstance(value, Iterable) and not isinstance(value, str | Mapping | pd.DataFrame)
    return list(value) if listed and getattr(value, "shape", None) != () else None


def as_links(value: Any) -> pd.DataFrame | None:
    """A table with `source` and `target`, from one, or from pairs."""
    if not isinstance(value, pd.DataFrame):
        if (items := as_items(value)) is None:
            return None
        pairs = list(map(as_items, items))
        if any(pair is None or len(pair) != 2 for pair in pairs):
            return None
        value = pd.DataFrame(pairs, columns=["source", "target"])
    if not {"source", "target"} <= set(value.columns):
        return None
    return value.astype({"source": str, "target": str})


def as_number(value: Any) -> float | None:
    """A number of any kind, or None if it is something else."""
    if isinstance(value, str) or getattr(value, "shape", ()) != ():
        return None
    try:
        return int(value) if hasattr(value, "__index__") else float(value)
    except (TypeError, ValueError):
        return None
