"""Time every method and solver, the command line and the largest sizes, with peak memory.

    python scripts/bench_interfaces.py [methods] [budgets]

Each measurement is a process of its own. In Python the clock runs over one call, once its imports
and kernels are loaded. On the command line it runs over the whole process, from reading the CSV
file to writing the report. Times are CPU seconds, summed over the threads.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from measuring import command_line, cpu_time, record, run_process

import lfnet
from lfnet.experiments.studies.generators.leader_follower import LeaderFollower
from lfnet.experiments.studies.generators.sparse_network import SparseNetwork
from lfnet.experiments.study import DomainSettings
from lfnet.leaders.options import METHODS, SOLVERS
from lfnet.network import options as network

# (signals, samples, leaders)
LEADER_SIZES = {"paper": (30, 30, 4), "large": (300, 300, 4)}
NETWORK_SIZES = {"paper": (22, 250), "large": (220, 2500)}
QUICK, LIMIT, METHOD_LIMIT = 2.0, 15.0, 600.0
SKIPPED = np.nan, np.nan
COMMAND = [sys.executable, "-m", "lfnet"]


def in_python(job, *arguments, limit=LIMIT):
    command = [sys.executable, __file__, "--job", json.dumps([job, *arguments])]
    cost = run_process(command, limit)
    return float(cost.output.split()[-1]) if cost.output else np.nan, cost.megabytes


def fit_job(model, file, settings):
    """Runs in the child. A fit of a corner loads most kernels, and a quick fit is done again."""
    table, fit = lfnet.read_series(file), getattr(lfnet, f"fit_{model}")
    for part in table.iloc[:30, :8], table:
        own = dict(settings)
        if "domain" in own:
            is_whole = part is table
            own["domain"] = (
                lfnet.read_domain(own["domain"], table.columns) if is_whole else lfnet.Ball(0, 0.1)
            )
            own["target"] = own.get("target") and (own["target"] if is_whole else part.columns[0])
        seconds, _ = cpu_time(partial(fit, part, **own))
    return cpu_time(partial(fit, table, **own))[0] if seconds < QUICK else seconds


def relax_job(problem, size, seed):
    for count in 20, size:
        sizes = {"signals": count + (problem == "single"), "leaders": (count + 10) // 20}
        domain = DomainSettings(type="ellipsoid", radius=0.5)
        sample = LeaderFollower(samples=count, **sizes).generate(rng(seed), problem, domain)
        settings = {"domain": sample.domain, "target": sample.target, "tol": 0.05}
        start = time.process_time()
        found = lfnet.relax(sample.series, order=2, max_leaders=sizes["leaders"], **settings)
    assert found.status == "optimal"
    return time.process_time() - start


def rng(seed):
    return np.random.default_rng(seed)


def write_series(sample, path):
    table = pd.DataFrame(sample.series.values, columns=sample.series.names)
    table.to_csv(path, index_label="time", float_format="%.7g")
    return str(path)


def leader_files(folder, seed, signals, samples, leaders):
    """The table, a file with the true links' balls and one ball for the rest, and a follower."""
    generator = LeaderFollower(signals=signals, samples=samples, leaders=leaders)
    sample = generator.generate(rng(seed), "shared", DomainSettings(radius=0.5))
    number = sample.series.names.index
    pairs = [
        {"source": source, "target": target, "type": "ball", "radius": 0.5}
        | {"center": sample.domain.center[number(source), number(target)].tolist()}
        for source, target in sample.links.to_numpy()
    ]
    default = {"type": "ball", "center": [0.6, 0.6, 0.5], "radius": 0.5}
    (folder / "domain.yaml").write_text(yaml.safe_dump({"default": default, "pairs": pairs}))
    return (
        write_series(sample, folder / "series.csv"),
        str(folder / "domain.yaml"),
        pairs[0]["target"],
    )


def network_file(folder, seed, nodes, samples):
    generator = SparseNetwork(nodes=nodes, samples=samples, disturbance=0.1)
    return write_series(generator.generate(rng(seed), "network", None), folder / "series.csv")


def on_command_line(model, file, settings, limit=LIMIT, **environment):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items() if value]
    with tempfile.TemporaryDirectory() as out:
        command = [*COMMAND, "fit", file, "--model", model, "--out", out, *flags]
        return run_process(command, limit, env=os.environ | environment)[1:3]


