"""Finding users' functions. Only `--plugin` and entry points bring them in."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from lfnet.errors import InputError, unknown
from lfnet.experiments.plugins.code import relevant_code
from lfnet.registry import Registry
from lfnet.settings import SettingError

ENTRY_POINTS = "lfnet.plugins"


@dataclass(frozen=True)
class Plugin:
    """A function by name, in a form that can be sent to a worker.

    origin: a file's name, or an entry point's `module:function`.
    source: the text of that file, which a worker need not have.
    version: changes whenever the function does, or what it uses of its module.
    """

    name: str
    origin: str
    source: bytes | None
    version: str

    def load(self) -> Callable[..., Any]:
        if self.source is None:
            return resolve_name(self.origin)
        return getattr(_module(self.source, self.origin), self.name)

    def wanted(self, offered: Mapping[str, Any]) -> dict[str, Any]:
        """Those that the function has a parameter for. None does not replace a default."""
        parameters = _parameters(self.load())
        return {
            name: value
            for name, value in offered.items()
            if name in parameters
            and (value is not None or parameters[name].default is inspect.Parameter.empty)
        }

    def check(self, settings: Mapping[str, Any], supplied: Collection[str] = ()) -> None:
        """Refuse settings that the function does not take, or the lack of one that it needs."""
        parameters = _parameters(self.load())
        named = [name for name, each in parameters.items() if each.kind != each.VAR_KEYWORD]
        for key in settings:
            if key not in named and len(named) == len(parameters):
                raise SettingError(str(unknown("key", key, named or ["(none)"])), (key,))
        for name in named:
            needed = parameters[name].default is inspect.Parameter.empty
            if needed and name not in settings and name not in supplied:
                raise SettingError("this key is required", (name,))


class Plugins:
    """The public functions of the given files, and the installed entry points."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        self.from_files: dict[str, Plugin] = {}
        for path in paths:
            for plugin in _read_plugins(path):
                if plugin.name in self.from_files:
                    raise InputError(f"{path}: another plugin also has {plugin.name}; rename one")
                self.from_files[plugin.name] = plugin

    @cached_property
    def installed(self) -> dict[str, Any]:
        return {point.name: point for point in entry_points(group=ENTRY_POINTS)}

    def find(self, name: str, built_in: Registry) -> Plugin | None:
        """The plugin of this name, or None if the name is one of lfnet's own."""
        if name in self.from_files:
            if name in built_in:
                raise InputError(f"{name} is both built in and a plugin; rename the function")
            return self.from_files[name]
        if name in built_in:
            return None
        if name in self.installed:
            point = self.installed[name]
            module = sys.modules[point.load().__module__]
            source = Path(str(module.__file__)).read_bytes()
            version = _hash(point.dist.version.encode() + relevant_code(source, point.attr))
            return Plugin(name, point.value, None, version)
        known = [*built_in, *self.from_files, *self.installed]
        raise InputError(f"{unknown(built_in.kind, name, known)} (your own needs --plugin FILE)")


@cache
def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Those after the first, which is the random generator or the table."""
    after_first = list(inspect.signature(function).parameters.values())[1:]
    return {each.name: each for each in after_first if each.kind != each.VAR_POSITIONAL}


def _read_plugins(path: Path) -> list[Plugin]:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the plugin {path}: {error.strerror}") from None
    try:
        module = _module(source, path.name)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == path.name]
        raise InputError(f"{path}{''.join(lines[:1])}: {type(error).__name__}: {error}") from None
    return [
        Plugin(name, path.name, source, _hash(relevant_code(source, name)))
        for name, function in vars(module).items()
        if callable(function)
        and getattr(function, "__module__", None) == module.__name__
        and not name.startswith("_")
    ]


@cache
def _module(source: bytes, file_name: str) -> ModuleType:
    module = ModuleType(f"lfnet_plugin_{_hash(source)}")
    sys.modules[module.__name__] = module
    exec(compile(source, file_name, "exec"), vars(module))
    return module


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
