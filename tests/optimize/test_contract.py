"""What every optimiser promises."""

import math
import subprocess
import sys

import numpy as np
import pytest

from ordinate import InputError
from ordinate._optimize import OPTIMIZERS, Space, make_optimizer

MIXED = {
    "real": (-1.0, 2.0),
    "scale": (0.001, 10.0, "log"),
    "whole": (2, 9),
    "word": ["a", "b", None],
}
SQUARE = {"x": (0.0, 1.0), "y": (0.0, 1.0)}
ADAPTIVE = [name for name in OPTIMIZERS if name not in ("random", "grid")]

every_optimizer = pytest.mark.parametrize("name", OPTIMIZERS)


def mixed_loss(params):
    numbers = params["real"] ** 2 + abs(math.log10(params["scale"])) + params["whole"] / 9
    return numbers + (params["word"] != "b")


def bowl(params):
    return (params["x"] - 0.3) ** 2 + (params["y"] - 0.6) ** 2


def search(name, space, loss, n_trials, *, batch=1, seed=0, start=None):
    optimizer = make_optimizer(name, Space(space), n_trials=n_trials, seed=seed, start=start)
    tried = []
    while asked := optimizer.ask(min(batch, n_trials - len(tried))):
        tried += asked
        for params in reversed(asked):
            optimizer.tell(params, loss(params))
    return tried


def n_distinct(tried):
    return len({repr(params) for params in tried})


@every_optimizer
@pytest.mark.parametrize("batch", [1, 4])
def test_proposals_are_new_and_of_the_right_type(name, batch):
    tried = search(name, MIXED, mixed_loss, 14, batch=batch)
    assert n_distinct(tried) == 14
    for params in tried:
        assert Space(MIXED).contains(params)
        assert list(params) == list(MIXED)
        assert list(map(type, params.values()))[:3] == [float, float, int]


@every_optimizer
def test_a_search_replays_from_its_seed(name):
    first, again, other = (search(name, MIXED, mixed_loss, 12, batch=2, seed=s) for s in (1, 1, 2))
    assert first == again
    assert (first == other) == (name == "grid")


@every_optimizer
def test_the_initial_points_depend_on_no_loss(name):
    optimizer = make_optimizer(name, Space(MIXED), n_trials=10, seed=0)
    at_once = optimizer.ask(optimizer.n_initial)
    assert len(at_once) == 5
    assert search(name, MIXED, mixed_loss, 10)[:5] == at_once


@every_optimizer
def test_the_start_comes_first_if_it_lies_in_the_space(name):
    start = {"x": 0.25, "y": 1.0}
    assert search(name, SQUARE, bowl, 4, start=start | {"other": 3})[0] == start
    assert search(name, SQUARE, bowl, 4, start={"x": 7, "y": 1}) == search(name, SQUARE, bowl, 4)


@every_optimizer
@pytest.mark.parametrize(
    "space",
    [{"k": (1, 4), "w": ["a", "b", "c"]}, {"k": (1, 13, "log")}, {"k": (3.0, 3.0)}],
    ids=["mixed", "log", "single"],
)
def test_a_small_space_is_exhausted(name, space):
    tried = search(name, space, lambda params: params["k"] % 3, 30)
    assert len(tried) == n_distinct(tried) == Space(space).size


@every_optimizer
@pytest.mark.parametrize("n_trials", [1, 2, 5])
def test_tiny_budgets_and_asking_past_them(name, n_trials):
    optimizer = make_optimizer(name, Space(MIXED), n_trials=n_trials, seed=0)
    assert 1 <= optimizer.n_initial <= n_trials
    tried = []
    for _ in range(n_trials + 2):
        tried += optimizer.ask()
        optimizer.tell(tried[-1], mixed_loss(tried[-1]))
    assert n_distinct(tried) == n_trials + 2


@every_optimizer
def test_asking_without_telling(name):
    optimizer = make_optimizer(name, Space(SQUARE), n_trials=20, seed=0)
    assert n_distinct(optimizer.ask(20)) == 20


@every_optimizer
def test_a_point_that_was_told_is_not_asked(name):
    optimizer = make_optimizer(name, Space({"k": (1, 5)}), n_trials=5, seed=0)
    optimizer.tell({"k": 2}, 1.0)
    optimizer.tell({"k": 99}, 0.0)
    assert sorted(params["k"] for params in optimizer.ask(9)) == [1, 3, 4, 5]


@every_optimizer
@pytest.mark.parametrize(
    "loss",
    [
        lambda params: math.nan,
        lambda params: 1.0,
        lambda params: math.nan if params["x"] > 0.5 else 1.0,
        lambda params: -math.inf if params["x"] > 0.5 else params["y"],
        lambda params: math.copysign(1.7e308, params["x"] - 0.5),
        lambda params: 10.0 ** (600 * params["x"] - 300),
    ],
    ids=["failing", "constant", "half-failing", "infinite", "huge", "every-magnitude"],
)
def test_awkward_losses(name, loss):
    assert n_distinct(search(name, SQUARE, loss, 8)) == 8


@every_optimizer
def test_the_unit_of_the_loss_does_not_matter(name):
    scaled = search(name, SQUARE, lambda params: bowl(params) * 2.0**-70, 10)
    assert scaled == search(name, SQUARE, bowl, 10)


@pytest.mark.parametrize("name", ADAPTIVE)
def test_proposals_gather_near_the_minimum(name):
    late = search(name, SQUARE, bowl, 40, batch=2)[25:]
    assert np.median(list(map(bowl, late))) < 0.04  # Uniform draws have a median of 0.18.


@pytest.mark.parametrize("name", ADAPTIVE)
def test_failures_are_avoided(name):
    late = search(name, SQUARE, lambda p: math.nan if p["x"] > 0.5 else bowl(p), 30, batch=2)[10:]
    assert sum(params["x"] > 0.5 for params in late) <= 6


@pytest.mark.parametrize(
    ("name", "n_trials", "message"),
    [("tpe", 10, "one of 'treed-gp', 'gp'"), ("gp", 0, "n_trials"), ("gp", 2.5, "n_trials")],
)
def test_bad_settings_are_named(name, n_trials, message):
    with pytest.raises(InputError, match=message):
        make_optimizer(name, Space(SQUARE), n_trials=n_trials, seed=0)


def test_importing_loads_no_heavy_library():
    code = "import sys, ordinate._optimize; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "numba", "cmaes"} & set(loaded)
