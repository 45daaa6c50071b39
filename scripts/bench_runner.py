"""The runner's cost for each trial, its memory on a long sweep, and its gain from a second worker.

    python scripts/bench_runner.py [overhead] [scaling]

Scaling needs two idle cores. Every run is the `lfnet` command itself, start-up included.
"""

import sys
import tempfile
from pathlib import Path

from measuring import command_line, record, run_process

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
        cost = run_process(command, cwd=folder)
    return cost.wall_seconds, cost.megabytes


def overhead():
    """Trials of a method that does nothing, on one worker."""
    for trials in 1_000, 10_000, 100_000:
        seconds, peak = sweep(IDLE_SPEC, trials, 1)
        yield {"trials": trials, "seconds": seconds, "megabytes": peak}


def scaling(seconds=60):
    """Three heuristics at two radii, with as many trials as take one worker about `seconds`."""
    for problem, probe in ("single", 300), ("shared", 60):
        spec = f"{WORKING_SPEC}problem: {problem}"
        sweep(spec, 1, 1)  # compiles the kernels
        few, more = (sweep(spec, trials, 1)[0] for trials in (1, 1 + probe))
        trials = round(seconds * probe / max(more - few, 0.1))
        one, two = (sweep(spec, trials, jobs)[0] for jobs in (1, 2))
        yield {"problem": problem, "results": 6 * trials, "one_worker": one, "two_workers": two}


PARTS = {"overhead": overhead, "scaling": scaling}

if __name__ == "__main__":
    arguments = command_line(__doc__, PARTS).parse_args()
    for part in arguments.parts:
        record(f"runner_{part}", PARTS[part](), arguments.out)
