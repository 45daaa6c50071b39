"""Declare a table of a result once. It is then an attribute, a CSV file, saved, and a section."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

View = Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True)
class Output:
    """How a table is given out.

    title, guide: of its section in the summary and the report. Without a title it has none.
    file: the stem of its CSV file, if that is not the attribute's name.
    shown, written: from the table to what the section shows, and to what the file holds.
    """

    title: str = ""
    guide: str = ""
    file: str = ""
    shown: View = pd.DataFrame
    written: View = pd.DataFrame


def table(title: str = "", guide: str = "", *, columns: Sequence[str] = (), **more: Any) -> Any:
    """A dataclass field for a table. It defaults to an empty one with `columns`, or to None."""
    output = {"output": Output(title, guide, **more)}
    if not columns:
        return field(default=None, metadata=output)
    return field(default_factory=lambda: pd.DataFrame(columns=list(columns)), metadata=output)


def derived(title: str = "", guide: str = "", **more: Any) -> Callable[[Any], Any]:
    """Likewise for a method that computes a table from the fields. It becomes a property."""

    def decorate(method: Any) -> property:
        method.output = Output(title, guide, **more)
        return property(method)

    return decorate


def outputs(kind: type) -> dict[str, Output]:
    """The tables of a class of results, by attribute."""
    members = (member for base in reversed(kind.__mro__) for member in vars(base).items())
    getters = {name: getattr(member, "fget", None) for name, member in members}
    found = {name: getattr(getter, "output", None) for name, getter in getters.items()}
    found |= {each.name: each.metadata.get("output") for each in fields(kind)}
    return {name: output for name, output in found.items() if output}


def files(result: Any) -> Iterator[tuple[str, pd.DataFrame]]:
    """The stem and the content of each CSV file of a result."""
    for name, output in outputs(type(result)).items():
        if (content := getattr(result, name)) is not None:
            yield output.file or name, output.written(content)


def with_times(content: pd.DataFrame) -> pd.DataFrame:
    """The table with its time index as the first column."""
    return content.rename_axis(content.index.name or "time").reset_index(allow_duplicates=True)
