"""`problem: network`: run a network method on a sample, and score it."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lfnet.analysis.missing import tolerant
from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.studies import network_metrics as measure
from lfnet.experiments.study import Method, Outcome, Sample, Study
from lfnet.network.fit import estimate_network
from lfnet.network.options import METHODS, SOLVERS, NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.settings import with_options

# Simulated signals are kept for pictures up to this size. Recorded ones never are.
_MOST_CELLS_KEPT = 1000

_Keys: Any = with_options(Method, NetworkOptions, "method", "groups")


class NetworkMethod(_Keys):
    """The options of `fit_network`. Without `order`, all but `auto` get the generator's."""

    def options(self, true_order: int | None = None) -> NetworkOptions:
        given = self.model_dump(exclude={"heuristic", "label", "stop"}, exclude_none=True)
        told = {} if self.heuristic == "auto" else {"order": true_order}
        return NetworkOptions(method=self.heuristic, **told | given)


class NetworkStudy(Study):
    method = NetworkMethod
    heuristics = METHODS
    solvers = SOLVERS
    metrics: ClassVar = {
        "exact": "Share of exact graphs",
        "ppv": "PPV",
        "sensitivity": "Sensitivity",
        "ppv_undirected": "PPV, undirected",
        "sensitivity_undirected": "Sensitivity, undirected",
        "pfe_percent": "PFE (%)",
        "links": "Links",
        "false_links": "False links",
        "events": "Events",
        "event_ppv": "PPV of events",
        "event_sensitivity": "Sensitivity to events",
        "across_teams": "Share of strength across teams",
        "links_across_teams": "Links across teams",
    }

    def check(self, method: NetworkMethod, problem: str) -> None:
        if method.stop:
            raise InputError("`stop` is for leader problems; network methods take `tol`")
        method.options()

    def check_data(self, method: NetworkMethod, sample: Sample) -> None:
        METHODS[method.heuristic].require(sample.series, method.options(sample.order))

    def run(
        self, method: NetworkMethod, sample: Sample, reference: Outcome | None
    ) -> NetworkEstimate:
        fit = partial(estimate_network, options=method.options(sample.order))
        return (tolerant(fit, method.gaps) if method.gaps else fit)(sample.series)

    def score(
        self,
        method: NetworkMethod,
        sample: Sample,
        answer: NetworkEstimate,
        reference: Outcome | None,
    ) -> Outcome:
        metrics: measure.Metrics = {
            "pfe_percent": measure.fitting_error(answer, sample.series),
            "links": len(answer.edges),
            "events": len(answer.events),
        }
        if sample.links is not None:
            metrics |= measure.link_metrics(*map(measure.pairs, (answer.edges, sample.links)))
        if "inputs" in sample.extras:
            metrics |= measure.event_metrics(answer.events, sample.extras["inputs"], sample.series)
        if sample.extras.get("teams"):
            metrics |= measure.team_metrics(answer.edges, sample.extras["teams"])
        return Outcome(metrics, answer.status, details=_details(sample, answer))


def _details(sample: Sample, answer: NetworkEstimate) -> dict[str, pd.DataFrame]:
    """The tables that `network_pictures` draws from."""
    series, nodes = sample.series, list(sample.series.agents)
    teams = sample.extras.get("teams", {})
    details = {
        "nodes": pd.DataFrame({"node": nodes, "team": [teams.get(node, "") for node in nodes]}),
        "edges": answer.edges.round({"strength": 4}),
        "levels": _levels(answer.inputs.to_numpy(), answer.inputs.index, series.names),
    }
    if sample.links is not None:
        weak = sample.extras.get("weak_links", sample.links[:0])
        truth = pd.concat([sample.links.assign(weak=False), weak.assign(weak=True)])
        details["truth"] = truth[["source", "target", "weak"]]
    if "inputs" in sample.extras and series.values.size <= _MOST_CELLS_KEPT:
        details["signals"] = pd.DataFrame(
            {
                "signal": np.repeat(series.names, len(series.times)),
                "time": np.tile(series.times, len(series.names)),
                "value": series.values.T.ravel().round(4),
                "input": sample.extras["inputs"].T.ravel().round(4),
            }
        )
    return details


def _levels(inputs: Floats, times: pd.Index, names: tuple[str, ...]) -> pd.DataFrame:
    """Each input's first and last sample, and those at which it changes."""
    marked = np.diff(inputs, axis=0, prepend=np.inf) != 0
    marked[-1] = True
    columns, rows = np.nonzero(marked.T)
    levels = [float(f"{level:.6g}") for level in inputs[rows, columns]]
    return pd.DataFrame({"signal": np.array(names)[columns], "time": times[rows], "level": levels})
