import os
from contextlib import contextmanager

import pytest
from threadpoolctl import threadpool_info

from lfnet import InputError, parallel
from lfnet.parallel import parallel_map, progress_to, workers


def test_workers_keep_the_order_use_one_thread_and_do_not_nest(monkeypatch):
    def task(number):
        import numpy  # noqa: F401

        threads = {library["num_threads"] for library in threadpool_info()}
        inner = parallel_map(lambda _: os.getpid(), range(3))
        return number, os.getpid(), threads, set(inner)

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_WORKERS", -1)
    with workers(2):
        results = parallel_map(task, range(6))
    assert [result[0] for result in results] == list(range(6))
    for _, process, threads, inner in results:
        assert process != os.getpid()
        assert threads == {1}
        assert inner == {process}


def test_only_the_outer_map_reports_progress():
    heard = []

    @contextmanager
    def listener(label, total):
        heard.append((label, total))
        yield lambda: heard.append("step")

    with progress_to(listener):
        parallel_map(lambda _: parallel_map(abs, [1, 2], label="inner"), "abc", label="outer")
    assert heard == [("outer", 3), "step", "step", "step"]


def test_no_workers_is_refused():
    with pytest.raises(InputError, match="jobs must be"), workers(0):
        pass
