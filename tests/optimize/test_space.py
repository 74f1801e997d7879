import math

import numpy as np
import pytest

from ordinate import InputError
from ordinate._optimize import Space, make_optimizer


def values_at(entry, unit):
    space = Space({"v": entry})
    return [space.params(point)["v"] for point in space.to_points(np.array(unit)[:, None])]


@pytest.mark.parametrize(
    ("entry", "size"),
    [
        ((0, 1.0), math.inf),
        ((2, 9), 8),
        ((np.int64(2), np.int64(9), "log"), 8),
        ((0.5, 0.5), 1),
        ([3, 1, 3.0], 2),
        ([1, True, None, "1"], 4),
        (range(5), 5),
        (np.linspace(0, 1, 3), 3),
        ([np.eye(2), np.eye(2), np.eye(3)], 2),
    ],
)
def test_size(entry, size):
    assert Space({"v": entry}).size == size


def test_bounds_are_reached_exactly():
    assert values_at((0.1, 0.7, "log"), [-1, 0, 1, 2]) == [0.1, 0.1, 0.7, 0.7]


def test_a_log_scale_has_the_geometric_mean_in_the_middle():
    assert values_at((0.01, 100.0, "log"), [0.5, 0.75]) == pytest.approx([1, 10])


@pytest.mark.parametrize("entry", [(1, 4), [4, 2, 3, 1]])
def test_whole_numbers_and_choices_get_equal_shares(entry):
    assert values_at(entry, (np.arange(8) + 0.5) / 8) == [1, 1, 2, 2, 3, 3, 4, 4]


def test_contains():
    space = Space({"k": (1, 4), "flag": [0, 1]})
    assert space.contains({"k": 4.0, "flag": 1, "other": "ignored"})
    for k in (0, 2.5, None, "2", True, math.nan):
        assert not space.contains({"k": k, "flag": 1})
    assert not space.contains({"k": 2, "flag": True})
    assert not space.contains({"k": 2})


def test_unordered_choices_are_equally_far_apart():
    space = Space({"v": ["a", "b", "c"]})
    a, b, c = space.features(space.grid(3))
    assert math.dist(a, b) == math.dist(b, c) == math.dist(a, c) > 0


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, "at least one"),
        ([("v", (0, 1))], "must be a dict"),
        ({"v": 3}, "'v' must be a tuple"),
        ({"v": ("a", "b")}, "or a list of choices"),
        ({"v": (0, 1, 2)}, "or a list of choices"),
        ({"v": []}, "empty"),
        ({"v": (2, 1)}, "upper bound of 'v'"),
        ({"v": (0, math.inf)}, "upper bound of 'v'"),
        ({"v": (math.nan, 1)}, "lower bound of 'v'"),
        ({"v": (0, 1.0, "log")}, "log scale must be a number above 0"),
        ({"v": (0, 2**60)}, "whole numbers of 'v'"),
    ],
)
def test_a_bad_space_is_explained(mapping, message):
    with pytest.raises(InputError, match=message):
        Space(mapping)


def test_the_grid_is_the_finest_that_fits_the_budget():
    optimizer = make_optimizer("grid", Space({"x": (0.0, 1.0), "k": (1, 9)}), n_trials=9, seed=0)
    tried = {tuple(params.values()) for params in optimizer.ask(9)}
    assert tried == {(x, k) for x in (0, 0.5, 1) for k in (1, 5, 9)}
