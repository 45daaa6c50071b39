"""The look of every figure, and saving. Nothing here touches pyplot or leaves a setting behind."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from lfnet.words import printable

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31")
INK, GREY, FAINT = "#1F2933", "#6B7682", "#C3CAD2"

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,
    "axes.titlesize": 10,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "date.converter": "concise",
    "grid.color": "#E4E7EB",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "lfnet",
}

# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
}


@contextmanager
def styled() -> Iterator[None]:
    """lfnet's style, as `with styled():` or as the decorator `@styled()`."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def new_figure(width: float, height: float, layout: Any = "constrained") -> Figure:
    """An empty figure, sized in inches. Call it and draw within `styled`."""
    return Figure(figsize=(width, height), layout=layout)


def plain(text: object, limit: int | None = None) -> str:
    """A user's text as a label that matplotlib shows as it is, shortened to `limit` characters."""
    label = printable(text, limit).replace("$", r"\$")
    # A legend skips labels that start with an underscore.
    return "\N{ZERO WIDTH SPACE}" + label if label.startswith("_") else label


def families(text: str) -> list[str]:
    """The usual fonts, and any on the system for the letters of `text` that they lack."""
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = sorted(letter for letter in set(text) if not usual.get_char_index(ord(letter)))
    # One font usually has a whole block of letters, so the first of each block is looked up.
    firsts = {ord(letter) >> 12: letter for letter in reversed(lacking)}.values()
    return [
        *matplotlib.rcParams["font.family"],
        *dict.fromkeys(filter(None, map(_font_with, firsts))),
    ]


@cache
def _font_with(letter: str) -> str | None:
    """The files are searched, since matplotlib's list lacks fonts that came after its first run."""
    paths = font_manager.findSystemFonts()
    for path in sorted(paths, key=lambda p: ("Sans" not in p, "Regular" not in p, p)):
        with suppress(OSError, RuntimeError):
            if (font := font_manager.get_font(path)).get_char_index(ord(letter)):
                font_manager.fontManager.addfont(path)
                return font.family_name
    return None


def set_fonts(texts: Iterable[Text]) -> None:
    """Give each text the fonts that it needs."""
    for text in texts:
        if not text.get_text().isascii():
            text.set_fontfamily(families(text.get_text()))


@styled()
def save_figure(figure: Figure, path: Path, dpi: float | None = None) -> None:
    """Write the figure in the format that the path's suffix names."""
    set_fonts(figure.findobj(Text))
    figure.savefig(path, dpi=dpi, metadata=_METADATA.get(path.suffix[1:]))


@styled()
def inline_svg(figure: Figure) -> Markup:
    """The figure as an element of a page. Its labels remain text, which a browser can search."""
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata=_METADATA["svg"])
    document = buffer.getvalue()
    # On a phone it scrolls within its frame, and does not shrink past reading.
    least = f'<svg style="min-width: {0.92 * figure.get_figwidth():.2f}in"'
    return Markup(least + document.partition("<svg")[2])
