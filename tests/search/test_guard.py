"""A search may not buy structure with a misleading map, nor pass noise off as structure."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_breast_cancer, load_iris, make_blobs
from sklearn.preprocessing import scale

from ordinate import STOPS, BoxCoxMDS, CurvilinearMDS, LocalMDS, PowerStress, Sammon
from ordinate._core.errors import collected_warnings
from ordinate._pairs.pairs import make_pairs
from ordinate._search.null import Spectrum
from ordinate.indices._gap import gap

CANCER = scale(load_breast_cancer().data)[::3]


def searched(model, X, space=None, **options):
    options = {"optimizer": "random", "n_trials": 10, "random_state": 0} | options
    with collected_warnings() as warnings:
        return STOPS(model, space, **options).fit(X), " ".join(map(str, warnings))


@pytest.mark.parametrize(
    "model", [None, PowerStress(), Sammon(), BoxCoxMDS(), CurvilinearMDS(), LocalMDS()], ids=repr
)
def test_one_cloud_is_not_drawn_as_clumps(model):
    search, _ = searched(model, CANCER)
    assert gap(search.embedding_) <= 0.35
    assert search.comparison_.fidelity["chosen"] >= search.comparison_.fidelity["untuned"]


def test_true_gaps_are_allowed():
    search, _ = searched(None, load_iris().data)
    assert search.best_params_["model"] == "RankMDS"
    assert gap(search.embedding_) > 0.5


def test_exact_weights_are_obeyed_with_a_warning():
    space = {"distance_power": [3.0], "power": [0.5]}
    weights = {"clusteredness": -1e3}
    search, said = searched(PowerStress(), CANCER, space, structures=weights, n_trials=1)
    assert search.best_params_ == {"distance_power": 3, "power": 0.5}
    assert "obeyed as given" in said
    search, said = searched(PowerStress(), CANCER, space, structures=list(weights), n_trials=1)
    assert search.best_params_ == {"distance_power": 1, "power": 1}
    assert "Tuning changed nothing" in said


def test_a_choice_on_the_edge_of_its_range_is_pointed_out():
    options = {"structures": {"inequality": -9.0}, "optimizer": "grid", "n_trials": 3}
    _, said = searched(Sammon(), CANCER, {"power": (1.0, 1.5)}, **options)
    assert "power=1.5 lies at the upper end" in said


def test_a_null_cloud_has_the_spectrum_of_the_matrix():
    def spectrum(pairs):
        centring = np.eye(pairs.n) - 1 / pairs.n
        return np.linalg.eigvalsh(centring @ squareform(pairs.values * pairs.unit) ** 2 @ centring)

    pairs = make_pairs(pdist(CANCER[:40]), 1.0, None)
    drawn = Spectrum.of(pairs).draw(np.random.default_rng(0))
    assert np.allclose(spectrum(drawn), spectrum(pairs), atol=1e-6)
    assert abs(np.corrcoef(drawn.values, pairs.values)[0, 1]) < 0.4


def test_clusters_beat_the_null_and_correlation_alone_does_not():
    def p_value(X):
        search, _ = searched(Sammon(), X, n_trials=2, n_null=19, structures=["clusteredness"])
        return search.null_.p_value["clusteredness"]

    rng = np.random.default_rng(0)
    lines = [rng.normal(size=(40, 1)) + 0.2 * rng.normal(size=(40, 6)) for _ in range(5)]
    assert np.median([p_value(X) for X in lines]) > 0.15
    assert p_value(make_blobs(40, 6, centers=4, cluster_std=0.3, random_state=0)[0]) == 0.05


def test_p_values_on_noise_are_uniform():
    """With four repeats, each of the five ranks should come up in a fifth of the data sets."""
    rng = np.random.default_rng(0)
    tables = [
        searched(Sammon(), rng.normal(size=(20, 4)), n_trials=3, n_null=4, random_state=seed)[0]
        for seed in range(40)
    ]
    p_values = np.array([search.null_.p_value for search in tables])
    assert ((p_values == 0.2).sum(axis=0) <= 15).all()
    # Near ties in separation count against the map, so its p-values are higher on purpose.
    is_exact = tables[0].null_.index != "separation"
    assert np.abs(p_values[:, is_exact].mean(axis=0) - 0.6).max() < 0.14
