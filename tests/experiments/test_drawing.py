"""Comparisons, figures and styles, on results whose truth is planted."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from scipy import stats

from lfnet.experiments.drawing.publish import named_outputs, verdicts
from lfnet.experiments.results.reader import open_results
from tests.experiments.lab import Lab

PLANTED = """
import numpy as np

def level(rng, size=1, shift=0):
    trial = rng.bit_generator.seed_seq.entropy[-1]
    return np.array([[10 * size * trial + shift, 0], [0, (-1) ** trial]])

def scorer(table, gain=0, column=0, noise=1):
    return {"ppv": table.iloc[0, 0] + gain + noise * table.iloc[1, column]}
"""
METHODS = [
    {"heuristic": "scorer", "label": "best", "gain": 5},
    {"heuristic": "scorer", "label": "twin", "gain": 5, "noise": 1.0},
    {"heuristic": "scorer", "label": "close", "gain": 4.9, "column": 1},
    {"heuristic": "scorer", "label": "$x^2$ & λ", "column": 1},
]
POOR = METHODS[-1]["label"]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The trials differ far more than the methods do, so only a paired test tells them apart."""
    lab = Lab(tmp_path_factory.mktemp("planted"))
    lab.plugin = lab.folder / "planted.py"
    lab.plugin.write_text(PLANTED)
    lab.spec |= {
        "trials": 12,
        "data": {"generator": "level"},
        "methods": METHODS,
        "sweep": {"data.size": [2, 1], "data.shift": [0, 100, -1e7]},
        "tables": [
            {
                "name": "one",
                "value": "ppv",
                "against": "best",
                "where": {"data.size": 1, "data.shift": 0},
            },
            {
                "name": "all",
                "value": "ppv",
                "columns": "data.shift",
                "errors": True,
                "against": POOR,
            },
        ],
    }
    assert lab.run() == 0
    return lab


@pytest.fixture
def lab(planted, tmp_path):
    lab = Lab(tmp_path)
    lab.spec, lab.plugin = dict(planted.spec), planted.plugin
    shutil.copytree(planted.out, lab.out)
    return lab


def drawn(lab, **figure):
    with open_results(lab.out) as results:
        spec = results.spec.model_copy(update={"figures": [figure]})
        return named_outputs(spec)[0]["figure-1"].draw(results), results.summary


def test_comparisons_are_paired_tests_with_holms_correction(lab):
    values = lab.table().query("`data.size` == 1 and `data.shift` == 0")
    values = values.pivot(index="trial", columns="method", values="ppv")
    found = pd.read_csv(lab.out / "comparisons.csv").query("output == 'one'").set_index("method")
    expected = stats.ttest_rel(values[POOR], values["best"])
    assert found.loc[POOR, ["lower", "upper", "p_value", "p_holm"]].tolist() == pytest.approx(
        [*expected.confidence_interval(), expected.pvalue, 3 * expected.pvalue]
    )
    assert stats.ttest_ind(values[POOR], values["best"]).pvalue > 0.05
    assert found.loc["twin", ["difference", "p_value"]].tolist() == [0, 1]


def test_the_best_and_those_not_told_apart_are_bold(lab):
    lines = (lab.out / "one.md").read_text("utf-8").splitlines()
    assert ["**" in line for line in lines[4:8]] == [True, True, True, False]
    assert (lab.out / "one.tex").read_text("utf-8").count(r"\textbf") == 3


def test_the_page_says_who_wins_and_what_coincides(lab):
    with open_results(lab.out) as results:
        text = " ".join(verdicts(results)["PPV"])
    assert f"The lead over {POOR} is significant" in text
    assert "is not significant in 12 trials" in text
    assert "best and twin coincide" in text
    page = (lab.out / "report.html").read_text("utf-8")
    assert "best and twin coincide" in page
    assert "the share of links found that are true" in page


