"""Places on the globe, in degrees or radians and in either order."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import haversine_distances

import ordinate
from ordinate import MDS, STOPS, ClassicalMDS, InputError, LandmarkMDS, OrdinateWarning

# Oslo, Stockholm, Rome, Lisbon, Athens and Dublin.
CITIES = np.c_[[59.91, 59.33, 41.9, 38.72, 37.98, 53.35], [10.75, 18.07, 12.5, -9.14, 23.73, -6.26]]
TOKYO = [35.68, 139.69]
RADIUS = 6371.0088


def fitted(X, **params):
    return ClassicalMDS(metric="haversine", metric_params=params).fit(X)


def distances(model, X):
    return model.kneighbors(X, len(model.embedding_))[0]


def angles(new, old):
    return np.sort(haversine_distances(np.radians(new), np.radians(old)))


@pytest.mark.parametrize(
    "names",
    [
        ("latitude", "longitude"),
        ("LAT", "LONG"),
        ("pickup_lat", "pickup_lng"),
        ("decimalLatitude", "decimalLongitude"),
        ("Lat. (°N)", "Lon. (°E)"),
        ("latitud", "longitud"),
        ("lat", "east"),
        ("Y", "X"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_named_columns_are_degrees_in_either_order(names, step):
    table = pd.DataFrame(CITIES, columns=names).iloc[:, ::step]
    found = distances(fitted(table), table.iloc[:, ::-1])
    assert found[0, 1] == pytest.approx(416, abs=1)
    assert_allclose(found, RADIUS * angles(CITIES, CITIES))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_values_that_cannot_be_radians_are_degrees(container):
    world = np.vstack([CITIES, TOKYO])
    for given, places in (CITIES, CITIES), (world[:, ::-1], world), (world % [360, 360], world):
        found = distances(fitted(container(given)), container(given))
        assert_allclose(found, RADIUS * angles(places, places), atol=1e-8)


@pytest.mark.parametrize(
    ("names", "params"),
    [(None, {}), (["lat_rad", "lon_rad"], {}), (["lat", "lon"], {"angles": "radians"})],
)
def test_radians_give_the_angles_of_scikit_learn(names, params):
    table = pd.DataFrame(np.radians(CITIES), columns=names)
    assert_allclose(distances(fitted(table, **params), table), angles(CITIES, CITIES))


def test_named_columns_that_may_be_radians_are_degrees_with_a_warning():
    table = pd.DataFrame(CITIES / 50, columns=["lat", "lon"])
    with pytest.warns(OrdinateWarning, match="angles=radians"):
        model = fitted(table)
    assert_allclose(distances(model, table), RADIUS * angles(table, table))


@pytest.mark.parametrize(
    "wrap", [lambda model: model, LandmarkMDS, lambda model: STOPS(model, n_trials=2)]
)
def test_new_places_are_read_as_the_old_ones_were(wrap, tmp_path):
    places = np.random.default_rng(0).uniform(-40, 40, (30, 2))
    wrap(MDS(metric="haversine")).fit(places).save(tmp_path / "map")
    opened, small = ordinate.load(tmp_path / "map"), np.array([[0.5, 1.0]])
    named = pd.DataFrame(small[:, ::-1], columns=["lon", "lat"])
    for new in small, named:
        assert_allclose(opened.kneighbors(new, 30)[0], RADIUS * angles(small, places))


def test_what_is_no_place_is_refused():
    with pytest.raises(InputError, match=r"off the globe.*reads radians"):
        fitted(np.radians(CITIES)).transform(CITIES)
    with pytest.raises(InputError, match="off the globe in column 'lat'"):
        fitted(pd.DataFrame([*CITIES, TOKYO[::-1]], columns=["lat", "lon"]))
    with pytest.raises(InputError, match="off the globe"):
        fitted(CITIES * 1e5)
    with pytest.raises(InputError, match="two columns"):
        fitted(np.c_[CITIES, CITIES])
    with pytest.raises(InputError, match="'degrees'"):
        fitted(CITIES, angles="turns")
