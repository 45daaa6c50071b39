"""JSON and JSON Lines: a table is a list of records or rows, or a mapping of columns."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.cells.dates import is_moment
from lfnet.reading.formats.parts import chosen, note_others, opening
from lfnet.reading.limits import LIMITS, require_room, require_within
from lfnet.reading.options import ReadOptions


def read_json(file: TextIO, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """The largest table at any depth, or the one at the key that `sheet` names."""
    text = file.read(LIMITS["bytes of JSON"] + 1)
    require_within(len(text), "bytes of JSON")
    with opening("JSON"):
        tables = dict(_tables(json.loads(_as_one_value(text)), ""))
    if not (sizes := {key: table.size for key, table in tables.items() if table.size}):
        raise InputError("it holds no table; give a list of records, or one list for each column")
    key = chosen("key", sizes, options.sheet)
    note_others("key", key, tables, notes)
    return tables[key].rename(columns=str)


def _as_one_value(text: str) -> str:
    """JSON Lines as a list, with each value still on its line for the sake of messages."""
    joined, joins = re.subn(r"(?<=[}\]])(?=[ \t]*\n\s*[{\[])", ",", text)
    return f"[{joined}]" if joins else text


def _tables(value: Any, key: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table under its dotted key. Whatever else there is comes as an empty table."""
    table, rest = None, {}
    if isinstance(value, list):
        table = _from_list(value)
        rest = dict(enumerate(value)) if table is None and _is_nested(value) else {}
    elif isinstance(value, dict):
        table, used = _from_mapping(value) or (None, [])
        rest = {name: value[name] for name in sorted(value.keys() - used)}
    found = [pair for name in rest for pair in _tables(rest[name], f"{key}.{name}".lstrip("."))]
    if table is not None:
        yield key, table
    elif not any(each.size for _, each in found):
        found = [(key, pd.DataFrame())]
    yield from found


def _from_list(items: list[Any]) -> pd.DataFrame | None:
    if len(items) > 1 and all(isinstance(item, dict) for item in items):
        if any(isinstance(cell, list) and len(cell) > len(items) + 9 for cell in items[0].values()):
            return None
        require_room(len(items), len(set().union(*items)))
        nested = any(isinstance(cell, dict) for item in items for cell in item.values())
        return pd.json_normalize(items) if nested else pd.DataFrame(items)
    if _is_rows(items):
        require_room(len(items), max(map(len, items)))
        headed = all(isinstance(cell, str) and not is_moment(cell) for cell in items[0])
        return pd.DataFrame(items[1:], columns=items[0]) if headed else pd.DataFrame(items)
    return None


def _from_mapping(mapping: dict[str, Any]) -> tuple[pd.DataFrame, list[str]] | None:
    """The table, and the keys that it is made of."""
    lists = {name: items for name, items in mapping.items() if _is_flat(items)}
    for name, items in mapping.items():
        if lists and _is_rows(items) and (table := _from_list(items)) is not None:
            names = [key for key, each in lists.items() if len(each) == table.shape[1]]
            names.sort(key=lambda key: key == "index")
            if names:
                table.columns = lists.pop(names[0])
            beside = {key: each for key, each in lists.items() if len(each) == len(table)}
            return pd.concat([_from_columns(beside), table], axis=1), [name, *names[:1], *beside]
    if (longest := max(map(len, lists.values()), default=0)) > 1:
        columns = {name: items for name, items in lists.items() if len(items) == longest}
        if len(columns) > 1:
            return _from_columns(columns), list(columns)
    inner = [list(item.values()) if isinstance(item, dict) else None for item in mapping.values()]
    if len(mapping) < 2 or not all(map(_is_flat, inner)):
        return None
    keys = set().union(*mapping.values())
    require_room(max(len(mapping), len(keys)), min(len(mapping), len(keys)))
    by_row, by_column = (all(map(_is_row_key, side)) * len(side) for side in (mapping, keys))
    table = pd.DataFrame.from_dict(mapping, orient="index" if by_row > by_column else "columns")
    labels = _from_columns({"index": list(table.index)})
    return pd.concat([labels, table.reset_index(drop=True)], axis=1), list(mapping)


def _from_columns(columns: dict[str, list[Any]]) -> pd.DataFrame:
    """pandas writes its dates as Unix times under `index`."""
    unix = all(re.fullmatch(r"\d{9,}", str(label)) for label in columns.get("index", [""])[:9])
    return pd.DataFrame(columns).rename(columns={"index": "time"} if unix else {})


def _is_row_key(key: str) -> bool:
    return key.replace(".", "", 1).isdigit() or is_moment(key)


def _is_flat(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and not _is_flat(value)


def _is_rows(value: Any) -> bool:
    return _is_nested(value) and all(map(_is_flat, value))
