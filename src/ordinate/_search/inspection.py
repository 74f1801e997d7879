"""What every map of a search is measured by, whichever model made it."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._fitting.far_pairs import with_far_pairs
from ordinate._map.defects import Kind, find_defects
from ordinate._map.layout import Layout
from ordinate._pairs.pairs import Pairs
from ordinate._search.gaps import false_gap
from ordinate._solver.pair_set import pair_set
from ordinate.indices._configuration import UndefinedIndexError
from ordinate.indices._dissimilarities import Dissimilarities
from ordinate.indices._fidelity import fidelity, probe_ranks

_TRUE_TO_SCALE = 0.05  # With less misfit, a map's gaps are those of the data.
_FLAWS = {
    Kind.DEGENERATE: "has collapsed into clumps",
    Kind.COLLAPSED: "has collapsed into specks",
    Kind.RUNAWAY: "is squeezed by a few objects that the model has flung far out",
}


class Inspection(NamedTuple):
    """`flaw` completes the sentence "The map ...", and is empty if it has none."""

    fidelity: float
    misfit: float
    flaw: str


class Inspector:
    """Compares maps with `pairs`. It can be pickled, and called from several threads."""

    def __init__(self, pairs: Pairs) -> None:
        pairs = with_far_pairs(pairs, None) if pairs.are_nearest else pairs
        whole = pairs.whole("A search")
        # The misfit of a sample would stand for that of all pairs only roughly.
        self.pairs, self.data = pairs if pairs.sampling is None else whole, Dissimilarities(whole)
        self._has_ranks = False
        with suppress(UndefinedIndexError):  # Too few pairs are known to put any in order.
            self._has_ranks = bool(self.data.shared(probe_ranks))

    def __call__(self, points: Floats, layout: Layout | None, kept: float | None) -> Inspection:
        """`kept` is the fidelity, if that is known already."""
        points = points / np.abs(points).max()
        if kept is None:
            kept = fidelity(points, self.data) if self._has_ranks else math.nan
        error = misfit(points, self.pairs)
        defects = [] if layout is None else find_defects(layout)
        flaws = [_FLAWS.get(d.kind, f"is {d.kind}") for d in defects if d.is_of_the_model]
        # A model that minimises the misfit itself keeps distances, so its gaps are real.
        is_plain = layout is not None and math.isclose(layout.stress, error, rel_tol=1e-4)
        may_part = error > _TRUE_TO_SCALE and self.pairs.is_one_set and not is_plain
        if not flaws and may_part and false_gap(points, self.data):
            flaws = ["has a wide gap between groups that the dissimilarities do not set apart"]
        return Inspection(kept, error, flaws[0] if flaws else "")


def misfit(points: Floats, pairs: Pairs) -> float:
    """Stress-1 of the map's plain distances against the dissimilarities as they were given."""
    sums = np.zeros(3)
    for run, distances in pair_set(pairs).distance_blocks(np.ascontiguousarray(points.T)):
        values = pairs.values[run].astype(np.float64, copy=False)
        if pairs.weights is not None:
            roots = np.sqrt(pairs.weights[run], dtype=np.float64)
            values, distances = np.nan_to_num(values) * roots, distances * roots
        terms = (values, distances), (values, values), (distances, distances)
        sums += [np.einsum("i,i", *term) for term in terms]
    return math.sqrt(max(0, 1 - (sums[0] / sums[1]) * (sums[0] / (sums[2] or 1))))
