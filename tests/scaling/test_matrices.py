import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist, squareform

from ordinate import MDS, InputError, OrdinateWarning


@pytest.fixture(scope="module")
def square(features):
    return squareform(pdist(features[:700]))


@pytest.fixture(scope="module")
def new(features):
    return cdist(features[700:], features[:700])


@pytest.fixture(scope="module")
def fit(small):
    return lambda X, **params: small(MDS(metric="precomputed"), **params).fit(X)


def lower_triangle(square):
    return np.where(np.tri(len(square)), square, np.nan)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, squareform, lower_triangle])
def test_a_matrix_on_disk_gives_the_map_of_its_features(
    fit, small, features, square, new, form, tmp_path
):
    np.save(tmp_path / "matrix.npy", form(square))
    mapper = fit(np.load(tmp_path / "matrix.npy", mmap_mode="r"))
    expected = small().fit(features[:700])
    assert_allclose(mapper.embedding_, expected.embedding_, atol=1e-6)
    assert_allclose(mapper.transform(new), expected.transform(features[700:]), atol=1e-6)
    assert_array_equal(mapper.transform(square), mapper.embedding_)
    assert mapper.stress_ == pytest.approx(expected.stress_)


def test_only_the_landmarks_columns_are_read(fit, square, new):
    mapper = fit(square, selection="farthest")
    rows = mapper.landmark_indices_
    spoilt = np.full_like(new, -np.inf)
    spoilt[:, rows] = new[:, rows]
    for given in spoilt, new[:, rows], new[:, rows].tolist(), pd.DataFrame(new)[sorted(rows)]:
        assert_array_equal(mapper.transform(given), mapper.transform(new))
    with pytest.raises(InputError, match=r"X has 41 features.* 700"):
        mapper.transform(new[:, :41])
    with pytest.raises(InputError, match="columns that X lacks"):
        mapper.transform(pd.DataFrame(new).iloc[:, 100:140])
    with pytest.raises(InputError, match="rather than the landmarks alone"):
        mapper.placement_quality(new[:, rows])


def test_labelled_columns_come_in_any_order(fit, square, new):
    ids = np.array([f"s{i}" for i in range(700)])
    mapper = fit(pd.DataFrame(square, ids, ids))
    table, expected = pd.DataFrame(new, columns=ids), fit(square).transform(new)
    assert list(mapper.ids_) == list(mapper._fitted_.reference.objects.ids) == list(ids)
    assert_array_equal(mapper.transform(table[ids[::-1]]), expected)
    assert_array_equal(mapper.transform(table[ids[mapper.landmark_indices_[::-1]]]), expected)


def test_where_all_objects_are_landmarks_both_orders_agree(fit, square):
    mapper = fit(square[:30, :30], selection="farthest")
    assert_array_equal(mapper.landmark_indices_, np.arange(30))


@pytest.mark.parametrize("method", ["optimize", "neural"])
def test_missing_pairs_are_left_out(fit, square, new, method):
    mapper = fit(square, method=method)
    holed = np.where(np.random.default_rng(0).random(new.shape) < 0.3, np.nan, new)
    placed = mapper.place(holed)
    gaps = np.linalg.norm(placed[["dim1", "dim2"]] - mapper.transform(new), axis=1)
    assert np.median(gaps) < 0.1
    assert placed.notna().all(axis=None)

    holed[7, mapper.landmark_indices_] = np.nan
    with pytest.raises(InputError, match="'7' has no known dissimilarity to any of the 40 landm"):
        mapper.transform(holed)
    holed[7, mapper.landmark_indices_[:2]] = 3
    with pytest.warns(OrdinateWarning, match="'7' has fewer than 3 known"):
        mapper.transform(holed)


def test_a_matrix_full_of_gaps_suits_only_the_optimiser(fit, square):
    values = squareform(square)
    values[np.random.default_rng(0).random(len(values)) < 0.3] = np.nan
    assert fit(values).stress_ == pytest.approx(fit(square).stress_, rel=0.15)
    with pytest.raises(InputError, match="Use the method 'optimize'"):
        fit(values, method="neural")


def test_faults_are_named_by_their_place_in_the_whole_matrix(fit, square):
    mapper = fit(square)
    i, j = mapper.reference_indices_[-2:]
    lopsided = square.copy()
    lopsided[i, j] += 5
    with pytest.raises(InputError, match=f"not symmetric. The worst pair is '{i}' and '{j}'"):
        fit(lopsided)

    i, j = np.delete(range(700), mapper.reference_indices_)[-1], mapper.landmark_indices_[-1]
    negative = square.copy()
    negative[i, j] = negative[j, i] = -1
    with pytest.raises(InputError, match=f"'{i}' and '{j}' is negative"):
        fit(negative)
