"""Tasks on a dask cluster, whose workers may come and go."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from distributed import Client, as_completed

from lfnet.errors import InputError

# Work stays queued for workers that join later, and tells an adaptive cluster to start them.
_FEWEST_QUEUED = 128


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`."""
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no dask scheduler answers at {address}; give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786"
        ) from None
    with client:
        if not client.nthreads():
            logging.getLogger("lfnet").info("Waiting for the cluster's first worker.")
        try:
            yield client
        except CancelledError:
            # Closing would log a traceback for each attempt to reconnect.
            for name in ("distributed.client", "tornado.application"):
                logging.getLogger(name).setLevel(logging.CRITICAL)
            raise ConnectionError(f"lost the dask scheduler at {address}; run again") from None


def as_finished(
    client: Client, function: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """`function` of each item, in any order. Items are drawn only as they are needed."""
    # A bound item travels inside its task, where dask does not search it for keys and futures.
    futures = (client.submit(partial(function, item), pure=False) for item in items)
    queued = as_completed(loop=client.loop)

    def top_up() -> None:
        wanted = max(_FEWEST_QUEUED, 2 * sum(client.nthreads().values()))
        queued.update(list(islice(futures, max(wanted - queued.count(), 0))))

    top_up()
    for finished in queued.batches():
        yield from client.gather(finished)
        top_up()
