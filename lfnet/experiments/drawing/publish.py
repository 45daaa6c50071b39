"""The figures, tables and page of an output folder, from its CSV files alone."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lfnet.errors import InputError
from lfnet.experiments.catalog import FIGURES
from lfnet.experiments.drawing.picture import Picture
from lfnet.experiments.drawing.subset import NothingToDraw
from lfnet.experiments.drawing.tables import SummaryTable
from lfnet.experiments.results.reader import Results
from lfnet.experiments.specs.spec import Content, Spec, without
from lfnet.report.typeset import TextTable
from lfnet.settings import SettingError, at, validated
from lfnet.writing import write_text
from lfnet.yaml_file import dump_yaml

Output = TypeVar("Output", Picture, SummaryTable)

_HEADLINE_METRICS = ("jaccard", "ppv", "objective")
_DEFAULT_FIGURE = "figure-1"


def named_outputs(spec: Spec) -> tuple[dict[str, Picture], dict[str, SummaryTable]]:
    """The figures and the tables by file name: their own, or `figure-1`, `table-1` and so on."""
    return _named("figure", spec.figures, _picture), _named("table", spec.tables, _table)


def output_files(spec: Spec) -> list[str]:
    """The files that `publish` writes, besides the page."""
    figures, tables = named_outputs(spec)
    names = figures if figures or tables else [_DEFAULT_FIGURE]
    return [
        *(f"{name}.{suffix}" for name in names for suffix in ("png", "pdf")),
        *(f"{name}.{suffix}" for name in tables for suffix in ("md", "tex")),
    ]


def summary_table(results: Results) -> TextTable:
    """Every metric's mean and standard error, for each point and method."""
    rows = [*results.axes, "method"]
    return _table({"rows": rows, "value": results.metrics, "errors": True}).lay_out(results)


def publish(results: Results, folder: Path) -> None:
    """Write every figure as PNG and PDF, every table as Markdown and LaTeX, and `report.html`."""
    from lfnet.report.html import render
    from lfnet.report.style import inline_svg, save_figure, styled

    pictures, tables = named_outputs(results.spec)
    if not pictures and not tables:
        pictures = {_DEFAULT_FIGURE: _default_picture(results)}
    drawn = []
    for name, picture in pictures.items():
        try:
            with styled():
                figure = picture.draw(results)
        except InputError as error:
            if not (results.partial or isinstance(error, NothingToDraw)):
                raise
            logging.getLogger("lfnet").warning("%s is not drawn: %s", name, error)
            continue
        save_figure(figure, folder / f"{name}.png", dpi=200)
        figure.set_layout_engine("none")  # it is laid out now, and that is half the time
        save_figure(figure, folder / f"{name}.pdf")
        drawn.append((inline_svg(figure), picture.caption or name))
    laid_out = {name: table.lay_out(results) for name, table in tables.items()}
    for name, table in laid_out.items():
        write_text(folder / f"{name}.md", table.markdown())
        write_text(folder / f"{name}.tex", table.latex())
    page = render(
        "experiment.html",
        results=results,
        figures=drawn,
        tables=laid_out.values(),
        summary=summary_table(results),
        spec=dump_yaml(results.spec.content()),
    )
    write_text(folder / "report.html", page)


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


def _default_picture(results: Results) -> Picture:
    metric = next(
        name for name in (*_HEADLINE_METRICS, *results.metrics) if name in results.metrics
    )
    return _picture({"x": next(iter(results.axes), "method"), "y": metric})
