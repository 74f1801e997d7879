"""`explore`, from Python and in a Jupyter notebook in headless Chromium."""

import json
import os
import secrets
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from report.browsing import DESKTOP

from ordinate import ClassicalMDS, InputError, explore

expect = pytest.importorskip("playwright.sync_api").expect

CELL = """
import ipywidgets, ordinate
view = ordinate.explore(ordinate.load("map"), metadata=["west"] * 3 + ["east"] * 18, color=0)
view.selection = ["site 3"]
heard, button = ipywidgets.Label(), ipywidgets.Button(description="From Python")
view.observe(lambda change: setattr(heard, "value", repr(view.selection)), "selection")
button.on_click(lambda _: setattr(view, "selection", ["site 1", "$a_b$"]))
display(heard, button, view)
"""


@pytest.fixture(scope="module")
def model(table):
    return ClassicalMDS().fit(table)


def test_the_selection_is_a_list_of_the_maps_own_ids(model, table):
    view = explore(model)
    assert view.selection == []
    for given in ["site 2", "site 0"], table.index[[5, 7]], pd.Series(["site 0", "site 2"] * 2):
        view.selection = given
        assert view.selection == ["site 0", "site 2"]
    with pytest.raises(InputError, match="no 'site 99'"):
        view.selection = ["site 1", "site 99"]
    assert view.selection == ["site 0", "site 2"]
    numbered = explore(ClassicalMDS().fit(table.to_numpy()))
    numbered.set_state({"_selected": [1, 4]})
    assert json.dumps(numbered.selection) == "[1, 4]"


def test_a_sample_keeps_the_selected_objects_that_it_lacks(model, table, monkeypatch):
    monkeypatch.setattr("ordinate._report.explorer.objects._MOST_BYTES", 500)
    view = explore(model)
    shown = json.loads(view._map)["ids"]
    view.selection = table.index
    assert 1 < len(view._selected) == len(shown) < len(view.selection) == 21
    view.set_state({"_selected": [1]})
    assert view.selection == [shown[1]]


def test_regions_are_named_unless_declined():
    X = np.random.default_rng(0).normal(size=(80, 3)) + np.outer(np.arange(80) % 2, [20, 10, 0])
    fitted = ClassicalMDS(metric="euclidean").fit(pd.DataFrame(X, columns=["salt", "clay", "pH"]))
    names = [place["name"] for place in json.loads(explore(fitted)._map)["places"]]
    assert ["salt" in name for name in names] == [True, True]
    assert json.loads(explore(fitted, regions=False)._map)["places"] == []


def test_without_anywidget_the_extra_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(InputError, match=r"ordinate\[notebook\]"):
        explore(model)


@pytest.fixture
def notebook(model, tmp_path):
    """The address of a notebook, on a server of its own that reads no settings of the user's."""
    model.save(tmp_path / "map")
    cell = {"cell_type": "code", "source": CELL, "metadata": {}, "outputs": []}
    content = {"cells": [cell | {"execution_count": None}], "nbformat": 4, "nbformat_minor": 4}
    content["metadata"] = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    (tmp_path / "map.ipynb").write_text(json.dumps(content))
    names = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    env = os.environ | dict.fromkeys(names, str(tmp_path)) | {"JUPYTER_TOKEN": secrets.token_hex()}
    options = "--no-browser --allow-root --ip=127.0.0.1 --port=0"
    options += " --LabApp.extension_manager=readonly --LanguageServerManager.autodetect=False"
    command = [sys.executable, "-m", "notebook", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:
        try:
            while not (found := [p for p in tmp_path.glob("jpserver-*.json") if p.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.1)
            port = json.loads(found[0].read_text())["port"]
            yield f"http://127.0.0.1:{port}/notebooks/map.ipynb?token={env['JUPYTER_TOKEN']}"
        finally:
            server.terminate()


def test_in_a_notebook(browser, notebook, table):
    page = browser.new_page(**DESKTOP)
    page.set_default_timeout(120_000)
    page.goto(notebook)
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    for _ in range(100):  # A notebook that is still starting ignores the keys.
        page.locator(".jp-Cell .cm-content").press("ControlOrMeta+Enter")
        page.wait_for_timeout(500)
        if "[ ]" not in page.locator(".jp-InputPrompt").text_content():
            break
    page.locator("#map .dots, .jp-RenderedText[data-mime-type$=stderr]").first.wait_for()
    listed, heard = (
        page.locator("#selected td:first-child"),
        page.locator(".jupyter-widgets.widget-label"),
    )
    expect(listed).to_have_text(["site 3"])
    assert set(page.locator("#map .labels text").all_text_contents()) >= set(table.index[:2])

    page.locator("#find").press_sequentially("dda")  # Commands, if the notebook heard them.
    page.fill("#find", "ærø")
    page.click("#select-found")
    expect(heard).to_have_text("['Ærø 東京']", timeout=30_000)
    expect(page.locator(".jp-Cell")).to_have_count(1)

    page.press("#find", "Escape")
    page.get_by_role("button", name="west").click()
    page.get_by_role("button", name="From Python").click()
    expect(listed).to_have_text(["$a_b$", "site 1"], timeout=30_000)
    expect(page.locator("#map .dots > *")).to_have_count(21)

    dot = page.locator("#map .dots > *").first
    dot.hover(force=True)
    near = [each.bounding_box() for each in (dot, page.locator("#tooltip"))]
    assert np.isclose(near[1]["x"], near[0]["x"] + near[0]["width"] / 2 + 14, atol=2)
    page.close()
