import copy
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from report.pages import Page
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from ordinate import (
    MDS,
    STOPS,
    ClassicalMDS,
    InputError,
    LandmarkMDS,
    OrdinateWarning,
    write_report,
)
from ordinate._report.explorer import objects as explorer


@pytest.fixture
def written(tmp_path):
    """Writes a report, and returns its words and the data of its scripts."""

    def write(*args, **options):
        write_report(tmp_path / "report.html", *args, **options)
        page = Page.at(tmp_path / "report.html")
        return page.words, page.data

    return write


def test_the_words_state_the_fit(written, table, metadata):
    model = ClassicalMDS().fit(table)
    said = {"notes": ["Read <21> rows."], "warnings": ["Mind </ul>."], "command": "fit 'a&b'"}
    words, data = written(model, metadata=metadata[::-1], color="depth", **said)
    assert f"Stress is {model.stress_:.3f}" in words
    assert f"from {model.stress_:.3f} to {ClassicalMDS(3).fit(table).stress_:.3f}" in words
    for expected in "Read <21> rows.", "Mind </ul>.", "fit 'a&b'", f"numpy {np.__version__}":
        assert expected in words
    assert "With each column shuffled 99 times" in words

    near = [
        np.argsort(np.linalg.norm(X[:, None] - X, axis=2))[:, 1:5]
        for X in (table.to_numpy(), model.embedding_)
    ]
    kept = np.mean([len(set(a) & set(b)) / 4 for a, b in zip(*near, strict=True)])
    assert f"4 nearest in the map, {kept:.0%} are" in words

    ids, depth = data["map"]["ids"], data["map"]["columns"][data["map"]["color"]]
    assert_allclose(np.transpose(data["map"]["points"]), model.to_frame().loc[ids], rtol=1e-5)
    assert_allclose(np.array(depth["values"], float), metadata.loc[ids, "depth"])
    assert data["map"]["arrows"]["planes"]["0,1"][0]["label"] == "depth"


def test_every_significant_column_has_an_arrow(written):
    rng = np.random.default_rng(0)
    model = ClassicalMDS().fit(rng.normal(size=(70, 2)))
    metadata = pd.DataFrame(model.embedding_ @ rng.normal(size=(2, 13)))
    _, data = written(model, metadata=metadata)
    assert len(data["map"]["arrows"]["planes"]["0,1"]) == 13


def test_a_group_that_the_sample_lacks_keeps_its_colour(written, monkeypatch):
    model = ClassicalMDS().fit(np.random.default_rng(0).normal(size=(70, 2)))
    with monkeypatch.context() as patch:
        patch.setattr(explorer, "_MOST_BYTES", 600)
        groups = pd.DataFrame({"g": ["b", "c"] * 35})
        absent = min(
            set(range(70)) - set(map(int, written(model, metadata=groups)[1]["map"]["ids"]))
        )
        groups.iloc[absent] = "a"
        part = written(model, metadata=groups)[1]["map"]["columns"][0]
    assert part["levels"] == ["b", "c"]
    assert part["groups"] == written(model, metadata=groups)[1]["map"]["columns"][0]["groups"]


def test_a_search_of_any_embedder(written, table):
    search = STOPS(PCA(2), {"whiten": [True, False]}, structures=["regularity"], stress_weight=0)
    words, data = written(search.fit(table))
    assert "PCA in 2 dimensions" in words
    assert "Shepard" not in words
    assert len(data["search"]["trials"]) == 2


def test_a_million_objects_fit_in_20_megabytes(written, tmp_path):
    rng, n = np.random.default_rng(0), 1_000_000
    model = LandmarkMDS(ClassicalMDS(), n_reference=70, n_landmarks=10, random_state=0)
    model = copy.copy(model.fit(rng.normal(size=(100, 3))))
    model.embedding_ = rng.normal(size=(n, 2))  # Placing them would only take time.
    ids = pd.Series(np.arange(n)).astype(str).radd("a sample with a rather long name, number ")
    metadata = pd.DataFrame({"group": np.arange(n) % 5, "name": ids, "x": rng.normal(size=n)})
    words, data = written(model, ids=ids, metadata=metadata, color="group")
    assert (tmp_path / "report.html").stat().st_size < 20e6
    assert f"a random sample of {len(data['map']['ids']):,} of the 1,000,000 objects" in words
    assert "fitted on 70 objects" in words
    assert set(ids[model.reference_indices_]) <= set(data["map"]["ids"])


def test_trials_of_landmarks_show_the_right_objects(written, table, monkeypatch):
    monkeypatch.setattr(explorer, "_MOST_BYTES", 400)
    search = STOPS(ClassicalMDS(), n_trials=2, optimizer="random", random_state=0)
    model = LandmarkMDS(search, n_reference=15, n_landmarks=6, random_state=0).fit(table)
    words, data = written(model, table)
    drawn = np.array(data["search"]["trials"][data["search"]["chosen"]]["points"])
    on_map = np.array(data["map"]["points"])[:, data["search"]["objects"]]
    assert_allclose(drawn / np.abs(drawn).max(), on_map / np.abs(on_map).max(), atol=1e-3)
    assert drawn.shape[1] < 15
    assert f"hold {drawn.shape[1]} of the 21 objects" in words


def test_without_the_right_data_the_page_says_what_it_lacks(written):
    values = pdist(np.random.default_rng(0).normal(size=(210, 3)))
    model = ClassicalMDS(metric="precomputed").fit(values)
    words, _ = written(model)
    assert "Shepard diagram" in words
    assert "Pass them as X" in words
    assert "Worst-fitted objects" not in words
    with pytest.warns(OrdinateWarning, match="not what the map was fitted on"):
        written(model, values[::-1])


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (ClassicalMDS(), [[0, 0], [3, 0], [0, 4]]),
        (ClassicalMDS(1), [[0.0], [1.0]]),
        (ClassicalMDS(), 1e-150 * np.random.default_rng(0).normal(size=(6, 3))),
        (ClassicalMDS(metric="levenshtein"), ["a", "a", "b", "c", "d"]),
    ],
)
def test_the_smallest_and_oddest_maps(written, model, X):
    with warnings.catch_warnings(action="ignore", category=OrdinateWarning):
        model.fit(X)
    words, data = written(
        model, X, metadata=pd.DataFrame({"g": ["a", "b", "a", "b", "a", "b"][: len(X)]})
    )
    assert len(data["map"]["ids"]) == len(X)
    assert not re.search(r"\b(nan|inf)\b", words)


def test_weights_count(written, table):
    weights = np.random.default_rng(0).integers(3, size=210)
    words, _ = written(MDS().fit(table, weights=weights), table, weights=weights)
    assert "Stress by dimension" in words
    assert "By the jackknife" in words


def test_an_unfinished_fit_is_a_warning(written):
    X = np.random.default_rng(0).normal(size=(70, 5))
    with pytest.warns(UserWarning, match="converged"):
        model = MDS(max_iter=1, init="random").fit(X)
    words, _ = written(model)
    assert "Before you trust this map The fit had not converged" in words
    assert "No seed was set" in words


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ids": ["a"]}, "1 ids for 21"),
        ({"color": "g"}, "name a column"),
        ({"metadata": [1]}, "1 rows"),
    ],
)
def test_bad_input_leaves_the_old_file(tmp_path, table, options, message):
    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(InputError, match=message):
        write_report(path, ClassicalMDS().fit(table), **options)
    assert path.read_text() == "old"
