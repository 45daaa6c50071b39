"""The figures, tables and page of an output folder, from its CSV files alone."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from lfnet.errors import InputError
from lfnet.experiments.catalog import FIGURES
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import Comparing, NothingToDraw, Subset
from lfnet.experiments.drawing.tables import SummaryTable
from lfnet.experiments.drawing.verdicts import verdict
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.drawing.wording import as_html
from lfnet.experiments.metrics import Best
from lfnet.experiments.results.folder import read_spec_copy, rewriting
from lfnet.experiments.results.reader import Results
from lfnet.experiments.specs.spec import Content, Spec, without
from lfnet.experiments.specs.style import Style
from lfnet.report.csv import write_csv
from lfnet.report.typeset import TextTable
from lfnet.settings import SettingError, at, validated
from lfnet.writing import write_text
from lfnet.yaml_file import dump_yaml

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Output = TypeVar("Output", Picture, SummaryTable)

_HEADLINE_METRICS = ("jaccard", "ppv", "objective")
_DEFAULT_FIGURE = "figure-1"


def named_outputs(spec: Spec) -> tuple[dict[str, Picture], dict[str, SummaryTable]]:
    """The figures and the tables by file name: their own, or `figure-1`, `table-1` and so on."""
    return _named("figure", spec.figures, _picture), _named("table", spec.tables, _table)


def check_outputs(spec: Spec, vocabulary: Vocabulary) -> None:
    """Refuse a figure, table or style that names what the experiment lacks."""
    styles: dict[tuple[Any, ...], Style] = {("style",): spec.style}
    groups: tuple[Mapping[str, Subset], ...] = named_outputs(spec)
    for part, outputs in zip(("figures", "tables"), groups, strict=True):
        for position, output in enumerate(outputs.values()):
            styles[part, position, "style"] = output.style
            with at(part, position):
                output.check(vocabulary)
                output.check_style(spec)
    for place, style in styles.items():
        with at(*place):
            vocabulary.check_names("labels", style.labels)
        if style.font:
            from lfnet.experiments.drawing.panels import font_family

            with at(*place, "font"):
                font_family(style.font)


def output_files(spec: Spec) -> list[str]:
    """The files that `publish` may write."""
    figures, tables = named_outputs(spec)
    names = figures if figures or tables else [_DEFAULT_FIGURE]
    return [
        *(f"{name}.{suffix}" for name in names for suffix in ("png", "pdf")),
        *(f"{name}.{suffix}" for name in tables for suffix in ("md", "tex")),
        *(["comparisons.csv"] if _comparing(figures, tables) else []),
        "report.html",
    ]


def summary_table(results: Results, *, bold: bool = False) -> TextTable:
    """Every metric's mean and standard error, for each point and method."""
    entry = {"rows": [*results.axes, "method"], "value": results.metrics, "errors": True}
    return _table(entry | {"bold": bold}).lay_out(results)


def verdicts(results: Results) -> dict[str, list[str]]:
    """By label, for each metric that the figures and tables show, or else for the main one."""
    shown: dict[str, Best | None] = {}
    figures, tables = named_outputs(results.spec)
    for output in (*figures.values(), *tables.values()):
        for metric in output.compared if isinstance(output, Comparing) else []:
            shown[metric] = shown.get(metric) or getattr(output, "best", None)
    wording = validated(Subset, {}).wording(results)
    found = {
        wording.label(metric): verdict(wording, metric, best or results.metric(metric).best)
        for metric, best in (shown or {_main_metric(results): None}).items()
        if metric in results.metrics and results.summary["method"].nunique() > 1
    }
    return {label: sentences for label, sentences in found.items() if sentences}


