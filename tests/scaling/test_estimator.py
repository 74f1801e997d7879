import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

import ordinate
from ordinate import MDS, STOPS, InputError, Isomap, LandmarkMDS, PowerStress
from ordinate._core.progress import reporting


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@parametrize_with_checks(
    [
        LandmarkMDS(MDS(), n_reference=15, n_landmarks=6),
        LandmarkMDS(MDS(metric="precomputed"), n_reference=15, n_landmarks=6, selection="farthest"),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_reference_is_an_ordinary_fit_and_holds_the_landmarks(fitted, features):
    rows = fitted.reference_indices_
    assert len(set(rows)) == 300
    assert len(set(fitted.landmark_indices_) & set(rows)) == 40
    # It is turned so that every sample faces the same way.
    assert_allclose(pdist(fitted.reference_embedding_), pdist(MDS().fit_transform(features[rows])))
    assert_array_equal(fitted.embedding_[rows], fitted.reference_embedding_)
    assert not hasattr(fitted.estimator, "embedding_")


def test_optimize_minimises_equation_2_with_the_spreads(small, features):
    mapper = small(selection="random").fit(features[:700])
    landmarks = mapper.embedding_[mapper.landmark_indices_]
    rows = cdist(features[700:720], features[mapper.landmark_indices_])
    spreads = mapper._fitted_.landmarks.placer.spreads
    for values, point in zip(rows, mapper.transform(features[700:720]), strict=True):

        def loss(y, values=values):
            distances = np.linalg.norm(landmarks - y, axis=1)
            return np.square(np.hypot(distances, spreads) - np.hypot(values, spreads)).sum()

        best = min((minimize(loss, y + 0.1) for y in landmarks[:3]), key=lambda each: each.fun)
        assert_allclose(point, best.x, atol=1e-4)


def test_flat_data_are_recovered_exactly(small, features):
    flat = features[:, :2]
    mapper = small().fit(flat)
    assert_allclose(pdist(mapper.embedding_), pdist(flat), atol=1e-6)
    assert mapper.stress_ < 1e-7
    assert not mapper.place(0.5 * flat).flagged.any()


def test_no_result_depends_on_the_batch_or_the_threads(fitted, features):
    assert_array_equal(fitted.transform(features[:700]), fitted.embedding_)
    together = fitted.transform(features[690:720])
    assert_array_equal(together, [fitted.transform([row])[0] for row in features[690:720]])
    many = np.random.default_rng(1).normal(size=(8000, 5))
    one, three = (clone(fitted).set_params(n_jobs=n).fit(features[:700]) for n in (1, 3))
    assert_array_equal(one.embedding_, fitted.embedding_)
    assert_array_equal(one.transform(many), three.transform(many))


@pytest.mark.parametrize("selection", ["representative", "random", "farthest"])
def test_repeated_objects_share_a_place_and_waste_no_landmark(small, words, selection):
    repeated = words[:150] * 4 + words[:1] * 400
    mapper = small(MDS(metric="levenshtein"), selection=selection).fit(repeated)
    assert len({repeated[row] for row in mapper.landmark_indices_}) == 40
    assert (mapper.to_frame().groupby(repeated).nunique() == 1).all(axis=None)


def test_a_copy_is_found_among_objects_that_the_landmarks_cannot_tell_apart(small, words):
    mapper = small(MDS(metric="levenshtein"), n_landmarks=3).fit(words)
    assert_array_equal(mapper.transform(words), mapper.embedding_)


@pytest.mark.parametrize("n", [3, 25, 100])
def test_few_objects_are_fitted_exactly(small, features, n):
    mapper, exact = small().fit(features[:n]), MDS().fit(features[:n])
    assert_array_equal(mapper.embedding_, exact.embedding_)
    assert mapper.stress_ == exact.stress_
    assert len(mapper.landmark_indices_) == min(n, 40)
    if n <= 40:
        assert_allclose(mapper.transform(features[-5:]), exact.transform(features[-5:]))


@pytest.mark.filterwarnings("error")
def test_two_distinct_objects_are_enough(small):
    points = small().fit_transform(np.tile([[0.0, 0.0], [3.0, 4.0]], (400, 1)))
    assert_allclose(cdist(points[:1], points)[0], [0, 5] * 400, atol=1e-9)


def test_a_search_tunes_on_the_reference(small, features, tmp_path):
    search = STOPS(PowerStress(), structures=["inequality"], optimizer="random", n_trials=3)
    mapper = small(search, n_reference=80).fit(features)
    assert_array_equal(mapper.reference_embedding_, mapper.estimator_.best_estimator_.embedding_)
    assert_array_equal(clone(mapper).fit_transform(features), mapper.embedding_)
    mapper.save(tmp_path / "map")
    assert_array_equal(ordinate.load(tmp_path / "map").transform(features), mapper.embedding_)


def test_geodesics_do_not_jump_between_the_folds_of_a_roll(small):
    roll, along = make_swiss_roll(1800, random_state=0)
    points = small(Isomap(n_neighbors=8), n_reference=800, n_landmarks=100).fit_transform(roll)
    gaps = points[:, 0] - np.polyval(np.polyfit(along, points[:, 0], 2), along)
    assert np.quantile(np.abs(gaps), 0.995) < 0.1 * np.ptp(points[:, 0])


def test_a_function_measures_only_the_pairs_that_are_needed(small, features):
    calls = []

    def manhattan(a, b):
        calls.append(1)
        return abs(a["x"] - b["x"]) + abs(a["y"] - b["y"])

    objects = [{"x": x, "y": y} for x, y in features[:, :2]]
    mapper = small(MDS(metric=manhattan), n_reference=50, n_landmarks=10).fit(objects)
    assert len(calls) == 2 * (50 * 49 // 2) + 900 * 10  # The reference, and the sample for stress_.
    named = small(MDS(metric="cityblock"), n_reference=50, n_landmarks=10).fit(features[:, :2])
    assert_allclose(mapper.embedding_, named.embedding_, atol=1e-9)


@pytest.mark.parametrize("metric", ["cosine", "seuclidean"])
def test_sparse_rows_equal_dense_ones(small, features, metric):
    dense = small(MDS(metric=metric)).fit(features)
    mapper = small(MDS(metric=metric)).fit(sparse.csr_array(features))
    assert_allclose(mapper.embedding_, dense.embedding_, atol=1e-4)
    assert_array_equal(mapper.transform(sparse.csr_array(features)), mapper.embedding_)


@pytest.mark.parametrize("factor", [2.0**-600, 2.0**600])
def test_units_do_not_matter(fitted, features, factor):
    scaled = clone(fitted).fit(features[:700] * factor)
    assert_allclose(scaled.embedding_ / factor, fitted.embedding_, atol=1e-6)
    assert scaled.stress_ == pytest.approx(fitted.stress_)
    assert_allclose(scaled.place(features * factor).misfit, fitted.place(features).misfit, 1e-5)


def test_labels_are_kept_and_columns_matched_by_name(small, features):
    table = pd.DataFrame(features, [f"row {i}" for i in range(900)], list("abcde"))
    mapper = small().set_output(transform="pandas").fit(table)
    assert list(mapper.feature_names_in_) == list("abcde")
    pd.testing.assert_frame_equal(mapper.transform(table[list("edcba")]), mapper.to_frame())
    assert list(mapper.place(table[5:7]).index) == ["row 5", "row 6"]


def test_memory_holds_no_array_of_objects_by_landmarks(small, features):
    many = np.random.default_rng(0).normal(size=(40_000, 2))
    mapper = small(n_landmarks=200, selection="random", n_jobs=1).fit(features[:, :2])
    tracemalloc.start()
    mapper.fit(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 200 * 8 / 4


def test_progress_reaches_its_total(small, features):
    heard = []
    with reporting(heard.append):
        small().fit(features)
    assert [step[1:3] for step in heard if step.stage == "Placing"][-1] == (600, 600)


def test_a_saved_map_places_alike_in_a_new_process(fitted, features, tmp_path):
    fitted.save(tmp_path / "map")
    np.save(tmp_path / "new.npy", features)
    code = "import ordinate, numpy\n"
    code += "numpy.save('out', ordinate.load('map').transform(numpy.load('new.npy')))"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert_array_equal(np.load(tmp_path / "out.npy"), fitted.transform(features))
    for copy in ordinate.load(tmp_path / "map"), pickle.loads(pickle.dumps(fitted)):
        pd.testing.assert_frame_equal(copy.place(features), fitted.place(features))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_landmarks": 2}, "n_landmarks must be a whole number of at least 3"),
        ({"n_reference": 0.5}, "n_reference must be"),
        ({"selection": "best"}, "selection must be one of"),
        ({"method": "optimise"}, "method must be one of"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"estimator": PCA()}, "one of ordinate's models"),
        ({"estimator": STOPS(PCA())}, "one of ordinate's models"),
        ({"estimator": MDS}, "one of ordinate's models"),
    ],
)
def test_bad_parameters_are_named(small, features, params, message):
    with pytest.raises(InputError, match=message):
        small(**params).fit(features)


def test_a_bad_object_is_named_by_its_place_in_the_input(small, features, fitted):
    for row in fitted.reference_indices_[-1], np.delete(range(700), fitted.reference_indices_)[-1]:
        holed = features[:700].copy()
        holed[row, 1] = np.nan
        with pytest.raises(InputError, match=f"Object '{row}' has a missing value"):
            small().fit(holed)


def test_weights_need_an_exact_fit(small, features):
    weights = 1 + np.add.outer(*[np.arange(30.0)] * 2)
    weighted = small().fit(features[:30], weights=weights)
    assert_array_equal(weighted.embedding_, MDS().fit_transform(features[:30], weights=weights))
    with pytest.raises(InputError, match="only if all 30 objects are fitted exactly"):
        small(n_reference=20).fit(features[:30], weights=weights)


def test_nothing_is_placed_before_a_fit_or_from_no_strings(small, words):
    mapper = small(MDS(metric="levenshtein"))
    with pytest.raises(NotFittedError):
        mapper.place(words)
    assert mapper.fit(words).transform([]).shape == (0, 2)
    assert mapper.place([]).shape == (0, 6)
