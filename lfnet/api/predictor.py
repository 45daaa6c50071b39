"""A fit applied to new data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from lfnet.analysis.extent import Retiming
from lfnet.analysis.forecast import Forecaster
from lfnet.analysis.prediction import aligned, predict, prediction_errors
from lfnet.api.origin import Origin
from lfnet.regression.model import LinearModel
from lfnet.regression.terms import Wave
from lfnet.series.series import Series


@dataclass(frozen=True, eq=False)
class Predictor:
    """inputs: a network's levels by time.
    forecaster: is called only when it is needed.
    """

    model: LinearModel
    inputs: pd.DataFrame | None
    origin: Origin
    forecaster: Callable[[], Forecaster]
    series: Series

    def predictions(self) -> pd.DataFrame:
        self.origin.step_for(self.series)
        model = self._retiming.applied(self.model, self.series)
        inputs = None if self._retiming.later else self.inputs
        return predict(model, self.series, inputs, self.origin.ranges)

    def errors(self) -> pd.DataFrame:
        """The fitted recording is scored without the cells that the fit left out."""
        series = aligned(self.model, self.series)
        if self.origin.starts_as(self.series):
            series = self.model.cleaned(series)
        return prediction_errors(replace(self, series=series).predictions(), self.model, series)

    def forecast(self, steps: int) -> pd.DataFrame:
        step, forecaster = self.origin.step_for(self.series), self.forecaster()
        model = self._retiming.applied(forecaster.model, self.series)
        return replace(forecaster, model=model).forecast(
            self.series, steps, step, self.origin.ranges
        )

    @cached_property
    def _retiming(self) -> Retiming:
        origin, series = self.origin, self.series
        shared, retiming = origin.shares_clock(series), Retiming()
        dated = shared and series.times.dtype.kind == "M"
        if not dated and any(isinstance(term, Wave) for term in self.model.baseline):
            forecaster = self.forecaster()
            given = origin.ranges.admitted(aligned(self.model, series), self.model.sampling)
            sampled = forecaster.model.sampling.apply(given)
            retiming = Retiming.matching(
                forecaster.model, forecaster.spreads, sampled, origin.clock, origin.samples
            )
        return replace(retiming, later=not shared or retiming != Retiming())
