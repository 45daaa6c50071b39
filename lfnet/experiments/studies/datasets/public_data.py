"""`data: {dataset: NAME}`."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from lfnet.errors import unknown
from lfnet.experiments.studies.datasets.fetch import load
from lfnet.experiments.studies.datasets.sources import DATASETS
from lfnet.experiments.studies.sample_files import sample_of
from lfnet.experiments.study import DomainSettings, Recording, Sample
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_series
from lfnet.reading.transforms import transform_table


class PublicData(Recording):
    """A data set of `lfnet data get`, with its true links, agents and teams."""

    dataset: str
    transform: Literal["difference", "log_returns", "log"] | None = None
    without: list[str] = Field([], description="Signals or agents to leave out.")
    target: str | None = Field(None, description="The signal to explain, in `problem: single`.")

    @field_validator("dataset")
    @classmethod
    def _known(cls, name: str) -> str:
        DATASETS[name]
        return name

    def read(self, folder: Path, problem: str, domain: DomainSettings | None) -> Sample:
        dataset = load(self.dataset)
        table, links = dataset.table, dataset.truth
        agents = dataset.agents or {name: [name] for name in table.columns}
        for name in dict.fromkeys(self.without):
            if name not in agents:
                raise unknown("signal", name, agents)
            table = table.drop(columns=agents.pop(name))
        if links is not None:
            links = links[~links.isin(self.without).any(axis=1)]
        table = transform_table(table, ReadOptions(transform=self.transform))
        sample = sample_of(as_series(table, groups=agents), links, problem, domain, self.target)
        return replace(sample, extras={"teams": dataset.teams})
