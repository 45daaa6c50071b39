"""The saved form of a fit: one JSON file with a format version. It holds none of the data."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lfnet.analysis.effects import CURVE_COLUMNS, EFFECTS, LINK_TABLES
from lfnet.analysis.extent import Clock
from lfnet.analysis.forecast import Forecaster
from lfnet.analysis.lead_lag import Timing
from lfnet.api.json_values import from_plain, table_from_plain, to_plain, write_json
from lfnet.api.origin import described_step
from lfnet.errors import InputError, check_number
from lfnet.regression.model import LinearModel

FILE_NAME = "fit.json"
FORMAT, VERSION = "lfnet-fit", 2

_BESIDE = ("origin", "responses", "curves", "confidence", "timeline", "held_out")
# What a fit works out from its data on first use, and a loaded one must be given.
_WORKED_OUT = {"timing": Timing, "forecaster": Forecaster}


def write_saved(fit: Any, path: Path) -> None:
    """Write all of a `Fit` but the values of its data."""
    estimate = {each.name: getattr(fit, each.name) for each in fields(fit.estimate_type)}
    parts = {"estimate": estimate, **{name: getattr(fit, name) for name in _BESIDE}}
    parts |= {name: getattr(fit, f"_{name}") for name in _WORKED_OUT}
    write_json({"format": FORMAT, "version": VERSION, "kind": fit.kind, **parts}, path)


def read_saved(path: Path, kinds: Iterable[Any]) -> Any:
    """A saved fit, or that of a folder, as whichever of the classes `kinds` it was."""
    if path.is_dir():
        path = path / FILE_NAME
    foreign = f"{path} is not a saved fit; give the folder that `lfnet fit` wrote"
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{foreign} ({error.strerror})") from None
    except (ValueError, RecursionError):
        raise InputError(foreign) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(foreign)
    if content.get("version") not in (1, VERSION):
        raise InputError(
            f"{path} has format version {content.get('version')!r}, and this lfnet reads "
            f"versions 1 and {VERSION}; upgrade lfnet"
        )
    try:
        kind = {each.kind: each for each in kinds}[content["kind"]]
        content = _upgraded(content) if content["version"] == 1 else content
        saved = {name: content[name] for name in _BESIDE} | content["estimate"]
        fit = from_plain(kind, saved, left_out=("series", "recipe"))
        for name, part in _WORKED_OUT.items():
            vars(fit)[f"_{name}"] = content[name] and from_plain(part, content[name])
        for model in (fit.model, *([fit._forecaster.model] if fit._forecaster else [])):
            _check(model, fit.origin.samples)
        # These read every table, and fail where one is not as it was written.
        fit.summary(), fit.tables()
        fit.origin.step.delays([each.stride * len(each.impulse) for each in fit.responses])
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{path} is damaged ({cause:.100}); fit and save again") from None
    return fit


def _upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has no responses, ranking or forecasts, and its links have only a lag."""
    step = described_step(content["origin"]["description"])
    content["origin"]["step"] = to_plain(step)
    if inputs := content["estimate"].get("inputs"):
        times = table_from_plain(inputs).index
        content["origin"]["clock"] = to_plain(Clock.of(times, np.zeros(1)))
    for name in content["estimate"].keys() & LINK_TABLES:
        links = table_from_plain(content["estimate"][name])
        known = {"lag": links["lag"], "delay": step.delays(links["lag"])}
        links = links.assign(shape="linear", **dict.fromkeys(EFFECTS, np.nan) | known)
        content["estimate"][name] = to_plain(links)
    curves = to_plain(pd.DataFrame(columns=CURVE_COLUMNS))
    return content | {"responses": [], "curves": curves, **dict.fromkeys(_WORKED_OUT)}


def _check(model: LinearModel, samples: int) -> None:
    sampling = model.sampling
    check_number("stride", sampling.stride, 1)
    if max(model.reach, sampling.stride) > samples:
        raise ValueError("the filters are longer than the data")
    if not {*sampling.counters, *(scale.name for scale in sampling.scales)} <= {*model.names}:
        raise ValueError("a transformed column is unknown")
    for equation in model.equations:
        columns = [*equation.inputs, equation.target]
        if not np.isin(columns, range(len(model.names))).all() or (equation.lags < 0).any():
            raise ValueError("a column number or a lag is out of range")
        terms = np.array([equation.sources, equation.lags, equation.coefficients])
        weights = np.array(
            [range(len(equation.terms) + 1), [*equation.weights, equation.intercept]]
        )
        if terms.ndim != 2 or not np.isfinite(weights).all() or not np.isfinite(terms).all():
            raise ValueError("a coefficient is missing")
