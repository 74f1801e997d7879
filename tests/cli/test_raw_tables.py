"""Raw tables and sentences, with no option to say how they are measured."""

import html
import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

from ordinate import MDS, STOPS, InputError, LandmarkMDS, Unfolding, diagnostics, io, load

CSV = ["units.csv", "labels.csv", "survey_words.csv", "codes.csv", "prices.csv"]


@pytest.fixture(autouse=True)
def tables(cases, tmp_path):
    shutil.copytree(cases / "tables", tmp_path, dirs_exist_ok=True)


def fitted(run, line):
    """The coordinates, the saved map, and what was said."""
    result = run(f"fit {line} --save m.ordinate")
    return result.table, load("m.ordinate"), result.err


def agreement(points, labels):
    """How often an object's nearest neighbour has its label."""
    gaps = cdist(points, points) + np.diag([np.inf] * len(points))
    return np.mean(np.asarray(labels)[gaps.argmin(axis=1)] == np.asarray(labels))


def test_units_do_not_decide_the_map(run):
    points, model, said = fitted(run, "units.csv --color segment")
    assert agreement(points, pd.read_csv("units.csv")["segment"]) > 0.95
    assert model.columns_.loc["segment", "role"] == "label"
    assert "The metric is mixed, since" in said
    assert "'income' 25%" in said
    assert "'segment' (label)" in said


def test_labels_do_not_shape_the_map(run):
    points, _, said = fitted(run, "labels.csv")
    alone = MDS().fit_transform(pd.read_csv("labels.csv")[list("abcd")].to_numpy())
    np.testing.assert_allclose(pdist(points), pdist(alone), atol=1e-5)
    assert "Set aside: 'target', 'cluster' (named like a label)." in said


def test_a_survey_in_words_is_ordered(run):
    points, model, _ = fitted(run, "survey_words.csv")
    assert list(points.index) == list(map(str, pd.read_csv("survey_words.csv")["RespondentID"]))
    assert set(model.columns_["role"].drop("RespondentID")) == {"ordered"}
    assert abs(spearmanr(points["dim1"], range(60))[0]) > 0.9


def test_codes_are_no_quantities(run):
    points, model, _ = fitted(run, "codes.csv")
    roles = {"ticket": "id", "fare": "quantity", "age": "quantity", "postcode": "group"}
    assert roles.items() <= model.columns_["role"].to_dict().items()
    has_gap = pd.read_csv("codes.csv")["age"].isna().to_numpy()
    assert pdist(points[has_gap]).mean() > 0.7 * pdist(points).mean()


def test_prices_percentages_and_dates_are_quantities(run):
    table = pd.read_csv("prices.csv")
    assert table["profit"].str.contains("(", regex=False).any()
    for name in "price", "profit", "margin":
        plain = table[name].str.replace(r"[$,%) ]", "", regex=True).replace("-", "0")
        table[name] = plain.str.replace("(", "-").astype(float)
    table["sold"] = (pd.to_datetime(table["sold"]) - pd.Timestamp(0)).dt.days
    expected = MDS(metric="mixed").fit_transform(table)
    np.testing.assert_allclose(pdist(run("fit prices.csv").table), pdist(expected), atol=1e-4)


def test_a_question_mark_is_a_gap(run):
    expected = MDS(metric="mixed").fit_transform(
        pd.read_csv("gaps.data", header=None, na_values="?")
    )
    np.testing.assert_allclose(pdist(run("fit gaps.data").table), pdist(expected), atol=1e-5)


def test_sentences_gather_by_topic(run):
    points, model, _ = fitted(run, "sentences.txt")
    assert model.metric_ == "tfidf"
    assert agreement(points, np.arange(60) % 3) > 0.95


def test_sentences_in_a_table_are_its_content_and_not_its_ids(run):
    lines = Path("sentences.txt").read_text().splitlines()
    pd.DataFrame({"review": lines, "topic": np.arange(60) % 3}).to_csv("t.csv", index=False)
    points, model, _ = fitted(run, "t.csv --color topic")
    assert (model.metric_, points.index[0]) == ("tfidf", "1")
    for source in "t.csv", "sentences.txt":
        np.testing.assert_allclose(run(f"place m.ordinate {source}").table, points, atol=1e-5)


@pytest.mark.parametrize("name", CSV)
def test_a_command_a_file_and_a_frame_give_one_map(run, name):
    points, model, _ = fitted(run, name)
    for data in io.read(name), pd.read_csv(name):
        own = MDS().fit(data)
        pd.testing.assert_series_equal(own.columns_["role"], model.columns_["role"])
        np.testing.assert_allclose(own.embedding_, points, atol=1e-5)


