"""Formulas, units, paths and a paper's figure from the command line."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from ordinate import diagnostics

IDS = pd.Index([f"s{row}" for row in range(36)], name="id")
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(6, (36, 7)), IDS).add_prefix("sp")
ABOUT = pd.DataFrame({"plot": np.arange(36) // 3, "day (n)": [0.5, 7, 30] * 12}, IDS)
ABOUT["soil type"] = np.array(["clay", "peat", "sand"])[ABOUT["plot"] % 3]
FIT = "fit counts.csv -m pcoa --metric braycurtis --metadata about.csv"


@pytest.fixture
def study(run):
    COUNTS.to_csv("counts.csv")
    ABOUT[::-1].to_csv("about.csv")
    return lambda options: run(f"{FIT} {options}")


@pytest.mark.parametrize("by", ["terms", "margin"])
def test_a_formula_with_units_and_pairs_is_printed_and_reported(study, by):
    formula, options = "soil type * `day (n)`", {"units": ABOUT["plot"], "random_state": 0}
    options["metric"] = "braycurtis"
    result = study(f"--formula '{formula}' --by {by} --units plot --pairwise --report page.html")
    terms = diagnostics.permanova(COUNTS, ABOUT, formula=formula, by=by, **options)
    pairs = diagnostics.pairwise_permanova(COUNTS, ABOUT["soil type"], **options)
    spread = diagnostics.permdisp(COUNTS, ABOUT["soil type"], **options)
    for value in *terms.f, *terms.p_value, *pairs.f, *pairs.p_adjusted, *spread.p_value:
        assert f" {value:.4g}" in result.err
    page = Path("page.html").read_text("utf-8")
    assert "soil type:day (n)" in page
    assert "Adjusted p" in page
    assert ("adds to all the others" in page) == (by == "margin")


def test_columns_of_a_formula_are_no_features(study, run):
    COUNTS.join(ABOUT).to_csv("both.csv")
    options = "-m pcoa --metric braycurtis --formula 'soil type + `day (n)`' --units plot"
    assert np.allclose(run(f"fit both.csv {options}").table, study("").table)


def test_a_map_that_is_linear_in_variables_comes_with_its_test(study):
    variables = ABOUT.drop(columns="plot")
    variables[::-1].to_csv("variables.csv")
    how = {"metric": "braycurtis", "by": "model", "random_state": 0}
    expected = diagnostics.permanova(COUNTS, variables, **how).iloc[0]
    line = study("--variables variables.csv").err.partition("dbRDA")[2].splitlines()[2]
    assert np.allclose(np.array(line.split()[1:], float), expected, rtol=1e-3)
    mixed = study("--variables variables.csv --units plot")
    assert mixed.status == 0
    assert "is left out" in mixed.err


def test_a_figure_for_a_paper(study):
    options = "--color 'soil type' --marker 'day (n)' --path 'day (n)' --units plot"
    study(f"{options} --title 'From $1 to $2' --plot map.svg")
    figure = Path("map.svg").read_text("utf-8")
    for text in ">From $1 to $2<", ">day (n)<", ">0.5<", "LineCollection":
        assert text in figure
    study("--color 'day (n)' --categorical 'day (n)' --outline hull --plot groups.svg")
    assert ">0.5<" in Path("groups.svg").read_text("utf-8")
    study("--size 127x76.2mm --plot map.png")
    assert Image.open("map.png").size == (1500, 900)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--formula 'soil type * typo'", "'typo'"),
        ("--formula 'exit(plot)'", "no functions"),
        ("--formula plot --test plot", "one of them"),
        ("--units plot", "need --test or --formula"),
        ("--test 'day (n)' --pairwise", "needs a term of groups"),
        ("--path 'day (n)' --report page.html", "--units"),
        ("--path 'day (n)' --units plot", "needs --plot"),
        ("--size 170x120 --plot map.png", "170x120mm"),
    ],
)
def test_mistakes_are_named(study, options, message):
    result = study(options)
    assert result.status == 1
    assert message in " ".join(result.err.split())
