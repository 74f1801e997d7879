"""The columns by which a figure and a report are coloured."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from report.pages import Page


@pytest.fixture
def soils(run):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "pH"])
    table.assign(plot=np.arange(30) % 15 * 7).to_csv("soils.csv", index=False)


def test_categorical_reaches_the_page_without_a_test(run, soils):
    run("fit soils.csv -m pcoa --categorical plot --report page.html")
    column = Page.at(Path("page.html")).data["map"]["columns"][0]
    assert [group["name"] for group in column["groups"]] == [str(7 * i) for i in range(15)]


def test_a_misspelt_column_gets_a_suggestion(run, soils):
    assert "Did you mean 'pH'?" in run("fit soils.csv --color ph --plot map.png").err
