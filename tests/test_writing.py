import errno
import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest

from lfnet.errors import InputError
from lfnet.writing import check_folder, edited, locked, new_folder, replacing, whole

NAMES = ("a.csv", "b.csv", "c.csv")


def write(folder, text, *names):
    with replacing(folder, NAMES) as scratch:
        for name in names:
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(OSError, match="full"), whole(tmp_path / "a.csv") as draft:
        draft.write_text("half")
        raise OSError("full")
    assert not list(tmp_path.iterdir())


def test_new_files_replace_all_of_the_old_ones_and_nothing_else(tmp_path):
    write(tmp_path, "old", "a.csv", "b.csv", "details/d.csv")
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, "new", "a.csv", "c.csv")
    assert contents(tmp_path) == {"a.csv": "new", "c.csv": "new", "notes.txt": "mine"}
    assert edited(tmp_path, [*NAMES, "details/d.csv", "notes.txt"]) == ["notes.txt"]


@pytest.mark.parametrize("name", ["a.csv", "b.csv"])
def test_an_edited_or_foreign_file_stays_and_so_does_the_new_work(name, tmp_path):
    write(tmp_path, "old", "a.csv")
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} was edited.*unsaved"):
        write(tmp_path, "new", "a.csv")
    assert contents(tmp_path) == before
    assert contents(tmp_path / "unsaved") == {"a.csv": "new"}


@pytest.mark.parametrize("held", NAMES)
def test_a_file_held_open_costs_neither_the_old_files_nor_the_new(held, tmp_path, monkeypatch):
    def replace(source, target, move=Path.replace):
        if tmp_path / held in (source, target):
            raise PermissionError(errno.EACCES, "in use")
        return move(source, target)

    write(tmp_path, "old", *NAMES)
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match=f"{held}; close it.*unsaved"):
        write(tmp_path, "new", *NAMES)
    assert contents(tmp_path) == dict.fromkeys(NAMES, "old")
    assert contents(tmp_path / "unsaved") == dict.fromkeys(NAMES, "new")
    assert not edited(tmp_path, NAMES)


def test_a_disk_without_locks(tmp_path, monkeypatch):
    def refuse(*arguments, **keywords):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    write(tmp_path, "new", "a.csv")
    assert contents(tmp_path) == {"a.csv": "new"}
    with locked(tmp_path / "x"), pytest.raises(TimeoutError), locked(tmp_path / "x", wait=False):
        pass


def test_a_record_of_checksums_without_names(tmp_path):
    (tmp_path / "b.csv").write_text("old")
    (tmp_path / ".lfnet-checksums").write_text(hashlib.sha256(b"old").hexdigest() + "\n")
    write(tmp_path, "new", "a.csv")
    assert contents(tmp_path) == {"a.csv": "new"}


def test_writers_at_once_neither_share_a_new_folder_nor_mix_their_files(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(new_folder, [tmp_path / "fit"] * 16))) == 16
        list(pool.map(lambda text: write(tmp_path, text, *NAMES), "12345678"))
    assert len(set(contents(tmp_path).values())) == 1


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "data.csv").touch()
    with pytest.raises(InputError, match="is a file"):
        check_folder(tmp_path / "data.csv" / "out", NAMES)
