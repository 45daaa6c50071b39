"""From a user's table, or a saved fit, to a fit."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from lfnet.analysis.effects import LINK_TABLES, Effects
from lfnet.analysis.extent import Clock, Ranges
from lfnet.analysis.missing import fit_with_gaps, tolerant
from lfnet.api.lazy import Later
from lfnet.api.leader_fit import LeaderFit
from lfnet.api.network_fit import NetworkFit
from lfnet.api.origin import Origin, Recipe, checksums
from lfnet.api.saved import read_saved
from lfnet.errors import InputError
from lfnet.leaders.domains import Domain
from lfnet.leaders.options import LeaderOptions
from lfnet.network.options import NetworkOptions
from lfnet.options import keywords_of
from lfnet.reading.prepare import as_series
from lfnet.regression.conditioning.columns import controls_last
from lfnet.regression.options import FitOptions
from lfnet.regression.terms import Wave
from lfnet.series.describe import describe
from lfnet.series.series import Series
from lfnet.series.step import Step
from lfnet.words import listed


@keywords_of(LeaderOptions)
def fit_leaders(data: Any, options: LeaderOptions) -> LeaderFit:
    """Find the few signals that lead the others. What is left as None is chosen from the data.

    data: A DataFrame or an array with time down the rows. A `run` column, or a list of tables,
        gives separate recordings.
    """
    from lfnet.leaders.fit import estimate_leaders

    domain = options.domain
    series = _series(data, options, screen=domain is None)
    if isinstance(domain, str | PathLike):
        from lfnet.api.domain_file import read_domain

        domain = read_domain(Path(domain), series.names, options.order)
    if not isinstance(domain, Domain | None):
        raise InputError(f"a domain is a Ball, Box, Ellipsoid or file, not {domain!r:.60}")
    fit = partial(estimate_leaders, options=replace(options, domain=domain))
    return LeaderFit(**_fitted(data, series, fit, options, "fit_leaders"))


@keywords_of(NetworkOptions)
def fit_network(data: Any, options: NetworkOptions) -> NetworkFit:
    """Find a sparse graph, and the jumps of its inputs. What is None is chosen from the data.

    data: As for `fit_leaders`.
    """
    from lfnet.network.fit import estimate_network

    fit = partial(estimate_network, options=options)
    return NetworkFit(**_fitted(data, _series(data, options), fit, options, "fit_network"))


def load_fit(path: str | Path) -> LeaderFit | NetworkFit:
    """Open the folder that `save` or `lfnet fit` wrote, or its `fit.json`."""
    return read_saved(Path(path), (LeaderFit, NetworkFit))


def _series(data: Any, options: FitOptions, screen: bool = True) -> Series:
    """The checked data, with a note if `auto` was given what only the other methods use."""
    with _naming_files(data):
        series = as_series(data, groups=options.groups, screen=screen, keep=options.named)
        series = controls_last(series, options)
    idle = [name for name in options.not_for_auto if name in options.given()]
    notes = [*series.notes]
    if options.method == "auto" and idle:
        notes.append(f"The method auto does not use {listed(idle)}; name another method for that.")
    if not options.groups and (alike := _alike(series.names)):
        notes.append(
            f"Columns such as {listed(alike)} seem to belong to one agent. To compare agents, "
            'give --group prefix (in Python, groups="prefix").'
        )
    return replace(series, notes=tuple(notes))


def _alike(names: Sequence[str]) -> list[str]:
    """The columns of one agent, if most names are a few prefixes with the same endings."""
    members: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        if parts := re.fullmatch(r"(.+)[_. :-]([^\W\d_]+)", name):
            members[parts[1]][parts[2]] = name
    agents = [columns for columns in members.values() if len(columns) > 1]
    same = [columns for columns in agents if columns.keys() == agents[0].keys()]
    return list(same[0].values()) if len(same) > 1 and 2 * sum(map(len, same)) > len(names) else []


def _call(function: str, origin: Origin, options: FitOptions) -> str:
    """The Python that makes this fit."""

    def arguments(first: str, keywords: dict[str, Any]) -> str:
        return ", ".join([first, *(f"{key}={value!r:.200}" for key, value in keywords.items())])

    files = repr(origin.files[0] if len(origin.files) == 1 else origin.files)
    table = f"lfnet.read_series({arguments(files, origin.reading)})" if origin.files else "table"
    return f"lfnet.{function}({arguments(table, options.given())})"


def _files(data: Any) -> tuple[Path, ...]:
    return tuple(map(Path, data.attrs.get("files", ()))) if isinstance(data, pd.DataFrame) else ()


@contextmanager
def _naming_files(data: Any) -> Iterator[None]:
    """Start a refusal with the files that the data were read from."""
    try:
        yield
    except InputError as error:
        if not (files := _files(data)):
            raise
        raise InputError(f"{listed((file.name for file in files), 2)}: {error}") from None


def _fitted(
    data: Any, series: Series, fit: partial[Any], options: FitOptions, name: str
) -> dict[str, Any]:
    """Run `fit`, and gather the fields of a `Fit`."""
    logger = logging.getLogger("lfnet")
    for note in series.notes:
        logger.info(note)
    read = data.attrs if isinstance(data, pd.DataFrame) else {}
    files = _files(data)
    with _naming_files(data):
        result = fit_with_gaps(series, fit, options.gaps)
    for note in (estimate := result.estimate).notes:
        logger.info(note)
    origin = Origin(
        description=describe(series),
        signals={agent: [series.names[c] for c in own] for agent, own in series.agents.items()},
        samples=len(series.values),
        files=[file.name for file in files],
        reading=read.get("options", {}),
        notes=series.notes,
        step=Step.of(series),
        checksums=checksums(series),
        clock=Clock.of(series.times, series.ticks),
        ranges=Ranges.of(series, estimate.model.sampling),
    )
    parts = {each.name: getattr(estimate, each.name) for each in fields(estimate)}
    free = options.method == "auto" and getattr(options, "domain", None) is None
    effects = Effects(estimate, result.series, origin.step, refine=free)
    waves = {term.period for term in estimate.model.baseline if isinstance(term, Wave)}
    periods = [f"{max(period / origin.clock.step, 2):.12g}" for period in sorted(waves)]
    told = replace(fit.keywords["options"], cycles=periods or options.cycles)
    repeats = [tolerant(each, options.gaps) for each in (fit, partial(fit, options=told))]
    return {
        **parts | {name: Later(effects.table, name) for name in parts.keys() & LINK_TABLES},
        "responses": Later(effects.responses),
        "curves": Later(effects.curves),
        "origin": origin,
        "series": result.series,
        "filled": Later(getattr, result, "filled"),
        "filled_mask": Later(getattr, result, "mask"),
        "recipe": Recipe(series, repeats[0], repeats[1], files, _call(name, origin, options)),
    }
