"""The default network fit."""

from dataclasses import replace

import numpy as np

from lfnet.core.estimate import Choice
from lfnet.network.assemble import DrivenEquation, assemble
from lfnet.network.auto.design import Design
from lfnet.network.auto.node import fit_node
from lfnet.network.options import NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.network.rules import link_rules
from lfnet.series.lagged import require_rows
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series


def fit_auto(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Search for each agent's links and jumps."""
    sampling = Sampling(options.stride or 1, series.names if options.difference else ())
    sampled = sampling.apply(series)
    required, allowed = link_rules(sampled, options)

    def nodes_at(order, escape):
        require_rows(np.flatnonzero(sampled.positions >= order), 8, order)
        design = Design.of(sampled, order)
        return design, [
            fit_node(design, agent, order, required[:, agent], allowed[:, agent], escape)
            for agent in range(len(required))
        ]

    order = options.order
    if order is None:
        longest = max(1, min(8, int(np.quantile(sampled.positions, 0.2))))
        design, nodes = nodes_at(longest, False)
        lags = design.regressors.lags
        order = max(int(lags[node.terms[node.terms[:, 0] >= 0, 2] - 1].max()) for node in nodes)
    design, nodes = nodes_at(max(order, 1), True)
    data, names = design.regressors, list(sampled.agents)
    driven, scores, strong = {}, np.zeros(required.shape), set()
    for agent, node in enumerate(nodes):
        links, steps = node.terms[node.terms[:, 0] >= 0], node.terms[node.terms[:, 0] < 0, 1]
        chosen = np.sort(np.concatenate([np.arange(first, stop) for _, first, stop in links]))
        jumps = np.sort(node.target.rows[steps - len(data.lags)])
        for column in sampled.agents[names[agent]]:
            driven[column] = DrivenEquation.fit(
                sampled, column, data.columns[chosen], data.lags[chosen], jumps
            )
        gains = node.gains[-1].max(axis=1)
        gains[links[:, 0]] = node.surplus[node.terms[:, 0] >= 0]
        scores[:, agent] = np.logaddexp(0, gains / 2)
        floor = 0.04 * len(node.target.rows) - node.target.prices[:, 0, 0]
        strong |= {(names[source], names[agent]) for source in np.flatnonzero(gains > floor)}
    np.fill_diagonal(scores, 0)
    estimate = assemble(
        sampled,
        [driven[column] for column in sorted(driven)],
        method="auto",
        status="converged",
        sampling=sampling,
        scores=scores,
        choices=[Choice("order", order, "given" if options.order else "the longest lag in use")],
    )
    edges = estimate.edges
    keep = np.array([pair in strong for pair in zip(edges.source, edges.target)], dtype=bool)
    return replace(estimate, edges=edges[keep].reset_index(drop=True), weak_links=edges[~keep])
