"""Each verdict is checked on data whose truth is known."""

import re
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from report.pages import Page
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr

from ordinate import (
    MDS,
    STOPS,
    ClassicalMDS,
    LandmarkMDS,
    OrdinateWarning,
    RankMDS,
    Sammon,
    diagnostics,
    write_report,
)
from ordinate._core.words import percent
from ordinate._report.search.choice import MEANINGS
from ordinate.indices._scoring import INDEX_NAMES

FIT, CHANCE, MORE = "How well does it fit?", "Could it be chance?", "Would another dimension help?"
PRAISE = re.compile(r"An excellent|A good|A usable|beats chance|Yes\.")


@pytest.fixture
def page_of(tmp_path):
    def page_of(model, X):
        with warnings.catch_warnings(action="ignore", category=OrdinateWarning):
            write_report(tmp_path / "page.html", model.fit(X), X)
        return Page.at(tmp_path / "page.html")

    return page_of


def cloud(n, *spreads):
    return np.random.default_rng(0).normal(size=(n, len(spreads))) * spreads


@pytest.mark.parametrize("model", [MDS(), ClassicalMDS(), Sammon(power=1.1)], ids=repr)
def test_every_model_gets_a_verdict(page_of, model):
    flat, solid = (page_of(model, cloud(70, 1, 1, depth)).answers for depth in (0.01, 1))
    assert flat[FIT].startswith("An excellent picture")
    assert flat["Are neighbours really alike?"].startswith("Yes.")
    assert flat[MORE].startswith(("No", "Hardly"))
    assert solid[FIT].startswith(("A usable picture", "A rough picture"))
    assert solid[MORE].startswith("Yes, it would help.")


def test_a_collapsed_fit_gets_no_praise(page_of):
    X = cloud(30, *[1] * 6) + 20 * (np.arange(30) % 2)[:, None]
    page = page_of(MDS(1, level="ordinal"), X)
    assert "Before you trust this map The fit has collapsed" in page.words
    assert page.answers[FIT].startswith("Do not rely")
    assert not PRAISE.search(page.words)
    assert "of the map's radius" not in page.words


@pytest.mark.parametrize("n", [5, 9])
def test_nmds_of_a_few_objects_gets_no_praise(page_of, n):
    page = page_of(MDS(level="ordinal"), cloud(n, 1, 1, 1, 1))
    assert page.answers[FIT].startswith(("Do not rely", "There are too few"))
    assert "would help" not in page.words


@pytest.mark.parametrize(
    ("sizes", "apart", "verdict"),
    [
        ([7, 7, 2, 2, 2, 2, 2], 0.95, "The fit beats chance (p = 0.01)."),
        ([3] * 8, 0.95, "The data beat chance, but their structure needs more axes"),
        ([3] * 8, 0.3, "The fit is not clearly better than chance"),
    ],
)
def test_classical_scaling_is_tested_by_its_strain(page_of, sizes, apart, verdict):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    values = np.where(pdist(groups[:, None]) > 0, apart, 0.3) + cloud(276, 0.01)[:, 0]
    answer = page_of(ClassicalMDS(metric="precomputed"), values).answers[CHANCE]
    assert answer.startswith(verdict)
    centring = np.eye(24) - 1 / 24
    eigenvalues = np.linalg.eigvalsh(-centring @ squareform(values) ** 2 @ centring / 2)
    strain = np.linalg.norm(eigenvalues[:-2]) / np.linalg.norm(eigenvalues)
    assert f"against {strain:.3f} for the real data" in answer


def test_a_landmark_map_is_judged_as_a_whole(page_of, tmp_path):
    X = cloud(200, 5, 1, 1, 1)
    model = ClassicalMDS(prepare="standardize")
    model = LandmarkMDS(model, n_reference=50, n_landmarks=20, random_state=0)
    page, prepared = page_of(model, X), X / X.std(axis=0)
    near = [np.argsort(cdist(each, each))[:, 1:11] for each in (prepared, model.embedding_)]
    kept = np.mean([len({*a} & {*b}) / 10 for a, b in zip(*near, strict=True)])
    order = spearmanr(pdist(prepared), pdist(model.embedding_)).statistic
    assert f"{order:.2f} rank correlation with the data {kept:.0%} of neighbours kept" in page.words
    for other in None, X[::-1]:
        write_report(tmp_path / "other.html", model, other)
        words = Page.at(tmp_path / "other.html").words
        assert "of neighbours kept" not in words
        assert "The comparison of neighbours is left out" in words


