"""YAML as people mean it: `1e-7` is a number, `NO` is a name, and a key may not repeat."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import yaml

from lfnet.errors import InputError
from lfnet.settings import SettingError

MOST_BYTES = 4_000_000
MOST_VALUES = 500_000  # with aliases written out
MOST_DEPTH = 20

_TAG = "tag:yaml.org,2002:"

# The scalars of YAML 1.2, which has no dates, octals, sexagesimals, yes or no.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,2}(_[0-9]{3}){1,5}|[1-9][0-9]{0,39})",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
    "merge": r"<<",
}


class _TypedFloat(float):
    """A number that remembers its spelling, for a key that wants text: `label: 1.10`."""

    text: str

    def __str__(self) -> str:
        return self.text


def _float(loader: Any, node: yaml.ScalarNode) -> float:
    number = loader.construct_yaml_float(node)
    if repr(number) != node.value:
        number = _TypedFloat(number)
        number.text = node.value
    return number


# PyYAML may have been built without its faster parser.
class _Loader(yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Loader.add_constructor(_TAG + "float", _float)
_Dumper.add_representer(
    _TypedFloat, lambda dumper, number: dumper.represent_scalar(_TAG + "float", number.text)
)
for _kind, _pattern in _SCALARS.items():
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), None)


@dataclass(frozen=True)
class Document:
    """The content of a YAML text, which remembers the line of each key."""

    name: str
    content: Any
    root: yaml.Node | None

    @contextmanager
    def located(self) -> Iterator[None]:
        """Add the file's name, and the line, to any `SettingError` raised within."""
        try:
            yield
        except SettingError as error:
            raise InputError(f"{self.name}{self._line(error.place)}: {error}") from None

    def _line(self, place: tuple[Any, ...]) -> str:
        node, line = self.root, ""
        for step in place:
            if isinstance(node, yaml.MappingNode):
                children = {key.value: (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {str(index): (item, item) for index, item in enumerate(node.value)}
            else:
                break
            if str(step) not in children:
                break
            start, node = children[str(step)]
            line = f", line {start.start_mark.line + 1}"
        return line


def read_yaml(path: Path) -> Document:
    """Read a YAML file within the limits above."""
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return parse_yaml(text, str(path))


def parse_yaml(text: str | bytes, name: str) -> Document:
    """Parse YAML text. `name` stands for it in messages."""
    if len(text) > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES:,} bytes for YAML")
    try:
        _check_shape(text)
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return Document(name, None, None)
        _check_keys(root)
        return Document(name, loader.construct_document(root), root)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        context = f" ({error.context})" if error.context else ""
        if isinstance(error, yaml.scanner.ScannerError):
            context += (
                "; indent with plain spaces, not tabs, and quote text that starts with a sign"
            )
        raise InputError(f"{name}{line}: {error.problem}{context}") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f"{name} is not plain text; save it as UTF-8") from None


def dump_yaml(content: Any) -> str:
    """Text that reads back as `content`."""
    return yaml.dump(
        content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


def _complaint(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)


def _check_shape(text: str | bytes) -> None:
    """Measure the text, with its aliases written out, before anything is built from it."""
    anchors: dict[str | None, tuple[int, int]] = {}  # values and depth
    unclosed: list[list[Any]] = []  # anchor, values before it, deepest level within
    values = 0
    for event in yaml.parse(text, _Loader):
        if tag := getattr(event, "tag", None):
            raise _complaint(f"tags such as {tag} are not allowed", event)
        size = depth = 0
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _complaint(f"*{event.anchor} names no earlier value; put it in quotes", event)
            size, depth = anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            size, depth = anchors[event.anchor] = 1 + len(event.value) // 100, 0
        elif isinstance(event, yaml.CollectionStartEvent):
            unclosed.append([event.anchor, values, 0])
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, deepest = unclosed.pop()
            depth = deepest - len(unclosed)
            anchors[anchor] = values - before, depth
        values += size
        if unclosed:
            unclosed[-1][2] = max(unclosed[-1][2], len(unclosed) + depth)
        if len(unclosed) + depth > MOST_DEPTH:
            raise _complaint(f"nested deeper than the limit of {MOST_DEPTH} levels", event)
        if values > MOST_VALUES:
            raise _complaint(f"{values:,} values so far; the limit is {MOST_VALUES:,}", event)


def _check_keys(node: yaml.Node) -> None:
    """Refuse repeated keys, and make every key a string."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_keys(item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _complaint("a key must be a plain name", key)
            if key.value in seen:
                raise _complaint(f"the key {key.value!r} is given twice; keep one", key)
            seen.add(key.value)
            if key.value != "<<":
                key.tag = _TAG + "str"
            _check_keys(value)
