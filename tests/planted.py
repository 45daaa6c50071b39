"""Small tables with a known answer."""

import numpy as np
import pandas as pd


def pair(rows=300, seed=0, names=("a", "b", "c")):
    """The second column is 0.8 times the first, two samples later. The others are noise."""
    values = np.random.default_rng(seed).normal(size=(rows + 2, len(names)))
    values[2:, 1] = 0.8 * values[:-2, 0] + 0.05 * values[2:, 1]
    dates = pd.date_range("2024-01-01", periods=rows, name="date")
    return pd.DataFrame(values[2:], dates, list(names))


def herd(rows=300, seed=0):
    """`x0` and `x1` lead `x2` to `x7`."""
    rng = np.random.default_rng(seed)
    leaders = rng.normal(size=(rows + 2, 2))
    taps = rng.uniform(0.4, 1, size=(2, 2, 6)) * rng.choice([-1, 1], size=(2, 2, 6))
    followers = leaders[1:-1] @ taps[0] + leaders[:-2] @ taps[1] + 0.2 * rng.normal(size=(rows, 6))
    return pd.DataFrame(np.hstack([leaders[2:], followers]), columns=[f"x{i}" for i in range(8)])


def links(edges):
    """An edge table as a set of (source, target, lag)."""
    return set(zip(edges["source"], edges["target"], edges["lag"], strict=True))