def test_one_file_repeated_has_no_error_and_no_test(tmp_path, capsys):
    lab = Lab(tmp_path)
    (tmp_path / "data.csv").write_text(
        "a,b\n" + "".join(f"{t * t % 7},{t * t % 5}\n" for t in range(20))
    )
    tables = [{"value": "mean", "errors": True, "against": "a"}]
    lab.run(
        data={"file": "data.csv"},
        methods=[lab.method("a"), lab.method("b")],
        tables=tables,
        trials=5,
    )
    text = (lab.out / "table-1.md").read_text("utf-8") + capsys.readouterr().out
    assert "± 0 " not in text
    assert "5 trials" not in text
    assert "one data set" in text
    assert pd.read_csv(lab.out / "summary.csv")["mean_se"].isna().all()
    assert pd.read_csv(lab.out / "comparisons.csv")["p_value"].isna().all()


def test_a_heat_map_holds_the_means_in_order(lab):
    figure, summary = drawn(lab, kind="heatmap", x="data.shift", y="data.size", value="ppv")
    assert len(figure.axes) == len(METHODS) + 1
    means = summary.query("method == 'close'").pivot(
        index="data.size", columns="data.shift", values="ppv"
    )
    np.testing.assert_array_equal(figure.axes[2].collections[0].get_array(), means)


def test_differences_and_time_can_be_drawn(lab):
    where = {"data.size": 1}
    figure, _ = drawn(
        lab, x="data.shift", y="ppv", against="best", only=["twin", POOR], where=where
    )
    twin, poor, stars, _ = figure.axes[0].lines
    assert list(twin.get_ydata()) == [0, 0, 0]
    np.testing.assert_allclose([poor.get_ydata(), stars.get_ydata()], -5, atol=1.5)
    figure, summary = drawn(lab, x="seconds", y="ppv")
    (axes,) = figure.axes
    assert axes.get_xscale() == "log"
    assert list(axes.lines[0].get_xdata()) == list(summary.query("method == 'best'")["seconds"])


def test_plot_draws_another_figure_at_its_width(lab, capsys):
    before = (lab.out / "spec.yaml").read_bytes()
    style = "--set=style={width: 8.89cm, height: 2, font: serif, font_size: 7, legend: above}"
    assert lab.plot("--x", "data.size", "--y", "ppv", "--set=where={data.shift: 0}", style) == 0
    assert imread(capsys.readouterr().out.strip()).shape[:2] == (600, 1050)
    assert (lab.out / "spec.yaml").read_bytes() == before
    assert lab.plot("--x", "data.sise", "--y", "ppv") == lab.plot("--y", "pvp") == 2


def test_mathematics_only_where_it_is_asked_for(lab):
    assert r"\$x\textasciicircum{}2\$ \& $\lambda$" in (lab.out / "one.tex").read_text("utf-8")
    assert "$x^2$ &amp; " in (lab.out / "report.html").read_text("utf-8")
    assert lab.run(style={"math": True, "labels": {"ppv": r"$\alpha_1$ (%)"}}) == 0
    tables = (lab.out / "report.html").read_text("utf-8").split("<h2>")[-4]
    assert r'<img alt="\alpha_1"' in tables
    assert "$" not in tables
    text = (lab.out / "one.tex").read_text("utf-8")
    assert r"$x^2$ \& " in text
    assert r"$\alpha_1$ (\%)" in text


@pytest.mark.parametrize(
    "style",
    [
        *(
            {"math": True, "labels": {"ppv": text}}
            for text in (r"$\input{x}$", r"$\text{\input x}$", "$x_$", "$5%$")
        ),
        {"font": "No Such Font"},
        {"width": "wide"},
        {"labels": {"data.sise": "Size"}},
    ],
)
def test_a_bad_style_is_refused(lab, style):
    assert lab.run(style=style) == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_compile(lab):
    assert lab.run(style={"math": True, "labels": {"best": "[*] <a_b> 5% #~^\\{|"}}) == 0
    body = r"\input{one} \input{all} \ref{tab:one}"
    preamble = r"\documentclass{article}\usepackage{booktabs}"
    (lab.out / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper"]
    done = subprocess.run(command, cwd=lab.out, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout
    assert r"\newlabel{tab:one}" in (lab.out / "paper.aux").read_text()
    assert r"$\times$10\textsuperscript{7}" in (lab.out / "all.tex").read_text("utf-8")
