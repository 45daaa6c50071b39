"""Users' own generators and methods. Only `--plugin` and entry points bring them in."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from pydantic import InstanceOf, model_serializer

from lfnet.errors import InputError, unknown
from lfnet.experiments.studies.leader_metrics import jaccard
from lfnet.experiments.studies.network_metrics import link_metrics, pairs
from lfnet.experiments.studies.sample_files import sample_of
from lfnet.experiments.study import DomainSettings, Generator, Method, Outcome, Sample, Study
from lfnet.reading.prepare import as_frame, as_series
from lfnet.registry import Registry
from lfnet.settings import SettingError

ENTRY_POINTS = "lfnet.plugins"


@dataclass(frozen=True)
class Plugin:
    """A function by name, in a form that can be sent to a worker.

    origin: a file's name, or an entry point's `module:function`.
    source: the text of that file, which a worker need not have.
    version: changes whenever the function's module does.
    """

    name: str
    origin: str
    source: bytes | None
    version: str

    def load(self) -> Callable[..., Any]:
        if self.source is None:
            return resolve_name(self.origin)
        return getattr(_module(self.source, self.origin), self.name)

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
            version = _hash(point.dist.version.encode() + Path(str(module.__file__)).read_bytes())
            return Plugin(name, point.value, None, version)
        known = [*built_in, *self.from_files, *self.installed]
        raise InputError(f"{unknown(built_in.kind, name, known)} (your own needs --plugin FILE)")


class PluginGenerator(Generator):
    """Calls `function(rng, **settings)` for a table, or for a table and its true links."""

    plugin: InstanceOf[Plugin]
    settings: dict[str, Any]

    @model_serializer
    def _flat(self) -> dict[str, Any]:
        return {**self.settings, "plugin": self.plugin.version}

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        made = self.plugin.load()(rng, **self.settings)
        if isinstance(made, Sample):
            return made
        table, links = made if isinstance(made, tuple) else (made, None)
        links = None if links is None else _link_table(links)
        sample = sample_of(as_series(table, screen=False), links, problem, domain)
        return replace(sample, order=self.settings.get("order"))


class PluginMethod(Method):
    network: bool
    plugin: InstanceOf[Plugin]
    settings: dict[str, Any]

    @model_serializer
    def _flat(self) -> dict[str, Any]:
        return {**self.settings, "heuristic": self.heuristic, "plugin": self.plugin.version}


class PluginStudy(Study):
    """Calls `function(table, **settings)` for leaders, links, a fit, or a mapping of metrics."""

    # What a function gets, if it has a parameter of the name and the spec does not set it.
    SUPPLIED = ("order", "max_leaders", "domain", "target")

    def run(self, method: PluginMethod, sample: Sample, reference: Outcome | None) -> Any:
        function = method.plugin.load()
        count = None if sample.leaders is None else len(sample.leaders)
        truth = zip(self.SUPPLIED, (sample.order, count, sample.domain, sample.target), strict=True)
        parameters = _parameters(function)
        wanted = {
            name: value
            for name, value in truth
            if name in parameters
            and (value is not None or parameters[name].default is inspect.Parameter.empty)
        }
        return function(as_frame(sample.series), **wanted | method.settings)

    def score(
        self, method: PluginMethod, sample: Sample, answer: Any, reference: Outcome | None
    ) -> Outcome:
        if isinstance(answer, Mapping):
            return Outcome(answer)
        answer = getattr(answer, "leaders", getattr(answer, "edges", answer))
        if sample.links is None:
            return Outcome({})
        if isinstance(answer, pd.DataFrame) or method.network:
            return Outcome(link_metrics(pairs(_link_table(answer)), pairs(sample.links)))
        return Outcome({"jaccard": jaccard(list(map(str, answer)), sample.leaders or [])})


def _link_table(links: Any) -> pd.DataFrame:
    if not isinstance(links, pd.DataFrame):
        links = pd.DataFrame(list(links), columns=["source", "target"])
    return links.astype({"source": str, "target": str})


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
        Plugin(name, path.name, source, _hash(source))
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
