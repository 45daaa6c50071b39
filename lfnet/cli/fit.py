"""`lfnet fit`."""

import logging
from dataclasses import fields
from enum import StrEnum
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from lfnet.cli.flags import Reading, option, split_names, with_groups
from lfnet.errors import InputError
from lfnet.leaders.options import LeaderOptions
from lfnet.network.options import NetworkOptions

if TYPE_CHECKING:
    from lfnet.api.results import Fit

_either = partial(option, "Either model (chosen from the data unless given)")
_leaders = partial(option, "Leader model")
_network = partial(option, "Network model")
_checks = partial(option, "Checks on the answer")


class Model(StrEnum):
    LEADERS = "leaders"
    NETWORK = "network"


class Either(TypedDict, total=False):
    method: Annotated[str, _either("A method that `lfnet list` shows.", metavar="NAME")]
    solver: Annotated[str, _either("A solver that `lfnet list` shows.", metavar="NAME")]
    order: Annotated[int, _either("The longest delay of a filter.", metavar="N")]
    stride: Annotated[int, _either("Fit the means of blocks of N samples.", metavar="N")]
    difference: Annotated[bool, _either("Fit changes in place of levels.")]
    gaps: Annotated[str, _either("Empty cells: complete, fill or interpolate.", metavar="HOW")]
    groups: Annotated[
        list[str],
        _either("An agent of several columns: NAME=A,B, or prefix.", "--group", metavar="RULE"),
    ]
    tol: Annotated[float, _either("The duality gap at which a solver stops.", metavar="X")]


class Leaders(TypedDict, total=False):
    max_leaders: Annotated[int, _leaders("The most leaders allowed.", metavar="N")]
    target: Annotated[str, _leaders("Explain this signal alone.", metavar="NAME")]
    domain: Annotated[Path, _leaders("A YAML file that bounds the filters.", metavar="FILE")]
    require: Annotated[list[str], _leaders("Signals that must lead.", metavar="A,B")]
    forbid: Annotated[list[str], _leaders("Signals that may not lead.", metavar="A,B")]
    voting: Annotated[bool, _leaders("Let each signal vote for its leaders.", "--voting")]
    chains: Annotated[bool, _leaders("Follow a chain to its head (the default).")]
    skip_links: Annotated[bool, _leaders("Let a leader skip a follower.", "--skip-links")]
    intercept: Annotated[bool, _leaders("Fit a constant for each follower (the default).")]
    max_iterations: Annotated[int, _leaders("When a relaxation gives up.", metavar="N")]
    time_limit: Annotated[float, _leaders("When `exact` stops its proof.", metavar="SECONDS")]


class Network(TypedDict, total=False):
    same_time: Annotated[bool, _network("Count links within one sample as edges.")]
    require_link: Annotated[list[str], _network("A link that must exist.", metavar="FROM,TO")]
    forbid_link: Annotated[list[str], _network("A link that may not exist.", metavar="FROM,TO")]
    noise_bound: Annotated[float, _network("The largest residual allowed.", metavar="X")]
    jump_penalty: Annotated[str, _network("The weight of jumps, or `paper`.", metavar="X")]
    prune: Annotated[bool, _network("Refit, and drop needless links (the default).")]
    max_parents: Annotated[int, _network("Parents per signal, for `cols`.", metavar="N")]


class Checks(TypedDict, total=False):
    bootstrap: Annotated[int, _checks("Refit on N resamples, for confidence.", min=1, metavar="N")]
    seed: Annotated[int, _checks("The bootstrap's seed.", min=0, metavar="N")]
    block: Annotated[int, _checks("The bootstrap's block length.", min=1, metavar="N")]
    window: Annotated[int, _checks("Refit in windows of N samples.", min=2, metavar="N")]
    window_step: Annotated[int, _checks("Samples between windows.", min=1, metavar="N")]
    holdout: Annotated[float, _checks("Test on this last share, such as 0.25.", metavar="SHARE")]
    jobs: Annotated[int, _checks("Worker processes; one a core by default.", metavar="N")]
    cluster: Annotated[str, _checks("A dask scheduler to work on.", metavar="ADDRESS")]


