"""Describe a model's links and how well they explain each signal."""

from collections import defaultdict

import numpy as np
import pandas as pd

from lfnet.regression.model import LinearModel
from lfnet.regression.whitening import spreads_of
from lfnet.series.series import Series

LINK_COLUMNS = ["source", "target", "strength", "lag", "shape"]


def link_table(model: LinearModel, sampled: Series) -> pd.DataFrame:
    """One row for each pair of agents that a filter joins, strongest first.

    `strength` is the standard deviation of what the link adds, as a share of the target's, so it
    has no units. `lag` is the delay of the largest tap, in the data's own samples.
    """
    spreads = spreads_of(sampled.by_column)
    shares: dict[tuple[str, str], float] = defaultdict(float)
    peaks: dict[tuple[str, str], tuple[float, int]] = {}
    curved = set()
    for equation in model.equations:
        target = sampled.owners[equation.target]
        reads = [
            [tap] for tap in zip(equation.sources.tolist(), equation.lags.tolist(), strict=True)
        ]
        reads += [
            [(f.source, f.lag) for f in getattr(term, "factors", ())] for term in equation.terms
        ]
        places: dict[str, dict[int, int]] = defaultdict(dict)
        for place, taps in enumerate(reads):
            for column, lag in taps:
                if sampled.owners[column] != target and column not in model.controls:
                    places[sampled.owners[column]][place] = lag
        if not places:
            continue
        weights = np.append(equation.coefficients, equation.weights) / spreads[equation.target]
        parts = equation.regressors(sampled).T * weights[:, None]
        parts = parts.compress(~np.isnan(parts.sum(axis=0)), axis=1)
        for source, lags in places.items():
            pair = source, target
            by_lag: dict[int, float] = defaultdict(float)
            for place, lag in lags.items():
                by_lag[lag] += parts[place]
            shares[pair] += np.var(sum(by_lag.values())) / len(sampled.agents[target])
            peak = max((float(np.var(part)), lag) for lag, part in by_lag.items())
            peaks[pair] = max(peaks.get(pair, peak), peak)
            if max(lags) >= len(equation.lags):
                curved.add(pair)
    rows = [
        (
            *pair,
            share**0.5,
            peaks[pair][1] * model.sampling.stride,
            "nonlinear" if pair in curved else "linear",
        )
        for pair, share in shares.items()
    ]
    rows.sort(key=lambda row: (-row[2], row[0], row[1]))
    return pd.DataFrame(rows, columns=LINK_COLUMNS)


def explained_shares(model: LinearModel, sampled: Series) -> dict[str, float]:
    """For each agent with an equation, the share of its variance that the model explains."""
    spreads = spreads_of(sampled.by_column)
    shares = defaultdict(list)
    for equation in model.equations:
        residual = sampled.values[:, equation.target] - equation.predict(sampled)
        residual = residual[~np.isnan(residual)] / spreads[equation.target]
        missed = residual @ residual / len(residual)
        shares[sampled.owners[equation.target]].append(1 - missed)
    return {agent: float(np.mean(parts)) for agent, parts in shares.items()}
