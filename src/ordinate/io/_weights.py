"""Weights of pairs and starting coordinates, joined to the objects by id."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats
from ordinate._core.files import PathLike
from ordinate.io._reading import read
from ordinate.io._source import name_of
from ordinate.io._tables.addresses import by_address
from ordinate.io._tables.labels import rows_in_file


def read_weights(source: PathLike, ids: Sequence[str], *, encoding: str | None = None) -> Floats:
    """Read a matrix or a list of pairs as a square array of weights, in the order of `ids`.

    A file without ids is taken in its own order. A pair that a list leaves out has weight 0.
    """
    dataset = read(source, kind="similarity", absent=0, encoding=encoding)
    values: Floats = dataset.data if dataset.data.ndim == 2 else squareform(dataset.data)
    rows = rows_in_file(ids, dataset.ids, name_of(source))
    return values[np.ix_(rows, rows)]


def read_start(source: PathLike, ids: Sequence[str], *, encoding: str | None = None) -> Floats:
    """Read coordinates for a model's `init`, in the order of `ids`, or their own if unlabelled."""
    start = by_address(read(source, kind="features", encoding=encoding))
    return start.data.to_numpy()[rows_in_file(ids, start.ids, name_of(source))]
