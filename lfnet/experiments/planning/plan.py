"""A plan: each method at each point of a spec, and the key under which its results are stored."""

import inspect
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lfnet.errors import InputError, unknown
from lfnet.experiments.catalog import PROBLEMS
from lfnet.experiments.planning.sources import DataSources, digest_of
from lfnet.experiments.plugins import methods
from lfnet.experiments.plugins.loading import Plugin, Plugins
from lfnet.experiments.results.folder import VERSION, SweepGrid
from lfnet.experiments.results.store import CONVERGENCE
from lfnet.experiments.specs.spec import VARIABLE, Content, Spec, assigned, lookup, shown, without
from lfnet.experiments.study import DomainSettings, Generator, Method, Sample, Study
from lfnet.registry import Entry, Registry
from lfnet.settings import SettingError, at, validated

MOST_ARMS = 50_000
MOST_RESULTS = 100_000_000


@dataclass(frozen=True)
class Setup:
    """All that a worker needs for any trial of one method at one point.

    data: the settings of the source, defaults included.
    """

    seed: int
    problem: str
    data: dict[str, Any]
    source: Generator | Sample
    domain: DomainSettings | None
    study: Study
    method: Method

    def sample(self, trial: int) -> Sample:
        """The trial's data. Every method and every point draws from the same random stream."""
        # For users' functions that draw from numpy's global stream.
        np.random.seed((self.seed * 1_000_003 + trial) % 2**32)  # noqa: NPY002
        if isinstance(self.source, Sample):
            return self.source
        rng = np.random.default_rng([self.seed, trial])
        return self.source.generate(rng, self.problem, self.domain)


@dataclass(frozen=True)
class Arm:
    """One method at one point. `key` is a digest of all that determines its results.

    reference: the arm that `stop.of` names, whose trials are run first.
    """

    key: str
    setup: Setup
    reference: "Arm | None"

    @property
    def depth(self) -> int:
        return self.reference.depth + 1 if self.reference else 0


@dataclass(frozen=True)
class Plan:
    """A resolved spec, its distinct arms, and their places in the tables.

    extras: by their names in the store, what is added to each result once it is there: the user's
        metrics, and (None) the solver's convergence.
    names: the swept keys and labels of the spec's file, before any option changed them.
    """

    spec: Spec
    grid: SweepGrid
    arms: list[Arm]
    extras: dict[str, Plugin | None]
    names: list[str] = field(default_factory=list)


def make_plan(spec: Spec, folder: Path, plugins: Plugins) -> Plan:
    """Check every point of a spec whose methods are labelled. `folder` holds the spec's file."""
    _check_size(spec)
    sources = DataSources(folder, plugins)
    base = without(spec.content(), "points", "sweep", "figures", "tables", "quick", "style")
    points, rows = [], []
    for values, places in _points(spec):
        try:
            content = base
            for key, value in values.items():
                content = assigned(content, key, value)
            point = validated(Spec, content)
            arms = _arms(point, *sources.of(point), plugins)
        except SettingError as error:
            raise _blame_axis(error, places) from None
        given = without(_settings_of(arms[0].setup), "methods")
        points.append([shown(values.get(key, lookup(given, key))) for key in spec.axes])
        rows.append(arms)
    own = _own_metrics(spec, plugins)
    extras: dict[str, Plugin | None] = {f"{each.name}@{each.version}": each for each in own}
    if any(figure.get("kind") == "convergence" for figure in spec.figures):
        extras[CONVERGENCE] = None
    grid = SweepGrid(
        axes=spec.axes,
        points=points,
        methods=[method["label"] for method in spec.methods],
        keys=[[arm.key for arm in arms] for arms in rows],
        trials=spec.trials,
        extras=list(extras),
    )
    return Plan(spec, grid, list({arm.key: arm for arms in rows for arm in arms}.values()), extras)


def _settings_of(setup: Setup) -> Content:
    """What a setup's dotted keys hold, defaults included."""
    return {
        "seed": setup.seed,
        "problem": setup.problem,
        "domain": setup.domain and setup.domain.model_dump(),
        "data": setup.data,
        "methods": setup.method.model_dump(),
    }


def _own_metrics(spec: Spec, plugins: Plugins) -> list[Plugin]:
    """Built-in ones are always measured, unless a plugin of the name takes their place."""
    built_in = spec.model_copy(update={"metrics": []}).known_metrics
    entries = {name: Entry("", "") for name in built_in if name not in plugins.from_files}
    found = []
    for position, name in enumerate(spec.metrics):
        with at("metrics", position):
            if plugin := plugins.find(name, Registry("metric", **entries)):
                try:
                    inspect.signature(plugin.load()).bind("found", "truth")
                except TypeError:
                    raise InputError(
                        f"a metric takes two arguments: {name}(found, truth)"
                    ) from None
                found.append(plugin)
    return found


