"""Spec files: finding one by path or bundled name, and joining it to those that it `extends`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lfnet.errors import InputError, unknown
from lfnet.experiments.catalog import BUNDLED, RECORDINGS, bundled_specs
from lfnet.experiments.specs.spec import Content, assigned, lookup, without
from lfnet.settings import SettingError, at
from lfnet.yaml_file import Document, read_yaml

# These are made absolute, so that they hold in another spec and in the output folder's copy.
PATHS = ("data.file", "data.truth")

_MOST_FILES = 20


@dataclass(frozen=True)
class SpecFile:
    """A spec's content with all that it inherits, and the documents it came from, its own first."""

    path: Path
    content: Content
    documents: list[Document]

    @contextmanager
    def located(self) -> Iterator[None]:
        """Add the file and line that gave the value to any `SettingError` raised within."""
        try:
            yield
        except SettingError as error:
            givers = (
                document
                for depth in (2, 1)
                for document in self.documents
                if _gives(document.content, error.place[:depth])
            )
            with next(givers, self.documents[0]).located():
                raise


def read_spec(name: str) -> SpecFile:
    """The spec of this path or bundled name."""
    return _read(_find(name, Path()), ())


def absolute(given: Any, folder: Path) -> Any:
    """A path, or a list of them, that starts at `folder`."""
    if isinstance(given, list):
        return [absolute(item, folder) for item in given]
    return str(folder.absolute() / given) if isinstance(given, str) else given


def _find(name: str, folder: Path) -> Path:
    path, bundled = folder / name, BUNDLED / f"{name}.yaml"
    if re.fullmatch(r"\w{1,100}", name) and bundled.is_file() and not path.is_file():
        return bundled
    if path.suffix or len(Path(name).parts) > 1 or path.exists():
        return path
    hint = "`lfnet list` shows them; a path works too"
    raise InputError(f"{unknown('spec', name, bundled_specs())} ({hint})")


def _read(path: Path, heirs: tuple[Path, ...]) -> SpecFile:
    document = read_yaml(path)
    if not isinstance(document.content, dict):
        raise InputError(f"{path}: a spec is a mapping with at least `data:` and `methods:`")
    content = {"name": re.sub(r"\W+", "-", path.stem, flags=re.A).strip("-_")[:99] or "spec"}
    content |= without(document.content, "extends")
    for key in PATHS:
        if given := lookup(content, key):
            content = assigned(content, key, absolute(given, path.parent))
    if (parent := document.content.get("extends")) is None:
        return SpecFile(path, content, [document])
    heirs = (*heirs, path.resolve())
    with document.located(), at("extends"):
        if not isinstance(parent, str) or not parent.isprintable() or len(parent) > 250:
            raise InputError("should be the path or the bundled name of one spec")
        source = _find(parent, path.parent)
        if source.resolve() in heirs or len(heirs) >= _MOST_FILES:
            raise InputError(f"the specs extend each other in a circle, or over {_MOST_FILES} deep")
        base = _read(source, heirs)
    return SpecFile(path, _extended(base.content, content), [document, *base.documents])


def _extended(base: Content, own: Content) -> Content:
    """`data`, `domain` and `style` merge key by key, others are replaced, and null removes."""
    inherited = without(base, "description")
    if _source(own) not in (None, _source(base)):
        inherited.pop("data", None)
    merged = inherited | own
    for key in ("data", "domain", "style"):
        if isinstance(inherited.get(key), dict) and isinstance(own.get(key), dict):
            merged[key] = _given(inherited[key] | own[key])
    return _given(merged)


def _source(content: Content) -> str | None:
    """The generator's name, or the key that names recorded data."""
    recorded = (key for key in RECORDINGS if lookup(content, f"data.{key}"))
    return lookup(content, "data.generator") or next(recorded, None)


def _given(content: Content) -> Content:
    return {key: value for key, value in content.items() if value is not None}


def _gives(content: Content, place: tuple[Any, ...]) -> bool:
    keys = [step for step in place if isinstance(step, str)]
    return lookup(content, ".".join(keys)) is not None
