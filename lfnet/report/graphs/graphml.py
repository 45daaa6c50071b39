"""A graph for Gephi, Cytoscape and the like. Importing networkx for this would slow every fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import pandas as pd

from lfnet.words import printable

_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}


def write_graphml(nodes: Mapping[str, Mapping[str, Any]], edges: pd.DataFrame, path: Path) -> None:
    """`nodes` has each node's attributes. A link's are its other columns, a duration in seconds."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph, keys = SubElement(root, "graph", edgedefault="directed"), set()

    def add(kind: str, attributes: Mapping[str, Any], **ends: str) -> None:
        element = SubElement(graph, kind, {end: printable(name) for end, name in ends.items()})
        for name, value in attributes.items():
            value = value.total_seconds() if isinstance(value, pd.Timedelta) else value
            if pd.notna(value):
                keys.add((name, kind, _TYPES[type(value)]))
                text = str(value).lower() if isinstance(value, bool) else str(value)
                SubElement(element, "data", key=name).text = text

    for name, attributes in nodes.items():
        add("node", attributes, id=name)
    for link in edges.to_dict("records"):
        add("edge", link, source=link.pop("source"), target=link.pop("target"))
    for name, kind, type_ in sorted(keys):
        root.insert(
            0, Element("key", {"id": name, "for": kind, "attr.name": name, "attr.type": type_})
        )
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
