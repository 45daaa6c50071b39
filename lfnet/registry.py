"""Tables of named methods, solvers and the like, which can be listed without importing them."""

from dataclasses import KW_ONLY, dataclass
from pkgutil import resolve_name
from typing import Any

from lfnet.errors import unknown


@dataclass(frozen=True)
class Entry:
    """Where an implementation lives, as `module:name`, and one line on what it does.

    check: for a method, a function of a series and options that refuses, without fitting, what the
        method cannot run on, such as too few rows.
    """

    path: str
    summary: str
    _: KW_ONLY
    check: str = ""
    needs_domain: bool = False

    def load(self) -> Any:
        return resolve_name(self.path)

    def require(self, *arguments: Any) -> None:
        resolve_name(self.check)(*arguments)


class Registry(dict[str, Entry]):
    """Entries by name. Looking up a name that is not there is an `InputError`."""

    def __init__(self, kind: str, **entries: Entry) -> None:
        super().__init__(entries)
        self.kind = kind

    def __missing__(self, name: str) -> Entry:
        raise unknown(self.kind, name, self)
