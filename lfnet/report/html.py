"""Self-contained pages. Templates extend `base.html`, and every value put into one is escaped."""

from functools import cache
from numbers import Integral, Real
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from lfnet.report.text import printable


def render(template: str, **values: Any) -> str:
    """Fill a template of `lfnet/report/templates`."""
    return _environment().get_template(template).render(**values)


def cell(value: Any) -> str:
    """A value as a table shows it: three significant digits, and dates without midnight."""
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value.date() if value == value.normalize() else value)
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{value:,.0f}" if abs(value) >= 999.5 and abs(value) < 1e9 else f"{value:.3g}"
    return printable(value)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lfnet.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell
    return environment
