"""A spec's keys, and changing them by dotted name."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field, RootModel, field_validator

from lfnet.errors import InputError
from lfnet.experiments.catalog import PROBLEMS
from lfnet.experiments.metrics import SECONDS, Metric
from lfnet.experiments.specs.style import Style
from lfnet.experiments.study import FILE_NAME, DomainSettings, Names
from lfnet.settings import SettingError, Settings, at, validated
from lfnet.yaml_file import MOST_DEPTH

FORMAT = 1
QUICK_TRIALS = 3

# The parts of a spec that `points:` and `sweep:` may vary.
VARIABLE = ("data", "domain", "methods", "problem", "seed")

Content = dict[str, Any]


class Spec(Settings):
    """An experiment: where its data come from, the methods to compare, and what to draw."""

    format: int = Field(FORMAT, ge=1, description="The version of this format.")
    name: str = Field(pattern=FILE_NAME, description="By default, the name of the file.")
    description: str = ""
    extends: str | None = Field(None, description="A spec to start from: a path or a name.")
    seed: int = Field(0, ge=0)
    trials: int = Field(1, ge=1, description="Data sets drawn at each point.")
    time_limit: float | None = Field(
        None, gt=0, le=1e6, description="Seconds allowed for one method on one trial."
    )
    problem: str = "single"
    data: Content = Field(description="A generator, a file or a public data set.")
    domain: DomainSettings | None = None
    methods: list[Content] = Field(min_length=1, max_length=100)
    metrics: Names = Field([], max_length=100, description="Plugin functions of (found, truth).")
    points: list[Content] = Field([], description="Settings that move together, by dotted key.")
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        {}, description="Axes of a grid, by dotted key. They are crossed with the points."
    )
    figures: list[Content] = Field([], max_length=100)
    tables: list[Content] = Field([], max_length=100)
    style: Style = Style()
    quick: Content = Field({}, description="Keys that replace the spec's own under --quick.")

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version > FORMAT:
            raise InputError(f"this spec has format {version}; upgrade lfnet to read it")
        return version

    @field_validator("problem")
    @classmethod
    def _known_problem(cls, problem: str) -> str:
        PROBLEMS[problem]
        return problem

    @property
    def axes(self) -> list[str]:
        """The dotted keys that vary."""
        return list(dict.fromkeys([*(key for point in self.points for key in point), *self.sweep]))

    @property
    def known_metrics(self) -> dict[str, Metric]:
        """What its problems measure, and then its own metrics."""
        swept = [*self.sweep.get("problem", []), *(point.get("problem") for point in self.points)]
        problems = [name for name in PROBLEMS if name in (self.problem, *swept)]
        known = (PROBLEMS[name].load().metrics for name in problems)
        built_in = {name: metric for metrics in known for name, metric in metrics.items()}
        own = {name: Metric(in_words(name)) for name in self.metrics if name not in built_in}
        return built_in | own | {"seconds": SECONDS}

    @property
    def recorded(self) -> bool:
        """Whether every trial has the same data."""
        return not any("generator" in key for part in (self.data, self.axes) for key in part)

    def content(self) -> Content:
        """The plain mapping that gives this spec."""
        changed = self.model_dump(exclude_defaults=True)
        always = self.model_dump(include={"format", "seed", "trials", "problem", "domain"})
        merged = changed | {key: value for key, value in always.items() if value is not None}
        return {key: merged[key] for key in Spec.model_fields if key in merged}


_Methods = RootModel[list[Content]]


def revised(
    content: Any, settings: Mapping[str, Any], over: Mapping[str, list[Any]], quick: bool
) -> Spec:
    """The spec after `--quick`, `--set` and `--over`, with every method labelled."""
    spec = validated(Spec, content)
    if quick:
        with at("quick"):
            fewer = {"trials": min(spec.trials, QUICK_TRIALS)}
            spec = _fixed(spec, {**fewer, **spec.quick, "quick": {}})
    spec = _fixed(spec, settings)
    spec = _unswept(spec, [key for key in over if key not in spec.sweep])
    return validated(Spec, spec.content() | {"sweep": spec.sweep | dict(over)} | _labelled(spec))


def base_point(spec: Spec) -> Spec:
    """The spec without its grid. A key that only the grid gives takes its first value."""
    content = without(spec.content(), "points", "sweep")
    first = {key: values[0] for key, values in spec.sweep.items()}
    for key, value in ((spec.points[0] if spec.points else {}) | first).items():
        if not key.startswith("methods.") and lookup(content, key) is None:
            content = assigned(content, key, value)
    return validated(Spec, content)


def assigned(content: Content, key: str, value: Any) -> Content:
    """A copy with the dotted key set. `methods.X` sets every method, `methods.LABEL.X` one."""
    head, _, rest = key.partition(".")
    if head != "methods" or not rest:
        return _nested(content, key, value)
    with at("methods"):
        methods = validated(_Methods, content["methods"]).root
    chosen = range(len(methods))
    for position, label in enumerate(labels(methods)):
        if rest.startswith(f"{label}."):
            chosen, rest = range(position, position + 1), rest.removeprefix(f"{label}.")
            break
    changed = [
        _nested(method, rest, value) if position in chosen else method
        for position, method in enumerate(methods)
    ]
    return content | {"methods": changed}


def lookup(content: Any, key: str) -> Any:
    """The value of a dotted key, or None."""
    for step in key.split("."):
        content = content.get(step) if isinstance(content, dict) else None
    return content


def shown(value: Any) -> Any:
    """A setting as one cell of a CSV file."""
    if isinstance(value, float):
        return float(value)
    return value if type(value) in (int, str) else json.dumps(value, default=str)


def in_words(name: str) -> str:
    """A dotted key or a metric's name as a label."""
    return name.rpartition(".")[2].replace("_", " ").capitalize()


