"""PERMANOVA and PERMDISP."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from ordinate import MDS, InputError, OrdinateWarning
from ordinate.diagnostics import dispersions, permanova, permdisp
from ordinate.diagnostics._designs.permdisp import spatial_median

DESIGNS = {
    "one": ["group"],
    "number": ["quantity"],
    "several": ["quantity", "block", "group", "noise"],
    "strata": ["noise", "group"],
}
BOTH = pytest.mark.parametrize("test", [permanova, permdisp])


def assert_same_p(ours, theirs, n_permutations):
    p = np.asarray(ours)
    error = np.sqrt(p * (1 - p) * (1 / n_permutations + 1 / 4999))
    assert (np.abs(p - theirs) <= 4 * error + 2 / n_permutations).all()


@pytest.mark.parametrize("design", DESIGNS)
def test_permanova_is_adonis2(community, design):
    counts, sites = community.counts, community.sites
    strata = sites["block"] if design == "strata" else None
    ours = permanova(
        counts, sites[DESIGNS[design]], strata=strata, n_permutations=4999, random_state=0
    )
    theirs = community.vegan[f"permanova_{design}"].reshape(5, -1).T
    assert list(ours.index) == DESIGNS[design]
    assert_allclose(ours[["df", "sum_of_squares", "r2", "f"]], theirs[:, :4], rtol=0, atol=1e-10)
    assert_same_p(ours["p_value"], theirs[:, 4], community.n_permutations)


@pytest.mark.parametrize("bias_adjust", [False, True])
@pytest.mark.parametrize("center", ["centroid", "median"])
def test_permdisp_is_betadisper(community, center, bias_adjust):
    data, name = (community.counts, community.sites["group"]), center + "_adjusted" * bias_adjust
    options = {"center": center, "bias_adjust": bias_adjust}
    ours = permdisp(*data, **options, n_permutations=4999, random_state=0).iloc[0]
    theirs = community.vegan[f"permdisp_{name}"]
    tolerance = 1e-10 if center == "centroid" else 1e-3  # vegan's search for a median stops early.
    assert_allclose(ours[["df", "sum_of_squares", "f"]], theirs[:3], rtol=tolerance)
    distances = dispersions(*data, **options)["distance"]
    assert_allclose(distances, community.vegan[f"distances_{name}"], atol=tolerance)
    assert_same_p(ours["p_value"], theirs[3], community.n_permutations)


@pytest.mark.parametrize("seed", range(4))
def test_no_move_improves_a_spatial_median(seed):
    points = np.random.default_rng(seed).standard_cauchy((3 + 2 * seed, 3))
    offsets = points - spatial_median(points)
    lengths = np.linalg.norm(offsets, axis=1)
    away = lengths > 1e-9
    pull = np.linalg.norm((offsets[away] / lengths[away, None]).sum(axis=0))
    assert pull <= (~away).sum() + 1e-9


@pytest.mark.parametrize("n", [60, 300])
@pytest.mark.parametrize("order", ["xabc", "bcax", "cxba"])
def test_permanova_of_euclidean_distances_is_sequential_anova(order, n):
    rng = np.random.default_rng(0)
    sizes = {"a": 3, "b": 6, "c": 11}
    terms = {name: pd.Categorical(rng.integers(size, size=n)) for name, size in sizes.items()}
    terms = pd.DataFrame(terms | {"x": 1e9 + rng.normal(size=n)})[list(order)]
    Y = rng.normal(size=(n, 4))
    left = []
    for count in range(5):
        design = pd.get_dummies(terms.iloc[:, :count].assign(one=1), dtype=float)
        if "x" in design:
            design["x"] -= 1e9
        left.append(np.sum((Y - design.to_numpy() @ np.linalg.lstsq(design, Y)[0]) ** 2))
    ours = permanova(Y, terms, metric="euclidean", n_permutations=0)
    assert_allclose(ours["sum_of_squares"], -np.diff(left), rtol=1e-9)
    assert_allclose(ours["f"], -np.diff(left) / ours["df"] / left[-1] * ours["residual_df"])


@pytest.mark.parametrize("kind", ["two groups", "six groups", "number", "strata", "spread"])
def test_p_values_are_uniform_without_an_effect(kind):
    rng, n, p = np.random.default_rng(0), 48, []
    blocks = np.arange(n) // 12
    for seed in range(120):
        X, options = rng.normal(size=(n, 4)), {"n_permutations": 99, "random_state": seed}
        term = pd.Categorical(np.arange(n) % (6 if kind == "six groups" else 2))
        if kind in ("number", "strata"):
            term = rng.normal(size=n)
        if kind == "strata":  # Both differ by block, so free permutation would find an effect.
            X, term, options["strata"] = X + blocks[:, None], term + blocks, blocks
        test = permdisp if kind == "spread" else permanova
        p.append(test(X, term, metric="euclidean", **options)["p_value"].iloc[0])
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_orders_that_repeat_the_groups_count_as_ties():
    X = np.array([[0.0], [0.1], [0.3], [50], [50.2], [50.3]])
    table = permanova(X, list("aaabbb"), metric="euclidean", n_permutations=4999, random_state=0)
    assert table["p_value"].iloc[0] == pytest.approx(2 / 20, abs=0.015)


@BOTH
def test_every_form_of_input_gives_one_result(test, counts, sites):
    expected = test(counts, sites["group"], random_state=1)
    condensed = pdist(counts, "braycurtis")
    matrix = pd.DataFrame(squareform(condensed), counts.index, counts.index)
    for X, groups in (matrix, sites["group"][::-1]), (condensed, {"group": list(sites["group"])}):
        found = test(X, groups, metric="precomputed", random_state=1, n_jobs=1)
        assert_frame_equal(found, expected)
    huge = test(condensed * 1e100, sites[["group"]], metric="precomputed", random_state=1)
    assert_allclose(huge[["r2", "f", "p_value"]], expected[["r2", "f", "p_value"]])


@BOTH
def test_missing_labels_are_named_or_dropped(test, counts, sites):
    groups = sites["group"].mask(sites.index == "site3")
    with pytest.raises(InputError, match="'group' is missing for 1 of the 22 objects: 'site3'"):
        test(counts, groups)
    with pytest.warns(OrdinateWarning, match="leaves them out"):
        dropped = test(counts, groups, missing="drop", random_state=0)
    assert_frame_equal(dropped, test(counts.drop("site3"), groups, random_state=0))


@BOTH
@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (["a"] * 22, "at least two groups"),
        ([f"g{i}" for i in range(22)], "a group of its own"),
        (["a", "b"] * 5, "has 10 rows"),
    ],
)
def test_groups_that_cannot_be_tested(test, counts, groups, message):
    with pytest.raises(InputError, match=message):
        test(counts, groups)


def test_terms_that_cannot_be_tested(counts, sites):
    sites = sites.assign(flat=2.5, twice=2 * sites["quantity"] + 1, is_a=sites["group"] == "a")
    for terms, message in [
        (["group", "flat"], "'flat' is constant"),
        (["quantity", "twice"], r"'twice' is fully confounded .*\('quantity'\)"),
        (["group", "is_a"], "'is_a' is fully confounded"),
        (["group", "group"], "given twice"),
    ]:
        with pytest.raises(InputError, match=message):
            permanova(counts, sites[terms])
    with pytest.raises(InputError, match="no residual"):
        permanova(counts[:3], sites[["quantity", "noise"]])
    assert list(permanova(counts, sites[["is_a", "group"]])["df"]) == [1, 3]


def test_likely_mistakes_are_pointed_out(counts, sites):
    with pytest.warns(OrdinateWarning, match="tested as a quantity"):
        permanova(counts, np.arange(22) % 3)
    with pytest.warns(OrdinateWarning, match="constant within each stratum"):
        assert permanova(counts, sites["group"], strata=sites["group"])["p_value"].iloc[0] == 1
    with pytest.warns(OrdinateWarning, match='metric="precomputed"'):
        permanova(squareform(pdist(counts)), sites["group"])
    with pytest.raises(InputError, match="not on a map"):
        permanova(MDS(), sites["group"])
    with pytest.raises(InputError, match="group of one or two"):
        permdisp(counts, np.arange(22) // 2, metric="euclidean")


@BOTH
def test_missing_pairs_are_refused(test, counts, sites):
    condensed = pdist(counts)
    condensed[0] = np.nan
    with pytest.raises(InputError, match="needs every dissimilarity"):
        test(condensed, sites["group"].to_numpy(), metric="precomputed")


def test_groups_that_strata_hold_in_place_cannot_be_significant(counts, sites):
    with pytest.warns(OrdinateWarning):
        table = permdisp(counts, sites["group"], strata=sites["group"], n_permutations=99)
    assert table["p_value"].iloc[0] == 1
