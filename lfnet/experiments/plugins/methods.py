"""A user's function as a method, scored like those that are built in."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import InstanceOf, model_serializer

from lfnet.errors import InputError, unknown
from lfnet.experiments.catalog import PROBLEMS
from lfnet.experiments.plugins.loading import Plugin
from lfnet.experiments.plugins.returned import as_items, as_links, as_number, unexpected
from lfnet.experiments.study import Method, Outcome, Sample, Study
from lfnet.reading.prepare import run_labels
from lfnet.regression.conditioning.bridging import interpolated
from lfnet.series.series import Series

# What a function gets, if it has a parameter of the name and the spec does not set it.
SUPPLIED = ("order", "max_leaders", "domain", "target", "rng")

_LEADERS = "a list of the leaders' names, the result of fit_leaders, or a dictionary of numbers"
_LINKS = (
    "a list of (source, target) pairs, a DataFrame with those columns, the result of fit_network, "
    "or a dictionary of numbers"
)


class PluginMethod(Method):
    """gaps: whether the function gets empty cells filled, or as they are."""

    network: bool
    plugin: InstanceOf[Plugin]
    settings: dict[str, Any]
    gaps: Literal["interpolate", "keep"] = "interpolate"

    @model_serializer
    def _flat(self) -> dict[str, Any]:
        own = {"heuristic": self.heuristic, "plugin": self.plugin.version, "gaps": self.gaps}
        return own | self.settings


class PluginStudy(Study):
    """Calls `function(table, **settings)` for leaders, links, a fit, or a mapping of metrics."""

    def load(self, method: PluginMethod) -> None:
        method.plugin.load()
        _study("network" if method.network else "shared")

    def prepare(
        self,
        method: PluginMethod,
        sample: Sample,
        reference: Outcome | None,
        rng: np.random.Generator,
    ) -> Callable[[], Any]:
        count = None if sample.leaders is None else len(sample.leaders)
        values = (sample.order, count, sample.domain, sample.target, rng)
        supplied = method.plugin.wanted(dict(zip(SUPPLIED, values, strict=True)))
        table = _table(sample.series if method.gaps == "keep" else _filled(sample.series))
        return partial(method.plugin.load(), table, **supplied | method.settings)

    def score(
        self, method: PluginMethod, sample: Sample, answer: Any, reference: Outcome | None
    ) -> Outcome:
        name, expected = method.heuristic, _LINKS if method.network else _LEADERS
        if isinstance(answer, Mapping):
            numbers = {key: as_number(value) for key, value in answer.items() if value is not None}
            if None in numbers.values():
                raise unexpected(name, answer, expected)
            return Outcome(numbers)
        if hasattr(estimate := getattr(answer, "estimate", None), "scores"):
            return _study("network").score(method, sample, estimate, None)
        chosen = getattr(answer, "edges" if method.network else "leaders", answer)
        if method.network or isinstance(chosen, pd.DataFrame):
            if (links := as_links(chosen)) is None:
                raise unexpected(name, answer, expected)
            _known(name, [*links["source"], *links["target"]], sample.series)
            return _study("network").score_links(
                links.drop_duplicates(["source", "target"]), sample
            )
        if (items := as_items(chosen)) is None or not all(map(np.isscalar, items)):
            raise unexpected(name, answer, expected)
        leaders, filled = _known(name, items, sample.series), _filled(sample.series)
        order = method.settings.get("order")
        return _study("shared").score_set(leaders, replace(sample, series=filled), order)


def _study(problem: str) -> Any:
    return PROBLEMS[problem].load()()


def _filled(series: Series) -> Series:
    gappy = np.isnan(series.values).any()
    return replace(series, values=interpolated(series)) if gappy else series


def _table(series: Series) -> pd.DataFrame:
    """A copy that holds numbers alone. Several recordings are told apart in its index."""
    index = series.times
    if series.runs.any():
        levels = [run_labels(series), index]
        index = pd.MultiIndex.from_arrays(levels, names=["run", index.name or "time"])
    return pd.DataFrame(series.values, index, list(series.names), copy=True)


def _known(function: str, names: list[Any], series: Series) -> list[str]:
    """The distinct names, each of which must be a signal's."""
    distinct, known = list(dict.fromkeys(map(str, names))), [*series.agents, *series.names]
    for name in sorted(set(distinct) - set(known)):
        cause = unknown("signal", name, dict.fromkeys(known))
        raise InputError(f"{function} should return names of the table's columns: {cause}")
    return distinct
