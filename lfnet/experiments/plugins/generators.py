"""A user's function as a source of data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import InstanceOf, model_serializer

from lfnet.errors import InputError
from lfnet.experiments.plugins.loading import Plugin
from lfnet.experiments.plugins.returned import as_links, unexpected
from lfnet.experiments.studies.sample_files import around_zero, sample_of
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.reading.prepare import as_series

SUPPLIED = ("domain", "problem")

_EXPECTED = "a table, a table and its true links as (source, target) pairs, or a Sample"
_FILTER_COLUMNS = ("source", "target", "lag", "coefficient")


class PluginGenerator(Generator):
    """Calls `function(rng, **settings)` for a table, a table and its true links, or a `Sample`."""

    plugin: InstanceOf[Plugin]
    settings: dict[str, Any]

    @model_serializer
    def _flat(self) -> dict[str, Any]:
        return {**self.settings, "plugin": self.plugin.version}

    def load(self) -> None:
        self.plugin.load()

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        made = self._made(rng, problem, domain)
        if isinstance(made, Sample):
            return self._completed(made, problem, domain)
        table, given = made if isinstance(made, tuple) and len(made) == 2 else (made, None)
        links = as_links(given)
        if table is None or np.isscalar(table) or (links is None and given is not None):
            raise unexpected(self.plugin.name, made, _EXPECTED)
        sample = sample_of(as_series(table, screen=False), links, problem, domain)
        return replace(sample, order=self.settings.get("order"))

    def ignores_domain(self, problem: str, domain: DomainSettings | None) -> bool:
        """Whether its samples bring domains of their own, which the spec's has no say in."""
        if "domain" not in self.settings and self.plugin.wanted({"domain": domain}):
            return False
        try:
            made = self._made(np.random.default_rng(0), problem, domain)
        except (Exception, SystemExit):  # the trials will report it
            return False
        return isinstance(made, Sample) and made.domain is not None

    def _made(self, rng: np.random.Generator, problem: str, domain: DomainSettings | None) -> Any:
        supplied = self.plugin.wanted({"domain": domain, "problem": problem})
        return self.plugin.load()(rng, **supplied | self.settings)

    def _completed(self, made: Sample, problem: str, domain: DomainSettings | None) -> Sample:
        """The user's sample, with what it leaves out derived as for a table and its links."""
        links, filters = as_links(made.links), made.filters
        if links is None and made.links is not None:
            raise InputError(f"the `links` of {self.plugin.name} should be (source, target) pairs")
        if filters is not None:
            if not (isinstance(filters, pd.DataFrame) and {*_FILTER_COLUMNS} <= {*filters}):
                columns = ", ".join(_FILTER_COLUMNS)
                raise InputError(f"the `filters` of {self.plugin.name} need the columns {columns}")
            filters = as_links(filters)
        series = as_series(made.series, screen=False)
        single = problem == "single" and (made.target is not None or links is not None)
        plain = sample_of(series, links, "single" if single else "shared", None, made.target)
        return replace(
            made,
            series=series,
            links=links,
            filters=filters,
            leaders=plain.leaders if made.leaders is None else list(map(str, made.leaders)),
            target=plain.target,
            domain=made.domain or (domain and around_zero(domain)),
        )
