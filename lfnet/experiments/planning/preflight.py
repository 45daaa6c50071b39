"""Settings that are valid alone, but impossible for the data that they will meet."""

from dataclasses import replace
from itertools import chain

import numpy as np

from lfnet.errors import InputError
from lfnet.experiments.planning.plan import Plan, Setup
from lfnet.experiments.plugins.generators import PluginGenerator
from lfnet.experiments.study import Generator, Sample
from lfnet.series.sampling import Sampling
from lfnet.settings import SettingError

# These keep the check quick. What it passes over is reported by the trials themselves.
_MOST_POINTS = 200
_MOST_BYTES = 2**26


def check_data(plan: Plan) -> list[str] | None:
    """Hold every method against the data of each point's first trial.

    Returns the names of the signals, if it saw those of every point.
    """
    names: list[tuple[str, ...]] = []
    setups, grid = {arm.key: arm.setup for arm in plan.arms}, plan.grid
    for point in np.linspace(0, len(grid.keys) - 1, min(len(grid.keys), _MOST_POINTS)).round():
        keys, values = grid.keys[int(point)], grid.points[int(point)]
        source = setups[keys[0]].source
        if isinstance(source, PluginGenerator) and not point:
            _check_domain_axes(source, setups[keys[0]], grid.axes)
        if isinstance(source, PluginGenerator) or (
            isinstance(source, Generator) and source.memory() > _MOST_BYTES
        ):
            continue
        place: tuple[str | int, ...] = ("data",)
        try:
            sample = setups[keys[0]].sample(0)
            names.append(sample.series.names)
            # Empty cells differ from trial to trial, and some methods fill them.
            filled = replace(sample.series, values=np.nan_to_num(sample.series.values))
            for position, key in enumerate(keys):
                place, setup = ("methods", position), setups[key]
                _check_method(setup, replace(sample, series=filled))
        except InputError as error:
            where = ", ".join(map("{} = {}".format, grid.axes, values))
            raise SettingError(f"with {where}: {error}" if where else str(error), place) from None
    return list(dict.fromkeys(chain(*names))) if len(names) == len(grid.keys) else None


def _check_method(setup: Setup, sample: Sample) -> None:
    """On the rows that any stride leaves."""
    method, rows = setup.method, len(sample.series.values)
    for key in ("stride", "order"):
        if (value := getattr(method, key, None) or 0) >= rows:
            raise InputError(f"{key} {value} needs more than the data's {rows} samples")
    if stride := getattr(method, "stride", None):
        sample = replace(sample, series=Sampling(stride).apply(sample.series))
        method = method.model_copy(update={"stride": None})
    setup.study.check_data(method, sample)


def _check_domain_axes(source: PluginGenerator, setup: Setup, axes: list[str]) -> None:
    swept = [axis for axis in axes if axis.partition(".")[0] == "domain"]
    if swept and source.ignores_domain(setup.problem, setup.domain):
        raise SettingError(
            f"{source.plugin.name} returns a Sample with a domain of its own, so this would change "
            "nothing; give the function a parameter `domain`, or leave the Sample's out",
            ("sweep", swept[0]),
        )
