"""Which way a map faces: like its start, and alike for every seed."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from zoo import cloud

from ordinate import MDS, LandmarkMDS, RankMDS, Unfolding

TURN = np.array([[0.6, 0.8], [0.8, -0.6]])  # It mirrors, too.
CORNERS = 4 * np.array([[1, 0, 0], [-0.5, 0.87, 0], [-0.5, -0.87, 0]])
ROUND = np.random.default_rng(0).normal(size=(240, 3)) * [1, 1, 0.3] + CORNERS.repeat(80, axis=0)


def move(a, b):
    return np.median(np.linalg.norm(a - b, axis=1)) / a.var(axis=0).sum() ** 0.5


@pytest.mark.parametrize("model", [MDS(), MDS(level="ordinal"), RankMDS()], ids=repr)
def test_a_start_keeps_its_orientation(model):
    start, placed = model.fit_transform(cloud(60)) @ TURN, model.transform(cloud(9, seed=1)) @ TURN
    assert move(start, model.set_params(init=start).fit_transform(cloud(60))) < 0.02
    assert move(placed, model.transform(cloud(9, seed=1))) < 0.02


def test_so_does_that_of_an_unfolding():
    table = cdist(cloud(30), cloud(8, seed=1))
    first = Unfolding().fit(table)
    again = Unfolding(init=np.vstack([first.embedding_, first.item_embedding_]) @ TURN).fit(table)
    assert move(first.embedding_ @ TURN, again.embedding_) < 0.02
    assert move(first.item_embedding_ @ TURN, again.item_embedding_) < 0.02


@pytest.mark.parametrize(
    "mapper",
    [MDS(init="random"), RankMDS(solver="sampled"), LandmarkMDS(MDS(), n_reference=100)],
    ids=repr,
)
def test_seeds_face_one_way_even_where_no_axis_is_longest(mapper):
    first, *others = (mapper.set_params(random_state=k).fit_transform(ROUND) for k in range(4))
    assert max(move(first, other) for other in others) < 0.2


@pytest.mark.parametrize("model", [MDS(), RankMDS()], ids=repr)
def test_fixed_objects_go_with_sampled_pairs(model):
    whole = model.fit_transform(ROUND) @ TURN + 5
    fixed = np.where(np.arange(240)[:, None] % 3, whole, np.nan)
    points = model.set_params(solver="sampled").fit_transform(ROUND, fixed=fixed)
    assert model.solver_ == "sampled"
    assert np.array_equal(points[1::3], whole[1::3])
    assert move(whole[::3], points[::3]) < 0.05
