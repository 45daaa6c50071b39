"""The look of every figure, and saving. Nothing here touches pyplot or leaves a setting behind."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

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


@styled()
def save_figure(figure: Figure, path: Path, dpi: float | None = None) -> None:
    """Write the figure in the format that the path's suffix names."""
    figure.savefig(path, dpi=dpi, metadata=_METADATA.get(path.suffix[1:]))


@styled()
def inline_svg(figure: Figure) -> Markup:
    """The figure as an element of a page. Its labels remain text, which a browser can search."""
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata=_METADATA["svg"])
    document = buffer.getvalue()
    return Markup(document[document.index("<svg") :])
