"""`style:`: how figures look in print, and what things are called."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from lfnet.errors import InputError
from lfnet.settings import Settings

_WIDTHS = {"column": 3.5, "page": 7.16}  # inches, in IEEE journals
_UNITS = {"in": 1.0, "cm": 2.54, "mm": 25.4, "pt": 72.27}


def _inches(length: object) -> object:
    if not isinstance(length, str):
        return length
    if length in _WIDTHS:
        return _WIDTHS[length]
    if given := re.fullmatch(r"(\d+\.?\d*) ?(in|cm|mm|pt)", length):
        return float(given[1]) / _UNITS[given[2]]
    raise InputError(f"should be column, page, inches or a length such as 8.5cm, not {length!r}")


Length = Annotated[
    float, Field(ge=1, le=30), BeforeValidator(_inches, json_schema_input_type=float | str)
]
Limits = Annotated[list[float | None], Field(min_length=2, max_length=2)]


class Style(Settings):
    """The spec's holds for all figures and tables, and each may change it by its own."""

    width: Length | None = Field(default=None, description="column, page, inches, or as in 8.5cm.")
    height: Length | None = None
    font: str | None = Field(default=None, description="serif, sans-serif, or an installed font.")
    font_size: float | None = Field(default=None, ge=4, le=40, description="In points.")
    x_limits: Limits | None = None
    y_limits: Limits | None = None
    legend: Literal["right", "below", "above", "inside", "none"] | None = None
    labels: dict[str, str] = Field(
        default={}, description="Names for swept keys, metrics and methods."
    )
    math: bool = Field(
        default=False, description="Set $...$ in labels and captions as mathematics."
    )

    def changed_by(self, own: "Style") -> "Style":
        changes = {key: getattr(own, key) for key in own.model_fields_set}
        return self.model_copy(update=changes | {"labels": self.labels | own.labels})
