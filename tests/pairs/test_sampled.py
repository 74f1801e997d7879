"""A sample of the pairs stands for all, and a list of known pairs is never made dense."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from zoo import ITERATIVE, cloud, gap, over, shape_gap

import ordinate
from ordinate import MDS, STOPS, InputError, LandmarkMDS, RankMDS, diagnostics, indices
from ordinate._fitting.model import read_input
from ordinate._losses import PoweredStress, Stress
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import Sampling
from ordinate._pairs.sampling import tiers
from ordinate._solver.pair_set import PartnerList
from ordinate._solver.pair_sum import Summand

LARGE = make_blobs(3100, 6, centers=5, cluster_std=3, random_state=0)[0]


def stress(points, X):
    d, delta = pdist(points), pdist(X)
    return np.sqrt(1 - (d @ delta) ** 2 / (d @ d) / (delta @ delta))


def listed(points, each=12, seed=0):
    n = len(points)
    i = np.arange(n).repeat(each)
    j = (i + np.random.default_rng(seed).integers(1, n, len(i))) % n
    return sparse.coo_array((np.linalg.norm(points[i] - points[j], axis=1), (i, j)), (n, n))


@pytest.fixture(scope="module")
def ranked():
    return RankMDS().fit(LARGE)


@pytest.mark.parametrize(
    ("loss", "axes"), [(Stress(), 2), (PoweredStress(0.125), 3), (Stress(), 5)]
)
def test_the_kernel_is_the_plain_sum_with_its_gradient(loss, axes):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 40, 30)
    i = np.arange(30).repeat(counts)
    j = ((i + rng.integers(1, 30, len(i))) % 30).astype(np.int32)
    targets, weights, points = *rng.uniform(0.5, 2, (2, len(i))), rng.normal(size=(axes, 30))
    pairs = PartnerList(30, np.r_[0, counts.cumsum()], j)
    value, gradient = pairs.summed(Summand(loss, targets, weights), axes, 1)(points)

    def plain(x):
        distances = np.linalg.norm(x[:, i] - x[:, j], axis=0)
        return weights @ (distances**loss.distance_power - targets) ** 2

    step = 1e-6 * rng.normal(size=points.shape)
    assert value == pytest.approx(plain(points))
    assert 2 * (gradient * step).sum() == pytest.approx(plain(points + step) - plain(points - step))


@pytest.mark.parametrize("n", [2001, 70_000, 10**6])
def test_the_partners_of_an_object_stand_for_all_others(n):
    plan = tiers(n - 1, 16, 24, 4)
    assert sum(each.mass * (each.taken - each.skipped) for each in plan) == pytest.approx(n - 1)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "canberra"])
def test_sampled_pairs_have_their_true_values_and_hold_the_nearest(metric):
    pairs = read_input(RankMDS(metric=metric), LARGE).pairs
    rows = np.arange(0, len(LARGE), 100)
    true = pairs.between(rows)
    for row, values in zip(rows, true, strict=True):
        own = slice(pairs.starts[row], pairs.starts[row + 1])
        assert np.allclose(pairs.values[own], values[pairs.partners[own]], atol=1e-6)
    assert np.isclose(pairs.values[pairs.starts[rows]], np.nanmin(true, axis=1)).mean() > 0.9
    whole = pairs.whole("The test")
    assert np.allclose(whole.values * whole.unit, pdist(LARGE, metric))


def test_sampled_ratio_mds_is_within_a_percent_of_the_exact_stress():
    exact, sampled = (MDS(solver=solver).fit(LARGE) for solver in ("exact", "sampled"))
    assert (exact.solver_, sampled.solver_) == ("exact", "sampled")
    assert stress(sampled.embedding_, LARGE) < 1.01 * exact.stress_
    assert sampled.stress_ == pytest.approx(exact.stress_, rel=0.02)


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@over(["sammon", "ordinal", "spline", "power", "curvilinear", "box-cox", "local", "rank"])
def test_every_kind_of_loss_can_be_sampled(model, monkeypatch):
    monkeypatch.setattr(type(model), "_partners", lambda *_: Sampling(16, 48, 48))
    X = cloud(300, spreads=(3, 2, 0.3))
    exact, sampled = clone(model).fit(X), model.set_params(solver="sampled").fit(X)
    assert shape_gap(exact.embedding_, sampled.embedding_) < 0.12
    assert gap(sampled.transform(X[:9] + 1e-3), sampled.embedding_[:9]) < 0.1


def test_models_of_all_pairs_say_that_they_cannot_be_sampled():
    with pytest.raises(InputError, match="needs all pairs"):
        clone(ITERATIVE["geodesic"]).set_params(solver="sampled").fit(cloud())


def test_a_sampled_rank_map_keeps_nearly_as_many_neighbours():
    X = load_digits().data[:700]
    exact, sampled = (RankMDS(solver=each).fit_transform(X) for each in ("exact", "sampled"))
    assert indices.fidelity(sampled, pdist(X)) > indices.fidelity(exact, pdist(X)) - 0.02


def test_large_data_are_sampled_unasked_whatever_the_threads(ranked):
    assert ranked.solver_ == "sampled"
    assert np.array_equal(RankMDS(n_jobs=3).fit_transform(LARGE), ranked.embedding_)


def test_a_sampled_map_places_and_is_saved(ranked, tmp_path):
    ranked.save(tmp_path / "map")
    opened, new = ordinate.load(tmp_path / "map"), LARGE[:200] + 0.01
    assert opened.solver_ == "sampled"
    assert np.array_equal(opened.transform(LARGE[:50]), ranked.embedding_[:50])
    assert np.array_equal(opened.transform(new)[:3], ranked.transform(new[:3]))
    moves = np.linalg.norm(opened.transform(new) - ranked.embedding_[:200], axis=1)
    assert np.median(moves) < 0.02 * ranked.embedding_.std()


def test_diagnostics_and_the_report_take_a_sampled_fit(ranked, tmp_path):
    diagram = diagnostics.shepard(ranked, max_pairs=5000)
    first, second = LARGE[diagram.pairs["first"]], LARGE[diagram.pairs["second"]]
    assert np.allclose(diagram.pairs.dissimilarity, np.linalg.norm(first - second, axis=1), 1e-5)
    assert diagnostics.object_stress(ranked, LARGE).share.sum() == pytest.approx(1)
    with pytest.raises(InputError, match="not what the map was fitted on"):
        diagnostics.shepard(ranked, LARGE[::-1])
    ordinate.write_report(tmp_path / "page.html", ranked)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "by a sample of the pairs" in page
    assert "of neighbours kept" in page


def test_a_search_of_large_data_tunes_on_a_subset_and_maps_all(tmp_path):
    search = STOPS(n_trials=2, random_state=0).fit(LARGE)
    assert search.embeddings_.shape == (2, len(search.tuned_rows_), 2)
    assert np.array_equal(clone(search.best_estimator_).fit_transform(LARGE), search.embedding_)
    with pytest.raises(InputError, match="only a subset"):
        search.reweighted({"fidelity": -1e-3})
    search.save(tmp_path / "map")
    assert np.array_equal(
        ordinate.load(tmp_path / "map").transform(LARGE[:3]), search.embedding_[:3]
    )
    ordinate.write_report(tmp_path / "page.html", search)
    assert "tuned on 1,500 random objects" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(("first", "then", "size"), [(None, 6, 600), (2, None, 1500)])
def test_a_resumed_search_keeps_the_subset_that_it_began_with(first, then, size, tmp_path):
    """The default search takes the smaller. In format 3's release, it took the larger."""
    search = STOPS(n_trials=first, checkpoint=tmp_path / "trials", random_state=0).fit(LARGE)
    rows, seconds = search.tuned_rows_, search.trials_.seconds
    assert len(rows) == size
    assert np.array_equal(search.set_params(n_trials=then).fit(LARGE).tuned_rows_, rows)
    assert set(seconds) < set(search.trials_.seconds)


