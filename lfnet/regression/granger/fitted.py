"""From a finished graph to equations in the data's own units, and the tables of its tests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Mask
from lfnet.regression.blocks import least_squares
from lfnet.regression.conditioning.trends import trend_terms
from lfnet.regression.granger.draft import Draft
from lfnet.regression.granger.graph import Graph, q_values
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.terms import Term, Wave, Window, table_of
from lfnet.series.series import Series

# A link is weak if it explains less than this share of what the other terms leave, and less than
# this fraction of what the best-supported link does.
SMALL_SHARE, _OF_THE_BEST = 0.03, 0.2


@dataclass(frozen=True, eq=False)
class Fitted:
    graph: Graph

    @cached_property
    def series(self) -> Series:
        """What the equations describe: bridged, if some have too few complete rows."""
        space = self.graph.space
        return (
            space.levels
            if any(map(self.bridged, self.graph.drafts.values()))
            else space.prepared.sampled
        )

    def bridged(self, draft: Draft) -> bool:
        """Whether an equation has too few complete rows, and so is fitted to bridged cells."""
        space = draft.space
        if not space.empty.any():
            return False
        terms = [*draft.terms, *(Window(column, 0) for column in space.agents[draft.agent])]
        return bool(np.isnan(table_of(terms, space.prepared.sampled)[:, draft.rows]).any())

    def equations(
        self, draft: Draft, fixed: dict[Term, float] | None = None
    ) -> list[tuple[Equation, Floats]]:
        """For each column of an agent, its equation and its input's levels, by least squares."""
        prepared, fixed = draft.space.prepared, fixed or {}
        series = draft.space.levels if self.bridged(draft) else prepared.sampled
        terms = [*(term for term in draft.terms if term not in fixed), *draft.trend]
        table = np.vstack([table_of(terms, series), self._baseline])
        terms += [*prepared.baseline.terms, *fixed]
        known, found = np.array([*fixed.values()]) @ table_of([*fixed], series), []
        for column in draft.space.agents[draft.agent]:
            wanted, centred = series.by_column[column] - known, prepared.signals.centred
            weights, levels = least_squares(table, wanted, draft.steps, centred=centred)
            weights = np.append(weights, [*fixed.values()])
            found.append((Equation.of(column, terms, weights, float(levels[-1])), levels))
        return found

    def model(self, equations: list[Equation]) -> LinearModel:
        prepared = self.graph.space.prepared
        names, repairs = prepared.sampled.names, prepared.repairs
        trend = trend_terms(prepared.deviations, max(self.graph.space.degrees))
        return LinearModel(
            names,
            tuple(sorted(equations, key=lambda equation: equation.target)),
            prepared.sampling,
            controls=tuple(range(len(prepared.deviations.names), len(names))),
            ignored=(*repairs.stuck, *repairs.outliers),
            baseline=(*(t for t in prepared.baseline.terms if isinstance(t, Wave)), *trend),
        )

    @property
    def weak(self) -> Mask:
        graph = self.graph
        adds, established = graph.adds, graph.established
        best = np.lexsort((-adds[established], graph.p_values[established]))[:1]
        floor = min(SMALL_SHARE, _OF_THE_BEST * adds[established][best].sum())
        return established & (adds < floor) & ~graph.required

    @property
    def tests(self) -> pd.DataFrame:
        """The likeliest pairs first."""
        names = np.array(list(self.graph.space.prepared.deviations.agents), dtype=object)
        sources, targets = np.nonzero(self.graph.considered)
        p_values, ranks = self.graph.p_values[sources, targets], names.argsort().argsort()
        order = np.lexsort((ranks[targets], ranks[sources], p_values))
        return pd.DataFrame(
            {
                "source": names[sources[order]],
                "target": names[targets[order]],
                "p_value": p_values[order],
                "q_value": q_values(p_values[order]),
            }
        )

    @cached_property
    def _baseline(self) -> Floats:
        return table_of(self.graph.space.prepared.baseline.terms, self.series)
