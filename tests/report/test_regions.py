"""Regions on the page: their names, the description of a selection, and what the page may hold."""

import numpy as np
import pandas as pd
import pytest
from report.browsing import drag, opened, pixels
from scipy.spatial.distance import pdist

from ordinate import MDS, ClassicalMDS, write_report

expect = pytest.importorskip("playwright.sync_api").expect

KINDS = np.arange(90) % 3


@pytest.fixture(scope="module")
def people():
    noise = np.random.default_rng(0).normal(size=(3, 90))
    columns = {"height": 170 + noise[0] + 20 * (KINDS == 0), "<b>pay": 9000 + 100 * noise[1]}
    columns["<b>pay"] += 2000 * (KINDS == 1)
    return pd.DataFrame(columns | {"label": np.array(["secret a", "secret b", "secret c"])[KINDS]})


@pytest.fixture(scope="module")
def model(people):
    return MDS().fit(people)


def test_the_page_holds_means_and_no_cells(people, model, tmp_path):
    write_report(path := tmp_path / "page.html", model, people)
    html = path.read_text("utf-8")
    assert f"high height ({people['height'][KINDS == 0].mean():.0f} against" in html
    assert "secret" not in html
    assert not [value for value in people["height"] if f"{value:.4f}"[:-1] in html]
    write_report(path, model, people, regions=False)
    assert "high height" not in path.read_text("utf-8")


def test_no_region_is_named_by_a_string_that_the_page_lacks(tmp_path):
    stems = ["johnson", "whitaker", "abu-malik"]
    names = [stem[:k] + "x" + stem[k + 1 :] for stem in stems for k in range(7)] + stems
    write_report(path := tmp_path / "page.html", MDS().fit(names))
    assert "around object 21" in (html := path.read_text("utf-8"))
    assert "johnson" not in html


def test_regions_that_cannot_be_checked_are_left_out(tmp_path):
    matrix = pdist(
        np.random.default_rng(0).normal(size=(240, 2)) + 20 * (np.arange(240) % 2)[:, None]
    )
    write_report(path := tmp_path / "page.html", ClassicalMDS(metric="precomputed").fit(matrix))
    assert "around object" not in path.read_text("utf-8")


def test_a_selection_is_told_by_regions_and_by_the_page_s_columns(browser, people, model, tmp_path):
    about = pd.DataFrame(
        {"team": np.where(KINDS == 0, "<i>giants", "others"), "age": 30.5 + 9 * KINDS}
    )
    about["noise"] = np.random.default_rng(1).random(90)
    write_report(path := tmp_path / "page.html", model, people, metadata=about)
    with opened(browser, path) as page:
        expect(page.locator("#regions-summary")).to_contain_text("3 regions")
        assert "high <b>pay" in page.locator("#map").text_content()
        page.get_by_text("Box select").click()
        points = model.embedding_[KINDS == 0]
        drag(page, pixels(page, points.min(axis=0) - 0.02), pixels(page, points.max(axis=0) + 0.02))
        told = page.locator("#described").text_content()
        assert "100% in high height" in told
        assert "They are 100% of that region, which has: high height (190 against 170)" in told
        assert "team <i>giants (100% against 0%)" in told
        assert "low age (30.5 against 44)" in told
        assert "noise" not in told
        page.click("#regions-list summary")
        page.locator("#regions-rows button", has_text="high <b>pay").click()
        expect(page.locator("#described summary")).to_contain_text(["100% in high <b>pay"])


def test_finer_names_come_as_one_zooms(browser, tmp_path):
    kinds, corners = np.arange(540) % 36, np.array([(k % 3, k // 3) for k in range(9)])
    centres = 200 * corners[[0, 2, 6, 8]][kinds // 9] + 25 * corners[kinds % 9]
    points = centres + np.random.default_rng(0).normal(size=(540, 2))
    ids = [f"a sample with the number {k}" for k in range(540)]
    write_report(path := tmp_path / "page.html", ClassicalMDS().fit(points), ids=ids)
    with opened(browser, path) as page:
        places = page.locator("#map .place")
        assert 2 <= places.count() <= 12
        expect(page.locator("#regions-summary")).to_contain_text("36 regions")
        corner = ClassicalMDS().fit_transform(points)[kinds < 9]
        drag(page, pixels(page, corner.min(axis=0) - 20), pixels(page, corner.max(axis=0) + 20))
        expect(places).to_have_count(9)
