"""The entry to every network method."""

from lfnet.errors import InputError
from lfnet.network.options import METHODS, NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.network.rules import link_rules
from lfnet.series.lagged import require_rows, usable_rows
from lfnet.series.series import Series


def estimate_network(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Find the sparse graph and the inputs behind `series`."""
    if len(series.agents) < 2:
        raise InputError(f"a network needs at least 2 signals, and there are {len(series.agents)}")
    return METHODS[options.method].load()(series, options)


def check_auto(series: Series, options: NetworkOptions) -> None:
    """Refuse, without fitting, what the default fit would."""
    link_rules(series, options)
    require_rows(usable_rows(series, options.order or 0), 1, options.order or 0)
