from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from ordinate import MDS, ClassicalMDS, InputError
from ordinate._transformations.shepard import kept_shepard
from ordinate.indices import score, shepardness
from ordinate.indices._loess import loess


class Model:
    embedding_ = None

    def __init__(self, transformed, disparities, fitted, weights=1.0, through_origin=True):
        self.sample = SimpleNamespace(
            transformed=transformed,
            disparities=disparities,
            fitted=fitted,
            weights=np.broadcast_to(weights, len(fitted)),
            through_origin=through_origin,
        )


kept_shepard.register(Model, lambda model: model.sample)


def plain_loess(x, y, weights):
    fitted = []
    for center in x:
        u = (x - center) / np.sort(abs(x - center))[int(0.75 * len(x)) - 1]
        root = np.sqrt(weights * np.maximum(1 - abs(u) ** 3, 0) ** 3)
        fitted.append(np.linalg.lstsq(np.vander(u, 3) * root[:, None], y * root)[0][-1])
    return np.array(fitted)


@pytest.mark.parametrize("shape", [np.abs, np.round, np.floor, lambda x: x**4], ids=range(4))
def test_loess_is_close_to_direct_evaluation(rng, shape):
    x = shape(rng.normal(size=400))
    y, weights = np.sqrt(abs(x)) + 0.1 * rng.normal(size=400), rng.uniform(0.1, 1, 400)
    expected = plain_loess(x, y, weights)
    np.testing.assert_allclose(loess(x, y, weights), expected, atol=0.005 * np.ptp(expected))


def test_loess_of_mostly_tied_x_is_their_mean():
    x, y = np.array([0.0] * 9 + [1]), np.arange(10.0)
    np.testing.assert_allclose(loess(x, y, np.ones(10)), [4] * 9 + [9])


def test_the_more_a_diagram_bends_the_lower_it_scores(cloud):
    d = pdist(cloud)
    straight, bent, sharply_bent = (shepardness(cloud, 3 * d**power) for power in (1, 2, 5))
    assert straight == pytest.approx(1)
    assert sharply_bent < bent - 0.05 < straight - 0.07
    assert shepardness(cloud, d.max() - d) == pytest.approx(-1)


def test_scatter_about_a_line_does_not_count(cloud, rng):
    d = pdist(cloud)
    assert shepardness(cloud, model=Model(d, d, d + rng.normal(size=len(d)))) > 0.99


def test_a_model_is_judged_by_its_disparities(cloud):
    d = pdist(cloud)
    ordinal = Model(np.sqrt(d), d, d, through_origin=False)
    assert shepardness(cloud, model=ordinal) == pytest.approx(1)
    assert score(cloud, "shepardness", dissimilarities=d**5, model=ordinal)["shepardness"] > 0.999


def test_a_fitted_model_or_a_search_can_stand_for_the_map(cloud):
    d = squareform(pdist(cloud))
    straight, bent = (ClassicalMDS(metric="precomputed").fit(d**power) for power in (1, 3))
    assert shepardness(straight) == pytest.approx(1)
    assert shepardness(bent) == pytest.approx(shepardness(bent.embedding_, d**3))
    assert shepardness(cloud, model=SimpleNamespace(best_estimator_=bent)) == shepardness(bent) < 1


def test_a_line_with_an_intercept_can_fall(cloud):
    d = pdist(cloud)
    assert shepardness(cloud, model=Model(d, d, 9 - d, through_origin=False)) == pytest.approx(1)


def test_pairs_of_no_weight_are_left_out(cloud):
    d = pdist(cloud)
    spoiled = np.where(d > 2, np.nan, d)
    assert shepardness(cloud, model=Model(spoiled, spoiled, d, d <= 2)) == pytest.approx(1)


def test_pairs_are_sampled_among_the_known_ones(rng):
    X = rng.normal(size=(1500, 2))
    d = pdist(X)
    d[rng.random(len(d)) < 0.9] = np.nan
    assert shepardness(X, d) == pytest.approx(1)


def test_what_cannot_be_scored(cloud):
    with pytest.raises(InputError, match="needs a fitted model"):
        shepardness(cloud)
    with pytest.raises(InputError, match="cannot read a PCA"):
        shepardness(PCA().fit(cloud))
    with pytest.raises(InputError, match="not fitted yet"):
        shepardness(MDS())
    with pytest.raises(InputError, match="all equal"):
        shepardness(cloud, 1 - np.eye(60))
