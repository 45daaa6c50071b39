"""The rules by which the reproduction pages judge a claim."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

verdicts = SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "scripts" / "verdicts.py"))


def test_equal_methods_are_rarely_told_apart_and_ties_never():
    draws = np.random.default_rng(0).normal(size=(300, 2, 20))
    assert 0.01 < np.mean([verdicts.above(*pair) != verdicts.UNDECIDED for pair in draws]) < 0.1
    assert verdicts.above(draws[0, 0], draws[0, 0]) == verdicts.UNDECIDED


def test_pairing_finds_a_small_steady_difference():
    shared, own = np.random.default_rng(0).normal(size=(2, 20))
    table = {"low": 100 * shared, "high": 100 * shared + 5 + own}
    assert verdicts.all_above(table, ["high"], ["low", "high"]) == verdicts.HOLDS
    assert verdicts.all_above(table, ["low", "high"], ["low", "high"]) == verdicts.FAILS


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ([1, 1, 1, 0], "reproduced"),
        ([1, 1, 1, -1], "partly"),
        ([1, 0, 0, 0], "partly"),
        ([0, 0, 0, 0], "undecided"),
        ([0, 0, 0, -1], "**not reproduced**"),
    ],
)
def test_a_claim_over_several_cases(outcomes, verdict):
    assert verdicts.row(dict(enumerate(outcomes))).split(" | ")[-1] == verdict


@pytest.mark.parametrize(
    ("count", "total", "verdict"),
    [
        (90, 100, "reproduced"),
        (3, 3, "undecided"),
        (50, 100, "partly"),
        (0, 9, "**not reproduced**"),
    ],
)
def test_a_claim_that_is_true_or_false_in_each_trial(count, total, verdict):
    assert verdicts.usually(np.arange(total) < count) == f"{count} of {total}: {verdict}"
