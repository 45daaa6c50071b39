"""What is done to each column by itself, as the data show or the options ask."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lfnet.arrays import Floats
from lfnet.errors import InputError, unknown
from lfnet.regression.conditioning import cells
from lfnet.regression.conditioning.bridging import bridged
from lfnet.regression.conditioning.scales import choose_scales, scale_for
from lfnet.regression.estimate import Choice
from lfnet.regression.options import FitOptions
from lfnet.regression.whitening import spreads_of
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series, emptied
from lfnet.words import counted, listed

_TRANSFORMS = ("none", "sqrt", "log", "rate")


@dataclass(frozen=True, eq=False)
class Repairs:
    """series: the data with the controls last, and the `stuck` and outlying cells emptied.

    sampling: the transforms, and the differences of counters.
    automatic: whether the data alone chose the transforms.
    """

    series: Series
    sampling: Sampling
    stuck: list[cells.Stretch]
    outliers: list[cells.Stretch]
    automatic: bool

    @classmethod
    def of(cls, series: Series, options: FitOptions) -> Self:
        seen = series = controls_last(series, options)
        if series.guessed is not None:
            seen = replace(series, values=np.where(series.guessed, np.nan, series.values))
        stuck = cells.stuck_stretches(seen) if options.clean else []
        series, seen = emptied(series, stuck), emptied(seen, stuck)
        default, asked = _asked(series, options)
        sampling = _transforms(seen, default, asked)
        outliers = []
        if options.clean:
            levels = bridged(replace(sampling, differenced=()).apply(series))
            table = levels.by_column / spreads_of(levels.by_column)[:, None]
            outliers = cells.outliers(table, series.positions)
        automatic = default == "auto" and not asked
        return cls(emptied(series, outliers), sampling, stuck, outliers, automatic)

    @cached_property
    def spreads(self) -> Floats:
        return spreads_of(self.series.by_column)

    @property
    def choices(self) -> list[Choice]:
        choices, names = [], self.series.names
        done = [f"{scale.name}={scale.transform}" for scale in self.sampling.scales]
        done += [f"{name}=rate" for name in self.sampling.counters]
        why = ["their noise grows with their level"] * bool(self.sampling.scales)
        why += ["a counter is fitted by its increments"] * bool(self.sampling.counters)
        if done:
            choices.append(
                Choice("scale", ",".join(done), "; ".join(why) if self.automatic else "given")
            )
        parts = [
            f"{counted(sum(stop - first for _, first, stop in found), what)} in "
            + listed(dict.fromkeys(names[column] for column, _, _ in found))
            for what, found in (("stuck value", self.stuck), ("outlier", self.outliers))
            if found
        ]
        if parts:
            choices.append(Choice("clean", True, f"left out {'; '.join(parts)}"))
        return choices


def controls_last(series: Series, options: FitOptions) -> Series:
    controls = [_column(series, name) for name in options.controls]
    return series.columns(np.isin(range(len(series.names)), controls).argsort(kind="stable"))


def without_controls(series: Series, options: FitOptions) -> Series:
    """The signals that may lead or follow."""
    free = np.setdiff1d(range(len(series.names)), [_column(series, c) for c in options.controls])
    if options.controls and len({series.owners[column] for column in free}) < 2:
        raise InputError("fewer than two signals are left beside the controls; give fewer")
    return series.columns(free)


def _column(series: Series, name: str) -> int:
    if name not in series.names:
        raise unknown("column", name, series.names)
    return series.names.index(name)


def _asked(series: Series, options: FitOptions) -> tuple[str, dict[int, str]]:
    """The transform for all columns, and those for some."""
    default, asked = "auto", {}
    for text in options.scale:
        whole = text.rpartition("=")[0] in series.names
        for rule in [text] if whole else text.split(","):
            name, equals, how = rule.strip().rpartition("=")
            if how not in ("auto", *_TRANSFORMS):
                raise unknown("scale", how, ("auto", *_TRANSFORMS))
            if equals:
                asked[_column(series, name)] = how
            else:
                default = how
    return default, asked


def _transforms(series: Series, default: str, asked: dict[int, str]) -> Sampling:
    hows = np.array([asked.get(column, default) for column in range(len(series.names))])
    # The columns of an agent are coordinates, which must stay alike.
    free = (hows == "auto") & [len(series.agents[owner]) == 1 for owner in series.owners]
    counting = (hows == "rate") | (free & cells.counters(series))
    scales = choose_scales(series, free & ~counting)
    for column in np.flatnonzero(np.isin(hows, ("sqrt", "log"))):
        name, how = series.names[column], hows[column].item()
        if (scale := scale_for(name, series.by_column[column], how)) is None:
            raise InputError(
                f"{name!r} has values of both signs, so it has no {how}; give another scale"
            )
        scales.append(scale)
    counters = tuple(name for name, counts in zip(series.names, counting, strict=True) if counts)
    return Sampling(1, counters, tuple(scales), counters)