def without(content: Mapping[str, Any], *keys: str) -> Content:
    return {key: value for key, value in content.items() if key not in keys}


def labels(methods: list[Content]) -> list[str]:
    """Each method's own label, or its heuristic with whatever sets it apart from its namesakes."""
    found = [
        str(method["label"]) if method.get("label") is not None else _label(method, methods)
        for method in methods
    ]
    for label, count in Counter(found).items():
        if count > 1:
            last = len(found) - 1 - found[::-1].index(label)
            cause = f"two methods are labelled {label!r}; give this one another `label`"
            raise SettingError(cause, ("methods", last))
    return found


def _label(method: Content, methods: list[Content]) -> str:
    words = [str(method.get("heuristic"))]
    rivals = [
        other
        for other in methods
        if other.get("heuristic") == method.get("heuristic") and other.get("label") is None
    ]
    if "solver" in method and any(other.get("solver") != method["solver"] for other in rivals):
        words.append(str(method["solver"]))
    rivals = [other for other in rivals if other.get("solver") == method.get("solver")]
    for key, value in sorted(method.items()):
        if any(other.get(key) != value for other in rivals):
            words.append(key if value is True else f"{key}={shown(value)}")
    return " ".join(words)


def _labelled(spec: Spec) -> Content:
    pairs = zip(spec.methods, labels(spec.methods), strict=True)
    return {"methods": [method | {"label": label} for method, label in pairs]}


def _nested(content: Content, key: str, value: Any) -> Content:
    head, dot, rest = key.partition(".")
    if not dot:
        return content | {head: value}
    inner = content.get(head) or {}
    if not isinstance(inner, dict) or key.count(".") > MOST_DEPTH:
        raise InputError(f"cannot set {key:.80}: {head} is not a mapping with such keys")
    return content | {head: _nested(inner, rest, value)}


def _fixed(spec: Spec, settings: Mapping[str, Any]) -> Spec:
    """Give keys one value each, in place of any that the grid gave them."""
    content = _unswept(spec, settings).content()
    for key, value in settings.items():
        content = assigned(content, key, value)
    return validated(Spec, content)


def _unswept(spec: Spec, keys: Iterable[str]) -> Spec:
    points = [without(point, *keys) for point in spec.points]
    distinct = list({json.dumps(point, sort_keys=True): point for point in points}.values())
    return spec.model_copy(
        update={"points": distinct if any(distinct) else [], "sweep": without(spec.sweep, *keys)}
    )
