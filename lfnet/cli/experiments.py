"""`lfnet run`, `sweep`, `merge`, `plot` and `simulate`."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lfnet.errors import InputError

if TYPE_CHECKING:
    from lfnet.experiments.results.reader import Results
    from lfnet.experiments.running.recording import Recorder

_log = logging.getLogger("lfnet")
_MOST_LINES, _MOST_VERDICTS = 80, 2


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
    _option("A Python file with generators, methods, solvers or metrics.", metavar="FILE"),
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
        shard: Annotated[
            str | None, _option("Run one share of the trials, for `lfnet merge`.", metavar="K/N")
        ] = None,
        time_limit: Annotated[
            float | None, _option("Stop a method after this long on a trial.", metavar="SECONDS")
        ] = None,
        memory: Annotated[
            float | None,
            _option("Memory to allow; by default all that this job may use.", metavar="GB", min=0),
        ] = None,
        plugin: PluginFiles = None,
        fresh: Annotated[bool, _option("Compute stored results again.", "--fresh")] = False,
        skip_missing: Annotated[
            bool, _option("Succeed, with a note, if public data cannot be had.", "--skip-missing")
        ] = False,
    ) -> None:
        from lfnet.cli.progress import show_progress
        from lfnet.experiments.planning.loading import load_plan
        from lfnet.experiments.running.memory import affordable_jobs
        from lfnet.experiments.running.runner import Shard, run_plan, with_stored_trials
        from lfnet.experiments.study import Unavailable
        from lfnet.parallel import workers

        if over and not sweep:
            raise InputError("--over makes a grid; use `lfnet sweep`")
        share = None if shard is None else Shard.parse(shard)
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
        folder = out or Path(
            "out", plan.spec.name + ("-shard-{}-of-{}".format(*share) if share else "")
        )
        if not ("trials" in changes or quick or fresh or share):
            plan = with_stored_trials(plan, folder)
        jobs = affordable_jobs(plan, 1 if cluster else jobs, memory)
        with workers(jobs, cluster), show_progress():
            recorder = run_plan(plan, folder, share, fresh=fresh)
        _finish(recorder, folder)

    command.__doc__ = summary
    return command


run = _command(False, "Run the trials of a spec's base point, and print the summary.")
sweep = _command(True, "Run every point of a spec's grid. Running it again resumes.")


def merge(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The shards' folders.")],
    out: Annotated[Path, _option("The folder for the whole experiment.", metavar="DIR")],
) -> None:
    """Join the folders of runs with --shard, in any order, and draw the whole."""
    from lfnet.experiments.running.merge import merge_folders

    _finish(merge_folders(folders, out), out)


def plot(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An output folder.")],
    x: Annotated[str | None, _option("A swept key, or `seconds`.", "--x", metavar="KEY")] = None,
    y: Annotated[
        str | None, _option("Draw this metric, and nothing else.", "--y", metavar="METRIC")
    ] = None,
    value: Annotated[
        str | None, _option("Draw a heat map of this over the keys --x and --y.", metavar="METRIC")
    ] = None,
    against: Annotated[
        str | None, _option("Draw differences from this method.", metavar="LABEL")
    ] = None,
    settings: Annotated[
        list[str] | None,
        _option("Another key of that figure, as in log_y=true.", "--set", metavar="KEY=VALUE"),
    ] = None,
) -> None:
    """Draw an experiment's figures and tables again from its CSV files, or one more figure."""
    from lfnet.experiments.drawing.publish import publish_figure, republish
    from lfnet.experiments.results.reader import open_results
    from lfnet.experiments.specs.spec import assigned

    if y is None and (x or value or against or settings):
        raise InputError("say what to draw with --y, as in --x domain.radius --y jaccard")
    with open_results(folder) as results:
        if y is None:
            republish(results, folder)
            _conclude(results, folder)
            return
        entry = {"x": x or next(iter(results.axes), "method"), "y": y, "against": against}
        entry |= {"kind": "heatmap", "value": value} if value else {}
        for key, given in _pairs("--set", settings).items():
            entry = assigned(entry, key, given)
        print(folder / f"{publish_figure(results, folder, entry)}.png")
        if results.partial:
            _log.warning("%s", results.partial)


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
    from lfnet.experiments.running.memory import affordable_jobs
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


def _finish(recorder: "Recorder", folder: Path) -> None:
    results = recorder.results
    if waiting := results.run.shard and results.partial:
        _log.info("Shard %s is in %s. `lfnet merge` joins the shards.", results.run.shard, folder)
    else:
        _print_summary(results)
        _conclude(results, folder)
    if recorder.failures or (results.partial and not waiting):
        raise typer.Exit(1)


def _print_summary(results: "Results") -> None:
    from lfnet.experiments.drawing.publish import summary_table

    table = summary_table(results)
    if len(table.body) > _MOST_LINES:
        note = f"The first {_MOST_LINES} of {len(table.body):,} rows; summary.csv has them all."
        table = replace(table, body=table.body[:_MOST_LINES], notes=[note, *table.notes])
    print(table.plain(shutil.get_terminal_size((120, 24)).columns))


def _conclude(results: "Results", folder: Path) -> None:
    from lfnet.experiments.drawing.publish import output_files, verdicts
    from lfnet.words import listed, printable

    for label, sentences in list(verdicts(results).items())[:_MOST_VERDICTS]:
        _log.info("%s", printable(f"{label}. {' '.join(sentences)}"))
    if results.partial:
        _log.warning("%s Running the spec again computes them.", results.partial)
    files = (name for name in output_files(results.spec) if (folder / name).exists())
    shown = [name for name in files if name.endswith((".png", ".md", ".csv"))]
    _log.info("See %s in %s.", listed([*shown, "report.html"]), folder)
