"""The page in headless Chromium, used as a reader would use it."""

import copy
import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from report.browsing import (
    CENTRES,
    DESKTOP,
    IS_LEGEND_CLEAR,
    assert_drawn,
    colours,
    copied,
    drag,
    fills,
    opened,
    pixels,
    saved,
    svg_texts,
)
from report.pages import Page
from scipy.linalg import orthogonal_procrustes
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

import ordinate
from ordinate import ClassicalMDS, LandmarkMDS, write_report
from ordinate._report.scripts import bundle

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 390, "height": 720}, "is_mobile": True, "has_touch": True}
OVERFLOWING = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"


@pytest.fixture(scope="module")
def tab(browser, tuned_page):
    with opened(browser, tuned_page) as page:
        yield page


@pytest.fixture
def page(tab):
    tab.evaluate("history.replaceState(null, ''); scrollTo(0, 0)")
    tab.reload()
    return tab


def test_ids_are_shown_as_typed(page, table):
    assert page.title() == "</title><b>x"
    assert sorted(page.locator("#map .labels text").all_text_contents()) == sorted(table.index)
    assert page.locator("b, i").count() == 0


@pytest.mark.parametrize("width", [1280, 800])
def test_no_diagnostic_loses_a_column(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    clipped = page.locator("figure .scroll").evaluate_all(OVERFLOWING)
    page.set_viewport_size(DESKTOP["viewport"])
    assert clipped == 0


def test_hovering_names_the_object(page, search, table, metadata):
    for row in range(5):
        page.mouse.move(*pixels(page, search.embedding_[row, :2]))
        expect(page.locator("#tooltip strong")).to_have_text(table.index[row])
    lines = page.locator("#tooltip div").all_text_contents()
    side, depth, _ = metadata.iloc[4]
    assert lines[:3] == [f"<i>side</i>: {side}", f"depth: {depth}", "day: 2020-02-24"]
    page.mouse.move(1, 1)
    expect(page.locator("#tooltip")).to_be_hidden()


def test_changing_the_colours(page, table):
    assert len(set(fills(page, "map"))) == 2
    expect(page.locator("#trial-legend")).to_contain_text("$west$")
    page.locator("#legend").get_by_role("button", name="<b>east").click()
    assert len(fills(page, "map")) == (table[0] <= 0).sum()
    page.select_option("#color", "depth")
    assert len(fills(page, "map")) == 21
    assert len(set(fills(page, "map"))) > 10
    assert set(fills(page, "untuned-map")) == set(fills(page, "map"))
    expect(page.locator("#legend")).to_contain_text("(no value)")


def test_arrows_follow_the_axes(page, search, metadata):
    page.check("#arrows")
    expect(page.locator("#arrow-note")).to_contain_text("rises fastest")
    page.select_option("#x-axis", "Dimension 3")
    points = search.embedding_[:, [2, 1]]
    assert_drawn(page.evaluate(CENTRES, "map"), points)
    x1, y1, x2, y2 = (
        float(page.locator("#map .arrow line").first.get_attribute(name))
        for name in ("x1", "y1", "x2", "y2")
    )
    known = metadata["depth"].notna()
    design = np.column_stack([points, np.ones(21)])[known]
    slopes = np.linalg.lstsq(design, metadata["depth"][known])[0]
    assert np.arctan2(y1 - y2, x2 - x1) == pytest.approx(np.arctan2(*slopes[1::-1]), abs=0.01)

    for _ in range(3):
        page.click("#zoom-in")
    frame = page.locator("#map clipPath rect").evaluate(
        "rect => ({ y: rect.y.baseVal.value, height: rect.height.baseVal.value })"
    )
    for box in page.locator("#map .arrow line").evaluate_all(
        "all => all.map(line => [line.y1, line.y2].map(end => end.baseVal.value))"
    ):
        assert frame["y"] - 0.1 <= min(box) <= max(box) <= frame["y"] + frame["height"] + 0.1


def test_saving_the_view(page, table):
    page.check("#arrows")
    texts = svg_texts(saved(page, "#save-svg"))
    assert {"Dimension 1", "Dimension 2", "<i>side</i>", "<b>east", "depth", *table.index[:5]} <= {
        *texts
    }
    assert set(fills(page, "map")) <= colours(saved(page, "#save-png"))

    page.fill("#find", "site 3")
    shown = page.locator("#map .labels text")
    expect(shown.first).to_have_text("site 3")
    zoomed = set(svg_texts(saved(page, "#save-svg"))) & set(table.index)
    assert zoomed == set(shown.all_text_contents()) - {"depth"} < set(table.index)


def test_selecting_by_box_and_lasso(page, search, table, metadata):
    points = search.embedding_[:, :2]
    reach = 1.02 * np.abs(points).max(axis=0)
    page.get_by_text("Box select").click()
    drag(page, pixels(page, [0, 0]), pixels(page, reach))
    inside = (points > 0).all(axis=1)
    expect(page.locator("#selected tbody tr")).to_have_count(int(inside.sum()))
    assert copied(page, "#copy-ids").splitlines() == list(table.index[inside])

    page.get_by_text("Lasso").click()
    drag(page, *(pixels(page, reach * corner) for corner in ([-1, -1], [1, -1], [-1, 1])))
    inside = (points / reach).sum(axis=1) < 0
    got = pd.read_csv(saved(page, "#save-selected"), index_col="id")
    assert list(got.index) == list(table.index[inside])
    assert_allclose(got[["dim1", "dim2", "dim3"]], search.embedding_[inside], rtol=1e-5)
    assert_allclose(got["depth"], metadata["depth"][inside])
    pasted = pd.read_csv(io.StringIO(copied(page, "#copy-table")), sep="\t", index_col="id")
    pd.testing.assert_frame_equal(pasted, got)


def test_printing_leaves_the_legend_clear(page, search):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    is_clear, centres = page.evaluate(IS_LEGEND_CLEAR), page.evaluate(CENTRES, "map")
    page.emulate_media(media="null")
    page.set_viewport_size(DESKTOP["viewport"])
    assert is_clear
    assert_drawn(centres, search.embedding_[:, :2])


def test_back_keeps_the_axes_and_their_titles_together(page, search):
    page.select_option("#color", "depth")
    page.select_option("#y-axis", "Dimension 3")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#color")).to_have_value("depth")
    page.select_option("#color", "day")
    assert page.locator("#map .title").all_text_contents() == ["Dimension 1", "Dimension 3"]
    assert_drawn(page.evaluate(CENTRES, "map"), search.embedding_[:, [0, 2]])
    expect(page.locator("#trial-axes")).to_contain_text("axes 1 and 3 of 3")


def test_finding_an_id_in_a_hidden_group(page, search, metadata):
    for query, outcome in ("SITE 1", "7 found"), ("site", "16 found"), ("(", "None found"):
        page.fill("#find", query)
        expect(page.locator("#found")).to_have_text(outcome)
    page.fill("#find", "site")
    for _ in range(2):
        page.press("#find", "Enter")
    expect(page.locator("#match-facts strong")).to_have_text("site 1")

    page.locator("#legend").get_by_role("button", name=metadata.iloc[1, 0]).click()
    page.fill("#find", "$a_")
    expect(page.locator("#match-facts")).to_contain_text(f"depth: {metadata['depth'].iloc[1]}")
    expect(page.locator("#match-facts")).to_contain_text("its group is hidden")
    place = pixels(page, search.embedding_[1, :2])
    box = page.locator("#map .ring").bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    assert centre == pytest.approx(place, abs=1)


def test_choosing_a_trial(page, search, table):
    trials, rows = search.trials_, page.locator("#trials tbody tr")
    expect(page.locator("#trial-title")).to_have_text(f"Trial {search.best_index_} (chosen)")
    for mark, numbers in ("chosen", [search.best_index_]), ("front", search.pareto_front_.index):
        marked = rows.filter(has_text=mark).locator("td:first-child").all_text_contents()
        assert list(map(int, marked)) == sorted(numbers)
    assert rows.filter(has_text="untuned").count() == 1

    for _ in range(2):
        page.locator("#trials th").get_by_text("stress", exact=True).click()
    number = trials["stress"].idxmax()
    rows.first.click()
    expect(page.locator("#trial-title")).to_contain_text(f"Trial {number}")
    expect(page.locator("#trial-map")).to_be_in_viewport(ratio=0.99)
    points = search.embeddings_[number]
    turned = points @ orthogonal_procrustes(points, search.embedding_)[0]
    assert_drawn(page.evaluate(CENTRES, "trial-map"), turned[:, :2])
    got = pd.read_csv(saved(page, "#save-trial"), index_col="id")
    assert list(got.index) == list(table.index)
    assert_allclose(got, points, rtol=1e-5)

    page.locator("#pareto").scroll_into_view_if_needed()
    star = page.locator("#pareto polygon").last.bounding_box()
    page.mouse.click(star["x"] + star["width"] / 2, star["y"] + star["height"] / 2)
    expect(page.locator("#trial-title")).to_contain_text("(chosen)")


def test_a_trial_shows_its_own_error_and_code(page, search, table):
    number = int(search.trials_["stress"].idxmax())
    assert number != search.best_index_
    model = clone(search.best_estimator_).set_params(power=search.trials_["power"][number])
    errors = ordinate.diagnostics.object_stress(model.fit(table))["relative"]
    page.select_option("#color", "Error (1 is average)")
    chosen = fills(page, "trial-map")
    page.locator("#trials tbody tr").nth(number).click()
    assert fills(page, "trial-map") != chosen
    page.locator("#trial-map .dots > *").last.hover(force=True)
    name = page.locator("#tooltip strong").text_content()
    expect(page.locator("#tooltip")).to_contain_text(f"average): {round(errors[name], 2)}")
    assert f"power={model.power}" in copied(page, ".code:has(#trial-code) button")


def test_a_failed_trial_gives_its_reason(page, search):
    page.locator("#trials tbody tr").nth(int(search.trials_["failure"].ne("").idxmax())).click()
    expect(page.locator("#trial-facts")).to_contain_text("level must be one of")
    assert fills(page, "trial-map") == []
    expect(page.locator("#save-trial")).to_be_disabled()


def test_short_tables_lose_no_digit(browser, tmp_path):
    X = np.random.default_rng(0).normal(size=(20, 4))
    groups = pd.Series(list("ab") * 10, name="Management")
    tested = ordinate.diagnostics.permanova(X, groups, metric="euclidean")
    write_report(tmp_path / "short.html", ordinate.MDS().fit(X), permanova=tested)
    with opened(browser, tmp_path / "short.html") as page:
        assert page.locator("figure .scroll").evaluate_all(OVERFLOWING) == 0


def test_flawed_trials_are_marked_in_rows_of_one_line(browser, tmp_path):
    search = ordinate.STOPS(n_trials=4, random_state=0).fit(scale(load_wine().data[::3]))
    flawed = search.trials_.index[search.trials_["flaw"].ne("")]
    write_report(tmp_path / "wines.html", search)
    with opened(browser, tmp_path / "wines.html") as page:
        rows = page.locator("#trials tbody tr")
        marked = rows.filter(has_text="✕").locator("td:first-child").all_text_contents()
        assert list(map(int, marked)) == list(flawed) != []
        assert max(row.bounding_box()["height"] for row in rows.all()) < 35
        rows.nth(int(flawed[-1])).click()
        assert page.locator("#trial-facts").evaluate("p => p.scrollHeight <= p.clientHeight")


def test_on_a_phone(browser, tuned_page):
    def touch(*paths):
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
            places = [np.add(start, np.multiply(shift, step / 5)) for start, shift in paths]
            fingers = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    with opened(browser, tuned_page, PHONE) as page:
        session = page.context.new_cdp_session(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator(".live .scroll, figure .scroll").evaluate_all(OVERFLOWING) == 0
        scales = "all => all.map(each => each.clientWidth / each.naturalWidth)"
        assert min(page.locator("figure img").evaluate_all(scales)) > 0.95
        expect(page.locator(".for-touch")).to_be_visible()

        x, y = pixels(page, [0, 0])
        whole = page.evaluate(CENTRES, "map")
        touch(([x - 20, y], [-60, 0]), ([x + 20, y], [60, 0]))
        expect(page.locator("#map .dots > *")).not_to_have_count(len(whole))
        page.tap("#show-all")
        start, top = pixels(page, [0, 0]), page.evaluate("scrollY")
        touch((start, [10, -150]))
        page.wait_for_function(f"() => scrollY > {top} + 50")
        assert page.evaluate(CENTRES, "map") == whole


def test_the_modules_of_the_map_draw_it_in_any_page(browser, tuned_page, search):
    draw = """async ([scripts, map]) => {
      const load = (text) => import(`data:text/javascript,${encodeURIComponent(text)}`);
      const before = Object.keys(window).length;
      const [{ MapView }, { Chart }] = await Promise.all(scripts.map(load));
      const view = new MapView(map);
      new Chart(document.getElementById("mine"), () => view.scene()).draw();
      return Object.keys(window).length - before;
    }"""
    page = browser.new_page()
    page.set_content('<div id="mine" style="height: 400px"></div>')
    scripts = [bundle(name) for name in ("map", "chart", "gestures", "saving", "tooltip")]
    assert page.evaluate(draw, [scripts, Page.at(tuned_page).data["map"]]) == 0
    assert_drawn(page.evaluate(CENTRES, "mine"), search.embedding_[:, :2])
    page.close()


def test_without_javascript_there_is_a_map(browser, tuned_page):
    with opened(browser, tuned_page, DESKTOP | {"java_script_enabled": False}) as page:
        expect(page.locator("#overview")).to_be_visible()
        expect(page.locator("#trials")).to_be_visible()
        expect(page.locator("button:visible, select:visible")).to_have_count(0)


def test_a_large_map_with_awkward_objects(browser, tmp_path):
    X = np.random.default_rng(0).uniform(size=(5000, 2)) * [3, 2]
    model = LandmarkMDS(ClassicalMDS(), n_reference=70, n_landmarks=10, random_state=0).fit(X)
    model = copy.copy(model)
    points = model.embedding_
    points[1] = points[0]
    ids = [f"{'long ' * 8}{side}{' name' * 8}" for side in ("left", "right")]
    ids += ["=1+1", 'a, "b"', *map(str, range(4, 5000))]
    metadata = pd.DataFrame({"top": points[:, 1] > 0})
    write_report(tmp_path / "large.html", model, ids=ids, metadata=metadata, color="top")
    with opened(browser, tmp_path / "large.html") as page:
        image = np.asarray(Image.open(io.BytesIO(page.locator("#map").screenshot())), float)
        upper, lower = (half.mean(axis=(0, 1)) for half in np.array_split(image, 2))
        assert upper[0] - upper[2] > 3 > -3 > lower[0] - lower[2]  # Orange above blue.

        path = saved(page, "#save-csv").rename(tmp_path / "map.csv")
        assert "\n'=1+1," in path.read_text()
        assert ordinate.io.read(path, kind="features").ids == ids

        names, row = page.locator("#map .labels text"), np.abs(points).sum(axis=1).argmin()
        expect(names).to_have_count(0)
        drag(page, *(pixels(page, points[row] + shift) for shift in (-0.07, 0.07)))
        expect(names.get_by_text(str(row), exact=True)).to_have_count(1)
        page.set_viewport_size({"width": 900, "height": 800})
        page.wait_for_function(
            "() => document.querySelector('#map svg').viewBox.baseVal.width < 800"
        )
        page.mouse.move(*pixels(page, points[row]))
        expect(page.locator("#tooltip strong")).to_have_text(str(row))
        page.mouse.dblclick(*pixels(page, points[row]))
        expect(names).to_have_count(0)

        page.fill("#find", "long left")
        expect(page.locator("#match-facts")).to_contain_text(f"Also here: {ids[1]}")
        for side in "left", "right":
            expect(names.filter(has_text=re.compile(f"….*{side}"))).to_have_count(1)


def test_paths_join_the_markers_of_each_unit_in_order(browser, tmp_path):
    about = pd.DataFrame({"plot": list("aaabbb"), "week": [3, 1, 2, 1, 2, 3]})
    model = ClassicalMDS().fit(np.random.default_rng(0).normal(size=(6, 3)))
    options = {"metadata": about, "color": "plot", "path_by": "week", "units": "plot"}
    write_report(tmp_path / "page.html", model, **options)
    with opened(browser, tmp_path / "page.html") as page:
        lines = [each.get_attribute("d") for each in page.locator("#map .path").all()]
        ends = [np.array(re.split("[ML,]", line)[1:9], float).reshape(4, 2) for line in lines]
        stops = np.vstack(ends)[[0, 1, 3, 4, 5, 7]]
        rows = [1, 2, 0, 3, 4, 5]
        assert np.corrcoef(stops[:, 0], model.embedding_[rows, 0])[0, 1] > 0.9999
        assert_drawn(stops, model.embedding_)
        page.locator("#legend").get_by_text("a", exact=True).click()
        expect(page.locator("#map .path")).to_have_count(1)
