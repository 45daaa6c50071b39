"""How much memory this process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from lfnet.errors import InputError

# In bytes: what Python and the libraries take, and the most that any machine is sure to have.
_LIBRARIES, _LITTLE = 1e9, 2e8


def require_memory(needed: float, work: str, remedy: str) -> None:
    """Refuse `work` that needs more bytes than there are."""
    if needed > _LITTLE and (needed := needed + _LIBRARIES) > (limit := memory_limit()):
        raise InputError(
            f"{work} needs about {needed / 1e9:.1f} GB of memory, and {limit / 1e9:.1f} GB is all "
            f"there is; {remedy}"
        )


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
