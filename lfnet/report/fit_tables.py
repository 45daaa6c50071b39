"""The data files of a fit: its tables, its summary and its graph as GraphML."""

from pathlib import Path
from typing import Any

import pandas as pd

from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.report.answer import answer
from lfnet.report.findings import Findings, Origin, follower_table, leader_table
from lfnet.report.text import printable


def fit_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    """Every table that this fit has, by the stem of its file."""
    estimate = findings.estimate
    tables = {"edges": findings.edges, "filters": findings.filters}
    if isinstance(estimate, LeaderEstimate):
        tables |= _leader_tables(findings, estimate)
    if isinstance(estimate, NetworkEstimate):
        tables |= _network_tables(estimate)
    if findings.filled is not None and findings.filled_mask is not None:
        mask = findings.filled_mask
        marks = mask.select_dtypes(bool).astype("int8")
        if "run" in mask:
            marks.insert(0, "run", mask["run"].to_numpy())
        tables |= {"filled": with_times(findings.filled), "filled_mask": with_times(marks)}
    if findings.confidence is not None:
        tables["link_confidence"] = findings.confidence.links
        if findings.kind == "leaders":
            tables["leader_confidence"] = findings.confidence.leaders
    if findings.timeline is not None:
        tables["timeline"] = findings.timeline.windows
        tables["timeline_links"] = findings.timeline.links
        tables["timeline_changes"] = findings.timeline.changes
    if findings.held_out is not None:
        tables["held_out"] = findings.held_out.errors
    return tables


def with_times(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its time index as the first column."""
    return table.rename_axis(table.index.name or "time").reset_index(allow_duplicates=True)


def fit_summary(findings: Findings) -> dict[str, Any]:
    """The answer, every choice, and what `filters.csv` needs to become equations."""
    estimate, model = findings.estimate, findings.estimate.model
    summary = {
        "model": findings.kind,
        "answer": answer(estimate),
        "method": estimate.method,
        "status": estimate.status,
    }
    leaders = ["leaders", "objective", "lower_bound", "runners_up"]
    leaders += ["together", "indirect", "independent"]
    return {
        **summary,
        **{name: getattr(estimate, name) for name in leaders if findings.kind == "leaders"},
        "choices": findings.choices,
        "notes": findings.notes,
        "data": _data_summary(findings.origin),
        "stride": model.sampling.stride,
        "differenced": model.sampling.differenced,
        "intercepts": {model.names[one.target]: one.intercept for one in model.equations},
        "explained": estimate.explained,
    }


def write_graphml(findings: Findings, path: Path) -> None:
    """The established links, for Gephi, Cytoscape and the like."""
    import networkx

    graph, estimate = networkx.DiGraph(), findings.estimate
    graph.add_nodes_from(list(findings.origin.signals))
    networkx.set_node_attributes(graph, estimate.explained, "explained")
    if isinstance(estimate, LeaderEstimate):
        leads = {name: name in estimate.leaders for name in graph}
        networkx.set_node_attributes(graph, leads, "leader")
    for link in findings.edges.to_dict("records"):
        graph.add_edge(link.pop("source"), link.pop("target"), **link)
    networkx.write_graphml_xml(networkx.relabel_nodes(graph, printable), path)


def _data_summary(origin: Origin) -> dict[str, Any]:
    return {
        "description": origin.description,
        "files": origin.files,
        "reading": origin.reading,
        "samples": origin.samples,
        "signals": list(origin.signals),
        "groups": {name: columns for name, columns in origin.signals.items() if columns != [name]},
    }


def _leader_tables(findings: Findings, estimate: LeaderEstimate) -> dict[str, pd.DataFrame]:
    members = [
        (name, number) for number, group in enumerate(estimate.together, 1) for name in group
    ]
    return {
        "leaders": leader_table(findings, estimate),
        "followers": follower_table(estimate).rename(columns={"led by": "led_by"}),
        "together": pd.DataFrame(members, columns=["signal", "group"]),
    }


def _network_tables(estimate: NetworkEstimate) -> dict[str, pd.DataFrame]:
    inputs = estimate.inputs
    columns, rows = inputs.ne(inputs.shift()).to_numpy().T.nonzero()
    levels = {"signal": inputs.columns[columns], "time": inputs.index[rows]}
    return {
        "events": estimate.events,
        "minor_events": estimate.minor_events,
        "weak_links": estimate.weak_links,
        "same_time_links": estimate.same_time_links,
        "scores": estimate.scores.rename_axis("source").reset_index(allow_duplicates=True),
        "inputs": pd.DataFrame(levels | {"level": inputs.to_numpy()[rows, columns]}),
    }
