"""No edit is overwritten, and no damage goes unnoticed."""

import errno
import sqlite3
from pathlib import Path

import pytest

from lfnet.cli.app import main
from lfnet.experiments.results.reader import open_results
from lfnet.memory import memory_limit


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
    return path.read_bytes()


def test_an_edited_spec_stays_and_can_be_run(lab, capsys):
    lab.run()
    copy = lab.out / "spec.yaml"
    edited = edit(copy, "seed: 0", "seed: 5  # mine")
    assert lab.run() == 2
    assert "spec.yaml was edited" in capsys.readouterr().err
    lab.computed()
    assert main(["sweep", str(copy), *lab.arguments()[2:]]) == 0
    assert lab.computed() == 3
    assert copy.read_bytes() == edited


@pytest.mark.parametrize("name", ["table-1.tex", "summary.csv"])
def test_an_edited_output_is_kept(lab, name):
    lab.run()
    path = lab.out / name
    edited = edit(path, "ethod", "ine")
    assert lab.run() == 0
    assert path.with_suffix(f".edited-1{path.suffix}").read_bytes() == edited
    assert "ethod" in path.read_text("utf-8")


def test_tables_keep_their_trials_unless_fewer_are_asked_for(lab):
    lab.run("--trials", 6)
    lab.computed()
    assert lab.run() == 0
    assert (len(lab.table()), lab.computed()) == (6, 0)
    lab.run("--trials", 2)
    assert len(lab.table()) == 2
    assert len(lab.table(lab.out / "store/earlier-1")) == 6


def test_plot_refuses_a_misspelt_key(lab, capsys):
    lab.run(sweep={"data.scale": [1, 2]}, tables=[{"value": "mean", "columns": "data.scale"}])
    edit(lab.out / "spec.yaml", "columns: data.scale", "columns: data.scal")
    assert lab.plot() == 2
    assert "did you mean 'data.scale'" in capsys.readouterr().err


def test_a_summary_that_is_cut_anywhere_is_marked_as_partial(lab):
    lab.run(sweep={"data.scale": [1, 2, 3, 4]})
    summary = lab.out / "summary.csv"
    whole = summary.read_bytes()
    for lost in range(2, 150):
        summary.write_bytes(whole[:-lost])
        with open_results(lab.out) as results:
            assert results.partial
    assert lab.plot() == 0
    assert "Partial run" in (lab.out / "table-1.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("summary.csv", ",3,0,", ",x,0,"),
        ("summary.csv", ",0,0,0,", ",0,0,0,x"),
        ("summary.csv", "failed", "other"),
        ("trials.csv", "ok,", "ok,x"),
        ("run.json", '"keys": [[', '"keys": [["a", '),
        ("run.json", '"format_version": 1', '"format_version": []'),
    ],
)
def test_damage_gets_one_line(lab, capsys, name, old, new):
    lab.run(methods=[lab.method("a"), lab.method("b")])
    capsys.readouterr()
    edit(lab.out / name, old, new)
    assert lab.plot() == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line


def test_a_file_that_is_held_open_costs_nothing(lab, monkeypatch):
    lab.run()
    before = {path: path.read_bytes() for path in lab.out.glob("[!.]*.*")}
    rename = Path.rename

    def held(path, target):
        if path.name == "summary.csv":
            raise PermissionError
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", held)
    assert lab.run(seed=2) == 2
    assert {path: path.read_bytes() for path in before} == before


def test_a_failed_simulation_leaves_nothing_in_the_way(lab, monkeypatch):
    def full(table, path, **_):
        path.write_text("time,")
        raise OSError(errno.ENOSPC, "No space left on device")

    command = ["simulate", *lab.arguments()[1:-2]]
    with monkeypatch.context() as patch:
        patch.setattr("lfnet.experiments.studies.sample_files.write_csv", full)
        assert main(command) == 1
    assert not list(lab.out.iterdir())
    assert main(command) == 0


def test_a_disk_without_locks_or_shared_memory(lab, monkeypatch):
    class Unlockable(sqlite3.Connection):
        def execute(self, *_):
            error = sqlite3.OperationalError("disk I/O error")
            error.sqlite_errorname = "SQLITE_IOERR_RDLOCK"
            raise error

    def connect(address, *arguments, real=sqlite3.connect, **options):
        locks = address and "nolock=1" not in address
        return real(address, *arguments, **options | ({"factory": Unlockable} if locks else {}))

    def flock(*_):
        raise OSError(errno.ENOSYS, "no flock")

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    assert lab.run("--trials", 4) == lab.run() == 0
    assert lab.computed() == 4
    assert (lab.out / "store/trials.sqlite").read_bytes()[18] == 1  # 2 would be a write-ahead log


@pytest.mark.parametrize(
    ("groups", "file"),
    [
        ("0::/job/step", "job/memory.max"),
        ("4:cpu:/\n3:memory:/docker/1", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_memory_is_that_of_the_container(tmp_path, groups, file):
    for name, text in {
        "proc/self/cgroup": groups,
        f"sys/fs/cgroup/{file}": "5000\n",
        "sys/fs/cgroup/memory.max": "max\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory_limit(tmp_path) == 5000


def test_the_memory_is_that_of_the_slurm_job(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "10")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert memory_limit() == 30 * 2**20
