"""`lfnet fit`."""

import logging
import shlex
from collections.abc import Container
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lfnet.cli.flags import Flags, Given, Reading, with_flags
from lfnet.errors import InputError
from lfnet.leaders.options import LeaderOptions
from lfnet.network.options import NetworkOptions
from lfnet.options import Options, flag, option
from lfnet.regression.options import FitOptions

if TYPE_CHECKING:
    from lfnet.api.fit import Fit


class Model(StrEnum):
    LEADERS = "leaders"
    NETWORK = "network"


@dataclass(frozen=True, kw_only=True)
class Checks(Options):
    bootstrap: int | None = option(
        None, "Refit on N resamples, for confidence.", "N", least=1, most=100_000
    )
    seed: int = option(0, "The bootstrap's seed.", "N", least=0)
    block: int | None = option(None, "The bootstrap's block length.", "N", least=1)
    window: int | None = option(None, "Refit in windows of N samples.", "N", least=4)
    window_step: int | None = option(None, "Samples between windows.", "N", least=1)
    holdout: float | None = option(None, "Test on this last share, such as 0.25.", "SHARE")
    jobs: int | None = option(None, "Worker processes; one a core by default.", "N")
    cluster: str | None = option(None, "A dask scheduler to work on.", "ADDRESS")

    def applied(self, result: "Fit") -> "Fit":
        """The quickest checks run first, so that a refusal wastes little."""
        if self.holdout is not None:
            result = result.with_holdout(self.holdout)
        if self.window:
            result = result.with_windows(self.window, self.window_step)
        if self.bootstrap:
            result = result.with_bootstrap(self.bootstrap, seed=self.seed, block=self.block)
        return result


@with_flags
def fit(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            help="CSV, Excel, JSON, Parquet, .npy or .mat, also compressed; "
            "- for standard input. Each is one recording."
        ),
    ],
    *,
    model: Annotated[
        Model, typer.Option(help="A few leaders for all, or a sparse graph with events.")
    ] = Model.LEADERS,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the results; else a new one.", metavar="DIR")
    ] = None,
    reading: Reading,
    either: Annotated[Given, Flags(FitOptions, "Either model (chosen from the data unless given)")],
    leaders: Annotated[Given, Flags(LeaderOptions, "Leader model", without=FitOptions)],
    network: Annotated[Given, Flags(NetworkOptions, "Network model", without=FitOptions)],
    checks: Annotated[Given, Flags(Checks, "Checks on the answer")],
) -> None:
    """Find which signals in your data drive the others."""
    models = {Model.LEADERS: (LeaderOptions, leaders), Model.NETWORK: (NetworkOptions, network)}
    options, own = models.pop(model)
    for other, (foreign, given) in models.items():
        _refuse_idle(foreign, given, f"--model {other}")
    for needed, names in {"bootstrap": {"seed", "block"}, "window": {"window_step"}}.items():
        if needed not in checks:
            _refuse_idle(Checks, names & checks.keys(), f"--{needed}")
    # A bad option is refused now, and not after a large file has been read.
    asked, _ = Checks(**checks), options(**either, **own)

    from lfnet.api.fit import file_names
    from lfnet.api.fitting import fit_leaders, fit_network
    from lfnet.cli.progress import show_progress
    from lfnet.parallel import workers
    from lfnet.reading.formats.files import expanded, file_stem
    from lfnet.reading.read import read_series
    from lfnet.writing import check_folder, new_folder

    files = expanded(files)
    check_folder(out or Path(), file_names() if out else (), files)
    table = read_series(files, **reading)
    fit_table: Any = fit_leaders if model is Model.LEADERS else fit_network
    with workers(asked.jobs, asked.cluster), show_progress():
        result = asked.applied(fit_table(table, **either, **own))
    command = shlex.join(["lfnet", *context.obj])
    result = result.with_command(command)
    try:
        print(result.summary(command_line=True), flush=True)
    finally:  # a reader such as `head` may close the pipe
        folder = result.save(out or new_folder(Path(f"{file_stem(files[0])}-{model}")))
    logging.getLogger("lfnet").info(
        "\nWrote %s, with the tables beside it.", folder / "report.html"
    )


def _refuse_idle(options: type[Options], given: Container[str], needed: str) -> None:
    """An option that would have no effect is a mistake."""
    for each in fields(options):
        if each.name in given:
            raise InputError(f"{flag(each).partition('/')[0]} applies only with {needed}")
