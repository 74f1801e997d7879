import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from ordinate import MDS, ClassicalMDS, InputError, LandmarkMDS, RankMDS, Unfolding, load
from ordinate.diagnostics import regions


def blobs(n=120, groups=3, width=6, gap=8, seed=0):
    truth, points = np.arange(n) % groups, np.random.default_rng(seed).normal(size=(n, width))
    points[np.arange(n), truth] += gap
    return pd.DataFrame(points).add_prefix("v"), truth


def noise(n, rng):
    return pd.DataFrame(
        {
            "noise_a": rng.normal(size=n),
            "noise_b": 100 * rng.lognormal(size=n),
            "noise_c": rng.choice(["red", "green", "blue"], n),
            "noise_d": rng.choice(["yes", "no"], n),
        }
    )


def names_by_group(found, truth):
    assert adjusted_rand_score(truth, found.labels) > 0.95
    return found.names.groupby(truth).agg(lambda names: names.mode()[0]).tolist()


@pytest.fixture(scope="module")
def planted():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [150, 60, 30])
    table = noise(len(truth), rng)
    table["height"] = rng.normal(170, 3, len(truth)) + 30 * (truth == 0)
    days = rng.normal(0, 10, len(truth)).round() - 200 * (truth == 1)
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    table["plan"] = np.where(truth == 2, "Gold", "Plain")
    table.loc[::17, "height"] = np.nan
    return table, truth, RankMDS().fit(table)


def test_each_name_holds_the_planted_trait_and_no_noise(planted):
    _, truth, fitted = planted
    found = regions(fitted)
    names = names_by_group(found, truth)
    for name, trait in zip(names, ["high height", "early joined", "plan Gold"], strict=True):
        assert trait in name
    assert not found.traits["column"].str.startswith("noise").any()
    assert found.table["size"].tolist() == np.bincount(found.labels[found.labels >= 0]).tolist()


def test_sizes_are_in_the_units_of_the_table(planted, tmp_path):
    table, _, fitted = planted
    fitted.save(tmp_path / "map.ordinate")
    found = regions(load(tmp_path / "map.ordinate"))
    traits, is_in = found.traits.set_index(["region", "trait"]), found.labels == 0
    expected = table["height"][is_in].mean(), table["height"][~is_in].mean()
    assert tuple(traits.loc[(0, "high height"), ["inside", "outside"]]) == pytest.approx(expected)
    assert "plan Gold (100% against" in found.table["traits"][2]
    assert "early joined (2019-06-" in found.table["traits"][1]


@pytest.mark.parametrize(("n", "width"), [(30, 3), (300, 2), (300, 10), (150, 200)])
@pytest.mark.parametrize("draw", ["normal", "uniform", "lognormal"])
def test_a_cloud_has_no_regions(n, width, draw):
    found = regions(RankMDS().fit(getattr(np.random.default_rng(1), draw)(size=(n, width))))
    assert (found.labels == -1).all()
    assert found.table.empty
    assert "no regions" in str(found)


def test_a_gradient_that_bends_into_a_horseshoe_has_no_regions():
    sites, optima = np.linspace(0, 1, 200)[:, None], np.linspace(0, 1, 30)
    counts = np.random.default_rng(0).poisson(20 * np.exp(-np.square((sites - optima) / 0.2)))
    assert regions(MDS(metric="braycurtis").fit(counts)).table.empty


def test_slices_by_an_unrelated_column_are_no_regions():
    found = regions(RankMDS().fit(noise(300, np.random.default_rng(0))))
    assert found.table.empty
    assert "noise_c and noise_d" in found.summary


def test_clumps_that_only_the_map_has_are_no_regions():
    fitted = MDS().fit(np.random.default_rng(0).normal(size=(200, 5)))
    fitted.embedding_ = fitted.embedding_ + 20 * (fitted.embedding_ > 0)
    assert regions(fitted).table.empty


