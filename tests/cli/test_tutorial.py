"""The tutorial's commands run, and on the real speeds they print what the page shows."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

from lfnet.cli.app import main
from scripts.api_reference import PAGE, reference
from tests.planted import pair

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def follow(steps, capsys):
    for block in steps:
        command, *shown = block.splitlines()
        assert main(shlex.split(command.removeprefix("$ lfnet"))) == 0
        printed = capsys.readouterr().out
        assert [line for line in shown if line not in printed] == []


def test_on_the_published_speeds(public_data, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LFNET_DATA", str((public_data / "upstream").absolute()))
    monkeypatch.chdir(tmp_path)
    follow(blocks("tutorial.md", "console"), capsys)


def test_on_a_generated_chain(tmp_path, monkeypatch, capsys):
    speeds = np.random.default_rng(0).normal(size=(600, 6))
    for car in range(1, 6):
        speeds[:, car] = np.roll(speeds[:, car - 1], 1) + 0.3 * speeds[:, car]
    monkeypatch.chdir(tmp_path)
    Path("platoon").mkdir()
    table = pd.DataFrame(speeds, np.arange(600) / 10, [f"car{number}" for number in range(1, 7)])
    table.rename_axis("seconds").to_csv("platoon/series.csv")
    follow(blocks("tutorial.md", "console")[2:], capsys)


def test_the_api_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "run python scripts/api_reference.py"


def test_the_python_example_of_the_fitting_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair(names=("pump", "tank", "wind")).to_csv("plant.csv")
    (example,), names = blocks("fitting.md", "python"), {}
    exec(example, names)
    assert names["fit"].leaders == names["best"].leaders == ["pump"]
