"""The empty bands between large groups of points."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.sampling import sample_rows
from ordinate.indices._configuration import Configuration
from ordinate.indices._cordillera import optics

_MOST_POINTS = 2_000


class Gap(NamedTuple):
    """Two groups of rows, and the least distance between them in root mean square radii."""

    width: float
    first: Ints
    second: Ints


def gap(X: Any) -> float:
    """The greatest height at which single linkage joins two groups of a tenth of the points each.

    Its unit is the map's root mean square radius. A few hundred points without clusters give 0.1
    to 0.2, and fewer points give more. Above 2,000 points it uses a fixed sample.
    """
    return next((split.width for split in splits(Configuration.of(X).points)), 0.0)


def splits(points: Floats, wider_than: float = 0.0) -> Iterator[Gap]:
    """The joins of two groups of a tenth of the points each, from the widest down."""
    rows = sample_rows(len(points), _MOST_POINTS)
    if not np.ptp(points := points[rows], axis=0).any():
        return
    order, lengths = optics(points.T / np.sqrt(points.var(axis=0).sum()), np.zeros(len(rows)))
    # In the order in which Prim's algorithm takes them, the points of a single-linkage cluster are
    # consecutive. Its longest link cuts such a run into the two clusters that formed it.
    runs, least = [(0, len(rows))], len(rows) / 10
    while runs := [(start, stop) for start, stop in runs if stop - start >= max(2, 2 * least)]:
        cuts = [start + 1 + int(lengths[start + 1 : stop].argmax()) for start, stop in runs]
        at = int(lengths[cuts].argmax())
        (start, stop), cut = runs.pop(at), cuts[at]
        if lengths[cut] <= wider_than:
            return
        if min(cut - start, stop - cut) >= least:
            yield Gap(float(lengths[cut]), rows[order[start:cut]], rows[order[cut:stop]])
        runs += [(start, cut), (cut, stop)]
