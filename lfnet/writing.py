"""Write files whole or not at all, and never over a file that the user made or edited.

A folder keeps the checksums of what lfnet wrote there. A file that is not among them is the user's.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from lfnet.errors import InputError

_CHECKSUMS, _LOCK = ".lfnet-checksums", ".lfnet-lock"


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is complete."""
    with _scratch(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, whole, with the same line ends on every system."""
    with whole(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def replacing(
    folder: Path, names: Iterable[str] = (), inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """A scratch folder whose files, once all are written, move into `folder` together.

    Earlier files among `names` go, even if they are not written again. If a file is in the way,
    `folder` stays as it was, and the error names a new folder that holds the finished files.
    """
    with _scratch(folder) as scratch:
        yield scratch
        files = (path for path in scratch.rglob("*") if path.is_file())
        new = {path.relative_to(scratch).as_posix(): _checksum(path) for path in files}
        try:
            with locked(folder / _LOCK):
                check_folder(folder, touched := {*names, *new}, inputs)
                _swap(folder, scratch, new, touched)
        except (InputError, OSError) as error:
            rescue = new_folder(folder / "unsaved")
            for path in list(scratch.iterdir()):
                path.rename(rescue / path.name)
            raise InputError(f"{error}. The new files are in {rescue}") from None


def check_folder(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder where writing `names` would fail, or would cost the user a file."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so it cannot hold the results; choose a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to; choose another folder")
    present = [name for name in names if (folder / name).exists()]
    sources = [path for path in inputs if path.exists()]
    for path in (folder / name for name in present):
        if any(map(path.samefile, sources)):
            raise InputError(f"the results would replace the input {path}; choose another folder")
    for name in edited(folder, present):
        raise InputError(
            f"{folder / name} was edited or is not lfnet's, and the results would replace it; "
            "move it, or choose another folder"
        )


def edited(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of `names` that are in `folder`, but not as `replacing` left them."""
    written = {checksum for checksum, _ in _record(folder)}
    paths = {name: folder / name for name in sorted(names) if (folder / name).exists()}
    return [name for name, p in paths.items() if not (p.is_file() and _checksum(p) in written)]


def new_folder(wanted: Path) -> Path:
    """Make `wanted`, or else `wanted-2` and so on. No two processes get the same one."""
    for number in count(1):
        folder = wanted if number == 1 else wanted.with_name(f"{wanted.name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock file, even on a disk without locks. Raises `TimeoutError` if it stays taken."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, timeout=60 * wait))
        except Timeout:
            raise
        except (OSError, NotImplementedError):
            stack.enter_context(SoftFileLock(f"{path}.pid", timeout=60 * wait))
        yield


def _swap(folder: Path, scratch: Path, new: dict[str, str], touched: set[str]) -> None:
    """Move the old files out and the new ones in. If a move fails, the others are undone."""
    earlier, added = _record(folder), {(checksum, name) for name, checksum in new.items()}
    _save_record(folder, earlier | added)  # both, so that a swap that is killed can be repeated
    with _scratch(folder) as old, ExitStack() as undo:
        moves = [(folder / name, old / name) for name in touched if (folder / name).exists()]
        for source, target in moves + [(scratch / name, folder / name) for name in new]:
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                source.replace(target)
            except PermissionError:
                raise InputError(f"cannot replace {source}; close it in other programs") from None
            undo.callback(target.replace, source)
        undo.pop_all()
    with suppress(OSError):
        _save_record(folder, {entry for entry in earlier if entry[1] not in touched} | added)


def _record(folder: Path) -> set[tuple[str, str]]:
    """Pairs of a checksum and a name, from lines as `sha256sum` writes them."""
    path = folder / _CHECKSUMS
    lines = path.read_text("utf-8", "ignore").splitlines() if path.is_file() else []
    return {line.partition("  ")[::2] for line in lines}


def _save_record(folder: Path, record: set[tuple[str, str]]) -> None:
    write_text(folder / _CHECKSUMS, "".join("  ".join(entry) + "\n" for entry in sorted(record)))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Unlike those of `tempfile`, its files get the usual permissions on Windows too."""
    folder.mkdir(parents=True, exist_ok=True)
    scratch = new_folder(folder / f".lfnet-{os.getpid()}")
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
