"""Groups of objects: those that are identical, and those that chains of pairs link."""

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.triangle import row_start, side


def twin_groups(values: Floats, tolerance: float) -> Ints | None:
    """Number the objects so that twins share a number. None if there are no twins.

    Twins are 0 apart and agree in every dissimilarity that both have.
    """
    firsts = np.arange(side(len(values)))
    _find_twins(values, tolerance, row_start(firsts, len(firsts)) - firsts - 1, firsts)
    distinct, groups = np.unique(firsts, return_inverse=True)
    return groups if len(distinct) < len(groups) else None


def linked_groups(links: Bools) -> Ints:
    """Number the connected components of the graph whose condensed adjacency is `links`."""
    roots = np.arange(side(len(links)))
    _link(links, roots)
    return np.unique(roots, return_inverse=True)[1]


def group_means(points: Floats, groups: Ints) -> Floats:
    """The mean of each group's coordinates, which have the shape (axes, n)."""
    return group_sums(points, groups) / np.bincount(groups)


def group_sums(points: Floats, groups: Ints) -> Floats:
    return np.stack([np.bincount(groups, axis) for axis in points])


@kernel
def _find_twins(values: Floats, tolerance: float, before: Ints, firsts: Ints) -> None:
    """Pair (i, j) is at `before[i] + j`."""
    n = len(firsts)
    for i in range(n):
        if firsts[i] != i:
            continue
        for j in range(i + 1, n):
            if values[before[i] + j] != 0 or firsts[j] != j:
                continue
            for k in range(n):
                a = values[before[i] + k if i < k else before[k] + i]
                b = values[before[j] + k if j < k else before[k] + j]
                if k != i and k != j and abs(a - b) > tolerance:
                    break
            else:
                firsts[j] = i


@kernel
def _link(links: Bools, roots: Ints) -> None:
    n, at = len(roots), 0
    for i in range(n):
        for j in range(i + 1, n):
            if links[at] and roots[i] != roots[j]:  # True fewer than n times in all.
                kept, dropped = min(roots[i], roots[j]), max(roots[i], roots[j])
                for k in range(n):
                    if roots[k] == dropped:
                        roots[k] = kept
            at += 1
