"""The training objects that matter to a new one: its nearest, or its partners at every scale."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._neighbors.finder import Finder
from ordinate._neighbors.tables import nearest_first
from ordinate._pairs.sampling import tiers

_NEAR = 32
# Near and far partners, and the growth of the tiers between. A local loss needs no such tier.
_USUAL, _LOCAL = (_NEAR, 384, 8), (20, 8, 10**9)
_TIED = 1e-4


class Partners(NamedTuple):
    """New object i is `values[i, k]` from anchor `rows[i, k]`, which stands for `masses[i, k]`.

    The values rise along each row. Those at its end may be NaN, and then have no mass.
    """

    values: Floats
    rows: Ints
    masses: Floats

    def take(self, at: Any) -> "Partners":
        return Partners(self.values[at], self.rows[at], self.masses[at])

    def are_tied(self) -> Bools:
        """For each new object, whether most of its nearest partners tie with the next one."""
        near = self.values[:, :_NEAR]
        return np.mean(np.diff(near) < _TIED * near[:, 1:], axis=1) > 0.5


def sampled_partners(finder: Finder, new: Any, is_local: bool) -> Partners:
    """Partners at every scale, as `sampling.py` picks them for a fit.

    A new object needs more of them, because in a fit each object is also picked by others.
    """
    near, far, growth = _LOCAL if is_local else _USUAL
    plan = tiers(len(finder), near, far, growth)
    found = [finder.nearest(new, tier.taken, tier.groups, is_rough=True) for tier in plan[:-1]]
    # Each gets far partners of its own: a shared set would push all new objects the same way.
    found.append(finder.at_random(new, far, seeds=found[0][1][:, 0]))
    values, rows = (
        np.hstack([part[:, tier.skipped :] for part, tier in zip(parts, plan, strict=True)])
        for parts in zip(*found, strict=True)
    )
    masses = np.concatenate([np.full(tier.taken - tier.skipped, tier.mass) for tier in plan])
    return _in_order(values, rows, np.broadcast_to(masses, values.shape))


def stored_partners(matrix: Any) -> Partners:
    """The entries of a sparse new × training matrix."""
    matrix = sparse.csr_array(matrix)
    counts = np.diff(matrix.indptr)
    is_stored = np.arange(max(1, counts.max())) < counts[:, None]
    values, rows = np.full(is_stored.shape, np.nan), np.zeros(is_stored.shape, np.int32)
    values[is_stored], rows[is_stored] = matrix.data, matrix.indices
    return _in_order(values, rows, np.ones(values.shape))


def among_distinct(found: Partners, distinct: Ints, nearest: tuple[Floats, Ints]) -> Partners:
    """Partners that were `found` among the `distinct` anchors, and the `nearest` of all anchors.

    The nearest gets no mass. It is included only so that a copy of it can be recognised.
    """
    values, rows = nearest
    return _in_order(
        np.hstack([found.values, values]),
        np.hstack([distinct[found.rows], rows]),
        np.hstack([found.masses, np.zeros(values.shape)]),
    )


def all_partners(values: Floats) -> Partners:
    return _in_order(values, np.arange(values.shape[1]), np.ones(values.shape))


def _in_order(values: Floats, rows: Ints, masses: Floats) -> Partners:
    return Partners(*nearest_first(values, rows, masses * ~np.isnan(values)))
