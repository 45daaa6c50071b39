"""A spec file and the options that change it, as a checked plan."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lfnet.errors import InputError
from lfnet.experiments.drawing.publish import check_outputs
from lfnet.experiments.drawing.vocabulary import Vocabulary
from lfnet.experiments.planning.plan import Plan, make_plan
from lfnet.experiments.planning.preflight import check_data
from lfnet.experiments.plugins.loading import Plugins
from lfnet.experiments.plugins.methods import PluginMethod
from lfnet.experiments.specs.files import PATHS, absolute, read_spec
from lfnet.experiments.specs.spec import (
    base_point,
    labels,
    revised,
)
from lfnet.settings import SettingError
from lfnet.words import listed


def load_plan(
    name: str,
    *,
    sweep: bool = True,
    settings: Mapping[str, Any] | None = None,
    over: Mapping[str, list[Any]] | None = None,
    quick: bool = False,
    plugins: Sequence[Path] = (),
) -> Plan:
    """Read and check the spec of this path or bundled name: its grid, or else its base point."""
    file, over = read_spec(name), over or {}
    path, content = file.path, file.content
    settings = {
        key: absolute(value, Path()) if key in PATHS else value
        for key, value in (settings or {}).items()
    }
    with file.located():
        try:
            whole = revised(content, settings, over, quick)
            plan = make_plan(whole if sweep else base_point(whole), path.parent, Plugins(plugins))
            # Figures and tables may name what the file has, even where an option took it away.
            written = revised(content, {}, {}, quick=False)
            names = {*written.axes, *whole.axes, *labels(written.methods), *written.known_metrics}
            plan = replace(
                plan, names=sorted(names - {*plan.grid.methods, *plan.spec.known_metrics})
            )
            own = any(isinstance(arm.setup.method, PluginMethod) for arm in plan.arms)
            vocabulary = Vocabulary.of(plan.spec, plan.names)
            check_outputs(plan.spec, replace(vocabulary, any_metric=own, signals=check_data(plan)))
        except SettingError as error:
            raise _blame_option(error, settings, over) from None
    if whole.axes and not sweep:
        logging.getLogger("lfnet").info(
            "This is the base point alone. The spec also varies %s: `lfnet sweep` runs it all.",
            listed(whole.axes),
        )
    return plan


def _blame_option(
    error: SettingError, settings: Mapping[str, Any], over: Mapping[str, Any]
) -> InputError:
    """The error at the option that gave the bad value, if one did."""
    dotted = ".".join(step for step in error.place if isinstance(step, str)) + "."
    for key in over:
        if dotted.startswith(f"sweep.{key}."):
            return InputError(f"--over {key}: {error.cause}")
    for key in settings:
        if dotted.startswith(f"{key}.") or (error.place and key.startswith(dotted)):
            return InputError(f"--set {key}: {error.cause}")
    return error