def test_a_map_without_groups_says_what_runs_along_it():
    rng = np.random.default_rng(0)
    table, depth = pd.DataFrame(rng.normal(size=(200, 12))).add_prefix("noise"), rng.random(200)
    table["depth"], table["light"] = 9 * depth, rng.normal(-8 * depth, 0.5)
    found = regions(fitted := MDS(1, metric="euclidean").fit(table))
    assert found.table.empty
    assert set(found.along["column"]) == {"depth", "light"}
    top = found.along.set_index("column")["dim1"]
    assert top["depth"] * fitted.embedding_[depth.argmax(), 0] > 0 > top["depth"] * top["light"]
    assert "depth and light" in found.summary


def test_a_group_between_others_is_medium():
    truth = np.arange(90) % 3
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["x", "y"])
    found = regions(MDS().fit(table.assign(x=table["x"] + 12 * truth)))
    assert names_by_group(found, truth) == ["low x", "medium x", "high x"]


@pytest.mark.parametrize("is_sparse", [False, True])
def test_abundances_are_named_by_species_that_are_there(is_sparse):
    truth, rng = np.arange(60) % 3, np.random.default_rng(0)
    counts = rng.poisson(np.where(np.arange(12) // 3 == truth[:, None], 20, 0.3))
    X = sparse.csr_array(counts) if is_sparse else pd.DataFrame(counts).add_prefix("column ")
    names = names_by_group(regions(MDS(metric="braycurtis").fit(X)), truth)
    for k, name in enumerate(names):
        assert set(name.split(", ")) == {f"column {3 * k + j}" for j in range(3)}


@pytest.fixture(scope="module")
def texts():
    topics = ["goal match striker league", "oven flour butter dough", "orbit rocket comet planet"]
    rng, truth = np.random.default_rng(0), np.arange(120) % 3
    filler = [f"filler{k}" for k in range(15)]
    words = [[*rng.permutation(topics[k].split())[:3], *rng.choice(filler, 2)] for k in truth]
    return [" ".join(each) for each in words], truth, topics


@pytest.mark.parametrize("as_table", [False, True])
def test_texts_are_named_by_their_words(texts, as_table):
    sentences, truth, topics = texts
    fitted = MDS().fit(X := pd.DataFrame({"text": sentences}) if as_table else sentences)
    for found in regions(fitted), regions(fitted, X):
        for name, topic in zip(names_by_group(found, truth), topics, strict=True):
            assert set(name.split(", ")) <= set(topic.split())
    first, has = found.traits.iloc[0], pd.Series(sentences).str.contains(found.traits["trait"][0])
    assert first["inside"] == pytest.approx(has[found.labels == 0].mean())


def test_embeddings_are_named_by_an_id_or_by_what_is_known_about_them(texts):
    sentences, truth, topics = texts
    ids = [f"doc{k}" for k in range(120)]
    fitted = MDS().fit(pd.DataFrame(blobs()[0].to_numpy(), ids))
    assert regions(fitted).table["name"].str.fullmatch(r"around doc\d+").all()
    found = regions(fitted, about=pd.Series(sentences, ids)[::-1])
    assert set(names_by_group(found, truth)[1].split(", ")) <= set(topics[1].split())


@pytest.mark.parametrize("n", [60, 240])
def test_a_matrix_is_named_by_its_most_central_objects(n):
    table, truth = blobs(n)
    ids = [f"s{k}" for k in range(n)]
    matrix = pd.DataFrame(squareform(pdist(table)), ids, ids)
    found = regions(fitted := MDS().fit(matrix), matrix)
    central = [matrix.iloc[k::3, k::3].sum().idxmin() for k in range(3)]
    assert names_by_group(found, truth) == [f"around {each}" for each in central]
    if n > 200:
        with pytest.warns(UserWarning, match="Pass them as X"):
            assert regions(fitted).labels.equals(found.labels)
    else:
        assert regions(fitted).table.equals(found.table)


@pytest.mark.parametrize("form", ["condensed", "gaps", "listed"])
def test_other_forms_of_matrix(form):
    table, truth = blobs(60)
    X = pdist(table)
    is_lost = np.random.default_rng(0).random(len(X)) < 0.3
    if form != "condensed":
        X = squareform(np.where(is_lost, np.nan if form == "gaps" else 0, X))
    X = sparse.csr_array(X) if form == "listed" else X
    assert len(names_by_group(regions(MDS(metric="precomputed").fit(X), X), truth)) == 3


def test_strings_are_named_by_the_most_central():
    stems = ["johnson", "whitaker", "abu-malik"]
    names = [stem[:k] + "x" + stem[k + 1 :] for stem in stems for k in range(7)] + stems
    assert set(regions(MDS().fit(names)).table["name"]) == {f"around {stem}" for stem in stems}


def test_units_before_preparation_come_from_x():
    table = 100 * blobs()[0]
    found = regions(MDS(prepare="standardize").fit(table.iloc[:, :3]), table.iloc[:, :3])
    assert found.traits.groupby("region")["inside"].first().between(700, 900).all()


def test_gower_reads_its_own_columns(planted):
    table, truth, _ = planted
    found = regions(MDS(metric="gower").fit(table[["height", "plan"]].dropna()))
    assert "plan Gold" in found.names[truth[table["height"].notna()] == 2].mode()[0]


def test_other_data_are_refused(planted):
    table, _, fitted = planted
    with pytest.raises(InputError, match="not what the map was fitted on"):
        regions(fitted, table[::-1])
    with pytest.raises(InputError, match="X has 10 objects"):
        regions(fitted, table[:10])
    with pytest.raises(InputError, match="fitted model"):
        regions(fitted.embedding_)


@pytest.mark.parametrize("n", [3, 7, 8])
def test_a_few_objects_have_no_regions(n):
    assert regions(MDS().fit(np.random.default_rng(0).normal(size=(n, 3)))).table.empty


def test_an_unfolding_has_regions_of_people():
    table, truth = blobs(45, gap=-15)
    assert adjusted_rand_score(truth, regions(Unfolding().fit(table + 20)).labels) > 0.8


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("row", "factor"), [(3, 100), (5, 1000), (3, 10_000)])
def test_a_wild_object_is_in_no_region_and_in_no_mean(row, factor):
    table, truth = blobs()
    table.iloc[row] *= factor
    found = regions(MDS(metric="euclidean").fit(table))
    assert found.labels[row] == -1
    assert adjusted_rand_score(np.delete(truth, row), found.labels.drop(row)) == 1
    assert found.traits[["inside", "outside"]].abs().max(axis=None) < 9


def test_a_costly_metric_is_asked_for_no_more_pairs_than_in_the_fit():
    calls = []

    def metric(a, b):
        calls.append(1)
        return np.abs(a - b).sum()

    table, truth = blobs(600)
    fitted = LandmarkMDS(MDS(metric=metric), n_reference=100, n_landmarks=10).fit(table.to_numpy())
    in_fit = len(calls)
    assert adjusted_rand_score(truth, regions(fitted).labels) > 0.95
    assert len(calls) <= 2 * in_fit


@pytest.mark.parametrize("n", [4000, 4001, 9000])
def test_groups_of_groups_get_levels_on_either_side_of_the_sample(n):
    truth, rng = np.arange(n) % 9, np.random.default_rng(0)
    corners = np.array([(0, 0), (1, 0), (0.5, 0.9)])
    points = 60 * corners[truth // 3] + 10 * corners[truth % 3] + rng.normal(size=(n, 2))
    fitted = LandmarkMDS(ClassicalMDS(), n_reference=200, n_landmarks=20).fit(points)
    coarse, fine = regions(fitted).levels
    assert adjusted_rand_score(truth, fine.labels) > 0.99
    assert adjusted_rand_score(truth // 3, coarse.labels) > 0.99
    assert fine.table["name"].is_unique


def test_the_digits():
    pixels, digits = (each[:900] for each in load_digits(return_X_y=True))
    found = regions(RankMDS().fit(pixels), about=pd.Series(digits, name="label"))
    assert len({name.split(",")[0] for name in found.table["name"] if "label" in name}) >= 7
    assert adjusted_rand_score(digits, found.labels) > 0.6


def test_the_penguins(shared):
    table = pd.read_csv(shared / "data/tables/penguins.csv.gz")
    found = regions(RankMDS().fit(table))
    assert pd.crosstab(found.labels, table["LABEL"]).max(axis=1).sum() > 0.9 * len(table)
    gentoo = found.traits[
        found.traits["region"].isin(found.labels[table["LABEL"] == "c_Gentoo"].mode())
    ]
    assert {"island Biscoe", "high flipper_length_mm"} <= set(gentoo["trait"])
