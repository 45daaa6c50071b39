"""`lfnet data`: the public data sets."""

from pathlib import Path
from typing import Annotated, cast

import typer

from lfnet.experiments.studies.datasets.sources import DATASETS, Source

app = typer.Typer(help="Download public data sets.", rich_markup_mode=None)


@app.command()
def get(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(DATASETS)}.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write it.  [default: NAME]")
    ] = None,
) -> None:
    """Download a data set, check it, and write it as series.csv.

    Downloads are cached. LFNET_DATA names a folder of files that are already downloaded.
    """
    from lfnet.experiments.studies.datasets.fetch import load
    from lfnet.writing import check_folder, replacing

    source, folder = cast(Source, DATASETS[name]), out or Path(name)
    check_folder(folder, ["series.csv", "truth.csv"])
    dataset = load(name)
    with replacing(folder) as scratch:
        dataset.write(scratch)
        written = [str(folder / path.name) for path in sorted(scratch.iterdir())]
    print(f"{source.summary}.\nCredit: {source.credit}.\nTerms: {source.terms}.")
    print("Wrote", ", ".join(written))
