import numpy as np
import pandas as pd
import pytest
from report.browsing import installed

from ordinate import MDS, STOPS, write_report

AWKWARD = ["</script><b>x", "$a_b$", "<!--<script>", "&lt; & %{x} {{ y }}", "Ærø 東京"]


@pytest.fixture(scope="module")
def browser():
    path = installed("chromium", "chromium-browser", "google-chrome")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def table():
    ids = [*AWKWARD, *(f"site {i}" for i in range(16))]
    return pd.DataFrame(np.random.default_rng(0).normal(size=(21, 4)) * [4, 2, 1, 1], ids)


@pytest.fixture(scope="session")
def metadata(table):
    columns = {
        "<i>side</i>": np.where(table[0] > 0, "<b>east", "$west$"),
        "depth": table[1].round(2).mask(table.index == "site 0"),
        "day": pd.date_range("2020-02-20", periods=21),
    }
    return pd.DataFrame(columns, table.index)


@pytest.fixture(scope="session")
def search(table):
    """It has failed trials, since "none" is no level."""
    space = {"power": (0.5, 4.0), "level": ["ratio", "none"]}
    return STOPS(MDS(3), space, n_trials=8, optimizer="random", n_null=1, random_state=0).fit(table)


@pytest.fixture(scope="session")
def tuned_page(search, table, metadata, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "tuned.html"
    write_report(path, search, table, metadata=metadata, color="<i>side</i>", title="</title><b>x")
    return path
