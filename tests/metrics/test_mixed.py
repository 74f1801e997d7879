"""The mixed metric: its formula, what it must not depend on, and its gaps."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from ordinate import MDS, STOPS, ClassicalMDS, LandmarkMDS, OrdinateWarning, RankMDS, load


def people(n, seed=0):
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=n)
    table = pd.DataFrame(
        {
            "income": np.exp(rng.normal(10 + kind / 2, 0.4)).round(),
            "age": rng.normal(30 + 12 * kind, 6).round(),
            "visits": rng.poisson(1 + 3 * (kind == 1)).astype(float),
            "town": np.array(["ely", "rye", "wye"])[(kind + (rng.random(n) < 0.2)) % 3],
            "pet": rng.choice(["cat", "dog"], n),
        }
    )
    return table.mask(rng.random(table.shape) < 0.04)


def dissimilarities(fitted, new):
    values, places = fitted.kneighbors(new, len(fitted.embedding_))
    return np.take_along_axis(values, np.argsort(places), 1)


def among(table, **params):
    return dissimilarities(ClassicalMDS(metric="mixed", **params).fit(table), table)


def accuracy(points, labels):
    return cross_val_score(KNeighborsClassifier(10), points, labels, cv=3).mean()


def test_the_formula():
    table = people(50).dropna()[["income", "age"]]
    tamed = np.arcsinh((table - table.median()) / table.std(ddof=0))
    z = (tamed / tamed.std(ddof=0)).to_numpy()
    np.testing.assert_allclose(among(table), np.abs(z[:, None] - z).sum(axis=2), atol=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.assign(income=table["income"] / 1000, age=table["age"] * 365.25),
        lambda table: table.assign(age=table["age"] * 1e-200, visits=table["visits"] * 1.8 + 32),
        lambda table: table.rename(columns=str.upper),
        lambda table: table.iloc[:, ::-1],
        lambda table: table.sample(frac=1, random_state=0),
    ],
)
def test_units_case_and_order_do_not_change_the_map(change):
    table = people(120)
    first, second = (
        RankMDS(random_state=0).fit(each).to_frame() for each in (table, change(table))
    )
    np.testing.assert_allclose(second.sort_index(), first, atol=1e-3 * first.std().max())


def test_a_wild_value_does_not_set_the_scale():
    table = people(200).dropna()
    spoiled = table.copy()
    spoiled.iloc[0, 0] = 3e9
    np.testing.assert_allclose(among(spoiled)[1:, 1:], among(table)[1:, 1:], atol=0.1)


def test_objects_with_gaps_do_not_gather():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 6)) * 10.0 ** np.arange(6), columns=[*"abcdef"])
    has_gaps = np.arange(400) % 4 == 0
    table.loc[has_gaps, [*"def"]] = np.nan
    nearest = np.argsort(among(table)[has_gaps], axis=1)[:, 1:11]
    assert has_gaps[nearest].mean() == pytest.approx(0.25, abs=0.06)
    points = RankMDS(random_state=0).fit_transform(table)
    in_map = np.argsort(np.linalg.norm(points[has_gaps, None] - points, axis=2), axis=1)[:, 1:11]
    assert has_gaps[in_map].mean() < 0.35


def test_a_row_of_gaps_is_named():
    table = people(40)
    table.iloc[7] = np.nan
    with pytest.warns(OrdinateWarning, match="'7' has no value"):
        assert np.isfinite(MDS().fit_transform(table)).all()


def test_a_new_group_differs_from_all_known_ones():
    table = people(80).dropna()
    fitted, row = MDS().fit(table), table[:1]
    known = [dissimilarities(fitted, row.assign(town=town)) for town in ("ely", "rye", "wye")]
    np.testing.assert_array_equal(
        dissimilarities(fitted, row.assign(town="hay")), np.max(known, axis=0)
    )


def test_a_group_that_goes_with_nothing_counts_for_less():
    shares = MDS().fit(people(300)).columns_["share"]
    assert shares["pet"] < 0.4 * shares["town"]


def test_text_counts_where_there_is_little_else(cases):
    texts = (cases / "tables/sentences.txt").read_text().splitlines()
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"note": texts, "stars": rng.integers(1, 6, 60)})
    assert accuracy(MDS().fit_transform(table), np.arange(60) % 3) > 0.9
    wide = table.assign(price=rng.gamma(2, 30, 60), age=rng.integers(18, 80, 60))
    assert MDS().fit(wide).columns_["share"]["note"] == 0
    assert MDS(metric_params={"roles": {"note": "text"}}).fit(wide).columns_["share"]["note"] > 0.3


def test_a_saved_map_reads_new_objects_as_it_read_its_own(cases, tmp_path):
    table = pd.read_csv(cases / "tables/prices.csv")
    fitted = MDS().fit(table[:50])
    fitted.save(tmp_path / "map")
    loaded = load(tmp_path / "map")
    pd.testing.assert_frame_equal(loaded.columns_, fitted.columns_)
    one_by_one = np.vstack([loaded.transform(table[k : k + 1]) for k in range(45, 60)])
    np.testing.assert_array_equal(one_by_one, fitted.transform(table[45:]))


def test_the_index_finds_the_nearest_of_many():
    table = people(13_000).dropna()
    fitted = LandmarkMDS(MDS(), n_reference=100, random_state=0).fit(table)
    new = people(50, seed=1).dropna()
    true = np.sort(dissimilarities(fitted, new), axis=1)[:, 9:10]
    assert (fitted.kneighbors(new)[0] <= true).mean() > 0.9


def test_the_segments_lie_apart(cases):
    table = pd.read_csv(cases / "tables/units.csv")
    segments = table.pop("segment")
    assert accuracy(STOPS(random_state=0).fit_transform(table), segments) > 0.95


def test_the_first_axis_follows_the_answers(cases):
    points = MDS().fit_transform(pd.read_csv(cases / "tables/survey_words.csv"))
    assert abs(np.corrcoef(points[:, 0], np.arange(60))[0, 1]) > 0.9
