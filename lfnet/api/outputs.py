"""Write a fit's folder."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from lfnet.api import saved
from lfnet.api.plain import write_json
from lfnet.report.csv import write_csv
from lfnet.report.findings import Findings
from lfnet.report.fit_graph import graph_figure
from lfnet.report.fit_page import fit_page
from lfnet.report.fit_tables import fit_summary, fit_tables, write_graphml
from lfnet.report.style import save_figure
from lfnet.writing import check_folder, replacing

_TABLES = (
    *("edges", "filters", "leaders", "followers", "together"),
    *("events", "minor_events", "weak_links", "same_time_links", "scores", "inputs"),
    *("filled", "filled_mask", "leader_confidence", "link_confidence", "held_out"),
    *("timeline", "timeline_links", "timeline_changes"),
)
OUTPUTS = (
    *(f"{table}.csv" for table in _TABLES),
    *("fit.json", "summary.json", "graph.png", "graph.graphml", "report.html"),
)


def write_outputs(findings: Findings, folder: Path, inputs: Iterable[Path]) -> None:
    """The tables, the summary, the saved fit, the graph and the page. `inputs` are spared."""
    check_folder(folder, OUTPUTS, inputs)
    with replacing(folder, OUTPUTS, inputs) as scratch:
        for name, table in fit_tables(findings).items():
            write_csv(table, scratch / f"{name}.csv")
        header = {"format": "lfnet-summary", "version": saved.VERSION, "lfnet": version("lfnet")}
        write_json(header | fit_summary(findings), scratch / "summary.json", indent=2)
        saved.write_saved(findings, scratch / saved.FILE_NAME)
        write_graphml(findings, scratch / "graph.graphml")
        graph = graph_figure(findings)
        save_figure(graph, scratch / "graph.png")
        (scratch / "report.html").write_text(fit_page(findings, graph), encoding="utf-8")
