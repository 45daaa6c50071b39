"""The links that the user requires or forbids."""

from collections.abc import Sequence

import numpy as np

from lfnet.arrays import Mask
from lfnet.errors import InputError
from lfnet.network.options import NetworkOptions
from lfnet.series.series import Series


def link_rules(series: Series, options: NetworkOptions) -> tuple[Mask, Mask]:
    """The required and the allowed links, each (source agents, target agents)."""
    required = _mask(series, options.required)
    allowed = ~_mask(series, options.forbidden) & ~np.eye(len(required), dtype=bool)
    names = list(series.agents)
    for source, target in np.argwhere(required & ~allowed):
        reason = "joins a signal to itself" if source == target else "is also forbidden"
        raise InputError(f"the required link {names[source]!r} -> {names[target]!r} {reason}")
    return required, allowed


def _mask(series: Series, links: Sequence[tuple[str, str]]) -> Mask:
    mask = np.zeros((len(series.agents),) * 2, dtype=bool)
    for source, target in links:
        mask[series.agent_number(source), series.agent_number(target)] = True
    return mask
