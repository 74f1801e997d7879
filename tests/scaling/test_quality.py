import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rapidfuzz import distance, process
from scipy.optimize import isotonic_regression
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from ordinate import MDS, ClassicalMDS, LandmarkMDS, OrdinateWarning, PowerStress, Sammon


def stress_one(targets, distances, weights=1):
    sums = [(weights * a * b).sum(axis=-1) for a, b in [(targets, distances), (targets, targets)]]
    return np.sqrt(1 - sums[0] ** 2 / sums[1] / (weights * distances**2).sum(axis=-1))


def ordinal_stress(values, distances):
    ordered = distances[np.argsort(values)]
    return stress_one(isotonic_regression(ordered).x, ordered)


def test_the_errors_are_the_papers(fitted, features):
    new = features[650:]  # Some are reference objects, whose δ to themselves is 0.
    values = cdist(new, features[fitted.reference_indices_])
    squares = np.square(values - cdist(fitted.transform(new), fitted.reference_embedding_))
    quality = fitted.placement_quality(new)
    assert quality.stress == pytest.approx(np.sqrt(squares.sum() / np.square(values).sum()))
    assert quality.total_error == pytest.approx((squares[values > 0] / values[values > 0]).sum())
    assert_allclose(quality.point_errors, squares.sum(axis=1))


def test_misfit_is_each_objects_stress_against_the_landmarks(small, features):
    mapper = small(selection="random").fit(features[:700])
    placed, rows = mapper.place(features[700:]), mapper.landmark_indices_
    points, values = mapper.transform(features[700:]), cdist(features[700:], features[rows])
    assert list(placed) == ["dim1", "dim2", "misfit", "nearest", "novelty", "flagged"]
    assert_array_equal(placed[["dim1", "dim2"]], points)
    assert_allclose(placed.misfit, stress_one(values, cdist(points, mapper.embedding_[rows])))
    assert_allclose(placed.nearest, values.min(axis=1))


def test_strangers_are_flagged_and_few_others(fitted, features):
    assert fitted.place(features[700:]).flagged.mean() < 0.03
    remote, off_the_plane = [80, 0, 0, 0, 0], [0, 0, 0, 0, 4]
    placed = fitted.place([remote, off_the_plane])
    assert placed.flagged.all()
    assert placed.misfit[0] < 0.01  # Misfit alone would miss it.
    assert placed.misfit[1] > fitted.place(features[700:]).misfit.quantile(0.99)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (MDS(), stress_one),
        (MDS(level="ordinal"), ordinal_stress),
        (Sammon(), lambda values, d: stress_one(values, d, 1 / values)),
        (PowerStress(distance_power=2, power=3), lambda values, d: stress_one(values**3, d**2)),
        (ClassicalMDS(power=0.5), lambda values, d: stress_one(values**0.5, d)),
    ],
    ids=["ratio", "ordinal", "sammon", "power", "classical"],
)
def test_stress_estimates_the_models_own_over_all_pairs(small, model, formula):
    # Three poor landmarks, so that the whole map is far worse than its reference.
    cube = np.random.default_rng(0).random((900, 4))
    mapper = small(model, n_landmarks=3, selection="random").fit(cube)
    whole = formula(pdist(cube), pdist(mapper.embedding_))
    assert mapper.stress_ == pytest.approx(whole, rel=0.08)
    assert mapper.estimator_.stress_ != pytest.approx(whole, rel=0.08)


def test_a_sample_that_has_no_stress_is_reported(small, features):
    rows = small(n_reference=5).fit(features).reference_indices_
    lonely = np.zeros_like(features)
    lonely[rows] = features[rows]
    with pytest.warns(OrdinateWarning, match="stress_ is NaN"):
        assert np.isnan(small(n_reference=5).fit(lonely).stress_)


@pytest.mark.parametrize(("method", "excess"), [("optimize", 0.03), ("neural", 0.06)])
def test_300_landmarks_nearly_match_5000(shared, method, excess):
    names = (shared / "data" / "names.txt").read_text().splitlines()
    model = MDS(7, metric="levenshtein")
    few = LandmarkMDS(model, method=method, random_state=0).fit(names[:5000])
    values = process.cdist(names[5000:5500], names[:5000], scorer=distance.Levenshtein.distance)
    gaps = values - cdist(few.estimator_.transform(names[5000:5500]), few.embedding_)
    best = np.sqrt(np.square(gaps).sum() / np.square(values, dtype=float).sum())
    assert best < few.placement_quality(names[5000:5500]).stress < (1 + excess) * best


def test_landmarks_leave_no_holes_around_them():
    """In many dimensions no object is near a landmark, so each one pushes all away."""
    X = np.random.default_rng(0).normal(size=(12_000, 12))
    fitted = LandmarkMDS(MDS(), n_reference=1000, n_landmarks=60, random_state=0).fit(X)
    points = fitted.embedding_
    tree = KDTree(np.delete(points, fitted.reference_indices_, axis=0))
    near, usual = (
        tree.query_ball_point(points[rows], 0.05 * points.std(), return_length=True).mean()
        for rows in (fitted.landmark_indices_, fitted.reference_indices_)
    )
    assert near > 0.6 * usual