@with_groups
def fit(
    files: Annotated[
        list[Path],
        typer.Argument(help="CSV, Excel, Parquet, .npy or .mat; one recording each."),
    ],
    *,
    model: Annotated[
        Model, typer.Option(help="A few leaders for all, or a sparse graph with events.")
    ] = Model.LEADERS,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the results; else a new one.", metavar="DIR")
    ] = None,
    reading: Reading,
    either: Either,
    leaders: Leaders,
    network: Network,
    checks: Checks,
) -> None:
    """Find which signals in your data drive the others."""
    _refuse_idle(model, leaders, network, checks)
    keywords = _leader_keywords(leaders) if model is Model.LEADERS else _network_keywords(network)
    _check_early(
        LeaderOptions if model is Model.LEADERS else NetworkOptions, {**either, **keywords}
    )

    from lfnet.api.fitting import fit_leaders, fit_network
    from lfnet.api.outputs import OUTPUTS
    from lfnet.cli.progress import show_progress
    from lfnet.parallel import workers
    from lfnet.reading.read import read_series
    from lfnet.report.summary import summary
    from lfnet.writing import check_folder

    folder = out or _new_folder(f"{files[0].stem}-{model}")
    check_folder(folder, OUTPUTS, files)
    table = read_series(files, **reading)
    fit_table: Any = fit_leaders if model is Model.LEADERS else fit_network
    with workers(checks.get("jobs"), checks.get("cluster")), show_progress():
        result = _checked(fit_table(table, **either, **keywords), checks)
    try:
        print(summary(result, command_line=True), flush=True)
    finally:  # a reader such as `head` may close the pipe
        result.save(folder)
    logging.getLogger("lfnet").info(
        "\nWrote %s, with the tables beside it.", folder / "report.html"
    )


def _refuse_idle(model: Model, leaders: Leaders, network: Network, checks: Checks) -> None:
    """An option that would have no effect is a mistake."""
    other, foreign = ("network", network) if model is Model.LEADERS else ("leaders", leaders)
    needs = dict.fromkeys(foreign, f"--model {other}")
    for name, needed in {
        "seed": "bootstrap",
        "block": "bootstrap",
        "window_step": "window",
    }.items():
        if name in checks and needed not in checks:
            needs[name] = f"--{needed}"
    for name, needed in needs.items():
        raise InputError(f"--{name.replace('_', '-')} applies only with {needed}")


def _check_early(options: type, keywords: dict[str, Any]) -> None:
    """Refuse a bad option now, and not after a large file has been read."""
    options(**{each.name: keywords[each.name] for each in fields(options) if each.name in keywords})


def _leader_keywords(leaders: Leaders) -> dict[str, Any]:
    keywords: dict[str, Any] = dict(leaders)
    keywords["required"] = split_names(keywords.pop("require", ()))
    keywords["forbidden"] = split_names(keywords.pop("forbid", ()))
    return keywords


def _network_keywords(network: Network) -> dict[str, Any]:
    keywords: dict[str, Any] = dict(network)
    keywords["required"] = [split_names([link]) for link in keywords.pop("require_link", ())]
    keywords["forbidden"] = [split_names([link]) for link in keywords.pop("forbid_link", ())]
    if (penalty := network.get("jump_penalty", "paper")) != "paper":
        try:
            keywords["jump_penalty"] = float(penalty)
        except ValueError:
            raise InputError(f"--jump-penalty is a number or `paper`, not {penalty!r}") from None
    return keywords


def _checked(result: "Fit", checks: Checks) -> "Fit":
    """The quickest checks run first, so that a refusal wastes little."""
    if "holdout" in checks:
        result = result.with_holdout(checks["holdout"])
    if "window" in checks:
        result = result.with_windows(checks["window"], checks.get("window_step"))
    if "bootstrap" in checks:
        seed, block = checks.get("seed", 0), checks.get("block")
        result = result.with_bootstrap(checks["bootstrap"], seed=seed, block=block)
    return result


def _new_folder(name: str) -> Path:
    candidates = (Path(name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in candidates if not folder.exists())
