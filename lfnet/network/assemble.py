"""From each column's filters and input to the tables of a `NetworkEstimate`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints
from lfnet.network.result import NetworkEstimate
from lfnet.reading.prepare import run_labels
from lfnet.regression.estimate import Choice
from lfnet.regression.links import link_table
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.whitening import spreads_of
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series


@dataclass(frozen=True, eq=False)
class DrivenEquation:
    """One column as filters plus a piecewise constant input, (1), in the data's units.

    filters: an equation without an intercept.
    jumps: the rows, ascending, at which the input takes a new level.
    levels: one more than there are jumps.
    """

    filters: Equation
    jumps: Ints
    levels: Floats

    def input(self, rows: int) -> Floats:
        """(rows,): the level at each row."""
        return np.repeat(self.levels, np.diff(self.jumps, prepend=0, append=rows))


def assemble(
    sampled: Series,
    driven: Sequence[DrivenEquation],
    *,
    method: str,
    status: str,
    sampling: Sampling | None = None,
    model: LinearModel | None = None,
    scores: Floats | None = None,
    choices: Sequence[Choice] = (),
    notes: Sequence[str] = (),
) -> NetworkEstimate:
    """The estimate with every link in `edges` and every jump within a run in `events`.

    `driven` has one entry per column of `sampled`, the series after `sampling`. `scores` is
    (source agents, target agents), and defaults to the links' strengths.
    """
    equations = tuple(replace(part.filters, intercept=float(part.levels[-1])) for part in driven)
    model = replace(
        model or LinearModel(sampled.names, (), sampling or Sampling()), equations=equations
    )
    edges, sampled, whole = (
        link_table(model, sampled),
        sampled.columns(np.arange(len(driven))),
        sampled,
    )
    agents = list(sampled.agents)
    if scores is None:
        strengths = edges.pivot(index="source", columns="target", values="strength")
        scores = strengths.reindex(index=agents, columns=agents).to_numpy(float, na_value=0.0)
    inputs = np.column_stack([part.input(len(sampled.values)) for part in driven])
    events = _event_table(sampled, driven)
    return NetworkEstimate(
        method=method,
        model=model,
        edges=edges,
        explained=_explained(whole, driven, inputs),
        status=status,
        choices=tuple(choices),
        notes=tuple(notes),
        scores=pd.DataFrame(
            scores, pd.Index(agents, name="source"), pd.Index(agents, name="target")
        ),
        inputs=pd.DataFrame(inputs, sampled.times, list(sampled.names)),
        events=events,
        minor_events=events.iloc[:0],
        weak_links=edges.iloc[:0],
        same_time_links=edges.iloc[:0],
    )


def _event_table(sampled: Series, driven: Sequence[DrivenEquation]) -> pd.DataFrame:
    """In order of column, then row. A new level at the start of a run is not an event."""
    rows = np.concatenate([part.jumps for part in driven]).astype(np.intp)
    events = pd.DataFrame(
        {
            "signal": np.repeat(sampled.names, [len(part.jumps) for part in driven]),
            "time": sampled.times[rows],
            "jump": np.concatenate([np.diff(part.levels) for part in driven]),
        }
    )
    if sampled.runs.any():
        events["run"] = run_labels(sampled)[rows]
    return events[sampled.runs[rows] == sampled.runs[rows - 1]].reset_index(drop=True)


def _explained(
    sampled: Series, driven: Sequence[DrivenEquation], inputs: Floats
) -> dict[str, float]:
    predicted = np.column_stack([part.filters.predict(sampled) for part in driven]) + inputs
    table = sampled.by_column[: len(driven)]
    shares = 1 - np.nanmean(((table - predicted.T) / spreads_of(table)[:, None]) ** 2, axis=1)
    agents = sampled.columns(np.arange(len(driven))).agents
    return {agent: float(shares[columns].mean()) for agent, columns in agents.items()}
