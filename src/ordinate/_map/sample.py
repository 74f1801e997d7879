"""Some of the pairs of a fit, which a map keeps for its Shepard diagram."""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.triangle import objects_at
from ordinate._kernels.distances import map_distances
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.subjects import SubjectPairs
from ordinate._placement.placer import Placer

_MOST_KEPT = 20_000


@saved("pair_sample")
@dataclass(frozen=True)
class PairSample:
    """Each `stride`-th of all pairs, or else those between the objects `ends`.

    The values are in the unit of their fit. With `ends`, `stride` is 1 if no pair is left out, and
    otherwise 0.
    """

    values: Floats
    weights: Floats | None
    stride: int
    twins: Ints | None
    ends: tuple[Ints, Ints] | None = None
    subjects: Ints | None = None  # Whose pair each one is, if there are several.

    @staticmethod
    def of(pairs: Pairs, most: int | None = _MOST_KEPT) -> "PairSample":
        """About `most` of the pairs, or all if that is None."""
        return _sample(pairs, most)

    @classmethod
    def at(cls, pairs: Pairs, positions: Ints) -> "PairSample":
        return cls(*_taken(pairs, positions), 0, pairs.twins, pairs.ends(positions))

    @property
    def is_whole(self) -> bool:
        """Whether these are all the pairs of the fit."""
        return self.stride == 1

    def objects(self, n: int) -> tuple[Ints, Ints]:
        return self.ends or objects_at(np.arange(len(self.values)) * self.stride, n)

    def known(self, n: int) -> tuple[Floats, Floats]:
        """The values with 0 for NaN, and the weights with 0 for missing pairs and for twins."""
        weights = np.ones(len(self.values)) if self.weights is None else self.weights
        if self.twins is not None:
            i, j = self.objects(n)
            weights = weights * (self.twins[i] != self.twins[j])
        return np.where(np.isnan(self.values), 0, self.values), weights

    def distances(self, placer: Placer) -> Floats:
        """The distances of these pairs, on the scale on which the model was fitted."""
        points = placer.anchors / placer.scale
        if self.is_whole and self.ends is None:
            return map_distances(points.T, placer.minkowski_p)
        i, j = self.objects(len(points))
        return np.linalg.norm(points[i] - points[j], placer.minkowski_p or 2, axis=1)


@singledispatch
def _sample(pairs: Pairs, most: int | None) -> PairSample:
    stride = 1 if most is None else -(-len(pairs.values) // most)
    return PairSample(*_taken(pairs, slice(None, None, stride)), stride, pairs.twins)


@_sample.register
def _of_list(pairs: ListedPairs, most: int | None) -> PairSample:
    """A sampled list has far more near pairs than its share, which the draw evens out."""
    at = pairs.drawn(most or len(pairs.values))
    low, high = np.sort(pairs.ends(at), axis=0)
    keys, firsts = np.unique(low * pairs.n + high, return_index=True)
    i, j = np.divmod(keys, pairs.n)
    at, given = at[firsts], pairs.given_weights
    values = pairs.values[at].astype(np.float64)
    weights = None if given is None else given[at].astype(np.float64)
    is_whole = pairs.masses is None and len(at) == len(pairs.values)
    return PairSample(values, weights, int(is_whole), pairs.twins, (i, j))


@_sample.register
def _of_subjects(pairs: SubjectPairs, most: int | None) -> PairSample:
    given = pairs.weights
    subjects, at = np.nonzero(~np.isnan(pairs.each) & (True if given is None else given > 0))
    if not (is_whole := most is None or len(at) <= most):
        some = np.sort(np.random.default_rng(0).choice(len(at), most, replace=False))
        subjects, at = subjects[some], at[some]
    values, weights = pairs.each[subjects, at], None if given is None else given[at]
    return PairSample(values, weights, int(is_whole), None, pairs.ends(at), subjects)


def _taken(pairs: Pairs, at: slice | Ints) -> tuple[Floats, Floats | None]:
    weights = None if pairs.weights is None else np.ascontiguousarray(pairs.weights[at], np.float64)
    return np.ascontiguousarray(pairs.values[at], np.float64), weights
