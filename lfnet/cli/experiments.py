"""`lfnet run`, `sweep`, `plot` and `simulate`."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lfnet.errors import InputError

if TYPE_CHECKING:
    from lfnet.experiments.results.reader import Results

_log = logging.getLogger("lfnet")
_MOST_LINES = 80


def _option(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, show_default=False, **details)


SpecName = Annotated[
    str, typer.Argument(metavar="SPEC", help="A YAML file, or a bundled spec's name.")
]
Out = Annotated[Path | None, _option("The output folder; by default out/NAME.", metavar="DIR")]
Set = Annotated[
    list[str] | None,
    _option("Change a key, as in data.samples=50. Repeatable.", "--set", metavar="KEY=VALUE"),
]
PluginFiles = Annotated[
    list[Path] | None,
    _option("A Python file with generators or methods of your own.", metavar="FILE"),
]


def _command(sweep: bool, summary: str) -> Any:
    def command(
        spec: SpecName,
        out: Out = None,
        trials: Annotated[int | None, _option("Trials at each point.", metavar="N", min=1)] = None,
        settings: Set = None,
        over: Annotated[
            list[str] | None,
            _option("Add or replace an axis. Repeatable.", metavar="KEY=V1,V2", hidden=not sweep),
        ] = None,
        quick: Annotated[bool, _option("Use the spec's `quick:` sizes.", "--quick")] = False,
        jobs: Annotated[int | None, _option("Workers; by default one a core.", metavar="N")] = None,
        cluster: Annotated[str | None, _option("A dask scheduler.", metavar="ADDRESS")] = None,
        time_limit: Annotated[
            float | None, _option("Stop a method after this long on a trial.", metavar="SECONDS")
        ] = None,
        memory: Annotated[
            float | None,
            _option("Memory to allow; by default this machine's.", metavar="GB", min=0),
        ] = None,
        plugin: PluginFiles = None,
        fresh: Annotated[bool, _option("Compute stored results again.", "--fresh")] = False,
        skip_missing: Annotated[
            bool, _option("Succeed, with a note, if public data cannot be had.", "--skip-missing")
        ] = False,
    ) -> None:
        from lfnet.cli.progress import show_progress
        from lfnet.experiments.planning.loading import load_plan
        from lfnet.experiments.running.runner import affordable_jobs, run_plan
        from lfnet.experiments.study import Unavailable
        from lfnet.parallel import workers

        if over and not sweep:
            raise InputError("--over makes a grid; use `lfnet sweep`")
        given = {"trials": trials, "time_limit": time_limit}
        changes = _pairs("--set", settings) | {k: v for k, v in given.items() if v is not None}
        axes = _pairs("--over", over, "[{}]")
        try:
            plan = load_plan(
                spec, sweep=sweep, settings=changes, over=axes, quick=quick, plugins=plugin or []
            )
        except Unavailable as reason:
            if not skip_missing:
                raise
            _log.warning("Skipped %s: %s", spec, reason)
            return
        folder = out or Path("out", plan.spec.name)
        jobs = affordable_jobs(plan, 1 if cluster else jobs, memory)
        with workers(jobs, cluster), show_progress():
            results = run_plan(plan, folder, fresh=fresh)
        _print_summary(results)
        _conclude(results, folder)
        if results.partial:
            raise typer.Exit(1)

    command.__doc__ = summary
    return command


run = _command(False, "Run the trials of a spec's base point, and print the summary.")
sweep = _command(True, "Run every point of a spec's grid. Running it again resumes.")


def plot(folder: Annotated[Path, typer.Argument(metavar="DIR", help="An output folder.")]) -> None:
    """Draw an experiment's figures and tables again, from its CSV files."""
    from lfnet.experiments.drawing.publish import publish
    from lfnet.experiments.results.reader import open_results

    with open_results(folder) as results:
        publish(results, folder)
        _conclude(results, folder)


def simulate(
    spec: SpecName,
    out: Annotated[
        Path | None, _option("The output folder; by default out/NAME-data.", metavar="DIR")
    ] = None,
    trial: Annotated[int, _option("The trial to write; by default 0.", metavar="N", min=0)] = 0,
    settings: Set = None,
    plugin: PluginFiles = None,
) -> None:
    """Write one data set of a spec's base point, as series.csv and truth.csv."""
    from lfnet.experiments.planning.loading import load_plan
    from lfnet.experiments.running.runner import affordable_jobs
    from lfnet.experiments.studies.sample_files import write_sample

    plan = load_plan(spec, sweep=False, settings=_pairs("--set", settings), plugins=plugin or [])
    affordable_jobs(plan, 1, None)
    folder = out or Path("out", f"{plan.spec.name}-data")
    for path in write_sample(plan.arms[0].setup.sample(trial), folder):
        print(path)


def _pairs(option: str, items: list[str] | None, form: str = "{}") -> dict[str, Any]:
    from lfnet.yaml_file import parse_yaml

    pairs = {}
    for item in items or []:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals):
            raise InputError(f"{option} {item}: write KEY=VALUE, as in domain.radius=0.5")
        pairs[key] = parse_yaml(form.format(value), f"{option} {key}").content
    return pairs


def _print_summary(results: "Results") -> None:
    from lfnet.experiments.drawing.publish import summary_table

    table = summary_table(results)
    if len(table.body) > _MOST_LINES:
        note = f"The first {_MOST_LINES} of {len(table.body):,} rows; summary.csv has them all."
        table = replace(table, body=table.body[:_MOST_LINES], notes=[note, *table.notes])
    print(table.plain(shutil.get_terminal_size((120, 24)).columns))


def _conclude(results: "Results", folder: Path) -> None:
    from lfnet.experiments.drawing.publish import output_files
    from lfnet.words import listed

    if results.partial:
        _log.warning("%s Running the spec again computes them.", results.partial)
    shown = [name for name in output_files(results.spec) if name.endswith((".png", ".md"))]
    _log.info("See %s in %s.", listed([*shown, "report.html"]), folder)
