import numpy as np
import pytest

from ordinate import MDS, LandmarkMDS


@pytest.fixture(scope="session")
def features():
    """Mostly flat, with enough thickness that no map in two dimensions is exact."""
    rows = np.random.default_rng(0).normal(size=(900, 5)) * [4, 3, 0.8, 0.5, 0.3]
    rows.flags.writeable = False
    return rows


@pytest.fixture(scope="session")
def words():
    rng = np.random.default_rng(0)
    syllables = [a + b for a in "bdklmnrst" for b in "aeiou"]
    drawn = ("".join(rng.choice(syllables, rng.integers(2, 7))) for _ in range(1000))
    return list(dict.fromkeys(drawn))[:900]


@pytest.fixture(scope="session")
def small():
    """Makes an unfitted LandmarkMDS of a size that suits these data."""

    def make(estimator=None, **params):
        params = {"n_reference": 300, "n_landmarks": 40, "random_state": 0} | params
        return LandmarkMDS(MDS() if estimator is None else estimator, **params)

    return make


@pytest.fixture(scope="session", params=["optimize", "neural"])
def fitted(request, small, features):
    """A map of the first 700 rows, by each method."""
    return small(method=request.param).fit(features[:700])
