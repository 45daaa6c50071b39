"""joblib's dask back end, adapted to clusters whose workers come and go."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from joblib._dask import DaskDistributedBackend

# joblib asks for the size of the cluster once, and keeps twice as many batches under way.
_FEWEST_SLOTS = 64


class Backend(DaskDistributedBackend):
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
