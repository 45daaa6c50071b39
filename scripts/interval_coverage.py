"""How often the 90% intervals of lags and forecasts hold the truth, on planted tables.

Prints the table of docs/analysis.md. The two default fits take turns.
"""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import lfnet

TABLES, ROWS, FITTED, STEPS = 100, 1000, 800, 6
KINDS = ("Gaussian", "Daily cycles", "Heavy tails")
SHAPES = ("a broad peak", "a delay between samples", "a whole delay")


def planted(kind: str, shape: str, seed: int) -> tuple[pd.DataFrame, float]:
    """Three autoregressions, of which `b` also responds to `a`, and the lag of that."""
    random = np.random.default_rng([seed, KINDS.index(kind), SHAPES.index(shape)])
    times = np.arange(ROWS + 100)
    shocks = random.standard_t(3 if kind == "Heavy tails" else 1000, (3, len(times)))
    values = lfilter([1], [1, -0.5], shocks)
    lag = random.uniform(6, 15) if shape == SHAPES[1] else float(random.integers(6, 15))
    if shape == SHAPES[0]:
        values[1] += lfilter(0.2 * np.exp(-(((times[:40] - lag) / 4) ** 2)), 1, values[0])
    else:
        values[1] += 0.7 * np.interp(times - lag, times, values[0])
    if kind == "Daily cycles":
        values += 3 * np.sin(2 * np.pi * (times / 24 + random.random((3, 1))))
    hours = pd.date_range("2024-01-01", periods=ROWS, freq="h")
    return pd.DataFrame(values.T[100:], hours, list("abc")), lag


def main() -> None:
    held: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for kind, shape, seed in ((k, s, n) for k in KINDS for s in SHAPES for n in range(TABLES)):
        table, lag = planted(kind, shape, seed)
        fit = (lfnet.fit_network if seed % 2 else lfnet.fit_leaders)(table[:FITTED])
        for name, pairs in (("edges", fit.edges), ("lead_lag", fit.lead_lag)):
            ends = pairs.iloc[:, :2].eq(["a", "b"]).all(axis=1)
            inside = (pairs["lag_lower"] <= lag) & (lag <= pairs["lag_upper"])
            held[f"`{name}`, {shape}"][kind].append((ends & inside).any())
        end = FITTED + seed
        ahead, truth = fit.forecast(table[:end], STEPS, intervals=True), table[end : end + STEPS]
        held["Forecasts"][kind] += [
            truth[n].between(ahead[f"{n}_lower"], ahead[f"{n}_upper"]).mean() for n in table
        ]
    print("| Interval |", " | ".join(KINDS), "|\n|" + "---|" * (1 + len(KINDS)))
    for row, cells in sorted(held.items()):
        print(f"| {row} |", " | ".join(f"{np.mean(cells[kind]):.2f}" for kind in KINDS), "|")


if __name__ == "__main__":
    main()