def test_a_rank_map_says_which_distances_may_be_read(page_of):
    X, model = cloud(70, 1, 1, 1, 1), RankMDS()
    answer = page_of(model, X).answers["How do I read it?"]
    assert "Do not read the size of a cluster or the width of a gap" in answer
    far = pdist(X) > np.quantile(pdist(X), 0.1)
    order = spearmanr(pdist(X)[far], pdist(model.embedding_)[far]).statistic
    assert float(re.search(r"correlation ([\d.]+),", answer)[1]) == pytest.approx(order, abs=0.006)


def test_the_page_says_what_the_weights_asked_for(page_of):
    weights = {"clusteredness": 5, "faithfulness": 0}
    search = STOPS(ClassicalMDS(), structures=weights, n_trials=4, optimizer="grid")
    page = page_of(search, cloud(30, 1, 1, 1))
    aims = page.answers["What was the search for?"]
    assert "low clusteredness (" in aims
    assert "faithfulness had no say" in aims
    assert f"power {search.best_params_['power']:.4g}," in page.answers["Which map won?"]
    assert page.markup.index("Which map won?") < page.markup.index('id="map"')
    assert page.answers[CHANCE].startswith("That was not tested.")


@pytest.mark.parametrize(
    ("apart", "repeats", "verdict"),
    [
        (30, 19, "The structure beats chance."),
        (0, 19, "The structure does not beat chance"),
        (30, 3, "The search was repeated too few times"),
    ],
)
def test_the_null_check_is_one_verdict(page_of, apart, repeats, verdict):
    X = cloud(40, 1, 1, 1, 1) + apart * np.eye(4)[np.arange(40) % 3]
    options = {"structures": ["faithfulness" if not apart else "hierarchy"], "optimizer": "grid"}
    search = STOPS(ClassicalMDS(), {"power": [1, 2]}, n_null=repeats, random_state=0, **options)
    page = page_of(search, X)
    assert page.answers[CHANCE].startswith(verdict)
    assert "The fit beats chance" not in page.words


@pytest.mark.parametrize("n", [25, 210], ids=["kept pairs", "measured again"])
def test_each_trial_has_its_own_errors(page_of, n):
    X, search = cloud(n, 1, 1, 1), STOPS(ClassicalMDS(), {"power": [1, 2, 3]}, optimizer="grid")
    trials = page_of(search, X).data["search"]["trials"]
    for trial, power in zip(trials, search.trials_["power"], strict=True):
        expected = diagnostics.object_stress(ClassicalMDS(power=power).fit(X))["relative"]
        assert_allclose(trial["error"], expected, atol=0.0051)


def test_every_index_is_explained():
    assert set(INDEX_NAMES) <= set(MEANINGS)


def test_percentages_are_plain_and_never_round_to_none_or_all():
    shares = 0, 1e-6, 0.00021, 0.006, 0.056, 0.0999, 0.999, 1
    expected = "0%", "under 0.01%", "0.021%", "0.6%", "5.6%", "10%", "over 99%", "100%"
    assert tuple(map(percent, shares)) == expected


def test_the_words_of_a_search_are_explained_where_they_first_stand(table, tmp_path):
    search = STOPS(n_trials=4, random_state=0).fit(table)
    write_report(tmp_path / "page.html", search)
    words = Page.at(tmp_path / "page.html").words
    for name in "misfit", "fidelity":
        assert words.index(name) == words.index(f"{name} (how")
    for name in search.best_params_.keys() - {"model"}:
        assert words.index(f"{name}: ") < words.index("Colour")
