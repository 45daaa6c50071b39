"""A fit as plain text."""

from collections.abc import Iterable, Iterator

import pandas as pd

from lfnet.report.answer import answer
from lfnet.report.findings import Findings
from lfnet.report.sections import Section, analysis_sections, result_sections, settings_section
from lfnet.report.text import cell, printable

_MOST_ROWS = 30


def summary(findings: Findings, *, command_line: bool = False) -> str:
    """The answer, its tables and every choice. The command line prints the notes apart."""
    sections = [
        *result_sections(findings),
        *analysis_sections(findings),
        settings_section(findings, flags=command_line),
    ]
    if findings.notes and not command_line:
        sections.append(Section("Notes", findings.notes))
    head = [printable(findings.origin.description), answer(findings.estimate)]
    return "\n\n".join([*head, *map(section_text, sections)])


def section_text(section: Section) -> str:
    """The title, with the section's sentences and table indented below it."""
    lines: Iterable[str] = map(printable, section.lines)
    if section.table is not None and len(section.table):
        lines = [*lines, *_table_lines(section.table)]
    return "\n  ".join([section.title, *lines])


def _table_lines(table: pd.DataFrame) -> Iterator[str]:
    columns = []
    for name, values in table.head(_MOST_ROWS).items():
        cells = [str(name), *map(cell, values)]
        align = str.rjust if values.dtype.kind in "iuf" else str.ljust
        columns.append([align(text, max(map(len, cells))) for text in cells])
    yield from ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    if len(table) > _MOST_ROWS:
        yield f"... and {len(table) - _MOST_ROWS:,} more"
