"""Write docs/api.md from the docstrings of lfnet's public names."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import lfnet
from lfnet.api.fit import Fit
from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.regression.estimate import Estimate

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
FIRST = ["read_series", "fit_leaders", "fit_network", "load_fit", "relax"]
# Each class of results, and those whose docstrings describe its attributes.
RESULTS = {
    "Both kinds of fit": (Fit, Estimate),
    "`LeaderFit`": (lfnet.LeaderFit, LeaderEstimate),
    "`NetworkFit`": (lfnet.NetworkFit, NetworkEstimate),
}
_ITEM = re.compile(r"^([a-z_]+(?:, [a-z_]+)*): (.*(?:\n +\S.*)*)\n?", re.MULTILINE)


def reference() -> str:
    """The page's text."""
    parts = [
        "# API reference",
        "Generated from the docstrings by `python scripts/api_reference.py`.",
    ]
    others = [name for name in lfnet.__all__ if name not in FIRST and not name.endswith("Fit")]
    said: set[tuple[str, str]] = set()
    for name in FIRST:
        parts += _entry(name, getattr(lfnet, name), said)
    for title, classes in RESULTS.items():
        rows = [row for kind in reversed(classes) for row in _items(kind.__doc__)]
        parts += [
            f"## {title}",
            _table(["Member", "Meaning"], [*dict(rows).items(), *_members(classes[0])]),
        ]
    for name in others:
        parts += _entry(name, getattr(lfnet, name), said)
    return "\n\n".join(filter(None, parts)) + "\n"


def _entry(name: str, public: Any, said: set[tuple[str, str]]) -> list[str]:
    """A heading, the prose, and a table of the `name: meaning` lines not `said` before."""
    text, items = inspect.getdoc(public) or "", dict(_items(public.__doc__))
    failure = isinstance(public, type) and issubclass(public, Exception)
    parameters = {} if failure else inspect.signature(public).parameters
    shown = [
        _parameter(each)
        for key, each in parameters.items()
        if key not in items or each.default is each.empty
    ]
    call = f"({', '.join([*shown, *['...'] * (len(shown) < len(parameters))])})" * (not failure)
    rows = [
        (_parameter(parameters[key]) if key in parameters else key, meaning)
        for key, meaning in items.items()
    ]
    again = ", ".join(f"`{row[0].partition('=')[0]}`" for row in rows if row in said)
    table = _table(["Argument", "Meaning"], [row for row in rows if row not in said])
    said.update(rows)
    return [
        f"## `{name}{call}`",
        _ITEM.sub("", text).strip(),
        again and f"As above: {again}.",
        table,
    ]


def _members(kind: type) -> Iterator[tuple[str, str]]:
    for name, member in vars(kind).items():
        inherited = kind is not Fit and hasattr(Fit, name)
        if name.startswith("_") or inherited:
            continue
        if isinstance(member, property | cached_property):
            yield name, member.__doc__ or ""
        elif inspect.isfunction(member):
            signature = inspect.signature(member)
            bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
            yield f"{name}{inspect.Signature(bare[1:])}", member.__doc__ or ""


def _items(docstring: str | None) -> list[tuple[str, str]]:
    return _ITEM.findall(inspect.cleandoc(docstring or ""))


def _parameter(parameter: inspect.Parameter) -> str:
    return str(parameter.replace(annotation=parameter.empty))


def _table(header: list[str], rows: list[tuple[str, str]]) -> str:
    lines = [
        f"| `{name}` | {' '.join(meaning.replace('|', '&#124;').split())} |"
        for name, meaning in rows
    ]
    return "\n".join([f"| {' | '.join(header)} |", "|---|---|", *lines]) if rows else ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
