"""`ordinate update`, and what it shares with `place`: novelty, a figure and a report."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ordinate


@pytest.fixture
def new(run, sites):
    """A map of 24 sites. Of the six in new.csv, the last three are far from them."""
    sites[:24].to_csv("old.csv")
    sites[24:].add([0, 0, 0, 40, 40, 40], axis=0).to_csv("new.csv")
    run("fit old.csv --save map")
    return sites[24:]


def statuses(page):
    data = json.loads(re.search(r'id="data">(.*?)</script>', Path(page).read_text("utf-8"))[1])
    column = data["map"]["columns"][data["map"]["color"]]
    return [column["levels"][code] for code in column["codes"]]


def test_place_flags_only_if_asked(run, new):
    plain, asked = run("place map new.csv"), run("place map new.csv --novelty")
    assert list(asked.table) == ["dim1", "dim2", "novelty", "flagged"]
    assert asked.table[["dim1", "dim2"]].equals(plain.table)
    assert asked.table.flagged[3:].all()
    assert "That is more than chance" in asked.err
    assert "Flagged" not in plain.err
    assert "Flagged 0 of 24 objects" in (own := run("place map old.csv --novelty").err)
    assert "no more than chance" in own


@pytest.mark.parametrize("command", ["place", "update"])
def test_a_figure_and_a_report_mark_the_strangers(run, new, command):
    assert list(run(f"{command} map new.csv --plot a.svg --report a.html").table) == [
        "dim1",
        "dim2",
    ]
    assert "New and flagged" in Path("a.svg").read_text("utf-8")
    assert statuses("a.html")[:24] == ["Already on the map"] * 24
    assert statuses("a.html")[27:] == ["New and flagged"] * 3


@pytest.mark.parametrize("options", ["-m pcoa", "-m unfolding", "--landmarks 9 --reference 20"])
def test_the_report_of_place_takes_any_map(run, new, options):
    run(f"fit old.csv --save map --ignore soil {options}")
    assert run("place map new.csv --report a.html").status == 0
    assert statuses("a.html")[-3:] == ["New and flagged"] * 3


def test_update_replaces_the_map_unless_another_is_named(run, sites, new):
    expected = ordinate.load("map").partial_fit(ordinate.io.read("new.csv")).embedding_
    done = run("update map new.csv --save grown")
    assert list(done.table.index) == list(sites.index)
    assert np.allclose(done.table, expected)
    assert re.search(r"Added 6 objects\..*moved by a median of .* Most: '0", done.err, re.DOTALL)
    assert len(ordinate.load("map").embedding_) == 24
    run("update map new.csv")
    assert np.allclose(run("place map new.csv").table, expected[24:])
    assert "Added 0 objects and replaced 6" in run("update map new.csv").err


def test_a_failure_leaves_the_map_as_it_was(run, new, monkeypatch):
    before = Path("map").read_bytes()
    pd.concat([new, new]).to_csv("twice.csv")
    assert "Several objects have the id" in run("update map twice.csv").err
    assert "also an input" in run("update map new.csv --save new.csv").err

    def fail(*_, **__):
        raise OSError("Disk full")

    monkeypatch.setattr("ordinate._cli.updating.write", fail)
    assert "Disk full" in run("update map new.csv -o all.csv").err
    assert Path("map").read_bytes() == before


@pytest.mark.parametrize("numbered", [False, True])
def test_rows_without_ids_count_on(run, sites, numbered):
    for name, part in ("old", sites[:24]), ("new", sites[24:]):
        part.set_axis(range(1, len(part) + 1)).to_csv(f"{name}.csv", index=numbered)
    run("fit old.csv --save map")
    assert list(run("update map new.csv").table.index) == [str(i + 1) for i in range(30)]


def test_row_numbers_with_gaps_replace_nothing(run, sites):
    for name, part in ("old", sites[:24]), ("new", sites[24:]):
        part.reset_index(drop=True).drop(2).to_csv(f"{name}.csv")
    run("fit old.csv --save map")
    assert "Added 5 objects. The map now has 28." in run("update map new.csv").err


def test_ids_that_count_in_a_named_column_replace(run, sites):
    table = sites.set_axis(pd.RangeIndex(1, 31, name="id"))
    table.to_csv("old.csv")
    table[:2].to_csv("new.csv")
    run("fit old.csv --save map")
    assert "replaced 2" in run("update map new.csv").err


def test_a_string_is_its_own_id(run):
    Path("old.txt").write_text("ada\nadam\ngrace\ngraham\n")
    Path("new.txt").write_text("alan\nada\n")
    run("fit old.txt --save map")
    assert list(run("update map new.txt").table.index) == ["ada", "adam", "grace", "graham", "alan"]


def test_a_map_of_a_matrix_takes_the_whole_matrix(run, sites):
    whole = pd.read_csv("matrix.csv", index_col=0, dtype={"id": str})
    whole.iloc[6:, 6:].to_csv("old.csv")
    whole.iloc[:6, 6:].to_csv("rows.csv")
    run("fit old.csv --save map")
    assert "whole matrix" in run("update map rows.csv").err
    done = run("update map matrix.csv")
    assert list(done.table.index) == [*sites.index[6:], *sites.index[:6]]
    assert "of 6 objects" in done.err