@pytest.mark.parametrize("name", [*CSV, "gaps.data", "sentences.txt"])
def test_the_same_file_is_placed_where_it_was_mapped(run, name):
    points, _, _ = fitted(run, name)
    placed = run(f"place m.ordinate {name} --neighbors 1").table
    np.testing.assert_allclose(placed[["dim1", "dim2"]], points, atol=1e-5)
    np.testing.assert_allclose(placed["dissimilarity1"], 0, atol=1e-5)


def test_new_objects_need_only_the_columns_that_shaped_the_map(run):
    points, _, _ = fitted(run, "codes.csv")
    table = pd.read_csv("codes.csv")
    table[["postcode", "deck", "age", "fare"]][:1].to_csv("one.csv", index=False)
    table[:3].to_csv("bare.csv", index=False, header=False)
    table.drop(columns="deck").to_csv("short.csv", index=False)
    np.testing.assert_allclose(run("place m.ordinate one.csv").table, points[:1], atol=1e-5)
    np.testing.assert_allclose(
        run("place m.ordinate bare.csv --no-header").table, points[:3], atol=1e-5
    )
    assert "no column for 1 feature of the map: 'deck'" in run("place m.ordinate short.csv").err


def test_a_stray_word_is_a_gap_unless_a_metric_is_named(run):
    table = pd.read_csv("units.csv").astype({"visits": object})
    table.loc[7, "visits"] = None
    table.to_csv("gap.csv", index=False)
    text = table.map(lambda x: str(x).replace(".", ","))
    text.loc[7, "visits"] = "refused"
    text.to_csv("stray.csv", index=False, sep=";")
    result = run("fit stray.csv")
    pd.testing.assert_frame_equal(result.table, run("fit gap.csv").table)
    assert "in 'visits', 'refused' taken for a gap" in result.err
    message = "stray.csv: Line 9, column 'visits' holds 'refused'"
    assert message in run("fit stray.csv --metric euclidean").err
    for model in MDS(metric="cosine"), Unfolding():
        with pytest.raises(InputError, match=message):
            model.fit(io.read("stray.csv"))


def test_the_numbers_of_a_file_do_not_lack_its_prices(run):
    assert list(io.read("prices.csv").data) == ["price", "profit", "margin", "units"]


def test_roles_and_importance_overrule(run):
    _, model, _ = fitted(run, "labels.csv --role cluster=group --role a=ignored --importance b=3")
    share = model.columns_["share"]
    assert share["a"] == share["target"] == 0 < share["cluster"]
    assert share["b"] / share["c"] == pytest.approx(3, rel=0.1)
    _, model, _ = fitted(run, "units.csv --role 'segment=north<east<west'")
    assert model.columns_.loc["segment", "role"] == "ordered"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--role age", "--role takes COLUMN=ROLE"),
        ("--role height=group", "no such column"),
        ("--role age=number", "role must be"),
        ("--importance age=much", "importance of 'age'"),
        ("--role age=group --metric cosine", "cannot go with --metric cosine"),
        ("--role segment=group --color segment", "no feature"),
    ],
)
def test_a_bad_role_is_refused(run, options, message):
    result = run(f"fit units.csv {options}")
    assert result.status
    assert message in result.err


def test_a_test_is_of_the_dissimilarities_of_the_map(run):
    said = run("fit units.csv --test segment --permutations 9").err
    table = pd.read_csv("units.csv")
    features = table.drop(columns=["id", "segment"])
    found = diagnostics.permanova(features, table["segment"], metric="mixed", n_permutations=0)
    assert f" {found['f'].iloc[0]:.4g} " in said


def test_a_raw_table_is_scored_by_the_metric_of_its_map(run):
    run("fit survey_words.csv -o map.csv")
    scores = json.loads(
        run("score map.csv --data survey_words.csv --structure fidelity --json").out
    )
    assert scores["fidelity"] > 0.5


def test_outputs_say_what_was_done_and_hold_no_cell_that_was_set_aside(run):
    table = pd.read_csv("units.csv").astype({"age": object})
    table.loc[3, "age"] = "ask Zelda"
    table.assign(target=["hush", "shush"] * 30, phone=range(5550100, 5550160)).to_csv(
        "t.csv", index=False
    )
    fitted(run, "t.csv --report r.html --show segment --show income")
    page = Path("r.html").read_text()
    top = re.search(r'<p id="measuring">(.*?)</p>', page)[1].replace("&#39;", "")
    assert "The metric is mixed" in top
    assert "target (named like a label)" in top
    assert "Some cells of age were taken for gaps" in top
    assert len(re.findall(r'"isFeature": ?true', page)) == 2
    assert not re.search(r"\bshush\b|5550100|Zelda", page)
    with zipfile.ZipFile("m.ordinate") as archive:
        assert not re.search(b"shush|5550100", b"".join(map(archive.read, archive.namelist())))


