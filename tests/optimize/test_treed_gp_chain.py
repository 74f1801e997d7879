"""The chain as a sampler: it must reproduce distributions that are known by other means."""

from collections import Counter
from itertools import product
from math import prod

import numpy as np
import pytest
from scipy.special import expit, gammaln

from ordinate._optimize.treed_gp import tree_moves
from ordinate._optimize.treed_gp.chain import Chain
from ordinate._optimize.treed_gp.leaf import Leaf
from ordinate._optimize.treed_gp.observations import Observations
from ordinate._optimize.treed_gp.tree import Split, leaves, splits


class PriorChain(Chain):
    def _log_likelihood(self, tree):
        return 0.0


def assert_means(draws, expected):
    """Within four standard errors, taken from batches since successive draws are correlated."""
    batches = np.array(draws, float).reshape(40, -1, len(expected)).mean(axis=1)
    errors = batches.std(axis=0, ddof=1) / np.sqrt(len(batches))
    np.testing.assert_array_less(abs(batches.mean(axis=0) - expected), 4 * errors)
    # A chain that mixes badly would have errors so wide that it passed whatever its target.
    np.testing.assert_array_less(errors, 0.12 * np.abs(expected))


def all_trees(data, rows):
    """Every tree that the data allow."""
    trees = [Leaf.__new__(Leaf)]
    for axis, cuts in enumerate(data.cuts):
        for value in cuts:
            sides = rows[data.x[rows, axis] <= value], rows[data.x[rows, axis] > value]
            if min(map(len, sides)) >= data.min_leaf:
                pairs = product(*(all_trees(data, side) for side in sides))
                trees += [Split(axis, value, *children) for children in pairs]
    return trees


def assert_tree_prior(x, min_leaf, shape_mass, describe):
    data = Observations(x, np.zeros(len(x)), min_leaf=min_leaf, grid=np.array([]))
    trees = all_trees(data, np.arange(len(x)))
    rules = [len(data.cuts) * len(cuts) for cuts in data.cuts]
    masses = [shape_mass(t) / prod(rules[split.axis] for _, split in splits(t)) for t in trees]
    chain, draws = PriorChain(data, seed=0), []
    for _ in range(24_000):
        chain._update_tree()
        draws.append(describe(chain.tree))
    assert_means(draws, np.average(list(map(describe, trees)), axis=0, weights=masses))


def test_without_the_likelihood_trees_follow_their_prior():
    def shape_mass(tree):
        mass = prod(0.5 / (1 + len(path)) ** 2 for path, _ in splits(tree))
        return mass * prod(1 - 0.5 / (1 + len(path)) ** 2 for path, _ in leaves(tree))

    def describe(tree):
        size, rules = len(leaves(tree)), [node[:2] for _, node in splits(tree)]
        upright = sum(axis == 1 for axis, _ in rules)
        off_centre = sum(abs(value - 0.5) > 0.2 for _, value in rules)
        return size == 1, size == 2, size > 2, upright, off_centre

    x = np.column_stack([np.linspace(0, 1, 12), np.tile([0.1, 0.4, 0.6, 0.9], 3)])
    assert_tree_prior(x, 2, shape_mass, describe)


@pytest.mark.parametrize(
    "x",
    [[[0.1], [0.3], [0.5], [0.7], [0.9]], list(product([0.1, 0.5, 0.9], [0.3, 0.7]))],
    ids=["rotate", "swap"],
)
def test_deep_trees_follow_their_prior(monkeypatch, x):
    """The real prior seldom grows the trees on which swaps, rotations and deep prunes act."""

    def shape_mass(tree):
        return prod(3 if len(path) == 2 else 1.5 for path, _ in leaves(tree))

    def describe(tree):
        depths = [len(path) for path, _ in leaves(tree)]
        root = isinstance(tree, Split) and tree.axis == 0 and tree.value < 0.4
        return len(depths), depths[0], max(depths) > 2, depths == [2] * 4, root

    monkeypatch.setattr(tree_moves, "_log_shape_prior", lambda tree: np.log(shape_mass(tree)))
    assert_tree_prior(np.array(x), 1, shape_mass, describe)


def draw_ranges(rng, size):
    return np.where(rng.random(size) < 0.5, rng.gamma(1, 1 / 20, size), rng.gamma(10, 1 / 10, size))


def linear_chance(d):
    return 0.2 + 0.7 * expit(10 * (d - 0.5))


def test_without_the_likelihood_correlations_follow_their_prior():
    x = np.random.default_rng(0).random((8, 2))
    chain = PriorChain(Observations(x, np.zeros(8), min_leaf=8), seed=0)
    leaf, draws = chain.tree, []
    for _ in range(60_000):
        leaf = chain._updated(leaf)
        (d, _), (curved, _), nugget = leaf.correlation
        draws.append((d, d < 0.05, curved, curved * d, leaf.linear, nugget))

    d = draw_ranges(np.random.default_rng(0), 1_000_000)
    curved = 1 - linear_chance(d)
    expected = np.mean([d, d < 0.05, curved, curved * d], axis=1)
    assert_means(draws, [*expected, (1 - curved.mean()) ** 2, 1 / 20])


