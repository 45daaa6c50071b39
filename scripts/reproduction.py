"""Write the pages whose numbers come from `results/`.

    python scripts/reproduction.py [--check] [PAGE ...]

Each `docs/templates/PAGE.md.j2` becomes `docs/PAGE.md`. A template can use:

    run(SPEC)       a `Run`: the summary, trials, details and tables of results/SPEC
    csv(PATH)       any other CSV file under results/
    machine()       the date, hardware and versions of the benchmarks
    verdicts        the module scripts/verdicts.py
    claims(NAME)    the module scripts/NAME.py, for what is too long for a template

and the filters `number` (significant digits), `percent` and `count` ("3 of 18", from booleans).
"""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

import jinja2
import pandas as pd
import verdicts

from lfnet.errors import InputError
from lfnet.experiments.results.reader import open_results
from lfnet.report.typeset import significant

ROOT = Path(__file__).parents[1]
SUFFIX = ".md.j2"


class Run:
    """One spec's output folder. Keywords such as `radius=0.5` pick by a swept key's last part."""

    def __init__(self, folder):
        with open_results(folder) as results:
            if results.partial:
                raise InputError(f"{folder}: {results.partial}")
            self.results, self.summary, self.trials = results, results.summary, results.trials
        self.trial_count = self.trials["trial"].nunique()
        self.hardware = self.results.run.hardware

    def key(self, name):
        return {key.rpartition(".")[2]: key for key in self.results.axes}[name]

    def pick(self, table, method=None, **where):
        """The rows of `table` for one method and these values of swept keys."""
        for name, value in where.items():
            table = table[table[self.key(name)].isin([value, str(value), json.dumps(value)])]
        return table if method is None else table[table["method"] == method]

    def mean(self, metric, method, **where):
        """Over trials, and over whatever settings are not picked."""
        rows = self.pick(self.summary, method, **where)
        if rows.empty:
            raise InputError(f"{self.results.folder} has no {method!r} with {where}")
        return rows[metric].mean()

    def each(self, metric, method, **where):
        """A value for each setting and trial, in an order that all methods share."""
        return self.pick(self.trials, method, **where)[metric].reset_index(drop=True)

    def paired(self, metric, **where):
        """A column for each method, and a row for each setting and trial."""
        rows = self.pick(self.trials, **where).set_index([*self.results.axes, "trial", "method"])
        return rows[metric].unstack("method")

    def along(self, name, metric):
        """`paired` at each value of a swept key."""
        values = self.trials[self.key(name)].unique().tolist()
        return {value: self.paired(metric, **{name: value}) for value in values}

    def curves(self, metric, along=None):
        """The means, with a column for each method and a row for each value of a swept key."""
        key = next(key for key in self.results.axes if key.endswith(along or ""))
        return self.summary.pivot_table(metric, key, "method", sort=False, dropna=False)

    def table(self, name):
        """One of the spec's own tables, in Markdown."""
        return (self.results.folder / f"{name}.md").read_text(encoding="utf-8").strip()


def count(holds):
    return f"{sum(holds)} of {len(holds)}"


def environment(results):
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "docs" / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.globals.update(
        run=lambda spec: Run(results / spec),
        csv=lambda path: pd.read_csv(results / path),
        machine=lambda: json.loads((results / "benchmarks" / "machine.json").read_bytes()),
        verdicts=verdicts,
        claims=import_module,
    )
    pages.filters.update(
        number=lambda value, digits=2: significant(value, digits),
        percent=lambda share: f"{share:.0%}",
        count=count,
    )
    return pages


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="*", help="default: all")
    parser.add_argument("--results", type=Path, default=ROOT / "results")
    parser.add_argument("--check", action="store_true", help="fail if a page is out of date")
    arguments = parser.parse_args()
    pages, status = environment(arguments.results), 0
    known = [name.removesuffix(SUFFIX) for name in pages.list_templates(["j2"])]
    for name in arguments.pages or known:
        page = ROOT / "docs" / f"{name}.md"
        try:
            text = pages.get_template(name + SUFFIX).render()
        except (InputError, FileNotFoundError) as error:
            print(f"Left {page.name} as it is: {error}", file=sys.stderr)
            status |= arguments.check
            continue
        text = f"<!-- Written by scripts/reproduction.py from templates/{name}{SUFFIX}. -->\n{text}"
        if not arguments.check:
            page.write_text(text, encoding="utf-8")
        elif not page.exists() or page.read_text(encoding="utf-8") != text:
            print(f"{page.name} is out of date", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
