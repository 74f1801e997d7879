import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from ordinate._placement.landmark_selection import SELECTIONS, select


def choose(name, points, count, seed=0):
    return select(name, points, lambda row: cdist(points[[row]], points)[0], count, seed)


def test_each_farthest_point_is_the_farthest_from_those_before(features):
    rows, masses = choose("farthest", features, 20)
    for at in range(1, 20):
        assert rows[at] == cdist(features, features[rows[:at]]).min(axis=1).argmax()
    assert_allclose(masses, 900 / 20)


def test_a_representative_is_central_and_weighs_as_much_as_its_cluster():
    rng = np.random.default_rng(0)
    clusters = [rng.normal(centre, 1, (size, 2)) for centre, size in [(0, 50), (40, 9), (90, 21)]]
    rows, masses = choose("representative", np.vstack(clusters), 3)
    central = [cdist(each, [each.mean(axis=0)]).argmin() for each in clusters]
    assert_array_equal(rows, np.add(central, [0, 50, 59]))
    assert_allclose(masses, [50, 9, 21])


def test_a_repeated_object_is_drawn_once_with_the_mass_of_its_copies(features):
    points = np.vstack([features, np.zeros((900, 5))])
    rows, masses = choose("random", points, 200)
    assert (rows >= 900).sum() == 1
    assert masses[-1] == pytest.approx(900, rel=0.15)


@pytest.mark.parametrize("name", SELECTIONS)
def test_with_too_few_distinct_objects_all_are_taken(name, features):
    rows, masses = choose(name, features[[4, 2, 4, 7, 4, 2]], 5)
    assert (rows.tolist(), masses.tolist()) == ([0, 1, 3], [3, 2, 1])


@pytest.mark.parametrize("name", SELECTIONS)
def test_the_seed_decides(name, features):
    first, again, other = (choose(name, features, 30, seed)[0].tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert len(set(first)) == 30
