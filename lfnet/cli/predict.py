"""`lfnet predict`."""

import logging
import sys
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
    reading: Reading,
) -> None:
    """Predict the followers in new data from a saved fit.

    The files are read and transformed as the fitted ones were, but over all their times.
    """
    from lfnet.analysis.prediction import prediction_errors
    from lfnet.api.fitting import load_fit
    from lfnet.reading.prepare import as_series
    from lfnet.reading.read import read_series
    from lfnet.regression.tables import with_times
    from lfnet.report.csv import write_csv
    from lfnet.report.sections import Section

    if out is not None and out.exists():
        raise InputError(f"{out} exists already; remove it or choose another --out")
    saved = load_fit(fit)
    anew: dict[str, Any] = {"start": None, "end": None, "require_columns": "columns" in reading}
    options = saved.origin.reading | anew | reading
    series = as_series(read_series(files, **options), screen=False)
    predicted = with_times(saved.predict(series))
    if out is not None:
        out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(predicted, out or sys.stdout)

    logger = logging.getLogger("lfnet")
    for note in series.notes:
        logger.info(note)
    errors = prediction_errors(saved.model, series)
    if len(errors):
        logger.info(str(Section("Error on this data", table=errors)))
