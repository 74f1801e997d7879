"""The tests of groups choose a metric as the models do, and never measure what they test."""

import numpy as np
import pandas as pd
import pytest

from ordinate import MDS, InputError, diagnostics, io
from ordinate.diagnostics import dispersions, pairwise_permanova, permanova, permdisp

ONCE = {"n_permutations": 9, "random_state": 0}


@pytest.fixture
def table(cases):
    return pd.read_csv(cases / "tables/units.csv").assign(block=["a", "b"] * 30)


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.poisson(np.geomspace(0.05, 8, 12), (30, 12))).add_prefix("sp")


@pytest.mark.parametrize("test", [permanova, permdisp, pairwise_permanova])
def test_groups_and_strata_that_are_columns_are_no_features(table, test):
    features, groups = table.drop(columns=["segment", "block"]), table["segment"]
    expected = test(features, groups, strata=table["block"], metric="mixed", **ONCE)
    for given in "segment", ["segment"], groups, groups.to_numpy(), table[["segment"]]:
        found = test(table, given, strata="block", **ONCE)
        np.testing.assert_allclose(found[["f", "p_value"]], expected[["f", "p_value"]])


def test_only_the_columns_of_a_formula_are_left_out(table):
    how = {"formula": "segment + age", **ONCE}
    expected = permanova(table.drop(columns=["segment", "age"]), table, **how)
    pd.testing.assert_frame_equal(permanova(table, **how), expected)
    pd.testing.assert_frame_equal(permanova(table, table, **how), expected)


def test_a_column_of_a_file_is_tested_by_its_name(table, cases):
    found = dispersions(io.read(cases / "tables/units.csv"), "segment")
    expected = dispersions(table.iloc[:, 1:5], table["segment"])
    np.testing.assert_allclose(found["distance"], expected["distance"])


def test_a_name_that_is_no_column_is_refused(table):
    with pytest.raises(InputError, match="X has no column 'sector'"):
        permanova(table, "sector")


@pytest.mark.parametrize("prepare", [None, "sqrt", ["sqrt", "wisconsin"]])
def test_abundances_get_bray_curtis(counts, prepare):
    how = {"groups": ["x", "y"] * 15, "prepare": prepare, **ONCE}
    expected = permanova(counts, metric="braycurtis", **how)
    pd.testing.assert_frame_equal(permanova(counts, **how), expected)


def test_species_that_are_equally_common_get_bray_curtis(simulated):
    assert MDS().fit(simulated.counts).metric_ == "braycurtis"


def test_an_array_of_counts_is_euclidean_with_a_warning(counts):
    with pytest.warns(UserWarning, match="looks like abundances"):
        found = permanova(counts.to_numpy(), ["x", "y"] * 15, **ONCE)
    expected = permanova(counts, ["x", "y"] * 15, metric="euclidean", **ONCE)
    pd.testing.assert_frame_equal(found, expected)


def test_no_p_value_is_given_for_a_column_of_a_mixed_map(table):
    table.loc[::7, "age"] = np.nan
    model = MDS().fit(table.drop(columns="visits"))
    about = table[["age", "segment", "visits"]].assign(thousands=table["income"] / 1000)
    assert set(diagnostics.fit_variables(model, about).made_from) == {"age", "segment", "thousands"}


def test_shares_without_zeros_are_warned_of(counts):
    shares = (counts + 1).div((counts + 1).sum(axis=1), axis=0)
    with pytest.warns(UserWarning, match="looks like abundances"):
        permanova(shares.to_numpy(), ["x", "y"] * 15, **ONCE)
