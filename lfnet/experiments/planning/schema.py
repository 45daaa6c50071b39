"""The JSON Schema of a spec, with which an editor completes and checks one."""

from typing import Any

from pydantic import BaseModel

from lfnet.experiments.catalog import FIGURES, GENERATORS, PROBLEMS, RECORDINGS
from lfnet.experiments.drawing.tables import SummaryTable
from lfnet.experiments.specs.spec import Spec
from lfnet.experiments.study import DomainSettings


def spec_schema() -> dict[str, Any]:
    """Built from the tables that the validator reads, so it knows nothing of plugins."""
    definitions: dict[str, Any] = {}

    def described(model: type[BaseModel], **named: Any) -> dict[str, Any]:
        schema = model.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        schema["properties"] |= named
        return schema

    studies = dict.fromkeys(entry.load() for entry in PROBLEMS.values())
    methods = [
        described(
            study.method,
            heuristic={"enum": list(study.heuristics)},
            solver={"enum": list(study.solvers)},
        )
        for study in studies
    ]
    # The grid, or a spec that this one extends, may give what is required.
    sources = [
        described(entry.load(), generator={"const": name}) for name, entry in GENERATORS.items()
    ]
    sources += [described(entry.load()) for entry in RECORDINGS.values()]
    figures = [described(entry.load(), kind={"const": name}) for name, entry in FIGURES.items()]
    schema = described(
        Spec,
        problem={"enum": list(PROBLEMS)},
        data={"anyOf": [source | {"required": []} for source in sources]},
        domain={"anyOf": [described(DomainSettings) | {"required": []}, {"type": "null"}]},
        methods={"type": "array", "minItems": 1, "items": {"anyOf": methods}},
        figures={"type": "array", "items": {"anyOf": figures}},
        tables={"type": "array", "items": described(SummaryTable)},
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "required": [],
        "anyOf": [{"required": ["data", "methods"]}, {"required": ["extends"]}],
        "$defs": definitions,
    }
