import numpy as np
import pandas as pd
import pytest

import ordinate
from ordinate import STOPS, Sammon
from ordinate._cli.catalogue import PRESETS
from ordinate._core.progress import reporting

QUICK = "tune sites.csv --optimizer random --trials 5"


def test_the_main_job_on_the_pen_digits(run, shared):
    source = shared / "data" / "pendigits500.csv"
    tuned = run(
        f"tune {source} --ignore digit --model power --structure clusteredness --trials 12 --save m"
    ).table
    assert tuned.shape == (500, 2)
    assert run(f"place m {source}").table.equals(tuned)


def test_flags_reach_the_search(run, sites):
    result = run(
        f"{QUICK} --model sammon --structure clusteredness=-2 --structure hierarchy=1 --seed 3 "
        "--structure-param clusteredness.min_points=3 --range power=1:4 --stress-weight 0.5 "
        "--combine multiplicative --no-rescale --trials-output trials.csv"
    )
    expected = STOPS(
        Sammon(),
        {"power": (1.0, 4.0)},
        structures={"clusteredness": -2, "hierarchy": 1},
        structure_params={"clusteredness": {"min_points": 3}},
        stress_weight=0.5,
        combine="multiplicative",
        rescale=False,
        optimizer="random",
        n_trials=5,
        random_state=3,
    ).fit(sites)
    assert np.allclose(result.table, expected.embedding_, atol=1e-6)
    assert np.allclose(pd.read_csv("trials.csv").stoploss, expected.trials_.stoploss)
    assert all(row in result.err for row in ("untuned", "lowest stress", "chosen"))


@pytest.mark.parametrize("name", sorted(PRESETS.keys() - {"indscal", "unfolding"}))
def test_every_model_has_something_to_tune(run, sites, name):
    assert run(f"{QUICK} --model {name} --save map").status == 0
    search = ordinate.load("map")
    assert not search.trials_.failure.any()
    assert not set(search.space_) & set(PRESETS[name].fixed)


@pytest.mark.parametrize(
    ("flags", "space"),
    [
        ("--model power --set power=2 --set weight_power=0", {"distance_power": (0.5, 3.0)}),
        ("--model power --range power=1:9:log", {"power": (1.0, 9.0, "log")}),
        ("--model local --range n-neighbors=8:12", {"n_neighbors": (8, 12)}),
        ("--model mds --range level=ratio,interval", {"level": ["ratio", "interval"]}),
    ],
)
def test_ranges(run, sites, flags, space):
    run(f"{QUICK} {flags} --save map")
    assert repr(ordinate.load("map").space_) == repr(space)


def test_the_null_check_and_the_checkpoint(run, sites):
    first = run(f"{QUICK} --null 2 --checkpoint search --trials-output first.csv")
    assert "p_value" in first.err
    assert run(f"{QUICK} --checkpoint search --trials-output second.csv").out == first.out
    assert pd.read_csv("first.csv").seconds.equals(pd.read_csv("second.csv").seconds)


@pytest.mark.parametrize("done", [2, 3])
def test_ctrl_c_writes_the_best_so_far(run, sites, done):
    def interrupt(progress):
        if (progress.done, progress.total) == (done, 5):
            raise KeyboardInterrupt

    with reporting(interrupt):
        result = run(QUICK)
    assert (result.status, result.out.count("\n")) == (130, 31)
    assert "Interrupted" in result.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--structure tidiness", "no index 'tidiness'"),
        ("--structure regularity=-1 --structure hierarchy", "every --structure"),
        ("--structure-param min_points=3", "INDEX.NAME"),
        ("--range power=low:high", "two numbers"),
        ("--range power=3:1", "power"),
        ("--range size=1:3", "a parameter 'size'"),
        ("--set power=1 --range power=1:2", "both --set and --range"),
        ("--model local --range n_neighbors=1.5:4", "whole number"),
        ("--model sammon --set power=2", "Nothing is left"),
        ("--trials-output trials.doc", "must end in"),
    ],
)
def test_bad_flags(run, sites, flags, cause):
    result = run(f"{QUICK} {flags}")
    assert (result.status, result.out) == (1, "")
    assert cause in result.err.rpartition("Error: ")[2]


@pytest.mark.parametrize(
    ("flags", "models"),
    [
        ("", {"MDS", "RankMDS"}),
        ("--set blend=0.5", {"MDS", "RankMDS(blend=0.5)"}),
        ("--structure hierarchy", {"MDS", "RankMDS"}),
        ("--model auto --structure fidelity", {"MDS", "RankMDS"}),
        ("--model sammon --model rank --set blend=0.1", {"MDS", "Sammon", "RankMDS(blend=0.1)"}),
    ],
)
def test_without_a_model_or_with_several_it_searches_across_them(run, sites, flags, models):
    assert run(f"{QUICK} {flags} --trials-output trials.csv --report page.html").status == 0
    assert set(pd.read_csv("trials.csv").model) == models


def test_a_range_and_a_setting_reach_the_default_search(run, sites):
    run(f"{QUICK} --range power=0.6:0.9 --set blend=0.5 --save map")
    assert ordinate.load("map").space_ == {
        "model": ["MDS", "RankMDS(blend=0.5)"],
        "power": (0.6, 0.9),
    }


def test_forty_trials_are_forty(run, sites):
    run("tune sites.csv --optimizer random --trials 40 --trials-output trials.csv")
    assert len(pd.read_csv("trials.csv")) == 40
