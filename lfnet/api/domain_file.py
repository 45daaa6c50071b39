"""The `--domain` file: a default domain, and exceptions for named pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lfnet.errors import InputError, unknown
from lfnet.leaders.domains import Ball, Box, Domain, Ellipsoid, Pairs, per_pair
from lfnet.settings import Settings, at, validated
from lfnet.yaml_file import read_yaml

_KINDS: dict[str, tuple[type[Domain], tuple[str, str]]] = {
    "ball": (Ball, ("center", "radius")),
    "box": (Box, ("lower", "upper")),
    "ellipsoid": (Ellipsoid, ("center", "shape")),
}


class _Entry(Settings):
    type: str
    center: Any = 0.0
    radius: float | None = None
    lower: Any = None
    upper: Any = None
    shape: list[list[float]] | None = None

    def domain(self) -> Domain:
        if self.type not in _KINDS:
            with at("type"):
                raise unknown("type of domain", self.type, _KINDS)
        kind, keys = _KINDS[self.type]
        given = self.model_fields_set - {"type", "source", "target"}
        if given - set(keys):
            raise InputError(f"a domain of type {self.type} takes `{keys[0]}` and `{keys[1]}`")
        for key in keys:
            if getattr(self, key) is None:
                raise InputError(f"this {self.type} has no value for `{key}`; give one")
        return kind(*(getattr(self, key) for key in keys))


class _PairEntry(_Entry):
    source: str
    target: str


class _File(Settings):
    format: Literal[1] = 1
    default: _Entry
    pairs: tuple[_PairEntry, ...] | None = None


def read_domain(path: str | Path, names: Sequence[str], order: int | None = None) -> Domain:
    """The domain that a YAML file describes, for signals with these `names`, in this order."""
    document = read_yaml(Path(path))
    with document.located():
        content = validated(_File, document.content)
        with at("default"):
            default = content.default.domain()
            order = _checked_order(default, order)
        exceptions: dict[tuple[str, str], Domain] = {}
        for position, entry in enumerate(content.pairs or ()):
            with at("pairs", position):
                pair = entry.source, entry.target
                _check_pair(pair, names, exceptions)
                exceptions[pair] = entry.domain()
                order = _checked_order(exceptions[pair], order)
    return per_pair(names, default, exceptions) if exceptions else default


def _check_pair(pair: tuple[str, str], names: Sequence[str], earlier: dict[Any, Domain]) -> None:
    for name in pair:
        if name not in names:
            raise unknown("signal", name, names)
    if pair[0] == pair[1]:
        raise InputError("a signal cannot lead itself; name two different signals")
    if pair in earlier:
        raise InputError(f"{pair[0]!r} to {pair[1]!r} is listed twice; keep one")


def _checked_order(domain: Domain, order: int | None) -> int | None:
    """The order that is known so far. The domain is tried on one pair, while its line is known."""
    if order is None:
        order = domain.order
    elif domain.order not in (None, order):
        raise InputError(
            f"this domain has {(domain.order or 0) + 1} taps, but order {order} needs "
            f"{order + 1}, one for each delay from 0"
        )
    first = np.zeros(1, dtype=np.intp)
    domain.sets(Pairs(1, max(order or 0, 0) + 1, first, first))
    return order
