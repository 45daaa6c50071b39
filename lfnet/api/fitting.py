"""From a user's table to a fit."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from lfnet.analysis.missing import fit_with_gaps, tolerant
from lfnet.api.results import LeaderFit, NetworkFit, Recipe
from lfnet.errors import InputError
from lfnet.leaders.domains import Domain
from lfnet.leaders.options import LeaderOptions
from lfnet.network.options import NetworkOptions
from lfnet.reading.prepare import as_series
from lfnet.regression.estimate import Estimate
from lfnet.report.findings import Origin
from lfnet.report.text import listed
from lfnet.series.describe import describe
from lfnet.series.series import Series

Groups = Mapping[str, Sequence[str]] | Sequence[str] | str
Name = str | int


def fit_leaders(
    data: Any,
    *,
    order: int | None = None,
    max_leaders: int | None = None,
    domain: Domain | str | PathLike[str] | None = None,
    target: Name | None = None,
    method: str = "auto",
    solver: str = "auto",
    voting: bool = False,
    intercept: bool = True,
    required: Iterable[Name] | Name = (),
    forbidden: Iterable[Name] | Name = (),
    stride: int | None = None,
    difference: bool | None = None,
    chains: bool = True,
    skip_links: bool = False,
    time_limit: float = LeaderOptions.time_limit,
    tol: float = LeaderOptions.tol,
    max_iterations: int | None = None,
    groups: Groups | None = None,
    gaps: str = "auto",
) -> LeaderFit:
    """Find the few signals that lead the others. What is left as None is chosen from the data.

    data: a DataFrame or an array with time down the rows. A `run` column, or a list of tables,
        gives separate recordings.
    order: the longest delay of a filter.
    max_leaders: the most leaders allowed. The paper's methods return exactly this many.
    domain: where each filter must lie: a `Ball`, `Box` or `Ellipsoid`, or a domain file.
    target: explain this signal alone. Without it, all signals share the leaders.
    method, solver: names that `lfnet list` shows.
    voting: find each signal's own leaders, and take those named most often.
    intercept: fit a constant for each follower.
    required, forbidden: signals that must lead, and that may not.
    stride, difference: the block length to average over, and whether to difference.
    chains: for `auto`, replace a leader by the head of the chain that it sits in.
    skip_links: for `swap` and `exact`, let a leader skip a follower.
    time_limit: seconds after which `exact` returns the best set so far.
    tol: the relative duality gap at which a relaxation counts as solved.
    max_iterations: for a relaxation, in place of the solver's own limit.
    groups: agents of several columns, as `{name: columns}`, or `"prefix"` for `ant_x`, `ant_y`.
    gaps: how to treat empty cells: `auto`, `complete`, `fill` or `interpolate`.
    """
    from lfnet.leaders.fit import estimate_leaders

    options = LeaderOptions(
        order=order,
        max_leaders=max_leaders,
        target=target,
        method=method,
        solver=solver,
        voting=voting,
        intercept=intercept,
        required=_names(required),
        forbidden=_names(forbidden),
        stride=stride,
        difference=difference,
        chains=chains,
        skip_links=skip_links,
        time_limit=time_limit,
        tol=tol,
        max_iterations=max_iterations,
    )
    named = [*options.required, *_names(target)]
    with _naming_files(data):
        series = as_series(data, groups=groups, screen=domain is None, keep=named)
    if isinstance(domain, str | PathLike):
        from lfnet.api.domain_file import read_domain

        domain = read_domain(Path(domain), series.names, order)
    if not isinstance(domain, Domain | None):
        raise InputError(f"a domain is a Ball, Box, Ellipsoid or file, not {domain!r:.60}")
    series = _noting_idle(series, options, ["skip_links", "time_limit", "max_iterations"])
    fit = partial(estimate_leaders, options=replace(options, domain=domain))
    return LeaderFit(**_fitted(data, series, fit, gaps))


def fit_network(
    data: Any,
    *,
    order: int | None = None,
    method: str = "auto",
    solver: str = "auto",
    same_time: bool = False,
    required: Iterable[tuple[str, str]] = (),
    forbidden: Iterable[tuple[str, str]] = (),
    stride: int | None = None,
    difference: bool | None = None,
    noise_bound: float | None = None,
    jump_penalty: float | Literal["paper"] = NetworkOptions.jump_penalty,
    prune: bool = True,
    max_parents: int | None = None,
    tol: float = NetworkOptions.tol,
    groups: Groups | None = None,
    gaps: str = "auto",
) -> NetworkFit:
    """Find a sparse graph, and the jumps of its inputs. What is None is chosen from the data.

    data, order, method, solver, stride, difference, groups, gaps: as for `fit_leaders`.
    same_time: let links within one sample into `edges` and `scores`.
    required, forbidden: links, as (source, target), that must be in the graph and that may not.

    For the paper's methods:
    noise_bound: the largest residual allowed, in the data's units.
    jump_penalty: the weight of the inputs' jumps, or `"paper"` for the published rule.
    prune: refit by least squares, and drop the links and jumps that do not pay their way.
    max_parents: for `cols`, the number of parents of every node.
    tol: the relative duality gap at which a problem counts as solved.
    """
    from lfnet.network.fit import estimate_network

    options = NetworkOptions(
        order=order,
        method=method,
        solver=solver,
        same_time=same_time,
        required=tuple(required or ()),
        forbidden=tuple(forbidden or ()),
        stride=stride,
        difference=difference,
        noise_bound=noise_bound,
        jump_penalty=jump_penalty,
        prune=prune,
        max_parents=max_parents,
        tol=tol,
    )
    named = _names(name for link in options.required for name in link)
    with _naming_files(data):
        series = as_series(data, groups=groups, keep=named)
    series = _noting_idle(series, options, ["noise_bound", "jump_penalty", "prune", "max_parents"])
    return NetworkFit(**_fitted(data, series, partial(estimate_network, options=options), gaps))


def _names(given: Iterable[Name] | Name | None) -> tuple[str, ...]:
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given if several else [given]))  # type: ignore[arg-type]


def _noting_idle(
    series: Series, options: LeaderOptions | NetworkOptions, idle: list[str]
) -> Series:
    """Add a note if `auto` was given a setting that only the other methods have."""
    given = [
        name
        for name in ["solver", "tol", *idle]
        if getattr(options, name) != getattr(type(options), name)
    ]
    if options.method != "auto" or not given:
        return series
    note = f"The method auto does not use {listed(given)}; name another method for that."
    return replace(series, notes=(*series.notes, note))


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
    data: Any, series: Series, fit: Callable[[Series], Estimate], gaps: str
) -> dict[str, Any]:
    """Run `fit`, and gather the fields of a `Fit`."""
    logger = logging.getLogger("lfnet")
    for note in series.notes:
        logger.info(note)
    read = data.attrs if isinstance(data, pd.DataFrame) else {}
    files = _files(data)
    with _naming_files(data):
        result = fit_with_gaps(series, fit, gaps)
    for note in result.estimate.notes:
        logger.info(note)
    origin = Origin(
        description=describe(series),
        signals={agent: [series.names[c] for c in own] for agent, own in series.agents.items()},
        samples=len(series.values),
        files=[file.name for file in files],
        reading=read.get("options", {}),
        notes=series.notes,
    )
    return {
        "estimate": result.estimate,
        "origin": origin,
        "series": result.series,
        "filled": result.filled,
        "filled_mask": result.mask,
        "recipe": Recipe(series, tolerant(fit, gaps), files),
    }
