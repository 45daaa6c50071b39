"""Grouping columns into agents."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lfnet.errors import InputError
from lfnet.reading.layout.delimited import split_text
from lfnet.reading.names import match
from lfnet.reading.options import ReadOptions

_GROUP_HEADER = ("signal", "group")

Groups = Mapping[str, Sequence[str]] | Sequence[str] | str


def owners_of(names: Sequence[str], groups: Groups) -> tuple[str, ...]:
    """The agent that each column belongs to.

    `groups` maps agents to their columns, or is one or more of: `prefix` (x_1 and x_2 belong to
    x), `AGENT=COLUMN,COLUMN`, and the path of a CSV file with the columns signal and group.
    """
    owners: dict[str, str] = {}
    for agent, columns in _members(names, groups):
        for column in columns:
            if owners.setdefault(column, agent) != agent:
                raise InputError(
                    f"column {column!r} is in the groups {owners[column]!r} and {agent!r}; "
                    "keep it in one"
                )
    if clashes := set(owners.values()) & (set(names) - set(owners)):
        raise InputError(
            f"group {min(clashes)!r} has the name of a column outside it; rename the group"
        )
    return tuple(owners.get(name, name) for name in names)


def _members(names: Sequence[str], groups: Groups) -> Iterable[tuple[str, list[str]]]:
    if isinstance(groups, Mapping):
        for agent, columns in groups.items():
            yield str(agent), match([columns] if isinstance(columns, str) else columns, names)
        return
    for rule in map(str, [groups] if isinstance(groups, str | Path) else groups):
        if rule == "prefix":
            yield from _by_prefix(names)
        elif "=" in rule:
            agent, _, columns = rule.partition("=")
            yield agent.strip(), match([columns], names)
        else:
            yield from _from_file(Path(rule), names)


def _by_prefix(names: Sequence[str]) -> list[tuple[str, list[str]]]:
    members: dict[str, list[str]] = {}
    for name in names:
        if parts := re.fullmatch(r"(.+)[_. :-][^_. :-]+", name):
            members.setdefault(parts[1], []).append(name)
    if shared := [(prefix, columns) for prefix, columns in members.items() if len(columns) > 1]:
        return shared
    raise InputError(
        "no two columns share a prefix, as ant_x and ant_y do; give --group AGENT=COLUMN,COLUMN"
    )


def _from_file(path: Path, names: Sequence[str]) -> list[tuple[str, list[str]]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            rows = split_text(file, ReadOptions()).rows()
    except (OSError, ValueError):
        raise InputError(
            f"cannot group by {str(path)!r}; give 'prefix', AGENT=COLUMN,COLUMN, "
            "or a UTF-8 CSV file with the header signal,group"
        ) from None
    heads = ([cell.lower() for cell in row] for row in rows)
    top, head = next(((n, h) for n, h in enumerate(heads, 1) if {*_GROUP_HEADER} <= {*h}), (0, []))
    pairs = [[row[head.index(name)] for name in _GROUP_HEADER] for row in rows[top:] if head]
    if not (pairs := [pair for pair in pairs if all(pair)]):
        raise InputError(f"{path} names no group; list them under the header signal,group")
    try:
        return [(agent, match([column], names)) for column, agent in pairs]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
