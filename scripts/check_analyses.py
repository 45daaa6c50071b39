"""Measure the false alarms of the bootstrap and of filling, and how well windows date a change."""

from dataclasses import replace
from functools import partial

import numpy as np

from lfnet.analysis.bootstrap import bootstrap
from lfnet.analysis.missing import fit_with_gaps
from lfnet.analysis.windows import sliding_windows
from lfnet.experiments.generators.scenarios import Scenario
from lfnet.experiments.study import Sample
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.options import LeaderOptions
from lfnet.network.fit import estimate_network
from lfnet.network.options import NetworkOptions
from lfnet.series.series import Series

TRIALS = 60
leaders = partial(estimate_leaders, options=LeaderOptions())
network = partial(estimate_network, options=NetworkOptions())


def independent(rng: np.random.Generator, trial: int, signals: int) -> Series:
    scenario = Scenario(kind="random_walks" if trial % 2 else "independent", signals=signals)
    return scenario.generate(rng, "shared", None).series


def check_bootstrap(rng: np.random.Generator) -> None:
    highest = []
    for trial in range(TRIALS):
        series = independent(rng, trial, signals=(5, 10, 30)[trial % 3])
        frequencies = bootstrap(series, leaders, leaders(series), 20).leaders["frequency"]
        highest.append(max(frequencies, default=0.0))
    print(f"Bootstrap: highest leader frequency in {TRIALS} independent tables: {max(highest):.2f}")


def check_filling(rng: np.random.Generator) -> None:
    counts = np.zeros(3, dtype=int)
    for trial in range(TRIALS):
        full = independent(rng, trial, signals=10)
        empty = rng.random(full.values.shape) < 0.3
        gappy = replace(full, values=np.where(empty, np.nan, full.values))
        counts += (
            len(fit_with_gaps(gappy, leaders).estimate.leaders),
            len(fit_with_gaps(gappy, network).estimate.edges),
            len(network(full).edges),
        )
    print(
        f"Filling 30% of {TRIALS} independent tables: {counts[0]} leaders and {counts[1]} links; "
        f"{counts[2]} links with no cell empty"
    )


def check_windows(rng: np.random.Generator) -> None:
    def half() -> Sample:
        return Scenario(signals=10, leaders=1).generate(rng, "shared", None)

    errors = []
    while len(errors) < TRIALS:
        first, second = half(), half()
        if first.leaders != second.leaders:
            series = Series.of(np.vstack([first.series.values, second.series.values]))
            changes = sliding_windows(series, leaders, 100).changes
            right = [[*changes["before"]], [*changes["after"]]] == [first.leaders, second.leaders]
            errors.append(abs(changes["time"].item() - 300) if right else np.inf)
    dated = [error for error in errors if error <= 100]
    print(
        f"Windows: the one change is found in {len(dated)} of {TRIALS} tables, "
        f"at most {max(dated)} samples off"
    )


if __name__ == "__main__":
    for number, check in enumerate((check_bootstrap, check_filling, check_windows)):
        check(np.random.default_rng([1, number]))
