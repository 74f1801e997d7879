"""Both sides of the sizes at which a fit, a figure or a report changes its ways.

A limit that only large input would pass is lowered. The files of each subject test the others.
"""

import re
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from scipy.stats import pearsonr
from sklearn.base import clone
from zoo import MODELS, cloud, gap, precomputed

import ordinate
from ordinate import MDS, STOPS, InputError, LandmarkMDS, Sammon, Unfolding, diagnostics, plot
from ordinate._cli import app
from ordinate._metrics.catalogue import make_metric
from ordinate._neighbors.finder import Finder

pytestmark = pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")


@pytest.fixture
def limit(monkeypatch):
    return lambda name, value: monkeypatch.setattr(f"ordinate.{name}", value)


@pytest.mark.parametrize("name", ["ordinal", "sammon", "local", "rank", "isomap"])
def test_single_precision_storage_with_a_gap_and_twins(name, limit, tmp_path):
    X = cloud(400) * 1e45
    X[1] = X[0]
    model, values = precomputed(MODELS[name]), pdist(X)
    values[-1] = np.nan
    expected = clone(model).fit(values)
    limit("_metrics.metric.SINGLE_PRECISION_ABOVE", 100)
    model.fit(values).save(tmp_path / "map")
    assert model.stress_ == pytest.approx(expected.stress_, rel=0.02)
    assert gap(expected.embedding_, model.embedding_) < 0.05
    placed = ordinate.load(tmp_path / "map").transform(cdist(X[:5], X))
    assert_allclose(placed, model.embedding_[:5], rtol=1e-5)
    assert diagnostics.object_stress(model, values)["share"].sum() == pytest.approx(1)


def test_single_precision_storage_gives_the_same_tests_and_eigenvalues(limit):
    values, groups = pdist(cloud(60), "cityblock") * 1e45, np.arange(60) % 3

    def results():
        how = {"metric": "precomputed", "random_state": 0, "n_permutations": 99}
        tests = [
            test(values, groups, **how) for test in (diagnostics.permanova, diagnostics.permdisp)
        ]
        model = ordinate.ClassicalMDS(metric="precomputed", additive_constant="cailliez").fit(
            values
        )
        return [
            *(test["f"].item() for test in tests),
            model.additive_constant_,
            *model.eigenvalues_,
        ]

    expected = results()
    limit("_metrics.metric.SINGLE_PRECISION_ABOVE", 10)
    assert_allclose(results(), expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "threshold"),
    [
        ("sammon", "problem.MOST_TO_FACTORISE"),
        ("power", "problem.MOST_TO_FACTORISE"),
        ("box-cox", "problem.MOST_TO_FACTORISE"),
        ("sammon", "problem._CHEAP_TO_FACTORISE"),
        ("rank", "annealing._MOST_TO_FACTORISE"),
    ],
)
def test_a_fit_without_its_laplacian_is_as_good(name, threshold, limit):
    expected = clone(MODELS[name]).fit(cloud(80))
    limit(f"_solver.{threshold}", 0)
    found = clone(MODELS[name]).fit(cloud(80))
    assert found.converged_
    assert found.stress_ == pytest.approx(expected.stress_, rel=0.02)


@pytest.mark.parametrize("people", [300, 301])
def test_unfolding_scouts_on_all_people_or_on_some(people):
    points = np.random.default_rng(0).normal(size=(people + 8, 2))
    table = cdist(points[8:], points[:8])
    model = Unfolding().fit(table)
    assert (
        np.median(pearsonr(table, cdist(model.embedding_, model.item_embedding_), axis=1)[0]) > 0.99
    )


@pytest.mark.parametrize("width", [64, 65])
def test_neighbours_are_found_by_the_columns_or_by_their_components(width):
    X = cloud(300) @ np.random.default_rng(0).normal(size=(4, width))
    found = Finder(make_metric("euclidean"), X[10:], 1).nearest(X[:10], 5)[1]
    assert np.array_equal(found, cdist(X[:10], X[10:]).argsort()[:, :5])


@pytest.mark.parametrize("length", [20, 21, 60])
def test_a_string_is_found_by_its_start(length, limit):
    limit("_neighbors.term_index._MOST_CHARACTERS", 20)
    letters = np.random.default_rng(0).choice(list("acgt"), (1000, length))
    known = np.array(list(map("".join, letters)), object)
    new = np.array([word[:-1] + "n" for word in known[:10]], object)
    assert Finder(make_metric("levenshtein"), known, 1).nearest(new, 1)[1].T.tolist() == [
        [*range(10)]
    ]


def test_refits_in_parallel_or_in_turn_are_the_same(limit):
    model = MDS().fit(cloud(15))
    expected = diagnostics.jackknife(model).stability
    limit("diagnostics._refits._MOST_IN_PARALLEL", 0)
    assert diagnostics.jackknife(model).stability == expected


@pytest.mark.parametrize("n", [500, 501])
def test_a_surface_has_all_points_or_some_as_knots(n):
    points = np.random.default_rng(0).uniform(-1, 1, (n, 2))
    surface = diagnostics.fit_surface(points, np.square(points).sum(axis=1), basis_size=40)
    assert surface.r2 > 0.99


@pytest.mark.parametrize(("most", "center"), [(30, "median"), (29, "centroid")])
def test_spreads_are_about_medians_or_centroids(most, center, limit, tmp_path, capsys):
    limit("_cli.testing._MOST_FOR_MEDIANS", most)
    X, groups = cloud(30), ["a", "b"] * 15
    pd.DataFrame(X, columns=list("wxyz")).assign(g=groups).to_csv(tmp_path / "t.csv", index=False)
    command = ["fit", str(tmp_path / "t.csv"), "--metric", "euclidean", "--test", "g"]
    app(command, standalone_mode=False)
    expected = diagnostics.permdisp(X, groups, metric="euclidean", center=center)["f"].item()
    assert f"{expected:.4g}" in capsys.readouterr().err


