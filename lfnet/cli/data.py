"""`lfnet data`: the public data sets."""

import filecmp
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, cast

import typer

from lfnet.errors import InputError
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

    source, folder = cast(Source, DATASETS[name]), out or Path(name)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder with --out")
    with TemporaryDirectory() as draft:
        load(name).write(Path(draft))
        names = sorted(path.name for path in Path(draft).iterdir())
        for changed in filecmp.cmpfiles(draft, folder, names, shallow=False)[1]:
            raise InputError(f"{folder / changed} holds other data; give another folder with --out")
        folder.mkdir(parents=True, exist_ok=True)
        written = [str(shutil.copyfile(Path(draft, file), folder / file)) for file in names]
    print(f"{source.summary}.\nCredit: {source.credit}.\nTerms: {source.terms}.")
    print("Wrote", ", ".join(written))
