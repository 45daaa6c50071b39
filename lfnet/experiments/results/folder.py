"""An output folder: its record of the run, its lock, and the care of earlier results."""

import itertools
import json
import logging
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from lfnet.errors import InputError
from lfnet.settings import SettingError, validated
from lfnet.writing import write_text

FORMAT = 1
VERSION = version("lfnet")

STORE = "store/trials.sqlite"
_STANDARD_FILES = ("trials.csv", "summary.csv", "details", "report.html", "spec.yaml")
_PACKAGES = ("lfnet", "numpy", "scipy", "numba", "pandas", "cvxpy", "clarabel", "joblib")


class SweepGrid(BaseModel):
    """The shape of the tables: `points[point][axis]`, and the store's `keys[point][method]`."""

    axes: list[str]
    points: list[list[Any]]
    methods: list[str]
    trials: int
    keys: list[list[str]]

    @property
    def size(self) -> int:
        """The number of results."""
        return len(self.points) * len(self.methods) * self.trials

    def covers(self, other: "SweepGrid") -> bool:
        """Whether every result of `other` is also one of this grid's."""
        mine, theirs = (set(itertools.chain(*grid.keys)) for grid in (self, other))
        return other.trials <= self.trials and theirs <= mine


class Run(BaseModel):
    """`run.json`.

    exported: the CSV files hold all that was computed. Not so during a run, or after a kill.
    seconds: the wall time of the runs that made these results.
    outputs: the figure and table files that belong to them.
    """

    format_version: int = FORMAT
    exported: bool = False
    seconds: float = 0.0
    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}
    outputs: list[Annotated[str, Field(pattern=r"^[\w-][\w.-]*$")]] = []
    grid: SweepGrid

    def save(self, folder: Path) -> None:
        lines = (f' "{key}": {json.dumps(value)}' for key, value in self.model_dump().items())
        write_text(folder / "run.json", "{\n" + ",\n".join(lines) + "\n}\n")


def read_run(folder: Path) -> Run:
    """The folder's `run.json`."""
    path = folder / "run.json"
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT:
            raise InputError(f"{folder} was written by a later lfnet; upgrade to open it")
        return validated(Run, content)
    except OSError:
        raise InputError(f"{folder} has no run.json; give the --out folder of a run") from None
    except (json.JSONDecodeError, UnicodeError, SettingError, KeyError, TypeError):
        raise InputError(f"{path} is not lfnet's, or is damaged; choose another folder") from None


def begin_run(folder: Path, grid: SweepGrid, outputs: list[str], fresh: bool) -> Run:
    """Record a new run in a locked folder, after setting aside any results it will not repeat."""
    run = Run(grid=grid, outputs=outputs, versions=versions(), hardware=hardware())
    if (folder / "run.json").exists():
        earlier = read_run(folder)
        others = [name for name in outputs if name not in earlier.outputs]
        in_the_way = [name for name in others if (folder / name).exists()]
        repeated = grid.covers(earlier.grid) and (folder / STORE).exists() and not fresh
        if repeated and not in_the_way:
            run.seconds = earlier.seconds
            run.outputs = sorted({*outputs, *earlier.outputs})
        else:
            _set_aside(folder, [*earlier.outputs, *in_the_way])
    run.save(folder)
    return run


def check_free(folder: Path, outputs: list[str]) -> None:
    """Refuse a folder that is not lfnet's, if a run would replace any of its files."""
    if (folder / "run.json").exists():
        read_run(folder)
        return
    for name in (*_STANDARD_FILES, *outputs):
        if (folder / name).exists():
            raise InputError(f"{folder / name} would be overwritten; choose another --out")


class Busy(InputError):
    """Another process holds the folder."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Have the folder to oneself. The lock ends with the process, however that ends."""
    store = (folder / STORE).parent
    try:
        store.mkdir(parents=True, exist_ok=True)
        hold = FileLock(store / "lock").acquire(blocking=False)
    except Timeout:
        raise Busy(f"another run is using {folder}; wait for it, or choose another --out") from None
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    with hold:
        if not (store / ".gitignore").exists():
            write_text(store / ".gitignore", "*\n")
        yield


def _set_aside(folder: Path, outputs: list[str]) -> None:
    shelves = ((folder / STORE).with_name(f"earlier-{number}") for number in itertools.count(1))
    shelf = next(shelf for shelf in shelves if not shelf.exists())
    shelf.mkdir()
    for name in (*_STANDARD_FILES, *outputs, "run.json"):
        if (folder / name).exists():
            (folder / name).rename(shelf / name)
    logging.getLogger("lfnet").info("The folder's earlier tables are now in %s.", shelf)


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}


def hardware() -> dict[str, Any]:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "processor": next(models, platform.processor()),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9, 1),
        "system": f"{platform.system()} {platform.machine()}",
    }
