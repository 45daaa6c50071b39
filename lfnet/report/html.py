"""Self-contained pages. Templates extend `base.html`, and every value put into one is escaped."""

from contextlib import suppress
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined


def render(template: str, **values: Any) -> str:
    """Fill a template of `lfnet/report/templates`."""
    return _environment().get_template(template).render(**values)


class _Compiled(FileSystemBytecodeCache):
    """Compiling the templates takes longer than a small fit. A disk that fails only costs that."""

    def load_bytecode(self, bucket: Any) -> None:
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Any) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    compiled = None
    with suppress(OSError, RuntimeError):
        compiled = _Compiled()
    return Environment(
        loader=PackageLoader("lfnet.report"),
        bytecode_cache=compiled,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
