"""How many trials fit in the memory."""

import logging
from decimal import Decimal

from lfnet.errors import InputError
from lfnet.experiments.planning.plan import Plan
from lfnet.experiments.study import Generator
from lfnet.memory import memory_limit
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