def _check_size(spec: Spec) -> None:
    points = max(len(spec.points), 1) * math.prod(map(len, spec.sweep.values()))
    if points * len(spec.methods) > MOST_ARMS:
        size = f"{points:,}" if points < 1e18 else f"about 10^{math.log10(points):.0f}"
        raise SettingError(
            f"{size} points by {len(spec.methods)} methods pass the limit of {MOST_ARMS:,} "
            "pairs; split the grid among several specs",
            ("sweep" if spec.sweep else "points",),
        )
    if (results := points * len(spec.methods) * spec.trials) > MOST_RESULTS:
        cause = f"{results:,} results pass the limit of {MOST_RESULTS:,}; ask for fewer"
        raise SettingError(cause, ("trials",))


def _points(spec: Spec) -> Iterator[tuple[Content, dict[str, tuple[Any, ...]]]]:
    """The values of each point, and where in the spec each was written."""
    seen = set()
    for position, listed in enumerate(spec.points or [{}]):
        places: dict[str, tuple[Any, ...]] = {key: ("points", position, key) for key in listed}
        places |= {key: ("sweep", key) for key in spec.sweep}
        for key, place in places.items():
            with at(*place):
                _check_axis(key, key in listed and key in spec.sweep)
        for crossed in itertools.product(*spec.sweep.values()):
            values = listed | dict(zip(spec.sweep, crossed, strict=True))
            if (text := json.dumps(values, sort_keys=True)) not in seen:
                seen.add(text)
                yield values, places


def _check_axis(key: str, twice: bool) -> None:
    if twice:
        raise InputError("this key is also in `points:`; keep one")
    if key.partition(".")[0] not in VARIABLE or key == "methods" or key.endswith(".label"):
        raise InputError("only data.KEY, domain.KEY, methods.KEY, problem and seed can vary")


def _blame_axis(error: SettingError, places: dict[str, tuple[Any, ...]]) -> SettingError:
    """The error at the axis that gave the bad value, if one did."""
    dotted = ".".join(step for step in error.place if isinstance(step, str))
    return SettingError(error.cause, places[dotted]) if dotted in places else error


def _arms(
    point: Spec, source: Generator | Sample, data: Content, digest: str, plugins: Plugins
) -> list[Arm]:
    setups: dict[str, Setup] = {}
    for position, entry in enumerate(point.methods):
        with at("methods", position):
            study, method = _method(entry, point.problem, plugins)
        setup = Setup(point.seed, point.problem, data, source, point.domain, study, method)
        setups[entry["label"]] = setup

    def arm(label: str, waiting: tuple[str, ...] = ()) -> Arm:
        method, reference = setups[label].method, None
        if method.stop:
            place = ("methods", list(setups).index(label), "stop", "of")
            if method.stop.of not in setups:
                raise SettingError(str(unknown("method label", method.stop.of, setups)), place)
            if method.stop.of in (*waiting, label):
                raise SettingError(f"{label} would wait for itself; name another method", place)
            reference = arm(method.stop.of, (*waiting, label))
        settings = method.model_dump(
            mode="json", exclude={"label": True, "stop": {"of"}}, exclude_none=True
        )
        settings |= {"solver_version": version} if (version := setups[label].study.version) else {}
        parts = (point.seed, point.problem, digest, settings, reference and reference.key)
        return Arm(digest_of(VERSION, *parts), setups[label], reference)

    return [arm(label) for label in setups]


def _method(entry: Content, problem: str, plugins: Plugins) -> tuple[Study, Method]:
    study: Study = PROBLEMS[problem].load()()
    with at("heuristic"):
        named = "heuristic" in entry
        plugin = plugins.find(str(entry["heuristic"]), study.heuristics) if named else None
    if plugin:
        own = ["heuristic", "label", *([] if plugin.wanted({"gaps": True}) else ["gaps"])]
        settings = without(entry, *own)
        plugin.check(settings, methods.SUPPLIED)
        given = {key: entry[key] for key in own if key in entry}
        given |= {"plugin": plugin, "settings": settings, "network": problem == "network"}
        return methods.PluginStudy(), validated(methods.PluginMethod, given)
    method = validated(study.method, entry)
    with at("solver"):
        if problem == "network":
            study.solvers[method.solver]
        elif solver := plugins.find(method.solver, study.solvers):
            from lfnet.experiments.plugins.solvers import SolverStudy

            study = SolverStudy(solver)
    study.check(method, problem)
    return study, method
