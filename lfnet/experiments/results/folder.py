"""An output folder: its record of the run, its lock, and the care of earlier results."""

import itertools
import json
import logging
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Self

import psutil
from pydantic import BaseModel, Field, model_validator

from lfnet.errors import InputError
from lfnet.experiments.specs.files import SpecFile, read_spec
from lfnet.experiments.specs.spec import Spec, revised, without
from lfnet.settings import SettingError, validated
from lfnet.writing import check_folder, edited, locked, replacing, write_text
from lfnet.yaml_file import dump_yaml

FORMAT = 1
VERSION = version("lfnet")

STORE = "store/trials.sqlite"
_DRAWN = ("png", "pdf", "md", "tex", "csv")
_PACKAGES = ("lfnet", "numpy", "scipy", "numba", "pandas", "cvxpy", "clarabel", "joblib")

_log = logging.getLogger("lfnet")


class SweepGrid(BaseModel):
    """The shape of the tables: `points[point][axis]`, and the store's `keys[point][method]`.

    extras: the store's names for the user's metrics and for convergence.
    """

    axes: list[str]
    points: list[list[Any]]
    methods: list[str]
    trials: int
    keys: list[list[str]]
    extras: list[str] = []

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        rows = zip(self.points, self.keys, strict=True)
        if any((len(a), len(b)) != (len(self.axes), len(self.methods)) for a, b in rows):
            raise ValueError("the grid is ragged")
        return self

    @property
    def arms(self) -> set[str]:
        """The distinct keys."""
        return set(itertools.chain(*self.keys))

    @property
    def size(self) -> int:
        """The number of results."""
        return len(self.points) * len(self.methods) * self.trials

    def covers(self, other: "SweepGrid") -> bool:
        """Whether every result of `other` is also one of this grid's."""
        return other.trials <= self.trials and other.arms <= self.arms


class Run(BaseModel):
    """`run.json`.

    exported: the CSV files hold all that was computed. Not so during a run, or after a kill.
    seconds: the wall time of the runs that made these results.
    outputs: the figure and table files that belong to them.
    shard: as in `2/4`, if only that share of the trials was asked for.
    names: keys and labels that figures may name, though an option took them out of the spec.
    meanings: of the user's metrics.
    """

    format_version: int = FORMAT
    exported: bool = False
    seconds: float = 0.0
    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}
    outputs: list[Annotated[str, Field(pattern=r"^[\w-][\w.-]*$")]] = []
    shard: str = Field("", pattern=r"^(\d+/\d+)?$")
    names: list[str] = []
    meanings: dict[str, str] = {}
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


def check_free(folder: Path, outputs: list[str]) -> None:
    """Refuse a folder that is not lfnet's, if a run would replace any of its files."""
    if (folder / "run.json").exists():
        read_run(folder)
    else:
        check_folder(folder, [*csv_files(folder), "spec.yaml", *outputs])


def begin_run(folder: Path, run: Run, spec: Spec, *, fresh: bool = False) -> None:
    """Record a new run in a locked folder, after setting aside any results it will not repeat."""
    described = _describes(folder, spec)
    if not described and edited(folder, ["spec.yaml"]) and _has_checksums(folder):
        path = folder / "spec.yaml"
        raise InputError(
            f"{path} was edited, and this run would replace it; give it as the spec, "
            "move it, or choose another --out"
        )
    if (folder / "run.json").exists():
        earlier = read_run(folder)
        if run.grid.covers(earlier.grid) and (folder / STORE).exists() and not fresh:
            run.seconds += earlier.seconds
            run.outputs = sorted({*run.outputs, *earlier.outputs})
        else:
            drawn = [path.name for suffix in _DRAWN for path in folder.glob(f"*.{suffix}")]
            ours = {*drawn} - {*edited(folder, drawn)}
            names = {*csv_files(folder), *earlier.outputs, *ours, "report.html"}
            _set_aside(folder, [*names, *([] if described else ["spec.yaml"]), "run.json"])
            if (release := earlier.versions.get("lfnet", VERSION)) != VERSION:
                _log.info("They are from lfnet %s, whose results are not reused.", release)
    run.save(folder)
    if not described or not edited(folder, ["spec.yaml"]):
        with rewriting(folder, ["spec.yaml"]) as scratch:
            write_text(scratch / "spec.yaml", dump_yaml(spec.content()))


def read_spec_copy(folder: Path) -> tuple[Spec, SpecFile]:
    """The folder's `spec.yaml`, which the user may have edited."""
    file = read_spec(str(folder / "spec.yaml"))
    with file.located():
        return revised(file.content, {}, {}, quick=False), file


def csv_files(folder: Path) -> list[str]:
    """The names of the files that are written from the store."""
    details = (f"details/{path.name}" for path in folder.glob("details/*.csv"))
    return ["trials.csv", "summary.csv", "convergence.csv", *details]


@contextmanager
def rewriting(folder: Path, names: list[str]) -> Iterator[Path]:
    """A scratch folder whose files replace `names`. Any that the user edited are kept."""
    with replacing(folder, names) as scratch:
        yield scratch
        written = (path.relative_to(scratch).as_posix() for path in scratch.rglob("*.*"))
        changed = edited(folder, {*names, *written})
        if changed and not _has_checksums(folder):
            _set_aside(folder, changed)
            return
        for path in (folder / name for name in changed):
            marks = (f"edited-{number}" for number in itertools.count(1))
            copies = (path.with_suffix(f".{mark}{path.suffix}") for mark in marks)
            kept = path.rename(next(copy for copy in copies if not copy.exists()))
            _log.warning("%s was edited, so it is kept as %s.", path, kept.name)


class Busy(InputError):
    """Another process holds the folder."""


@contextmanager
def reserved(folder: Path) -> Iterator[None]:
    """Have the folder to oneself. The lock ends with the process, however that ends."""
    store = (folder / STORE).parent
    with ExitStack() as stack:
        try:
            store.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(store / "lock", wait=False))
        except TimeoutError:
            remedy = "wait for it, or choose another --out"
            raise Busy(f"another run is using {folder}; {remedy}") from None
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        _ignore(store)
        yield


def _describes(folder: Path, spec: Spec) -> bool:
    """Whether the folder's `spec.yaml` is this spec, for any number of trials."""
    try:
        copy, _ = read_spec_copy(folder)
    except InputError:
        return False
    return without(copy.content(), "trials") == without(spec.content(), "trials")


def _has_checksums(folder: Path) -> bool:
    """Without them, as in a folder of lfnet 0.1, every file seems to have been edited."""
    present = [
        name for name in ("spec.yaml", "summary.csv", "trials.csv") if (folder / name).exists()
    ]
    return any(not edited(folder, [name]) for name in present)


def _set_aside(folder: Path, names: list[str]) -> None:
    """If a file cannot be moved, because another program holds it, all stay."""
    store = (folder / STORE).parent
    _ignore(store)
    shelf = next(path for n in itertools.count(1) if not (path := store / f"earlier-{n}").exists())
    with ExitStack() as undo:
        for name in (name for name in names if (folder / name).exists()):
            (shelf / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                undo.callback((folder / name).rename(shelf / name).rename, folder / name)
            except PermissionError:
                raise InputError(
                    f"cannot move {folder / name}; close it in other programs"
                ) from None
        undo.pop_all()
    _log.info("The folder's earlier files are now in %s.", shelf)


def _ignore(store: Path) -> None:
    if not (store / ".gitignore").exists():
        write_text(store / ".gitignore", "*\n")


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
