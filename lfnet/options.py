"""Options that are declared once, and read by the Python call, the command line and specs.

This module and those that declare options import nothing heavy, so that `--help` can use them.
"""

import csv
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import wraps
from types import UnionType
from typing import Any, Literal, ParamSpec, Protocol, TypeVar, Union, get_args, get_origin

from lfnet.errors import InputError, check_number, unknown

Keywords = ParamSpec("Keywords")
Given = TypeVar("Given")
Returned = TypeVar("Returned", covariant=True)


@dataclass(frozen=True)
class About:
    """What is declared of an option, besides its name, type and default.

    metavar: what stands for the value in `--help`.
    flag: in place of `--the-name`, or of a switch's `--the-name/--no-the-name`. Empty for none.
    parse: from what was typed after the flag (a list, for a sequence) to the value.
    least, most: the limits of a number.
    """

    help: str
    metavar: str | None = None
    flag: str | None = None
    parse: Callable[[Any], Any] | None = None
    least: float | None = None
    most: float | None = None


def option(default: Any, help: str, metavar: str | None = None, **more: Any) -> Any:
    """A field of `Options`. The keywords are those of `About`."""
    return field(default=default, metadata={"about": About(help, metavar, **more)})


def about(declared: Field) -> About:
    return declared.metadata["about"]


def flag(declared: Field) -> str:
    """The option on the command line. A switch is `--on/--off`."""
    if (given := about(declared).flag) is not None:
        return given
    name = declared.name.replace("_", "-")
    return f"--{name}/--no-{name}" if bool in kinds(declared) else f"--{name}"


def kinds(declared: Field) -> tuple[Any, ...]:
    """The members of a field's type, if it is a union."""
    union = get_origin(declared.type) in (Union, UnionType)
    return get_args(declared.type) if union else (declared.type,)


def split_names(texts: Iterable[str]) -> list[str]:
    """Names typed between commas. One that has a comma goes in double quotes."""
    return [name.strip() for row in csv.reader(texts, skipinitialspace=True) for name in row]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checks each field against what `option` declared.

    None stands for the default, and a `Sequence[str]` may be one name.
    """

    def __post_init__(self) -> None:
        for declared in fields(self):
            if (value := getattr(self, declared.name)) is declared.default:
                continue
            name, limits = declared.name, about(declared)
            if value is None:
                object.__setattr__(self, name, declared.default)
            elif limits.least is not None:
                _check_limits(declared, value, limits.least, limits.most)
            elif get_origin(declared.type) is Literal and value not in get_args(declared.type):
                raise unknown(f"value of {name}", value, get_args(declared.type))
            elif declared.type in (Sequence[str], Sequence[str] | None):
                several = isinstance(value, Iterable) and not isinstance(value, str)
                object.__setattr__(self, name, tuple(map(str, value if several else [value])))

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value != each.default}


def _check_limits(declared: Field, value: Any, least: float, most: float | None) -> None:
    if isinstance(value, str) and Literal[value] in kinds(declared):
        return
    check_number(declared.name, value, least, whole=float not in kinds(declared))
    if most is not None and value > most:
        raise InputError(f"{declared.name} must be at most {most:,.10g}, not {value!r}")


class Call(Protocol[Keywords, Returned]):
    def __call__(self, data: Any, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Returned: ...


def keywords_of(
    model: Callable[Keywords, Given],
) -> Callable[[Callable[[Any, Given], Returned]], Call[Keywords, Returned]]:
    """Give `function(data, options)` a keyword and a line of docstring for each option."""
    declared = {each.name: each for each in fields(model)}  # type: ignore[arg-type]

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        first = next(iter(signature.parameters.values()))

        @wraps(function)
        def call(*data: Any, **keywords: Any) -> Any:
            named = {first.name: keywords.pop(first.name)} if first.name in keywords else {}
            for name in keywords.keys() - declared.keys():
                raise unknown("option", name, declared)
            return function(*data, **named, options=model(**keywords))  # type: ignore[call-arg]

        parameters = [first, *inspect.signature(model).parameters.values()]
        call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        lines = [f"{name}: {about(each).help}" for name, each in declared.items()]
        call.__doc__ = "\n".join([inspect.cleandoc(function.__doc__), *lines])
        return call

    return decorate
