"""Files that earlier versions wrote. They must open, whole, for ever."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ordinate
from ordinate import STOPS, Sammon
from ordinate._cli import app
from ordinate._core.archive import read_archive
from ordinate._map.mapper import parts_of

RELEASED = Path(__file__).with_name("released")
VERSIONS = sorted(RELEASED.glob("[0-9]*"))


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize(
    ("folder", "name"),
    [(folder, name) for folder in VERSIONS for name in expected(folder)["maps"]],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_released_map_opens_and_places_as_it_did(folder, name):
    then = expected(folder)["maps"][name]
    metric = (lambda a, b: abs(a - b) ** 0.5) if name == "function" else None
    fitted = ordinate.load(folder / f"{name}.ordinate", metric=metric)
    assert (type(fitted).__name__, fitted.stress_) == (then["class"], then["stress"])
    assert set(then["attributes"]) <= set(vars(fitted))
    assert np.allclose(
        fitted.transform(then["new"], **then.get("told", {})), then["placed"], atol=1e-3
    )
    assert parts_of(fitted).map.shepard().weights.any()


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_a_released_map_of_the_command_line_places_its_own_file(folder, tmp_path):
    saved, output = folder / "command.ordinate", tmp_path / "placed.csv"
    app(["place", str(saved), str(folder / "sites.csv"), "-o", str(output)], standalone_mode=False)
    assert np.allclose(ordinate.io.read(output).data, ordinate.load(saved).embedding_)


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_a_released_checkpoint_resumes(folder, tmp_path):
    path = shutil.copy(folder / "checkpoint", tmp_path)
    search = STOPS(Sammon(metric="precomputed"), optimizer="random", n_trials=5, checkpoint=path)
    trials = search.fit(np.arange(15.0) % 4 + 4).trials_
    assert len(trials) == 5
    for column, values in expected(folder)["checkpoint"].items():
        assert set(values) <= set(trials[column])


def test_a_checkpoint_is_refused_if_a_newer_parameter_changes_the_model(tmp_path):
    path = shutil.copy(RELEASED / "1" / "checkpoint", tmp_path)
    search = STOPS(Sammon(metric="precomputed", restriction="sphere"), checkpoint=path)
    with pytest.raises(ordinate.InputError, match="differs in 'estimator'"):
        search.fit(np.arange(15.0) % 4 + 4)


def test_a_released_default_search_resumes_without_the_rank_trials_of_its_time(tmp_path):
    path = shutil.copy(RELEASED.with_name("earlier") / "default-search.checkpoint", tmp_path)
    before = read_archive(RELEASED.with_name("earlier") / "default-search.checkpoint")[0]
    values = np.arange(15.0) % 4 + 4
    search = STOPS(metric="precomputed", optimizer="random", n_trials=4, checkpoint=path)
    trials = search.fit(values).trials_
    assert [trial.seconds for trial in before.trials] == [trials.seconds[0]]
    assert trials.stress[1] == pytest.approx(
        ordinate.RankMDS(metric="precomputed").fit(values).stress_
    )
    assert search.fit(values).trials_.seconds.equals(trials.seconds)
    with pytest.raises(ordinate.InputError, match="differs in 'space'"):
        search.set_params(space={"power": (0.6, 0.7)}).fit(values)


def test_a_released_search_across_models_keeps_its_criterion():
    search = ordinate.load(RELEASED / "2" / "across-models.ordinate")
    assert search.combine_ == "multiplicative"
    assert search.reweighted(search.structures).best_params_ == search.best_params_


def test_a_search_around_landmarks_of_version_1_places_as_it_did():
    fitted = ordinate.load(RELEASED.with_name("earlier") / "search-around-landmarks.ordinate")
    new = np.random.default_rng(0).normal(size=(2, 3)) + 0.1
    then = [[-0.32459656, 0.1576707], [-0.28897196, 0.26889398]]
    assert np.allclose(fitted.transform(new), then, atol=1e-4)


def test_a_released_search_of_sampled_pairs_resumes_though_others_are_sampled_now(tmp_path):
    path = shutil.copy(RELEASED.with_name("earlier") / "sampled-search.checkpoint", tmp_path)
    X = np.random.default_rng(0).normal(size=(2001, 6))
    model = ordinate.RankMDS(solver="sampled", init=X[:, :2])
    search = STOPS(model, optimizer="random", n_trials=2, checkpoint=path, random_state=0)
    other = X.copy()
    other[5, 4] += 1
    with pytest.raises(ordinate.InputError, match="differs in 'data'"):
        search.fit(other)
    seconds = read_archive(path)[0].trials[0].seconds
    assert search.fit(X).trials_.seconds[0] == seconds
    with pytest.raises(ordinate.InputError, match="'objects'"):
        search.fit(other)
