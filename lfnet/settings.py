"""Validated settings, and pydantic's complaints about them as one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model, model_validator

from lfnet.errors import InputError, unknown
from lfnet.options import Options, about

Model = TypeVar("Model", bound=BaseModel)


class SettingError(InputError):
    """A bad setting. `place` holds the keys and list positions that lead to it."""

    def __init__(self, cause: str, place: tuple[Any, ...] = ()) -> None:
        super().__init__(cause, place)
        self.cause, self.place = cause, place

    def __str__(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.place)
        path = "".join(steps).removeprefix(".")
        return f"{path}: {self.cause}" if path else self.cause


@contextmanager
def at(*place: Any) -> Iterator[None]:
    """Put `place` in front of the place of any `InputError` raised within."""
    try:
        yield
    except SettingError as error:
        raise SettingError(error.cause, place + error.place) from None
    except InputError as error:
        raise SettingError(str(error), place) from None


class Settings(BaseModel):
    """A mapping with known keys. A validator that raises `InputError` words its own message."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise SettingError(str(unknown("key", key, known)), (key,))
        return given


def with_options(base: type[Settings], options: type[Options], *left_out: str) -> Any:
    """`base` with a key for each option. One that is not given is None, whatever its default."""
    keys: dict[str, Any] = {
        each.name: (each.type | None, Field(None, description=about(each).help))  # type: ignore[operator]
        for each in fields(options)
        if each.name not in (*left_out, *base.model_fields)
    }
    return create_model(options.__name__, __base__=base, **keys)


def validated(model: type[Model], given: Any) -> Model:
    """`given` as a `model`, or a `SettingError` about the first thing wrong with it."""
    try:
        return model.model_validate(given)
    except ValidationError as failure:
        error = failure.errors()[0]
    # pydantic names each member of a union that it tried, as in `list[str]`.
    with at(*(step for step in error["loc"] if "[" not in str(step))):
        if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
            raise cause
        if error["type"] == "missing":
            raise InputError("this key is required")
        wanted = error["msg"].removeprefix("Input ").removeprefix("Value error, ")
        if error["type"] in ("model_type", "dict_type"):
            wanted = "should be a mapping of `key: value`"
        raise InputError(f"{wanted[:1].lower()}{wanted[1:]}, not {error['input']!r:.60}")
