"""Reversible-jump proposals that alter the tree.

Each returns a tree whose cells are yet to be filled, with the logarithm of its acceptance ratio
apart from the likelihood; or None, if the move has nowhere to act.
"""

import math
from random import Random

from ordinate._core.arrays import Floats
from ordinate._optimize.treed_gp.leaf import Leaf
from ordinate._optimize.treed_gp.priors import draw_correlation, draw_curved, split_chance
from ordinate._optimize.treed_gp.tree import Path, Split, Tree, extent, leaves, replace, splits

Proposal = tuple[Tree, float] | None

_SHIFTS = (1, 1, 2, 3, 5, 8)  # The next cut alone often moves no observation.


def grow(tree: Tree, cuts: list[Floats], rng: Random) -> Proposal:
    """Split a leaf. One child inherits its ranges and nugget, and the other draws its own."""
    path, leaf = rng.choice(leaves(tree))
    axis = rng.randrange(len(cuts))
    chances = _cut_chances(cuts[axis], *extent(tree, path, axis))
    if not chances.any():
        return None
    (cut,) = rng.choices(range(len(chances)), chances.tolist())
    children = [_heir(leaf, rng), Leaf(leaf.cell, draw_correlation(len(cuts), rng))]
    rng.shuffle(children)
    grown = replace(tree, path, Split(axis, float(cuts[axis][cut]), *children))
    return grown, _log_growth_ratio(tree, grown, chances[cut] * len(chances))


def prune(tree: Tree, cuts: list[Floats], rng: Random) -> Proposal:
    """Join two sibling leaves, keeping the ranges and nugget of one: the reverse of `grow`."""
    if isinstance(tree, Leaf):
        return None
    path, split = rng.choice(_prunable(tree))
    _, child = rng.choice(leaves(split))
    pruned = replace(tree, path, _heir(child, rng))
    chances = _cut_chances(cuts[split.axis], *extent(tree, path, split.axis))
    chance = chances[cuts[split.axis].searchsorted(split.value)]
    return pruned, -_log_growth_ratio(pruned, tree, chance * len(chances))


def change(tree: Tree, cuts: list[Floats], rng: Random) -> Proposal:
    """Shift a split by a few cuts, up or down."""
    if isinstance(tree, Leaf):
        return None
    path, split = rng.choice(splits(tree))
    values = cuts[split.axis]
    cut = values.searchsorted(split.value) + rng.choice((-1, 1)) * rng.choice(_SHIFTS)
    if not 0 <= cut < len(values):
        return None
    return replace(tree, path, split._replace(value=float(values[cut]))), 0.0


def swap(tree: Tree, cuts: list[Floats], rng: Random) -> Proposal:
    """Exchange the rules of a split and its parent.

    On one axis that would empty a leaf, so the pair is rotated, as in a binary search tree.
    """
    nodes = splits(tree)
    if len(nodes) < 2:
        return None
    path, child = rng.choice(nodes[1:])
    parent, side = dict(nodes)[path[:-1]], path[-1]
    if child.axis == parent.axis:
        top = child.with_child(not side, parent.with_child(side, child.child(not side)))
    else:
        lower = child._replace(axis=parent.axis, value=parent.value)
        top = parent._replace(axis=child.axis, value=child.value).with_child(side, lower)
    swapped = replace(tree, path[:-1], top)
    return swapped, _log_shape_prior(swapped) - _log_shape_prior(tree)


def _log_growth_ratio(small: Tree, large: Tree, cut_odds: float) -> float:
    """`cut_odds` is the chance of proposing the cut over its prior mass.

    The axis and the leaves' new parameters are drawn from their priors, and so cancel.
    """
    choices = len(leaves(small)) / len(_prunable(large))
    return _log_shape_prior(large) - _log_shape_prior(small) + math.log(choices / cut_odds)


def _log_shape_prior(tree: Tree, depth: int = 0) -> float:
    if isinstance(tree, Leaf):
        return math.log1p(-split_chance(depth))
    below = _log_shape_prior(tree.left, depth + 1) + _log_shape_prior(tree.right, depth + 1)
    return math.log(split_chance(depth)) + below


def _cut_chances(cuts: Floats, low: float, high: float) -> Floats:
    """1 / (rank of distance from the box's middle), scaled to give each side half the mass."""
    offsets = cuts - (low + high) / 2
    ranks = abs(offsets).argsort(kind="stable").argsort() + 1
    weights = ((low <= cuts) & (cuts < high)) / ranks
    middle = offsets.searchsorted(0)
    sides = [side for side in (weights[:middle], weights[middle:]) if side.any()]
    for side in sides:
        side /= len(sides) * side.sum()
    return weights


def _prunable(tree: Tree) -> list[tuple[Path, Split]]:
    return [(path, split) for path, split in splits(tree) if len(leaves(split)) == 2]


def _heir(leaf: Leaf, rng: Random) -> Leaf:
    curved = draw_curved(leaf.correlation.ranges, rng)
    return Leaf(leaf.cell, leaf.correlation._replace(curved=curved))
