"""`lfnet list` and `lfnet schema`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def list_names() -> None:
    """Show the bundled specs, methods, solvers, generators and data sets."""
    from lfnet.experiments.catalog import FIGURES, GENERATORS, PROBLEMS, bundled_specs
    from lfnet.experiments.studies.datasets.sources import DATASETS
    from lfnet.leaders import options as leaders
    from lfnet.network import options as network

    specs = {name: _description(path) for name, path in bundled_specs().items()}
    sections: dict[str, Mapping[str, Any]] = {
        "Problems": PROBLEMS,
        "Leader methods": leaders.METHODS,
        "Leader solvers": leaders.SOLVERS,
        "Network methods": network.METHODS,
        "Network solvers": network.SOLVERS,
        "Generators": GENERATORS,
        "Kinds of figure": FIGURES,
        "Data sets (lfnet data get NAME)": DATASETS,
    }
    _print_section("Specs (lfnet sweep NAME)", specs)
    for title, table in sections.items():
        print()
        _print_section(title, {name: entry.summary for name, entry in table.items()})


def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    from lfnet.experiments.planning.schema import spec_schema

    print(json.dumps(spec_schema(), indent=1))


def _description(path: Path) -> str:
    from lfnet.yaml_file import read_yaml

    return " ".join(read_yaml(path).content.get("description", "").split())


def _print_section(title: str, lines: Mapping[str, str]) -> None:
    print(title)
    width = max(map(len, lines), default=0)
    for name, summary in lines.items():
        print(f"  {name:{width}}  {summary}".rstrip())
