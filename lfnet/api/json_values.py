"""Results as plain JSON values, and back. Nothing read this way can run code."""

import json
import math
from collections.abc import Container
from dataclasses import MISSING, fields, is_dataclass
from datetime import timezone
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from lfnet.arrays import Floats, Ints, Mask

_KINDS = {"f": "number", "i": "integer", "u": "integer", "M": "time", "m": "duration"}


def write_json(content: Any, path: Path, indent: int | None = None) -> None:
    """Write strict JSON: NaN becomes `null`, and infinity the text `inf`."""
    text = json.dumps(to_plain(content), indent=indent, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def to_plain(value: Any) -> Any:
    """Dataclasses and tables as mappings, and arrays and tuples as lists."""
    if isinstance(value, np.ndarray | np.generic):
        exact = value.dtype.kind in "biu" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return value.tolist() if exact else to_plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, dict | pd.Series):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, pd.DataFrame):
        columns = [_plain_column(value.iloc[:, place]) for place in range(value.shape[1])]
        return {"index": _plain_column(value.index), "columns": columns}
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    return value if value is None or isinstance(value, str | int) else str(value)


def from_plain(kind: type, plain: Any, left_out: Container[str] = ()) -> Any:
    """The inverse of `to_plain` for a dataclass. A field that was not saved takes its default."""
    from pydantic import TypeAdapter

    return TypeAdapter(_validating(kind, left_out)).validate_python(plain)


def _validating(kind: Any, left_out: Container[str] = ()) -> Any:
    """The type with which pydantic makes a `kind` of plain values."""
    from pydantic import AfterValidator, BeforeValidator, PlainValidator, create_model

    if kind is pd.DataFrame:
        return Annotated[Any, PlainValidator(table_from_plain)]
    if dtype := {Floats: float, Ints: np.intp, Mask: bool}.get(kind):
        return Annotated[Any, PlainValidator(lambda values: np.array(values, dtype))]
    if kind is float:
        return Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        keys: dict[str, Any] = {
            each.name: (_validating(hints[each.name]), ... if _required(each) else None)
            for each in fields(kind)
            if each.init and each.name not in left_out
        }
        made = AfterValidator(lambda got: kind(**{k: vars(got)[k] for k in got.model_fields_set}))
        return Annotated[create_model(kind.__name__, **keys), made]
    origin, members = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return Union[tuple(each if each is float else _validating(each) for each in members)]  # noqa: UP007
    return origin[tuple(map(_validating, members))] if origin not in (None, Literal) else kind


def _required(declared: Any) -> bool:
    """A table is, unless it has a default of its own or may be None."""
    absent = declared.default is MISSING or declared.type is pd.DataFrame
    return absent and declared.default_factory is MISSING


def table_from_plain(table: dict[str, Any]) -> pd.DataFrame:
    """The inverse of `to_plain` for a table."""
    index = _column(table["index"], len(table["index"]["values"]))
    columns = [_column(column, len(index)) for column in table["columns"]]
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)))
    return frame.set_axis([column.name for column in columns], axis=1).set_axis(index)


def _plain_column(column: pd.Series | pd.Index) -> dict[str, Any]:
    kind = _KINDS.get(column.dtype.kind)
    plain = {"name": to_plain(column.name), "type": kind or "text"}
    if kind == "time":
        times = pd.DatetimeIndex(column)
        naive = times.tz_convert(None) if times.tz else times
        named = isinstance(times.tz, ZoneInfo | timezone) or hasattr(times.tz, "zone")
        zone = {"zone": str(times.tz) if named else "UTC"} if times.tz else {}
        return plain | zone | {"values": np.datetime_as_string(naive.to_numpy()).tolist()}
    if kind == "duration":
        return plain | {"values": [duration.isoformat() for duration in column]}
    values = column.to_numpy()
    if kind == "number" and isinstance(column, pd.Series):
        starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
        if 4 * len(starts) < len(values):
            return plain | {"starts": starts.tolist(), "values": to_plain(values[starts])}
    return plain | {"values": to_plain(values)}


def _column(plain: dict[str, Any], length: int) -> pd.Index:
    if plain["type"] == "time":
        times = pd.DatetimeIndex(plain["values"], name=plain["name"])
        return times.tz_localize("UTC").tz_convert(plain["zone"]) if "zone" in plain else times
    if plain["type"] == "duration":
        return pd.TimedeltaIndex(plain["values"], name=plain["name"])
    values: np.ndarray = np.array(
        plain["values"], {"number": float, "integer": int, "text": object}[plain["type"]]
    )
    if "starts" in plain:
        values = values[np.searchsorted(plain["starts"], np.arange(length), side="right") - 1]
    return pd.Index(values.tolist() if plain["type"] == "text" else values, name=plain["name"])
