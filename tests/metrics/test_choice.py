"""What `metric="auto"` chooses."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets
from sklearn.decomposition import PCA

from ordinate import MDS, STOPS, ClassicalMDS, InputError, LandmarkMDS, OrdinateWarning

RNG = np.random.default_rng(0)
DIGITS = datasets.load_digits(as_frame=True).frame[:120]


def named(values, prefix="c"):
    return pd.DataFrame(values).add_prefix(prefix)


def counts(n=40, species=30):
    rng = np.random.default_rng(1)
    means = np.geomspace(30, 0.1, species) * rng.gamma(0.5, 2, (n, species))
    return named(rng.poisson(means), "sp")


def ratings():
    return named(np.random.default_rng(2).integers(1, 6, (60, 8)), "q")


CHOICES = {
    "pixels": (DIGITS, "euclidean"),
    "pixels without names": (named(DIGITS.to_numpy()[:, :64], "V"), "euclidean"),
    "components": (named(PCA(5).fit_transform(DIGITS.iloc[:, :64])), "euclidean"),
    "named components": (named(RNG.normal(3, [90, 9, 1], (50, 3)), "PC"), "euclidean"),
    "embeddings": (named(RNG.normal(RNG.normal(size=48), 0.1, (60, 48))), "euclidean"),
    "coordinates": (
        pd.DataFrame(RNG.normal(50, [20, 1], (30, 2)), columns=["lat", "lon"]),
        "euclidean",
    ),
    "spectra": (named(np.outer(RNG.random(30), np.geomspace(1, 200, 40)), "nm"), "euclidean"),
    "ratings": (ratings(), "euclidean"),
    "ratings and a word": (ratings().assign(sex=["f", "m"] * 30), "euclidean"),
    "ratings and age": (ratings().assign(age=RNG.integers(18, 80, 60)), "mixed"),
    "counts": (counts(), "braycurtis"),
    "counts and a site": (counts().assign(site=["bog", "fen"] * 20), "braycurtis"),
    "shares": (counts().div(counts().sum(axis=1), axis=0), "braycurtis"),
    "presences": ((counts() > 3).astype(int), "braycurtis"),
    "flags and income": (
        (counts() > 9).astype(int).assign(pay=RNG.integers(1e4, 9e4, 40)),
        "mixed",
    ),
    "wines": (datasets.load_wine(as_frame=True).frame, "mixed"),
    "words": (pd.DataFrame(RNG.choice(["oak", "elm", "fir"], (30, 4))), "mixed"),
    "names": (["ada lovelace", "alan turing", "grace hopper", "emmy noether"], "levenshtein"),
    "a column of names": (pd.DataFrame({"who": ["ada", "alan", "grace", "emmy"]}), "levenshtein"),
    "sentences": (
        [f"the {a} sat down on the {b}" for a in ("cat", "dog") for b in ("mat", "log")],
        "tfidf",
    ),
    "an array": (counts().to_numpy(), "euclidean"),
    "a table without names": (pd.DataFrame(counts().to_numpy()), "euclidean"),
}


@pytest.mark.parametrize("name", CHOICES)
def test_the_choice(name):
    X, metric = CHOICES[name]
    assert ClassicalMDS(1).fit(X).metric_ == metric


@pytest.mark.parametrize("name", ["pixels", "embeddings", "ratings", "counts"])
@pytest.mark.parametrize("cell", [np.nan, "oops", -9999])
def test_one_bad_cell_does_not_turn_the_choice(name, cell):
    table, metric = CHOICES[name]
    table = table.astype(object)
    table.iloc[3, 3] = cell
    assert ClassicalMDS().fit(table).metric_ == metric


@pytest.mark.parametrize("name", ["pixels", "components", "counts and a site"])
def test_numbers_on_one_scale_are_mapped_as_they_are(name):
    table, metric = CHOICES[name]
    features = table.drop(columns=["target", "site"], errors="ignore")
    fitted, plain = MDS().fit(table), MDS(metric=metric).fit(features.to_numpy())
    np.testing.assert_array_equal(fitted.embedding_, plain.embedding_)
    np.testing.assert_array_equal(fitted.transform(features.iloc[:5, ::-1]), plain.embedding_[:5])


@pytest.mark.parametrize("file", ["inputs/varespec.csv", "data/dune.csv", "data/pyrifos.csv.gz"])
def test_real_communities_get_bray_curtis(shared, file):
    assert ClassicalMDS().fit(pd.read_csv(shared / file, index_col=0)).metric_ == "braycurtis"


def test_labels_do_not_shape_the_map(cases):
    table = pd.read_csv(cases / "tables/labels.csv")
    fitted = MDS().fit(table)
    np.testing.assert_array_equal(fitted.embedding_, MDS().fit(table[[*"abcd"]]).embedding_)
    assert fitted.columns_.loc[["target", "cluster"], "role"].eq("label").all()
    assert fitted.columns_.loc[[*"abcd"], "share"].sum() == pytest.approx(1)


def test_a_named_metric_or_step_is_obeyed():
    wines = datasets.load_wine(as_frame=True).data
    with pytest.warns(OrdinateWarning, match="'proline' holds 100% of the variance"):
        assert MDS(metric="euclidean").fit(wines).columns_["share"]["proline"] > 0.99
    standardised = MDS(prepare="standardize").fit(wines)
    plain = MDS(prepare="standardize").fit(wines.to_numpy())
    np.testing.assert_allclose(standardised.embedding_, plain.embedding_)


def test_an_array_that_one_column_decides_is_named():
    with pytest.warns(OrdinateWarning, match="Column 12 holds"):
        assert MDS().fit(datasets.load_wine().data).metric_ == "euclidean"


def test_blanks_among_counts_are_not_guessed_at():
    blank = counts().replace(0, np.nan).iloc[:, 8:].dropna(how="all")
    with pytest.raises(InputError, match="--missing-as-zero"):
        MDS().fit(blank)
    assert MDS(prepare="missing_as_zero").fit(blank).metric_ == "braycurtis"


def test_a_square_table_with_the_same_names_on_both_sides_holds_dissimilarities():
    values, names = pdist(RNG.normal(size=(6, 2))), [*"abcdef"]
    fitted = MDS().fit(pd.DataFrame(squareform(values), names, names))
    np.testing.assert_allclose(pdist(fitted.embedding_), values, rtol=1e-4)


@pytest.mark.parametrize("read", [pl.read_csv, pl.scan_csv])
def test_polars_gives_the_same_map(cases, read):
    path = cases / "tables/prices.csv"
    fitted = MDS().fit(read(path, try_parse_dates=True))
    np.testing.assert_array_equal(fitted.embedding_, MDS().fit(pd.read_csv(path)).embedding_)
    np.testing.assert_array_equal(fitted.transform(pd.read_csv(path)), fitted.embedding_)


def test_a_sample_is_not_judged_afresh(cases):
    table = pd.read_csv(cases / "tables/units.csv")
    whole = MDS().fit(table).columns_
    search = STOPS(n_trials=3, random_state=0)
    landmarks = LandmarkMDS(search, n_reference=20, random_state=0).fit(table)
    pd.testing.assert_frame_equal(landmarks.estimator_.columns_, whole)
    np.testing.assert_allclose(landmarks.transform(table), landmarks.embedding_)


@pytest.mark.parametrize("name", ["pixels", "counts"])
def test_a_new_row_with_a_gap_is_placed(name):
    table = CHOICES[name][0].astype(float)
    fitted, new = ClassicalMDS().fit(table[5:]), table[:5].copy()
    whole = fitted.transform(new)
    new.iloc[1, 20] = np.nan
    placed = fitted.transform(new)
    np.testing.assert_allclose(placed, whole, atol=0.2 * fitted.embedding_.std())
    np.testing.assert_array_equal(np.delete(placed, 1, axis=0), np.delete(whole, 1, axis=0))


def test_new_blanks_that_may_be_absences_are_not_filled():
    new = counts()[:1].clip(lower=1).assign(sp28=np.nan, sp29=np.nan)
    with pytest.raises(InputError, match="missing value"):
        ClassicalMDS().fit(counts()).transform(new)


@pytest.mark.parametrize(
    "about",
    [
        {"Year": 2020, "area": 5000, "plot": 1, "when": pd.Timestamp("2020-06-01")},
        {"year": range(1980, 2020), "site": np.arange(40) // 4, "depth_m": RNG.random(40)},
    ],
)
def test_where_and_when_are_no_species(about):
    expected = ClassicalMDS(metric="braycurtis").fit_transform(counts())
    np.testing.assert_array_equal(ClassicalMDS().fit_transform(counts().assign(**about)), expected)


@pytest.mark.parametrize(
    ("metric", "prepare"), [("braycurtis", None), ("euclidean", "standardize")]
)
def test_a_count_of_99_is_a_count(metric, prepare):
    table = counts()
    table.loc[3, "sp20"] = 99
    expected = ClassicalMDS(metric=metric, prepare=prepare).fit_transform(table)
    np.testing.assert_array_equal(ClassicalMDS(prepare=prepare).fit_transform(table), expected)


def test_a_rating_of_99_is_a_gap():
    coded, blank = ratings(), ratings().astype(float)
    coded.iloc[3, 3], blank.iloc[3, 3] = 99, np.nan
    np.testing.assert_array_equal(*(ClassicalMDS().fit_transform(X) for X in (coded, blank)))


def test_counts_that_a_step_leaves_euclidean_are_warned_of():
    with pytest.warns(OrdinateWarning, match="add --metric braycurtis"):
        assert ClassicalMDS(prepare="sqrt").fit(counts()).metric_ == "euclidean"


@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.list_(pa.int64()))])
def test_a_column_of_lists_is_named(dtype):
    with pytest.raises(InputError, match="'tags' holds lists"):
        MDS().fit(ratings().assign(tags=pd.Series([[1, 2]] * 60, dtype=dtype)))


def test_rare_counts_are_counts_whatever_their_names():
    table = counts().rename(columns={"sp15": "Lycosid", "sp16": "day", "sp17": "site"})
    assert ClassicalMDS().fit(table).columns_["share"][["Lycosid", "day", "site"]].all()


def test_a_long_frame_is_not_mapped_row_by_row_in_silence():
    rows = pd.DataFrame({"core": np.arange(40) // 4, "species": list("abcd") * 10})
    rows["count"] = np.random.default_rng(0).poisson(9, 40)
    with pytest.warns(UserWarning, match="pivot_table.'count', 'core', 'species'"):
        MDS().fit(rows)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*long table")
        MDS(metric="mixed").fit(rows)
        MDS().fit(rows.assign(core=np.arange(40) // 20))
