"""The data of a chain, and the places where they may be cut."""

from functools import lru_cache

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._optimize.treed_gp.leaf import Cell, Leaf
from ordinate._optimize.treed_gp.tree import Split, Tree

_EVEN_CUTS = np.arange(1, 32) / 32
_CELLS_KEPT = 16


class Observations:
    """Inputs `x` in [0, 1]ᵖ and responses `z`, of which a leaf must hold at least `min_leaf`.

    A split's value is one of its axis's `cuts`, all equally likely: the data's coordinates and an
    even grid. More data only add cuts, so a tree stays possible as a search goes on.
    """

    def __init__(self, x: Floats, z: Floats, *, min_leaf: int, grid: Floats = _EVEN_CUTS) -> None:
        self.x, self.z, self.min_leaf = x, z, min_leaf
        self.cuts = [np.union1d(column, grid) for column in x.T]

        @lru_cache(_CELLS_KEPT)
        def cell(key: bytes) -> Cell:
            rows = np.frombuffer(key, dtype=np.intp)
            return Cell(x[rows], z[rows])

        self._cell = cell

    def fill(self, tree: Tree, rows: Ints | None = None) -> Tree | None:
        """The tree with the right cell in each leaf, or None if a split leaves too few in one."""
        rows = np.arange(len(self.z)) if rows is None else rows
        if isinstance(tree, Leaf):
            cell = self._cell(rows.tobytes())
            return tree if cell is tree.cell else Leaf(cell, tree.correlation)
        left_rows, right_rows = tree.divide(self.x, rows)
        if min(len(left_rows), len(right_rows)) < self.min_leaf:
            return None
        left, right = self.fill(tree.left, left_rows), self.fill(tree.right, right_rows)
        return None if left is None or right is None else Split(tree.axis, tree.value, left, right)
