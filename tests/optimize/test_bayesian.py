import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from scipy.stats import norm

from ordinate._optimize import Space, make_optimizer
from ordinate._optimize.bayesian import expected_improvement, responses

both = pytest.mark.parametrize("name", ["treed-gp", "gp"])


def run(name, space, loss, n_trials):
    optimizer = make_optimizer(name, Space(space), n_trials=n_trials, seed=0)
    losses = []
    for _ in range(n_trials):
        (params,) = optimizer.ask()
        losses.append(loss(**params))
        optimizer.tell(params, losses[-1])
    return optimizer, losses


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (2, 0.7), (-1, 0.1)])
def test_expected_improvement_is_its_integral(mean, sd):
    integral = norm(mean, sd).expect(lambda z: 0.3 - z, ub=0.3)
    assert expected_improvement(np.array(mean), np.array(sd), 0.3) == pytest.approx(integral)


def test_responses_are_logarithms_with_failures_at_the_worst():
    z = responses(np.array([5, 6, 7, 19, math.inf]))
    assert z.mean() == pytest.approx(0)
    assert_allclose(z - z[0], np.log([1, 1.5, 2, 8, 8]) / np.log(8))


@pytest.mark.parametrize("losses", [[], [3, 3], [0, 0], [math.inf, math.inf]])
def test_losses_that_are_all_alike_give_zeros(losses):
    assert responses(np.array(losses, float)).tolist() == [0] * len(losses)


@both
def test_a_minimum_beside_a_cliff_is_found(name):
    _, losses = run(name, {"x": (0.0, 1.0)}, lambda x: (x - 0.55) ** 2 + (x > 0.6), 20)
    assert min(losses) < 0.01**2


@both
def test_the_best_of_mixed_parameters_is_found(name):
    def loss(x, k, word):
        return (x - 0.4) ** 2 + abs(k - 14) / 20 + {"a": 0.4, "b": 0, "c": 0.2}[word]

    _, losses = run(name, {"x": (0.0, 1.0), "k": (1, 20), "word": ["a", "b", "c"]}, loss, 25)
    assert min(losses) < 0.02  # One uniform draw in 200 does as well.


@both
def test_a_batch_spreads_out(name):
    space = {"x": (0.0, 1.0), "y": (0.0, 1.0)}
    optimizer, _ = run(name, space, lambda x, y: math.sin(6 * x) * math.cos(5 * y), 8)
    assert pdist([list(params.values()) for params in optimizer.ask(4)]).min() > 0.02
