"""The one exception for bad input, and the checks that every layer words alike."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """Bad input. The message is one line that names the place, the cause and the remedy."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = [str(item) for item in known]
    if nearest := get_close_matches(str(name), names, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?")
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    return InputError(f"unknown {kind} {name!r}; choose from {listed}")


def check_number(name: str, value: Any, least: float, *, whole: bool = False) -> None:
    """Refuse an option that is given (not None) but is not a number of `least` or more."""
    if value is None:
        return
    numeric = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (numeric and value >= least):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} of at least {least:g}, not {value!r}")
