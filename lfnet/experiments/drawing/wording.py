"""What keys, metrics and methods are called in a figure or table, and what is mathematics."""

import io
import re
from base64 import b64encode
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

import pandas as pd
from markupsafe import Markup, escape

from lfnet.errors import InputError
from lfnet.experiments.results.reader import Results
from lfnet.experiments.specs.style import Style
from lfnet.report.typeset import escaped_around

_KEYS = {"domain.radius": "Domain size R", "data.snr_db": "SNR (dB)"}


def formulas(style: Style, texts: Iterable[str]) -> tuple[str, ...]:
    """Each `$...$` of the style's labels and of `texts`, if the style asks for mathematics."""
    texts = [*style.labels.values(), *texts] if style.math else []
    return tuple(formula for text in texts for formula in re.findall(r"\$[^$]+\$", text))


def check_formula(formula: str) -> None:
    """Allow what matplotlib can set. That is mathematics alone, so LaTeX may be given it too."""
    from matplotlib.mathtext import MathTextParser

    try:
        if len(formula) > 200 or re.search(r"(?<!\\)[%#&]|\^\^|\\\$", formula):
            raise ValueError
        # The parser would pass any command within \text, which LaTeX would then obey.
        MathTextParser("path").parse(re.sub(r"\\(text|operatorname)\b", r"\\mathrm", formula))
    except (ValueError, RecursionError):
        raise InputError(
            f"cannot set {formula:.60} as mathematics; correct it, or drop `math`"
        ) from None


def as_html(text: str, formulas: Collection[str]) -> Markup:
    """The text escaped for a page, with a picture of each of these pieces of mathematics."""
    return Markup(escaped_around(text, formulas, escape, _picture))


@cache
def _picture(formula: str) -> str:
    from matplotlib import rc_context
    from matplotlib.mathtext import math_to_image

    from lfnet.report.style import styled

    svg = io.BytesIO()
    # As outlines, since a picture within a page cannot use matplotlib's fonts.
    with styled(), rc_context({"svg.fonttype": "path", "savefig.transparent": True}):
        depth = math_to_image(formula, svg, format="svg")
    picture = re.sub(rb"(?s)<metadata>.*</metadata>", b"", svg.getvalue())  # it holds the date
    return Markup(
        '<img alt="{}" style="vertical-align: {:.1f}pt" src="data:image/svg+xml;base64,{}">'
    ).format(formula.strip("$"), -depth, b64encode(picture).decode())


def as_text(value: object) -> str:
    """A swept value as a heading."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Wording:
    results: Results
    style: Style
    formulas: tuple[str, ...]

    def label(self, name: str) -> str:
        """A metric or a swept key in words."""
        return self.style.labels.get(name) or _KEYS.get(name) or self.results.metric(name).label

    def method(self, label: str) -> str:
        return self.style.labels.get(label, label)

    def measure(self, metric: str, against: str | None) -> str:
        return self.label(metric) + (f": difference from {self.method(against)}" if against else "")

    def value(self, key: str, value: object) -> str:
        return self.method(str(value)) if key == "method" else as_text(value)

    def setting(self, keys: Iterable[str], row: pd.Series | dict[str, object]) -> str:
        """`Samples = 30, Order = 2`. A method stands by its label alone."""
        names = {key: "" if key == "method" else f"{self.label(key)} = " for key in keys}
        return ", ".join(name + self.value(key, row[key]) for key, name in names.items())

    def drawn(self, text: str, limit: int | None = None) -> str:
        """For matplotlib. Text without mathematics is shortened to `limit` characters."""
        from lfnet.report.style import plain

        if any(formula in text for formula in self.formulas):
            return escaped_around(text, self.formulas, plain)
        return plain(text, limit)
