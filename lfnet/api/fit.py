"""A fit as users hold it: an estimate, with its data and the checks that were run on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd

from lfnet.analysis.bootstrap import Confidence, bootstrap
from lfnet.analysis.prediction import HeldOut, held_out, predict
from lfnet.analysis.windows import Timeline, sliding_windows
from lfnet.api import saved
from lfnet.api.json_values import write_json
from lfnet.errors import InputError
from lfnet.options import Options, flag
from lfnet.reading.prepare import as_series
from lfnet.regression.estimate import Estimate
from lfnet.regression.tables import derived, files, outputs, table, with_times
from lfnet.report import checks
from lfnet.report.csv import write_csv
from lfnet.report.sections import Section
from lfnet.series.series import Series
from lfnet.words import printable
from lfnet.writing import check_folder, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAIR = ["source", "target"]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The data behind a fit, without its values.

    signals: the graph's nodes, each with its columns. A group of columns is one signal.
    files, reading: the names of the files, and the options that they were read with.
    """

    description: str
    signals: dict[str, list[str]]
    samples: int
    files: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Recipe:
    """What it takes to repeat a fit on other samples, and the files that saving must spare."""

    series: Series
    fit: Callable[[Series], Estimate]
    files: tuple[Path, ...]


def _marks(mask: pd.DataFrame) -> pd.DataFrame:
    return with_times(mask.astype(dict.fromkeys(mask.select_dtypes(bool), "int8")).copy())


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Estimate, ABC):
    """A fit of either model. It never changes: each `with_` method returns a new one.

    series: what the estimate was fitted on. A loaded fit has none.
    filled, filled_mask: where cells were empty, the completed table and which cells those were.
    """

    kind: ClassVar[str]
    estimate_type: ClassVar[type[Estimate]]
    options_type: ClassVar[type[Options]]

    origin: Origin
    confidence: Confidence | None = None
    timeline: Timeline | None = None
    held_out: HeldOut | None = None
    filled: pd.DataFrame | None = table(written=with_times)
    filled_mask: pd.DataFrame | None = table(written=_marks)
    series: Series | None = None
    recipe: Recipe | None = None

    def __post_init__(self) -> None:
        settled = {
            "explained": pd.Series(self.explained, dtype=float, name="explained"),
            "notes": tuple(dict.fromkeys([*self.origin.notes, *self.notes])),
        }
        if self.confidence is not None:
            settled["edges"] = _joined(self.edges, self.confidence.links, PAIR, frequency=0.0)
        vars(self).update(settled)

    @property
    @abstractmethod
    def answer(self) -> str:
        """The result in a sentence."""

    @derived()
    def filters(self) -> pd.DataFrame:
        """Every tap: `source`, `target`, `lag`, `coefficient`, and `lower`, `upper` if drawn."""
        filters = self.model.filter_table()
        if self.confidence is None:
            return filters
        return _joined(filters, self.confidence.filters, [*PAIR, "lag"], lower=0.0, upper=0.0)

    def summary(self, *, command_line: bool = False) -> str:
        """The answer, its tables and every choice. The command line prints the notes apart."""
        sections = [*self._findings(), *self._checks(flags=command_line)]
        if self.notes and not command_line:
            sections.append(Section("Notes", self.notes))
        head = [printable(self.origin.description), self.answer]
        return "\n\n".join([*head, *map(str, filter(None, sections))])

    def __repr__(self) -> str:
        return self.summary()

    @abstractmethod
    def plot(self) -> "Figure":
        """The graph, as a matplotlib figure that pyplot does not know of."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that `save` writes, by the stem of its file."""
        parts = filter(None, (self, self.confidence, self.timeline, self.held_out))
        return {stem: content for part in parts for stem, content in files(part)}

    def save(self, folder: str | Path) -> Path:
        """Write the tables, the graph, `report.html` and what `load_fit` reads.

        The files of an earlier fit are replaced. Any other file is left alone.
        """
        from lfnet.report.graphs.graphml import write_graphml
        from lfnet.report.style import save_figure

        where = Path(folder), file_names(), self.recipe.files if self.recipe else ()
        check_folder(*where)
        with replacing(*where) as scratch:
            for stem, content in self.tables().items():
                write_csv(content, scratch / f"{stem}.csv")
            write_json(self._facts(), scratch / "summary.json", indent=2)
            saved.write_saved(self, scratch / saved.FILE_NAME)
            write_graphml(self._nodes(), self.edges, scratch / "graph.graphml")
            save_figure(graph := self.plot(), scratch / "graph.png")
            (scratch / "report.html").write_text(self._page(graph), encoding="utf-8")
        return Path(folder)

    def predict(self, data: Any) -> pd.DataFrame:
        """Each modelled signal at each time, from its sources and its own past in `data`.

        `data` is a table like the one fitted, with columns matched by name. A prediction is
        empty where a value that it needs is missing, as in the first rows.
        """
        return predict(self.model, as_series(data, screen=False))

    def with_bootstrap(self, draws: int = 200, *, seed: int = 0, block: int | None = None) -> Self:
        """Add `confidence`: how often each leader and link recurs, and intervals for filters.

        Each of the `draws` repeats the fit on random blocks of `block` samples.
        """
        recipe = self._repeatable()
        confidence = bootstrap(recipe.series, recipe.fit, self, draws, seed=seed, block=block)
        return replace(self, confidence=confidence)

    def with_windows(self, window: int, step: int | None = None) -> Self:
        """Add `timeline`: who leads in windows of `window` samples, `step` samples apart."""
        recipe = self._repeatable()
        return replace(self, timeline=sliding_windows(recipe.series, recipe.fit, window, step))

    def with_holdout(self, share: float = 0.25) -> Self:
        """Add `held_out`: the error on the last `share` of the samples, of a fit on the rest."""
        recipe = self._repeatable()
        return replace(self, held_out=held_out(recipe.series, recipe.fit, share))

    def _repeatable(self) -> Recipe:
        if self.recipe is None:
            raise InputError("a saved fit does not hold its data; fit the data again first")
        return self.recipe

    def _findings(self) -> Iterator[Section]:
        """A section for each table that has a title."""
        for name, output in outputs(type(self)).items():
            if output.title and len(content := getattr(self, name)):
                yield Section(output.title, table=output.shown(content), guide=output.guide)

    def _checks(self, *, flags: bool) -> Iterator[Section]:
        if self.confidence is not None:
            yield self._recurring(self.confidence)
        if self.timeline is not None:
            yield checks.timeline_section(self.timeline)
        if self.held_out is not None:
            yield checks.held_out_section(self.held_out)
        named = {each.name: flag(each) for each in fields(self.options_type) if flags}
        yield checks.choices_section(self._status(), self.choices, named)

    def _recurring(self, confidence: Confidence) -> Section:
        return checks.confidence_section(confidence, confidence.links, "link")

    def _status(self) -> str:
        meaning = f" ({checks.STATUS[self.status]})" if self.status in checks.STATUS else ""
        return f"Method {self.method}; status {self.status}{meaning}"

    def _nodes(self) -> dict[str, dict[str, Any]]:
        """Each signal's attributes in GraphML."""
        shares = {name: {"explained": share} for name, share in self.explained.items()}
        return {name: shares.get(name, {}) for name in self.origin.signals}

    def _facts(self) -> dict[str, Any]:
        """`summary.json`: the answer, every choice, and what makes equations of `filters.csv`."""
        origin, model = self.origin, self.model
        groups = {name: columns for name, columns in origin.signals.items() if columns != [name]}
        return {
            "format": "lfnet-summary",
            "version": saved.VERSION,
            "lfnet": version("lfnet"),
            "model": self.kind,
            **{name: getattr(self, name) for name in ("answer", "method", "status")},
            "choices": self.choices,
            "notes": self.notes,
            "data": vars(origin) | {"signals": list(origin.signals), "groups": groups},
            "stride": model.sampling.stride,
            "differenced": model.sampling.differenced,
            "intercepts": {model.names[one.target]: one.intercept for one in model.equations},
            "explained": self.explained,
        }

    def _figures(self) -> dict[str, Any]:
        """By the title of the section that each belongs to."""
        from lfnet.report import figures

        sampled = self.series and self.model.sampling.apply(self.series)
        return {
            "Filters": figures.filter_figure(self, self.origin.signals),
            "Fit against data": sampled and figures.trace_figure(self, sampled),
            "Confidence": self.confidence and figures.confidence_figure(self.confidence),
            "Timeline": self.timeline and figures.timeline_figure(self.timeline),
        }

    def _page(self, graph: "Figure") -> str:
        """One page with no outside references: the answer, its evidence and every choice."""
        from lfnet.report.figures import figure_sections
        from lfnet.report.html import render
        from lfnet.report.style import inline_svg

        figures = {title: inline_svg(each) for title, each in self._figures().items() if each}
        sections = [
            *filter(None, self._findings()),
            *(each for each in figure_sections(self) if each.title in figures),
            *filter(None, [*self._checks(flags=True), Section("Notes", self.notes)]),
        ]
        graph_svg = inline_svg(graph)
        return render("fit.html", fit=self, graph=graph_svg, sections=sections, figures=figures)


def file_names() -> list[str]:
    """Every file that a fit of either model may write."""
    kinds = (*Fit.__subclasses__(), Confidence, Timeline, HeldOut)
    stems = {output.file or name for kind in kinds for name, output in outputs(kind).items()}
    others = [saved.FILE_NAME, "summary.json", "graph.png", "graph.graphml", "report.html"]
    return [*(f"{stem}.csv" for stem in sorted(stems)), *others]


def _joined(
    rows: pd.DataFrame, more: pd.DataFrame, keys: list[str], **absent: float
) -> pd.DataFrame:
    added = more.set_index(keys)[list(absent)].reindex(pd.MultiIndex.from_frame(rows[keys]))
    return rows.assign(
        **{name: added[name].fillna(absent[name]).to_numpy(float) for name in absent}
    )
