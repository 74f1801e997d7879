"""A code for "missing" among the points of a square must not scramble the rest in silence."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from ordinate import MDS, STOPS, OrdinateWarning, RankMDS


def square(n, n_bad, code=999999):
    points = np.random.default_rng(0).random((n, 2))
    points[:n_bad, 0] += code
    return points


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize(("n_bad", "code"), [(1, 999999), (1100, 10_000)])
def test_a_sampled_rank_map_keeps_the_square(n_bad, code):
    points = square(2200, n_bad, code)
    found = RankMDS(solver="sampled").fit_transform(points)
    assert spearmanr(pdist(points[-500:]), pdist(found[-500:]))[0] > 0.95


def test_the_default_search_shows_the_square_and_names_the_outlier():
    with pytest.warns(OrdinateWarning, match="'0' is an outlier"):
        search = STOPS(n_trials=4, random_state=0).fit(square(200, 1))
    assert search.comparison_.fidelity["chosen"] > 0.8


def test_an_ordinal_map_of_many_such_rows_warns():
    with pytest.warns(OrdinateWarning, match="code for 'missing'"):
        MDS(level="ordinal").fit(square(500, 60))


def test_differences_that_round_off_has_lost_are_reported():
    with pytest.warns(OrdinateWarning, match="'0', .* lost in its round-off"):
        MDS().fit(square(100, 1, 1e12))
