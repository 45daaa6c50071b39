"""The package's shape: no import cycles, one class for a name, and folders that fit on a screen."""

import ast
from collections import Counter
from pathlib import Path

import grimp
import networkx as nx

import lfnet

FILES = sorted(Path(lfnet.__file__).parent.rglob("*.py"))


def test_no_files_import_each_other_in_a_cycle():
    """Imports within functions and for type checkers count."""
    imports = grimp.build_graph("lfnet", cache_dir=None)
    graph = nx.DiGraph(
        {name: imports.find_modules_directly_imported_by(name) for name in imports.modules}
    )
    assert graph.number_of_edges() > len(FILES)
    assert [group for group in nx.strongly_connected_components(graph) if len(group) > 1] == []


def test_no_class_name_is_used_twice():
    names = Counter(
        node.name
        for path in FILES
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in FILES if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 16] == []
