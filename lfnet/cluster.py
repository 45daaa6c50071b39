"""joblib's dask back end, adapted to clusters whose workers come and go."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from distributed import Client
from joblib._dask import DaskDistributedBackend

from lfnet.errors import InputError

# joblib asks for the size of the cluster once, and keeps twice as many batches under way.
_FEWEST_SLOTS = 64


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`, once that has a worker."""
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
            client.wait_for_workers(1)
        try:
            yield client
        except CancelledError:
            # Closing would log a traceback for each attempt to reconnect.
            for name in ("distributed.client", "tornado.application"):
                logging.getLogger(name).setLevel(logging.CRITICAL)
            raise ConnectionError(f"lost the dask scheduler at {address}; run again") from None


class Backend(DaskDistributedBackend):
    """As `parallel_config("dask")` gives it, a cluster of one worker is passed over for this
    process, and a task that dask gives up on hangs. The overrides are of joblib's public methods.
    """

    def __init__(self, client: Any) -> None:
        super().__init__(client=client, wait_for_workers_timeout=0)
        self._threads = max(super().effective_n_jobs(-1), 1)

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Leave work queued for workers that join later, as those of a batch system do."""
        return max(self._threads, _FEWEST_SLOTS)

    def batch_completed(self, batch_size: int, duration: float) -> None:
        """Size batches by their own work, and not by their wait in that longer queue."""
        super().batch_completed(batch_size, duration * min(self._threads / _FEWEST_SLOTS, 1))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future[Any]:
        """Pass on the error when dask gives up on a task, which joblib would await for ever."""

        def pass_on(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(pass_on)
        return future
