"""How much memory this process may use, and how many trials fit in it."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import psutil

from lfnet.errors import InputError
from lfnet.experiments.planning.plan import Plan
from lfnet.experiments.study import Generator
from lfnet.parallel import job_count
from lfnet.words import counted


def affordable_jobs(plan: Plan, jobs: int | None, gigabytes: float | None) -> int:
    """As many of `jobs` as fit in the memory, by default all there is. One trial must fit."""
    memory = memory_limit() if gigabytes is None else gigabytes * 1e9
    jobs = job_count(jobs)
    sources = (arm.setup.source for arm in plan.arms)
    needed = max(source.memory() if isinstance(source, Generator) else 1 for source in sources)
    if needed > memory:
        raise InputError(
            f"one trial needs about {Decimal(needed) / 10**9:.3g} GB, and the limit is "
            f"{memory / 1e9:.3g} GB; make the data smaller, or raise the limit with --memory"
        )
    if (fitting := int(min(memory / max(needed, 1), jobs))) < jobs:
        logging.getLogger("lfnet").info(
            "Memory allows only %s at a time.", counted(fitting, "trial")
        )
    return fitting


def memory_limit(root: Path = Path("/")) -> int:
    """In bytes, the least of the machine's, a container's, a SLURM job's and `ulimit -v`."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits(root), _slurm_limit()]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def _cgroup_limits(root: Path) -> Iterator[int]:
    """Those of this process's control groups and their ancestors, in versions 1 and 2."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, name = line.split(":", 2)
        if controllers in ("", "memory"):
            group, file = Path(name.lstrip("/")), "limit_in_bytes" if controllers else "max"
            for each in (group, *group.parents):
                with suppress(OSError, ValueError):  # no such file, or `max`
                    yield int(
                        (root / "sys/fs/cgroup" / controllers / each / f"memory.{file}").read_text()
                    )


def _slurm_limit() -> int:
    def number(name: str) -> int:
        text = os.environ.get(f"SLURM_{name}", "")
        return int(text) if text.isdecimal() else 0

    return 2**20 * (number("MEM_PER_NODE") or number("MEM_PER_CPU") * number("CPUS_ON_NODE"))
