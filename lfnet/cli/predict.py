"""`lfnet predict`."""

import logging
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from lfnet.cli.flags import Reading, with_flags
from lfnet.errors import InputError


@with_flags
def predict(
    fit: Annotated[Path, typer.Argument(help="The folder that `lfnet fit` wrote.", metavar="FIT")],
    files: Annotated[list[Path], typer.Argument(help="New data.")],
    *,
    out: Annotated[
        Path | None, typer.Option(help="A new CSV file; else standard output.", metavar="FILE")
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(help="Forecast N rows past the end instead, with 90% intervals.", metavar="N"),
    ] = None,
    reading: Reading,
) -> None:
    """Predict the followers in new data from a saved fit, or forecast every signal.

    The files are read and transformed as the fitted ones were, but over all their times.
    """
    from lfnet.api.fitting import load_fit
    from lfnet.reading.prepare import as_series
    from lfnet.reading.read import read_series
    from lfnet.regression.tables import with_times
    from lfnet.report.csv import write_csv
    from lfnet.report.sections import Section
    from lfnet.writing import whole

    if out is not None and out.exists():
        raise InputError(f"{out} exists already; remove it or choose another --out")
    saved = load_fit(fit)
    anew: dict[str, Any] = dict.fromkeys(["start", "end", "last_line"])
    anew["require_columns"] = "columns" in reading
    options = saved.origin.reading | anew | reading
    series = as_series(read_series(files, **options), screen=False)
    rows = saved.predict(series) if steps is None else saved.forecast(series, steps, intervals=True)
    with whole(out) if out else nullcontext(sys.stdout) as destination:
        write_csv(with_times(rows), destination)

    logger = logging.getLogger("lfnet")
    for note in series.notes:
        logger.info(note)
    if steps is None and len(errors := saved.errors(series)):
        logger.info(str(Section("Error on this data", table=errors)))
