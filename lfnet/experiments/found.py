"""Who drives whom, as a method found it or as it truly is: what is stored, and what metrics see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

Table: TypeAlias = pd.DataFrame | Mapping[str, Any]

_NEEDED = {"edges": ("source", "target"), "filters": ("source", "target", "lag", "coefficient")}


@dataclass(frozen=True, eq=False)
class Found:
    """The arguments of a metric. What is not known is empty.

    signals: the names of all signals, or of the agents where columns are grouped.
    columns: those of each table, as arrays, which are quicker to make and store than DataFrames.
    ranks: (sources, targets) a network method's scores, in the order of `signals`.
    """

    signals: list[str]
    leaders: list[str]
    columns: Mapping[str, Mapping[str, np.ndarray]] = field(repr=False)
    ranks: np.ndarray | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        signals: Iterable[str],
        leaders: Iterable[str] | None,
        edges: Table | None,
        filters: Table | None = None,
        scores: pd.DataFrame | None = None,
    ) -> Self:
        """Without `leaders`, they are the sources that are never targets."""
        names = list(signals)
        columns = {"edges": _arrays("edges", edges), "filters": _arrays("filters", filters)}
        if leaders is None:
            sources, targets = (set(columns["edges"][end].tolist()) for end in _NEEDED["edges"])
            leaders = sorted(sources - targets)
        ranks = (
            None if scores is None else scores.reindex(index=names, columns=names).to_numpy(float)
        )
        return cls(names, list(leaders), columns, ranks)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """`source` and `target`, and any numbers that come with them."""
        return pd.DataFrame(dict(self.columns["edges"]))

    @cached_property
    def filters(self) -> pd.DataFrame:
        """`source`, `target`, `lag` and `coefficient`."""
        return pd.DataFrame(dict(self.columns["filters"]))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Square, sources down the rows: the method's scores, or else 1 for each link."""
        if self.ranks is not None:
            return pd.DataFrame(self.ranks, self.signals, self.signals)
        index, linked = pd.Index(self.signals), np.zeros((len(self.signals),) * 2)
        rows, columns = (index.get_indexer(self.columns["edges"][end]) for end in _NEEDED["edges"])
        known = (rows >= 0) & (columns >= 0)
        linked[rows[known], columns[known]] = 1
        return pd.DataFrame(linked, index, index)

    def arrays(self) -> dict[str, np.ndarray]:
        """All of it, for `numpy.savez`."""
        names = {"signals": np.array(self.signals, str), "leaders": np.array(self.leaders, str)}
        tables = {
            name: np.rec.fromarrays(list(columns.values()), names=list(columns))  # type: ignore[call-overload]
            for name, columns in self.columns.items()
        }
        return names | tables | ({} if self.ranks is None else {"ranks": self.ranks})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        columns = {
            name: {key: arrays[name][key] for key in arrays[name].dtype.names or ()}
            for name in _NEEDED
        }
        return cls(
            arrays["signals"].tolist(), arrays["leaders"].tolist(), columns, arrays.get("ranks")
        )


def _arrays(name: str, table: Table | None) -> dict[str, np.ndarray]:
    """The names at both ends, and the columns that hold numbers."""
    table = {key: [] for key in _NEEDED[name]} if table is None else table
    ends = {end: np.asarray(table[end], object).astype(str) for end in _NEEDED["edges"]}
    others = {str(key): np.asarray(table[key]) for key in table if key not in ends}
    return ends | {
        key: values.astype(float) if values.dtype.kind == "O" else values
        for key, values in others.items()
        if values.dtype.kind in "biuf" or key in _NEEDED[name]
    }
