"""Groups of options that commands share, or pass on as keywords.

A group is a `TypedDict` whose keys are annotated as typer's options are. A command takes one as a
single parameter, and receives only the options that the user gave.
"""

import csv
import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Annotated, Any, TypedDict, get_type_hints, is_typeddict

import typer


def option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    """An option that `--help` lists under `panel`."""
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False, **settings)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each group's options in place of the group."""
    parameters, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        if not is_typeddict(parameter.annotation):
            parameters.append(parameter)
            continue
        groups[name] = get_type_hints(parameter.annotation, include_extras=True)
        parameters += [
            parameter.replace(name=key, annotation=annotation, default=None)
            for key, annotation in groups[name].items()
        ]

    @wraps(command)
    def gathered(**values: Any) -> None:
        for name, keys in groups.items():
            values[name] = {key: value for key in keys if (value := values.pop(key)) is not None}
        command(**values)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered


def split_names(values: Iterable[str]) -> list[str]:
    """Names given between commas. One that has a comma goes in double quotes."""
    return [name.strip() for row in csv.reader(values, skipinitialspace=True) for name in row]


def _reading(help: str, *names: str, **settings: Any) -> Any:
    return option("Reading the files", help, *names, **settings)


class Reading(TypedDict, total=False):
    """The keywords of `read_series`."""

    columns: Annotated[
        list[str], _reading("The signals to use; * matches any text.", metavar="A,B")
    ]
    time: Annotated[str, _reading("The column of times.", metavar="COLUMN")]
    run: Annotated[str, _reading("The column that tells recordings apart.", metavar="COLUMN")]
    long: Annotated[str, _reading("In a long table, the column of signal names.", metavar="COLUMN")]
    transpose: Annotated[bool, _reading("Signals run along the rows.")]
    sheet: Annotated[str, _reading("The Excel sheet or MATLAB variable.", metavar="NAME")]
    separator: Annotated[str, _reading("What stands between cells.", metavar="TEXT")]
    decimal: Annotated[str, _reading("The decimal mark.", metavar="TEXT")]
    encoding: Annotated[str, _reading("The text encoding, such as cp1252.", metavar="NAME")]
    dayfirst: Annotated[bool, _reading("01/02 is the first of February.")]
    missing: Annotated[list[str], _reading("A further mark for an empty cell.", metavar="TEXT")]
    start: Annotated[str, _reading("The first time to use.", metavar="TIME")]
    end: Annotated[str, _reading("The last time to use.", metavar="TIME")]
    resample: Annotated[str, _reading("Average over periods such as 1h or W.", metavar="PERIOD")]
    transform: Annotated[str, _reading("difference, log_returns or log.", metavar="NAME")]
