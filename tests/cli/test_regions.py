import numpy as np
import pandas as pd
import pytest
from report.browsing import svg_texts


@pytest.fixture
def shops(tmp_path):
    noise, is_big = np.random.default_rng(0).normal(size=(2, 60)), np.arange(60) % 2
    columns = {"=area": 50 + noise[0] + 20 * is_big, "staff": 9 + noise[1] + 12 * is_big}
    pd.DataFrame(columns).rename_axis("id").to_csv(tmp_path / "shops.csv")


def test_regions_reach_the_table_the_figure_and_the_terminal(run, shops, tmp_path):
    done = run("fit shops.csv --regions --plot map.svg")
    names = done.table["region"]
    assert set(names[::2]) == {"low =area, low staff"}
    assert set(names[1::2]) == {"high =area, high staff"}
    assert set(names) <= set(svg_texts(tmp_path / "map.svg"))
    assert "2 regions" in done.err
    assert "region" not in run("fit shops.csv").table


def test_a_report_has_regions_unless_told_not_to(run, shops, tmp_path):
    assert "--no-regions" in run("fit shops.csv --report page.html").err
    assert "high staff" in (tmp_path / "page.html").read_text("utf-8")
    assert run("fit shops.csv --report page.html --no-regions").status == 0
    assert "high staff" not in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("file", ["sites.csv", "matrix.csv", "sites.csv --model unfolding"])
def test_a_cloud_gets_an_empty_column(run, sites, file):
    done = run(f"fit {file} --regions")
    assert done.table["region"].isna().all()
    assert "no regions" in done.err


def test_an_output_with_no_place_for_them_is_refused(run, shops):
    assert "no place for 'region'" in run("fit shops.csv --regions -o map.txt").err


def test_the_command_names_the_columns_that_the_page_sums_up(run, shops, tmp_path):
    table = pd.read_csv(tmp_path / "shops.csv")
    table["town"], table["class"] = ["Leeds", "York"] * 30, ["corner", "mall"] * 30
    table.to_csv(tmp_path / "shops.csv", index=False)
    said = run("fit shops.csv --report page.html").err.splitlines()[-1]
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "town Leeds" in page
    assert "class corner" not in page
    summed = said.partition("sums up ")[2].partition(" by region")[0]
    assert set(summed.split(", ")) == {"'town'", "'=area'", "'staff'"}
    assert "sums up" not in run("fit shops.csv --report page.html --no-regions").err


def test_the_page_of_a_cloud_is_not_said_to_hold_regions(run, sites):
    assert "region" not in run("fit sites.csv --report page.html").err
