"""The page of a fit: `report.html`."""

from matplotlib.figure import Figure

from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.report import fit_figures
from lfnet.report.answer import answer
from lfnet.report.findings import Findings
from lfnet.report.html import render
from lfnet.report.sections import Section, analysis_sections, result_sections, settings_section
from lfnet.report.style import inline_svg


def fit_page(findings: Findings, graph: Figure) -> str:
    """One page with no outside references: the answer, its evidence and every choice."""
    figures = _figures(findings)
    sections = [
        *result_sections(findings),
        *(section for section in _figure_sections(findings) if section.title in figures),
        *analysis_sections(findings),
        settings_section(findings, flags=True),
    ]
    if findings.notes:
        sections.append(Section("Notes", findings.notes))
    return render(
        "fit.html",
        findings=findings,
        answer=answer(findings.estimate),
        graph=inline_svg(graph),
        sections=sections,
        figures={title: inline_svg(figure) for title, figure in figures.items()},
    )


def _figures(findings: Findings) -> dict[str, Figure]:
    """By the title of the section that each belongs to."""
    estimate, series = findings.estimate, findings.series
    figures = {"Filters": fit_figures.filter_figure(findings)}
    if series is not None:
        sampled = estimate.model.sampling.apply(series)
        figures["Fit against data"] = fit_figures.trace_figure(findings, sampled)
        if isinstance(estimate, LeaderEstimate):
            figures["Moving together"] = fit_figures.together_figure(estimate, sampled)
    if isinstance(estimate, NetworkEstimate):
        figures["Events"] = fit_figures.input_figure(estimate)
    if findings.confidence is not None:
        figures["Confidence"] = fit_figures.confidence_figure(findings.confidence)
    if findings.timeline is not None:
        figures["Timeline"] = fit_figures.timeline_figure(findings.timeline)
    return {title: figure for title, figure in figures.items() if figure is not None}


def _figure_sections(findings: Findings) -> list[Section]:
    filters = "The coefficients of the strongest links against lag, in the data's own units."
    if findings.confidence is not None:
        filters += f" Orange lines are {findings.confidence.level:.0%} intervals."
    traces = "The data (grey) and the fit (blue) for the best, middle and worst explained signal, "
    traces += "over the latest samples."
    sampling = findings.estimate.model.sampling
    if sampling.stride > 1:
        traces += f" Each point is the mean of {sampling.stride} samples."
    if sampling.differenced:
        traces += " Differenced signals are shown as changes from one point to the next."
    return [
        Section("Filters", table=findings.filters, guide=filters),
        Section("Fit against data", guide=traces),
    ]
