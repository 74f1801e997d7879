"""The null check: how much structure the same search finds in data that have none.

Shuffled data have no structure of any kind, so any correlated cloud would seem clustered beside
them. Indices of clusters are therefore held against single clouds of the data's own shape.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._inputs.objects import Objects
from ordinate._metrics.features import dense
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.pairs import Pairs, make_pairs
from ordinate._search.separation import separation
from ordinate._search.stoploss import BADNESS, Stoploss
from ordinate._search.trial import Trial

SHUFFLED, ONE_CLOUD = "shuffled", "one cloud"
_OF_CLUSTERS = ("clusteredness", "clumpiness", "hierarchy")
SEPARATION = "separation"
# A flat or skewed cloud has slightly deeper valleys than a Gaussian one, and is no more clustered.
_OTHER_SHAPES = 0.12
_MOST_AS_DENSE = 2**17  # Cells.


def shuffled_columns(objects: Objects, metric: Any, rng: np.random.Generator) -> Objects:
    """Each feature keeps its values and loses its relation to the others."""
    # A shuffle can leave a sample empty, for which some metrics are undefined.
    for _ in range(100):
        shuffled = replace(objects, items=_permuted(objects.items, rng))
        try:
            metric.check(shuffled)
        except InputError:
            continue
        return shuffled
    raise InputError(
        "The null check cannot shuffle these features without emptying a sample. Pass their "
        "dissimilarities with metric='precomputed', which are shuffled instead."
    )


def _permuted(items: Any, rng: np.random.Generator) -> Any:
    if not sparse.issparse(items) or items.shape[0] * items.shape[1] <= _MOST_AS_DENSE:
        return rng.permuted(dense(items), axis=0)
    table = sparse.csc_array(items)
    counts = np.diff(table.indptr)
    rows = [rng.choice(table.shape[0], k, replace=False) for k in counts[counts > 0]]
    return sparse.csc_array((table.data, np.concatenate(rows), table.indptr), table.shape).tocsr()


def shuffled_pairs(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    """The known dissimilarities keep their values and are dealt out to the pairs at random."""
    values = pairs.values.copy()
    known = ~np.isnan(values)
    values[known] = rng.permutation(values[known])
    return make_pairs(values, pairs.unit, pairs.weights)


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues of the double-centred `pairs`. For vectors, those of their covariance."""

    pairs: Pairs
    eigenvalues: Floats

    @classmethod
    def of(cls, pairs: Pairs) -> "Spectrum":
        products = squareform(-0.5 * np.square(filled_values(pairs, exact=False), dtype=np.float64))
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
        values = np.linalg.eigvalsh(products)
        noise = 100 * np.finfo(pairs.values.dtype).eps * np.abs(values).sum()
        return cls(pairs, values[np.abs(values) > noise][::-1][: pairs.n - 1])

    def draw(self, rng: np.random.Generator) -> Pairs:
        """Pairs with these eigenvalues and random eigenvectors. The same ones are missing."""
        vectors = _random_frame(self.pairs.n, len(self.eigenvalues), rng)
        products = (vectors * self.eigenvalues) @ vectors.T
        norms = products.diagonal()
        squares = squareform(norms[:, None] + norms - 2 * products, checks=False)
        # Negative eigenvalues can give a negative square. As 0 it would make a clump.
        return make_pairs(np.sqrt(np.abs(squares)), self.pairs.unit, self.pairs.weights)


def rotated_rows(items: Any, rng: np.random.Generator) -> Floats:
    """A cloud with the means and covariance of a table, and no negative value if it has none."""
    table = np.asarray(dense(items), np.float64)
    means = np.nanmean(table, axis=0)
    _, sizes, axes = np.linalg.svd(np.nan_to_num(table - means), full_matrices=False)
    rank = min(len(sizes), len(table) - 1)
    cloud = means + (_random_frame(len(table), rank, rng) * sizes[:rank]) @ axes[:rank]
    return cloud if (table < 0).any() else np.abs(cloud)


def _random_frame(n: int, rank: int, rng: np.random.Generator) -> Floats:
    """Orthonormal columns of mean 0. Given its covariance, a Gaussian cloud is a draw of these."""
    noise = rng.normal(size=(n, rank))
    frame, triangle = np.linalg.qr(noise - noise.mean(axis=0))
    return frame * np.sign(triangle.diagonal())


def null_kinds(structures: Mapping[str, Any], badness: str) -> dict[str, str]:
    """The kind of data that each criterion is held against."""
    of_clusters = [name for name, index in structures.items() if index in _OF_CLUSTERS]
    if of_clusters and SEPARATION not in structures:
        of_clusters.append(SEPARATION)
    names = (badness, *structures, *of_clusters)
    return {name: ONE_CLOUD if name in of_clusters else SHUFFLED for name in names}


def null_table(
    chosen: Trial,
    nulls: Sequence[Mapping[str, Trial]],
    kinds: Mapping[str, str],
    stoploss: Stoploss,
) -> Any:
    """For each criterion, the chosen map's value among those chosen on its kind of null data.

    The p-value is the share of all searches, the real one included, that did at least as well.
    """
    rows = {}
    for name, kind in kinds.items():
        trials = (chosen, *(repeat[kind] for repeat in nulls))
        observed, *values = (_criterion(trial, name) for trial in trials)
        if np.isnan(observed):
            continue
        sign = 1 if name in BADNESS or stoploss.weights.get(name, 0) > 0 else -1
        # Round-off is no difference, as between two exact maps.
        tie = 1e-6 * (1 if name in BADNESS else abs(observed))
        tie = tie if name in stoploss.weights else _OTHER_SHAPES * observed
        as_good = sum(sign * (value - observed) <= tie for value in values)
        rows[name] = {
            "observed": observed,
            "null_mean": np.mean(values),
            "null_min": min(values),
            "null_max": max(values),
            "p_value": (1 + as_good) / (1 + len(values)),
            "null": kind,
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _criterion(trial: Trial, name: str) -> float:
    if name in BADNESS:
        return getattr(trial, name)
    assert trial.embedding is not None
    return trial.indices[name] if name in trial.indices else separation(trial.embedding)
