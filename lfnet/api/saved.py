"""The saved form of a fit: one JSON file with a format version. It holds none of the data."""

import json
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lfnet.api.plain import table_from_plain, write_json
from lfnet.errors import InputError, check_number
from lfnet.leaders.result import LeaderEstimate, RunnerUp
from lfnet.network.result import NetworkEstimate
from lfnet.regression.estimate import Choice, Estimate
from lfnet.regression.model import Equation, LinearModel
from lfnet.report.findings import Findings, Origin
from lfnet.series.sampling import Sampling

FILE_NAME = "fit.json"
FORMAT, VERSION = "lfnet-fit", 1

Record = TypeVar("Record")

_ESTIMATES = {"leaders": LeaderEstimate, "network": NetworkEstimate}
_ANALYSES = {
    "confidence": "lfnet.analysis.bootstrap:Confidence",
    "timeline": "lfnet.analysis.windows:Timeline",
    "held_out": "lfnet.analysis.prediction:HeldOut",
}


def write_saved(findings: Findings, path: Path) -> None:
    """Write all of `findings` but the values of its data."""
    parts = {name: getattr(findings, name) for name in ("origin", "estimate", *_ANALYSES)}
    write_json({"format": FORMAT, "version": VERSION, "kind": findings.kind, **parts}, path)


def read_saved(path: Path) -> dict[str, Any]:
    """The fields of `Findings` from a saved fit, or from the folder that holds one."""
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
        return _parts(content)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is damaged ({error!r:.80}); fit and save again") from None


def _parts(content: dict[str, Any]) -> dict[str, Any]:
    saved = content["estimate"]
    saved["model"] = _model(saved["model"])
    saved["choices"] = tuple(Choice(**choice) for choice in saved["choices"])
    saved["runners_up"] = [RunnerUp(**other) for other in saved.get("runners_up", ())]
    estimate: Estimate = _record(_ESTIMATES[content["kind"]], saved)
    if isinstance(estimate, NetworkEstimate):
        estimate.scores.columns.name = "target"
    analyses = {
        name: _record(resolve_name(path), content[name])
        for name, path in _ANALYSES.items()
        if content[name] is not None
    }
    return {"estimate": estimate, "origin": _record(Origin, content["origin"]), **analyses}


def _record(kind: type[Record], saved: dict[str, Any]) -> Record:
    """A dataclass from its saved fields. One that was not saved takes its default."""
    values = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name in saved:
            value = saved[field.name]
            if field.type in (pd.DataFrame, "pd.DataFrame"):
                value = table_from_plain(value)
            values[field.name] = tuple(value) if field.name == "notes" else value
    return kind(**values)


def _model(saved: dict[str, Any]) -> LinearModel:
    names, sampling = tuple(map(str, saved["names"])), saved["sampling"]
    check_number("stride", sampling["stride"] or 0, 1, whole=True)
    equations = tuple(_equation(equation, len(names)) for equation in saved["equations"])
    return LinearModel(
        names, equations, Sampling(sampling["stride"], tuple(sampling["differenced"]))
    )


def _equation(saved: dict[str, Any], width: int) -> Equation:
    sources, lags = np.array([saved["sources"], saved["lags"]], dtype=np.intp)
    coefficients = np.array(saved["coefficients"], dtype=float).reshape(len(lags))
    columns = np.append(sources, int(saved["target"]))
    if not np.isin(columns, range(width)).all() or (lags < 0).any():
        raise ValueError("a column number or a lag is out of range")
    if not np.isfinite(coefficients).all():
        raise ValueError("a coefficient is missing")
    return Equation(int(saved["target"]), sources, lags, coefficients, float(saved["intercept"]))
