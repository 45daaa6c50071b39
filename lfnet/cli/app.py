"""The `lfnet` command.

A command is a function in a module of its own, and one line in `COMMANDS`. Those modules import
numpy and the like inside their functions, so that `--help` stays quick.
"""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from lfnet.errors import InputError

# A value is a function, or a `typer.Typer` of subcommands.
COMMANDS: dict[str, str] = {
    "fit": "lfnet.cli.fit:fit",
    "predict": "lfnet.cli.predict:predict",
    "run": "lfnet.cli.experiments:run",
    "sweep": "lfnet.cli.experiments:sweep",
    "merge": "lfnet.cli.experiments:merge",
    "plot": "lfnet.cli.experiments:plot",
    "simulate": "lfnet.cli.experiments:simulate",
    "list": "lfnet.cli.listing:list_names",
    "schema": "lfnet.cli.listing:schema",
    "data": "lfnet.cli.data:app",
}
_HELP = ["-h", "--help"]
_LONGEST_NOTE = 600


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 done, 2 bad input, 1 something failed."""
    if arguments is None:
        arguments = sys.argv[1:]
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        _collect_less()
        # Arrow's own allocator reserves 1 GB, which counts against a limit on address space.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        with _notes_to_stderr():
            typed = list(arguments) or ["--help"]
            return build_app()(typed, "lfnet", standalone_mode=False, obj=list(typed)) or 0
    except typer.TyperException as error:
        return _fail(error.format_message(), 2)
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(str(error), 1)
    except Exception as error:
        if os.environ.get("LFNET_DEBUG"):
            raise
        return _fail(f"{type(error).__name__}: {error} (set LFNET_DEBUG=1 for a traceback)", 1)


def build_app() -> Any:
    """The application, with every command of `COMMANDS`."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode="rich",
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": _HELP, "max_content_width": 100},
    )
    app.callback()(_root)
    for name, path in COMMANDS.items():
        command = resolve_name(path)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return _without_types(typer.main.get_command(app))


def _without_types(command: Any) -> Any:
    """Keep Python's names of types, such as `<bool>`, out of the help."""
    for parameter in command.get_params(typer.Context(command, help_option_names=_HELP)):
        if parameter.param_type_name == "argument" or parameter.is_flag:
            parameter.display_type_rich = lambda ctx: None
    for inner in getattr(command, "commands", {}).values():
        _without_types(inner)
    return command


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lfnet {version('lfnet')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find which time series drive the others."""


def _collect_less() -> None:
    """Imports make many lasting objects, and a short command would keep scanning them."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def _fail(message: str, status: int) -> int:
    print("error:", " ".join(message.splitlines()), file=sys.stderr)
    return status


class _Notes(logging.Handler):
    """Looks up standard error at each note, so that notes appear above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        note = record.getMessage()
        if "\n" not in note and len(note) > _LONGEST_NOTE:
            note = f"{note[:_LONGEST_NOTE]} ... (a fit's summary.json has all of this note)"
        print(note, file=sys.stderr)


@contextmanager
def _notes_to_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("lfnet"), _Notes()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
