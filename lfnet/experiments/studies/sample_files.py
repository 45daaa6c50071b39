"""Samples to and from files: `data: {file: ...}`, and what `lfnet simulate` writes."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field, create_model, field_validator

from lfnet.errors import InputError
from lfnet.experiments.study import DomainSettings, Names, Recording, Sample
from lfnet.leaders.domains import Ball, Box
from lfnet.reading.options import ReadOptions
from lfnet.reading.prepare import as_frame, as_series
from lfnet.reading.read import read_series
from lfnet.report.csv import unguarded, write_csv
from lfnet.series.series import Series
from lfnet.writing import check_folder, replacing

_READ_OPTIONS: dict[str, Any] = {
    field.name: (field.type, field.default) for field in fields(ReadOptions)
}
_Reading: Any = create_model("Reading", __base__=Recording, **_READ_OPTIONS)


class DataFile(_Reading):
    """A table on disk, read with the options of `lfnet fit`. Paths start at the spec's folder."""

    columns: Names | None = None
    missing: Names = Field([])
    file: Names = Field(min_length=1, description="A file, or one for each recording.")
    truth: str | None = Field(None, description="A CSV file of the true links: source,target.")
    target: str | None = Field(None, description="The signal to explain, in `problem: single`.")
    groups: dict[str, list[str]] | None = Field(None, description="The columns of each agent.")

    @field_validator("file", "truth")
    @classmethod
    def _possible_path(cls, paths: Any) -> Any:
        if "\0" in "".join(paths or ""):
            raise ValueError("should be a path without a NUL character")
        return paths

    def read(self, folder: Path, problem: str, domain: DomainSettings | None) -> Sample:
        options = self.model_dump(include=set(_READ_OPTIONS))
        table = read_series([folder / name for name in self.file], **options)
        series = as_series(table, groups=self.groups, keep=[self.target] if self.target else [])
        links = _read_links(folder / self.truth) if self.truth else None
        return sample_of(series, links, problem, domain, self.target)


def sample_of(
    series: Series,
    links: pd.DataFrame | None,
    problem: str,
    domain: DomainSettings | None,
    target: str | None = None,
) -> Sample:
    """A user's data as a sample. Domains are centred on zero, and leaders are never targets.

    In a single-output problem the target is by default that of the last link.
    """
    leaders = None
    if links is not None:
        sources, targets = set(links["source"]), set(links["target"])
        for name in sorted(sources | targets):
            if name not in series.names:
                series.agent_number(name)
        leaders = sorted(sources - targets)
        target = target or next(reversed(links["target"].tolist()), None)
    if problem == "single":
        if target is None:
            raise InputError("`problem: single` needs `data.target`; or use `problem: shared`")
        series.agent_number(target)
    return Sample(
        series=series,
        links=links,
        leaders=leaders,
        domain=domain and around_zero(domain),
        target=target if problem == "single" else None,
    )


def write_sample(sample: Sample, folder: Path) -> list[Path]:
    """Write the series, its true links and the rest of the truth, but over no one's own files."""
    names = ("series.csv", "truth.csv", "simulated.json")
    check_folder(folder, names)
    table = as_frame(sample.series)
    links = pd.DataFrame(columns=["source", "target"]) if sample.links is None else sample.links
    known = {"leaders": sample.leaders, "order": sample.order, "target": sample.target}
    with replacing(folder) as scratch:
        series, truth, facts = (scratch / name for name in names)
        write_csv(table.rename_axis(table.index.name or "time"), series, index=True)
        write_csv(links, truth)
        facts.write_text(json.dumps(known) + "\n", encoding="utf-8")
    return [folder / name for name in names]


def around_zero(domain: DomainSettings) -> Ball | Box:
    """The spec's domain, for data that bring no centres of their own."""
    if domain.type == "ellipsoid":
        raise InputError("with data of your own, the domain must be a ball or a box")
    return Ball(0, domain.radius) if domain.type == "ball" else Box(-domain.radius, domain.radius)


def _read_links(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False, skipinitialspace=True)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    table = table.rename(columns=lambda name: name.strip().lower())
    if not {"source", "target"} <= set(table):
        raise InputError(f"{path} must start with the line source,target")
    links = table[["source", "target"]].map(lambda name: unguarded(name.strip()))
    return links[links["source"] != ""]
