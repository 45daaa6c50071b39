"""The default network fit: the paper's model (1), with Gaussian noise and nothing to tune."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Mask
from lfnet.errors import InputError
from lfnet.network.assemble import assemble
from lfnet.network.auto.design import Design
from lfnet.network.auto.equations import Equations
from lfnet.network.auto.order import fit_at_best_order, fit_at_order, longest_order
from lfnet.network.auto.prices import MOST_REGRESSORS, Prices
from lfnet.network.auto.same_time import SameTime
from lfnet.network.auto.scores import link_evidence
from lfnet.network.auto.search import FEWEST_ROWS, NodeTerms
from lfnet.network.auto.weak import weak_sources
from lfnet.network.options import NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.network.rules import link_rules
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.estimate import Choice
from lfnet.regression.signals import Signals
from lfnet.series.lagged import require_rows
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series


def fit_auto(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Search for every agent's links and jumps, and then for links within one sample."""
    if options.order == 0 and options.required:
        raise InputError("a required link has a delay, so it needs an order of at least 1")
    sampling = Sampling(options.stride or 1, series.names if options.difference else ())
    sampled = sampling.apply(series)
    require_rows(np.flatnonzero(sampled.positions), FEWEST_ROWS, 1)
    signals = Signals.of(sampling.apply(bridged(series)))
    prices = Prices.of(sampled, signals, *link_rules(sampled, options))
    if options.order is None:
        design, nodes = fit_at_best_order(sampled, signals, prices)
    else:
        design, nodes = fit_at_order(sampled, signals, prices, options.order)
    solution = Equations.of(design, nodes)
    same_time = SameTime.of(solution.residuals, sampled)

    estimate = assemble(
        sampled,
        solution.equations,
        method="auto",
        status="converged" if all(node.settled for node in nodes) else "iteration_limit",
        sampling=sampling,
        scores=_scores(link_evidence(design, nodes), same_time, prices, options),
        choices=_choices(options, design),
        notes=_notes(options, design, nodes),
    )
    edges, weak = _split(
        estimate.edges, _weak_links(estimate.edges, design, nodes, same_time.plain)
    )
    events, minor = _split(estimate.events, _minor_events(solution, sampled))
    together = same_time.table(list(sampled.agents))
    if options.same_time:
        edges = _joined(edges, together, options)
    return replace(
        estimate,
        edges=edges,
        weak_links=weak,
        events=events,
        minor_events=minor,
        same_time_links=together,
    )


def _scores(
    evidence: Floats, same_time: SameTime, prices: Prices, options: NetworkOptions
) -> Floats:
    """Minus the log of the chance that there is no link: 0 if forbidden, the most if required."""
    if options.same_time:
        evidence = np.where(prices.allowed, np.maximum(evidence, same_time.evidence), -np.inf)
    scores = np.logaddexp(0, evidence / 2)
    scores[prices.required] = scores[~prices.required].max() + 1
    return scores


def _split(table: pd.DataFrame, small: Mask) -> tuple[pd.DataFrame, pd.DataFrame]:
    return table[~small].reset_index(drop=True), table[small].reset_index(drop=True)


def _weak_links(
    edges: pd.DataFrame, design: Design, nodes: list[NodeTerms], together: Floats
) -> Mask:
    names = list(design.series.agents)
    weak = {
        (names[source], name)
        for name, node, companions in zip(names, nodes, together, strict=True)
        for source in weak_sources(design, node, companions)
    }
    pairs = zip(edges["source"].tolist(), edges["target"].tolist(), strict=True)
    return np.array([pair in weak for pair in pairs], dtype=bool)


def _minor_events(solution: Equations, sampled: Series) -> Mask:
    """In the order of the table of events, which leaves out a new level at the start of a run."""
    rows = np.concatenate([equation.jumps for equation in solution.equations])
    return np.concatenate(solution.minor)[sampled.runs[rows] == sampled.runs[rows - 1]]


def _joined(edges: pd.DataFrame, together: pd.DataFrame, options: NetworkOptions) -> pd.DataFrame:
    """`edges` with each same-sample link in both directions, unless forbidden or already there."""
    links = {(link.source, link.target): link for link in edges.itertuples(index=False)}
    forbidden = {(str(source), str(target)) for source, target in options.forbidden}
    for link in together.itertuples(index=False):
        for pair in {(link.source, link.target), (link.target, link.source)} - forbidden:
            links.setdefault(pair, (*pair, link.strength, link.lag))
    rows = sorted(map(tuple, links.values()), key=lambda row: (-row[2], row[:2]))
    return pd.DataFrame(rows, columns=edges.columns)


def _choices(options: NetworkOptions, design: Design) -> list[Choice]:
    reason = "longer delays add nothing of weight" if options.order is None else "given"
    given = {"stride": options.stride, "difference": options.difference}
    return [
        Choice("order", design.order, reason),
        *(Choice(name, value) for name, value in given.items() if value is not None),
    ]


def _notes(options: NetworkOptions, design: Design, nodes: list[NodeTerms]) -> list[str]:
    notes = [
        f"{name!r} reached the limit of {MOST_REGRESSORS} coefficients and jumps, so its smallest "
        "links and jumps may be missing."
        for name, node in zip(design.series.agents, nodes, strict=True)
        if len(node.pivots) >= MOST_REGRESSORS
    ]
    if options.order is None and design.order == longest_order(design.signals):
        notes.append(
            f"The filters reach {design.order} lags, the most that is tried. For longer delays, "
            "give a higher order or a stride."
        )
    return notes
