"""Input that lists only the nearest pairs, in which the others are far and not just unknown."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import load_digits, make_blobs
from sklearn.neighbors import NearestNeighbors, kneighbors_graph, radius_neighbors_graph
from zoo import shape_gap

import ordinate
from ordinate import MDS, STOPS, ClassicalMDS, InputError, Isomap, OrdinateWarning, RankMDS
from ordinate.indices import faithfulness, fidelity

pytestmark = pytest.mark.filterwarnings("ignore:The near pairs form")

DIGITS, LABELS = (part[:500] for part in load_digits(return_X_y=True))
DIGITS = DIGITS + 0.01 * np.random.default_rng(0).normal(size=DIGITS.shape)  # So that none tie.
GRAPH = kneighbors_graph(DIGITS, 15, mode="distance")


def nearest(points, count=10):
    return NearestNeighbors(n_neighbors=count).fit(points).kneighbors()[1]


def accuracy(points, labels):
    return np.mean([np.bincount(row).argmax() for row in labels[nearest(points)]] == labels)


def kept(points, X, count=10):
    return (nearest(points, count)[:, :, None] == nearest(X, count)[:, None]).any(axis=2).mean()


def rank_map(X, **options):
    return RankMDS(metric="precomputed").fit_transform(X, **options)


def with_gaps(graph):
    matrix = graph.maximum(graph.T).toarray()
    return np.where((matrix > 0) | np.eye(len(matrix), dtype=bool), matrix, np.nan)


@pytest.mark.parametrize(
    "graph",
    [
        GRAPH,
        sparse.triu(GRAPH.maximum(GRAPH.T)),
        with_gaps(GRAPH),
        kneighbors_graph(DIGITS, 6, mode="distance", include_self=True).astype(np.float32),
        kneighbors_graph(DIGITS, 15, mode="distance", metric="cosine"),
        radius_neighbors_graph(DIGITS, 32, mode="distance"),
    ],
    ids=["as it comes", "one triangle", "dense", "five and itself", "cosine", "threshold"],
)
def test_a_graph_gives_nearly_the_map_of_all_pairs(graph):
    points = rank_map(graph)
    assert accuracy(points, LABELS) > 0.94
    assert fidelity(points, pdist(DIGITS)) > 0.5


def test_a_graph_is_told_from_sparse_features():
    assert np.array_equal(RankMDS().fit_transform(GRAPH), rank_map(GRAPH))
    features = sparse.csr_array(DIGITS[:64].round())
    assert MDS().fit(features).metric_ == "euclidean"


@pytest.mark.parametrize("n", [900, 1100, 3100])
def test_graphs_of_every_size_show_their_clusters(n):
    X, labels = make_blobs(n, 20, centers=12, cluster_std=4, random_state=0)
    assert accuracy(rank_map(kneighbors_graph(X, 10, mode="distance")), labels) > 0.95


@pytest.mark.parametrize("model", [MDS, ClassicalMDS, RankMDS])
def test_separate_groups_are_drawn_apart(model):
    X, labels = make_blobs(240, 10, centers=3, random_state=0)
    with pytest.warns(OrdinateWarning) as caught:
        points = model(metric="precomputed").fit_transform(kneighbors_graph(X, 8, mode="distance"))
    assert any("3 separate groups" in str(each.message) for each in caught)
    assert accuracy(points, labels) == 1


def test_isomap_has_no_path_between_separate_groups():
    graph = kneighbors_graph(make_blobs(90, 5, random_state=0)[0], 8, mode="distance")
    with pytest.raises(InputError, match="separate groups"):
        Isomap(metric="precomputed").fit(graph)


def test_plain_mds_opens_a_graph():
    points = MDS(metric="precomputed").fit_transform(GRAPH)
    assert accuracy(points, LABELS) > accuracy(MDS().fit_transform(DIGITS), LABELS)


@pytest.mark.parametrize("n", [500, 2100])
def test_a_plane_of_near_neighbours_is_not_crumpled(n):
    points = np.random.default_rng(0).uniform(size=(n, 2))
    graph = kneighbors_graph(points, 12, mode="distance")
    assert shape_gap(points, MDS(metric="precomputed").fit_transform(graph)) < 0.15


def test_far_pairs_that_the_user_gives_no_weight_stay_out_of_the_fit():
    weights = 1.0 * ~np.isnan(with_gaps(GRAPH[:200, :200] + sparse.eye(200, k=1)))
    D = squareform(pdist(DIGITS[:200]))
    with pytest.warns(OrdinateWarning, match="Only pairs of near"):
        model = MDS(metric="precomputed").fit(D, weights=weights)
    errors = weights * (squareform(pdist(model.embedding_)) - D) ** 2
    assert model.stress_ == pytest.approx(np.sqrt(errors.sum() / (weights * D**2).sum()), rel=1e-3)


@pytest.mark.parametrize("design", ["random", "blocks"])
def test_pairs_that_are_missing_by_design_are_not_far(design):
    rng, D = np.random.default_rng(0), squareform(pdist(DIGITS[:300]))
    blocks = rng.integers(10, size=(2, 300, 1))
    known = rng.random(D.shape) < 0.1 if design == "random" else (blocks == blocks.mT).any(axis=0)
    known = np.triu(known, 1)
    model = MDS(metric="precomputed").fit(sparse.csr_array(D * known))
    errors = (squareform(pdist(model.embedding_)) - D)[known]
    assert model.stress_ == pytest.approx(np.linalg.norm(errors) / np.linalg.norm(D[known]), 1e-3)


def test_random_pairs_beside_the_nearest_do_not_push_neighbours_apart():
    X = make_blobs(200, 10, centers=5, random_state=0)[0]
    known = kneighbors_graph(X, 10).toarray() + (np.random.default_rng(0).random((200, 200)) < 0.02)
    listed = sparse.csr_array(squareform(pdist(X)) * (known > 0))
    points = MDS(metric="precomputed").fit_transform(listed)
    assert np.corrcoef(pdist(points), pdist(X))[0, 1] > 0.9


@pytest.mark.parametrize("n", [500, 1100])
def test_repeats_in_a_graph(n):
    X, labels = make_blobs(n, 10, centers=4, cluster_std=3, random_state=0)
    X[-100:], labels[-100:] = X[0], labels[0]
    points = rank_map(kneighbors_graph(X, 10, mode="distance"))
    assert accuracy(points, labels) > 0.95
    assert np.array_equal(points[-1], points[0])


def test_new_objects_are_placed_by_their_neighbours(tmp_path):
    index = NearestNeighbors(n_neighbors=15).fit(DIGITS[:400])
    RankMDS(metric="precomputed").fit(index.kneighbors_graph(mode="distance")).save(tmp_path / "m")
    model = ordinate.load(tmp_path / "m")
    placed = model.transform(index.kneighbors_graph(DIGITS[400:], mode="distance"))
    assert np.mean(LABELS[cdist(placed, model.embedding_).argmin(axis=1)] == LABELS[400:]) > 0.88


@pytest.mark.parametrize("n", [300, 2100])
def test_the_search_maps_a_graph(n):
    X, labels = make_blobs(n, 20, centers=8, cluster_std=5, random_state=0)
    search = STOPS(n_trials=2, random_state=0)
    assert accuracy(search.fit_transform(kneighbors_graph(X, 15, mode="distance")), labels) > 0.95


@pytest.mark.parametrize(("model", "k"), [(MDS, 15), (RankMDS, 15), (RankMDS, 5)])
def test_the_report_counts_kept_neighbours_among_all_objects(model, k, tmp_path):
    graph = kneighbors_graph(DIGITS[:300], k, mode="distance")
    fitted = model(metric="precomputed").fit(graph)
    ordinate.write_report(tmp_path / "page.html", fitted, graph)
    page = (tmp_path / "page.html").read_text("utf-8")
    count, share = map(int, re.search(r"s (\d+) nearest in the map, (\d+)%", page).groups())
    assert count == min(k, 10)
    assert share == pytest.approx(100 * kept(fitted.embedding_, DIGITS[:300], count), abs=0.6)
    assert "rank correlation with the data" not in page


@pytest.mark.parametrize("n", [300, 2100])
def test_indices_give_no_credit_for_strangers_that_lie_side_by_side(n):
    X = np.random.default_rng(0).normal(size=(n, 5))
    graph, D = kneighbors_graph(X, 15, mode="distance"), pdist(X)
    names = ["faithfulness", "fidelity"]
    found = ordinate.indices.score(X[:, :2], names, data=graph, metric="precomputed")
    assert faithfulness(X[:, :2], graph) == pytest.approx(faithfulness(X[:, :2], D))
    assert found["faithfulness"] == pytest.approx(faithfulness(X[:, :2], D))
    assert 0 < found["fidelity"] < fidelity(X[:, :2], D)


def test_a_file_of_near_pairs_needs_no_option(tmp_path):
    edges = GRAPH.tocoo()
    table = pd.DataFrame({"from": edges.row, "to": edges.col, "distance": edges.data})
    table.to_csv(tmp_path / "pairs.csv", index=False)
    dataset = ordinate.io.read(tmp_path / "pairs.csv")
    assert any("count as far" in note for note in dataset.notes)
    assert accuracy(rank_map(dataset), LABELS[list(map(int, dataset.ids))]) > 0.94
