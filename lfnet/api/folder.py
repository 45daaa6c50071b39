"""Replace the files of an earlier fit in a folder, and nothing else.

The folder keeps the checksums of what lfnet wrote. A file that is not among them is the user's.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from lfnet.errors import InputError

_TABLES = (
    *("edges", "filters", "leaders", "followers", "together"),
    *("events", "minor_events", "weak_links", "same_time_links", "scores", "inputs"),
    *("filled", "filled_mask", "leader_confidence", "link_confidence", "held_out"),
    *("timeline", "timeline_links", "timeline_changes"),
)
OUTPUTS = (
    *(f"{table}.csv" for table in _TABLES),
    *("fit.json", "summary.json", "graph.png", "graph.graphml", "report.html"),
)
_CHECKSUMS, _LOCK = ".lfnet-checksums", ".lfnet-lock"


def check_folder(folder: Path, inputs: Iterable[Path] = ()) -> set[str]:
    """Refuse a folder where a fit would cost the user a file. Returns the earlier checksums."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so it cannot hold the results; choose a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to; choose another folder")
    record = folder / _CHECKSUMS
    written = set(record.read_text("ascii", "ignore").split()) if record.is_file() else set()
    sources = [path for path in inputs if path.exists()]
    present = set()
    for path in (folder / name for name in OUTPUTS if (folder / name).exists()):
        if any(map(path.samefile, sources)):
            raise InputError(f"the results would replace the input {path}; choose another folder")
        if not path.is_file() or (checksum := _checksum(path)) not in written:
            raise InputError(
                f"{path} was edited or is not from an earlier fit, and the results would "
                "replace it; move it, or choose another folder"
            )
        present.add(checksum)
    return present


@contextmanager
def replacing(folder: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A scratch folder whose files, once all are written, take the place of the earlier fit's."""
    check_folder(folder, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".lfnet-", dir=folder) as name:
        yield (scratch := Path(name))
        files = list(scratch.iterdir())
        with FileLock(folder / _LOCK):
            # Old and new are both on record, so that an interrupted swap can be repeated.
            checksums = check_folder(folder) | set(map(_checksum, files))
            (scratch / _CHECKSUMS).write_text("\n".join(sorted(checksums)) + "\n", "ascii")
            (scratch / _CHECKSUMS).replace(folder / _CHECKSUMS)
            for output in OUTPUTS:
                (folder / output).unlink(missing_ok=True)
            for file in files:
                file.replace(folder / file.name)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
