"""Time the default fits on recordings, against white noise of the same shape and against --linear.

    python scripts/bench_defaults.py [habits] [growth] [public --data DATA]

DATA is as for `bench_peers.py`. Times are CPU seconds on one thread.
"""

from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from measuring import command_line, cpu_time, record
from threadpoolctl import threadpool_limits

import lfnet
from lfnet.experiments.studies.generators.habits import Habit, Habits

FITS = {"leaders": lfnet.fit_leaders, "network": lfnet.fit_network}


def seconds(fit, table, **options):
    """Of a fit up to its table of links."""
    return cpu_time(lambda: fit(table, **options).edges, repeats=3)[0]


def compared(name, table, rng):
    white = rng.standard_normal(table.drop(columns="run", errors="ignore").shape)
    for model, fit in FITS.items():
        timed = partial(seconds, fit)
        yield {
            "set": name,
            "model": model,
            "seconds": timed(table),
            "linear_seconds": timed(table, nonlinear=False),
            "white_seconds": timed(white),
        }


def generated(rng, **settings):
    series = Habits(**settings).generate(rng, "network", None).series
    return pd.DataFrame(series.values, series.times)


def habit_rows(arguments, rng):
    for habit in get_args(Habit):
        yield from compared(habit, generated(rng, habit=habit), rng)


def growth_rows(arguments, rng):
    for habit in "plain", "daily_cycles", "showers", "trends":
        short, long = (generated(rng, habit=habit, samples=rows) for rows in (5_000, 50_000))
        for model, fit in FITS.items():
            times = {"seconds": seconds(fit, short), "tenfold_seconds": seconds(fit, long)}
            yield {"set": habit, "model": model} | times


def public_rows(arguments, rng):
    for file in sorted(arguments.data.glob("*/series.csv")):
        yield from compared(file.parent.name, lfnet.read_series(file), rng)


PARTS = {"habits": habit_rows, "growth": growth_rows, "public": public_rows}


def main():
    parser = command_line(__doc__, PARTS)
    parser.add_argument("--data", type=Path, help="without it, the public sets are left out")
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    lfnet.fit_network(generated(rng))  # compile, or load from the cache
    for part in arguments.parts:
        if part != "public" or arguments.data:
            record(f"defaults_{part}", PARTS[part](arguments, rng), arguments.out)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
