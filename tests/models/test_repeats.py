"""Rank maps of tables in which rows repeat or tie, and new objects placed on them."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.neighbors import KNeighborsClassifier

import ordinate
from ordinate import STOPS, LandmarkMDS, RankMDS
from ordinate._map.mapper import parts_of
from ordinate._pairs.listed import ListedPairs
from ordinate.indices import fidelity


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def clusters(size, columns=10):
    return noise(3 * size, columns, seed=1) + 12 * np.eye(3, columns).repeat(size, axis=0)


def with_repeats(X, count, jitter=0.0, row=0):
    return np.vstack([X, X[row] + jitter * noise(count, X.shape[1])])


def radius(points):
    return np.sqrt(points.var(axis=0).sum())


def radii_out(points, size, row=-1, first=0):
    """How far a row lies from the centre of its cluster."""
    cluster = points[first : first + size]
    return np.linalg.norm(points[row] - cluster.mean(axis=0)) / radius(cluster)


def answers(n, columns, levels):
    return np.random.default_rng(0).integers(levels, size=(n, columns)).astype(float)


@pytest.mark.parametrize("jitter", [0, 1e-9, 1e-4, 0.05])
@pytest.mark.parametrize("solver", ["exact", "sampled"])
def test_repeats_stay_in_their_cluster(solver, jitter):
    X = with_repeats(clusters(100), 200, jitter)
    model = RankMDS(solver=solver).fit(X)
    assert radii_out(model.embedding_, 100) < 1.3
    assert model.solver_ == solver
    assert len(np.unique(model.embedding_[300:], axis=0)) == (200 if jitter else 1)
    assert np.array_equal(model.transform(X[::50]), model.embedding_[::50])


@pytest.mark.parametrize(("size", "jitter"), [(300, 0), (300, 0.01), (700, 0), (700, 0.01)])
def test_repeats_stay_in_their_cluster_among_many_objects(size, jitter):
    """Without the repeats, the larger map is still one of sampled pairs."""
    X = with_repeats(clusters(size), 2200, jitter)
    model = RankMDS().fit(X)
    assert radii_out(model.embedding_, size) < 1.5
    assert np.array_equal(model.transform(X[:9]), model.embedding_[:9])
    placed = model.transform(clusters(size)[:30] + 0.5 * noise(30, 10))
    points = np.vstack([model.embedding_, placed])
    assert max(radii_out(points, size, -row) for row in range(1, 31)) < 2


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_the_search_leaves_repeats_in_their_cluster(jitter):
    points = STOPS(n_trials=5, random_state=0).fit_transform(
        with_repeats(clusters(60), 120, jitter)
    )
    assert radii_out(points, 60) < 1.3


def test_several_clumps_in_one_cluster_and_an_outlier():
    X = clusters(100)
    for row in range(4):
        X = with_repeats(X, 60, 1e-3, row)
    points = RankMDS().fit_transform(np.vstack([X, X[300:320], np.full(10, 999)]))
    farthest = max(radii_out(points, 100, row) for row in range(4, 100))
    assert max(radii_out(points, 100, 300 + 60 * clump) for clump in range(4)) < 1.1 * farthest
    assert radius(points[300:360]) < 0.01 * radius(points[:100])


@pytest.mark.parametrize("kind", ["missing", "weights", "init"])
def test_repeats_with_other_inputs(kind):
    X = with_repeats(clusters(60), 120)
    some, D = np.random.default_rng(0).random(len(pdist(X))), pdist(X)
    model = RankMDS(metric="precomputed", init=X[:, :2] if kind == "init" else "classical")
    D[(some < 0.2) & (D > 0) & (kind == "missing")] = np.nan
    points = model.fit_transform(D, weights=squareform(some + 0.5) if kind == "weights" else None)
    assert radii_out(points, 60) < 1.3


@pytest.mark.parametrize("strays", [0, 15])
def test_tight_clusters_keep_their_insides(strays):
    blobs = 0.02 * noise(270, 2) + 5 * noise(3, 2, seed=2).repeat(90, axis=0)
    X = np.vstack([blobs, 5 * noise(strays, 2, seed=3)])
    points = RankMDS().fit_transform(X)
    assert radius(points[:90]) > 0.08 * radius(points)


def test_a_tight_cluster_far_from_a_loose_one_keeps_its_inside():
    X = np.vstack([noise(200, 5), 30 + 0.01 * noise(100, 5, seed=1)])
    points = RankMDS().fit_transform(X)
    assert radius(points[200:]) > 0.3 * radius(points[:200])


def test_common_answers_do_not_distort_a_survey():
    correlations = []
    for seed in range(5):  # Surveys differ by about 0.01.
        X = 1.0 * (np.random.default_rng(seed).random((600, 8)) < 0.15)
        model = RankMDS().fit(X)
        correlations.append(np.corrcoef(pdist(X), pdist(model.embedding_))[0, 1])
    assert np.mean(correlations) > 0.78
    errors = parts_of(model).map.shepard().errors
    assert np.sqrt(errors.sum()) == pytest.approx(model.stress_, rel=0.15)


def test_landmarks_count_repeats_once():
    X = with_repeats(clusters(200), 400)
    points = LandmarkMDS(RankMDS(), n_reference=500, n_landmarks=100, random_state=0).fit_transform(
        X
    )
    assert radii_out(points, 200) < 1.5
    assert fidelity(points[:600], pdist(X[:600])) > 0.9 * fidelity(
        LandmarkMDS(RankMDS(), n_reference=300, n_landmarks=100, random_state=0).fit_transform(
            X[:600]
        ),
        pdist(X[:600]),
    )


@pytest.mark.parametrize(
    "X",
    [
        answers(600, 4, 2),
        answers(300, 4, 5),
        answers(3100, 4, 2),
        answers(3100, 6, 5),
        noise(300, 10),
        noise(3100, 10),
    ],
    ids=["binary", "ratings", "many binary", "many ratings", "cloud", "large cloud"],
)
def test_near_copies_land_by_their_originals(X, tmp_path):
    RankMDS().fit(X).save(tmp_path / "map")
    model, some = ordinate.load(tmp_path / "map"), X[:200]
    for jitter, most in (1e-6, 1e-4), (1e-3, 1e-2):
        moves = model.transform(some + jitter * noise(*some.shape)) - model.embedding_[:200]
        assert np.linalg.norm(moves, axis=1).max() < most * radius(model.embedding_)


def test_near_copies_given_as_dissimilarities_land_by_their_originals():
    X = answers(200, 5, 2)
    model = RankMDS(metric="precomputed").fit(pdist(X))
    rows = cdist(X + 1e-4 * noise(*X.shape), X)
    for given in rows, sparse.csr_array(rows * (rows < 1.5)):
        assert np.abs(model.transform(given) - model.embedding_).max() < 1e-3


@pytest.mark.parametrize(("n", "columns"), [(300, 5), (3100, 6)])
def test_breaking_the_ties_of_a_new_object_hardly_moves_it(n, columns):
    X = answers(n + 200, columns, 5)
    model, new = RankMDS().fit(X[:n]), X[n:]
    moves = model.transform(new + 1e-6 * noise(*new.shape)) - model.transform(new)
    assert np.quantile(np.linalg.norm(moves, axis=1), 0.97) < 1e-3 * radius(model.embedding_)


def test_ranks_are_not_blurred_away_where_all_dissimilarities_are_close():
    X, labels = clusters(60), np.arange(3).repeat(60)
    model = RankMDS(metric="precomputed").fit(1e4 + pdist(X[::2]))
    placed = model.transform(1e4 + cdist(X[1::2], X[::2]))
    assert (
        KNeighborsClassifier().fit(model.embedding_, labels[::2]).score(placed, labels[1::2]) == 1
    )


def test_few_objects_are_measured_against_all_in_the_search_for_near_repeats(monkeypatch):
    """Each group is tight enough to be suspected, but fades out and so is no clump."""
    rng = np.random.default_rng(0)
    spreads = np.geomspace(1e-4, 1, 4000)[:, None]
    X = rng.normal(size=(100, 30))[np.arange(4000) % 100] + spreads * rng.normal(size=(4000, 30))
    between, rows = ListedPairs.between, []

    def counted(pairs, some, columns=None):
        rows.append(some)
        return between(pairs, some, columns)

    monkeypatch.setattr(ListedPairs, "between", counted)
    RankMDS().fit(X)
    assert 0 < len(rows) < 400
