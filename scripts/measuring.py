"""What the measuring scripts share: their command line, their clocks and their output."""

import argparse
import json
import os
import tempfile
import time
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from lfnet.experiments.results.folder import hardware, versions


def command_line(doc, parts):
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--out", type=Path, default=Path("results/benchmarks"))
    parser.add_argument("--seed", type=int, default=7000)
    return parser


def record(name, rows, folder):
    """Print the rows as they come, and save them as NAME.csv beside the machine's description."""
    kept = []
    for row in rows:
        print(*(f"{v:.3g}" if isinstance(v, float) else v for v in row.values()), flush=True)
        kept.append(row)
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(kept).to_csv(folder / f"{name}.csv", index=False, float_format="%.4g")
    machine = {"date": str(date.today()), "hardware": hardware(), "versions": versions()}
    (folder / "machine.json").write_text(json.dumps(machine, indent=1) + "\n")


def cpu_time(function, repeats=1):
    """The median CPU seconds of a call, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = function()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), result


class Cost(NamedTuple):
    """What a process took with its children. The peak of memory is sampled."""

    wall_seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run_process(command, limit=np.inf, **settings):
    """The numbers are NaN if it is stopped at `limit` CPU seconds, or refused as too large."""
    with tempfile.TemporaryFile("w+") as output:
        start, before, peak = time.perf_counter(), _children_seconds(), 0
        process = psutil.Popen(map(str, command), stdout=output, stderr=output, **settings)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                if sum(process.cpu_times()[:2]) > limit:
                    for each in family:
                        each.kill()
            with suppress(psutil.TimeoutExpired):
                process.wait(0.05)
        seconds = time.perf_counter() - start, _children_seconds() - before
        output.seek(0)
        text = output.read()
    if seconds[1] > limit or "the limit is" in text:
        return Cost(np.nan, np.nan, np.nan, "")
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{text}")
    return Cost(*seconds, peak / 1e6, text)


def _children_seconds():
    times = os.times()
    return times.children_user + times.children_system
