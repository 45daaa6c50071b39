"""A table of text for a terminal, for Markdown and for LaTeX. Every cell stays text in each."""

import math
import re
from dataclasses import dataclass

from rich.cells import cell_len

from lfnet.words import printable

_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {letter: "{" + letter + "}" for letter in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
    }
)
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def significant(value: float, digits: int) -> str:
    """A number to so many significant digits, without an exponent unless it is extreme."""
    if value == 0 or not 1e-4 <= abs(value) < 1e6:
        return f"{value:.{digits}g}"
    size = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:.{max(digits - 1 - size, 0)}f}"


@dataclass(frozen=True)
class TextTable:
    """The first `stubs` columns name the rows. They and `texts` are set left, the rest right."""

    caption: str
    header: list[str]
    body: list[list[str]]
    stubs: int
    notes: list[str]
    texts: tuple[int, ...] = ()

    def left(self, column: int) -> bool:
        return column < self.stubs or column in self.texts

    def plain(self, width: int) -> str:
        """Columns that do not fit in `width` continue below, behind the same stubs."""
        rows = self._aligned([list(map(printable, row)) for row in (self.header, *self.body)])
        stubs = ["  ".join(row[: self.stubs]) for row in rows]
        blocks: list[list[str]] = []
        for column in zip(*(row[self.stubs :] for row in rows), strict=True):
            if not blocks or cell_len(f"{blocks[-1][0]}  {column[0]}") > width:
                blocks.append(stubs)
            blocks[-1] = list(map("  ".join, zip(blocks[-1], column, strict=True)))
        parts = [
            "\n".join(line.rstrip()[2 * (not self.stubs) :] for line in block) for block in blocks
        ]
        return "\n\n".join([printable(self.caption), *parts, *self.notes])

    def markdown(self) -> str:
        header, *body = self._aligned(
            [list(map(_markdown, row)) for row in (self.header, *self.body)]
        )
        dashes = ["-" * max(cell_len(cell) - 1, 1) for cell in header]
        rule = [f":{line}" for line in dashes[: self.stubs]]
        rule += [f"{line}:" for line in dashes[self.stubs :]]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
        return "\n\n".join([_markdown(self.caption), grid, *map(_markdown, self.notes)]) + "\n"

    def latex(self) -> str:
        """A `table` environment, which needs the booktabs package."""
        rows = self._aligned([list(map(_latex, row)) for row in (self.header, *self.body)])
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        columns = "l" * self.stubs + "r" * (len(self.header) - self.stubs)
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(self.caption)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            *(rf"\par{{\footnotesize {_latex(note)}}}" for note in self.notes),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _aligned(self, rows: list[list[str]]) -> list[list[str]]:
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

        def padded(position: int, cell: str) -> str:
            space = " " * (widths[position] - cell_len(cell))
            return cell + space if self.left(position) else space + cell

        return [[padded(*item) for item in enumerate(row)] for row in rows]


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)