def drawn(draw, *arguments, **options):
    ax = draw(*arguments, **options, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    return ax


@pytest.mark.parametrize("n", [5000, 5001, 20_000, 20_001])
def test_points_are_vectors_then_pixels_then_a_density(n):
    points = cloud(n)[:, :2]
    ax = drawn(plot.embedding, points, color=np.where(points[:, 0] > 0, "east", "west"))
    assert bool(ax.images) == (n > 20_000)
    if not ax.images:
        assert sum(len(each.get_offsets()) for each in ax.collections) == n
        assert ax.collections[0].get_rasterized() == (n > 5000)


@pytest.mark.parametrize("n", [100, 101])
def test_few_objects_are_named_and_their_pairs_drawn_one_by_one(n):
    model = MDS().fit(pd.DataFrame(cloud(n), [f"s{i}" for i in range(n)]))
    assert bool(drawn(plot.embedding, model).texts) == (n <= 100)
    assert bool(drawn(plot.shepard, model).images) == (n * (n - 1) // 2 > 5000)


@pytest.mark.parametrize("n", [60, 61])
def test_a_scree_has_bars_or_dots(n):
    ax = drawn(plot.scree, np.linspace(3, -1, n), n_components=2)
    assert (len(ax.patches), ax.get_xscale()) == ((n, "linear") if n <= 60 else (0, "log"))


def test_figures_refuse_what_they_cannot_draw(limit):
    limit("plot._view._MOST_NAMED", 20)
    limit("plot._reachability._MOST_OBJECTS", 20)
    for draw, options in (plot.embedding, {"labels": True}), (plot.reachability, {}):
        drawn(draw, cloud(20)[:, :2], **options)
        with pytest.raises(InputError, match="20"):
            drawn(draw, cloud(21)[:, :2], **options)


REPORT_LIMITS = {
    "agreement._MOST_PROBES": 20,
    "agreement._MOST_RANKED": 300,
    "explorer.arrows.MOST_FOR_VARIABLES": 30,
    "explorer.arrows._MOST_CELLS": 10,
    "evidence.MAX_PAIRS": 500,
    "evidence.MOST_FOR_VARIABLES": 30,
    "evidence._MOST_FOR_DIMENSIONS": 25,
    "evidence._MOST_FOR_SPECTRUM": 25,
    "evidence._MOST_VARIABLES": 2,
    "explorer.objects.MOST_AXES": 3,
    "explorer.objects._MOST_BYTES": 1500,
    "search.object_errors._MOST_FOR_GEODESICS": 25,
    "search.object_errors._MOST_PAIRS": 1500,
    "search.trials.MOST_AXES": 3,
    "search.trials._MOST_COORDINATES": 90,
    "search.tuning._MOST_FOR_REACHABILITY": 25,
}
SEARCH = {"n_trials": 3, "optimizer": "random", "random_state": 0}


@pytest.mark.parametrize(
    "estimator",
    [
        ordinate.ClassicalMDS(4, metric="cityblock"),
        STOPS(Sammon(4), **SEARCH),
        STOPS(ordinate.Isomap(4), **SEARCH),
        LandmarkMDS(MDS(4), n_reference=100, n_landmarks=30, random_state=0),
    ],
    ids=["classical", "search", "geodesics", "landmarks"],
)
def test_a_report_past_every_limit_says_what_it_sampled(estimator, limit, tmp_path):
    X = cloud(210, spreads=(4, 3, 2, 1, 1))
    about = pd.DataFrame({"rise": X[:, 0] + 1, "side": X[:, 1] > 0, "third": X[:, 2] + 1})
    for name, value in REPORT_LIMITS.items():
        limit(f"_report.{name}", value)
    ordinate.write_report(tmp_path / "page.html", estimator.fit(X), X, metadata=about)
    page = (tmp_path / "page.html").read_text("utf-8")
    for words in (
        r"from a sample of (4\d\d|500) of the",
        "Stress by dimension is that of 25 random objects",
        "Only the first 2 metadata columns",
        "the first 3 of the 4 axes",
        "holds a random sample of",
    ):
        assert re.search(words, page), words
    assert "is left out" not in page.split("<script")[0]


@pytest.mark.parametrize(("most", "shuffle"), [(48, "columns"), (47, "pairs")])
def test_a_report_shuffles_a_small_table_and_else_its_pairs(most, shuffle, limit, tmp_path):
    limit("_report.resampling._MOST_CELLS_TO_SHUFFLE", most)
    limit("diagnostics.permutation_test", spy := Mock(wraps=diagnostics.permutation_test))
    ordinate.write_report(tmp_path / "page.html", ordinate.ClassicalMDS().fit(cloud(12)))
    assert spy.call_args.kwargs["shuffle"] == shuffle


@pytest.mark.parametrize("most", [3, 2])
def test_a_report_lists_all_subjects_or_the_worst(most, limit, tmp_path):
    limit("_report.panels._MOST_SUBJECTS", most)
    limit("_report.evidence._MOST_FOR_DIMENSIONS", 2)
    X = {f"judge{k}": pdist(cloud(8) * [1, 1, 1 + 3 * k, 1]) for k in range(3)}
    model = ordinate.IndividualMDS(metric="precomputed").fit(X)
    ordinate.write_report(tmp_path / "page.html", model, X)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count('data-label="subject">judge') == most
