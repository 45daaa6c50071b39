"""`problem: network`: run a network method on a sample, and score it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lfnet.analysis.missing import tolerant
from lfnet.arrays import Floats
from lfnet.errors import InputError
from lfnet.experiments.found import Found
from lfnet.experiments.metrics import NETWORK_METRICS
from lfnet.experiments.studies import network_metrics as measure
from lfnet.experiments.studies.recovery import average_precision, f1_score, filter_error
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
    metrics = NETWORK_METRICS

    def check(self, method: NetworkMethod, problem: str) -> None:
        if method.stop:
            raise InputError("`stop` is for leader problems; network methods take `tol`")
        method.options()

    def check_data(self, method: NetworkMethod, sample: Sample) -> None:
        METHODS[method.heuristic].require(sample.series, method.options(sample.order))

    def prepare(
        self,
        method: NetworkMethod,
        sample: Sample,
        reference: Outcome | None,
        rng: np.random.Generator,
    ) -> Callable[[], NetworkEstimate]:
        fit = partial(estimate_network, options=method.options(sample.order))
        return partial(tolerant(fit, method.gaps) if method.gaps else fit, sample.series)

    def score(
        self,
        method: Method,
        sample: Sample,
        answer: NetworkEstimate,
        reference: Outcome | None,
    ) -> Outcome:
        found = Found.of(sample.series.agents, None, answer.edges, answer.filters, answer.scores)
        metrics = _recovery(found, sample) | {
            "pfe_percent": measure.fitting_error(answer, sample.series),
            "events": len(answer.events),
        }
        if "inputs" in sample.extras:
            metrics |= measure.event_metrics(answer.events, sample.extras["inputs"], sample.series)
        if sample.extras.get("teams"):
            metrics |= measure.team_metrics(answer.edges, sample.extras["teams"])
        return Outcome(metrics, answer.status, found, _details(sample, answer))

    def score_links(self, links: pd.DataFrame, sample: Sample) -> Outcome:
        """Judge bare links, which a column `strength` may rank."""
        scores = None
        if "strength" in links:
            scores = links.pivot(index="source", columns="target", values="strength")
        found = Found.of(sample.series.agents, None, links, scores=scores)
        metrics = _recovery(found, sample) | {"filter_error": None}
        return Outcome(metrics, found=found, details=_graphs(sample, links))


def _recovery(found: Found, sample: Sample) -> measure.Metrics:
    if sample.links is None:
        return {"links": len(found.edges)}
    links, true, truth = measure.pairs(found.edges), measure.pairs(sample.links), sample.truth()
    others = ~np.eye(len(found.signals), dtype=bool)
    scores, linked = found.scores.to_numpy()[others], truth.scores.to_numpy()[others] > 0
    return measure.link_metrics(links, true) | {
        "links": len(found.edges),
        "f1": f1_score(links, true),
        "aupr": average_precision(scores, linked),
        "filter_error": filter_error(found, truth),
    }


def _graphs(sample: Sample, edges: pd.DataFrame) -> dict[str, pd.DataFrame]:
    nodes, teams = list(sample.series.agents), sample.extras.get("teams", {})
    details = {
        "nodes": pd.DataFrame({"node": nodes, "team": [teams.get(node, "") for node in nodes]}),
        "edges": edges.round({"strength": 4}) if "strength" in edges else edges.assign(strength=1),
    }
    if sample.links is not None:
        weak = sample.extras.get("weak_links", sample.links[:0])
        truth = pd.concat([sample.links.assign(weak=False), weak.assign(weak=True)])
        if sample.filters is not None:
            norms = sample.filters.groupby(["source", "target"])["coefficient"].agg(np.linalg.norm)
            truth = truth.join(norms.rename("norm").round(4), on=["source", "target"])
        details["truth"] = truth.filter(["source", "target", "weak", "norm"])
    return details


def _details(sample: Sample, answer: NetworkEstimate) -> dict[str, pd.DataFrame]:
    """The tables that `network_pictures` draws from."""
    series, details = sample.series, _graphs(sample, answer.edges)
    details["levels"] = _levels(answer.inputs.to_numpy(), answer.inputs.index, series.names)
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
    """Each input's first and last sample, and those at which it changes.

    An input that jumps at over a quarter of its samples marks no events, and is left out.
    """
    marked = np.diff(inputs, axis=0, prepend=np.inf) != 0
    marked[-1] = True
    marked &= marked.sum(axis=0) <= max(40, len(inputs) / 4)
    columns, rows = np.nonzero(marked.T)
    levels = [float(f"{level:.6g}") for level in inputs[rows, columns]]
    return pd.DataFrame({"signal": np.array(names)[columns], "time": times[rows], "level": levels})
