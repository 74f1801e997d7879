from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LinearRegression

from ordinate import InputError, OrdinateWarning
from ordinate.diagnostics import fit_variables, species_scores

POINTS = np.random.default_rng(0).normal(size=(30, 3)) @ [[3, 1, 0], [0, 1, 0], [0, 1, 1]] + 7
NOISE = np.random.default_rng(1).normal(size=30)


def test_an_arrow_is_a_regression_on_the_axes():
    values = POINTS @ [1, -2, 0.5] + 3 * NOISE
    values[:4] = np.nan
    arrow = fit_variables(POINTS, {"v": values}, dims=(1, 3)).arrows.loc["v"]
    known = POINTS[4:, [0, 2]]
    line = LinearRegression().fit(known, values[4:])
    assert_allclose(arrow[["dim1", "dim3"]], line.coef_ / np.linalg.norm(line.coef_))
    assert arrow["r2"] == pytest.approx(line.score(known, values[4:]))
    assert arrow["n"] == 26


def test_centroids_and_their_share_of_the_variance():
    groups = np.array(["day 10", "day 2", "day 1"])[np.arange(30) % 3]
    result = fit_variables(POINTS, pd.Series(groups, name="g"))
    assert list(result.centroids.loc["g"].index) == ["day 1", "day 2", "day 10"]
    assert_allclose(result.centroids.loc[("g", "day 2")], [*POINTS[1::3].mean(axis=0), 10])
    within = np.mean([POINTS[first::3].var(axis=0).sum() for first in range(3)])
    assert result.factors.loc["g", "r2"] == pytest.approx(1 - within / POINTS.var(axis=0).sum())


@pytest.mark.parametrize("values", [NOISE[:5], np.array(list("aabbb"))])
def test_p_values_approach_those_of_all_permutations(values):
    def fitted(table, count):
        result = fit_variables(POINTS[:5, :2], table, n_permutations=count, random_state=0)
        return result.arrows if len(result.arrows) else result.factors

    every = fitted(np.transpose(list(permutations(values))), 0)["r2"].to_numpy()
    exact = np.mean(every >= every[0] - 1e-12)
    assert fitted(values, 19_999)["p_value"].item() == pytest.approx(exact, abs=0.012)


def test_strata_take_out_what_the_blocks_explain():
    blocks = np.arange(30) % 3
    points, variables = POINTS + 50 * blocks[:, None], {"v": 1.0 * blocks}
    assert fit_variables(points, variables).arrows.loc["v", "p_value"] == 0.001
    assert fit_variables(points, variables, strata=blocks).arrows.loc["v", "p_value"] == 1
    with pytest.raises(InputError, match="a block for every object"):
        fit_variables(points, variables, strata=np.where(blocks, blocks, np.nan))


def test_every_kind_of_column():
    columns = {
        "days": np.arange(30.0),
        "date": pd.date_range("2020-01-01", periods=30, tz="Europe/Paris"),
        "nullable": pd.array([None, *range(29)], "Int64"),
        "boolean": NOISE > 0,
        "code": pd.Categorical(np.arange(30) % 2, [5, 1, 0]),
        "mixed": [1, "a", None] * 10,
        "constant": 1.0,
        "empty": np.nan,
        "names": list(map(str, range(30))),
    }
    with pytest.warns(OrdinateWarning, match="'constant', 'empty', 'names'"):
        result = fit_variables(POINTS, pd.DataFrame(columns), random_state=0)
    assert list(result.arrows.index) == ["days", "date", "nullable"]
    assert_allclose(result.arrows.loc["date"], result.arrows.loc["days"])
    assert result.factors["n"].to_dict() == {"boolean": 30, "code": 30, "mixed": 20}
    assert list(result.centroids.loc["code"].index) == [1, 0]


def test_an_axis_of_zeros_explains_nothing():
    flat = np.column_stack([POINTS[:, 0], np.zeros(30)])
    arrow = fit_variables(flat, NOISE).arrows.iloc[0]
    assert arrow["r2"] == pytest.approx(np.corrcoef(POINTS[:, 0], NOISE)[0, 1] ** 2)
    assert arrow["dim2"] == 0


def test_rows_are_matched_by_id_even_if_one_side_read_them_as_numbers():
    ids = np.arange(100, 130)
    frame, table = pd.DataFrame(POINTS, ids.astype(str)), pd.DataFrame({"v": NOISE}, ids)
    longer = pd.concat([table, pd.DataFrame({"v": [9.0, 8.0]}, [7, 7])])[::-1]
    results = [fit_variables(frame, each, random_state=0).arrows for each in (table, longer)]
    pd.testing.assert_frame_equal(*results)
    with pytest.raises(InputError, match="more than one row for '100'"):
        fit_variables(frame, pd.concat([table, table[:1]]))
    with pytest.raises(InputError, match="None of the ids"):
        fit_variables(frame, table.set_axis(ids + 500))


def test_species_lie_at_weighted_averages():
    points = pd.DataFrame([[0, 0], [4, 0], [0, 8]], list("xyz"))
    counts = pd.DataFrame({"oak": [1, 3, 0], "ash": [0, 0, 2], "elm": 0}, list("xyz"))
    with pytest.warns(OrdinateWarning, match="never occur: 'elm'"):
        scores = species_scores(points, counts[::-1])
    assert scores.T.to_dict("list") == {"oak": [3, 0], "ash": [0, 8]}
    assert_allclose(species_scores(points, sparse.csr_array(counts.iloc[:, :2])), scores)
    with pytest.raises(InputError, match="not negative, unlike those of 'ash'"):
        species_scores(points, counts * [1, -1, 1])


def test_expanded_scores_have_the_weighted_variance_of_the_objects():
    counts = np.random.default_rng(0).poisson(2, (30, 8))
    scores = species_scores(POINTS, counts, expand=True)
    of_species = np.cov(scores.T, aweights=counts.sum(axis=0), ddof=0)
    of_objects = np.cov(POINTS.T, aweights=counts.sum(axis=1), ddof=0)
    assert_allclose(np.diag(of_species), np.diag(of_objects))
