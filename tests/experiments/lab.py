"""A folder in which a test writes a spec, runs it and reads the results."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from lfnet.cli.app import main
from lfnet.yaml_file import dump_yaml

TOYS = Path(__file__).with_name("toys.py")
SMALL = {
    "problem": "single",
    "data": {"generator": "leader_follower", "signals": 8, "leaders": 2, "samples": 12},
    "domain": {"type": "ball", "radius": 0.3},
}


class Lab:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.path, self.log = folder / "toy.yaml", folder / "calls.log"
        self.plugin = TOYS
        self.spec = {
            "trials": 3,
            "problem": "network",
            "data": {"generator": "noise"},
            "methods": [self.method("a")],
            "tables": [{"value": "seconds"}],  # quicker than the default figure
        }

    def method(self, column, **more):
        return {"heuristic": "mean", "column": column, "log": str(self.log), "label": column} | more

    def arguments(self, *options, command="sweep", **changes):
        self.spec |= changes
        self.path.write_text(dump_yaml(self.spec), encoding="utf-8")
        common = [command, self.path, "--out", self.out, "--plugin", self.plugin, "--jobs", 1]
        return [*map(str, common), *map(str, options)]

    def run(self, *options, **changes):
        """Run in this process, and give the exit status."""
        return main(self.arguments(*options, **changes))

    def start(self, *options, before="", **changes):
        """Run in a process group of its own, which heeds Ctrl-C even under a background job."""
        heed = "import signal, sys\nsignal.signal(signal.SIGINT, signal.default_int_handler)"
        program = f"{before}\n{heed}\nfrom lfnet.cli.app import main\nsys.exit(main())"
        return subprocess.Popen(
            [sys.executable, "-c", program, *self.arguments(*options, **changes)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def plot(self, *options):
        return main(["plot", str(self.out), *options])

    def edit_plugin(self, old, new):
        text, self.plugin = self.plugin.read_text(), self.folder / "toys.py"
        assert old in text
        self.plugin.write_text(text.replace(old, new))

    def table(self, folder=None):
        """trials.csv without its timings."""
        return pd.read_csv((folder or self.out) / "trials.csv").drop(columns="seconds")

    def calls(self):
        """The logged calls, as (column, a value of the data, process)."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [tuple(line.split()) for line in lines]

    def computed(self):
        """How many results were computed since this was last asked."""
        count = len({call[:2] for call in self.calls()})
        self.log.unlink(missing_ok=True)
        return count


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
