"""The entry to every network method."""

from lfnet.errors import InputError
from lfnet.network.options import METHODS, NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.series.series import Series


def estimate_network(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Find the sparse graph and the inputs behind `series`."""
    if len(series.agents) < 2:
        raise InputError(f"a network needs at least 2 signals, and there are {len(series.agents)}")
    return METHODS[options.method].load()(series, options)
