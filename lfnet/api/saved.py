"""The saved form of a fit: one JSON file with a format version. It holds none of the data."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from lfnet.api.json_values import from_plain, write_json
from lfnet.errors import InputError, check_number
from lfnet.regression.model import LinearModel

FILE_NAME = "fit.json"
FORMAT, VERSION = "lfnet-fit", 1

_BESIDE = ("origin", "confidence", "timeline", "held_out")


def write_saved(fit: Any, path: Path) -> None:
    """Write all of a `Fit` but the values of its data."""
    estimate = {each.name: getattr(fit, each.name) for each in fields(fit.estimate_type)}
    parts = {"estimate": estimate, **{name: getattr(fit, name) for name in _BESIDE}}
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
    if content.get("version") != VERSION:
        raise InputError(
            f"{path} has format version {content.get('version')!r}, and this lfnet reads "
            f"version {VERSION}; upgrade lfnet"
        )
    try:
        kind = {each.kind: each for each in kinds}[content["kind"]]
        saved = {name: content[name] for name in _BESIDE} | content["estimate"]
        fit = from_plain(kind, saved, left_out=("series", "recipe"))
        _check(fit.model)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is damaged ({error!r:.80}); fit and save again") from None
    return fit


def _check(model: LinearModel) -> None:
    check_number("stride", model.sampling.stride, 1)
    for equation in model.equations:
        columns = np.append(equation.sources, equation.target)
        if not np.isin(columns, range(len(model.names))).all() or (equation.lags < 0).any():
            raise ValueError("a column number or a lag is out of range")
        terms = np.array([equation.sources, equation.lags, equation.coefficients])
        if terms.ndim != 2 or not np.isfinite(terms).all():
            raise ValueError("a coefficient is missing")
