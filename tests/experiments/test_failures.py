"""Trials that fail, and runs that are stopped."""

import multiprocessing
import os
import random
import signal
import sys
import time

import pandas as pd
import psutil
import pytest
from pandas.testing import assert_frame_equal

from lfnet.cli.app import main
from lfnet.experiments.running import sandbox
from tests.experiments.lab import wait_until

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or resource limits")


def unreliable(lab, fault, trials):
    switch = lab.folder / "broken"
    switch.touch()
    settings = {"fault": fault, "trials": trials, "while_exists": str(switch)}
    return switch, [{"heuristic": "unreliable", **settings}, lab.method("a")]


def gone(process):
    try:
        return psutil.Process(int(process)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_trials_that_raise_are_reported_and_retried(lab, capsys):
    switch, methods = unreliable(lab, "raise", [1, 3])
    assert lab.run(methods=methods, trials=5) == 1
    printed = capsys.readouterr()
    assert "ArithmeticError: trial 1 went wrong (toys.py, line" in printed.err
    assert "trial 3 went wrong" in printed.err
    assert "2 of 10 results are missing" in printed.out
    assert lab.table().query("status == 'error'")["trial"].tolist() == [1, 3]
    assert pd.read_csv(lab.out / "summary.csv")["missing"].tolist() == [2, 0]
    assert "‡" in (lab.out / "table-1.md").read_text("utf-8")

    switch.unlink()
    lab.computed()
    assert lab.run() == 0
    assert lab.computed() == 0
    assert lab.table()["status"].tolist() == ["ok"] * 10


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        pytest.param("kill", "crashed", "signal 9", marks=POSIX),
        ("exit", "crashed", "status 3"),
        ("hang", "timeout", "1 s"),
    ],
)
def test_a_crash_or_a_hang_costs_one_row(lab, fault, status, cause):
    _, methods = unreliable(lab, fault, [1])
    assert lab.run("--time-limit", 1, "--jobs", 2, methods=methods) == 1
    (row,) = lab.table().query("status != 'ok'").itertuples()
    assert (row.trial, row.method, row.status) == (1, "unreliable", status)
    assert cause in row.error


def test_a_crash_within_a_batch_of_quick_trials_costs_one_row(lab):
    _, methods = unreliable(lab, "exit", [40])
    assert lab.run(methods=methods, trials=50) == 1
    assert lab.table().query("status != 'ok'")["trial"].tolist() == [40]


def test_loading_code_is_left_out_of_the_time(lab):
    (lab.folder / "slow.py").write_text("import time\ntime.sleep(1.5)\nmetrics = dict\n")
    method = {"heuristic": "from_module", "folder": str(lab.folder), "module": "slow"}
    assert lab.run(methods=[method], trials=1) == 0
    assert pd.read_csv(lab.out / "trials.csv")["seconds"].item() < 1.5


def test_loading_a_plugin_is_left_out_of_the_time_limit(lab):
    pause = f"time.sleep(2.5 * (os.getpid() != {os.getpid()}))\n\n\ndef noise("
    lab.edit_plugin("def noise(", pause)
    assert lab.run("--time-limit", 0.3, trials=1) == 0


KERNELS = """
from lfnet.jit import kernel

@kernel
def double(value):
    return 2 * value

# Code with no file has nowhere to be cached, as in a read-only install.
exec("@kernel\\ndef halve(value): return value / 2")

def metrics():
    return {"value": halve(double(3)), "compiled": sum(double.stats.cache_misses.values())}
"""


def test_four_workers_share_an_empty_kernel_cache(lab):
    (lab.folder / "kernels.py").write_text(KERNELS)
    method = {"heuristic": "from_module", "folder": str(lab.folder), "module": "kernels"}
    assert lab.run("--jobs", 4, methods=[method], trials=4) == 0
    assert set(lab.table()["value"]) == {3}
    assert set(lab.table()["compiled"]) == {0, 1}


def test_workers_use_one_thread(lab, monkeypatch):
    sandbox.shut_down()
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    lab.run("--jobs", 2, methods=[{"heuristic": "threads"}])
    assert set(lab.table()["threads"]) == {1}


@POSIX
def test_a_second_run_is_refused_and_ctrl_c_leaves_no_worker(lab, capsys):
    methods = [lab.method("a"), lab.method("b", pause=600)]
    with lab.start("--jobs", 2, methods=methods) as first:
        try:
            wait_until(lambda: len(set(lab.calls())) >= 2)
            children = [child.pid for child in psutil.Process(first.pid).children()]
            assert lab.run() == 2
            assert "another run" in capsys.readouterr().err
            assert main(["plot", str(lab.out)]) == 0
            assert "Partial run" in capsys.readouterr().err
            os.killpg(first.pid, signal.SIGINT)
            _, notes = first.communicate(timeout=60)
        finally:
            first.kill()
    assert first.returncode == 130
    assert notes.splitlines() == [
        "Stopped. Finished trials are kept, and the same command resumes."
    ]
    assert len(children) >= 2
    wait_until(lambda: all(map(gone, children)), 10)
    assert set(lab.table()["status"]) == {"ok"}


@POSIX
def test_a_full_disk_loses_no_finished_trial(lab):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))"
    with lab.start(before=limit, trials=400, methods=[lab.method("a", pause=0.002)]) as run:
        _, notes = run.communicate()
    assert run.returncode == 1
    assert "Finished trials are kept" in notes
    assert "Traceback" not in notes
    started = lab.computed()
    assert started > 5
    assert lab.run() == 0
    assert 400 - started < lab.computed() < 395  # with the batch that could not be written
    resumed, lab.out = lab.table(), lab.folder / "unbroken"
    lab.run()
    assert_frame_equal(resumed, lab.table())


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.skipif(sys.platform != "linux", reason="forks, which only Linux does safely")
def test_a_sweep_killed_twenty_times_gives_the_table_of_an_unbroken_run(lab, capsys):
    methods = [lab.method("a"), lab.method("b")]
    arguments = lab.arguments(methods=methods, trials=150, sweep={"data.scale": [1, 2]})
    sandbox.shut_down()
    chance = random.Random(0)
    for kill in range(20):
        # Forking spares the imports. A third of the kills fall in the set-up of the folder.
        run = multiprocessing.get_context("fork").Process(target=main, args=[arguments])
        goal = len(lab.calls()) + chance.randrange(1, 20)
        run.start()
        if kill % 3:
            wait_until(lambda goal=goal, run=run: len(lab.calls()) >= goal or not run.is_alive())
        time.sleep(chance.uniform(0, 0.002 if kill % 3 else 0.05))
        run.kill()
        run.join()
    for process in {call[2] for call in lab.calls()}:
        wait_until(lambda process=process: gone(process))
    assert main(["plot", str(lab.out)]) == 0
    assert 0 < len(lab.table()) <= lab.computed()  # each kill may lose the batch in hand

    assert main(arguments) == 0
    resumed, lab.out = lab.table(), lab.folder / "unbroken"
    lab.run()
    assert len(resumed) == 600
    assert_frame_equal(resumed, lab.table())
