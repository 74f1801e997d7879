"""The flags that describe a file, and the advice that leads to them."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from ordinate.io import read


@pytest.mark.parametrize(
    "line",
    [
        "ani.matrix --kind similarity --max-similarity 100",
        "pairwise.csv --kind similarity --column jaccard",
        "clustal.pim",
        "mega.meg",
    ],
)
def test_the_same_map_from_any_format(run, cases, line):
    expected = pdist(run(f"fit {cases}/reference.csv -m pcoa").table)
    found = pdist(run(f"fit {cases}/{line} -m pcoa").table)
    assert_allclose(found / found.max(), expected / expected.max())


def test_identities_without_a_diagonal_get_a_warning(run, cases):
    assert re.search("Warning.*similarities", run(f"fit {cases}/ani.matrix -m pcoa -q").err)
    assert not run(f"fit {cases}/mega.meg -m pcoa -q").err.count("similarities")


def test_advice_never_inverts_the_map(run, cases):
    error = run(f"fit {cases}/model_rdm.npy").err
    assert "--ignore-diagonal" in error
    assert "similarity" not in error
    assert len(run(f"fit {cases}/model_rdm.npy --ignore-diagonal -m pcoa").table) == 6
    correlations = np.array([[1, 0.8, -0.7], [0.8, 1, -0.2], [-0.7, -0.2, 1]])
    np.save("r.npy", correlations)
    error = run("fit r.npy").err
    assert "--kind similarity" in error
    assert "--ignore-diagonal" not in error
    assert "--clip-negative" not in run("fit r.npy --ignore-diagonal").err


def test_morse_code(run, shared):
    line = f"fit {shared}/inputs/morse.csv --symmetrize -m nmds"
    assert "--ignore-diagonal" in run(line).err
    stress = re.search(r"(?i)stress\D*(?:1\D+)?(0\.\d+)", run(f"{line} --ignore-diagonal").err)
    assert float(stress[1]) == pytest.approx(0.191, abs=1e-3)


def test_negative_values_are_clipped_for_new_objects_too(run, cases):
    assert "--clip-negative" in run(f"fit {cases}/negative_fst.csv").err
    fitted = run(f"fit {cases}/negative_fst.csv --clip-negative -m pcoa --save m.map").table
    pd.read_csv(cases / "negative_fst.csv", index_col=0).clip(lower=0).to_csv("clipped.csv")
    assert_allclose(run("fit clipped.csv -m pcoa").table, fitted)
    assert_allclose(
        *(run(f"place m.map {x}").table for x in (cases / "negative_fst.csv", "clipped.csv"))
    )


def test_place_reads_as_fit_did(run, sites):
    sites.T.to_csv("turned.csv")
    fitted = run("fit turned.csv --transpose -m pcoa --save m.map").table
    assert list(fitted.index) == list(sites.index)
    for line in "turned.csv", "turned.csv --transpose", "sites.csv":
        pd.testing.assert_frame_equal(run(f"place m.map {line}").table, fitted)

    sites.to_csv("bare.csv", header=False, index=False)
    pd.Series(sites.index).to_csv("ids.txt", header=False, index=False)
    fitted = run("fit bare.csv --ignore V2 --ids ids.txt -m pcoa --save m.map").table
    pd.testing.assert_frame_equal(run("place m.map bare.csv --ids ids.txt").table, fitted)


def test_metadata_about_the_columns(run, sites):
    sites.T.to_csv("turned.csv")
    pd.DataFrame({"soil": "clay"}, sites.index).to_csv("about.csv")
    assert "column names. If those are the objects, pass --transpose" in (
        run("fit turned.csv --metadata about.csv").err
    )


def test_a_metric_is_completed(run, sites):
    assert "Did you mean 'braycurtis'" in run("fit sites.csv --metric bray").err


def test_blank_counts_can_be_absences_in_old_and_new_rows(run, sites):
    counts = sites.round().assign(e=1)
    counts.to_csv("zeros.csv")
    counts.mask(counts == 0).to_csv("blanks.csv")
    assert "--missing-as-zero" in run("fit blanks.csv --metric braycurtis").err
    fitted = run("fit blanks.csv --metric braycurtis --missing-as-zero --save map").table
    assert fitted.equals(run("fit zeros.csv --metric braycurtis").table)
    assert run("place map blanks.csv").table.equals(fitted)


def test_a_column_that_makes_the_map_is_named(run, sites):
    sites.assign(e=sites.b[::-1].to_numpy(), grams=1000 * sites.c).to_csv("units.csv")
    for flags in "--metric euclidean", "--metric braycurtis":
        assert "Warning: Column 'grams' holds" in run(f"fit units.csv {flags}").err
    for flags in "", "--standardize":
        assert "Warning" not in run(f"fit units.csv {flags}").err


@pytest.mark.parametrize(
    ("scales", "said"),
    [
        ([1, 30, 1, 1], "Column 'f1' holds"),
        ([1, 50, 40, 1, 1, 1], "Columns 'f1' and 'f2' hold"),
        ([1, 50, 40], ""),
        ([1, 3, 2, 1, 1, 1], ""),
    ],
)
def test_columns_in_larger_units_are_named_in_tables_of_any_width(run, scales, said):
    values = np.random.default_rng(0).normal(size=(200, len(scales))) * scales
    pd.DataFrame(values).add_prefix("f").to_csv("units.csv", index=False)
    err = run("fit units.csv --metric euclidean").err
    assert said in err
    assert ("--metric mixed" in err) == bool(said)


def test_an_unnamed_column_does_not_take_the_name_of_another(run, sites):
    table = sites.rename(columns={"a": "V1"}).rename_axis("ID").reset_index()
    table.set_axis([f"row {at}" for at in table.index]).to_csv("export.csv")
    said = run("fit export.csv --id ID --color V1 --plot m.png").err
    assert "'V1 (unnamed)'" in said
    assert "'V1' (label)" in said


def test_columns_of_one_name_are_told_apart(run, sites):
    groups = pd.DataFrame([list("ab")] * len(sites), sites.index, ["group", "group"])
    pd.concat([sites, groups], axis=1).to_csv("twice.csv")
    run("fit twice.csv --color group --plot map.png")
    assert list(read("twice.csv").metadata) == ["group", "group (2)"]


def test_ratings_of_pairs_say_which_way_they_were_read(run):
    pairs = pd.DataFrame({"first": list("aaabbc"), "second": list("bcdcdd")})
    pairs.assign(rating=[3, 4, 5, 5, 4, 3]).to_csv("rated.csv", index=False)
    assert "pass --kind similarity" in run("fit rated.csv").err
    assert "inside out" not in run("fit rated.csv --kind dissimilarity").err


def test_an_index_that_starts_again_in_each_group_is_no_feature(run, sites):
    sites.assign(index=[*range(1, 16)] * 2).to_csv("indexed.csv")
    assert run("fit indexed.csv").table.equals(run("fit sites.csv").table)
