"""Fields that are worked out when they are first read."""

from functools import partial
from typing import TYPE_CHECKING, Any


class Later(partial[Any]):
    """A call whose result is the field's value."""


class Lazy:
    """Lets a field of a frozen dataclass be given as a `Later`."""

    if not TYPE_CHECKING:  # a type checker would take any name for an attribute

        def __getattribute__(self, name: str) -> Any:
            if isinstance(value := super().__getattribute__(name), Later):
                value = vars(self)[name] = value()
            return value
