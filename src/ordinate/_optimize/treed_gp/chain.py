"""The Markov chain over trees and their leaves' parameters."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.treed_gp import parameter_moves as moves
from ordinate._optimize.treed_gp.leaf import Cell, Leaf
from ordinate._optimize.treed_gp.observations import Observations
from ordinate._optimize.treed_gp.priors import Correlation, VariancePrior
from ordinate._optimize.treed_gp.tree import Tree, leaves, replace, route
from ordinate._optimize.treed_gp.tree_moves import change, grow, prune, swap

# Each is drawn uniformly. The acceptance ratios rely on grow and prune being equally likely.
_TREE_MOVES = (grow, prune, change, change, swap)
_RANGE_MOVES = (moves.move_ranges, moves.move_ranges, moves.jump_all, moves.jump_one)


class Draw(NamedTuple):
    """One draw from the posterior."""

    tree: Tree
    variances: list[float]  # Each leaf's σ², from left to right.

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the surface at each row of `x`."""
        mean, variance = np.empty((2, len(x)))
        for (leaf, rows), scale in zip(route(self.tree, x), self.variances, strict=True):
            if len(rows):
                mean[rows], relative = leaf.predict(x[rows])
                variance[rows] = scale * relative
        return mean, np.sqrt(variance)


class Chain:
    """Starts from one leaf, and carries on from where it stands when more data arrive."""

    def __init__(self, data: Observations, seed: int) -> None:
        p = data.x.shape[1]
        self.tree: Tree = Leaf(Cell(data.x, data.z), Correlation((0.5,) * p, (True,) * p, 0.1))
        self.variance_prior = VariancePrior(shape=5.0, scale=0.1)
        self._data = data
        self._rng = Random(seed)

    def observe(self, data: Observations) -> None:
        """Switch to data whose inputs include all the earlier ones. Responses may differ."""
        tree = data.fill(self.tree)
        assert tree is not None
        self.tree, self._data = tree, data

    def run(self, n_rounds: int) -> Iterator[Draw]:
        """The state after each round.

        The moves of the tree and the correlations integrate σ² out. That is exact because it is
        drawn afresh before the only moves that depend on it.
        """
        for _ in range(n_rounds):
            self._update_tree()
            for path, leaf in leaves(self.tree):
                self.tree = replace(self.tree, path, self._updated(leaf))
            variances = [self._draw_variance(leaf) for _, leaf in leaves(self.tree)]
            self._update_variance_prior(variances)
            yield Draw(self.tree, variances)

    def _update_tree(self) -> None:
        proposal = self._rng.choice(_TREE_MOVES)(self.tree, self._data.cuts, self._rng)
        if proposal is None or (tree := self._data.fill(proposal[0])) is None:
            return
        if self._accept(proposal[1] + self._log_likelihood(tree) - self._log_likelihood(self.tree)):
            self.tree = tree

    def _updated(self, leaf: Leaf) -> Leaf:
        chosen = [self._rng.choice(_RANGE_MOVES)]
        if self._rng.random() < 0.5:
            chosen.append(moves.move_nugget)
        for move in chosen:
            correlation, log_ratio = move(leaf.correlation, self._rng)
            if correlation != leaf.correlation:
                new = Leaf(leaf.cell, correlation)
                if self._accept(log_ratio + self._log_likelihood(new) - self._log_likelihood(leaf)):
                    leaf = new
        return leaf

    def _draw_variance(self, leaf: Leaf) -> float:
        shape, scale = leaf.variance_posterior(self.variance_prior)
        return scale / self._rng.gammavariate(shape / 2, 2)

    def _update_variance_prior(self, variances: list[float]) -> None:
        for move in (moves.move_shape, moves.move_scale):
            old = self.variance_prior
            new, log_ratio = move(old, self._rng)
            if self._accept(
                log_ratio + sum(new.log_density(v) - old.log_density(v) for v in variances)
            ):
                self.variance_prior = new

    def _log_likelihood(self, tree: Tree) -> float:
        if isinstance(tree, Leaf):
            return tree.log_likelihood(self.variance_prior)
        return self._log_likelihood(tree.left) + self._log_likelihood(tree.right)

    def _accept(self, log_ratio: float) -> bool:
        return log_ratio > -self._rng.expovariate(1)
