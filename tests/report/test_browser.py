"""The page in headless Chromium, used as a reader would use it."""

import base64
import io
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from ordinate import ClassicalMDS, LandmarkMDS, write_report

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

# Where Plotly has put a point of a plot, in the window.
PIXELS = """([name, x, y]) => {
  const plot = document.getElementById(name);
  const { xaxis, yaxis } = plot._fullLayout;
  const box = plot.getBoundingClientRect();
  return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
}"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@contextmanager
def opened(browser, path):
    """The page, which must log nothing and ask for nothing but itself."""
    page, logged, requests = browser.new_page(viewport={"width": 1280, "height": 900}), [], []
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", lambda error: logged.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri(), timeout=120_000)
    page.wait_for_selector("body[data-ready]")
    yield page
    page.close()
    assert logged == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def pixels(page, plot, point):
    page.locator(f"#{plot}").scroll_into_view_if_needed()
    return page.evaluate(PIXELS, [plot, *map(float, point)])


def fills(page, plot):
    return page.locator(f"#{plot} .point").evaluate_all("all => all.map(p => p.style.fill)")


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


@pytest.fixture(scope="module")
def page(browser, search, table, metadata, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "tuned.html"
    write_report(path, search, table, metadata=metadata, color="<i>side</i>", title="</title><b>x")
    with opened(browser, path) as page:
        yield page


def test_ids_are_shown_as_typed(page, table):
    assert page.title() == "</title><b>x"
    names = page.locator("#map .annotation-text").all_text_contents()
    assert sorted(names) == sorted(table.index)
    assert page.locator("b, i").count() == 0


def test_hovering_names_the_object(page, search, table, metadata):
    for row in range(5):
        page.mouse.move(*pixels(page, "map", search.embedding_[row, :2]))
        expect(page.locator("#tooltip strong")).to_have_text(table.index[row])
    lines = page.locator("#tooltip div").all_text_contents()
    side, depth, _ = metadata.iloc[4]
    assert lines[:3] == [f"<i>side</i>: {side}", f"depth: {depth}", "day: 2020-02-24"]
    page.mouse.move(1, 1)
    expect(page.locator("#tooltip")).to_be_hidden()


def test_changing_the_colours(page, table):
    assert len(set(fills(page, "map"))) == 2
    page.get_by_role("button", name="<b>east").click()
    expect(page.locator("#map .point")).to_have_count(int((table[0] <= 0).sum()))
    page.select_option("#color", "depth")
    expect(page.locator("#map .point")).to_have_count(21)
    assert len(set(fills(page, "map"))) > 10
    assert set(fills(page, "untuned-map")) == set(fills(page, "map"))
    expect(page.locator("#legend")).to_contain_text("(no value)")
    page.select_option("#color", "<i>side</i>")


def test_choosing_axes_and_arrows(page, search, table):
    page.check("#arrows")
    expect(page.locator("#map .annotation-text", has_text="depth")).to_have_count(1)
    page.select_option("#y-axis", "Dimension 3")
    expect(page.locator("#map .annotation-text", has_text="depth")).to_have_count(0)
    page.mouse.move(*pixels(page, "map", search.embedding_[1, [0, 2]]))
    expect(page.locator("#tooltip strong")).to_have_text(table.index[1])
    page.select_option("#y-axis", "Dimension 2")
    page.uncheck("#arrows")


def test_finding_an_id(page, search):
    for query, outcome in ("SITE 1", "1 found"), ("site", "16 found"), ("(", "None found"):
        page.fill("#find", query)
        expect(page.locator("#found")).to_have_text(outcome)
    page.fill("#find", "$a_")
    ring = page.locator("#map .shapelayer path")
    expect(ring).to_have_count(1)
    place, box = pixels(page, "map", search.embedding_[1, :2]), ring.bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    assert centre == pytest.approx(place, abs=1)
    page.fill("#find", "")


def test_clicking_a_trial_shows_its_map(page, search):
    def drawn():
        return page.locator("#trial-map .point").evaluate_all("all => all.map(p => p.outerHTML)")

    expect(page.locator("#trial-title")).to_have_text(f"Trial {search.best_index_} (chosen)")
    before, number = drawn(), search.trials_.drop(search.best_index_)["stress"].idxmax()
    trial = search.trials_.loc[number]
    page.mouse.move(*pixels(page, "pareto", trial[["stress", "clusteredness"]]), steps=2)
    expect(page.locator("#tooltip strong")).to_have_text(f"Trial {number}")
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#trial-title")).to_have_text(f"Trial {number}")
    expect(page.locator("#trial-facts")).to_contain_text(f"power {trial['power']:.4g}")
    assert len(drawn()) == 21
    assert drawn() != before
    expect(page.locator("#untuned-map .point")).to_have_count(21)


def test_a_failed_trial_gives_its_reason(page, search):
    page.get_by_text("All trials").click()
    page.locator("#trials tbody tr").nth(int(search.trials_["failure"].ne("").idxmax())).click()
    expect(page.locator("#trial-facts")).to_contain_text("level must be one of")
    expect(page.locator("#trial-map .point")).to_have_count(0)


def test_a_large_map_is_painted_and_names_its_objects_when_zoomed(browser, tmp_path):
    X = np.random.default_rng(0).uniform(size=(5000, 2)) * [3, 2]
    model = LandmarkMDS(ClassicalMDS(), n_reference=70, n_landmarks=10, random_state=0).fit(X)
    points = model.embedding_
    metadata = pd.DataFrame({"top": points[:, 1] > 0})
    write_report(tmp_path / "large.html", model, metadata=metadata, color="top")
    with opened(browser, tmp_path / "large.html") as page:
        source = page.locator("#map image").get_attribute("href").split(",")[1]
        image = np.asarray(Image.open(io.BytesIO(base64.b64decode(source))), float)
        upper, lower = (half[half[..., 3] > 0].mean(axis=0) for half in np.array_split(image, 2))
        assert upper[0] > 200 > 30 > lower[0]  # Orange above blue.

        names, row = page.locator("#map .annotation-text"), np.abs(points).sum(axis=1).argmin()
        expect(names).to_have_count(0)
        drag(page, *(pixels(page, "map", points[row] + shift) for shift in (-0.07, 0.07)))
        expect(names.get_by_text(str(row), exact=True)).to_have_count(1)
        page.mouse.move(*pixels(page, "map", points[row]))
        expect(page.locator("#tooltip strong")).to_have_text(str(row))

        page.set_viewport_size({"width": 900, "height": 800})
        page.wait_for_function("() => document.getElementById('map')._fullLayout.width < 900")
        page.mouse.move(*pixels(page, "map", points[row]))
        expect(page.locator("#tooltip strong")).to_have_text(str(row))
        page.mouse.dblclick(*pixels(page, "map", points[row]))
        expect(names).to_have_count(0)
