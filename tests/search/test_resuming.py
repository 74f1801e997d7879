import subprocess
import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import KernelPCA
from zoo import cloud

from ordinate import STOPS, InputError, OrdinateWarning, Sammon, indices
from ordinate._core.progress import reporting
from ordinate._search.checkpoint import open_checkpoint

X = cloud()


class Width:
    """A structure that counts its calls, and can press Ctrl-C at one of them."""

    __name__ = "width"

    def __init__(self, interrupt_at=None):
        self.calls, self.interrupt_at = 0, interrupt_at

    def __call__(self, points):
        self.calls += 1
        if self.calls == self.interrupt_at:
            raise KeyboardInterrupt
        return np.ptp(points[:, 1])


def search(width, **options):
    defaults = {"optimizer": "luus-jaakola", "n_trials": 14, "random_state": 0, "n_jobs": 1}
    return STOPS(Sammon(), structures=["clusteredness", width], **defaults | options)


@pytest.fixture
def fits(monkeypatch):
    """The powers at which Sammon's model is fitted."""
    powers, layout = [], Sammon._layout

    def counted(self, pairs):
        powers.append(self.power)
        return layout(self, pairs)

    monkeypatch.setattr(Sammon, "_layout", counted)
    return powers


def history(found):
    return found.trials_.drop(columns="seconds")


@pytest.mark.parametrize("at", [2, 5, 11])
def test_ctrl_c_keeps_the_best_so_far_and_a_checkpoint_resumes_as_if_unbroken(at, tmp_path, fits):
    path = tmp_path / "search"
    with pytest.warns(OrdinateWarning, match=f"best of {at - 1} finished"):
        broken = search(Width(at), checkpoint=path).fit(X)
    assert broken.interrupted_
    assert np.array_equal(broken.transform(X), broken.embedding_)

    fits.clear()
    resumed = search(Width(), checkpoint=path).fit(X)
    assert len(fits) == 14 - (at - 1)
    pd.testing.assert_frame_equal(history(resumed), history(search(Width()).fit(X)))
    assert np.array_equal(resumed.transform(X), resumed.embedding_)


def test_a_killed_process_loses_no_finished_trial(tmp_path, fits):
    script = f"""
import os, numpy as np, ordinate
calls = []
def width(points):
    calls.append(1)
    if len(calls) == 10:
        os._exit(9)
    return np.ptp(points[:, 1])
X = np.load({str(tmp_path / "X.npy")!r})
ordinate.STOPS(ordinate.Sammon(), structures=["clusteredness", width], optimizer="luus-jaakola",
    n_trials=14, n_jobs=1, checkpoint={str(tmp_path / "search")!r}).fit(X)
"""
    np.save(tmp_path / "X.npy", X)
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    resumed = search(Width(), checkpoint=tmp_path / "search", random_state=None).fit(X)
    assert (len(fits), len(resumed.trials_)) == (5, 14)


@pytest.mark.parametrize(
    "change", [{"n_trials": 22}, {"n_trials": 6}, {"optimizer": "random", "n_trials": 22}]
)
def test_another_budget_or_optimiser_keeps_every_trial(change, tmp_path, fits):
    first = search(Width(), checkpoint=tmp_path / "search").fit(X)
    fits.clear()
    second = search(Width(), checkpoint=tmp_path / "search", **change).fit(X)
    assert set(first.trials_.power) <= set(second.trials_.power)
    assert second.trials_.power.is_unique
    assert len(second.trials_) == max(14, change["n_trials"]) == 14 + len(fits)


def test_an_index_that_changed_under_its_label_scores_the_stored_maps_again(tmp_path, fits):
    def run(min_points, **options):
        index = partial(indices.clusteredness, min_points=min_points)
        settings = {"optimizer": "random", "n_trials": 6, "random_state": 0}
        return STOPS(Sammon(), structures=[index], **settings, **options).fit(X)

    before = run(2, checkpoint=tmp_path / "search")
    fits.clear()
    after = run(10, checkpoint=tmp_path / "search")
    assert not fits
    assert after.indices_ != before.indices_
    pd.testing.assert_frame_equal(history(after), history(run(10)))


def test_a_checkpoint_of_another_search_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "search"
    found = search(Width(), checkpoint=path, n_trials=3).fit(X)
    before = path.read_bytes()
    with pytest.raises(InputError, match="differs in 'data'"):
        found.fit(X[1:])
    with pytest.raises(InputError, match="differs in 'estimator'"):
        found.set_params(estimator__n_components=3).fit(X)
    assert path.read_bytes() == before

    path.write_text("my notes")
    with pytest.raises(InputError, match="not saved by ordinate"):
        found.fit(X)
    assert path.read_text() == "my notes"


def test_another_librarys_estimator_resumes_too(tmp_path):
    options = {
        "stress_weight": 0,
        "optimizer": "random",
        "n_trials": 4,
        "checkpoint": tmp_path / "search",
    }
    found = STOPS(KernelPCA(2, kernel="rbf", gamma=0.1), {"gamma": (0.01, 1.0)}, **options)
    first = found.fit(X).trials_
    pd.testing.assert_frame_equal(found.fit(X).trials_, first)
    assert np.allclose(found.transform(X), found.embedding_)


def test_trials_on_a_cluster_are_those_on_threads(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = STOPS(Sammon(), optimizer="pso", n_trials=12, batch_size=3, random_state=0)
    expected = history(local.fit(X))
    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**options) as cluster:
        found = local.set_params(scheduler=cluster.scheduler_address).fit(X)
    pd.testing.assert_frame_equal(history(found), expected)
    assert np.array_equal(found.transform(X), found.embedding_)


def test_losing_the_scheduler_keeps_the_best_map_so_far():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):

        def lose(progress):
            if progress.stage == "Trial" and progress.done == 3:
                client.close()

        search = STOPS(Sammon(), optimizer="random", n_trials=30, scheduler=client)
        with reporting(lose), pytest.warns(UserWarning, match="scheduler was lost"):
            search.fit(X)
    assert search.interrupted_
    assert 3 <= len(search.trials_) < 30


def test_a_scheduler_without_workers_is_pointed_out():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=0, processes=False, dashboard_address=None)
    with (
        cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("error", "The scheduler has no workers")
        with pytest.raises(UserWarning, match="no workers"):
            STOPS(Sammon(), optimizer="random", n_trials=3, scheduler=client).fit(X)


def test_a_checkpoint_without_trials_serves_any_search(tmp_path):
    """The default search of an earlier release may have been stopped on another subset."""
    open_checkpoint(tmp_path / "trials", {"data": "other"}, 0, None)
    X = np.random.default_rng(0).normal(size=(20, 3))
    assert len(STOPS(n_trials=3, checkpoint=tmp_path / "trials").fit(X).trials_) == 3
