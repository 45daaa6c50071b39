"""Where each point's data come from, and a digest that changes whenever they do."""

import hashlib
import json
from pathlib import Path
from typing import Any

import joblib

from lfnet.errors import InputError
from lfnet.experiments.catalog import GENERATORS, RECORDINGS
from lfnet.experiments.plugins import generators
from lfnet.experiments.plugins.loading import Plugins
from lfnet.experiments.specs.spec import Content, Spec, without
from lfnet.experiments.study import Generator, Sample
from lfnet.settings import at, validated


class DataSources:
    """Each point's source of data, its settings and its digest. A file is read only once."""

    def __init__(self, folder: Path, plugins: Plugins) -> None:
        self._folder, self._plugins = folder, plugins
        self._read: dict[str, tuple[Sample, str]] = {}

    def of(self, point: Spec) -> tuple[Generator | Sample, Content, str]:
        domain = point.domain and point.domain.model_dump()
        if "generator" in point.data:
            with at("data"):
                generator = self._generator(point.data)
                generator.check(point.problem, point.domain)
            data = {"generator": point.data["generator"]} | generator.model_dump(mode="json")
            return generator, data, digest_of(data, domain)
        kind = next((key for key in RECORDINGS if key in point.data), None)
        with at("data"):
            if kind is None:
                raise InputError(f"give one of the keys {', '.join(['generator', *RECORDINGS])}")
            recording = validated(RECORDINGS[kind].load(), point.data)
        data = recording.model_dump(mode="json")
        request = digest_of(data, domain, point.problem)
        if request not in self._read:
            sample = recording.read(self._folder, point.problem, point.domain)
            self._read[request] = sample, digest_of(_content_of(sample), domain)
        sample, digest = self._read[request]
        return sample, data, digest

    def _generator(self, data: Content) -> Generator:
        name, settings = str(data["generator"]), without(data, "generator")
        with at("generator"):
            plugin = self._plugins.find(name, GENERATORS)
        if plugin is None:
            return validated(GENERATORS[name].load(), settings)
        plugin.check(settings, generators.SUPPLIED)
        return generators.PluginGenerator(plugin=plugin, settings=settings)


def _content_of(sample: Sample) -> list[Any]:
    """All that a recording holds, whatever its file is called and however it is spelt."""
    series = sample.series
    arrays = (series.values, series.runs, series.segments)
    return [
        [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays],
        [series.names, series.owners, series.times.astype(str).tolist()],
        None if sample.links is None else sample.links.to_csv(index=False),
        [sample.leaders, sample.order, sample.target],
        None if sample.filters is None else sample.filters.to_csv(index=False),
        joblib.hash(dict(sample.extras)) if sample.extras else None,
    ]


def digest_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]
