"""What the user's options allow, checked and put in terms of agent numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lfnet.arrays import Ints
from lfnet.errors import InputError
from lfnet.leaders.options import LeaderOptions
from lfnet.series.series import Series


@dataclass(frozen=True, eq=False)
class Rules:
    """Who may lead, who is to be explained, who must lead, and how many may.

    chains: whether to trace leaders to the heads of their chains. A single target's leaders are
        its direct drivers, so they are never traced.
    """

    candidates: Ints
    targets: Ints
    required: list[int]
    limit: int
    chains: bool

    @classmethod
    def of(cls, series: Series, options: LeaderOptions) -> Self:
        names = list(series.agents)
        required = sorted({series.agent_number(name) for name in options.required})
        barred = {series.agent_number(name): "forbidden" for name in options.forbidden}
        everyone = targets = np.arange(len(names))
        if options.target is not None:
            targets = np.array([series.agent_number(options.target)])
            barred[int(targets[0])] = "the target"
        for agent in set(required) & set(barred):
            raise InputError(f"{names[agent]!r} is a required leader and {barred[agent]}; pick one")
        limit = options.max_leaders or len(names)
        if len(names) < 2:
            raise InputError("finding leaders takes two signals or more; give more columns")
        if len(barred) == len(names):
            raise InputError("no signal is left that may lead; forbid fewer")
        if limit > len(names):
            raise InputError(f"max_leaders is {limit} with only {len(names)} signals; give fewer")
        if limit < len(required):
            raise InputError(f"{len(required)} leaders are required, so raise max_leaders to that")
        if options.domain is not None and len(names) < len(series.names):
            raise InputError("a domain describes filters between single columns; drop the groups")
        chains = options.chains and options.target is None
        return cls(np.setdiff1d(everyone, list(barred)), targets, required, limit, chains)
