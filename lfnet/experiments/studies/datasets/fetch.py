"""Find a data set's files: in `LFNET_DATA`, in the user's cache, or else by download."""

import os
from pathlib import Path
from typing import cast

import pooch

from lfnet.errors import InputError
from lfnet.experiments.studies.datasets.sources import DATASETS, File, Source
from lfnet.experiments.studies.datasets.tables import Dataset
from lfnet.experiments.study import Unavailable

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 15


def load(name: str) -> Dataset:
    """The named data set. Raises `Unavailable` if a file is neither here nor to be had."""
    source = cast(Source, DATASETS[name])
    return source.load()(*(_local(file) or _download(name, file) for file in source.files))


def address(file: File) -> str:
    """The file's pinned URL. `LFNET_DATA_URL` names a mirror to use in place of GitHub."""
    host = os.environ.get("LFNET_DATA_URL") or _HOST
    return f"{host.rstrip('/')}/{file.repository}/{file.commit}/{file.path}"


def _local(file: File) -> Path | None:
    folder = os.environ.get("LFNET_DATA")
    if not folder or not (path := Path(folder).expanduser() / file.name).is_file():
        return None
    if pooch.file_hash(str(path)) != file.sha256:
        raise InputError(f"{path} is not the published file; replace it with {address(file)}")
    return path


def _download(name: str, file: File) -> Path:
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    cache = pooch.os_cache("lfnet")
    try:
        return Path(pooch.retrieve(address(file), file.sha256, file.name, cache, None, downloader))
    except OSError as error:
        cause = f"it could not be downloaded ({type(error).__name__})"
    except ValueError:
        cause = "its download had the wrong checksum"
    raise Unavailable(
        f"data set {name!r} needs {file.name}, and {cause}; run `lfnet data get {name}` when "
        f"online, or save {address(file)} in a folder and set LFNET_DATA to that folder"
    )
