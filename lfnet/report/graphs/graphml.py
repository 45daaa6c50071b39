"""A graph for Gephi, Cytoscape and the like."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import networkx
import pandas as pd

from lfnet.words import printable


def write_graphml(nodes: Mapping[str, Mapping[str, Any]], edges: pd.DataFrame, path: Path) -> None:
    """`nodes` has each node's attributes. A link's are its other columns, a duration in seconds."""
    graph = networkx.DiGraph()
    graph.add_nodes_from(nodes.items())
    if edges["delay"].dtype.kind == "m":
        edges = edges.assign(delay=edges["delay"].dt.total_seconds())
    edges = edges.dropna(axis=1, how="all")
    for link in edges.to_dict("records"):
        graph.add_edge(link.pop("source"), link.pop("target"), **link)
    networkx.write_graphml_xml(networkx.relabel_nodes(graph, printable), path)
