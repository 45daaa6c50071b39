"""Plugins for the runner's tests: instant methods that can be told to misbehave."""

import ctypes
import os
import signal
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info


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
            ctypes.PyDLL(None).sleep(600)  # holds the GIL, as compiled code may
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