@pytest.mark.parametrize("name", ["codes.csv", "sentences.txt"])
def test_a_raw_map_has_every_diagnostic_and_its_code_repeats_it(run, name):
    search = "--trials 2 --null 2" if name == "codes.csv" else "--trials 2"
    points = run(f"tune {name} {search} --report r.html --plot m.svg").table
    page = html.unescape(Path("r.html").read_text())
    assert "is left out" not in page
    assert "auto dissimilarities" not in page
    code, found = re.search(r">(import ordinate.*?)</", page, re.DOTALL)[1], {}
    exec(code, found)
    np.testing.assert_allclose(found["coordinates"], points, atol=1e-5)


@pytest.mark.parametrize(
    "levels", [("yes no", "yes no"), ("N S M", "M F"), ("never sometimes often always",) * 2]
)
def test_two_columns_that_share_words_are_no_list_of_pairs(run, levels):
    rng = np.random.default_rng(0)
    first, second = (rng.choice(each.split(), 48) for each in levels)
    table = pd.DataFrame({"p": first, "q": second, "age": rng.integers(18, 80, 48)})
    for each in table, table.assign(height=rng.normal(170, 9, 48), mass=rng.normal(70, 9, 48)):
        each.to_csv("t.csv", index=False)
        assert len(run("fit t.csv").table) == 48


def test_a_new_row_with_a_gap_is_placed_on_a_euclidean_map(run):
    points, model, _ = fitted(run, "labels.csv -m pcoa")
    assert model.metric_ == "euclidean"
    pd.read_csv("labels.csv")[:5].assign(a=np.nan).to_csv("new.csv", index=False)
    placed = run("place m.ordinate new.csv").table
    np.testing.assert_allclose(placed, points[:5], atol=np.std(points.to_numpy()))


def test_a_named_metric_takes_a_file_s_numbers_in_a_search_of_a_sample(tmp_path):
    search = STOPS(MDS(), {"metric": ["euclidean", "cityblock"]}, n_trials=2, optimizer="grid")
    dataset = io.read(tmp_path / "units.csv")
    landmarks = LandmarkMDS(search, n_reference=20, random_state=0).fit(dataset)
    assert landmarks.estimator_.trials_["stoploss"].notna().all()


def visits(n):
    noise = np.random.default_rng(0).normal(size=(n, 2)) * [1, 100]
    table = pd.DataFrame(noise, columns=["age", "pay"]).assign(town=np.resize(["Leeds", "York"], n))
    return table.reset_index(names="visit")


@pytest.mark.parametrize(
    ("n", "flags", "is_doubted"),
    [
        (20, "", False),
        (19, "", True),
        (19, "--role Visit=id", False),
        (20, "--metric cosine", True),
    ],
)
def test_a_column_that_counts_rows_is_doubted_only_as_a_feature(run, n, flags, is_doubted):
    visits(n).to_csv("visits.csv", index=False)
    assert ("counts the rows" in fitted(run, f"visits.csv {flags}")[2]) == is_doubted


@pytest.mark.parametrize("command", ["place --novelty", "update"])
def test_new_objects_of_an_unseen_group_are_counted(run, command):
    table = visits(45).drop(columns="visit")
    table[:40].to_csv("old.csv", index=False)
    table[40:].assign(town=["Hull", "YORK", "Bath", None, "Bath"]).to_csv("new.csv", index=False)
    fitted(run, "old.csv")
    assert "had not seen" not in run("place m.ordinate old.csv --novelty").err
    said = run(f"{command} m.ordinate new.csv --report page.html").err
    assert "'town' has a value that the map had not seen in 3 objects: 'Bath', 'Hull'." in said
    assert "Bath'" not in html.unescape(Path("page.html").read_text("utf-8"))


def test_a_column_of_groups_does_not_become_the_ids_of_a_few_new_rows(run):
    table = visits(44).drop(columns="visit")
    table[:40].to_csv("old.csv", index=False)
    table[40:].assign(town=["Hull", "York", "Bath", "Leeds"]).to_csv("new.csv", index=False)
    fitted(run, "old.csv --color town")
    assert list(map(int, run("place m.ordinate new.csv").table.index)) == [1, 2, 3, 4]


@pytest.mark.parametrize("other", ["tea", 1])
@pytest.mark.parametrize("dtype", [object, "string[python]"])
def test_a_lone_surrogate_is_a_letter_like_another(other, dtype):
    odd, plain = (
        visits(20).assign(town=pd.Series([word, other] * 10, dtype=dtype))
        for word in ("caf\udce9", "cafe")
    )
    np.testing.assert_allclose(MDS().fit(odd).transform(odd), MDS().fit(plain).transform(plain))
