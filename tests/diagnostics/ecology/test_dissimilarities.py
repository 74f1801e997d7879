"""The dissimilarities of ecology, against vegan, cluster and scikit-bio."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
import skbio
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import squareform

import ordinate
from ordinate import MDS, ClassicalMDS, InputError, diagnostics
from ordinate._fitting.model import read_input

PAIRWISE = {"metric_params": {"pairwise": True}}
IN_VEGAN = {
    "hellinger": {"metric": "hellinger"},
    "robust.aitchison": {"metric": "robust_aitchison"},
    "aitchison": {"metric": "aitchison", "metric_params": {"pseudocount": 1}},
    "jaccard": {"metric": "ruzicka"},
    "gower": {"metric": "gower"},
    "relative": {"metric": "braycurtis", "prepare": "relative"},
}


def measured(X, **how):
    pairs = read_input(MDS(**how), X).pairs
    return pairs.values * pairs.unit


def with_gaps(table, period, step):
    rows, columns = np.indices(table.shape) + 1
    return table.mask((rows + step * columns) % period == 0)


@pytest.fixture
def tree(counts):
    rng, nodes = np.random.default_rng(0), list(counts.columns)
    while len(nodes) > 1:
        a, b = (nodes.pop(rng.integers(len(nodes))) for _ in range(2))
        nodes.append(f"({a}:{rng.random():.3f},{b}:{rng.random():.3f})")
    return nodes[0] + ";"


@pytest.mark.parametrize("name", IN_VEGAN)
def test_each_is_that_of_vegan(community, name):
    for X in community.counts, sparse.csr_array(community.counts):
        assert_allclose(measured(X, **IN_VEGAN[name]), community.vegan[name], rtol=0, atol=1e-10)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_pairwise_complete_cells_are_those_of_r(community, metric):
    found = measured(with_gaps(community.counts, 7, 3), metric=metric, **PAIRWISE)
    assert_allclose(found, community.vegan[f"{metric}_gaps"], rtol=0, atol=1e-10)


def test_gower_of_mixed_columns_with_gaps_is_that_of_daisy(community):
    sites = community.sites
    sites = sites.assign(block=pd.Categorical(sites["block"], ordered=True))
    found = measured(with_gaps(sites, 5, 1), metric="gower")
    assert_allclose(found, community.vegan["daisy"], rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("ours", "theirs", "settings"),
    [
        ("unifrac", "unweighted_unifrac", {}),
        ("weighted_unifrac", "weighted_unifrac", {}),
        ("weighted_unifrac", "weighted_unifrac", {"normalized": True}),
    ],
)
@pytest.mark.parametrize("top", ["{};", "{}:0;", "{}:5;", "({}:2,(x:1,y:1):3):5;", "({}:2):5;"])
def test_unifrac_is_that_of_scikit_bio(counts, tree, ours, theirs, settings, top):
    tree = top.format(tree.removesuffix(";"))
    parsed = skbio.TreeNode.read(StringIO(tree))
    options = {"taxa": list(counts), "tree": parsed, **settings}
    expected = skbio.diversity.beta_diversity(theirs, counts.to_numpy(), **options)
    for given in tree, parsed:
        found = measured(
            counts.iloc[:, ::-1], metric=ours, metric_params={"tree": given} | settings
        )
        assert_allclose(found, expected.condensed_form(), atol=1e-12)


def test_the_roots_branch_is_shared_by_all_samples():
    samples = pd.DataFrame([[1, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 0]], columns=list("abcd"))
    newick = "((a:1,b:2):1,(c:1,d:3):2):5;"
    clade = skbio.TreeNode.read([f"({newick[:-1]},e:1):7;"]).children[0]
    for tree in newick, clade:
        found = measured(samples, metric="unifrac", metric_params={"tree": tree})
        assert_allclose(found, [8 / 13, 3 / 9, 9 / 14])


@pytest.mark.parametrize("name", [*IN_VEGAN, "mixed", "gaps", "unifrac", "weighted_unifrac"])
def test_a_saved_map_measures_new_objects_as_it_did_the_old(name, counts, sites, tree, tmp_path):
    X, how = counts, IN_VEGAN.get(name)
    if name == "mixed":
        block = pd.Categorical(sites["block"], ordered=True)
        X, how = with_gaps(sites.assign(block=block), 9, 1), {"metric": "gower"}
    elif name == "gaps":
        X, how = with_gaps(counts, 7, 3), {"metric": "correlation", **PAIRWISE}
    elif how is None:
        how = {"metric": name, "metric_params": {"tree": skbio.TreeNode.read(StringIO(tree))}}
    MDS(**how).fit(X).save(tmp_path / "map")
    opened, new = ordinate.load(tmp_path / "map"), X[3:5].iloc[:, ::-1]
    new = new.astype({"block": object}) if name == "mixed" else new
    expected = np.sort(squareform(measured(X, **how))[3:5])
    assert_allclose(opened.kneighbors(new, len(X))[0], expected, atol=1e-12)
    assert_allclose(opened.transform(new), opened.embedding_[3:5])


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"metric": "aitchison"}, "a zero in column 'sp2'.*pseudocount"),
        ({"metric": "hellinger", "prepare": "standardize"}, "negative value"),
        ({"metric": "ruzicka", "metric_params": {"p": 1}}, "no setting 'p'"),
        ({"metric": "cosine", **PAIRWISE}, "pairwise-complete"),
        ({"metric": "unifrac"}, "needs a tree"),
        ({"metric": "unifrac", "metric_params": {"tree": "(sp1:1,sp2:1);"}}, "14 of the 16 taxa"),
        ({"metric": "unifrac", "metric_params": {"tree": "absent.nwk"}}, "cannot be read"),
    ],
)
def test_what_cannot_be_measured_is_named(counts, how, cause):
    with pytest.raises(InputError, match=cause):
        MDS(**how).fit(counts)


def test_the_spectrum_is_that_of_cmdscale(community):
    matrix = measured(community.counts, metric="braycurtis")
    fitted = ClassicalMDS(metric="precomputed").fit(matrix)
    assert_allclose(diagnostics.spectrum(fitted), community.vegan["eigenvalues"], atol=1e-10)


def test_a_euclidean_spectrum_is_found_on_demand(counts):
    expected = np.linalg.svd(counts - counts.mean(), compute_uv=False) ** 2
    assert_allclose(
        diagnostics.spectrum(ClassicalMDS(metric="euclidean").fit(counts))[:16], expected
    )
    with pytest.raises(InputError, match="Only ClassicalMDS"):
        diagnostics.spectrum(MDS().fit(counts))


def test_the_negative_sum_of_a_large_matrix_is_estimated_and_says_so(monkeypatch):
    monkeypatch.setattr("ordinate._fitting.strain._MOST_FOR_SPECTRUM", 100)
    fitted = ClassicalMDS(metric="braycurtis").fit(np.random.default_rng(0).poisson(2, (600, 30)))
    axes, spectrum = fitted._fitted_.layout.axes, diagnostics.spectrum(fitted)
    assert_allclose(axes.shares, spectrum[:2] / spectrum[spectrum > 0].sum(), rtol=0.03)
    assert "an estimated" in axes.remark()


def test_a_surface_is_that_of_ordisurf(community):
    points, values = community.vegan["map"].reshape(2, -1).T, community.sites["quantity"]
    fitted = diagnostics.fit_surface(points, values.to_numpy()).fitted
    assert_allclose(fitted, community.vegan["surface"], atol=2e-3 * np.ptp(values))
