"""A table of text for a terminal, for Markdown and for LaTeX. Every cell stays text in each."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from rich.cells import cell_len

from lfnet.words import printable

Escape = Callable[[str], str]

# From alpha to omega. LaTeX has no command for omicron, which is the letter o.
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {chr(0x3B1 + place): f"$\\{name}$" for place, name in enumerate(_GREEK.split())}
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
    bold: Collection[tuple[int, int]] = ()  # rows of the body, and columns
    formulas: Collection[str] = ()  # pieces of text that are mathematics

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
        def escaped(text: str) -> str:
            text = escaped_around(
                printable(text), self.formulas, partial(_MARKDOWN.sub, r"\\\g<0>")
            )
            return re.sub(r"(?<!\\)\|", r"\\vert ", text).translate(_ENTITIES)

        header, *body = self._aligned(self._cells(escaped, escaped, "**{}**"))
        dashes = ["-" * max(cell_len(cell) - 1, 1) for cell in header]
        rule = [f":{line}" for line in dashes[: self.stubs]]
        rule += [f"{line}:" for line in dashes[self.stubs :]]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
        return "\n\n".join([escaped(self.caption), grid, *map(escaped, self.notes)]) + "\n"

    def latex(self, label: str) -> str:
        """A `table` environment, which needs the booktabs package."""

        def escaped(text: str) -> str:
            return escaped_around(printable(text), self.formulas, _latex)

        rows = self._aligned(self._cells(escaped, _latex_numbers, r"\textbf{{{}}}"))
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        columns = "l" * self.stubs + "r" * (len(self.header) - self.stubs)
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escaped(self.caption)}}}",
            rf"\label{{{label}}}",
            r"\smallskip",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            *(rf"\par\smallskip{{\footnotesize {escaped(note)}}}" for note in self.notes),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _cells(self, text: Escape, number: Escape, bold: str) -> list[list[str]]:
        """The header and the body, escaped."""

        def cell(row: int, column: int, content: str) -> str:
            content = (text if self.left(column) else number)(content)
            return bold.format(content) if (row, column) in self.bold else content

        body = [[cell(i, *each) for each in enumerate(row)] for i, row in enumerate(self.body)]
        return [list(map(text, self.header)), *body]

    def _aligned(self, rows: list[list[str]]) -> list[list[str]]:
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

        def padded(position: int, cell: str) -> str:
            space = " " * (widths[position] - cell_len(cell))
            return cell + space if self.left(position) else space + cell

        return [[padded(*item) for item in enumerate(row)] for row in rows]


def escaped_around(
    text: str, formulas: Collection[str], escape: Escape, typeset: Escape = str
) -> str:
    """The text escaped, but for these pieces of mathematics, which go through `typeset`."""
    if not formulas:
        return escape(text)
    pieces = re.split(f"({'|'.join(map(re.escape, formulas))})", text)
    return "".join((typeset if place % 2 else escape)(piece) for place, piece in enumerate(pieces))


def _latex(text: str) -> str:
    return text.translate(_LATEX)


def _latex_numbers(text: str) -> str:
    """With true minus signs and powers of ten. Digits stay text, so that they can be bold."""
    text = re.sub(r"(?<!e)-", "$-$", _latex(text)).replace("inf", r"$\infty$")
    return re.sub(
        r"e([-+]\d+)",
        lambda power: rf"$\times$10\textsuperscript{{{int(power[1])}}}".replace("-", "$-$"),
        text,
    )