def publish(results: Results, folder: Path) -> None:
    """Write every figure as PNG and PDF, every table as Markdown and LaTeX, and `report.html`."""
    from lfnet.report.html import render
    from lfnet.report.style import inline_svg

    pictures, tables = named_outputs(results.spec)
    if not pictures and not tables:
        entry = {"x": next(iter(results.axes), "method"), "y": _main_metric(results)}
        pictures = {_DEFAULT_FIGURE: _picture(entry)}
    laid_out = {name: table.lay_out(results) for name, table in tables.items()}
    with rewriting(folder, output_files(results.spec)) as scratch:
        drawn = []
        for name, picture in pictures.items():
            try:
                caption = as_html(picture.caption or name, picture.wording(results).formulas)
                drawn.append((inline_svg(_save(picture, results, scratch, name)), caption))
            except InputError as error:
                if not (results.partial or isinstance(error, NothingToDraw)):
                    raise
                logging.getLogger("lfnet").warning("%s is not drawn: %s", name, error)
        for name, table in laid_out.items():
            write_text(scratch / f"{name}.md", table.markdown())
            write_text(scratch / f"{name}.tex", table.latex(f"tab:{name}"))
        if comparing := _comparing(pictures, tables):
            parts = [each.comparisons(results).assign(output=name) for name, each in comparing]
            write_csv(pd.concat(parts), scratch / "comparisons.csv")
        page = render(
            "experiment.html",
            results=results,
            as_html=as_html,
            formulas=validated(Subset, {}).wording(results).formulas,
            verdicts=verdicts(results),
            figures=drawn,
            tables=laid_out.values(),
            summary=summary_table(results, bold=True),
            spec=dump_yaml(results.spec.content()),
        )
        write_text(scratch / "report.html", page)


def republish(results: Results, folder: Path) -> None:
    """`publish`, after checking the folder's own spec, which the user may have edited."""
    run = results.run
    names = [*run.names, *run.grid.axes, *run.grid.methods, *results.metrics]
    vocabulary = Vocabulary.of(results.spec, names)
    with read_spec_copy(folder)[1].located():
        check_outputs(results.spec, replace(vocabulary, any_metric=bool(results.partial)))
    publish(results, folder)


def publish_figure(results: Results, folder: Path, entry: Content) -> str:
    """Draw a figure that is not in the spec, from what was swept and measured. Gives its name."""
    picture = _picture(entry)
    keys, labels = ["method", *results.axes], results.run.grid.methods
    picture.check(Vocabulary(keys, labels, results.metrics))
    picture.check_style(results.spec)
    words = [entry.get("value"), entry["y"], "vs", entry["x"], entry.get("against")]
    name = re.sub(r"\W+", "-", "-".join(filter(None, words)), flags=re.ASCII).strip("-")[:100]
    with rewriting(folder, []) as scratch:
        _save(picture, results, scratch, name)
    return name


def _save(picture: Picture, results: Results, folder: Path, name: str) -> "Figure":
    from lfnet.experiments.drawing.panels import apply_style
    from lfnet.report.style import GREY, save_figure, styled

    with styled():
        figure = picture.draw(results)
        if results.partial:
            figure.suptitle(results.partial, fontsize=8, color=GREY, wrap=True)
        style = picture.wording(results).style
        apply_style(figure, style)
    save_figure(figure, folder / f"{name}.png", dpi=300 if style.width else 200)
    figure.set_layout_engine("none")  # it is laid out now, and that is half the time
    save_figure(figure, folder / f"{name}.pdf")
    return figure


def _comparing(*groups: Mapping[str, Subset]) -> list[tuple[str, Comparing]]:
    """The figures and tables that compare, but for figures that only repeat a table."""
    figures, tables = (
        [
            (name, each)
            for name, each in group.items()
            if isinstance(each, Comparing) and each.against
        ]
        for group in groups
    )
    tabled = {(each.against, metric) for _, each in tables for metric in each.compared}
    return tables + [item for item in figures if (item[1].against, *item[1].compared) not in tabled]


def _picture(entry: Content) -> Picture:
    return validated(FIGURES[str(entry.get("kind", "curves"))].load(), without(entry, "kind"))


def _table(entry: Content) -> SummaryTable:
    return validated(SummaryTable, entry)


def _named(
    kind: str, entries: list[Content], make: Callable[[Content], Output]
) -> dict[str, Output]:
    named: dict[str, Output] = {}
    for position, entry in enumerate(entries):
        with at(f"{kind}s", position):
            output = make(entry)
        name = output.name or f"{kind}-{position + 1}"
        if name.lower() in map(str.lower, named):
            raise SettingError(f"two {kind}s are named {name}; rename one", (f"{kind}s", position))
        named[name] = output
    return named


def _main_metric(results: Results) -> str:
    wanted = (*results.spec.metrics, *_HEADLINE_METRICS, *results.metrics)
    return next(name for name in wanted if name in results.metrics)
