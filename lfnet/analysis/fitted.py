"""The data of a fit, in the forms that its analyses and figures need."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from lfnet.analysis.matching import smooth_span
from lfnet.arrays import Floats, Ints
from lfnet.regression.conditioning.baseline import Baseline
from lfnet.regression.estimate import Estimate
from lfnet.regression.model import Equation, LinearModel
from lfnet.regression.terms import Term, Trend, Wave, Window
from lfnet.series.series import Series


@dataclass(frozen=True, eq=False)
class FittedData:
    """A model and the series that it was fitted on.

    inputs: (rows of `sampled`, columns) the levels of a network's inputs.
    """

    model: LinearModel
    series: Series
    inputs: Floats | None = None
    _spans: dict[int, int] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, estimate: Estimate, series: Series) -> Self:
        if (inputs := getattr(estimate, "inputs", None)) is not None:
            inputs = inputs.reindex(columns=series.names, fill_value=0.0).to_numpy()
        return cls(estimate.model, series, inputs)

    @cached_property
    def cleaned(self) -> Series:
        return self.model.cleaned(self.series)

    @cached_property
    def sampled(self) -> Series:
        """What the equations describe."""
        return self.model.sampling.apply(self.cleaned)

    @cached_property
    def fine(self) -> Series:
        """The same at the data's own step."""
        sampling = self.model.sampling
        return (
            replace(sampling, stride=1).apply(self.cleaned) if sampling.stride > 1 else self.sampled
        )

    @cached_property
    def baseline(self) -> list[Wave | Trend]:
        """The cycles and trends that any column has."""
        terms = (term for equation in self.model.equations for term in equation.terms)
        timed = (term for term in terms if isinstance(term, Wave | Trend))
        return list(dict.fromkeys([*self.model.baseline, *timed]))

    @property
    def waves(self) -> list[Wave]:
        return [term for term in self.baseline if isinstance(term, Wave)]

    @cached_property
    def adjusted(self) -> Series:
        """`fine`, less the baseline and the controls. Each column keeps its mean."""
        return self._adjusted(self.fine, self.model.sampling.stride)

    @cached_property
    def adjusted_blocks(self) -> Series:
        """Likewise for `sampled`."""
        return self.adjusted if self.fine is self.sampled else self._adjusted(self.sampled, 1)

    def smooth_span(self, column: int) -> int:
        """The samples over which a column of `adjusted` is smooth, or 0."""
        if column not in self._spans:
            self._spans[column] = smooth_span(self.adjusted.by_column[column], self.fine.positions)
        return self._spans[column]

    def stretches(self, column: int, series: Series) -> Ints | None:
        """For each row of `sampled` or `fine`, how often the column's input has jumped."""
        if self.inputs is None or not (jumps := np.diff(self.inputs[:, column]) != 0).any():
            return None
        numbers = np.r_[0, jumps.cumsum()]
        if len(series.values) == len(numbers):
            return numbers
        return numbers[self._ends.searchsorted(self._rows(1)).clip(max=len(numbers) - 1)]

    def link(self, source: str, target: str) -> tuple[Equation, int]:
        """From the names of two columns, the target's equation and the source's number."""
        column, names = self.series.names.index(target), self.series.names
        return next(e for e in self.model.equations if e.target == column), names.index(source)

    def regressors(self, equation: Equation) -> Floats:
        """(taps and then terms, rows of `sampled`). All equations share the baseline's values."""
        taps = map(Window, equation.sources.tolist(), equation.lags.tolist())
        terms, known = (*taps, *equation.terms), self._timed
        rows = [known[term] if term in known else term.values(self.sampled) for term in terms]
        return np.array(rows).reshape(len(terms), len(self.sampled.values))

    def predicted(self, equation: Equation) -> Floats:
        """(rows of `sampled`,): the fit, with each input at its level of the time."""
        level = equation.intercept if self.inputs is None else self.inputs[:, equation.target]
        return (
            np.append(equation.coefficients, equation.weights) @ self.regressors(equation) + level
        )

    def _adjusted(self, series: Series, stride: int) -> Series:
        terms = list[Term](self.baseline)
        for control in self.model.controls:
            lags = {0, *(lag for e in self.model.equations for lag in e.lags[e.sources == control])}
            terms += [Window(control, int(lag) * stride, stride) for lag in sorted(lags)]
        if not terms:
            return series
        table = series.by_column
        means = np.nansum(table, axis=1) / np.isfinite(table).sum(axis=1).clip(1)
        return replace(series, values=Baseline(series, terms).removed(table).T + means)

    @cached_property
    def _timed(self) -> dict[Term, Floats]:
        return {term: term.values(self.sampled) for term in self.baseline}

    @cached_property
    def _ends(self) -> Ints:
        return self._rows(self.model.sampling.stride)

    def _rows(self, stride: int) -> Ints:
        """The row of the data at which each block ends."""
        counted = replace(self.series, times=pd.RangeIndex(len(self.series.values)))
        sampling = replace(self.model.sampling, stride=stride, scales=(), counters=())
        return sampling.apply(counted).times.to_numpy()
