from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skbio

from ordinate import MDS, diagnostics

DATA = Path(__file__).parents[1] / "diagnostics" / "ecology" / "simulated"
COUNTS, SITES = (pd.read_csv(DATA / f"{name}.csv", index_col=0) for name in ("counts", "sites"))
FIT = f"fit '{DATA / 'counts.csv'}' --metric braycurtis --metadata '{DATA / 'sites.csv'}'"


def test_tests_are_printed_and_reported(run):
    result = run(f"{FIT} --sqrt --test quantity --test group --strata block --report page.html")
    options = {"prepare": "sqrt", "strata": SITES["block"], "random_state": 0}
    expected = diagnostics.permanova(COUNTS, SITES[["quantity", "group"]], **options)
    spread = diagnostics.permdisp(COUNTS, SITES["group"], **options)
    for value in *expected.r2, *expected.p_value, *spread.f:
        assert f"{value:.4g}" in result.err
    page = Path("page.html").read_text("utf-8")
    assert "Tests on the dissimilarities" in page
    assert f"{expected.r2['group']:.3f}" in page


def test_a_tested_column_of_the_input_is_no_feature(run):
    COUNTS.assign(plot=np.arange(22) % 3).to_csv("both.csv")
    result = run("fit both.csv --test plot --categorical plot")
    assert np.allclose(result.table, MDS().fit_transform(COUNTS))
    assert "PERMDISP" in result.err


def test_one_command_draws_the_whole_figure(run):
    overlays = "--color group --outline hull --arrows --species --surface quantity --axes 1,3"
    assert run(f"{FIT} -m pcoa -k 3 {overlays} --plot map.svg --scree scree.svg").status == 0
    figure = Path("map.svg").read_text("utf-8")
    for text in "Dimension 3 (", "quantity", "Species", ">sp1<", ">site1<":
        assert text in figure
    assert "Negative" in Path("scree.svg").read_text("utf-8")


@pytest.mark.parametrize("command", ["fit", "fit -m nmds", "tune -m sammon --trials 2"])
def test_a_stress_model_explains_a_little_less_than_principal_coordinates(run, command):
    def exported(command):
        assert run(f"{command} '{DATA / 'counts.csv'}' --metric braycurtis -o map.txt").status == 0
        return skbio.OrdinationResults.read("map.txt").proportion_explained.sum()

    assert 0.7 < exported(command) / exported("fit -m pcoa") < 1


def test_shares_are_those_of_scikit_bio(run, cases):
    result = run(f"fit '{cases / 'over_100.csv'}' -m pcoa -o map.txt")
    matrix = pd.read_csv(cases / "over_100.csv", index_col=0).to_numpy(float)
    with pytest.warns(RuntimeWarning, match="negative"):
        expected = skbio.stats.ordination.pcoa(skbio.DistanceMatrix(matrix)).proportion_explained
    written = skbio.OrdinationResults.read("map.txt").proportion_explained
    assert np.allclose(written, expected[:2])
    assert f"explain {expected.iloc[0]:.1%}" in result.err
    assert "The negative eigenvalues come to" in result.err


def test_gower_takes_words_and_gaps_in_fit_and_place(run):
    table = SITES.mask(np.eye(*SITES.shape, dtype=bool))
    table.to_csv("mixed.csv")
    table[["group", "block"]].dropna(how="all").to_csv("words.csv")
    fitted = run("fit mixed.csv --metric gower --save map").table
    assert np.allclose(fitted, MDS(metric="gower").fit_transform(table))
    assert run("place map mixed.csv").table.equals(fitted)
    assert len(run("fit words.csv --metric gower").table) == 22


def test_a_tree_and_pairwise_cells_reach_the_metric(run):
    Path("tree.nwk").write_text("((a_1:1,b:2):1,c:3);\n")
    Path("taxa.csv").write_text("id,a 1,b,c\nx,1,0,0\ny,0,1,0\nz,0,0,1\nw,0,0,2\n")
    points = run("fit taxa.csv --metric unifrac --tree tree.nwk").table
    assert np.linalg.norm(points.loc["x"] - points.loc["y"]) == pytest.approx(3 / 4)
    COUNTS.mask(COUNTS == 3).to_csv("gaps.csv")
    fitted = run("fit gaps.csv --metric correlation --pairwise-complete --save map").table
    assert run("place map gaps.csv").table.equals(fitted)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--test soil", "--test names 'soil'"),
        ("--strata block", "need --test"),
        ("--species", "needs --plot"),
        ("--plot m.png --outline hull", "needs --color"),
        ("--plot m.png --surface group", "holds text"),
        ("--plot m.png --axes 1,3", "--dim"),
        ("--scree s.png", "pcoa"),
        ("--tree t.nwk", "unifrac"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_fit(run, flags, cause):
    result = run(f"{FIT} {flags}")
    assert (result.status, result.out) == (1, "")
    assert cause in result.err
