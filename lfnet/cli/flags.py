"""Flags made from the fields of `Options`, so that a command need not list them."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import Field, dataclass, fields
from functools import wraps
from typing import Annotated, Any, get_args, get_origin

import typer

from lfnet.errors import InputError
from lfnet.options import Options, about, flag, kinds
from lfnet.reading.options import ReadOptions


@dataclass(frozen=True)
class Flags:
    """Marks a command's parameter that receives, as a dict, those of `model`'s flags that were
    given. `--help` lists them under `panel`. The options of `without` are listed elsewhere."""

    model: type[Options]
    panel: str
    without: type[Options] = Options

    @property
    def declared(self) -> list[Field]:
        elsewhere = {each.name for each in fields(self.without)}
        return [each for each in fields(self.model) if flag(each) and each.name not in elsewhere]


Given = dict[str, Any]
Reading = Annotated[Given, Flags(ReadOptions, "Reading the files")]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the flags in place of each parameter that is marked with `Flags`."""
    parameters, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        group = next(iter(get_args(parameter.annotation)[1:]), None)
        if not isinstance(group, Flags):
            parameters.append(parameter)
            continue
        groups[name] = group.declared
        parameters += [
            parameter.replace(
                name=f"{name}_{each.name}", annotation=_annotation(each, group.panel), default=None
            )
            for each in group.declared
        ]

    @wraps(command)
    def gathered(**values: Any) -> None:
        for name, declared in groups.items():
            typed = [(each, values.pop(f"{name}_{each.name}")) for each in declared]
            values[name] = {each.name: _parsed(each, x) for each, x in typed if x is not None}
        command(**values)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered


def _annotation(declared: Field, panel: str) -> Any:
    """The first member of the field's type says what is typed. A sequence's flag may repeat."""
    first, text = kinds(declared)[0], about(declared)
    if get_origin(first) is Sequence:
        first = list[str]
    elif text.parse or first not in (bool, int, float):
        first = str
    help = text.help + " On by default." * (declared.default is True)
    shown: Any = {"metavar": text.metavar, "rich_help_panel": panel, "show_default": False}
    return Annotated[first, typer.Option(flag(declared), help=help, **shown)]


def _parsed(declared: Field, typed: Any) -> Any:
    parse = about(declared).parse
    try:
        return parse(typed) if parse else typed
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{flag(declared)} cannot be {typed!r}. {about(declared).help}") from None