def costs(python=SKIPPED, command=SKIPPED):
    columns = ["python_seconds", "python_megabytes", "cli_seconds", "cli_megabytes"]
    return dict(zip(columns, python + command, strict=True))


def both_ways(model, file, settings, limit):
    python = in_python("fit", model, file, settings, limit=limit)
    return costs(python, on_command_line(model, file, settings, limit))


def method_cost(model, file, settings):
    limit = METHOD_LIMIT if settings.get("solver", "splitting") == "splitting" else LIMIT
    seconds, megabytes = in_python("fit", model, file, settings, limit=limit)
    return {"seconds": seconds, "megabytes": megabytes}


def method_rows(folder, seed):
    """Solvers run the relaxation to a gap of 5%, and methods run on the default solver."""
    for size, (signals, samples, leaders) in LEADER_SIZES.items():
        file, domain, follower = leader_files(folder, seed, signals, samples, leaders)
        told = {"order": 2, "max_leaders": leaders, "domain": domain}
        rounded = [
            name
            for name in METHODS
            if name not in ("auto", "true_leaders", "relaxation", "quietest")
        ]
        cases = {name: told | {"method": name} for name in rounded} | {
            f"relaxation, {name}": told | {"method": "relaxation", "solver": name, "tol": 0.05}
            for name in SOLVERS
            if name != "auto"
        }
        for problem, target in ("one output", follower), ("coupled", None):
            for name, settings in ({"auto": {}} | cases).items():
                row = method_cost("leaders", file, settings | {"target": target})
                yield {"problem": problem, "method": name, "size": size} | row
    for size, (nodes, samples) in NETWORK_SIZES.items():
        file = network_file(folder, seed, nodes, samples)
        cases = {name: {"method": name, "order": name != "auto" and 2} for name in network.METHODS}
        cases["reweighted, cvxpy"] = cases["reweighted"] | {"solver": "cvxpy"}
        for name, settings in cases.items():
            row = method_cost("network", file, {k: v for k, v in settings.items() if v})
            yield {"problem": "network", "method": name, "size": size} | row


def budget_rows(folder, seed):
    def row(work, python=SKIPPED, command=SKIPPED):
        return {"work": work} | costs(python, command)

    yield row("lfnet --help", command=min(run_process([*COMMAND, "--help"])[1:3] for _ in range(3)))
    file, domain, _ = leader_files(folder, seed, 30, 300, 4)
    told = {"order": 2, "max_leaders": 4, "domain": domain}
    for name, model, settings in [
        ("default leader fit", "leaders", {}),
        ("default network fit", "network", {}),
        ("rollout", "leaders", told | {"method": "rollout"}),
        ("exact", "leaders", told | {"method": "exact"}),
        ("reweighted", "network", {"method": "reweighted", "order": 2}),
    ]:
        with tempfile.TemporaryDirectory() as cache:
            for run in "first run, compiling", "later runs":
                found = on_command_line(model, file, settings, 120, NUMBA_CACHE_DIR=cache)
                yield row(f"{name}, 30 by 300, {run}", command=found)
    for problem, size, name in ("single", 3500, "one output, K"), ("shared", 500, "coupled, N"):
        yield row(
            f"relax to 5%, {name} = {size}", in_python("relax", problem, size, seed, limit=240)
        )
    for signals, samples in (2000, 5000), (50, 20_000), (50, 200_000):
        sample = LeaderFollower(signals=signals, samples=samples, snr_db=10).generate(
            rng(seed), "single", None
        )
        found = both_ways("leaders", write_series(sample, folder / "series.csv"), {}, 240)
        yield {"work": f"default leader fit, {signals} by {samples}"} | found
    for nodes, samples in (500, 5000), (25, 20_000), (25, 200_000):
        found = both_ways("network", network_file(folder, seed, nodes, samples), {}, 240)
        yield {"work": f"default network fit, {nodes} by {samples}"} | found


PARTS = {"methods": method_rows, "budgets": budget_rows}


def main():
    parser = command_line(__doc__, PARTS)
    parser.add_argument("--job", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.job:
        job, *rest = arguments.job
        print({"fit": fit_job, "relax": relax_job}[job](*rest))
        return
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            record(f"interfaces_{part}", PARTS[part](Path(folder), arguments.seed), arguments.out)


if __name__ == "__main__":
    main()
