"""One colour and marker for each method, in every figure of every spec.

Methods that appear together differ in marker and in line as well, so they can be told in grey.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from lfnet.report.style import GREY, PALETTE

_BLUE, _RED, _GREEN, _PINK, _ORANGE, _SKY, _BLACK, _BROWN = PALETTE
_PURPLE, _WINE = "#5D3A9B", "#882255"
_LONG_DASH, _DASH_DOT_DOT = (0, (7, 2)), (0, (5, 1.5, 1, 1.5, 1, 1.5))


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: Any
    hollow: bool = False

    def style(self) -> dict[str, Any]:
        """Keywords for `Axes.plot`."""
        return {
            "color": self.color,
            "marker": self.marker,
            "linestyle": self.linestyle,
            "markerfacecolor": "white" if self.hollow else self.color,
            "markersize": 8 if self.marker == "*" else 5,
        }


# By heuristic. A bare relaxation is a test of its solver, and goes by that.
_LOOKS = {
    "one_shot": Look(_BLUE, "o", "--"),
    "iterative_rounding": Look(_GREEN, "s", "-."),
    "rollout": Look(_RED, "D", "-"),
    "csmp": Look(_PINK, "^", _LONG_DASH),
    "smp": Look(_ORANGE, "v", ":"),
    "rxn": Look(_BROWN, "X", _DASH_DOT_DOT),
    "quietest": Look(GREY, "v", ":", hollow=True),
    "swap": Look(_SKY, "P", "--"),
    "exact": Look(_PURPLE, "*", "-"),
    "auto": Look(_WINE, "h", "-"),
    "true_leaders": Look(_BLACK, "x", ":"),
    "relaxation": Look(GREY, "+", "-."),
    "cvxpy": Look(_BLACK, "s", "-", hollow=True),
    "splitting": Look(_PURPLE, "p", "-"),
    "fw": Look(_BROWN, "o", ":", hollow=True),
    "fcfw_napg": Look(_SKY, "<", "--", hollow=True),
    "fcfw_spg": Look(_ORANGE, ">", "-.", hollow=True),
    "fcfwt_napg": Look(_BLUE, "<", _LONG_DASH),
    "fcfwt_spg": Look(_RED, ">", _DASH_DOT_DOT),
    "reweighted": Look(_RED, "o", "-"),
    "reweighted_global": Look(_BLUE, "s", "--"),
    "group_lasso": Look(_GREEN, "^", "-."),
    "cols": Look(_ORANGE, "d", ":"),
}


def looks(methods: list[dict[str, Any]]) -> dict[str, Look]:
    """By label. Voting makes a marker hollow. Unknown methods and namesakes get spare looks."""
    chosen: dict[str, Look] = {}
    for method in methods:
        look = _usual(method)
        if look and look not in chosen.values():
            chosen[method["label"]] = look
    spare = _spare({look.color for look in chosen.values()})
    return {method["label"]: chosen.get(method["label"]) or next(spare) for method in methods}


def _usual(method: dict[str, Any]) -> Look | None:
    name, solver = str(method.get("heuristic")), str(method.get("solver"))
    look = _LOOKS.get(solver if name == "relaxation" and solver != "auto" else name)
    look = look or _LOOKS.get(name)
    return look._replace(hollow=True, linestyle=":") if look and method.get("voting") else look


def _spare(used: set[str]) -> Iterator[Look]:
    colours = sorted((*PALETTE, _PURPLE, _WINE), key=used.__contains__)
    cycles = map(itertools.cycle, (colours, "^vhPpd*X8", ("--", "-.", ":", "-")))
    return (Look(colour, marker, line, True) for colour, marker, line in zip(*cycles, strict=True))
