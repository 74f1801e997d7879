"""The columns that stand for terms, and what they add to each other."""

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate.diagnostics._designs.terms import Term

_DEPENDENT = 1e-7  # A column is confounded if less than this part of its length is its own.


def indicators(codes: Ints) -> Floats:
    return (codes[:, None] == np.arange(codes.max() + 1)) / np.sqrt(np.bincount(codes))


def columns_of(*terms: Term, n: int) -> Floats:
    """Columns of length 1 or 0 that, with a constant, span the terms of `n` objects."""
    found: list[Floats] = [np.empty((n, 0))]
    for term in terms:
        if term.levels is not None:
            found.append(indicators(term.values))
            continue
        centred = (term.values - term.values.mean(axis=0)).reshape(n, -1)
        centred /= np.maximum(np.abs(centred).max(axis=0), 1e-300)
        found.append(centred / np.maximum(np.linalg.norm(centred, axis=0), 1))
    return np.hstack(found)


def less_means(columns: Floats, groups: Ints) -> Floats:
    return columns - pd.DataFrame(columns).groupby(groups).transform("mean").to_numpy()


def new_directions(columns: Floats, groups: Ints, *bases: Floats) -> Floats:
    """An orthonormal basis of what `columns` add to the groups' means and to other such bases."""
    for _ in range(2):  # The second round removes the round-off of the first.
        columns = less_means(columns, groups)
        for basis in bases:
            columns = columns - basis @ (basis.T @ columns)
    directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, lengths > _DEPENDENT]
