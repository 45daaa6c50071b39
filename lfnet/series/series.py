"""The checked, numeric form of a table that every method works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints, Mask
from lfnet.errors import unknown
from lfnet.series.ticks import ticks


@dataclass(frozen=True, eq=False)
class Series:
    """Signals sampled together, with time down the rows.

    values: (rows, columns), NaN where a cell is empty.
    names: one per column.
    times: each row's label in the user's own terms (dates, seconds or row numbers).
    runs: (rows,) the recording that each row belongs to, numbered from 0.
    segments: (rows,) rises at each new run and after each skipped stretch of time. Rows of one
        segment are consecutive samples, and no lag reaches across two.
    owners: the agent that each column belongs to. An ungrouped column is its own agent.
    notes: what was left out or repaired on the way here, as sentences for the user.
    run_names: the user's label for each run, if the data had any.
    guessed: (rows, columns) the cells that were empty and have been filled, if any were.
    """

    values: Floats
    names: tuple[str, ...]
    times: pd.Index
    runs: Ints
    segments: Ints
    owners: tuple[str, ...]
    notes: tuple[str, ...] = ()
    run_names: tuple[object, ...] = ()
    guessed: Mask | None = None

    @classmethod
    def of(cls, values: Floats, names: tuple[str, ...] | None = None) -> Self:
        """One unbroken recording, taken as it is. Columns are named 0, 1, ... by default."""
        rows, columns = values.shape
        names = names or tuple(map(str, range(columns)))
        one_run = np.zeros(rows, dtype=np.intp)
        return cls(values, names, pd.RangeIndex(rows), one_run, one_run, names)

    @cached_property
    def agents(self) -> dict[str, list[int]]:
        """The columns of each agent, in order of first appearance. Agents are the graph's nodes."""
        agents: dict[str, list[int]] = {}
        for column, owner in enumerate(self.owners):
            agents.setdefault(owner, []).append(column)
        return agents

    @cached_property
    def by_column(self) -> Floats:
        """(columns, rows): a copy in which each column is quick to read."""
        return np.ascontiguousarray(self.values.T)

    @cached_property
    def ticks(self) -> Floats:
        """(rows,): the time of each row as a number."""
        return ticks(self.times, self.runs)

    def agent_number(self, name: object) -> int:
        """The position in `agents` of a name that the user gave."""
        agents = list(dict.fromkeys(self.owners))
        if str(name) not in agents:
            raise unknown("signal", name, agents)
        return agents.index(str(name))

    def columns(self, chosen: Ints) -> Self:
        """The given columns, in this order."""
        if np.array_equal(chosen, range(len(self.names))):
            return self
        return replace(
            self,
            values=self.values[:, chosen],
            names=tuple(self.names[column] for column in chosen),
            owners=tuple(self.owners[column] for column in chosen),
            guessed=None if self.guessed is None else self.guessed[:, chosen],
        )

    def take(self, rows: Ints) -> Self:
        """The given rows, with a new segment wherever they are not consecutive."""
        joins = (np.diff(rows) != 1) | (np.diff(self.segments[rows]) != 0)
        segments = np.concatenate([[0], np.cumsum(joins)])[: len(rows)]
        return replace(
            self,
            values=self.values[rows],
            times=self.times[rows],
            runs=self.runs[rows],
            segments=segments,
            guessed=None if self.guessed is None else self.guessed[rows],
        )

    @cached_property
    def positions(self) -> Ints:
        """(rows,) how many rows of its own segment come before each row."""
        return np.arange(len(self.segments)) - np.searchsorted(self.segments, self.segments)


def emptied(series: Series, stretches: Sequence[tuple[int, int, int]]) -> Series:
    """The series with these stretches, each (column, first row, stop), made empty."""
    if not stretches:
        return series
    values = series.values.copy()
    for column, first, stop in stretches:
        values[first:stop, column] = np.nan
    return replace(series, values=values)
