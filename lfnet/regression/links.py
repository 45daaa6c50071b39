"""Describe a model's links and how well they explain each signal."""

from collections import defaultdict

import numpy as np
import pandas as pd

from lfnet.regression.model import LinearModel
from lfnet.series.series import Series

LINK_COLUMNS = ["source", "target", "strength", "lag"]


def link_table(model: LinearModel, sampled: Series) -> pd.DataFrame:
    """One row for each pair of agents that a filter joins, strongest first.

    `strength` is the standard deviation of what the link adds, as a share of the target's, so it
    has no units. `lag` is the delay of the largest tap, in the data's own samples.
    """
    agents, spreads = list(sampled.agents), _spreads(sampled)
    owners = np.empty(len(spreads), dtype=np.intp)
    for number, columns in enumerate(sampled.agents.values()):
        owners[columns] = number
    shares: dict[tuple[str, str], float] = defaultdict(float)
    peaks: dict[tuple[str, str], tuple[float, int]] = {}
    for equation in model.equations:
        target, terms = sampled.owners[equation.target], equation.regressors(sampled)
        sources = sorted(set(owners[equation.sources].tolist()) - {owners[equation.target]})
        if not sources:
            continue
        weights = (owners[equation.sources, None] == sources) * equation.coefficients[:, None]
        weights /= spreads[equation.target]
        added = weights.T @ terms.T
        added = added.compress(~np.isnan(added[0]), axis=1)
        variances = added.var(axis=1) / len(sampled.agents[target])
        sizes = np.abs(weights) * spreads[equation.sources, None]
        found = zip(sources, variances, sizes.max(0), equation.lags[sizes.argmax(0)], strict=True)
        for source, variance, size, lag in found:
            pair = agents[source], target
            shares[pair] += variance
            peaks[pair] = max(peaks.get(pair, (0.0, 0)), (size, int(lag)))
    rows = [
        (*pair, share**0.5, peaks[pair][1] * model.sampling.stride)
        for pair, share in shares.items()
    ]
    rows.sort(key=lambda row: (-row[2], row[0], row[1]))
    return pd.DataFrame(rows, columns=LINK_COLUMNS)


def explained_shares(model: LinearModel, sampled: Series) -> dict[str, float]:
    """For each agent with an equation, the share of its variance that the model explains."""
    spreads = _spreads(sampled)
    shares = defaultdict(list)
    for equation in model.equations:
        residual = sampled.values[:, equation.target] - equation.predict(sampled)
        residual = residual[~np.isnan(residual)] / spreads[equation.target]
        missed = residual @ residual / len(residual)
        shares[sampled.owners[equation.target]].append(1 - missed)
    return {agent: float(np.mean(parts)) for agent, parts in shares.items()}


def _spreads(series: Series) -> np.ndarray:
    spreads = np.nanstd(series.values, axis=0)
    return np.where(spreads > 0, spreads, 1.0)