def test_the_posterior_agrees_with_importance_sampling():
    x = np.linspace(0, 1, 8)
    z = np.array([-0.3, -0.1, -0.25, -0.2, 0.3, 0.15, 0.2, -0.1])
    rng, size = np.random.default_rng(0), 60_000
    a, c = 2 + rng.exponential(5, size), 1e-4 + rng.exponential(0.1, size)

    def draw_leaf(x, z):
        n, trend = len(x), np.vander(x, 2)
        d, nugget = draw_ranges(rng, size), rng.exponential(1 / 20, size)
        linear = rng.random(size) < linear_chance(d)
        k = np.exp(-((x[:, None] - x) ** 2) / d[:, None, None])
        k[linear] = np.eye(n)
        precision = np.linalg.inv(k + nugget[:, None, None] * np.eye(n))
        v = np.linalg.inv(trend.T @ precision @ trend)
        residuals = z - (v @ trend.T @ precision @ z) @ trend.T
        psi, nu = np.einsum("si,sij,sj->s", residuals, precision, residuals), a + n - 2
        density = np.sqrt(np.linalg.det(v) * np.linalg.det(precision) / (2 * np.pi) ** n)
        density *= np.exp(gammaln(nu / 2) - gammaln(a / 2))
        return density * (c / 2) ** (a / 2) / ((c + psi) / 2) ** (nu / 2), linear, nugget

    # Leaves of four allow one split, at one of the eight cuts.
    whole, left, right = draw_leaf(x, z), draw_leaf(x[:4], z[:4]), draw_leaf(x[4:], z[4:])
    weights = np.append(0.5 * whole[0], 0.5 / 8 * (1 - 0.5 / 4) ** 2 * left[0] * right[0])
    values = np.hstack([[np.zeros(size), *whole[1:], a, c], [np.ones(size), *left[1:], a, c]])

    chain = Chain(Observations(x[:, None], z, min_leaf=4, grid=np.array([])), seed=0)
    draws = []
    for state in chain.run(20_000):
        (path, first), *_ = leaves(state.tree)
        draws.append((len(path), first.linear, first.correlation.nugget, *chain.variance_prior))
    assert_means(draws, np.average(values, axis=1, weights=weights))


def posterior(function, seed, noise=0.01):
    rng = np.random.default_rng(seed)
    x = rng.random((50, 2))
    z = function(*x.T) + rng.normal(0, noise, len(x))
    data = Observations(x, z - z.mean(), min_leaf=6)
    return list(Chain(data, seed).run(1000))[400::3], x, z.mean()


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_step_is_found(noise):
    """Now and then a chain settles with the step inside a thin leaf, so several are run."""

    def finds_step(seed):
        states, x, centre = posterior(lambda u, v: 1.0 * (v > 0.37), seed, noise)
        below, above = x[x[:, 1] <= 0.37, 1].max(), x[x[:, 1] > 0.37, 1].min()
        split_there = [
            any(split.axis == 1 and below <= split.value < above for _, split in splits(tree))
            for tree, _ in states
        ]
        sides = np.array([[0.5, below], [0.5, above]])
        means = centre + np.mean([state.predict(sides)[0] for state in states], axis=0)
        return np.mean(split_there) > 0.95 and means == pytest.approx([0, 1], abs=0.05)

    assert sum(map(finds_step, range(5))) >= 4


def test_linear_data_prefer_the_linear_leaf_and_curved_data_do_not():
    def visits(function):
        states = [state for seed in range(4) for state in posterior(function, seed, 0.05)[0]]
        kinds = [tuple(leaf.correlation.curved for _, leaf in leaves(tree)) for tree, _ in states]
        return {kind: count / len(kinds) for kind, count in Counter(kinds).items()}

    one_linear_leaf = ((False, False),)  # Its prior chance is at most 0.28.
    linear = visits(lambda u, v: 0.6 * u - 0.4 * v)
    share = linear.pop(one_linear_leaf)
    assert share > max(0.4, 1.5 * max(linear.values()))
    assert one_linear_leaf not in visits(lambda u, v: np.sin(7 * u) / 2)


def test_more_data_keep_the_tree():
    x = np.random.default_rng(0).random((40, 1))
    z = (x[:, 0] > 0.5) - 0.5
    chain = Chain(Observations(x[:30], z[:30], min_leaf=5), seed=0)
    *_, state = chain.run(300)
    chain.observe(Observations(x, z, min_leaf=5))
    assert chain.tree[:2] == state.tree[:2]
    assert sum(len(leaf.cell.z) for _, leaf in leaves(chain.tree)) == 40
