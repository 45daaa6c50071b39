"""Measure the false alarms of the bootstrap and of filling, and how well windows date a change.

python scripts/bench_analyses.py [bootstrap] [filling] [windows]
"""

import numpy as np
from measuring import command_line, record

import lfnet
from lfnet.experiments.studies.generators.scenarios import Scenario

TRIALS = 100


def independent(rng, trial, signals):
    scenario = Scenario(kind="random_walks" if trial % 2 else "independent", signals=signals)
    return scenario.generate(rng, "shared", None).series.values


def bootstrap_rows(rng):
    for trial in range(TRIALS):
        signals = (5, 10, 30)[trial % 3]
        fit = lfnet.fit_leaders(independent(rng, trial, signals)).with_bootstrap(30)
        highest = max(fit.confidence.leaders["frequency"], default=0.0)
        yield {"trial": trial, "signals": signals, "highest_frequency": highest}


def filling_rows(rng):
    for trial in range(TRIALS):
        full = independent(rng, trial, signals=10)
        gappy = np.where(rng.random(full.shape) < 0.3, np.nan, full)
        yield {
            "trial": trial,
            "leaders": len(lfnet.fit_leaders(gappy).leaders),
            "links": len(lfnet.fit_network(gappy).edges),
            "links_without_gaps": len(lfnet.fit_network(full).edges),
        }


def window_rows(rng):
    """Two halves of 300 samples. The second's columns are turned, so that another one leads."""
    for trial in range(TRIALS):
        halves = [Scenario(signals=10, leaders=1).generate(rng, "shared", None) for _ in range(2)]
        first, second = (half.series.agent_number(half.leaders[0]) for half in halves)
        after = (first + 1) % 10
        turned = np.roll(halves[1].series.values, after - second, axis=1)
        fit = lfnet.fit_leaders(np.vstack([halves[0].series.values, turned]))
        changes = fit.with_windows(100).timeline.changes
        right = changes[["before", "after"]].to_numpy().tolist() == [[str(first), str(after)]]
        yield {"trial": trial, "error": abs(changes["time"].item() - 300) if right else np.nan}


PARTS = {"bootstrap": bootstrap_rows, "filling": filling_rows, "windows": window_rows}

if __name__ == "__main__":
    arguments = command_line(__doc__, PARTS).parse_args()
    for part in arguments.parts:
        rows = PARTS[part](np.random.default_rng(arguments.seed))
        record(f"analyses_{part}", rows, arguments.out)
