"""A fit as users hold it: an estimate, with its data and the checks that were run on it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import pandas as pd

from lfnet.analysis.bootstrap import Confidence, bootstrap
from lfnet.analysis.effects import CURVE_COLUMNS
from lfnet.analysis.fitted import FittedData
from lfnet.analysis.forecast import Forecaster
from lfnet.analysis.lead_lag import Timing, timing
from lfnet.analysis.prediction import HeldOut, held_out
from lfnet.analysis.responses import Response
from lfnet.analysis.windows import Timeline, sliding_windows
from lfnet.api import saved
from lfnet.api.joins import joined
from lfnet.api.json_values import write_json
from lfnet.api.lazy import Lazy
from lfnet.api.origin import Origin, Recipe
from lfnet.api.predictor import Predictor
from lfnet.errors import InputError, unknown
from lfnet.options import Options, flag
from lfnet.reading.prepare import as_series
from lfnet.regression.estimate import Estimate
from lfnet.regression.tables import derived, files, outputs, table, with_times
from lfnet.report import answers, checks
from lfnet.report.columns import column_section, column_table
from lfnet.report.csv import write_csv
from lfnet.report.evidence import LinkEvidence, trace_section
from lfnet.report.links import link_section, neighbours, ranking_section
from lfnet.report.sections import Section
from lfnet.series.series import Series
from lfnet.words import listed, printable
from lfnet.writing import check_folder, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lfnet.report.graphs.of_fits import Drawing

PAIR = ["source", "target"]

Part = TypeVar("Part")


def _marks(mask: pd.DataFrame) -> pd.DataFrame:
    return with_times(mask.astype(dict.fromkeys(mask.select_dtypes(bool), "int8")).copy())


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Estimate, Lazy, ABC):
    """A fit of either model. It never changes: each `with_` method returns a new one.

    edges: the directed, established links, by what they add: `source`, `target`, `lag`, `onset`,
        `lag_lower`, `lag_upper`, `delay`, `gain`, `adds`, `shape` and `strength`.
    responses: one for each link, which `response` gives as a table.
    curves: for each nonlinear link, the target to be `expected` at each `value` of the source.
    series: what the estimate was fitted on. A loaded fit has none.
    filled, filled_mask: where cells were empty, the completed table and which cells those were.
    """

    kind: ClassVar[str]
    estimate_type: ClassVar[type[Estimate]]
    options_type: ClassVar[type[Options]]

    origin: Origin
    responses: tuple[Response, ...] = ()
    curves: pd.DataFrame = table(columns=CURVE_COLUMNS)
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
            settled["edges"] = joined(self.edges, self.confidence.links, PAIR, frequency=0.0)
        vars(self).update(settled)

    @property
    @abstractmethod
    def answer(self) -> str:
        """The result in a sentence."""

    @cached_property
    def details(self) -> list[str]:
        """Sentences on how late, how large and how sure the strongest link is, and who is ahead."""
        details: list[str] = []
        step = self.origin.step
        if (main := self._main_links()).empty:
            details += answers.no_link_details(self.tests, self.choices)
        elif self.responses:
            link = next(main.itertuples())
            response = self._response(link.source, link.target)
            curve = self.curves[(self.curves[PAIR] == [link.source, link.target]).all(axis=1)]
            details += answers.link_details(link, response, curve, self.model, step)
        if self._timing and (main.empty or len(self.ranking) > 2):
            details += answers.ranking_details(self._timing, step)
        return details

    @property
    def lead_lag(self) -> pd.DataFrame:
        """Related pairs: `first`, `second`, a fractional `lag`, `lag_lower` and `lag_upper`."""
        return _present(self._timing).pairs

    @property
    def ranking(self) -> pd.DataFrame:
        """Each related `signal` and its `lead` in samples, earliest first."""
        return _present(self._timing).ranking

    def response(self, source: object, target: object) -> pd.DataFrame:
        """A link's `impulse` and `step` response by `lag` and `delay`, each with a 90% band."""
        for name in map(str, (source, target)):
            if name not in self.origin.signals:
                raise unknown("signal", name, self.origin.signals)
        content = self._response(str(source), str(target)).table()
        content.insert(1, "delay", self.origin.step.delays(content["lag"]))
        return content

    @derived()
    def filters(self) -> pd.DataFrame:
        """Every tap: `source`, `target`, `lag`, `coefficient`, and `lower`, `upper` if drawn."""
        filters = self.model.filter_table()
        if self.confidence is None:
            return filters
        return joined(filters, self.confidence.filters, [*PAIR, "lag"], lower=0.0, upper=0.0)

    @derived(file="columns")
    def treatments(self) -> pd.DataFrame:
        """What each `column` was `fitted_as`, and the cells `left_out`, with their `rows`."""
        return column_table(self.model)

    def summary(self, *, command_line: bool = False) -> str:
        """The answer, its tables and every choice. The command line prints the notes apart."""
        sections = [*self._found, *self._checks(flags=command_line)]
        if self.notes and not command_line:
            sections.append(Section("Notes", self.notes))
        head = [printable(self.origin.description), "\n  ".join([self.answer, *self.details])]
        return "\n\n".join([*head, *map(str, filter(None, sections))])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        sections = [*self._found, *self._checks(flags=False), Section("Notes", self.notes)]
        return self._page("notebook.html", [replace(each, charts=tuple) for each in sections])

    def plot(self) -> "Figure":
        """The graph, as a matplotlib figure that pyplot does not know of."""
        from lfnet.report.graphs.of_fits import graph_figure

        return graph_figure(self._drawing)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that `save` writes, by the stem of its file."""
        parts = filter(None, (self, self._timing, self.confidence, self.timeline, self.held_out))
        return {stem: content for part in parts for stem, content in files(part)}

    def save(self, folder: str | Path) -> Path:
        """Write the tables, the graph, `report.html` and what `load_fit` reads.

        The files of an earlier fit are replaced. Any other file is left alone.
        """
        from lfnet.report.graphs.graphml import write_graphml
        from lfnet.report.style import styled

        where = Path(folder), file_names(), self.recipe.files if self.recipe else ()
        check_folder(*where)
        with replacing(*where) as scratch:
            for stem, content in self.tables().items():
                write_csv(content, scratch / f"{stem}.csv")
            write_json(self._facts(), scratch / "summary.json", indent=2)
            saved.write_saved(self, scratch / saved.FILE_NAME)
            write_graphml(self._nodes(), self.edges, scratch / "graph.graphml")
            with styled():
                self.plot().savefig(scratch / "graph.png")
            (scratch / "report.html").write_text(self._report(), "utf-8")
        return Path(folder)

    def predict(self, data: Any) -> pd.DataFrame:
        """Each modelled signal at each time, from its sources and its own past in `data`.

        `data` is a table like the one fitted, with columns matched by name. A prediction is
        empty where a value that it needs is missing, as in the first rows.
        """
        return self._predictor(data).predictions()

    def errors(self, data: Any) -> pd.DataFrame:
        """The `rmse` of `predict`, and the share of variance `explained`, for each `signal`."""
        return self._predictor(data).errors()

    def forecast(self, data: Any, steps: int = 1, *, intervals: bool = False) -> pd.DataFrame:
        """The `steps` rows after the end of `data`, from the past alone, at its own time step.

        `intervals` adds the columns `NAME_lower` and `NAME_upper`, of a 90% interval.
        """
        rows = self._predictor(data).forecast(steps)
        return rows if intervals else rows.iloc[:, : rows.shape[1] // 3]

    def with_bootstrap(self, draws: int = 200, *, seed: int = 0, block: int | None = None) -> Self:
        """Add `confidence`: how often each leader and link recurs, and intervals for filters.

        Each of the `draws` repeats the fit on random blocks of `block` samples.
        """
        recipe = self._repeatable()
        confidence = bootstrap(recipe.series, recipe.fit_part, self, draws, seed=seed, block=block)
        return self._with(f"bootstrap({draws}, {seed=}, {block=})", confidence=confidence)

    def with_windows(self, window: int, step: int | None = None) -> Self:
        """Add `timeline`: who leads in windows of `window` samples, `step` samples apart."""
        recipe = self._repeatable()
        timeline = sliding_windows(recipe.series, recipe.fit_part, window, step)
        return self._with(f"windows({window}, {step=})", timeline=timeline)

    def with_holdout(self, share: float = 0.25) -> Self:
        """Add `held_out`: the error on the last `share` of the samples, of a fit on the rest."""
        recipe = self._repeatable()
        result = held_out(recipe.series, recipe.fit, share, self.model.ignored)
        return self._with(f"holdout({share})", held_out=result)

    def with_command(self, command: str) -> Self:
        """Name this as the command that made the fit, in its report."""
        return replace(self, recipe=replace(self._repeatable(), command=command))

    def _repeatable(self) -> Recipe:
        if self.recipe is None:
            raise InputError("a saved fit does not hold its data; fit the data again first")
        return self.recipe

    def _with(self, call: str, **check: Any) -> Self:
        return replace(self, **check).with_command(f"{self._repeatable().command}.with_{call}")

    def _predictor(self, data: Any) -> Predictor:
        inputs, series = getattr(self, "inputs", None), as_series(data, screen=False)
        return Predictor(
            self.model, inputs, self.origin, lambda: _present(self._forecaster), series
        )

    @cached_property
    def _data(self) -> FittedData | None:
        return None if self.series is None else FittedData.of(self, self.series)

    @cached_property
    def _timing(self) -> Timing | None:
        data = self._data
        return None if data is None else timing(data, self.origin.step, self._related(), self.edges)

    @cached_property
    def _forecaster(self) -> Forecaster | None:
        return None if self._data is None else Forecaster.of(self._data)

    @property
    def _signals(self) -> list[str]:
        """The graph's nodes, which controls are not."""
        controls = {self.model.names[column] for column in self.model.controls}
        return [name for name, own in self.origin.signals.items() if not controls.issuperset(own)]

    @property
    @abstractmethod
    def _drawing(self) -> "Drawing": ...

    def _related(self) -> list[tuple[str, str]]:
        """The pairs that the fit links in any way, the strongest first."""
        return list(zip(self.edges["source"], self.edges["target"], strict=True))

    def _main_links(self) -> pd.DataFrame:
        """For each signal with a source, the link that adds most, with its test."""
        return self._tested(self.edges.drop_duplicates("target"))

    def _tested(self, links: pd.DataFrame) -> pd.DataFrame:
        return joined(links, self.tests, PAIR, p_value=math.nan, q_value=math.nan)

    def _response(self, source: str, target: str) -> Response:
        sources, targets = self.origin.signals[source], self.origin.signals[target]
        for response in self.responses:
            if response.source in sources and response.target in targets:
                return response
        _present(self.responses or self.edges.empty or None)
        raise InputError(f"the fit has no link from {source!r} to {target!r}; see its edges")

    @cached_property
    def _found(self) -> list[Section]:
        return list(self._findings())

    def _findings(self) -> Iterator[Section]:
        """The links, who is ahead, and a section for each table that has a title."""
        yield link_section("Links", self._tested(self.edges), self.origin.step, "edges")
        if self._timing:
            yield ranking_section(self._timing, self.origin.step)
        for name, output in outputs(type(self)).items():
            if output.title and len(content := getattr(self, name)):
                shown, file = output.shown(content), output.file or name
                yield Section(output.title, (), shown, output.guide, file)

    def _checks(self, *, flags: bool) -> Iterator[Section]:
        if self.confidence is not None:
            yield self._recurring(self.confidence)
        if self.timeline is not None:
            yield checks.timeline_section(self.timeline)
        if self.held_out is not None:
            yield checks.held_out_section(self.held_out)
        yield column_section(self.treatments)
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
        return {name: shares.get(name, {}) for name in self._signals}

    def _facts(self) -> dict[str, Any]:
        """`summary.json`: the answer, every choice, and what makes equations of `filters.csv`."""
        origin, model = self.origin, self.model
        groups = {name: columns for name, columns in origin.signals.items() if columns != [name]}
        inner = ("checksums", "clock", "ranges")
        data = {name: value for name, value in vars(origin).items() if name not in inner}
        return {
            "format": "lfnet-summary",
            "version": 1,
            "lfnet": version("lfnet"),
            "model": self.kind,
            **{name: getattr(self, name) for name in ("answer", "details", "method", "status")},
            "choices": self.choices,
            "notes": self.notes,
            "data": data | {"signals": list(origin.signals), "groups": groups},
            "stride": model.sampling.stride,
            "differenced": model.sampling.differenced,
            "scales": model.sampling.scales,
            "counters": model.sampling.counters,
            "intercepts": {model.names[one.target]: one.intercept for one in model.equations},
            "explained": self.explained,
        }

    def _report(self) -> str:
        data, main = self._data, self._main_links()
        evidence = LinkEvidence(data, self._response if self.responses else None, self.origin.step)
        guide = "The coefficients, by lag in samples, in the units of the fitted columns."
        sections = [
            *evidence.sections(main, self.edges),
            *self._found,
            trace_section(data, pd.Series(self.explained)[main["target"]]),
            *self._checks(flags=True),
            Section("Notes", self.notes),
            Section("Filters", table=self.filters, guide=guide, file="filters"),
        ]
        return self._page("fit.html", sections)

    def _page(self, template: str, sections: list[Section]) -> str:
        from lfnet.report.page import MOST_PICKED, Page

        origin, signals = self.origin, self._signals
        picked = set(
            list(dict.fromkeys([*self.edges[PAIR].to_numpy().ravel(), *signals]))[:MOST_PICKED]
        )
        limited = self.status.endswith("_limit")
        return Page(
            source=f"lfnet, {self.kind} model"
            + f": {listed(origin.files, 3)}" * bool(origin.files),
            answer=self.answer,
            details=self.details,
            description=origin.description,
            warning=f"The fit {checks.STATUS.get(self.status)}." * limited,
            drawing=self._drawing,
            neighbours=neighbours(self.edges, [s for s in signals if s in picked], origin.step),
            sections=sections,
            command=self.recipe.command if self.recipe else "",
        ).html(template)


def _present(part: Part | None) -> Part:
    if part is None:
        raise InputError(
            "this fit was saved by lfnet 0.1, which did not keep that; fit the data again"
        )
    return part


def file_names() -> list[str]:
    """Every file that a fit of either model may write."""
    kinds = (*Fit.__subclasses__(), Timing, Confidence, Timeline, HeldOut)
    stems = {output.file or name for kind in kinds for name, output in outputs(kind).items()}
    others = [saved.FILE_NAME, "summary.json", "graph.png", "graph.graphml", "report.html"]
    return [*(f"{stem}.csv" for stem in sorted(stems)), *others]
