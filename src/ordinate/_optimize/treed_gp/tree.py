"""Binary trees that cut the unit cube into boxes. They are immutable, so states share parts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._optimize.treed_gp.leaf import Leaf


class Split(NamedTuple):
    """Sends x[axis] ≤ value to the left."""

    axis: int
    value: float
    left: "Tree"
    right: "Tree"

    def child(self, right: bool) -> "Tree":
        return self.right if right else self.left

    def with_child(self, right: bool, child: "Tree") -> "Split":
        return self._replace(right=child) if right else self._replace(left=child)

    def divide(self, x: Floats, rows: Ints) -> tuple[Ints, Ints]:
        goes_left = x[rows, self.axis] <= self.value
        return rows[goes_left], rows[~goes_left]


Tree = Split | Leaf
Path = tuple[bool, ...]  # The turns from the root to a node, True for right.


def leaves(tree: Tree, path: Path = ()) -> list[tuple[Path, Leaf]]:
    if isinstance(tree, Leaf):
        return [(path, tree)]
    return leaves(tree.left, (*path, False)) + leaves(tree.right, (*path, True))


def splits(tree: Tree, path: Path = ()) -> list[tuple[Path, Split]]:
    """The internal nodes, root first."""
    if isinstance(tree, Leaf):
        return []
    return [(path, tree), *splits(tree.left, (*path, False)), *splits(tree.right, (*path, True))]


def replace(tree: Tree, path: Path, node: Tree) -> Tree:
    """The tree with `node` at `path`."""
    if not path:
        return node
    assert isinstance(tree, Split)
    return tree.with_child(path[0], replace(tree.child(path[0]), path[1:], node))


def extent(tree: Tree, path: Path, axis: int) -> tuple[float, float]:
    """The bounds along `axis` of the box at `path`."""
    low, high = 0.0, 1.0
    for right in path:
        assert isinstance(tree, Split)
        if tree.axis == axis:
            low, high = (tree.value, high) if right else (low, tree.value)
        tree = tree.child(right)
    return low, high


def route(tree: Tree, x: Floats, rows: Ints | None = None) -> Iterator[tuple[Leaf, Ints]]:
    """Each leaf, from left to right, with the rows of `x` that fall in it."""
    rows = np.arange(len(x)) if rows is None else rows
    if isinstance(tree, Leaf):
        yield tree, rows
    else:
        left, right = tree.divide(x, rows)
        yield from route(tree.left, x, left)
        yield from route(tree.right, x, right)
