"""A graph for Gephi, Cytoscape and the like."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import networkx
import pandas as pd

from lfnet.words import printable


def write_graphml(nodes: Mapping[str, Mapping[str, Any]], edges: pd.DataFrame, path: Path) -> None:
    """`nodes` has each node's attributes. A link's are its other columns in `edges`."""
    graph = networkx.DiGraph()
    graph.add_nodes_from(nodes.items())
    for link in edges.to_dict("records"):
        graph.add_edge(link.pop("source"), link.pop("target"), **link)
    networkx.write_graphml_xml(networkx.relabel_nodes(graph, printable), path)
