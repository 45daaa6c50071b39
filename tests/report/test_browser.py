"""The pages in a real browser: Chromium on the PATH, or else the one that Playwright installs."""

import shutil

import numpy as np
import pandas as pd
import pytest

import lfnet
from lfnet.cli.app import main
from tests.planted import herd, pair

playwright = pytest.importorskip("playwright.sync_api")

NAMES = [
    '<img src=x onerror="alert(1)">',
    "</svg><script>",
    "東京の気温",
    "a}*{display:none",
    "$x_",
    "'&\"",
]
SPEC = """
name: small
trials: 3
problem: shared
data: {generator: leader_follower, signals: 6, leaders: 1, samples: 40, order: 1}
methods: [{heuristic: swap, label: <u>swap</u>}, {heuristic: auto}]
sweep: {data.snr_db: [0, 10]}
figures: [{x: data.snr_db, y: jaccard}]
"""
# The size on the screen of each piece of figure text that is shown.
TEXT_SIZES = """[...document.querySelectorAll("svg text")].filter(t => t.getClientRects().length)
    .map(t => parseFloat(getComputedStyle(t).fontSize)
        * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b))"""


def chain():
    values = np.random.default_rng(0).normal(size=(400, 14))
    for column in range(1, 12):
        values[2:, column] += 0.8 * values[:-2, column - 1]
    return pd.DataFrame(values).add_prefix("the level in tank ")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    named = herd().iloc[:, :6].set_axis(NAMES, axis=1)
    jumping = pair()
    jumping.iloc[150:, 2] += 5
    fits = {
        "names": lfnet.fit_leaders(named).with_bootstrap(2).with_windows(150).with_holdout(),
        "chain": lfnet.fit_network(chain()),
        "runs": lfnet.fit_network([jumping, pair(seed=1)]),
        "nothing": lfnet.fit_leaders(np.random.default_rng(0).normal(size=(100, 30))),
    }
    for name, fit in fits.items():
        fit.save(folder / name)
    (folder / "spec.yaml").write_text(SPEC)
    assert (
        main(["sweep", str(folder / "spec.yaml"), "--jobs", "1", "--out", str(folder / "sweep")])
        == 0
    )
    return folder


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        try:
            launched = driver.chromium.launch(executable_path=shutil.which("chromium"))
        except playwright.Error:
            pytest.skip("no browser: install chromium, or run `playwright install chromium`")
        yield launched
        launched.close()


@pytest.fixture(params=[390, 1280])
def opened(request, browser, pages):
    """Opens a page. Afterwards it must have asked for nothing, and reported no error."""
    page, complaints = browser.new_page(viewport={"width": request.param, "height": 800}), []
    page.on("request", lambda asked: asked.is_navigation_request() or complaints.append(asked.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(str(what)))

    def open_page(name):
        page.goto((pages / name / "report.html").as_uri())
        return page

    yield open_page
    page.close()
    assert complaints == []


@pytest.mark.parametrize("name", ["names", "chain", "runs", "nothing", "sweep"])
def test_a_page_fits_the_screen_and_its_figures_are_legible(opened, name):
    page = opened(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert min(page.evaluate(TEXT_SIZES)) >= 10
    assert page.locator("script, img, u").count() == 0


def test_the_first_screen_has_the_answer(opened):
    page = opened("runs")
    assert page.title() == page.inner_text("h1")
    assert page.title().startswith("a drives b after 2 days")
    for words in ("How late", "90% interval", "How much"):
        box = page.get_by_text(words).first.bounding_box()
        assert box["y"] + box["height"] < 800


def test_picking_a_signal_leaves_what_drives_it_and_what_it_drives(opened):
    page = opened("chain")
    arrows, rows = (
        page.locator(".link:visible"),
        page.locator("h2:text-is('Links') ~ .table").first.locator("tbody tr:visible"),
    )
    everything = arrows.count()
    page.select_option("#signal", label="the level in tank 5")
    shown = page.locator(".graph text:visible").all_text_contents()
    assert {name for name in shown if "tank" in name} == {
        f"the level in tank {n}" for n in (4, 5, 6)
    }
    assert (arrows.count(), rows.count()) == (2, 2)
    assert "driven by the level in tank 4 (2 samples)" in page.inner_text(".picked:visible")
    page.select_option("#signal", label="all signals")
    assert arrows.count() == everything >= 11


def test_names_stay_text(opened):
    page = opened("names")
    assert page.locator("option").all_text_contents()[1:] == NAMES
    assert set(NAMES) <= set(page.locator(".graph text:visible").all_text_contents())


def test_nothing_is_cut_off_in_print(opened):
    page = opened("names")
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert not page.is_visible("#signal")
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    cut = "[...document.querySelectorAll('.table')].some(t => t.scrollHeight > t.clientHeight + 1)"
    assert not page.evaluate(cut)
