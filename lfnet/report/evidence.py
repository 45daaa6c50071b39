"""The sections of a page that consist of charts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from lfnet.analysis.fitted import FittedData
from lfnet.analysis.responses import Response
from lfnet.report import charts
from lfnet.report.sections import Section
from lfnet.series.step import Step

_MOST_OVERLAYS = 6
_MOST_CURVES = 60


@dataclass(frozen=True, eq=False)
class LinkEvidence:
    """`response` gives a link's, from its ends. A loaded fit may lack both it and `data`."""

    data: FittedData | None
    response: Callable[[str, str], Response] | None
    step: Step

    def sections(self, main: pd.DataFrame, edges: pd.DataFrame) -> Iterator[Section]:
        """The first of the `main` links in order of delay, and the curves of other `edges`."""
        if (response := self.response) is None:
            return
        data, step = self.data, self.step
        overlaid = _ends(main.head(_MOST_OVERLAYS).sort_values("lag", kind="stable"))
        guide = (
            "Each follower lies over its main source, moved by the delay, where the source is most "
            "active. In the cross-correlation the source's own memory is filtered out of both, so "
            "that a link shows as bars beyond chance to the right of 0."
        )
        cut = f" These are the {_MOST_OVERLAYS} strongest of {len(main):,} followers."
        yield Section(
            "The evidence",
            guide=guide * bool(data) + cut * (len(main) > _MOST_OVERLAYS),
            charts=lambda: chain(
                *(charts.link_charts(data, response(*x), x, step) for x in overlaid)
            ),
        )
        curved = [
            x
            for x in _ends(edges[edges.filter(["shape"]).eq("nonlinear").any(axis=1)])
            if x not in overlaid
        ]
        if data is not None:
            cut = f" These are the {_MOST_CURVES} strongest of {len(curved):,}."
            yield Section(
                "Further nonlinear links",
                guide="What each passes on, averaged over the other signals."
                + cut * (len(curved) > _MOST_CURVES),
                charts=lambda: (
                    charts.curve_chart(data, response(*x), x, step) for x in curved[:_MOST_CURVES]
                ),
            )


def trace_section(data: FittedData | None, explained: pd.Series) -> Section:
    """The fit of the followers in `explained`, or without any, the data."""
    guide = (
        "The best, middle and worst fitted followers, one step ahead. Much of a good fit is a "
        "signal's own past, so see above for what its links add."
    )
    return Section(
        "The data" if explained.empty else "Fit against data",
        guide=guide * (not explained.empty),
        charts=lambda: () if data is None else charts.trace_charts(data, explained),
    )


def _ends(links: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(links["source"], links["target"], strict=True))
