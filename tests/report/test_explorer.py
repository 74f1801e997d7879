"""Many groups, selections and what leaves the page, in headless Chromium."""

import json

import numpy as np
import pandas as pd
import pytest
from report.browsing import copied, drag, fills, opened, pixels, saved, svg_texts
from report.pages import Page

from ordinate import MDS, STOPS, ClassicalMDS, write_report

expect = pytest.importorskip("playwright.sync_api").expect

CLASSES = np.arange(156) % 26
IDS = ["jack coppock", "jack copp", "-80C_a", "=1+1", 'a, "b"', *(f"s{i}" for i in range(151))]
LINEAGES = [f"Bacteria; Firmicutes; Clostridia; Family {c}; unclassified" for c in "ABCDEFGH"]
LAPTOP = {"viewport": {"width": 1280, "height": 720}}


@pytest.fixture(scope="module")
def model():
    grid = np.column_stack([CLASSES % 6, CLASSES // 6]) * [12, 10]
    return ClassicalMDS().fit(grid + np.random.default_rng(0).normal(size=grid.shape))


@pytest.fixture(scope="module")
def path(model, tmp_path_factory):
    columns = {"y": CLASSES + 1, "dose": CLASSES % 6, "pH": np.linspace(3.55, 9.45, 156)}
    columns["lineage"] = np.array(LINEAGES)[CLASSES * 8 // 26]
    columns |= {f"note {i}": f"text {i}" for i in range(20)}
    path = tmp_path_factory.mktemp("explorer") / "classes.html"
    write_report(path, model, ids=IDS, metadata=pd.DataFrame(columns), color="y", regions=False)
    return path


@pytest.fixture(scope="module")
def tab(browser, path):
    with opened(browser, path, LAPTOP) as page:
        yield page


@pytest.fixture
def page(tab):
    tab.evaluate("history.replaceState(null, ''); scrollTo(0, 0)")
    tab.reload()
    return tab


def key(page, name):
    return page.locator("#legend").get_by_role("button", name=name, exact=True)


def download(page, button):
    with page.expect_download() as got:
        page.click(button)
    return got.value.suggested_filename, pd.read_csv(got.value.path(), index_col="id")


def test_each_of_26_classes_has_its_colour_key_and_name(page, model):
    assert len(set(fills(page, "map"))) == 26
    assert page.locator("#side").evaluate("side => side.scrollHeight <= side.clientHeight")
    centres = [pixels(page, model.embedding_[c == CLASSES].mean(axis=0)) for c in range(26)]
    boxes = page.locator("#map .place + text").evaluate_all(
        "all => all.map(text => [+text.textContent, text.getBoundingClientRect()])"
    )
    assert sorted(name for name, _ in boxes) == list(range(1, 27))
    for name, box in boxes:
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        assert np.linalg.norm(np.subtract(centres, middle), axis=1).argmin() == name - 1
    page.uncheck("#names")
    expect(page.locator("#map .place")).to_have_count(0)


def test_isolating_a_group(page):
    page.get_by_title("Show only 26").click()
    assert page.locator("#map .place + text").all_text_contents() == ["26"]
    assert len(fills(page, "map")) == 6
    key(page, "all").click()
    assert len(fills(page, "map")) == 156
    key(page, "3").dblclick()
    assert page.locator("#map .place + text").all_text_contents() == ["3"]


def test_places_are_named_at_their_own_zoom(browser, path, tmp_path):
    markup, data = path.read_text("utf-8"), Page.at(path).data["map"]
    assert data["places"] == []
    zooms = {"coarse": [None, 2], "fine": [2, None]}
    places = [{"name": n, "point": [0, 0], "radius": 9, "zoom": z} for n, z in zooms.items()]
    markup = markup.replace('"places":[]', f'"places":{json.dumps(places)}')
    (tmp_path / "places.html").write_text(markup, "utf-8")
    with opened(browser, tmp_path / "places.html") as page:
        page.select_option("#color", "Nothing")
        for name in "coarse", "coarse", "fine":
            expect(page.locator("#map .place + text")).to_have_text([name])
            page.click("#zoom-in")


def test_hidden_objects_are_neither_selected_nor_saved(page):
    page.press("#map", "Enter")
    key(page, "1").click()
    expect(page.locator("#selected-count")).to_have_text("150 objects selected")
    page.fill("#find", "jack")
    page.click("#select-found")
    assert copied(page, "#copy-ids") == "jack copp\n"
    page.click("#unselect")
    name, got = download(page, "#save-csv")
    assert (name, len(got)) == ("map-150-of-156.csv", 150)
    assert "jack coppock" not in got.index


def test_a_selection_is_in_sight_and_outlasts_a_click(page, model):
    page.get_by_text("Box select").click()
    own = model.embedding_[CLASSES == 8]
    drag(page, pixels(page, own.min(axis=0) - 1), pixels(page, own.max(axis=0) + 1))
    expect(page.locator("#selection")).to_be_in_viewport(ratio=1)
    corner = page.locator("#map").bounding_box()
    page.mouse.click(corner["x"] + 65, corner["y"] + 12)
    assert list(download(page, "#save-csv")[1].index) == IDS[8::26]
    for count in 7, 6:
        page.mouse.click(*pixels(page, model.embedding_[0]))
        expect(page.locator("#selected-count")).to_have_text(f"{count} objects selected")


def test_copied_ids_are_the_ids_unless_they_would_compute(page):
    page.press("#map", "Enter")
    assert copied(page, "#copy-ids").splitlines() == [*IDS[:3], "'=1+1", *IDS[4:]]


def test_whole_numbers_get_arrows(page):
    page.check("#arrows")
    expect(page.locator("#map .labels").get_by_text("dose")).to_have_count(1)


def test_long_names_are_saved_whole(page):
    page.select_option("#color", "lineage")
    texts = svg_texts(saved(page, "#save-svg"))
    assert " ".join(LINEAGES) in " ".join(texts)
    assert "…C…" in texts


def test_all_columns_of_an_object_can_be_seen(page, model):
    page.mouse.move(*pixels(page, model.embedding_[0]))
    expect(page.locator("#tooltip")).to_contain_text("note 15: text 155 more")
    expect(page.locator("#tooltip")).to_be_in_viewport(ratio=1)
    page.mouse.click(*pixels(page, model.embedding_[0]))
    expect(page.locator("#picked")).to_contain_text("note 19: text 19")


def test_a_scale_has_values_between_its_ends(page):
    page.select_option("#color", "pH")
    texts = page.locator("#legend text")
    assert texts.all_text_contents() == ["3.55", "9.45", *"456789"]
    assert float(texts.nth(4).get_attribute("x")) == pytest.approx(170 * 2.45 / 5.9, abs=0.01)


def test_an_id_is_found_before_those_that_hold_it(page):
    page.fill("#find", "jack copp")
    for name in "jack copp", "jack coppock":
        expect(page.locator("#match-facts strong")).to_have_text(name)
        page.press("#find", "Enter")


def test_the_front_is_that_of_the_scores_on_show(browser, table, tmp_path):
    search = STOPS(MDS(), {"power": (0.3, 5.0)}, n_trials=8, optimizer="random", random_state=0)
    write_report(tmp_path / "search.html", search.fit(table))
    trials, fronts = search.trials_, set()
    with opened(browser, tmp_path / "search.html") as page:
        for name in search.indices_:
            page.select_option("#criterion", name)
            costs = np.column_stack([trials["stress"], -trials[name]])
            front = [not (costs < own).all(axis=1).any() for own in costs]
            assert [fill == "#0072b2" for fill in fills(page, "pareto")][:8] == front
            fronts.add(tuple(front))
    assert len(fronts) == 2


def test_a_trial_of_some_objects_is_saved_under_a_name_of_its_own(browser, tuned_page, tmp_path):
    markup = tuned_page.read_text("utf-8").replace('"total":21', '"total":5000')
    (tmp_path / "part.html").write_text(markup, "utf-8")
    with opened(browser, tmp_path / "part.html") as page:
        expect(page.locator("#save-trial")).to_contain_text("for 21 of the 5,000 objects")
        assert download(page, "#save-trial")[0].endswith("-21-of-5000.csv")
