"""Tables of named methods, solvers and the like, which can be listed without importing them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from lfnet.errors import unknown


@dataclass(frozen=True)
class Entry:
    """Where an implementation lives, as `module:name`, and one line on what it does."""

    path: str
    summary: str

    def load(self) -> Any:
        return resolve_name(self.path)


class Registry(dict[str, Entry]):
    """Entries by name. Looking up a name that is not there is an `InputError`."""

    def __init__(self, kind: str, **entries: Entry) -> None:
        super().__init__(entries)
        self.kind = kind

    def __missing__(self, name: str) -> Entry:
        raise unknown(self.kind, name, self)
