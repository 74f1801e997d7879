"""What the tests in Chromium and in Firefox share."""

import shutil
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

DESKTOP = {"viewport": {"width": 1280, "height": 900}}
# The centres of a chart's markers, from its top left.
CENTRES = """(chart) => [...document.querySelectorAll(`#${chart} .dots > *`)].map((dot) => {
  const corners = [...(dot.points ?? [{ x: dot.cx.baseVal.value, y: dot.cy.baseVal.value }])];
  return ["x", "y"].map((at) => corners.reduce((sum, each) => sum + each[at], 0) / corners.length);
})"""
# Where the main map has a point, in the window, as read off the first and last ticks of its axes.
PIXELS = """(point) => {
  const { left, top } = document.getElementById("map").getBoundingClientRect();
  const [x, y] = [":not([text-anchor])", "[text-anchor]"].map((side, axis) => {
    const ticks = [...document.querySelectorAll(`#map .axes text:not(.title)${side}`)];
    const [[a, from], [b, to]] = [ticks[0], ticks.at(-1)].map((tick) => [
      +tick.textContent.replace("\u2212", "-"),
      axis ? tick.getAttribute("y") - 4.2 : +tick.getAttribute("x"), // Text sits on its baseline.
    ]);
    return from + ((point[axis] - a) / (b - a)) * (to - from);
  });
  return [left + x, top + y];
}"""
# Whether all of the legend lies outside the map, and the map's picture inside its holder.
IS_LEGEND_CLEAR = """() => {
  const [map, picture, legend] = ["#map", "#map svg", "#legend"].map((name) =>
    document.querySelector(name).getBoundingClientRect());
  return legend.height > 0 && picture.bottom <= map.bottom + 1 && picture.right <= map.right + 1
    && (legend.top >= map.bottom || legend.left >= map.right);
}"""


def installed(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        # CI installs the browsers on Linux alone.
        pytest.skip(f"{'optional: ' * (sys.platform != 'linux')}{names[0]} is not installed")
    return path


@contextmanager
def opened(browser, path, device=DESKTOP):
    """The page, which must log nothing and ask for nothing but itself."""
    page, logged, requests = browser.new_page(**device), [], []
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", lambda error: logged.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri(), timeout=120_000)
    yield page
    page.close()
    assert logged == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {path.as_uri()}


def pixels(page, point):
    page.locator("#map").scroll_into_view_if_needed()
    page.evaluate("new Promise(requestAnimationFrame)")
    return page.evaluate(PIXELS, list(map(float, point)))


def fills(page, chart):
    return page.locator(f"#{chart} .dots > *").evaluate_all(
        "all => all.map(dot => dot.getAttribute('fill'))"
    )


def drag(page, start, *rest):
    page.mouse.move(*start)
    page.mouse.down()
    for place in rest:
        page.mouse.move(*place)
    page.mouse.up()


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path()


def copied(page, button):
    """What the button puts on the clipboard, as it comes back when pasted."""
    page.click(button)
    page.evaluate("document.body.append(window.pad = document.createElement('textarea'))")
    page.focus("textarea")
    page.keyboard.press("ControlOrMeta+v")
    return page.evaluate("pad.remove(), pad.value")


def assert_drawn(centres, points):
    """The markers are the points, in any order, on one scale and with the second axis up."""

    def standard(values):
        values = np.asarray(values) - np.mean(values, axis=0)
        return values / np.abs(values).max()

    drawn, expected = standard(np.multiply(centres, [1, -1])), standard(points)
    assert drawn.shape == expected.shape
    assert np.linalg.norm(drawn[:, None] - expected, axis=2).min(axis=0).max() < 1e-3


def svg_texts(path):
    return [each.text for each in ElementTree.parse(path).findall(".//{*}text")]


def colours(path):
    """Those of a PNG's last fifth, where the legend is."""
    pixels = np.asarray(Image.open(path).convert("RGB"))
    legend = pixels[:, -pixels.shape[1] // 5 :].astype(int) @ [1 << 16, 1 << 8, 1]
    return {f"#{value:06x}" for value in np.unique(legend)}
