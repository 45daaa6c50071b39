"""The runner's cost for each trial, its memory on a long sweep, and its gain from a second worker.

    python scripts/bench_runner.py [overhead] [scaling]

Scaling needs two idle cores. Every run is the `lfnet` command itself, start-up included.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

IDLE_PLUGIN = """
import numpy as np
from lfnet.experiments.study import Sample
from lfnet.series.series import Series

_SAMPLE = Sample(series=Series.of(np.eye(2)))

def same_data(rng):
    return _SAMPLE

def idle(table):
    return {"value": 1.0}
"""
IDLE_SPEC = """
problem: network
data: {generator: same_data}
methods: [{heuristic: idle}]
"""
WORKING_SPEC = """
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2}
domain: {type: ball, radius: 0.5}
methods: [{heuristic: one_shot}, {heuristic: iterative_rounding}, {heuristic: rollout}]
sweep: {domain.radius: [0.25, 0.5]}
"""


def sweep(spec: str, trials: int, jobs: int) -> tuple[float, float]:
    """The wall seconds of a sweep in a new folder, and the peak megabytes of all its processes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "spec.yaml").write_text(spec)
        Path(folder, "idle.py").write_text(IDLE_PLUGIN)
        command = [sys.executable, "-m", "lfnet", "sweep", "spec.yaml", "--plugin=idle.py"]
        command += [f"--trials={trials}", f"--jobs={jobs}"]
        start, peak = time.perf_counter(), 0
        run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [run, *run.children()]))
            time.sleep(0.1)
        if run.returncode:
            sys.exit(run.stderr.read().decode())
        return time.perf_counter() - start, peak / 1e6


def overhead(most: int) -> None:
    print("Trials of a method that does nothing, on one worker")
    print(f"{'trials':>8} {'seconds':>8} {'ms each':>8} {'peak MB':>8}")
    for trials in (most // 100, most // 10, most):
        seconds, peak = sweep(IDLE_SPEC, trials, 1)
        print(f"{trials:8,} {seconds:8.1f} {1000 * seconds / trials:8.2f} {peak:8.0f}")


def scaling(seconds: float) -> None:
    sweep(WORKING_SPEC, 1, 1)  # compiles the kernels
    few, more = (sweep(WORKING_SPEC, trials, 1)[0] for trials in (1, 61))
    trials = max(round(seconds * 60 / max(more - few, 0.1)), 2)
    one, two = (sweep(WORKING_SPEC, trials, jobs)[0] for jobs in (1, 2))
    print(f"Three heuristics at two radii, {trials:,} trials")
    print(f"one worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=["overhead", "scaling"])
    parser.add_argument("--trials", type=int, default=100_000, help="the longest idle sweep")
    parser.add_argument("--seconds", type=float, default=60, help="the sweep on one worker")
    options = parser.parse_args()
    if "overhead" in options.parts:
        overhead(options.trials)
    if "scaling" in options.parts:
        scaling(options.seconds)
