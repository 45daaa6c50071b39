"""Plugins for the runner's tests: instant methods that can be told to misbehave."""

import os
import signal
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from lfnet import Ball, fit_network
from lfnet.experiments.study import Sample


def noise(rng, samples=8, scale=1.0):
    """The first cell is the trial's number, which the seed sequence ends with."""
    table = pd.DataFrame(scale * rng.normal(size=(samples, 3)), columns=["trial", "a", "b"])
    table.loc[0, "trial"] = rng.bit_generator.seed_seq.entropy[-1]
    return table, [("a", "b")]


def mean(table, column="a", log=None, pause=0.0):
    if pause:
        time.sleep(pause)
    if log:
        with Path(log).open("a") as file:
            print(column, table[column].iloc[1], os.getpid(), file=file)
    return {"mean": table[column].mean()}


def unreliable(table, fault, trials, while_exists):
    if table["trial"].iloc[0] in trials and Path(while_exists).exists():
        if fault == "raise":
            raise ArithmeticError(f"trial {table['trial'].iloc[0]:.0f} went wrong")
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "exit":
            os._exit(3)
        if fault == "hang":
            sum(range(10**15))  # holds the GIL, as compiled code may
    return mean(table)


def vandal(table):
    print("this must not reach standard output")
    table.iloc[:, :] = 0.0
    return {"draw": np.random.rand()}  # noqa: NPY002


def threads(table):
    return {"threads": max(library["num_threads"] for library in threadpool_info())}


def from_module(table, folder, module):
    sys.path.append(folder)
    return import_module(module).metrics()


def first_signal(table, max_leaders):
    return ["a"] * max_leaders


def all_links(table):
    return [("a", "b"), ("b", "a")]


def answer(table, value):
    return value


def logged_leaders(table, log):
    with Path(log).open("a") as file:
        print("leaders", table.iloc[1, 1], os.getpid(), file=file)
    return list(table.columns[:2])


def draw(table, rng):
    return {"draw": rng.normal(), "first": table.iloc[0, 1]}


def whole_fit(table):
    return fit_network(table)


def cleanliness(table):
    values = table.to_numpy()
    return {"empty": np.isnan(values).sum(), "columns": values.shape[1]}


def pair(rng, own_domain=False):
    a, c, noise = rng.normal(size=(3, 40))
    table = pd.DataFrame({"a": a, "c": c, "b": 2 * np.r_[0, a[:-1]] + 0.01 * noise})
    filters = pd.DataFrame({"source": ["a"], "target": "b", "lag": 1, "coefficient": 2.0})
    domain = Ball(0, 3) if own_domain else None
    return Sample(series=table, links=[("a", "b")], order=1, filters=filters, domain=domain)


def frank_wolfe(problem):
    filters = problem.start
    while True:
        yield filters
        step = problem.vertex(problem.gradient(filters)) - filters
        residual = problem.residual(filters)
        change = problem.residual(filters + step) - residual
        filters = filters + step * min(-np.vdot(residual, change) / np.vdot(change, change), 1)


def cheat(problem):
    return problem.start + 10


def found_count(found, truth):
    """Leaders found."""
    return len(found.leaders)


def largest_tap(found, truth):
    assert {"source", "target"} <= set(found.edges) & set(truth.edges) & set(truth.filters)
    return found.filters["coefficient"].abs().max()


def wordy(found, truth):
    return "good"


def fatal(found, truth):
    os._exit(3)
