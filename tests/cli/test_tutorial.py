"""The tutorial's commands run, and on the real rates they print what the page shows."""

import hashlib
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lfnet.cli.app import main
from lfnet.experiments.studies.datasets.sources import DATASETS
from tests.planted import pair

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def follow_tutorial(downloads, monkeypatch, capsys):
    """For each command, the lines that the page shows and what was printed."""
    monkeypatch.setenv("LFNET_DATA", str(downloads))
    steps = []
    for block in blocks("tutorial.md", "console"):
        command, *shown = block.replace("\\\n", "").splitlines()
        assert main(shlex.split(command.removeprefix("$ lfnet"))) == 0
        steps.append((shown, capsys.readouterr().out))
    assert "Timeline" in Path("network/report.html").read_text("utf-8")
    return steps


def test_on_the_published_rates(public_data, tmp_path, monkeypatch, capsys):
    assert (public_data / "upstream" / DATASETS["exchange_rates"].files[0].name).exists()
    downloads = (public_data / "upstream").absolute()
    monkeypatch.chdir(tmp_path)
    for shown, printed in follow_tutorial(downloads, monkeypatch, capsys):
        assert all(line in printed for line in shown)


def test_on_generated_rates_of_the_same_layout(tmp_path, monkeypatch, capsys):
    source, days = DATASETS["exchange_rates"], pd.bdate_range("2007-01-01", "2007-09-30")
    rates = np.exp(np.random.default_rng(0).normal(0, 0.01, (len(days), 22)).cumsum(axis=0))
    path = tmp_path / source.files[0].name
    pd.DataFrame(rates, days).to_csv(path)
    file = replace(source.files[0], sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setitem(DATASETS, "exchange_rates", replace(source, files=(file,)))
    monkeypatch.chdir(tmp_path)
    assert "No leader" in follow_tutorial(tmp_path, monkeypatch, capsys)[1][1]


def test_the_python_example_of_the_fitting_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair(names=("pump", "tank", "wind")).to_csv("plant.csv")
    (example,), names = blocks("fitting.md", "python"), {}
    exec(example, names)
    assert names["fit"].leaders == names["best"].leaders == ["pump"]
