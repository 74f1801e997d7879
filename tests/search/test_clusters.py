"""The null check's test of clusters, on the rank maps that the default search chooses."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from ordinate import STOPS, write_report

CLOUDS = {
    "gaussian": lambda rng: rng.normal(size=(60, 10)),
    "uniform": lambda rng: rng.random((60, 3)),
    "elongated": lambda rng: rng.random((60, 5)) * [10, 1, 1, 1, 1],
    "skewed": lambda rng: rng.lognormal(size=(60, 5)),
}


def checked(X, n_null=19):
    options = {"optimizer": "random", "n_trials": 2, "n_jobs": 1, "random_state": 0}
    return STOPS(n_null=n_null, **options).fit(X)


def test_separate_blobs_are_called_clustered(tmp_path):
    X = make_blobs(90, 10, centers=6, random_state=0)[0]
    search = checked(X)
    assert search.best_params_["model"] == "RankMDS"
    assert search.null_.p_value["separation"] == 0.05
    write_report(tmp_path / "page.html", search, X)
    assert "It is more clustered" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("shape", CLOUDS)
def test_a_cloud_of_any_shape_is_not(shape):
    table = checked(CLOUDS[shape](np.random.default_rng(0)), 9).null_
    assert table.p_value["separation"] > 0.1
    assert table.observed["separation"] < 1.6