@pytest.mark.parametrize("n", [200, 1200])
def test_a_plane_is_recovered_from_listed_pairs(n, monkeypatch, tmp_path):
    points = np.random.default_rng(0).uniform(size=(n + 5, 2))
    pairs = listed(points[:n])
    if n > 1000:
        monkeypatch.setattr(ListedPairs, "whole", None)
    fitted = MDS(metric="precomputed").fit(pairs)
    known = np.linalg.norm(points[n:, None] - points[:n], axis=2) * (np.arange(n) < 9)
    placed = fitted.transform(sparse.csr_array(known))
    assert shape_gap(points, np.vstack([fitted.embedding_, placed])) < 1e-5
    ordinate.write_report(tmp_path / "page.html", fitted, pairs)
    assert "100%" in (tmp_path / "page.html").read_text("utf-8")


def test_a_stored_zero_is_a_known_pair():
    points = np.random.default_rng(0).uniform(size=(1100, 2))
    pairs = listed(points, 20)
    points[pairs.col[0]] = points[0]
    pairs = listed(points, 20)
    fitted = MDS(metric="precomputed").fit_transform(pairs)
    assert np.array_equal(fitted[0], fitted[pairs.col[0]])


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([(0, 1, 1), (1, 0, 2), (1, 2, 1), (2, 3, 1)], "not symmetric"),
        ([(0, 1, 1), (0, 1, 2), (1, 2, 1), (2, 3, 1)], "stored twice"),
        ([(0, 1, 1), (2, 3, 1)], "separate groups"),
        ([(0, 1, 1), (1, 2, -1), (2, 3, 1)], "negative"),
        ([(0, 1, 1), (1, 2, 1), (2, 3, 1), (3, 3, 1)], "diagonal"),
    ],
)
def test_a_bad_list_names_its_fault(entries, cause):
    i, j, values = zip(*entries, strict=True)
    with pytest.raises(InputError, match=cause):
        MDS(metric="precomputed").fit(sparse.coo_array((values, (i, j)), (4, 4)))


def test_a_list_is_no_input_for_landmarks():
    with pytest.raises(InputError, match="directly"):
        LandmarkMDS(MDS(metric="precomputed")).fit(listed(cloud()))
