"""Open a file by its extension, after unpacking it if it is compressed."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias

import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.formats.arrays import read_matlab, read_numpy, read_parquet
from lfnet.reading.formats.json_tables import read_json
from lfnet.reading.formats.parts import chosen, note_others, opening
from lfnet.reading.formats.workbooks import read_workbook
from lfnet.reading.layout.delimited import split_text
from lfnet.reading.layout.grid import TextGrid
from lfnet.reading.limits import LIMITS, require_within
from lfnet.reading.options import ReadOptions

STANDARD_INPUT = Path("-")

Content: TypeAlias = TextGrid | pd.DataFrame

_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BINARY: dict[str, Callable[[IO[bytes], ReadOptions, list[str]], Content]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".npy", ".npz"), read_numpy),
    ".mat": read_matlab,
}
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*((\[\s*)*\{\s*"|\[\s*\[)')


def expanded(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The paths, with the files of each pattern such as `*.csv`: Windows leaves that to us."""
    files = []
    for path in map(Path, paths):
        matches = [] if os.path.lexists(path) else glob.glob(str(path))  # noqa: PTH207
        files += sorted(map(Path, matches)) or [path]
    return files


def file_stem(path: Path) -> str:
    """The name of a recording: `plant` for `plant.csv.gz`."""
    if path == STANDARD_INPUT:
        return "input"
    return PurePath(path.stem).stem if path.suffix.lower() in {*_UNPACKERS, ".zip"} else path.stem


def open_file(path: Path, options: ReadOptions, notes: list[str]) -> Content:
    """What a file holds. One whose extension is not known is JSON or delimited text."""
    try:
        if path != STANDARD_INPUT and path.is_dir():
            raise InputError("this is a folder; name the files in it")
        with ExitStack() as stack:
            piped = path == STANDARD_INPUT
            file: Any = stack.enter_context(_standard_input() if piped else path.open("rb"))
            if not file.peek(1):
                raise InputError("the file is empty")
            name, suffix = path.name, path.suffix.lower()
            if packed := suffix in {*_UNPACKERS, ".zip"}:
                stack.enter_context(opening(f"a {suffix} file"))
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                name, options = _member(archive, options, notes)
                file = stack.enter_context(archive.open(name))
            elif packed:
                name, file = path.stem, stack.enter_context(_UNPACKERS[suffix](file))
            suffix = PurePath(name).suffix.lower()
            if suffix in (".tar", ".tgz", ".7z", ".rar"):
                raise InputError("this kind of archive is not read; unpack it first")
            if suffix not in _BINARY:
                if not (piped or options.last_line):
                    require_within(path.stat().st_size, "bytes")
                return _text(file, suffix, options, notes)
            if packed:
                require_within(len(data := file.read(LIMITS["bytes"] + 1)), "bytes")
                file = io.BytesIO(data)
            return _BINARY[suffix](file, options, notes)
    except FileNotFoundError:
        raise InputError("no such file") from None
    except OSError as error:
        raise InputError(f"cannot open it: {error.strerror}") from None


@contextmanager
def _standard_input() -> Iterator[IO[bytes]]:
    reader = io.BufferedReader(sys.stdin.buffer)  # type: ignore[type-var]
    try:
        yield reader
    finally:
        reader.detach()


def _member(
    archive: zipfile.ZipFile, options: ReadOptions, notes: list[str]
) -> tuple[str, ReadOptions]:
    """The file to read, and the options without `sheet` if that named it."""
    sizes = {
        member.filename: member.file_size
        for member in archive.infolist()
        if not (member.is_dir() or PurePath(member.filename).name.startswith("."))
    }
    if not sizes:
        raise InputError("the archive is empty")
    asked = options.sheet if len(sizes) > 1 or options.sheet in sizes else None
    name = chosen("file", sizes, asked)
    note_others("file", name, sizes, notes)
    require_within(sizes[name], "bytes")
    return name, replace(options, sheet=None) if asked else options


def _text(file: Any, suffix: str, options: ReadOptions, notes: list[str]) -> Content:
    is_json = suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(file.peek(99))
    try:
        text = io.TextIOWrapper(file, options.encoding or "utf-8-sig")
    except LookupError:
        raise InputError(f"unknown encoding {options.encoding!r}") from None
    try:
        return read_json(text, options, notes) if is_json else split_text(text, options)
    except UnicodeError:
        raise InputError(
            f"this is not {options.encoding or 'UTF-8'} text; save it as UTF-8, or give "
            "--encoding (cp1252 and utf-16 are usual on Windows)"
        ) from None
    finally:
        text.detach()
